//! Finds the routes of Echo: `api.GET("/users", list, auth)`.

use super::routing::{Route, group, made_by, method_in_capitals};
use crate::semantics::frameworks::scan::Scan;
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing};

const NAME: &str = "echo";

pub static ECHO: Framework = Framework {
    routing: Some(Routing {
        new_router: |scan, call| {
            made_by(call, "echo", &["New", "NewWithConfig"], NAME).or_else(|| group(scan, call, &["Group"], NAME))
        },
        visit: |scan, call| _ = visit(scan, call),
    }),
    router_types: "echo.Echo echo.Group",
    ..Framework::new(NAME, "github.com/labstack/echo", "github.com/labstack/echo")
};

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let (route, path_position) = match call.name {
        "Any" => (Route::at(scan, call, 0, vec![ANY_METHOD])?, 0),
        "Add" | "Match" if call.argument(2).is_some() => (Route::after_methods(scan, call)?, 1),
        "File" => (Route::at(scan, call, 0, vec!["GET"])?, 0),
        "Static" | "StaticFS" => {
            let folder = Route::at(scan, call, 0, vec!["GET"])?;
            (Route { path: format!("{}*", folder.path), ..folder }, 0)
        }
        name => (Route::at(scan, call, 0, vec![method_in_capitals(name)?])?, 0),
    };
    // Echo takes the middleware after the handler.
    Route { handler: call.argument(path_position + 1)?, ..route }.add(scan, call, NAME)
}
