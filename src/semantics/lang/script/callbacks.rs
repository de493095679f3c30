//! Finds the values that code hands to a call or a component, so that the linker can tell the functions among them.
//!
//! Invariant: a value is handed over if it is an argument or a prop, or stands directly in an object that is one. What
//! lies deeper, as the actions of a store do, is offered to other code, and not run by the callee.

use super::Reader;
use super::shapes::last_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::ExprId;
use crate::semantics::frameworks::script::react;

/// A value that is wrapped in more nodes than this is not followed, which keeps the work linear.
const MAX_WRAPPERS: usize = 8;
/// The objects whose functions never run what they are given.
const INERT_OBJECTS: [&str; 3] = ["Object", "console", "JSON"];

impl Reader<'_> {
    /// Records `value` as a callback if `node`, which is a name or a member of an object literal, is handed over.
    pub fn note_if_passed(&mut self, node: Node, value: ExprId) {
        if is_passed(node) {
            // A variable is no symbol, so the reference is to what it holds.
            let held = if node.kind() == "member_expression" { value } else { self.out.held(value) };
            self.out.refer(EdgeKind::Callback, held, last_name(node));
        }
    }
}

fn is_passed(mut node: Node) -> bool {
    let mut is_in_object = false;
    for _ in 0..MAX_WRAPPERS {
        let Some(mut parent) = node.parent() else { return false };
        match parent.kind() {
            "arguments" => return parent.parent().is_some_and(|call| may_run(call, node)),
            "jsx_expression" => return parent.parent().is_some_and(|outer| outer.kind() == "jsx_attribute"),
            "parenthesized_expression" | "as_expression" | "satisfies_expression" | "non_null_expression" | "array" => {
            }
            "pair" | "ternary_expression" if !matches!(node.field_name(), "key" | "condition") => {}
            "binary_expression" if gives_operand(parent, node) => {}
            "object" if !is_in_object => is_in_object = true,
            "member_expression" if parent.text_of("property") == "bind" => match parent.parent() {
                Some(call) if parent.field_name() == "function" => parent = call,
                _ => return false,
            },
            _ => return false,
        }
        node = parent;
    }
    false
}

/// Whether `operand` can be the value of `a ?? b`, `a || b` or `a && b`.
fn gives_operand(binary: Node, operand: Node) -> bool {
    match binary.text_of("operator") {
        "??" | "||" => true,
        "&&" => operand.field_name() == "right",
        _ => false,
    }
}

fn may_run(call: Node, argument: Node) -> bool {
    let Some(callee) = call.field("function") else { return true };
    !INERT_OBJECTS.contains(&callee.text_of("object"))
        && !react::is_list_of_dependencies(last_name(callee).text(), argument)
}
