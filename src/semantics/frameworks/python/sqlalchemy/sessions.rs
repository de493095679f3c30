//! Knows the queries that are made on a session whose type is not declared, and the fields that keywords name.
//!
//! Invariant: a value is taken for a session only if nothing is known of it, and it is named like one.

use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Collector;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::python::syntax::{
    is_class_name, keys_of, last_name, receiver_of, refer_named_member,
};
use crate::semantics::frameworks::reading::ReadCall;

pub fn read_call(out: &mut Collector, call: &ReadCall) -> Option<ExprId> {
    match call.name {
        "filter_by" => refer_fields(out, call, EdgeKind::Reference),
        "values" if !call.arguments.is_empty() => refer_fields(out, call, EdgeKind::Write),
        "query" | "get" | "get_one" | "merge" | "execute" | "exec" | "scalars" | "scalar" | "add" | "add_all"
        | "delete" | "refresh" => return call_on_session(out, call),
        _ => {}
    }
    None
}

fn refer_fields(out: &mut Collector, call: &ReadCall, kind: EdgeKind) {
    // After a join, `filter_by` names the fields of the model that was joined last.
    let is_joined = receiver_of(call.node).is_some_and(|query| last_name(query).ends_with("join"));
    let entity = if is_joined { UNKNOWN } else { out.implicit_call(call.receiver, "__entity__") };
    for &argument in call.arguments {
        if let Some(name) = argument.field("name") {
            out.refer_member(kind, entity, name);
        }
        for key in keys_of(Some(argument)) {
            refer_named_member(out, kind, entity, key);
        }
    }
}

fn call_on_session(out: &mut Collector, call: &ReadCall) -> Option<ExprId> {
    let (name, first) = (last_name(receiver_of(call.node)?), *call.arguments.first()?);
    let is_named_like_session =
        matches!(name.trim_start_matches('_'), "db" | "sess" | "session" | "Session" | "DBSession")
            || name.ends_with("_session");
    // HTTP clients and plain connections have such methods as well, but are given a URL or SQL.
    let may_be_other = first.kind() == "string" || (call.name == "get" && !is_class_name(first));
    if !is_named_like_session || may_be_other {
        return None;
    }
    let assumed = out.library("_Session", Vec::new());
    let session = out.first(&[call.receiver, assumed]);
    let method = out.member(session, call.name, Space::ANY);
    // The call as it is written stays a candidate. This one adds the edge to the model.
    Some(out.refer_call(method, call.values.to_vec(), call.node.first()?.field("attribute")?))
}
