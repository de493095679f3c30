//! Finds the routes of Express, such as `app.get("/users", list)`, and those of a file that is handed its router and
//! imports no framework.

use super::routing::{add_routes, handler, method_of, owner, visit_route, visit_use};
use super::{fastify, hono};
use crate::semantics::frameworks::scan::{NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_name, is_string};
use crate::semantics::frameworks::{Framework, Routing};

const NAME: &str = "express";

pub static EXPRESS: Framework = Framework {
    routing: Some(Routing { new_router, visit: |scan, call| _ = visit(scan, call, NAME) }),
    router_types: "Express Application Router IRouter express.Express express.Application express.Router",
    ..Framework::new(NAME, "express", "express")
};

/// The join takes the framework of such a file from its router.
pub static BY_SHAPE: Framework = Framework {
    is_ambient: true,
    routing: Some(Routing { new_router, visit: visit_by_shape }),
    ..Framework::new("", "", "")
};

/// Recognises `express()`, `Router()`, `require("express")()` and `app.route("/users")`.
fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    match call.name {
        "express" | "Router" => Some(NewRouter::standalone(NAME, String::new())),
        "" if calls_required(call, "express") => Some(NewRouter::standalone(NAME, String::new())),
        "route" if call.argument(1).is_none() => {
            let path = scan.text_or_name(call.argument(0)?)?;
            if path.starts_with(['/', '{']) { Some(NewRouter::group(NAME, path)) } else { None }
        }
        _ => None,
    }
}

/// Whether it is `require("package")(…)`.
pub(super) fn calls_required(call: Call, package: &str) -> bool {
    let required = call.node.first().and_then(|callee| Call::named(callee, "require")?.argument(0));
    required.is_some_and(|name| name.text().trim_matches(['"', '\'']) == package)
}

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>, framework: &str) -> Option<()> {
    if call.name == "use" {
        return visit_use(scan, call, framework);
    }
    let method = method_of(call)?;
    if !call.chain().any(|earlier| earlier.name == "route" && earlier.argument(1).is_none()) {
        return visit_route(scan, call, framework, &[method], 0);
    }
    // In `app.route("/users").get(list)`, the path is the prefix of the group that `route` makes.
    let answer = handler(call.arguments().last()?);
    let owner = owner(scan, call, framework)?;
    add_routes(scan, call, &owner, &[method], &[String::new()], answer);
    Some(())
}

fn visit_by_shape<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let has_path = || call.argument(0).is_some_and(|path| is_string(path) && path.text().contains('/'));
    let visited = match call.name {
        _ if call.receiver_text() == "fastify" => fastify::visit(scan, call),
        "route" if has_path() && call.argument(1).is_some_and(is_name) => hono::visit(scan, call),
        _ => visit(scan, call, ""),
    };
    if visited.is_some() {
        return;
    }
    // `addRoutes(router)` puts what that function declares under the router.
    if let Some(argument) = call.argument(0)
        && argument.is_leaf()
        && scan.router(argument).is_some()
    {
        scan.mount_callee(call, argument);
    }
}
