//! Finds the routes of Koa's router: `new Router({ prefix: "/users" }).get("/:id", show)`.

use super::express::calls_required;
use super::fastify::prefix_in;
use super::routing::{method_of, visit_route, visit_use};
use crate::semantics::frameworks::scan::{NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_string};
use crate::semantics::frameworks::{Framework, Routing};

const NAME: &str = "koa";

pub static KOA: Framework = Framework {
    routing: Some(Routing { new_router, visit: |scan, call| _ = visit(scan, call) }),
    router_types: "Router",
    ..Framework::new(NAME, "koa koa-router @koa/router", "koa koa-router @koa/router")
};

fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    let is_required = calls_required(call, "koa-router") || calls_required(call, "@koa/router");
    let is_maker = is_required || matches!(call.name, "Koa" | "Router" | "KoaRouter");
    if is_maker { Some(NewRouter::standalone(NAME, prefix_in(scan, call.argument(0)))) } else { None }
}

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let method = match call.name {
        "use" => return visit_use(scan, call, NAME),
        "prefix" => {
            let prefix = scan.text_or_unknown(call.argument(0)?);
            let router = scan.router(call.receiver?)?;
            scan.set_prefix(router, prefix);
            return Some(());
        }
        "del" => "DELETE",
        _ => method_of(call)?,
    };
    // A route can have a name before its path.
    let has_name = call.argument(1).is_some_and(is_string);
    visit_route(scan, call, NAME, &[method], usize::from(has_name))
}
