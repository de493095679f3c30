//! Finds the object literals that frameworks are configured with, and declares the types that they make of them.
//!
//! Invariant: a generated type has no name and no row. Its members lead to the symbols that the code declares.

use crate::base::kinds::Kind;
use crate::semantics::extract::{Collector, Declaration, Node, children};
use crate::semantics::facts::{ExprId, Reach, Space, SymbolIndex, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::frameworks::reading::Host;
use crate::semantics::frameworks::syntax::Call;

/// A value is followed through this many names and functions, which ends any cycle among them.
const MAX_STEPS: usize = 6;
/// The declaration of a name is looked for among this many statements, which keeps the work linear.
const MAX_STATEMENTS: usize = 300;
/// An option is looked for among this many entries, for the same reason.
const MAX_OPTIONS: usize = 32;

/// An expression without the brackets and type assertions around it.
pub fn bare(node: Node) -> Node {
    match node.first() {
        Some(inner) if is_transparent(node) => bare(inner),
        _ => node,
    }
}

/// What holds an expression, beyond any brackets and type assertions.
pub fn holder(node: Node) -> Option<Node> {
    node.ancestors().find(|&outer| !is_transparent(outer))
}

fn is_transparent(node: Node) -> bool {
    matches!(node.kind(), "parenthesized_expression" | "as_expression" | "satisfies_expression" | "jsx_expression")
}

pub fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "method_definition")
}

/// The text of a name, or of a string without its quotes.
pub fn spelled<'t>(name: Node<'t>) -> &'t str {
    name.text().trim_matches(['"', '\'', '`'])
}

/// The name of an entry in an object literal or pattern. A spread has none.
pub fn key_of<'t>(entry: Node<'t>) -> Option<&'t str> {
    if entry.kind().starts_with("shorthand_property_identifier") {
        return Some(entry.text());
    }
    entry.field("key").or(entry.field("name")).or(entry.field("left")).map(spelled)
}

/// What an object literal has for `name`: a value, a method, or the name itself if that is all that is written.
pub fn option<'t>(object: Node<'t>, name: &str) -> Option<Node<'t>> {
    let entry = object.children().take(MAX_OPTIONS).find(|&entry| key_of(entry) == Some(name))?;
    Some(entry.field("value").unwrap_or(entry))
}

/// The call that has `value` as an argument.
pub fn call_given(value: Node) -> Option<Call> {
    let arguments = holder(value).filter(|outer| outer.kind() == "arguments")?;
    Call::of(arguments.parent()?)
}

/// The object literal that has `value` as an option, and the option's name. A function there stands for its result.
pub fn option_given<'t>(value: Node<'t>) -> Option<(Node<'t>, &'t str)> {
    let mut entry = holder(value)?;
    if entry.kind() == "return_statement" {
        entry = entry.parent()?.parent()?;
    }
    if matches!(entry.kind(), "arrow_function" | "function_expression") {
        entry = holder(entry)?;
    }
    let object = entry.parent().filter(|outer| outer.kind() == "object")?;
    Some((object, key_of(entry)?))
}

/// The object literal that `value` is, names or returns, as far as this file shows.
pub fn object_behind(mut value: Node) -> Option<Node> {
    for _ in 0..MAX_STEPS {
        value = bare(value);
        value = match value.kind() {
            "object" => return Some(value),
            "identifier" | "shorthand_property_identifier" => declared_value(value)?,
            "statement_block" => value.children().filter(|last| last.kind() == "return_statement").last()?.first()?,
            "call_expression" => Call::named(value, "useMemo")?.argument(0)?,
            _ if is_function(value) => value.field("body")?,
            _ => return None,
        };
    }
    None
}

/// The value that the nearest earlier declaration of a variable gives it.
pub fn declared_value(name: Node) -> Option<Node> {
    let around = name.and_ancestors();
    for statement in around.flat_map(Node::preceding).take(MAX_STATEMENTS) {
        let declaration = statement.field("declaration").unwrap_or(statement);
        if declaration.kind() == "lexical_declaration"
            && let Some(declarator) = declaration.children().find(|part| part.text_of("name") == name.text())
        {
            return declarator.field("value");
        }
    }
    None
}

/// The value of an object literal whose reading has begun, as its own type has it.
pub fn instance_of(host: &mut dyn Host, object: Node) -> ExprId {
    host.literal(object).map_or(UNKNOWN, |class| host.out().instance_of(class))
}

/// The value of the member `name` of such a literal.
pub fn member_of(host: &mut dyn Host, object: Node, name: &str) -> ExprId {
    let instance = instance_of(host, object);
    host.out().member(instance, name, Space::TERM)
}

/// What calling a value gives, whatever it is given.
pub fn result_of(out: &mut Collector, function: ExprId) -> ExprId {
    out.call(function, vec![UNKNOWN])
}

/// Declares a type without members, for the code at `node`.
pub fn generate_type(out: &mut Collector, node: Node) -> SymbolIndex {
    let token = node.tokens().next().unwrap_or(node);
    let open = out.open(Declaration { name: "", ..Declaration::new(Kind::Class, token) });
    let class = open.id;
    out.close(open);
    class
}

pub fn add_member(out: &mut Collector, class: SymbolIndex, name: &str, value: ExprId) {
    out.add_member(class, name, Space::TERM, value, Reach::Both);
}

pub fn set_bases(out: &mut Collector, class: SymbolIndex, bases: Vec<ExprId>) {
    out.symbol(class).bases = bases.into();
}

/// The names in an array of strings, or the keys of an object literal, each with its node.
pub fn listed_names<'t>(list: Option<Node<'t>>) -> Vec<(&'t str, Node<'t>)> {
    let name_of = |item: Node<'t>| if item.kind() == "string" { Some(spelled(item)) } else { key_of(item) };
    children(list.map(bare)).filter_map(|item| Some((name_of(item)?, item))).collect()
}

/// An instance of a new type that has whatever is provided for it.
pub fn open_to_providers(out: &mut Collector, node: Node) -> ExprId {
    let class = generate_type(out, node);
    out.add_member(class, special::PROVIDED, Space::ANY, UNKNOWN, Reach::Inside);
    out.instance_of(class)
}

/// Records that `object` stands behind every value that has the type of `instance`.
fn provide(out: &mut Collector, instance: ExprId, object: ExprId) {
    let pair = out.tuple(vec![instance, object]);
    out.add_member(TOP_LEVEL, special::PROVIDED, Space::ANY, pair, Reach::Inside);
}

/// Records as much of the object that is `written` as a literal, a name or a function, or else of its `value`.
pub fn provide_written(host: &mut dyn Host, instance: ExprId, written: Node, value: ExprId) {
    // The type that a variable is declared with would hide the functions in its literal.
    let Some(literal) = object_behind(written).filter(|&literal| host.literal(literal).is_some()) else {
        return provide(host.out(), instance, value);
    };
    let object = instance_of(host, literal);
    provide(host.out(), instance, object);
    // Functions are often kept apart from the data, as in `{ state, actions }`.
    for entry in literal.children().take(MAX_OPTIONS) {
        let value = entry.field("value").unwrap_or(entry);
        if let Some(key) = key_of(entry)
            && !is_function(value)
            && let Some(inner) = object_behind(value)
        {
            let object = instance_of(host, inner);
            let out = host.out();
            let member = out.member(instance, key, Space::TERM);
            provide(out, member, object);
        }
    }
}

/// `generic`, which is an instance of a stub's type, with another first type argument.
pub fn with_type_argument(out: &mut Collector, generic: ExprId, argument: ExprId) -> ExprId {
    let class = out.type_of(generic);
    let applied = out.apply(class, vec![argument]);
    out.instance(applied)
}
