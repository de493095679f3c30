//! Finds the routes in a Go file that gets its router from another file, and so need not import the framework. It also
//! follows any router into the functions that it is passed to.
//!
//! Invariant: a call such as `Get`, which clients have too, is a route only if the join finds its router.

use super::routing::{Route, group, method_as_word, method_in_capitals};
use super::{chi, gorilla};
use crate::semantics::extract::Node;
use crate::semantics::frameworks::scan::{NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_string};
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing, origin};

/// The join takes the framework from the router.
const UNNAMED: &str = "";
/// How the names of the fields end that may hold a router.
const FIELD_ENDINGS: [&str; 6] = ["outer", "Group", "group", "Mux", "mux", "api"];

pub static BY_SHAPE: Framework =
    Framework { is_ambient: true, routing: Some(Routing { new_router, visit }), ..Framework::new(UNNAMED, "", "") };

fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    if call.name == "Group" && has_path(scan, call) {
        return group(scan, call, &["Group"], UNNAMED);
    }
    gorilla::new_router(scan, call)
}

fn has_path<'t>(scan: &Scan<'t>, call: Call<'t>) -> bool {
    call.argument(0).and_then(|path| scan.text(path)).is_some_and(|path| path.is_empty() || path.contains('/'))
}

fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if visit_route(scan, call).is_some() {
        return;
    }
    for argument in call.arguments() {
        if scan.router(argument).is_some() || may_hold_router(scan, argument) {
            scan.mount_callee(call, argument);
        }
    }
}

fn visit_route<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let (method, origin) = match call.name {
        "Handle" | "HandleFunc" | "Handler" | "HandlerFunc" => return gorilla::visit(scan, call, UNNAMED),
        "Mount" if scan.router(call.receiver?).is_some() => return chi::visit_mount(scan, call, UNNAMED),
        "Any" | "All" => (ANY_METHOD, origin::DOUBTFUL),
        name => match method_in_capitals(name) {
            Some(method) => (method, origin::ASSUMED),
            None => (method_as_word(name)?, origin::DOUBTFUL),
        },
    };
    // A client may be passed a type of content too, which a router never is.
    let route = Route::at(scan, call, 0, vec![method])?;
    if !has_path(scan, call) || call.arguments().skip(1).any(is_string) {
        return None;
    }
    route.add_with_origin(scan, call, UNNAMED, origin)
}

/// Whether it is a field such as `s.router`, in a file that imports a framework with groups.
fn may_hold_router(scan: &Scan, argument: Node) -> bool {
    argument.kind() == "selector_expression"
        && FIELD_ENDINGS.iter().any(|ending| argument.text().ends_with(ending))
        && scan.frameworks.iter().any(|framework| !framework.dependencies.is_empty() && framework.routing.is_some())
}
