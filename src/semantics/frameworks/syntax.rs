//! Gives one view of calls, strings and assignments across the grammars of Python, JavaScript, Go, Rust and Java.
//!
//! Invariant: a construct is recognised by the kinds and fields of its nodes, never by which language it is in.

use std::iter;

use crate::semantics::extract::{Node, children};

/// A call of a function, method or constructor.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: Node<'t>,
    /// What stands before the last dot or `::`.
    pub receiver: Option<Node<'t>>,
    /// The last name of the callee. It is empty if the callee is no name, as in `require("express")()`.
    pub name: &'t str,
}

impl<'t> Call<'t> {
    pub fn of(node: Node<'t>) -> Option<Self> {
        let callee = match node.kind() {
            "call" | "call_expression" => node.first()?,
            "new_expression" => node.field("constructor")?,
            "method_invocation" => {
                return Some(Self { node, receiver: node.field("object"), name: node.text_of("name") });
            }
            _ => return None,
        };
        // TypeScript's grammar takes `await api.get<Cart>()` for `(await api.get)<Cart>()`.
        let callee = if callee.kind() == "await_expression" { callee.first()? } else { callee };
        if is_qualified(callee) {
            return Some(Self { node, receiver: callee.first(), name: callee.tokens().last()?.text() });
        }
        let name = if callee.kind() == "identifier" { callee.text() } else { "" };
        Some(Self { node, receiver: None, name })
    }

    /// The call that `node` is, if its callee has this name.
    pub fn named(node: Node<'t>, name: &str) -> Option<Self> {
        Self::of(node).filter(|call| call.name == name)
    }

    /// The arguments that are passed by position.
    pub fn arguments(self) -> impl Iterator<Item = Node<'t>> + Clone {
        children(self.node.field("arguments")).filter(|argument| argument.kind() != "keyword_argument")
    }

    pub fn argument(self, position: usize) -> Option<Node<'t>> {
        self.arguments().nth(position)
    }

    /// The value of the argument that is passed as `name=value`.
    pub fn keyword(self, name: &str) -> Option<Node<'t>> {
        let is_named = |argument: &Node| argument.kind() == "keyword_argument" && argument.text_of("name") == name;
        children(self.node.field("arguments")).find(is_named)?.field("value")
    }

    /// The text of the receiver, which is empty if there is none.
    pub fn receiver_text(self) -> &'t str {
        self.receiver.map_or("", Node::text)
    }

    /// This call and those that it is chained on, last first: `post` and then `get` for `get(list).post(create)`.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |call| Self::of(call.receiver?))
    }
}

/// A statement or declaration that gives a name a value.
pub struct Assignment<'t> {
    pub name: Node<'t>,
    pub value: Node<'t>,
}

impl<'t> Assignment<'t> {
    pub fn of(node: Node<'t>) -> Option<Self> {
        let (name_field, value_field) = match node.kind() {
            "assignment" | "assignment_expression" | "short_var_declaration" | "assignment_statement" => {
                ("left", "right")
            }
            "variable_declarator" | "var_spec" | "const_spec" | "const_item" | "public_field_definition" => {
                ("name", "value")
            }
            "static_item" | "enum_assignment" => ("name", "value"),
            // This is Kotlin's, whose grammar has no fields.
            "property_declaration" if node.has_token("=") => {
                let name = node.child("variable_declaration")?.first()?;
                return Some(Self { name, value: node.children().last()? });
            }
            "let_declaration" => ("pattern", "value"),
            _ => return None,
        };
        let name = first_of_side(node.field(name_field)?)?;
        let value = first_of_side(node.field(value_field)?)?;
        Some(Self { name, value })
    }
}

/// Go has a list on each side of an assignment.
fn first_of_side(side: Node) -> Option<Node> {
    if side.kind() == "expression_list" { side.first() } else { Some(side) }
}

/// Every assignment in the file whose value is a string literal.
pub fn string_assignments<'t>(root: Node<'t>) -> impl Iterator<Item = Assignment<'t>> {
    root.descendants().filter_map(Assignment::of).filter(|assignment| is_string(assignment.value))
}

/// What a chain of calls is made on: `app` for `app.use(auth).use(log)`. Without such a receiver, it is `node` itself.
pub fn chain_start(node: Node) -> Node {
    let first_call = Call::of(node).and_then(|call| call.chain().last());
    first_call.and_then(|call| call.receiver).unwrap_or(node)
}

pub fn is_string(node: Node) -> bool {
    matches!(
        node.kind(),
        "string" | "template_string" | "interpreted_string_literal" | "raw_string_literal" | "string_literal"
    )
}

/// Whether `node` is a name, with or without qualifiers, and has no call in it.
pub fn is_name(node: Node) -> bool {
    (node.kind() == "identifier" || is_qualified(node)) && !node.text().contains('(')
}

/// Whether `node` has the form `a.b` or `a::b`.
fn is_qualified(node: Node) -> bool {
    matches!(
        node.kind(),
        "attribute" | "member_expression" | "selector_expression" | "field_expression" | "scoped_identifier"
    )
}

/// The elements of a list, or else the node itself.
pub fn one_or_many(node: Node) -> Vec<Node> {
    if matches!(node.kind(), "array" | "list" | "tuple" | "set") { node.children().collect() } else { vec![node] }
}

/// The value that a JavaScript object literal has for `name`.
pub fn property<'t>(object: Node<'t>, name: &str) -> Option<Node<'t>> {
    object.children().find(|pair| pair.text_of("key").trim_matches(['"', '\'']) == name)?.field("value")
}
