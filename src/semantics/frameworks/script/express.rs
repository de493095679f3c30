//! Finds the routes of Express, such as `app.get("/users", list)`, and the global prefix of a NestJS application.
//!
//! Invariant: `get`, `use` and the like count only on something that is known to be a router or is named like one,
//! because maps, caches and HTTP clients have the same methods.

use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::frameworks::scan::{Handler, Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, chain_start, is_name, one_or_many};
use crate::semantics::frameworks::{ANY_METHOD, http_method, row};
use crate::semantics::frameworks::{Framework, Routing};

const FRAMEWORK: &str = "express";
/// How the names of routers end, in lower case.
const ROUTER_ENDINGS: [&str; 4] = ["app", "router", "routes", "server"];
/// How the names of constants that hold a path end, in lower case.
const PATH_ENDINGS: [&str; 3] = ["prefix", "path", "url"];

pub static EXPRESS: Framework = Framework {
    is_ambient: true,
    routing: Some(Routing { new_router, visit }),
    ..Framework::new(FRAMEWORK, "express", "express")
};

/// Recognises `express()`, `Router()`, `require("express")()` and `app.route("/users")`.
pub fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    match call.name {
        "express" | "Router" => Some(NewRouter::standalone(FRAMEWORK, String::new())),
        "" if calls_required_express(call) => Some(NewRouter::standalone(FRAMEWORK, String::new())),
        "route" if call.argument(1).is_none() => {
            let path = scan.text(call.argument(0)?)?;
            if path.starts_with('/') { Some(NewRouter::group(FRAMEWORK, path)) } else { None }
        }
        _ => None,
    }
}

fn calls_required_express(call: Call) -> bool {
    let text = call.node.text();
    call.argument(0).is_none() && text.starts_with("require(") && text.contains("express")
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    match call.name {
        "use" => visit_use(scan, call),
        "setGlobalPrefix" => visit_global_prefix(scan, call),
        "all" => visit_route(scan, call, ANY_METHOD),
        name => match http_method(name) {
            Some(method) => visit_route(scan, call, method),
            None => visit_other_call(scan, call),
        },
    }
}

/// The parts of a call that is made on a router and has arguments.
struct RouterCall<'t> {
    router: Node<'t>,
    first_argument: Node<'t>,
    last_argument: Node<'t>,
}

impl<'t> RouterCall<'t> {
    fn of(scan: &mut Scan<'t>, call: Call<'t>) -> Option<Self> {
        let router = call.receiver?;
        let first_argument = call.argument(0)?;
        let last_argument = call.arguments().last()?;
        // A router from a parameter or another file is known only by its name.
        let is_router = scan.router(router).is_some() || has_ending(chain_start(router), &ROUTER_ENDINGS);
        if is_router { Some(Self { router, first_argument, last_argument }) } else { None }
    }
}

/// Reads `app.get("/users", auth, list)` and `app.route("/users").get(list)`.
fn visit_route<'t>(scan: &mut Scan<'t>, call: Call<'t>, method: &str) {
    let Some(RouterCall { router, first_argument, last_argument }) = RouterCall::of(scan, call) else { return };
    let owner = scan.label(router);
    let paths = if call.chain().any(|earlier| earlier.name == "route") {
        // The path is the prefix of the group that `route` makes.
        vec![String::new()]
    } else if first_argument == last_argument || last_argument.kind() == "object" {
        // There is no handler: `app.get("port")` reads a setting.
        return;
    } else {
        paths(scan, first_argument)
    };
    for path in &paths {
        scan.route(call.node, &owner, method, path, handler(last_argument));
    }
}

/// Reads `app.use("/users", auth, users)`. Any argument may be a router, so each is mounted.
fn visit_use<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let Some(RouterCall { router, first_argument, last_argument }) = RouterCall::of(scan, call) else { return };
    let owner = scan.label(router);
    let mut prefixes = if scan.text(first_argument).is_none() && is_name(first_argument) {
        Vec::new()
    } else {
        paths(scan, first_argument)
    };
    if prefixes.is_empty() {
        // A constant from another file is a path or a middleware; only its name tells.
        let is_path = first_argument != last_argument && has_ending(first_argument, &PATH_ENDINGS);
        prefixes.push(if is_path { scan.text_or_unknown(first_argument) } else { String::new() });
    }
    for target in call.arguments().flat_map(one_or_many) {
        if is_name(target) || Call::of(target).is_some() {
            for prefix in &prefixes {
                scan.mount(call.node, &owner, Mount::Plain, prefix, target);
            }
        }
    }
}

/// Reads NestJS's `app.setGlobalPrefix("api")`.
fn visit_global_prefix<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let Some(RouterCall { first_argument, .. }) = RouterCall::of(scan, call) else { return };
    for prefix in paths(scan, first_argument) {
        scan.add(call.node, row(Wire::Router, call.node.line(), "nest", &prefix));
    }
}

/// `addRoutes(router)` puts what that function declares under the router.
fn visit_other_call<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if let Some(argument) = call.argument(0)
        && argument.is_leaf()
        && scan.router(argument).is_some()
    {
        scan.mount_callee(call, argument);
    }
}

/// The paths of an argument that is a string, a regular expression, or an array of those.
fn paths<'t>(scan: &Scan<'t>, argument: Node<'t>) -> Vec<String> {
    let path = |node: Node<'t>| if node.kind() == "regex" { Some(node.text().into()) } else { scan.text_or_name(node) };
    one_or_many(argument).into_iter().filter_map(path).collect()
}

fn has_ending(node: Node, endings: &[&str]) -> bool {
    let text = node.text().to_lowercase();
    endings.iter().any(|ending| text.ends_with(ending))
}

/// Looks through wrappers such as `catchErrors(list)` and `list.bind(this)`, and takes the last of `[auth, list]`.
fn handler(node: Node) -> Handler {
    let inner = match Call::of(node) {
        Some(call) if call.name == "bind" => call.receiver,
        Some(call) => match call.arguments().last() {
            Some(wrapped) if is_name(wrapped) || is_function(wrapped) => Some(wrapped),
            // The call wraps nothing, so its callee is what makes the handler.
            _ => node.first(),
        },
        None if is_name(node) => return Handler::Named(node),
        None if is_function(node) => return Handler::Here,
        None if node.kind() == "array" => node.children().last(),
        None => None,
    };
    inner.map_or(Handler::Elsewhere, handler)
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression")
}
