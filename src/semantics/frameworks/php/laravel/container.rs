//! Knows what Laravel's container gives: for a class, behind a facade, and as the user who is signed in.

use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Doc, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::php::syntax::{
    Call, base_name, class_in, class_named, first_instance, last_name, plain_string, returned_by,
};
use crate::semantics::frameworks::reading::{Host, ReadCall};

pub fn result(out: &mut Collector, call: Call, read: &ReadCall) -> Option<ExprId> {
    match call.name {
        "app" | "resolve" if call.receiver.is_none() => made(out, call, read),
        "make" | "makeWith" | "get" if is_on_container(call) => made(out, call, read),
        "bind" | "bindIf" | "singleton" | "singletonIf" | "scoped" if is_on_container(call) => {
            // The last argument is the class that is built, unless it is a function that builds it.
            class_in(call.arguments().last()?)?;
            out.refer(EdgeKind::Call, *read.values.last()?, call.place());
            None
        }
        "user" if is_on_default_guard(call) => Some(first_instance(out, &["App\\Models\\User", "App\\User"], UNKNOWN)),
        _ => None,
    }
}

fn is_on_container(call: Call) -> bool {
    call.class_name() == "App" || matches!(call.receiver_text(), "$this->app" | "$app" | "app()")
}

fn is_on_default_guard(call: Call) -> bool {
    let is_on_guard = matches!(call.receiver_text(), "auth()" | "request()" | "$request");
    call.argument(0).is_none() && (is_on_guard || call.class_name() == "Auth")
}

/// The container supplies the constructor's arguments, so the call that is recorded says nothing of them.
fn made(out: &mut Collector, call: Call, read: &ReadCall) -> Option<ExprId> {
    // Without a class, the result can be any of the repository's objects.
    let Some(wanted) = call.argument(0) else { return Some(UNKNOWN) };
    if class_in(wanted).is_some() {
        let class = *read.values.first()?;
        out.refer(EdgeKind::Call, class, call.place());
        return Some(out.instance(class));
    }
    match plain_string(wanted) {
        Some(name) if name.contains('\\') => Some(first_instance(out, &[name], UNKNOWN)),
        _ => Some(UNKNOWN),
    }
}

/// Passes the members that a facade lacks on to the class behind it. If its accessor is a mere key of the container,
/// the class is the one after `@see`.
pub fn facade(out: &mut Collector, class: Node) {
    if !base_name(class).ends_with("Facade") {
        return;
    }
    let accessor = returned_by(class, "getFacadeAccessor");
    let doc = Doc::above(class, &["/**"]);
    let seen = doc.text.split_once("@see ").and_then(|(_, rest)| rest.split_whitespace().next());
    let in_string = accessor.and_then(plain_string).filter(|key| key.contains('\\'));
    if let Some(written) = accessor.and_then(class_in).map(Node::text).or(in_string).or(seen) {
        let behind = class_named(out, written);
        let instance = out.instance(behind);
        // A class of a dependency is left unknown, since it may be an interface that the repository implements.
        let instance = out.add(Expr::Narrowed { declared: UNKNOWN, tested: instance });
        let delegate = out.type_of(instance);
        out.add_member(out.current(), special::DELEGATE, Space::ANY, delegate, Reach::Both);
    }
    out.base(UNKNOWN);
}

/// Reads `use Facades\App\Ledger;`, for which Laravel generates a facade of `App\Ledger`.
pub fn real_time_facade(host: &mut dyn Host, statement: Node) -> bool {
    let Some(clause) = statement.child("namespace_use_clause") else { return false };
    let written = clause.first().map_or("", Node::text).trim_start_matches('\\');
    let Some(behind) = written.strip_prefix("Facades\\") else { return false };
    if !behind.contains('\\') || statement.children().count() > 1 {
        return false;
    }
    let out = host.out();
    out.import_statement(statement);
    let class = class_named(out, behind);
    out.refer(EdgeKind::Import, class, clause);
    out.define(clause.field("alias").map_or(last_name(behind), Node::text), Space::TYPE, class, Reach::Inside);
    true
}
