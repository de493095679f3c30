//! Leaves out the routes that Rust's tests declare in the files of the product.
//!
//! Invariant: only routes and mounts are dropped, so the requests of such a test still lead to the product's routes.

use std::ops::RangeInclusive;

use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;

/// An item is looked for no further than this after its attribute.
const MAX_ATTRIBUTES: usize = 32;

pub fn drop_routes(root: Node, rows: &mut Vec<Wiring>) {
    let is_routing = |row: &Wiring| matches!(row.kind, Wire::Route | Wire::Mount);
    if !rows.iter().any(is_routing) || !root.text().contains("#[cfg(") {
        return;
    }
    let mut tests: Vec<RangeInclusive<u32>> = Vec::new();
    for lines in root.descendants().filter_map(lines_under_cfg_test) {
        if tests.last().is_none_or(|outer| outer.end() < lines.end()) {
            tests.push(lines);
        }
    }
    rows.retain(|row| {
        let next = tests.get(tests.partition_point(|lines| *lines.end() < row.line));
        !is_routing(row) || !next.is_some_and(|lines| lines.contains(&row.line))
    });
}

/// The lines of the item after an attribute, if that has it compiled only for tests.
fn lines_under_cfg_test(attribute: Node) -> Option<RangeInclusive<u32>> {
    let text = attribute.text();
    if attribute.kind() != "attribute_item" || !(text == "#[cfg(test)]" || text.starts_with("#[cfg(all(test,")) {
        return None;
    }
    let mut following = attribute.following().take(MAX_ATTRIBUTES);
    let item = following.find(|node| node.kind() != "attribute_item" && !node.kind().ends_with("comment"))?;
    let (last_line, _) = item.end_position();
    Some(attribute.line()..=last_line)
}
