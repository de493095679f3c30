//! Names the types of the C# expressions that show their type, which helps to choose an overload.
//!
//! Invariant: the answer comes from the syntax alone, and no name is looked up for it.

use crate::semantics::extract::Node;
use crate::semantics::facts::special;

/// The type of a literal, or of an operation whose operands do not matter.
pub fn evident_type(node: Node) -> Option<&'static str> {
    match node.kind() {
        // The literal `"a"u8` is a span of bytes.
        "string_literal" | "verbatim_string_literal" | "raw_string_literal" if node.text().ends_with('8') => None,
        "string_literal" | "verbatim_string_literal" | "raw_string_literal" | "interpolated_string_expression" => {
            Some("String")
        }
        "character_literal" => Some("char"),
        "boolean_literal" | "is_expression" => Some("bool"),
        "integer_literal" => Some(integer_type(node.text())),
        "real_literal" if node.text().ends_with(['m', 'M']) => Some("decimal"),
        "real_literal" if node.text().ends_with(['f', 'F']) => Some("float"),
        "real_literal" => Some("double"),
        "sizeof_expression" => Some("int"),
        "typeof_expression" => Some("Type"),
        _ => None,
    }
}

fn integer_type(literal: &str) -> &'static str {
    match (literal.contains(['u', 'U']), literal.contains(['l', 'L'])) {
        (true, true) => "ulong",
        (true, false) => "uint",
        (false, true) => "long",
        (false, false) => special::INT_CONSTANT,
    }
}
