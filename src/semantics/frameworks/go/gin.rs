//! Finds the routes of Gin: `api.GET("/users", auth, list)`.

use super::routing::{Route, group, made_by, method_in_capitals};
use crate::semantics::frameworks::scan::Scan;
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing};

const NAME: &str = "gin";

pub static GIN: Framework = Framework {
    routing: Some(Routing {
        new_router: |scan, call| {
            made_by(call, "gin", &["New", "Default"], NAME).or_else(|| group(scan, call, &["Group"], NAME))
        },
        visit: |scan, call| _ = visit(scan, call),
    }),
    router_types: "gin.Engine gin.RouterGroup gin.IRouter gin.IRoutes",
    ..Framework::new(NAME, "github.com/gin-gonic/gin", "github.com/gin-gonic/gin")
};

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let route = match call.name {
        "Any" => Route::at(scan, call, 0, vec![ANY_METHOD])?,
        "Handle" | "Match" => Route::after_methods(scan, call)?,
        "StaticFile" | "StaticFileFS" => Route::at(scan, call, 0, vec!["GET", "HEAD"])?,
        "Static" | "StaticFS" => {
            let folder = Route::at(scan, call, 0, vec!["GET", "HEAD"])?;
            Route { path: format!("{}/*filepath", folder.path.trim_end_matches('/')), ..folder }
        }
        name => Route::at(scan, call, 0, vec![method_in_capitals(name)?])?,
    };
    route.add(scan, call, NAME)
}
