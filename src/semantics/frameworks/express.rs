//! Express.

use super::scan::{Creation, Handler, Scan};
use super::syntax::{Call, is_name, one_or_many};
use super::{ANY_METHOD, UNKNOWN_PART, http_method, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;

pub fn creation<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Creation> {
    let made = |prefix, is_group| Some(Creation { framework: "express", prefix, is_group });
    match (call.name, call.argument(0), call.argument(1)) {
        ("express", ..) | ("Router", ..) => made(String::new(), false),
        ("", None, _) if call.node.text().starts_with("require(") && call.node.text().contains("express") => {
            made(String::new(), false)
        }
        ("route", Some(path), None) => made(scan.text(path).filter(|path| path.starts_with('/'))?, true),
        _ => None,
    }
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression")
}

/// A router from a parameter or another file is known only by its name.
fn is_router<'t>(scan: &mut Scan<'t>, node: Node<'t>) -> bool {
    let is_known = scan.router(node).is_some();
    let name = || Call::of(node).and_then(|call| call.chain().last()?.receiver).unwrap_or(node).text().to_lowercase();
    is_known || ["app", "router", "routes", "server"].iter().any(|ending| name().ends_with(ending))
}

fn paths<'t>(scan: &Scan<'t>, argument: Node<'t>) -> Vec<String> {
    let path = |node: Node<'t>| if node.kind() == "regex" { Some(node.text().into()) } else { scan.text(node) };
    one_or_many(argument).into_iter().filter_map(path).collect()
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let method = http_method(call.name).or((call.name == "all").then_some(ANY_METHOD));
    if method.is_none() && !matches!(call.name, "use" | "setGlobalPrefix") {
        return pass_on(scan, call);
    }
    let (Some(router), Some(first), Some(last)) = (call.receiver, call.argument(0), call.arguments().last()) else {
        return;
    };
    if !is_router(scan, router) {
        return;
    }
    let mut paths = paths(scan, first);
    if call.name == "setGlobalPrefix" {
        return paths
            .iter()
            .for_each(|prefix| scan.add(call.node, row(Wire::Router, call.node.line(), "nest", prefix)));
    }
    let owner = scan.label(router);
    let Some(method) = method else {
        // A constant from another file is a path or a middleware; only its name tells.
        let is_path = || ["prefix", "path", "url"].iter().any(|word| first.text().to_lowercase().ends_with(word));
        paths.extend(paths.is_empty().then(|| if first != last && is_path() { UNKNOWN_PART } else { "" }.into()));
        let targets = call.arguments().flat_map(one_or_many).filter(|node| is_name(*node) || Call::of(*node).is_some());
        return targets
            .for_each(|target| paths.iter().for_each(|path| scan.mount(call.node, &owner, "", path, target)));
    };
    if call.chain().any(|earlier| earlier.name == "route") {
        paths = vec![String::new()];
    } else if first == last || last.kind() == "object" {
        // `app.get("port")` reads a setting.
        return;
    }
    paths.iter().for_each(|path| scan.route(call.node, &owner, method, path, handler(last)));
}

/// `addRoutes(router)` puts what that function declares under the router.
fn pass_on<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let passed = call.argument(0).filter(|argument| argument.is_leaf());
    if let Some((router, callee)) = passed.filter(|passed| scan.router(*passed).is_some()).zip(call.node.first()) {
        let owner = scan.label(router);
        scan.mount(call.node, &owner, "passed", "", callee);
    }
}

/// Looks through wrappers such as `catchErrors(list)` and `list.bind(this)`.
fn handler(node: Node) -> Handler {
    let inner = match Call::of(node) {
        Some(call) if call.name == "bind" => call.receiver,
        Some(call) => call.arguments().last().filter(|last| is_name(*last) || is_function(*last)).or(node.first()),
        None if is_name(node) => return Handler::Named(node),
        None if is_function(node) => return Handler::Here,
        None => node.children().last().filter(|_| node.kind() == "array"),
    };
    inner.map_or(Handler::Elsewhere, handler)
}
