//! Reads the keywords and strings by which Django's queries name fields, as in `filter(owner__name="a")`.
//!
//! Invariant: such a name is an edge if the query's model is known, and otherwise a candidate.

use super::ROW;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::python::syntax::{
    described, is_class_name, keys_of, last_name, receiver_of, string_text,
};
use crate::semantics::frameworks::reading::ReadCall;

/// A longer path through relations, or a deeper nest of expressions, is not followed.
const MAX_STEPS: usize = 12;

/// What the arguments of a function or method say of fields.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// Its keywords are fields, and few things but queries have its name.
    Keywords,
    /// Its keywords are fields if it is called on a query.
    KeywordsOfQuery,
    /// Its strings are fields, as in `order_by("-owner__name")`.
    Strings,
    /// It is given lists of fields.
    Lists,
    Nothing,
}

fn naming_of(name: &str) -> Naming {
    match name {
        "filter" | "exclude" | "get_or_create" | "update_or_create" | "aget_or_create" | "aupdate_or_create" | "Q"
        | "get_object_or_404" | "aget_object_or_404" | "get_list_or_404" | "aget_list_or_404" => Naming::Keywords,
        "get" | "create" | "update" | "aget" | "acreate" | "aupdate" => Naming::KeywordsOfQuery,
        "order_by" | "values" | "values_list" | "only" | "defer" | "distinct" | "select_related"
        | "prefetch_related" | "latest" | "earliest" | "dates" | "datetimes" | "F" | "OuterRef" | "Prefetch"
        | "Count" | "Sum" | "Avg" | "Min" | "Max" | "Lower" | "Upper" | "Length" | "Coalesce" | "Concat" | "Cast" => {
            Naming::Strings
        }
        "bulk_update" | "abulk_update" | "bulk_create" | "abulk_create" => Naming::Lists,
        _ => Naming::Nothing,
    }
}

fn kind_of_use(name: &str) -> EdgeKind {
    match name {
        "create" | "acreate" => EdgeKind::Construct,
        "update" | "aupdate" | "bulk_update" | "abulk_update" => EdgeKind::Write,
        _ if name.ends_with("_or_create") => EdgeKind::Construct,
        _ => EdgeKind::Reference,
    }
}

/// Whether an expression is written like a query, though its type may not be known.
fn looks_like_query(value: Node) -> bool {
    let name = last_name(value);
    matches!(name, "objects" | "qs" | "all" | "filter" | "exclude" | "annotate" | "select_for_update" | "using")
        || (naming_of(name) == Naming::Strings && value.kind() == "call")
        || ["queryset", "_set", "_qs"].iter().any(|ending| name.ends_with(ending))
}

pub fn read_call(out: &mut Collector, call: &ReadCall) {
    let naming = naming_of(call.name);
    let mut queried = None;
    for &argument in call.arguments {
        if naming == Naming::Nothing && argument.kind() != "keyword_argument" {
            continue;
        }
        let mut paths: Vec<Node> = Vec::new();
        let value = argument.field("value");
        let takes_keywords = matches!(naming, Naming::Keywords | Naming::KeywordsOfQuery);
        match (argument.kind(), argument.text_of("name")) {
            ("keyword_argument", "update_fields") if naming != Naming::Lists => {
                refer_paths(out, EdgeKind::Reference, call.receiver, children(value));
            }
            ("keyword_argument", "fields") if matches!(call.name, "Index" | "UniqueConstraint" | "refresh_from_db") => {
                let instance = if call.name == "refresh_from_db" { call.receiver } else { UNKNOWN };
                refer_paths(out, EdgeKind::Reference, instance, children(value));
            }
            ("keyword_argument", "defaults" | "create_defaults") if call.name.ends_with("_or_create") => {
                paths.extend(keys_of(value));
            }
            ("keyword_argument", _) if naming == Naming::Lists => paths.extend(children(value)),
            ("keyword_argument", path) if takes_keywords || path.trim_matches('_').contains("__") => {
                paths.extend(argument.field("name"));
            }
            ("list" | "tuple", _) if naming == Naming::Lists => paths.extend(argument.children()),
            ("dictionary_splat", _) if takes_keywords => paths.extend(keys_of(argument.first())),
            ("string", _) if naming == Naming::Strings => paths.push(argument),
            _ => {}
        }
        for path in paths {
            let instance = *queried.get_or_insert_with(|| queried_instance(out, call, naming));
            let is_keyword = path.field_name() == "name";
            if let Some(text) = if is_keyword { Some(path.text()) } else { string_text(path) } {
                refer_path(out, kind_of_use(call.name), instance, text, path);
            }
        }
    }
}

/// An instance of the model whose fields a call names.
fn queried_instance(out: &mut Collector, call: &ReadCall, naming: Naming) -> ExprId {
    if call.name.ends_with("_or_404") {
        let options = [out.instance(call.values[0]), out.implicit_call(call.values[0], ROW)];
        return out.first(&options);
    }
    if call.name.starts_with(char::is_uppercase) {
        // `OuterRef` names a field of the query around this one.
        let query = if call.name == "OuterRef" { None } else { query_around(call.node) };
        let query = query.map_or(UNKNOWN, |query| described(out, query));
        return out.implicit_call(query, ROW);
    }
    let row = out.implicit_call(call.receiver, ROW);
    if naming == Naming::KeywordsOfQuery && !receiver_of(call.node).is_some_and(looks_like_query) {
        // Dictionaries have these methods too. A value from the library has no fields to be in doubt about.
        let no_model = out.library("int", Vec::new());
        return out.first(&[row, no_model]);
    }
    row
}

/// The `carts` of `carts.filter(Q(…) | Q(…))`, given one of the calls inside.
fn query_around(mut inner: Node) -> Option<Node> {
    for _ in 0..MAX_STEPS {
        inner = inner.parent()?;
        match inner.kind() {
            "argument_list"
            | "keyword_argument"
            | "binary_operator"
            | "unary_operator"
            | "parenthesized_expression" => {}
            "call" if is_class_name(inner.first()?) => {}
            "call" => return receiver_of(inner),
            _ => return None,
        }
    }
    None
}

/// Refers to the fields that each string among `nodes` names.
pub fn refer_paths<'t>(out: &mut Collector, kind: EdgeKind, instance: ExprId, nodes: impl Iterator<Item = Node<'t>>) {
    for string in nodes {
        if let Some(path) = string_text(string) {
            refer_path(out, kind, instance, path, string);
        }
    }
}

/// Refers to each field of `owner__name`, which goes from `instance` through its relations.
pub fn refer_path(out: &mut Collector, kind: EdgeKind, mut instance: ExprId, path: &str, node: Node) {
    // A sign says how to sort or search.
    let path = path.trim_start_matches(['-', '^', '=', '@']);
    for name in path.split("__").take(MAX_STEPS) {
        // A reverse relation has another name in queries, which is bound as a label.
        let field = out.member(instance, name, Space::ANY.and(Space::LABEL));
        out.refer(kind, field, node);
        let row = out.implicit_call(field, ROW);
        instance = out.first(&[row, field]);
    }
}
