//! Has what axum and actix-web share, and reads a file that gets them with no `use` of its own.

use super::{actix, axum, utoipa};
use crate::semantics::extract::Node;
use crate::semantics::frameworks::scan::{Handler, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, chain_start, is_name};
use crate::semantics::frameworks::{Framework, Routing, http_method, is_among};

/// The methods that give back the router that they are called on.
const BUILDERS: &str = "route route_service nest nest_service merge layer route_layer with_state fallback \
    fallback_service clone into service configure wrap app_data guard";

/// A file may write whole paths, or get the names through `use super::*`. Only a router that it makes counts then.
pub static BY_SHAPE: Framework = Framework {
    is_ambient: true,
    routing: Some(Routing { new_router, visit }),
    wiring: |root, definitions| {
        let mut rows = actix::qualified_attributes(root, definitions);
        rows.extend(utoipa::attributes(root, definitions));
        rows
    },
    ..Framework::new("", "", "")
};

fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    axum::new_router(scan, call).or_else(|| actix::new_router(scan, call))
}

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if !matches!(call.name, "route" | "routes" | "nest" | "merge" | "service" | "configure" | "to") {
        return;
    }
    if call.receiver.is_some_and(|router| scan.router(router).is_some()) && actix::visit(scan, call).is_none() {
        axum::visit(scan, call);
    }
}

/// The last name before the callee's own: `Router` in `axum::Router::<State>::new()`.
pub(super) fn qualifier<'t>(call: Call<'t>) -> &'t str {
    let path = call.receiver_text();
    let path = path.split("::<").next().unwrap_or(path);
    path.rsplit("::").next().unwrap_or(path)
}

/// The call that makes the router of a chain: `routes()` in `Api::new(db).routes().layer(auth)`.
pub(super) fn maker(chain: Node) -> Option<Call> {
    let is_builder = |call: Call| is_among(BUILDERS, call.name) || (call.name == "routes" && takes_macro(call));
    Call::of(chain)?.chain().find(|call| !is_builder(*call) || !is_method_call(*call))
}

fn takes_macro(call: Call) -> bool {
    call.argument(0).is_some_and(|argument| chain_start(argument).kind() == "macro_invocation")
}

fn is_method_call(call: Call) -> bool {
    call.node.first().is_some_and(|callee| callee.kind() == "field_expression")
}

/// What to mount for an argument: itself if it is a router of this file, or else the function that makes it.
pub(super) fn mount_target<'t>(scan: &mut Scan<'t>, argument: Node<'t>) -> Node<'t> {
    // In `users.layer(auth)`, what counts is the value of the variable.
    let value = scan.value_of(if maker(argument).is_some() { argument } else { chain_start(argument) });
    if scan.router(value).is_some() {
        return value;
    }
    maker(value).and_then(|maker| maker.node.first()).unwrap_or(value)
}

/// The methods that an expression such as `MethodFilter::GET.or(MethodFilter::HEAD)` names.
pub(super) fn methods_in(node: Node) -> Vec<&'static str> {
    node.lexemes().into_iter().filter_map(http_method).collect()
}

/// Looks through `list::<State>` and `list.layer(auth)`.
pub(super) fn handler(node: Node) -> Handler {
    let inner = match node.kind() {
        "closure_expression" => return Handler::Here,
        "generic_function" => node.first(),
        _ if is_name(node) => return Handler::Named(node),
        _ => Call::of(node).filter(|call| is_method_call(*call)).and_then(|call| call.receiver),
    };
    inner.map_or(Handler::Elsewhere, handler)
}
