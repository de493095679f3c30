//! Finds the routes of Gin, `net/http` and gorilla's router: `router.GET("/users", list)`.
//!
//! Invariant: a call that is named after an HTTP method is a route only in upper case, as Gin has it. `Get` and `Post`
//! are left to be read as requests.

use crate::semantics::extract::Node;
use crate::semantics::frameworks::scan::{Handler, Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_name};
use crate::semantics::frameworks::{ANY_METHOD, UNKNOWN_PART, http_method};
use crate::semantics::frameworks::{Framework, Routing};

const GIN: &str = "gin";
/// Gorilla's router counts as this too.
const NET_HTTP: &str = "net/http";

pub static GIN_AND_NET_HTTP: Framework = Framework {
    is_ambient: true,
    routing: Some(Routing { new_router, visit }),
    ..Framework::new(GIN, "github.com/gin-gonic/gin", "github.com/gin-gonic/gin")
};

pub fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    match (call.receiver_text(), call.name) {
        ("gin", "New" | "Default") => Some(NewRouter::standalone(GIN, String::new())),
        ("http", "NewServeMux") | ("mux", "NewRouter") => Some(NewRouter::standalone(NET_HTTP, String::new())),
        (_, "Subrouter") => {
            // Gorilla says `router.PathPrefix("/users").Subrouter()`.
            let path_prefix = Call::named(call.receiver?, "PathPrefix");
            let prefix = match path_prefix.and_then(|path_prefix| path_prefix.argument(0)) {
                Some(prefix) => scan.text_or_unknown(prefix),
                None => UNKNOWN_PART.into(),
            };
            Some(NewRouter::group(NET_HTTP, prefix))
        }
        (_, "Group") if scan.source.contains("gin") => {
            Some(NewRouter::group(GIN, scan.text_or_unknown(call.argument(0)?)))
        }
        _ => None,
    }
}

/// A parameter that is declared as a router: `group *gin.RouterGroup`.
pub struct RouterParameter<'t> {
    pub name: Node<'t>,
    pub framework: &'static str,
}

pub fn router_parameter(node: Node) -> Option<RouterParameter> {
    if node.kind() != "parameter_declaration" {
        return None;
    }
    let name = node.field("name")?;
    let framework = match node.text_of("type").trim_start_matches('*') {
        "gin.RouterGroup" | "gin.Engine" | "gin.IRouter" | "gin.IRoutes" => GIN,
        "http.ServeMux" | "mux.Router" => NET_HTTP,
        _ => return None,
    };
    Some(RouterParameter { name, framework })
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let route = match call.name {
        "Handle" | "HandleFunc" => Route::of_handle(scan, call),
        "Any" => Route::with_method(scan, call, ANY_METHOD),
        name if http_method(name) == Some(name) => Route::with_method(scan, call, name),
        _ => return visit_other_call(scan, call),
    };
    if let Some(route) = route {
        add_route_or_mount(scan, call, route);
    }
}

struct Route {
    method: String,
    path: String,
}

impl Route {
    /// Reads `GET("/users", list)`.
    fn with_method<'t>(scan: &Scan<'t>, call: Call<'t>, method: &str) -> Option<Self> {
        let path = scan.text(call.argument(0)?)?;
        Some(Self { method: method.into(), path })
    }

    /// Reads Gin's `Handle("GET", "/users", list)`, and `Handle("GET /users", list)` and `Handle("/users", list)` of
    /// `net/http`.
    fn of_handle<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Self> {
        let first = scan.text(call.argument(0)?)?;
        if let Some(path) = call.argument(1).and_then(|second| scan.text(second)) {
            return Some(Self { method: first, path });
        }
        if let Some((method, path)) = first.split_once(' ') {
            return Some(Self { method: method.into(), path: path.trim().into() });
        }
        if first.contains('/') { Some(Self { method: ANY_METHOD.into(), path: first }) } else { None }
    }
}

/// The call's last argument answers the route. If that is itself a router, the call is a mount.
fn add_route_or_mount<'t>(scan: &mut Scan<'t>, call: Call<'t>, Route { method, mut path }: Route) {
    let Some(router) = call.receiver else { return };
    let Some(last_argument) = call.arguments().skip(1).last() else { return };
    let owner = scan.label(router);

    let strip_prefix = Call::named(last_argument, "StripPrefix");
    let target = strip_prefix.and_then(|wrapper| wrapper.argument(1)).unwrap_or(last_argument);
    if scan.router(target).is_some() {
        // The inner router sees the whole path, unless `http.StripPrefix("/api", inner)` takes a part away.
        let prefix = strip_prefix.and_then(|wrapper| scan.text(wrapper.argument(0)?)).unwrap_or_default();
        scan.mount(call.node, &owner, Mount::Plain, &prefix, target);
        return;
    }

    // chi nests its routers in closures, so the prefix is not known.
    if scan.source.contains("go-chi/chi") {
        path.insert_str(0, UNKNOWN_PART);
    }
    let mut methods = chained_methods(call);
    if methods.is_empty() {
        methods.push(&method);
    }
    for method in methods {
        scan.route(call.node, &owner, method, &path, handler(target));
    }
}

/// The methods that gorilla lists after a route: `HandleFunc("/users", list).Methods("GET", http.MethodHead)`.
fn chained_methods<'t>(call: Call<'t>) -> Vec<&'t str> {
    let next_in_chain = call.node.parent().and_then(Node::parent);
    let Some(methods) = next_in_chain.and_then(|next| Call::named(next, "Methods")) else { return Vec::new() };
    let names = methods.arguments().map(|method| method.text().trim_start_matches("http.Method").trim_matches('"'));
    names.filter_map(http_method).collect()
}

/// `users.Register(group)` puts what that function declares under the group.
fn visit_other_call<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if let Some(router) = call.arguments().find(|argument| scan.router(*argument).is_some()) {
        scan.mount_callee(call, router);
    }
}

/// Looks through wrappers such as `http.HandlerFunc(list)`.
fn handler(node: Node) -> Handler {
    match Call::of(node) {
        // With nothing sure to unwrap, the call is either a middleware around a handler, or a function that makes one.
        Some(call) => wrapped_handler(call).map_or(Handler::Named(node), handler),
        None if is_name(node) => Handler::Named(node),
        None if node.kind() == "func_literal" => Handler::Here,
        None => Handler::Elsewhere,
    }
}

fn wrapped_handler(call: Call) -> Option<Node> {
    let inner = call.arguments().last()?;
    let is_handler = call.name == "HandlerFunc" || Call::of(inner).is_some() || inner.kind() == "func_literal";
    if is_handler { Some(inner) } else { None }
}
