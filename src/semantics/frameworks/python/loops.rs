//! Finds the values that a loop's variables take, so that `for router in (users, carts)` mounts both.
//!
//! Invariant: only a list that is written out is followed, in the loop itself or in a variable of the same file.

use super::syntax::assignments;
use crate::semantics::extract::Node;

/// A use stands no more nodes than this below its loop.
const MAX_LOOP_DEPTH: usize = 8;
/// No more than this many entries, or assignments of a block, are looked at.
const MAX_ENTRIES: usize = 200;

/// What `name` is in each round of the loop around it, if it is one of that loop's variables.
pub fn values_of<'t>(name: Node<'t>) -> Option<Vec<Node<'t>>> {
    let repeated = name.ancestors().take(MAX_LOOP_DEPTH).find(|node| node.kind() == "for_statement")?;
    let variables = repeated.field("left")?;
    let entries = written_list(repeated.field("right")?)?.children().filter(|entry| entry.kind() != "comment");
    let entries = entries.take(MAX_ENTRIES);
    if variables.text() == name.text() {
        return Some(entries.collect());
    }
    let position = variables.children().position(|variable| variable.text() == name.text())?;
    entries.map(|entry| if is_list(entry) { entry.children().nth(position) } else { None }).collect()
}

fn written_list(iterated: Node) -> Option<Node> {
    if is_list(iterated) {
        return Some(iterated);
    }
    let blocks = iterated.ancestors().filter(|node| matches!(node.kind(), "block" | "module"));
    let mut visible = blocks.flat_map(|block| assignments(Some(block)).take(MAX_ENTRIES));
    let assignment = visible.find(|assignment| assignment.text_of("left") == iterated.text())?;
    assignment.field("right").filter(|value| is_list(*value))
}

fn is_list(node: Node) -> bool {
    matches!(node.kind(), "list" | "tuple" | "expression_list")
}
