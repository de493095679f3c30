//! Has what Express and the routers that are shaped like it share: `app.get("/users", auth, list)`.
//!
//! Invariant: `get`, `use` and the like count only on something that is known to be a router, is named like one, or is
//! given a function that takes a request, because maps, caches and HTTP clients have the same methods.

use crate::base::casing::ends_with_in_any_case;
use crate::base::text::last_word;
use crate::semantics::extract::Node;
use crate::semantics::frameworks::constants::names_path;
use crate::semantics::frameworks::scan::{Handler, Mount, Scan};
use crate::semantics::frameworks::syntax::{Call, chain_start, is_name, one_or_many, property};
use crate::semantics::frameworks::{ANY_METHOD, http_method, is_among, origin, placeholders};

/// How the names of routers end, in lower case.
const ROUTER_ENDINGS: [&str; 5] = ["app", "router", "routes", "server", "fastify"];
/// How the names of other things end whose `get` takes a path and a function.
const CLIENT_ENDINGS: [&str; 8] = ["client", "request", "agent", "http", "https", "axios", "cache", ")"];
/// How the names of constants that hold a path end, in lower case.
const PATH_ENDINGS: [&str; 3] = ["prefix", "path", "url"];
/// What handlers call their first parameter.
const REQUESTS: &str = "req request ctx context c";

/// A call stands no more nodes than this below the loop that repeats it.
const MAX_LOOP_DEPTH: usize = 6;
const MAX_TABLE_ENTRIES: usize = 200;

/// The method of a call such as `get(…)` or `all(…)`.
pub(super) fn method_of(call: Call) -> Option<&'static str> {
    if call.name == "all" { Some(ANY_METHOD) } else { http_method(call.name) }
}

/// The label of the router that the call is made on, if it can be one. `framework` is empty if none is imported.
pub(super) fn owner<'t>(scan: &mut Scan<'t>, call: Call<'t>, framework: &str) -> Option<String> {
    let router = call.receiver?;
    if scan.router(router).is_some() || has_ending(chain_start(router), &ROUTER_ENDINGS) {
        return Some(scan.assume(router, framework, origin::ASSUMED));
    }
    let path = scan.text(call.argument(0)?)?;
    let last = call.arguments().last()?;
    let is_likely = !framework.is_empty() && is_function(last) && !has_ending(chain_start(router), &CLIENT_ENDINGS);
    if !path.starts_with('/') || !(is_likely || takes_request(last)) {
        return None;
    }
    Some(scan.assume(router, framework, if framework.is_empty() { origin::DOUBTFUL } else { origin::ASSUMED }))
}

fn takes_request(function: Node) -> bool {
    let first = function.field("parameter").or_else(|| function.field("parameters")?.first());
    first
        .is_some_and(|first| is_among(REQUESTS, first.field("pattern").unwrap_or(first).text().trim_start_matches('_')))
}

/// Reads `app.get("/users", auth, list)`, whose path is the argument at `position`.
pub(super) fn visit_route<'t>(
    scan: &mut Scan<'t>,
    call: Call<'t>,
    framework: &str,
    methods: &[&str],
    position: usize,
) -> Option<()> {
    // With no handler it is something else: `app.get("port")` reads a setting.
    let last = call.arguments().skip(position + 1).last()?;
    let answer = if last.kind() == "object" { handler_in(last)? } else { handler(last) };
    let paths = paths(scan, call.argument(position)?);
    if paths.is_empty() {
        return None;
    }
    let owner = owner(scan, call, framework)?;
    add_routes(scan, call, &owner, methods, &paths, answer);
    Some(())
}

pub(super) fn add_routes<'t>(
    scan: &mut Scan<'t>,
    call: Call<'t>,
    owner: &str,
    methods: &[&str],
    paths: &[String],
    answer: Handler<'t>,
) {
    for path in paths {
        for method in methods {
            scan.route(call.node, owner, method, path, answer);
        }
    }
}

/// Reads `app.use("/users", auth, users)`. Any argument may be a router, so each is mounted.
pub(super) fn visit_use<'t>(scan: &mut Scan<'t>, call: Call<'t>, framework: &str) -> Option<()> {
    let prefixes = prefixes(scan, call)?;
    let owner = owner(scan, call, framework)?;
    if let Some(table) = table_of_mounts(scan, call) {
        for (path, target) in table {
            let prefix = scan.text_or_unknown(path);
            scan.mount(path, &owner, Mount::Plain, &prefix, target);
        }
        return Some(());
    }
    for target in call.arguments().flat_map(one_or_many) {
        // Koa mounts `users.routes()`.
        let of_koa = Call::named(target, "routes").and_then(|routes| routes.receiver);
        let target = match of_koa {
            Some(router) if framework == "koa" || scan.router(router).is_some() => router,
            _ => target,
        };
        if is_name(target) || Call::of(target).is_some() || is_router_of_result(target) {
            for prefix in &prefixes {
                scan.mount(call.node, &owner, Mount::Plain, prefix, target);
            }
        }
    }
    Some(())
}

/// Whether it is `require("./users").router`, `require("./users").default` or `new Users().router`.
fn is_router_of_result(node: Node) -> bool {
    node.field("property").is_some_and(|name| has_ending(name, &["router", "routes", "default"]))
}

/// The paths and routers of `table.forEach((entry) => app.use(entry.path, entry.router))`, or of a `for` loop like it.
fn table_of_mounts<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Vec<(Node<'t>, Node<'t>)>> {
    let (path_key, router_key) = (last_word(call.argument(0)?.text()), last_word(call.arguments().last()?.text()));
    let mut around = call.node.ancestors().take(MAX_LOOP_DEPTH);
    let table = around.find_map(|outer| match outer.kind() {
        "for_in_statement" => outer.field("right"),
        _ => Call::named(outer, "forEach")?.receiver,
    })?;
    let entries = scan.value_of(table).children().take(MAX_TABLE_ENTRIES);
    let mounts: Vec<_> =
        entries.filter_map(|entry| property(entry, path_key).zip(property(entry, router_key))).collect();
    if mounts.is_empty() { None } else { Some(mounts) }
}

fn prefixes<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Vec<String>> {
    let first = call.argument(0)?;
    let written: Vec<String> = one_or_many(first).into_iter().filter_map(|path| written_path(scan, path)).collect();
    if !written.is_empty() {
        return Some(written);
    }
    // A name from another file is a path or a middleware. If its name does not tell, the join may find its value.
    let prefix = match scan.text_or_name(first) {
        _ if call.argument(1).is_none() => None,
        _ if has_ending(first, &PATH_ENDINGS) => Some(scan.text_or_unknown(first)),
        Some(name) if names_path(first.text()) || !first.text().contains(char::is_lowercase) => {
            placeholders::with_fallback(&name, "").or(Some(name))
        }
        _ => None,
    };
    Some(vec![prefix.unwrap_or_default()])
}

/// The paths of an argument that is a string, a constant, a regular expression, or an array of those.
pub(super) fn paths<'t>(scan: &Scan<'t>, argument: Node<'t>) -> Vec<String> {
    let path = |node: Node<'t>| written_path(scan, node).or_else(|| scan.text_or_name(node));
    one_or_many(argument).into_iter().filter_map(path).collect()
}

fn written_path<'t>(scan: &Scan<'t>, node: Node<'t>) -> Option<String> {
    if node.kind() == "regex" { Some(node.text().into()) } else { scan.text(node) }
}

/// The methods of an argument such as `"GET"` or `["PUT", "PATCH"]`, or else any method.
pub(super) fn methods_in(argument: Node) -> Vec<&'static str> {
    let words = argument.lexemes().into_iter().map(|word| word.trim_matches(['"', '\'']));
    let methods: Vec<&str> = words.filter_map(http_method).collect();
    if methods.is_empty() { vec![ANY_METHOD] } else { methods }
}

fn has_ending(node: Node, endings: &[&str]) -> bool {
    endings.iter().any(|ending| ends_with_in_any_case(node.text(), ending))
}

/// The handler of options such as `{ schema, handler: list }`.
pub(super) fn handler_in(options: Node) -> Option<Handler> {
    if let Some(value) = property(options, "handler") {
        return Some(handler(value));
    }
    let entry = options.children().find(|entry| entry.field("name").unwrap_or(*entry).text() == "handler")?;
    Some(if entry.is_leaf() { Handler::Named(entry) } else { Handler::Here })
}

/// Looks through wrappers such as `catchErrors(list)` and `list.bind(this)`, and takes the last of `[auth, list]`.
pub(super) fn handler(node: Node) -> Handler {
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
        None if node.kind() == "spread_element" => node.first(),
        None => None,
    };
    inner.map_or(Handler::Elsewhere, handler)
}

pub(super) fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression")
}
