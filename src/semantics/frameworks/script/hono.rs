//! Finds the routes of Hono: `app.get("/users", list)`, and `app.route("/admin", admin)` for a mount.

use super::routing::{add_routes, handler, method_of, methods_in, paths, visit_route};
use crate::semantics::frameworks::scan::{Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_string, property};
use crate::semantics::frameworks::{Framework, Routing, origin};

const NAME: &str = "hono";

pub static HONO: Framework = Framework {
    routing: Some(Routing { new_router, visit: |scan, call| _ = visit(scan, call) }),
    router_types: "Hono OpenAPIHono",
    ..Framework::new(NAME, "hono @hono", "hono")
};

fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    if is_maker(call) {
        return Some(NewRouter::standalone(NAME, String::new()));
    }
    if call.name != "basePath" {
        return None;
    }
    let prefix = scan.text_or_unknown(call.argument(0)?);
    // Nothing else has the router of `new Hono().basePath("/api")`, so other files get it with its prefix.
    let is_on_new = Call::of(call.receiver?).is_some_and(is_maker);
    Some(if is_on_new { NewRouter::standalone(NAME, prefix) } else { NewRouter::group(NAME, prefix) })
}

fn is_maker(call: Call) -> bool {
    matches!(call.name, "Hono" | "OpenAPIHono")
}

pub(super) fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    match call.name {
        "route" => {
            let (prefix, target) = (scan.text_or_unknown(call.argument(0)?), call.argument(1)?);
            let owner = scan.assume(call.receiver?, NAME, origin::ASSUMED);
            scan.mount(call.node, &owner, Mount::Plain, &prefix, target);
            Some(())
        }
        "on" if call.argument(2).is_some() => visit_route(scan, call, NAME, &methods_in(call.argument(0)?), 1),
        "openapi" => visit_described(scan, call),
        _ => {
            let method = method_of(call)?;
            visit_route(scan, call, NAME, &[method], 0).or_else(|| visit_same_path(scan, call, method))
        }
    }
}

/// Reads the `post` of `app.get("/users", list).post(create)`, which keeps the path of the call before it.
fn visit_same_path<'t>(scan: &mut Scan<'t>, call: Call<'t>, method: &str) -> Option<()> {
    let mut earlier_routes = call.chain().skip(1).take_while(|earlier| method_of(*earlier).is_some());
    let path = earlier_routes.find_map(|earlier| earlier.argument(0).filter(|path| is_string(*path)))?;
    let (paths, answer) = (paths(scan, path), handler(call.arguments().last()?));
    let owner = scan.router(call.receiver?)?.label();
    add_routes(scan, call, &owner, &[method], &paths, answer);
    Some(())
}

/// Reads `app.openapi(createRoute({ method: "get", path: "/users" }), list)`, if the route is made in this file.
fn visit_described<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let route = scan.value_of(call.argument(0)?);
    let options = Call::of(route).and_then(|maker| maker.argument(0)).unwrap_or(route);
    let (methods, paths) = (methods_in(property(options, "method")?), paths(scan, property(options, "path")?));
    let answer = handler(call.argument(1)?);
    let owner = scan.assume(call.receiver?, NAME, origin::ASSUMED);
    add_routes(scan, call, &owner, &methods, &paths, answer);
    Some(())
}
