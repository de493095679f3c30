//! Takes apart the declarators of C and C++. A declarator is what follows the type in a
//! declaration, and it wraps the name in layers: `*handlers[4]` is a pointer layer around an
//! array layer around `handlers`.
//!
//! Invariant: these functions only look at the syntax tree. They report nothing, so a reader may
//! call them as often as it likes.

use crate::base::text;
use crate::semantics::extract::Node;

/// A declarator, then those inside it, down to the name.
pub fn layers(declarator: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(declarator), |layer| match layer.kind() {
        "parenthesized_declarator" | "attributed_declarator" | "reference_declarator" | "variadic_declarator" => {
            layer.first()
        }
        "operator_cast" => None,
        _ => layer.field("declarator"),
    })
}

/// The name that a C declarator declares. In `typedef int bool`, the grammar calls it a primitive type.
pub(super) fn name_in(declarator: Node) -> Option<Node> {
    layers(declarator).last().filter(|name| name.kind().ends_with("identifier") || name.kind() == "primitive_type")
}

/// The layer with the parameters, if what is declared is a function and not a pointer to one.
pub fn function_layer(declarator: Node) -> Option<Node> {
    // A C++ conversion operator holds its parameters inside its name.
    if let Some(operator) = conversion_operator(declarator) {
        return operator.descendants().find(|part| part.kind() == "abstract_function_declarator");
    }
    // The layer nearest to the name decides: `*f(void)` is a function, and `(*f)(void)` a pointer.
    let nearest = layers(declarator)
        .filter(|layer| matches!(layer.kind(), "function_declarator" | "pointer_declarator" | "array_declarator"))
        .last();
    nearest.filter(|layer| layer.kind() == "function_declarator")
}

/// Finds `operator bool()` in a declarator such as `Handle::operator bool()`.
fn conversion_operator(declarator: Node) -> Option<Node> {
    let name = layers(declarator).last()?;
    name.descendants().chain([name]).find(|part| part.kind() == "operator_cast")
}

/// A parameter's type, which is the text around its name: `char *[]` for `char *argv[]`.
pub fn type_text(param: Node, name: Option<Node>) -> String {
    let end = end_before_default(param);
    let name_span = match name {
        Some(name) => name.start()..name.end(),
        None => end..end,
    };
    let before_name = param.source_between(param.start(), name_span.start);
    let after_name = param.source_between(name_span.end, end);
    text::collapse(&[before_name, after_name].concat())
}

/// Where a parameter ends, leaving out any `= default`.
fn end_before_default(param: Node) -> usize {
    if !param.has_token("=") {
        return param.end();
    }
    param.field("declarator").or(param.field("type")).unwrap_or(param).end()
}
