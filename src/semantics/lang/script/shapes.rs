//! Answers small questions about the shape of JavaScript and TypeScript syntax.
//!
//! Invariant: these functions only look at nodes, and report nothing, so asking twice is harmless.

use crate::base::kinds::Kind;
use crate::semantics::extract::Node;
use crate::semantics::frameworks::script::react;

/// The text of a name that may be written as a string.
pub fn unquoted<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "string" | "template_string" => node.source_between(node.start() + 1, node.end().saturating_sub(1)),
        _ => node.text(),
    }
}

/// An expression without the brackets and type assertions around it: `value` for `(value as T)`.
pub fn bare(node: Node) -> Node {
    match (node.kind(), node.first()) {
        ("parenthesized_expression" | "as_expression" | "satisfies_expression", Some(inner)) => bare(inner),
        _ => node,
    }
}

/// Whether `node` is a function that is written as an expression.
pub fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// The function that `value` is, by itself or inside a call that only gives it back, as `useCallback` does.
pub fn function_in(value: Node) -> Option<Node> {
    let value = bare(value);
    let function = react::remembered_callback(value).unwrap_or(value);
    if is_function(function) { Some(function) } else { None }
}

/// The call around `function` that [`function_in`] looks through.
pub fn wrapping_call(function: Node) -> Option<Node> {
    let call = function.parent()?.parent()?;
    if react::remembered_callback(call) == Some(function) { Some(call) } else { None }
}

/// The type that `function` is given by what wraps it: `T` for `function as T` and for `useCallback<T>(function)`.
pub fn asserted_type<'t>(value: Node<'t>, function: Node<'t>) -> Option<Node<'t>> {
    if matches!(value.kind(), "as_expression" | "satisfies_expression") {
        return value.children().nth(1);
    }
    wrapping_call(function)?.field("type_arguments")?.first()
}

/// The kind of symbol that a name becomes by being given `value`, if that is a function or a class.
pub fn defined_kind(value: Node) -> Option<Kind> {
    if function_in(value).is_some() {
        Some(Kind::Function)
    } else if bare(value).kind() == "class" {
        Some(Kind::Class)
    } else {
        None
    }
}

/// Whether `node` is an object literal that holds a function, directly or in an object inside it.
pub fn is_object_with_methods(node: Node) -> bool {
    node.kind() == "object" && node.children().any(holds_method)
}

fn holds_method(member: Node) -> bool {
    if member.kind() == "method_definition" {
        return true;
    }
    let Some(value) = member.field("value").map(bare) else { return false };
    function_in(value).is_some() || is_object_with_methods(value)
}

/// Whether anything inside `node` becomes a symbol, as a local function or a method of a literal does.
pub fn declares_symbols(node: Node) -> bool {
    node.descendants().any(|inner| match inner.kind() {
        "method_definition" | "method_signature" | "class_body" => true,
        "function_declaration" | "generator_function_declaration" => true,
        "pair" | "variable_declarator" => inner.field("value").and_then(defined_kind).is_some(),
        _ => false,
    })
}

/// The name that a key spells, as `a`, `"a"` and `["a"]` all do. A key that is computed otherwise has none.
pub fn key_name(key: Node) -> Option<Node> {
    match key.kind() {
        "computed_property_name" => key.first().filter(|&inner| is_plain_string(inner)),
        _ => Some(key),
    }
}

/// Whether `node` is a string with nothing substituted in it.
pub fn is_plain_string(node: Node) -> bool {
    node.kind() == "string" || (node.kind() == "template_string" && node.child("template_substitution").is_none())
}

/// Where `a.b` and `a["b"]` spell the member's name. For anything else, it is `node` itself.
pub fn last_name(node: Node) -> Node {
    match node.kind() {
        "member_expression" => node.field("property").unwrap_or(node),
        "subscript_expression" => node.field("index").unwrap_or(node),
        "non_null_expression" => node.first().map_or(node, last_name),
        _ => node,
    }
}

/// Whether `node` is `a.b` or `a["b"]`.
pub fn is_member_access(node: Node) -> bool {
    match node.kind() {
        "member_expression" => true,
        "subscript_expression" => node.field("index").is_some_and(is_plain_string),
        _ => false,
    }
}

/// Whether a `const`, `let` or `var` statement has a single declarator, unlike `let a, b`.
pub fn has_one_declarator(statement: Node) -> bool {
    statement.children().nth(1).is_none()
}

/// The string in `require("…")` or `import("…")`, if `call` is one of those.
pub fn loaded_specifier(call: Node) -> Option<Node> {
    if call.kind() != "call_expression" || !matches!(call.text_of("function"), "require" | "import") {
        return None;
    }
    call.field("arguments")?.first().filter(|argument| argument.kind() == "string")
}
