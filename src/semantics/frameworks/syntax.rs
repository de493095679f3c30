//! Calls, strings and assignments, as the grammars of the languages with web frameworks have them.

use crate::semantics::extract::{Node, children};

#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: Node<'t>,
    /// What stands before the last dot or `::`.
    pub receiver: Option<Node<'t>>,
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
        Some(match callee.kind() {
            "attribute" | "member_expression" | "selector_expression" | "field_expression" | "scoped_identifier" => {
                Self { node, receiver: callee.first(), name: callee.tokens().last()?.text() }
            }
            "identifier" => Self { node, receiver: None, name: callee.text() },
            _ => Self { node, receiver: None, name: "" },
        })
    }

    /// Those passed by position.
    pub fn arguments(self) -> impl Iterator<Item = Node<'t>> + Clone {
        children(self.node.field("arguments")).filter(|argument| argument.kind() != "keyword_argument")
    }

    pub fn argument(self, position: usize) -> Option<Node<'t>> {
        self.arguments().nth(position)
    }

    pub fn keyword(self, name: &str) -> Option<Node<'t>> {
        let is_named = |argument: &Node| argument.kind() == "keyword_argument" && argument.text_of("name") == name;
        children(self.node.field("arguments")).find(is_named)?.field("value")
    }

    pub fn receiver_text(self) -> &'t str {
        self.receiver.map_or("", Node::text)
    }

    /// This call, and those that it is chained on.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |call| Self::of(call.receiver?))
    }
}

pub fn is_string(node: Node) -> bool {
    matches!(
        node.kind(),
        "string" | "template_string" | "interpreted_string_literal" | "raw_string_literal" | "string_literal"
    )
}

/// A name, with or without qualifiers.
pub fn is_name(node: Node) -> bool {
    matches!(
        node.kind(),
        "identifier"
            | "attribute"
            | "member_expression"
            | "selector_expression"
            | "field_expression"
            | "scoped_identifier"
    ) && !node.text().contains('(')
}

/// The name and value of a statement that binds one.
pub fn assignment(node: Node) -> Option<(Node, Node)> {
    let (name, value) = match node.kind() {
        "assignment" | "assignment_expression" | "short_var_declaration" | "assignment_statement" => ("left", "right"),
        "variable_declarator" | "var_spec" | "const_spec" | "const_item" | "public_field_definition" => {
            ("name", "value")
        }
        "let_declaration" => ("pattern", "value"),
        _ => return None,
    };
    Some((only(node.field(name)?)?, only(node.field(value)?)?))
}

/// Go has a list on each side.
fn only(side: Node) -> Option<Node> {
    if side.kind() == "expression_list" { side.first() } else { Some(side) }
}

/// The items of a list, or else the node itself.
pub fn one_or_many(node: Node) -> Vec<Node> {
    if matches!(node.kind(), "array" | "list" | "tuple" | "set") { node.children().collect() } else { vec![node] }
}

/// A value of a JavaScript object literal.
pub fn property<'t>(object: Node<'t>, name: &str) -> Option<Node<'t>> {
    object.children().find(|pair| pair.text_of("key").trim_matches(['"', '\'']) == name)?.field("value")
}
