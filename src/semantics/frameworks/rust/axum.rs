//! Finds the routes of axum: `Router::new().route("/users", get(list).post(create)).nest("/admin", admin())`.

use super::routing::{handler, maker, methods_in, mount_target, qualifier};
use super::utoipa;
use crate::semantics::extract::Node;
use crate::semantics::frameworks::scan::{Handler, Meaning, Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, chain_start};
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing, http_method, origin};

pub const NAME: &str = "axum";

pub static AXUM: Framework = Framework {
    routing: Some(Routing { new_router, visit: |scan, call| _ = visit(scan, call) }),
    ..Framework::new(NAME, "axum aide utoipa_axum", "axum")
};

/// Libraries that document an API have routers of the same shape.
pub(super) fn new_router<'t>(_: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    let is_maker =
        (matches!(call.name, "new" | "default") && call.argument(0).is_none()) || call.name == "with_openapi";
    let is_router = is_maker && matches!(qualifier(call), "Router" | "ApiRouter" | "OpenApiRouter");
    if is_router { Some(NewRouter::standalone(NAME, String::new())) } else { None }
}

pub(super) fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let (path, target) = match call.name {
        "routes" => return visit_described(scan, call),
        "split_for_parts" => return visit_split(scan, call),
        "merge" => (String::new(), call.argument(0)?),
        "route" | "api_route" | "route_with_tsr" | "route_service" | "nest" | "nest_service" => {
            (scan.text_or_unknown(call.argument(0)?), call.argument(1)?)
        }
        _ => return None,
    };
    let owner = owner(scan, call.receiver?);
    match call.name {
        "route_service" => scan.route(call.node, &owner, ANY_METHOD, &path, handler(target)),
        "merge" | "nest" | "nest_service" => {
            let target = mount_target(scan, target);
            scan.mount(call.node, &owner, Mount::Plain, &path, target);
            // A service that turns out to be no router answers at the path itself.
            if call.name == "nest_service" && scan.router(target).is_none() {
                scan.route(call.node, &owner, ANY_METHOD, &path, Handler::Named(target));
            }
        }
        _ => {
            for (method, handler) in endpoints(scan.value_of(target)) {
                scan.route(call.node, &owner, method, &path, handler);
            }
        }
    }
    Some(())
}

/// Reads `router.routes(routes!(list, create))`.
fn visit_described<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let invocation = chain_start(call.argument(0)?);
    if !invocation.text_of("macro").ends_with("routes") {
        return None;
    }
    let owner = owner(scan, call.receiver?);
    for function in utoipa::functions_in(invocation) {
        scan.mount(call.node, &owner, Mount::Plain, "", function);
    }
    Some(())
}

/// Follows a router through `let (router, description) = routes.split_for_parts()`.
fn visit_split<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let name = call.node.parent()?.field("pattern")?.children().find(|part| part.kind() != "mutable_specifier")?;
    let router = scan.router(call.receiver?)?;
    scan.bind(name, Meaning::Router(router), call.node.end());
    Some(())
}

/// The label of the router that a call adds to. If a function gives it, as in `users().route(…)`, then it becomes a
/// router of this file that has the function's routes too.
fn owner<'t>(scan: &mut Scan<'t>, receiver: Node<'t>) -> String {
    if scan.router(receiver).is_none()
        && let Some(maker) = maker(scan.value_of(receiver))
        && let Some(function) = maker.node.first()
    {
        let is_new = scan.router(maker.node).is_none();
        let label = scan.declare(maker.node, NAME, "").label();
        if is_new {
            scan.mount(maker.node, &label, Mount::Plain, "", function);
        }
        return label;
    }
    scan.assume(receiver, NAME, origin::ASSUMED)
}

/// Reads `get(list).post(create)` and `on(MethodFilter::GET, list)`, in source order.
fn endpoints(methods: Node) -> Vec<(&'static str, Handler)> {
    let mut endpoints = Vec::new();
    for call in Call::of(methods).into_iter().flat_map(Call::chain) {
        let Some(first) = call.argument(0) else { continue };
        match (call.name.trim_end_matches("_service").trim_end_matches("_with"), call.argument(1)) {
            ("on", Some(answer)) => {
                endpoints.extend(methods_in(first).into_iter().map(|method| (method, handler(answer))))
            }
            ("any", _) => endpoints.push((ANY_METHOD, handler(first))),
            (name, _) => endpoints.extend(http_method(name).map(|method| (method, handler(first)))),
        }
    }
    endpoints.reverse();
    endpoints
}
