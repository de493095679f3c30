//! Finds the routes of Go's own `net/http`: `mux.HandleFunc("GET /users", list)`.

use super::routing::{Route, made_by, router_in};
use crate::semantics::frameworks::scan::Scan;
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{Framework, Routing};

const NAME: &str = "net/http";

pub static NET_HTTP: Framework = Framework {
    routing: Some(Routing {
        new_router: |_, call| made_by(call, "http", &["NewServeMux"], NAME),
        visit: |scan, call| _ = visit(scan, call),
    }),
    router_types: "http.ServeMux",
    ..Framework::new(NAME, NAME, "")
};

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    if !matches!(call.name, "Handle" | "HandleFunc") {
        return None;
    }
    add(scan, call, Route::of_pattern(scan, call)?, NAME)
}

/// Adds a route, or a mount if the handler is a router. That router sees the whole path, unless
/// `http.StripPrefix("/api", inner)` takes a part away.
pub(super) fn add<'t>(scan: &mut Scan<'t>, call: Call<'t>, route: Route<'t>, framework: &str) -> Option<()> {
    if let Some(strip) = Call::named(route.handler, "StripPrefix") {
        let prefix = scan.text_or_unknown(strip.argument(0)?);
        return Route { handler: strip.argument(1)?, ..route }.mount(scan, call, framework, &prefix);
    }
    if router_in(scan, route.handler).is_some() {
        return route.mount(scan, call, framework, "");
    }
    route.add(scan, call, framework)
}
