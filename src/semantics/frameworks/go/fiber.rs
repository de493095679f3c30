//! Finds the routes of Fiber: `api.Get("/users", auth, list)`.

use super::chi::visit_mount;
use super::routing::{Route, group, made_by, method_as_word, visit_subroutes};
use crate::semantics::frameworks::scan::Scan;
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing};

const NAME: &str = "fiber";

pub static FIBER: Framework = Framework {
    routing: Some(Routing {
        new_router: |scan, call| {
            made_by(call, "fiber", &["New"], NAME).or_else(|| group(scan, call, &["Group", "Route"], NAME))
        },
        visit: |scan, call| _ = visit(scan, call),
    }),
    router_types: "fiber.App fiber.Router fiber.Group",
    ..Framework::new(NAME, "github.com/gofiber/fiber", "github.com/gofiber/fiber")
};

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    match call.name {
        "Route" => visit_subroutes(scan, call, 1, NAME),
        "Mount" => visit_mount(scan, call, NAME),
        // Most of what is used at a path is middleware, which is no route.
        "Use" => {
            let used = Route::at(scan, call, 0, Vec::new())?;
            used.mount(scan, call, NAME, &used.path)
        }
        "All" => Route::at(scan, call, 0, vec![ANY_METHOD])?.add(scan, call, NAME),
        "Add" => Route::after_methods(scan, call)?.add(scan, call, NAME),
        name => Route::at(scan, call, 0, vec![method_as_word(name)?])?.add(scan, call, NAME),
    }
}
