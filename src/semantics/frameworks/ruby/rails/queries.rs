//! Finds the columns and associations that the arguments of a query name, as `title` in `where(title: "A")`, and gives
//! the results that the stub cannot describe.
//!
//! Invariant: a name is looked up in the model behind the receiver, so it stays a candidate if that is not known.

use super::model_of;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::reading::ReadCall;
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::inflection::camel_case;
use crate::semantics::frameworks::ruby::syntax::{READER, WRITER, arguments_of, instance_named, items, literal, word};

/// What a query does with the attributes that it names.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// The nodes that name attributes among the arguments of the method `name`, if it is one of Active Record's.
pub fn named_attributes<'t>(name: &str, call: Node<'t>) -> Option<(Access, Vec<Node<'t>>)> {
    // This says how many of the leading arguments can be names. The keys of pairs always are.
    let (access, leading) = match name {
        "where" | "not" | "rewhere" | "find_by" | "find_by!" | "find_sole_by" | "exists?" | "destroy_by"
        | "delete_by" => (Access::Read, 0),
        "order" | "reorder" | "group" | "select" | "pluck" | "pick" | "sum" | "average" | "minimum" | "maximum"
        | "includes" | "preload" | "eager_load" | "joins" | "left_joins" | "left_outer_joins" => {
            (Access::Read, usize::MAX)
        }
        "create"
        | "create!"
        | "build"
        | "update"
        | "update!"
        | "update_all"
        | "update_columns"
        | "assign_attributes"
        | "find_or_create_by"
        | "find_or_create_by!"
        | "find_or_initialize_by"
        | "create_or_find_by"
        | "create_or_find_by!"
        | "create_with"
        | "insert"
        | "upsert" => (Access::Write, 0),
        "update_attribute" | "update_column" | "increment!" | "decrement!" | "toggle!" | "touch" => (Access::Write, 1),
        _ => return None,
    };
    let mut names = Vec::new();
    for (position, argument) in arguments_of(call).into_iter().enumerate() {
        match argument.field("key") {
            // The key of `where(users: { admin: true })` is another table.
            Some(_) if leading == 0 && argument.field("value").is_some_and(|value| value.kind() == "hash") => {}
            Some(key) => names.push(key),
            None if position < leading && argument.kind() == "simple_symbol" => names.push(argument),
            None => {}
        }
    }
    Some((access, names))
}

pub fn read(reader: &mut dyn Reader, call: &ReadCall) -> Option<ExprId> {
    if call.arguments.is_empty() && call.name != "new" && call.name != "friendly" {
        return None;
    }
    let written_receiver = call.node.field("receiver");
    let receiver = if written_receiver.is_some() { call.receiver } else { reader.self_value() };
    let out = reader.out();
    if receiver == UNKNOWN {
        return None;
    }
    if let Some((access, names)) = named_attributes(call.name, call.node) {
        let model = model_of(out, receiver);
        refer_all(out, model, access, &names);
        return None;
    }
    let by_convention = match call.name {
        "permit" | "expect" => {
            permitted(out, call);
            return None;
        }
        // With a count, these give an array.
        "first" | "last" | "take" | "sample" => {
            let model = model_of(out, receiver);
            let relation = out.implicit_call(model, "all");
            return Some(out.implicit_call(relation, "to_a"));
        }
        "new" if written_receiver?.kind() == "call" => {
            let model = model_of(out, receiver);
            let keys: Vec<Node> = call.arguments.iter().filter_map(|pair| pair.field("key")).collect();
            refer_all(out, model, Access::Write, &keys);
            return Some(model);
        }
        // The usual gems for pagination and slugs add these to every relation.
        "page" | "per" | "paginate" | "friendly" => out.implicit_call(receiver, "all"),
        name => dynamic_finder(out, receiver, name.strip_prefix("find_by_")?, call.node),
    };
    let as_defined = out.implicit_call(receiver, call.name);
    Some(out.first(&[as_defined, by_convention]))
}

/// `find_by_name_and_city` finds a record by those columns.
fn dynamic_finder(out: &mut Collector, receiver: ExprId, columns: &str, call: Node) -> ExprId {
    let model = model_of(out, receiver);
    let at = call.field("method").unwrap_or(call);
    for column in columns.trim_end_matches('!').split("_and_") {
        let attribute = out.member(model, column, READER);
        out.refer(EdgeKind::Reference, attribute, at);
    }
    let finder = out.member(receiver, "find_by", Space::CALL);
    out.refer(EdgeKind::Call, finder, at);
    model
}

/// Reads `params.require(:story).permit(:title)` and `params.expect(story: [:title])`.
fn permitted(out: &mut Collector, call: &ReadCall) {
    for (model, names) in permitted_attributes(call.name, call.node) {
        let instance = instance_named(out, &camel_case(model));
        refer_all(out, instance, Access::Write, &names);
    }
}

/// The name of each model that a call of `permit` or `expect` is about, with the nodes that name its attributes.
pub fn permitted_attributes<'t>(name: &str, call: Node<'t>) -> Vec<(&'t str, Vec<Node<'t>>)> {
    let names = |list: Vec<Node<'t>>| list.into_iter().map(|item| item.field("key").unwrap_or(item)).collect();
    let Some(receiver) = call.field("receiver") else { return Vec::new() };
    if name == "expect" && receiver.text() == "params" {
        let of_pair = |pair: Node<'t>| Some((word(pair.field("key")?)?, names(items(pair.field("value")?))));
        return arguments_of(call).into_iter().filter_map(of_pair).collect();
    }
    let is_required = name == "permit" && matches!(receiver.text_of("method"), "require" | "fetch");
    match arguments_of(receiver).first().copied().and_then(literal) {
        Some(model) if is_required => vec![(model, names(arguments_of(call)))],
        _ => Vec::new(),
    }
}

fn refer_all(out: &mut Collector, model: ExprId, access: Access, names: &[Node]) {
    for &node in names {
        let Some(name) = word(node) else { continue };
        if access == Access::Write {
            refer_assigned(out, model, name, node);
        } else {
            let attribute = out.member(model, name, READER);
            out.refer(EdgeKind::Reference, attribute, node);
        }
    }
}

/// Records that the attribute `name` of `model` is assigned, by its own writer or by a method `name=`.
pub fn refer_assigned(out: &mut Collector, model: ExprId, name: &str, at: Node) {
    let attribute = out.member(model, name, WRITER);
    out.refer(EdgeKind::Write, attribute, at);
    let writer = out.member(model, &format!("{name}="), Space::CALL);
    let defined = out.add(Expr::FirstFunction([writer].into()));
    out.refer(EdgeKind::Call, defined, at);
}
