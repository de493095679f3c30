//! Names the types of the C# expressions that show their type, which helps to choose an overload.
//!
//! Invariant: the answer comes from the syntax alone, and no name is looked up for it.

use crate::semantics::extract::Node;

/// The type of a literal, or of an operation whose operands do not matter.
pub fn evident_type(node: Node) -> Option<&'static str> {
    match node.kind() {
        "string_literal" | "verbatim_string_literal" | "raw_string_literal" | "interpolated_string_expression" => {
            Some("String")
        }
        "character_literal" => Some("char"),
        "boolean_literal" | "is_pattern_expression" | "is_expression" => Some("bool"),
        "integer_literal" if node.text().ends_with(['l', 'L']) => Some("long"),
        "integer_literal" => Some("int"),
        "real_literal" if node.text().ends_with(['m', 'M']) => Some("decimal"),
        "real_literal" if node.text().ends_with(['f', 'F']) => Some("float"),
        "real_literal" => Some("double"),
        "typeof_expression" => Some("Type"),
        "binary_expression" => operation_type(node),
        _ => None,
    }
}

fn operation_type(node: Node) -> Option<&'static str> {
    match node.text_of("operator") {
        "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => Some("bool"),
        "+" if node.children().any(|operand| operand.kind() == "string_literal") => Some("String"),
        _ => None,
    }
}
