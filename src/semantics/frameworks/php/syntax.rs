//! Gives PHP's frameworks one view of its calls, strings, arrays and names of classes.
//!
//! Invariant: nothing here records a reference, so any part of a file can be looked at again.

use std::iter;

use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks::UNKNOWN_PART;

/// No more of a chain of calls is looked at, which keeps the work on a long one linear.
const MAX_CHAIN: usize = 32;

/// A call such as `total()`, `$cart->total()` or `Cart::make()`.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: Node<'t>,
    /// What stands before the arrow or the colons.
    pub receiver: Option<Node<'t>>,
    pub name: &'t str,
}

impl<'t> Call<'t> {
    pub fn of(node: Node<'t>) -> Option<Self> {
        match node.kind() {
            "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
                Some(Self { node, receiver: node.first(), name: node.text_of("name") })
            }
            "function_call_expression" => Some(Self { node, receiver: None, name: last_name(node.first()?.text()) }),
            _ => None,
        }
    }

    /// The node of its name. In a chain, that can be on a later line than the start of the call.
    pub fn place(self) -> Node<'t> {
        self.node.field("name").unwrap_or(self.node)
    }

    pub fn arguments(self) -> impl Iterator<Item = Node<'t>> {
        arguments(self.node)
    }

    pub fn argument(self, position: usize) -> Option<Node<'t>> {
        self.arguments().nth(position)
    }

    pub fn string(self, position: usize) -> Option<&'t str> {
        plain_string(self.argument(position)?)
    }

    /// The last name of the class before `::`. It is empty for any other call.
    pub fn class_name(self) -> &'t str {
        if self.node.kind() == "scoped_call_expression" { last_name(self.receiver_text()) } else { "" }
    }

    pub fn receiver_text(self) -> &'t str {
        self.receiver.map_or("", Node::text)
    }

    /// Whether it is made on the result of the function `name`, as in `auth()->user()`.
    pub fn is_on_function(self, name: &str) -> bool {
        self.receiver.and_then(Self::of).is_some_and(|inner| inner.receiver.is_none() && inner.name == name)
    }

    /// This call and those that it is chained on, last first.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |call| Self::of(call.receiver?)).take(MAX_CHAIN)
    }

    /// The call that its chain starts with.
    pub fn start(self) -> Self {
        self.chain().last().unwrap_or(self)
    }

    /// The calls that are chained on this one, in order.
    pub fn later(self) -> impl Iterator<Item = Self> {
        let next = |call: &Self| Self::of(call.node.parent()?).filter(|outer| outer.receiver == Some(call.node));
        iter::successors(next(&self), next).take(MAX_CHAIN)
    }
}

/// The expression of each argument of a call, a `new` or an attribute.
pub fn arguments(call: Node) -> impl Iterator<Item = Node> {
    children(call.child("arguments")).filter_map(|argument| argument.children().last())
}

/// The argument that is passed as `label: value`.
pub fn labelled<'t>(call: Node<'t>, label: &str) -> Option<Node<'t>> {
    children(call.child("arguments")).find(|argument| argument.text_of("name") == label)?.children().last()
}

/// The call that `value` is an argument of.
pub fn call_around(value: Node) -> Option<Call> {
    let argument = value.parent().filter(|parent| parent.kind() == "argument")?;
    Call::of(argument.parent()?.parent()?)
}

pub fn last_name(written: &str) -> &str {
    written.rsplit('\\').next().unwrap_or(written).trim_start_matches('?')
}

pub fn is_closure(node: Node) -> bool {
    matches!(node.kind(), "anonymous_function" | "arrow_function")
}

pub fn is_array(node: Node) -> bool {
    node.kind() == "array_creation_expression"
}

/// The inside of a string in which nothing is interpolated.
pub fn plain_string(node: Node<'_>) -> Option<&str> {
    let is_string = matches!(node.kind(), "string" | "encapsed_string");
    if !is_string || !node.children().all(is_literal_part) {
        return None;
    }
    node.text().get(1..node.text().len().saturating_sub(1))
}

fn is_literal_part(part: Node) -> bool {
    matches!(part.kind(), "string_content" | "escape_sequence")
}

/// The text that an expression gives, with [`UNKNOWN_PART`] for whatever is not written out.
pub fn text_of(node: Node) -> String {
    let mut text = String::new();
    let mut pending = vec![node];
    while let Some(part) = pending.pop() {
        if is_literal_part(part) {
            text.push_str(part.text());
        } else if matches!(part.kind(), "string" | "encapsed_string") || part.text_of("operator") == "." {
            let first_new = pending.len();
            pending.extend(part.children());
            pending[first_new..].reverse();
        } else {
            text.push_str(UNKNOWN_PART);
        }
    }
    text
}

/// The `Cart` of `Cart::class`.
pub fn class_in(node: Node) -> Option<Node> {
    let is_class = node.kind() == "class_constant_access_expression" && node.text().ends_with("::class");
    node.first().filter(|class| is_class && matches!(class.kind(), "name" | "qualified_name" | "relative_scope"))
}

/// An entry of an array.
pub struct Entry<'t> {
    pub key: Option<Node<'t>>,
    pub value: Node<'t>,
}

/// There are none if `node` is no array.
pub fn entries(node: Node) -> impl Iterator<Item = Entry> {
    children(Some(node).filter(|node| is_array(*node))).filter_map(|entry| {
        let key = if entry.has_token("=>") { entry.first() } else { None };
        Some(Entry { key, value: entry.children().last()? })
    })
}

/// The value that an array has under `key`.
pub fn entry<'t>(array: Node<'t>, key: &str) -> Option<Node<'t>> {
    entries(array).find(|entry| entry.key.and_then(plain_string) == Some(key)).map(|entry| entry.value)
}

/// The string that `node` is, or those that it lists.
pub fn strings(node: Node<'_>) -> impl Iterator<Item = &str> {
    iter::once(node).chain(entries(node).map(|entry| entry.value)).filter_map(plain_string)
}

pub fn class_around(node: Node) -> Option<Node> {
    node.and_ancestors().find(|outer| outer.kind() == "class_declaration")
}

/// The methods of a class.
pub fn methods(class: Node) -> impl Iterator<Item = Node> {
    children(class.field("body")).filter(|member| member.kind() == "method_declaration")
}

/// What the method `name` of a class returns in the last of its statements.
pub fn returned_by<'t>(class: Node<'t>, name: &str) -> Option<Node<'t>> {
    let method = methods(class).find(|method| method.text_of("name") == name)?;
    children(method.field("body")).last().filter(|last| last.kind() == "return_statement")?.first()
}

/// The value that a class gives its property `name`, which is spelled with its `$`.
pub fn property<'t>(class: Node<'t>, name: &str) -> Option<Node<'t>> {
    let statements = children(class.field("body")).filter(|member| member.kind() == "property_declaration");
    statements.flat_map(Node::children).find(|element| element.text_of("name") == name)?.field("default_value")
}

/// The last name of the class after `extends`. It is empty if there is none.
pub fn base_name(class: Node<'_>) -> &str {
    last_name(class.child("base_clause").and_then(Node::first).map_or("", Node::text))
}

/// The class that a name means.
pub fn class_named(out: &mut Collector, written: &str) -> ExprId {
    if matches!(written, "self" | "static") {
        let class = open_class(out);
        let this = out.receiver(class);
        return out.type_of(this);
    }
    let mut parts = written.split('\\');
    let start = match parts.next().unwrap_or_default() {
        "" => out.import(""),
        first => out.lookup(first, Space::TYPE),
    };
    // A string can have its backslashes doubled.
    parts.filter(|part| !part.is_empty()).fold(start, |outer, name| out.member(outer, name, Space::TYPE))
}

pub fn instance_named(out: &mut Collector, written: &str) -> ExprId {
    let class = class_named(out, written);
    out.instance(class)
}

/// An instance of the first of these classes that the repository has, or else `otherwise`.
pub fn first_instance(out: &mut Collector, written: &[&str], otherwise: ExprId) -> ExprId {
    let mut value = otherwise;
    for class in written.iter().rev() {
        let tested = instance_named(out, class);
        value = out.add(Expr::Narrowed { declared: value, tested });
    }
    value
}

/// The first of the methods `names` that the repository gives `holder`. A use of it raises no doubt if there is none.
pub fn own_method(out: &mut Collector, holder: ExprId, names: &[&str]) -> ExprId {
    if holder == UNKNOWN {
        return UNKNOWN;
    }
    let options = names.iter().map(|name| out.member(holder, name, Space::CALL)).collect();
    out.add(Expr::FirstFunction(options))
}

/// The innermost class that is open, or else the top level.
pub fn open_class(out: &mut Collector) -> SymbolIndex {
    let mut symbol = out.current();
    while !out.symbol(symbol).kind.is_class_like() && out.symbol(symbol).parent != symbol {
        symbol = out.symbol(symbol).parent;
    }
    symbol
}
