//! axum, and the builders of actix-web. Its attributes are in `annotations`.

use super::scan::{Creation, Handler, Scan};
use super::syntax::{Call, is_name};
use super::{ANY_METHOD, UNKNOWN_PART, http_method};
use crate::semantics::extract::Node;

pub fn creation<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Creation> {
    let owner =
        || call.receiver_text().trim_start_matches("axum::").trim_start_matches("actix_web::").split("::").next();
    let (framework, prefix) = match call.name {
        "new" if owner() == Some("Router") && call.argument(0).is_none() => ("axum", String::new()),
        "new" if owner() == Some("App") && call.argument(0).is_none() => ("actix", String::new()),
        "scope" | "resource" if matches!(owner(), Some("web" | "")) => ("actix", scan.text(call.argument(0)?)?),
        _ => return None,
    };
    Some(Creation { framework, prefix, is_group: false })
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if !matches!(call.name, "route" | "to" | "nest" | "merge" | "service" | "configure") {
        return;
    }
    let (Some(router), Some(first), Some(last)) = (call.receiver, call.argument(0), call.arguments().last()) else {
        return;
    };
    let path = (first != last).then(|| scan.text(first).unwrap_or(UNKNOWN_PART.into()));
    let is_known = scan.router(router).is_some();
    if !is_known && !scan.source.contains("axum") && !scan.source.contains("actix") {
        return;
    }
    let (owner, path) = (scan.label(router), path.unwrap_or_default());
    match call.name {
        "to" if is_known => scan.route(call.node, &owner, ANY_METHOD, "", handler(last)),
        "to" => {}
        "route" => {
            for (method, target) in Call::of(last).map(methods).unwrap_or_default() {
                scan.route(call.node, &owner, method, &path, handler(target));
            }
        }
        _ => {
            let targets = if last.kind() == "tuple_expression" { last.children().collect() } else { vec![last] };
            targets.into_iter().for_each(|target| scan.mount(call.node, &owner, "", &path, target));
        }
    }
}

/// Of `get(list).post(create)` or `web::get().to(list)`.
fn methods(last: Call) -> Vec<(&'static str, Node)> {
    let method = |call: &Call| http_method(call.name).or(matches!(call.name, "any" | "route").then_some(ANY_METHOD));
    let to = last.chain().find(|call| call.name == "to").and_then(|call| call.argument(0));
    let mut found: Vec<_> = last.chain().filter_map(|call| Some((method(&call)?, to.or(call.argument(0))?))).collect();
    found.extend(to.filter(|_| found.is_empty()).map(|target| (ANY_METHOD, target)));
    found.reverse();
    found
}

fn handler(node: Node) -> Handler {
    match node.kind() {
        "closure_expression" => Handler::Here,
        "generic_function" => node.first().map_or(Handler::Elsewhere, handler),
        _ => Call::of(node)
            .and_then(|call| call.receiver)
            .map_or_else(|| if is_name(node) { Handler::Named(node) } else { Handler::Elsewhere }, handler),
    }
}
