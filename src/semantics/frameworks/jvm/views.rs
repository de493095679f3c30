//! Finds the views that the methods of a Spring controller name.
//!
//! Invariant: a string that a `@RestController` or a `@ResponseBody` method returns is the answer itself, and no view.

use rustc_hash::FxHashMap;

use crate::semantics::extract::{Node, View, children};
use crate::semantics::frameworks::markup::page_pattern;
use crate::semantics::frameworks::syntax::{Call, is_string, string_assignments};

pub fn views(root: Node) -> Vec<View> {
    let mut views = Vec::new();
    if !root.text().contains("@Controller") {
        return views;
    }
    let constants: FxHashMap<&str, Node> =
        string_assignments(root).map(|assignment| (assignment.name.text(), assignment.value)).collect();
    let mut body_ends = 0;
    for node in root.descendants().filter(|node| !node.is_leaf()) {
        let is_declaration = node.kind().ends_with("_declaration");
        if is_declaration && node.child("modifiers").is_some_and(|modifiers| writes_body(modifiers.text())) {
            body_ends = body_ends.max(node.end());
        }
        let Some(named) = named_by(node) else { continue };
        if node.start() < body_ends {
            continue;
        }
        let options =
            if named.kind() == "ternary_expression" { named.children().skip(1).collect() } else { vec![named] };
        for option in options {
            let string = constants.get(option.text()).copied().unwrap_or(option);
            let name = string.text().trim_matches('"').split(" ::").next().unwrap_or_default();
            // A name such as `redirect:/carts` is no template.
            if is_string(string) && !name.is_empty() && !name.contains([':', ' ', '|']) {
                views.push(View { at: option.start_position(), pattern: page_pattern(name), is_optional: false });
            }
        }
    }
    views
}

fn writes_body(modifiers: &str) -> bool {
    ["@ResponseBody", "@RestController", "@ModelAttribute"].iter().any(|annotation| modifiers.contains(annotation))
}

/// What may name a view in `return NAME`, `new ModelAndView(NAME)` or `page.setViewName(NAME)`.
fn named_by(node: Node) -> Option<Node> {
    match node.kind() {
        "return_statement" => node.first(),
        "object_creation_expression" if node.text_of("type") == "ModelAndView" => {
            children(node.field("arguments")).next()
        }
        _ => Call::named(node, "setViewName")?.argument(0),
    }
}
