//! Finds the routes of gorilla's router, which builds each with a chain of calls in any order:
//! `r.HandleFunc("/users", list).Methods("GET")` or `r.Methods("GET").Path("/users").HandlerFunc(list)`.

use std::iter;

use super::net_http;
use super::routing::{Route, made_by, methods_in};
use crate::semantics::frameworks::scan::{NewRouter, Scan};
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing};

const NAME: &str = "gorilla";
/// A route is built with no more calls than this on either side of its handler.
const MAX_CHAIN: usize = 8;

pub static GORILLA: Framework = Framework {
    routing: Some(Routing { new_router, visit: |scan, call| _ = visit(scan, call, NAME) }),
    router_types: "mux.Router",
    ..Framework::new(NAME, "github.com/gorilla/mux", "github.com/gorilla/mux")
};

pub(super) fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    if call.name == "Subrouter" {
        return Some(NewRouter::group(NAME, path_before(scan, call).unwrap_or_default()));
    }
    made_by(call, "mux", &["NewRouter"], NAME)
}

pub(super) fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>, framework: &str) -> Option<()> {
    let mut route = match call.name {
        "Handle" | "HandleFunc" => Route::of_pattern(scan, call)?,
        "Handler" | "HandlerFunc" => {
            Route { methods: vec![ANY_METHOD], path: path_before(scan, call)?, handler: call.argument(0)? }
        }
        _ => return None,
    };
    if let Some(methods) = calls_before(call).chain(calls_after(call)).find(|other| other.name == "Methods") {
        route.methods = methods_in(methods.node.field("arguments")?);
    }
    net_http::add(scan, call, route, framework)
}

/// What `Path` or `PathPrefix` says earlier in the chain.
fn path_before<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<String> {
    let path = calls_before(call).find(|earlier| matches!(earlier.name, "Path" | "PathPrefix"))?;
    Some(scan.text_or_unknown(path.argument(0)?))
}

/// The calls before this one that build the same route.
fn calls_before(call: Call) -> impl Iterator<Item = Call> {
    call.chain().skip(1).take(MAX_CHAIN).take_while(|earlier| earlier.name != "Subrouter")
}

fn calls_after(call: Call) -> impl Iterator<Item = Call> {
    iter::successors(next_in_chain(call), |later| next_in_chain(*later)).take(MAX_CHAIN)
}

fn next_in_chain(call: Call) -> Option<Call> {
    Call::of(call.node.parent()?.parent()?).filter(|next| next.receiver == Some(call.node))
}
