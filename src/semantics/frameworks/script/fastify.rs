//! Finds the routes of Fastify, whose plugins are functions that are handed a router: `app.register(users, { prefix })`.

use super::express::calls_required;
use super::routing::{add_routes, handler_in, is_function, method_of, methods_in, paths, visit_route};
use crate::base::kinds::Wire;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::scan::{Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_string, property};
use crate::semantics::frameworks::{Framework, Routing, origin, row};

const NAME: &str = "fastify";

pub static FASTIFY: Framework = Framework {
    routing: Some(Routing { new_router, visit: |scan, call| _ = visit(scan, call) }),
    router_types: "FastifyInstance",
    ..Framework::new(NAME, "fastify fastify-plugin @fastify fastify-type-provider-zod", "fastify")
};

fn new_router<'t>(_: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    let is_maker = call.name.eq_ignore_ascii_case(NAME) || calls_required(call, NAME);
    if is_maker { Some(NewRouter::standalone(NAME, String::new())) } else { None }
}

pub(super) fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    match call.name {
        "register" => visit_register(scan, call),
        "route" => visit_options(scan, call),
        _ => visit_route(scan, call, NAME, &[method_of(call)?], 0),
    }
}

/// Reads `app.route({ method: "GET", url: "/users", handler: list })`.
fn visit_options<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let options = call.argument(0)?;
    let paths = paths(scan, property(options, "url").or(property(options, "path"))?);
    let methods = methods_in(property(options, "method")?);
    let answer = handler_in(options)?;
    let owner = scan.assume(call.receiver?, NAME, origin::ASSUMED);
    add_routes(scan, call, &owner, &methods, &paths, answer);
    Some(())
}

fn visit_register<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let plugin = call.argument(0)?;
    let owner = scan.assume(call.receiver?, NAME, origin::ASSUMED);
    let options = call.argument(1);
    // `@fastify/autoload` registers every file of a folder.
    if let Some(folder) = options.and_then(|options| property(options, "dir")) {
        let prefix = prefix_in(scan, options.and_then(|options| property(options, "options")));
        let parts: Vec<String> =
            folder.descendants().filter(|part| is_string(*part)).filter_map(|part| scan.text(part)).collect();
        let mount = row(Wire::Mount, call.node.line(), Mount::Folder.verb(), &prefix);
        scan.add_declaration(call.node, Wiring { owner, target: parts.join("/"), ..mount });
        return Some(());
    }
    let prefix = prefix_in(scan, options);
    if is_function(plugin) {
        return scan.mount_function(plugin, &owner, NAME, &prefix);
    }
    scan.mount(call.node, &owner, Mount::Plain, &prefix, plugin);
    Some(())
}

pub(super) fn prefix_in<'t>(scan: &Scan<'t>, options: Option<Node<'t>>) -> String {
    let Some(options) = options else { return String::new() };
    let shorthand = options.children().find(|entry| entry.is_leaf() && entry.text() == "prefix");
    property(options, "prefix").or(shorthand).map(|prefix| scan.text_or_unknown(prefix)).unwrap_or_default()
}
