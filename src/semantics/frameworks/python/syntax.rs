//! Takes apart the Python syntax that both the reader and the frameworks look at: names, strings and class bodies.
//!
//! Invariant: only a function whose name starts with `refer` records a reference.

use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, SymbolIndex, UNKNOWN};
use crate::semantics::frameworks::reading::ReadCall;

/// A longer string is taken for text, whatever it looks like.
const MAX_PATH_BYTES: usize = 200;
/// A longer chain of members and calls is not described, which keeps the work linear.
const MAX_CHAIN: usize = 24;

/// What stands between the quotes of a string, unless a part of it is computed.
pub fn string_text<'t>(node: Node<'t>) -> Option<&'t str> {
    if node.kind() != "string" || node.child("interpolation").is_some() {
        return None;
    }
    Some(node.child("string_content").map_or("", Node::text))
}

/// The value of the keyword argument `name` in a list of arguments.
pub fn keyword_value<'t>(arguments: Option<Node<'t>>, name: &str) -> Option<Node<'t>> {
    children(arguments).find(|argument| argument.text_of("name") == name)?.field("value")
}

/// The string that a call is given as the keyword argument `name`.
pub fn keyword_text<'t>(call: Node<'t>, name: &str) -> Option<&'t str> {
    string_text(keyword_value(call.field("arguments"), name)?)
}

/// The argument that a call is given under `name`, or else at `position`.
pub fn argument<'t>(call: Node<'t>, position: usize, name: &str) -> Option<Node<'t>> {
    let list = call.field("arguments");
    keyword_value(list, name).or_else(|| children(list).nth(position).filter(|node| node.kind() != "keyword_argument"))
}

/// Finds the last name of an expression: `c` in `a.b.c`, `a.b.c(…)` and `a.b.c[…]`. It is empty if there is none.
pub fn last_name<'t>(node: Node<'t>) -> &'t str {
    match node.kind() {
        "attribute" => node.text_of("attribute"),
        "member_type" => node.children().last().map_or("", Node::text),
        "call" | "subscript" | "generic_type" | "decorator" | "type" => node.first().map_or("", last_name),
        "identifier" => node.text(),
        _ => "",
    }
}

/// What stands before the last dot of a call's callee.
pub fn receiver_of(call: Node) -> Option<Node> {
    call.field("function")?.field("object")
}

/// Whether a node is written like `Cart` or `shop.Cart`, and not like a variable or a constant.
pub fn is_class_name(node: Node) -> bool {
    let name = last_name(node).trim_start_matches('_');
    let is_constant = name.len() > 1 && name.contains('_') && !name.contains(char::is_lowercase);
    matches!(node.kind(), "identifier" | "attribute") && name.starts_with(char::is_uppercase) && !is_constant
}

pub fn is_true(value: Option<Node>) -> bool {
    value.is_some_and(|value| value.kind() == "true")
}

pub fn ends_with_any(name: &str, endings: &str) -> bool {
    endings.split_whitespace().any(|ending| name.ends_with(ending))
}

/// The keys of a dictionary that is written out.
pub fn keys_of<'t>(dictionary: Option<Node<'t>>) -> impl Iterator<Item = Node<'t>> {
    children(dictionary.filter(|node| node.kind() == "dictionary")).filter_map(|entry| entry.field("key"))
}

pub fn base_names<'t>(class: Node<'t>) -> impl Iterator<Item = &'t str> {
    children(class.field("superclasses")).map(last_name).filter(|name| !name.is_empty())
}

/// The assignments and annotations that stand directly in a block.
pub fn assignments<'t>(block: Option<Node<'t>>) -> impl Iterator<Item = Node<'t>> {
    let statements = children(block).filter(|statement| statement.kind() == "expression_statement");
    statements.filter_map(Node::first).filter(|expression| expression.kind() == "assignment")
}

/// The value that the body of a class gives to `name`.
pub fn attribute<'t>(class: Node<'t>, name: &str) -> Option<Node<'t>> {
    assignments(class.field("body")).find(|assignment| assignment.text_of("left") == name)?.field("right")
}

/// The functions and classes that stand directly in a block, without their decorators.
pub fn definitions<'t>(block: Option<Node<'t>>) -> impl Iterator<Item = Node<'t>> {
    let statements = children(block).map(|statement| statement.field("definition").unwrap_or(statement));
    statements.filter(|statement| matches!(statement.kind(), "function_definition" | "class_definition"))
}

pub fn top_level_classes<'t>(root: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    definitions(Some(root)).filter(|definition| definition.kind() == "class_definition")
}

/// The method or inner class of this name.
pub fn definition<'t>(class: Node<'t>, name: &str) -> Option<Node<'t>> {
    definitions(class.field("body")).find(|definition| definition.text_of("name") == name)
}

/// The expressions after each `@` of a function or class.
pub fn decorators<'t>(definition: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let outer = definition.parent().filter(|parent| parent.kind() == "decorated_definition");
    children(outer).filter(|child| child.kind() == "decorator").filter_map(Node::first)
}

/// The function or class that an expression decorates.
pub fn decorated_by(expression: Node) -> Option<Node> {
    expression.parent().filter(|parent| parent.kind() == "decorator")?.parent()?.field("definition")
}

/// The class in whose body an assignment or a definition stands directly.
pub fn class_around(member: Node) -> Option<Node> {
    let parent = member.parent()?;
    let block = if parent.kind() == "block" { parent } else { parent.parent()? };
    block.parent().filter(|class| class.kind() == "class_definition")
}

/// The assignment that makes `value` an attribute of a class.
pub fn attribute_holding(value: Node) -> Option<Node> {
    let assignment = value.parent().filter(|parent| parent.kind() == "assignment")?;
    class_around(assignment)?;
    Some(assignment)
}

/// The class that the open method or field belongs to.
pub fn open_class(out: &mut Collector) -> Option<SymbolIndex> {
    let class = out.symbol(out.current()).parent;
    if out.symbol(class).kind == Kind::Class { Some(class) } else { None }
}

pub fn open_symbol(out: &mut Collector) -> ExprId {
    out.add(Expr::Symbol(out.current()))
}

/// The value of a chain of names and calls, such as `Cart.objects.all()`. Unlike reading it, this records nothing.
pub fn described(out: &mut Collector, node: Node) -> ExprId {
    described_within(out, node, MAX_CHAIN)
}

fn described_within(out: &mut Collector, node: Node, steps: usize) -> ExprId {
    let Some(steps) = steps.checked_sub(1) else { return UNKNOWN };
    match (node.kind(), node.first()) {
        ("identifier", _) => out.lookup(node.text(), Space::ANY),
        ("type" | "parenthesized_expression", Some(inner)) => described_within(out, inner, steps),
        ("attribute" | "member_type", Some(object)) => {
            let object = described_within(out, object, steps);
            out.member(object, last_name(node), Space::ANY)
        }
        ("call", Some(callee)) => {
            let callee = described_within(out, callee, steps);
            // Only a class among the arguments can decide the result's type, as in `from_queryset(Carts)`.
            let class = children(node.field("arguments")).next().filter(|first| is_class_name(*first));
            let arguments = class.map(|class| described_within(out, class, steps));
            out.call(callee, Vec::from_iter(arguments))
        }
        _ => UNKNOWN,
    }
}

/// What a call gives by the rules of the language alone.
pub fn usual_result(out: &mut Collector, call: &ReadCall) -> ExprId {
    let callee = match call.node.first() {
        Some(callee) if callee.kind() != "attribute" => described(out, callee),
        _ => out.member(call.receiver, call.name, Space::ANY),
    };
    out.call(callee, call.values.to_vec())
}

pub fn instance_of_named(out: &mut Collector, class: Node) -> ExprId {
    let class = described(out, class);
    out.instance(class)
}

pub fn is_dotted_path(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|first: char| !first.is_numeric())
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    text.len() <= MAX_PATH_BYTES && text.split('.').all(is_name)
}

/// What each name of a string such as `"shop.cart.Cart.total"` means, from the first that may be no module.
pub fn dotted_path(out: &mut Collector, string: Node) -> Vec<ExprId> {
    let Some(path) = string_text(string).filter(|path| is_dotted_path(path)) else { return Vec::new() };
    let Some((parents, _)) = path.rsplit_once('.') else { return Vec::new() };
    // Modules are named in lower case. Any of those names that is no module is found as a member of the first.
    let is_module = |name: &&str| !name.trim_start_matches('_').starts_with(char::is_uppercase);
    let module_count = parents.split('.').take_while(is_module).count().max(1);
    let mut values = Vec::new();
    for name in path.split('.') {
        values.push(match values.last() {
            Some(&outer) => out.member(outer, name, Space::ANY),
            None => out.import(name),
        });
    }
    values.split_off(module_count)
}

pub fn refer_dotted_path(out: &mut Collector, string: Node) {
    for value in dotted_path(out, string) {
        out.refer(EdgeKind::Reference, value, string);
    }
}

/// Refers to the member of `instance` that a string names.
pub fn refer_named_member(out: &mut Collector, kind: EdgeKind, instance: ExprId, string: Node) {
    if let Some(name) = string_text(string) {
        let member = out.member(instance, name, Space::ANY);
        out.refer(kind, member, string);
    }
}

/// Records that a framework calls the first of `options` that is a function, with arguments of its own.
pub fn refer_callback(out: &mut Collector, options: &[ExprId], node: Node) {
    let function = out.add(Expr::FirstFunction(options.into()));
    out.refer(EdgeKind::Call, function, node);
}

/// Makes the open class inherit from `base`, whose members come after all others and whose type arguments win over
/// those that another base gives to the same class. A lineage keeps the first arguments and the last place of a class.
pub fn add_fallback_base(out: &mut Collector, base: ExprId) {
    let bases = &mut out.symbol(out.current()).bases;
    *bases = [&[base][..], &bases[..], &[base][..]].concat().into();
}
