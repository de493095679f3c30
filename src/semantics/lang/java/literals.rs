//! Names the types of the Java expressions that show their type, which helps to choose an overload.
//!
//! Invariant: the answer comes from the syntax alone, and no name is looked up for it.

use crate::semantics::extract::Node;

/// The type of a literal, or of an operation whose operands do not matter.
pub fn evident_type(node: Node) -> Option<&'static str> {
    match node.kind() {
        "string_literal" => Some("String"),
        "character_literal" => Some("char"),
        "true" | "false" => Some("boolean"),
        kind if kind.ends_with("integer_literal") => Some(integer_type(node.text())),
        kind if kind.ends_with("floating_point_literal") => Some(floating_point_type(node.text())),
        "binary_expression" | "unary_expression" => operation_type(node),
        _ => None,
    }
}

fn integer_type(literal: &str) -> &'static str {
    if literal.ends_with(['l', 'L']) { "long" } else { "int" }
}

fn floating_point_type(literal: &str) -> &'static str {
    if literal.ends_with(['f', 'F']) { "float" } else { "double" }
}

fn operation_type(node: Node) -> Option<&'static str> {
    match node.text_of("operator") {
        "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" | "!" => Some("boolean"),
        "+" if node.children().any(|operand| operand.kind() == "string_literal") => Some("String"),
        _ => None,
    }
}
