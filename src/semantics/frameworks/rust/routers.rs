//! Finds the routes of axum, and of the builders of actix-web: `Router::new().route("/users", get(list))`. The
//! attributes of actix-web are read in `annotations`.
//!
//! Invariant: methods with such common names as `merge` and `service` count only on a known router, or in a file that
//! mentions one of the two frameworks.

use crate::semantics::extract::Node;
use crate::semantics::frameworks::scan::{Handler, Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_name};
use crate::semantics::frameworks::{ANY_METHOD, http_method};
use crate::semantics::frameworks::{Framework, Routing};

const AXUM: &str = "axum";
const ACTIX: &str = "actix";

pub static AXUM_AND_ACTIX: Framework = Framework {
    is_ambient: true,
    routing: Some(Routing { new_router, visit }),
    ..Framework::new("axum", "axum actix_web", "axum")
};

/// Recognises `Router::new()`, `App::new()`, `web::scope("/api")` and `web::resource("/users")`.
pub fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    match call.name {
        "new" if call.argument(0).is_none() => match qualifier(call) {
            "Router" => Some(NewRouter::standalone(AXUM, String::new())),
            "App" => Some(NewRouter::standalone(ACTIX, String::new())),
            _ => None,
        },
        "scope" | "resource" if matches!(qualifier(call), "web" | "") => {
            let prefix = scan.text(call.argument(0)?)?;
            Some(NewRouter::standalone(ACTIX, prefix))
        }
        _ => None,
    }
}

/// The first name of the callee's path after that of the crate: `Router` in `axum::Router::<State>::new()`.
fn qualifier<'t>(call: Call<'t>) -> &'t str {
    let path = call.receiver_text().trim_start_matches("axum::").trim_start_matches("actix_web::");
    path.split("::").next().unwrap_or(path)
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if !matches!(call.name, "route" | "to" | "nest" | "merge" | "service" | "configure") {
        return;
    }
    let Some(router) = call.receiver else { return };
    let Some(first_argument) = call.argument(0) else { return };
    let last_argument = call.arguments().last().unwrap_or(first_argument);
    let is_known_router = scan.router(router).is_some();
    if !is_known_router && !scan.source.contains(AXUM) && !scan.source.contains(ACTIX) {
        return;
    }

    let owner = scan.label(router);
    // A call with one argument has no path.
    let path = if first_argument == last_argument { String::new() } else { scan.text_or_unknown(first_argument) };
    match call.name {
        "to" if is_known_router => scan.route(call.node, &owner, ANY_METHOD, "", handler(last_argument)),
        // This is the `to` of `web::get().to(list)`, which is read with the `route` around it.
        "to" => {}
        "route" => {
            for endpoint in endpoints(last_argument) {
                scan.route(call.node, &owner, endpoint.method, &path, handler(endpoint.handler));
            }
        }
        _ if last_argument.kind() == "tuple_expression" => {
            for target in last_argument.children() {
                scan.mount(call.node, &owner, Mount::Plain, &path, target);
            }
        }
        _ => scan.mount(call.node, &owner, Mount::Plain, &path, last_argument),
    }
}

/// One method of a route, and the expression that answers it.
struct Endpoint<'t> {
    method: &'static str,
    handler: Node<'t>,
}

/// Reads axum's `get(list).post(create)` or actix-web's `web::get().to(list)`, in source order.
fn endpoints(node: Node) -> Vec<Endpoint> {
    let Some(last_call) = Call::of(node) else { return Vec::new() };
    let given_by_to = last_call.chain().find(|call| call.name == "to").and_then(|to| to.argument(0));

    let mut endpoints = Vec::new();
    for call in last_call.chain() {
        let method = if matches!(call.name, "any" | "route") { Some(ANY_METHOD) } else { http_method(call.name) };
        if let Some(method) = method
            && let Some(handler) = given_by_to.or(call.argument(0))
        {
            endpoints.push(Endpoint { method, handler });
        }
    }
    if endpoints.is_empty()
        && let Some(handler) = given_by_to
    {
        endpoints.push(Endpoint { method: ANY_METHOD, handler });
    }
    endpoints.reverse();
    endpoints
}

/// Looks through `list::<State>` and `list.layer(auth)`.
fn handler(node: Node) -> Handler {
    let inner = match node.kind() {
        "closure_expression" => return Handler::Here,
        "generic_function" => node.first(),
        _ if is_name(node) => return Handler::Named(node),
        _ => Call::of(node).and_then(|call| call.receiver),
    };
    inner.map_or(Handler::Elsewhere, handler)
}
