//! Finds the routes of chi: `r.Route("/users", func(r chi.Router) { r.With(auth).Get("/", list) })`.

use super::net_http;
use super::routing::{Route, group, made_by, method_as_word, visit_subroutes};
use crate::semantics::frameworks::scan::{NewRouter, Scan};
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing};

const NAME: &str = "chi";

pub static CHI: Framework = Framework {
    routing: Some(Routing { new_router, visit: |scan, call| _ = visit(scan, call) }),
    router_types: "chi.Router chi.Mux",
    ..Framework::new(NAME, "github.com/go-chi/chi", "github.com/go-chi/chi")
};

fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    // A group has no path here, only middleware of its own.
    if group(scan, call, &["Group"], NAME).is_some() {
        return Some(NewRouter::group(NAME, String::new()));
    }
    made_by(call, "chi", &["NewRouter", "NewMux"], NAME).or_else(|| group(scan, call, &["Route"], NAME))
}

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    match call.name {
        "Group" => visit_subroutes(scan, call, 0, NAME),
        "Route" => visit_subroutes(scan, call, 1, NAME),
        "Mount" => visit_mount(scan, call, NAME),
        "Handle" | "HandleFunc" => net_http::add(scan, call, Route::of_pattern(scan, call)?, NAME),
        "Method" | "MethodFunc" => Route::after_methods(scan, call)?.add(scan, call, NAME),
        name => Route::at(scan, call, 0, vec![method_as_word(name)?])?.add(scan, call, NAME),
    }
}

/// Reads `Mount("/admin", inner)`. A handler that is no router answers all that is below the path.
pub(super) fn visit_mount<'t>(scan: &mut Scan<'t>, call: Call<'t>, framework: &str) -> Option<()> {
    let mut route = Route::at(scan, call, 0, vec![ANY_METHOD])?;
    let prefix = route.path.trim_end_matches('/').to_owned();
    route.path = format!("{prefix}/*");
    route.mount(scan, call, framework, &prefix)
}
