//! Knows what Laravel's container gives: for a class, behind a facade, and as the user who is signed in.

use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Doc, Node};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::php::syntax::{
    Call, base_name, class_around, class_in, class_named, first_instance, is_closure, last_name, plain_string,
    returned_by,
};
use crate::semantics::frameworks::reading::{Host, ReadCall};

pub fn result(out: &mut Collector, call: Call, read: &ReadCall) -> Option<ExprId> {
    match call.name {
        "app" | "resolve" if call.receiver.is_none() => made(out, call, read),
        "make" | "makeWith" | "get" if is_on_container(call) => made(out, call, read),
        "bind" | "bindIf" | "singleton" | "singletonIf" | "scoped" | "instance" if is_on_container(call) => {
            bind(out, call, read);
            None
        }
        "user" if is_on_default_guard(call) => {
            Some(first_instance(out, &["\\App\\Models\\User", "\\App\\User"], UNKNOWN))
        }
        _ => None,
    }
}

fn is_on_container(call: Call) -> bool {
    call.class_name() == "App" || matches!(call.receiver_text(), "$this->app" | "$app" | "app()")
}

fn is_on_default_guard(call: Call) -> bool {
    let is_on_guard = matches!(call.receiver_text(), "auth()" | "request()" | "$request");
    let is_on_request = call.receiver_text() == "$this"
        && class_around(call.node).is_some_and(|class| base_name(class).ends_with("Request"));
    call.argument(0).is_none() && (is_on_guard || is_on_request || call.class_name() == "Auth")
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
    Some(plain_string(wanted).map_or(UNKNOWN, |key| bound_to(out, key)))
}

/// Reads `bind(Books::class, Ledger::class)` or `singleton('ledger', fn () => new Ledger)`.
fn bind(out: &mut Collector, call: Call, read: &ReadCall) {
    let (Some(last), Some(&given)) = (call.arguments().last(), read.values.last()) else { return };
    let service = if class_in(last).is_some() {
        out.refer(EdgeKind::Call, given, call.place());
        out.instance(given)
    } else if is_closure(last) {
        out.call(given, Vec::new())
    } else {
        given
    };
    if let Some(key) = call.string(0) {
        out.register(&format!("service {key}"), service);
    }
}

/// What the container has under a key, which may be the name of a class.
fn bound_to(out: &mut Collector, key: &str) -> ExprId {
    let registered = out.registered(&format!("service {key}"));
    if key.contains('\\') { first_instance(out, &[&format!("\\{key}")], registered) } else { registered }
}

/// Passes the members that a facade lacks on to the class behind it. If its accessor is a key that is not seen to be
/// bound, the class is the one after `@see`.
pub fn facade(out: &mut Collector, class: Node) {
    if !base_name(class).ends_with("Facade") {
        return;
    }
    let accessor = returned_by(class, "getFacadeAccessor");
    let doc = Doc::above(class, &["/**"]);
    let seen = doc.text.split_once("@see ").and_then(|(_, rest)| rest.split_whitespace().next());
    let bound = accessor.and_then(plain_string).map_or(UNKNOWN, |key| bound_to(out, key));
    let written = accessor.and_then(class_in).map(Node::text).or(seen);
    // A class of a dependency is left unknown, since it may be an interface that the repository implements.
    let behind = first_instance(out, written.as_slice(), UNKNOWN);
    let behind = out.add(Expr::Narrowed { declared: behind, tested: bound });
    let delegate = out.type_of(behind);
    out.add_member(out.current(), special::DELEGATE, Space::ANY, delegate, Reach::Both);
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
    let class = class_named(out, &format!("\\{behind}"));
    out.refer(EdgeKind::Import, class, clause);
    out.define(clause.field("alias").map_or(last_name(behind), Node::text), Space::TYPE, class, Reach::Inside);
    true
}
