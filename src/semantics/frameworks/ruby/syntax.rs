//! Has the small pieces of Ruby that both its reader and its frameworks need: literals, options and spaces of names.
//!
//! Invariant: nothing here records a reference.

use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Doc, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::UNKNOWN_PART;

/// A constant can hold a class as well as any other value.
pub const CONSTANT: Space = Space::VALUE.and(Space::TYPE);
pub const VARIABLE: Space = Space::VALUE;
pub const READER: Space = Space::CALL;
/// Types are constants, which start with a capital, so this space is free for the names of attributes.
pub const WRITER: Space = Space::TYPE;
pub const ACCESSOR: Space = READER.and(WRITER);

/// Describes a symbol with the comments above it.
pub fn declaration(kind: Kind, node: Node) -> Declaration {
    // Comments above the first statement of a body lie outside that body.
    let started_body = node.parent().filter(|body| body.kind() == "body_statement" && body.start() == node.start());
    Declaration { doc: Doc::above(started_body.unwrap_or(node), &["#"]), ..Declaration::new(kind, node) }
}

pub fn unquoted<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "simple_symbol" => &node.text()[1..],
        // In broken code, a string may lack its closing quote.
        "string" => node.text().get(1..node.text().len().saturating_sub(1)).unwrap_or(""),
        _ => node.text(),
    }
}

/// The `size` of `:size` or `"size"`.
pub fn literal<'t>(node: Node<'t>) -> Option<&'t str> {
    let is_literal = matches!(node.kind(), "simple_symbol" | "string") && node.child("interpolation").is_none();
    if is_literal { Some(unquoted(node)) } else { None }
}

/// Like [`literal`], but it can also be the key of `size: 1` or a word of `%i[size]`.
pub fn word<'t>(node: Node<'t>) -> Option<&'t str> {
    match node.kind() {
        "hash_key_symbol" | "bare_symbol" | "bare_string" => Some(node.text()),
        _ => literal(node),
    }
}

/// The items of a list, or else the node alone.
pub fn items(node: Node) -> Vec<Node> {
    match node.kind() {
        "array" | "symbol_array" | "string_array" => node.children().collect(),
        _ => vec![node],
    }
}

/// The arguments of a call. The pairs of a hash in braces count as arguments themselves.
pub fn arguments_of(call: Node) -> Vec<Node> {
    let mut arguments = Vec::new();
    for argument in children(call.field("arguments")) {
        match argument.kind() {
            "hash" => arguments.extend(argument.children()),
            _ => arguments.push(argument),
        }
    }
    arguments
}

/// The `size` of `size: 1` or `:size => 1`.
pub fn key_of<'t>(pair: Node<'t>) -> Option<&'t str> {
    word(pair.field("key")?)
}

/// The value of `key: value` among the arguments of a call.
pub fn option<'t>(arguments: &[Node<'t>], key: &str) -> Option<Node<'t>> {
    arguments.iter().find(|argument| key_of(**argument) == Some(key))?.field("value")
}

/// The text of an option that is a symbol or a string.
pub fn option_text<'t>(arguments: &[Node<'t>], key: &str) -> Option<&'t str> {
    literal(option(arguments, key)?)
}

/// The name of a class that is written as `Cart` or `"Cart"`.
pub fn class_name<'t>(node: Node<'t>) -> Option<&'t str> {
    match node.kind() {
        "constant" | "scope_resolution" => Some(node.text()),
        _ => literal(node),
    }
}

/// The classes and modules around a node, innermost first. The node itself is among them if it is one.
pub fn classes_around(node: Node) -> impl Iterator<Item = Node> {
    node.and_ancestors().filter(|outer| matches!(outer.kind(), "class" | "module"))
}

/// The name of a class with those of the modules around it, as in `Shop::Cart`.
pub fn full_name(class: Node) -> String {
    let mut names: Vec<&str> = classes_around(class).map(|outer| outer.text_of("name").trim_matches(':')).collect();
    names.reverse();
    names.join("::")
}

/// The superclass as it is written, or else nothing.
pub fn superclass_name<'t>(class: Node<'t>) -> &'t str {
    class.field("superclass").and_then(Node::first).map_or("", |name| name.text().trim_start_matches(':'))
}

/// What a name such as `Shop::Cart` means at this point.
pub fn constant(out: &mut Collector, name: &str) -> ExprId {
    let mut parts = name.split("::");
    let mut value = match parts.next() {
        None | Some("") => out.import(""),
        Some(first) => out.lookup(first, CONSTANT),
    };
    for part in parts {
        value = out.member(value, part, CONSTANT);
    }
    value
}

/// An instance of `class`, if that is a class of the repository. Otherwise nothing is known of it.
pub fn known_instance(out: &mut Collector, class: ExprId) -> ExprId {
    let instance = out.instance(class);
    out.add(Expr::Narrowed { declared: UNKNOWN, tested: instance })
}

/// The [`known_instance`] of the class with this name.
pub fn instance_named(out: &mut Collector, name: &str) -> ExprId {
    let class = constant(out, name);
    known_instance(out, class)
}

/// Makes `name` a method that gives `value`, in all of the current block.
pub fn bind_helper(out: &mut Collector, name: &str, value: ExprId) {
    let helper = out.function(Vec::new(), value);
    out.hoist(out.scope(), name, Space::CALL, helper);
}

/// The text of a string, with [`UNKNOWN_PART`] in place of each interpolation.
pub fn text_with_gaps(string: Node) -> String {
    string.children().map(|part| if part.kind() == "interpolation" { UNKNOWN_PART } else { part.text() }).collect()
}
