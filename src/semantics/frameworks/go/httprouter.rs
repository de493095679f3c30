//! Finds the routes of httprouter: `router.GET("/users", list)` and `router.HandlerFunc("GET", "/users", list)`.

use super::routing::{Route, made_by, method_in_capitals};
use crate::semantics::frameworks::scan::Scan;
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{Framework, Routing};

const NAME: &str = "httprouter";

pub static HTTPROUTER: Framework = Framework {
    routing: Some(Routing {
        new_router: |_, call| made_by(call, NAME, &["New"], NAME),
        visit: |scan, call| _ = visit(scan, call),
    }),
    router_types: "httprouter.Router",
    ..Framework::new(NAME, "github.com/julienschmidt/httprouter", "github.com/julienschmidt/httprouter")
};

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let route = match call.name {
        "Handle" | "Handler" | "HandlerFunc" => Route::after_methods(scan, call)?,
        name => Route::at(scan, call, 0, vec![method_in_capitals(name)?])?,
    };
    route.add(scan, call, NAME)
}
