//! Has what the routers of Go share.
//!
//! Invariant: a call on something that is not known to be a router is a route only if its path starts with `/` and
//! what follows can be a handler. So `slog.Any("cause", err)` and `client.Get("/users", &users)` are none.

use crate::base::text::ends_with_part;
use crate::semantics::extract::Node;
use crate::semantics::frameworks::scan::{Handler, Meaning, Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_name, is_string};
use crate::semantics::frameworks::{ANY_METHOD, http_method, origin};

/// One call that declares routes.
pub(super) struct Route<'t> {
    pub methods: Vec<&'static str>,
    pub path: String,
    pub handler: Node<'t>,
}

impl<'t> Route<'t> {
    /// Reads the arguments from the path on, which is at `position`. The last one is the handler.
    pub fn at(scan: &Scan<'t>, call: Call<'t>, position: usize, methods: Vec<&'static str>) -> Option<Self> {
        let handler = call.arguments().skip(position + 1).last()?;
        Some(Self { methods, path: scan.text_or_name(call.argument(position)?)?, handler })
    }

    /// Reads `Handle("GET", "/users", list)` and `Match([]string{"GET", "HEAD"}, "/users", list)`.
    pub fn after_methods(scan: &Scan<'t>, call: Call<'t>) -> Option<Self> {
        Self::at(scan, call, 1, methods_in(call.argument(0)?))
    }

    /// Reads `Handle("/users", list)` and `Handle("GET /users", list)`.
    pub fn of_pattern(scan: &Scan<'t>, call: Call<'t>) -> Option<Self> {
        let mut route = Self::at(scan, call, 0, vec![ANY_METHOD])?;
        if let Some((method, path)) = route.path.split_once(' ') {
            // The method can be written `http.MethodGet + " /users"`.
            route.methods = vec![spelled_method(method.trim_end_matches('}')).unwrap_or(ANY_METHOD)];
            route.path = path.trim().into();
        }
        Some(route)
    }

    pub fn add(&self, scan: &mut Scan<'t>, call: Call<'t>, framework: &str) -> Option<()> {
        self.add_with_origin(scan, call, framework, origin::ASSUMED)
    }

    pub fn add_with_origin(&self, scan: &mut Scan<'t>, call: Call<'t>, framework: &str, origin: &str) -> Option<()> {
        let owner = self.owner(scan, call, framework, origin)?;
        for method in &self.methods {
            scan.route(call.node, &owner, method, &self.path, handler(self.handler));
        }
        Some(())
    }

    /// The label of the router that the call is made on, if it can be one.
    pub fn owner(&self, scan: &mut Scan<'t>, call: Call<'t>, framework: &str, origin: &str) -> Option<String> {
        let router = call.receiver?;
        let is_default_mux = router.text() == "http" && call.name.starts_with("Handle");
        let has_shape = (self.path.is_empty() || self.path.starts_with(['/', '{']))
            && can_be_handler(self.handler)
            && (is_default_mux || may_be_router(scan, router));
        if has_shape || scan.router(router).is_some() { Some(scan.assume(router, framework, origin)) } else { None }
    }

    /// Mounts the handler at `prefix`. If it is from elsewhere it may be no router, and then stays a route.
    pub fn mount(&self, scan: &mut Scan<'t>, call: Call<'t>, framework: &str, prefix: &str) -> Option<()> {
        let owner = self.owner(scan, call, framework, origin::ASSUMED)?;
        if let Some(inner) = router_in(scan, self.handler) {
            scan.mount(call.node, &owner, Mount::Plain, prefix, inner);
            return Some(());
        }
        let made_by = scan.value_of(self.handler);
        let named = Call::of(made_by).and_then(|maker| maker.node.first()).unwrap_or(made_by);
        scan.mount(call.node, &owner, Mount::Plain, prefix, named);
        for method in &self.methods {
            scan.route(call.node, &owner, method, &self.path, Handler::Named(named));
        }
        Some(())
    }
}

/// The router of this file that a handler is, or that it wraps, as `logged(inner)` does.
pub(super) fn router_in<'t>(scan: &mut Scan<'t>, handler: Node<'t>) -> Option<Node<'t>> {
    if scan.router(handler).is_some() {
        return Some(handler);
    }
    Call::of(handler)?.arguments().find_map(|wrapped| router_in(scan, wrapped))
}

/// The method of a call such as `GET(…)`.
pub(super) fn method_in_capitals(name: &str) -> Option<&'static str> {
    http_method(name).filter(|method| *method == name)
}

/// The method of a call such as `Get(…)`.
pub(super) fn method_as_word(name: &str) -> Option<&'static str> {
    http_method(name).filter(|method| *method != name && name.starts_with(char::is_uppercase))
}

/// The methods that are spelled anywhere in `node`, or else any method.
pub(super) fn methods_in(node: Node) -> Vec<&'static str> {
    let methods: Vec<&str> = node.lexemes().into_iter().filter_map(spelled_method).collect();
    if methods.is_empty() { vec![ANY_METHOD] } else { methods }
}

fn spelled_method(written: &str) -> Option<&'static str> {
    http_method(written.rsplit("Method").next()?.trim_matches('"'))
}

/// The router of `package.Maker()`, if the call is one of `makers`.
pub(super) fn made_by(call: Call, package: &str, makers: &[&str], framework: &'static str) -> Option<NewRouter> {
    let is_maker = call.receiver_text() == package && makers.contains(&call.name);
    if is_maker { Some(NewRouter::standalone(framework, String::new())) } else { None }
}

/// The router of `Group("/users")`, or of a call of that shape whose name is among `names`.
pub(super) fn group<'t>(scan: &Scan<'t>, call: Call<'t>, names: &[&str], framework: &'static str) -> Option<NewRouter> {
    if !names.contains(&call.name) {
        return None;
    }
    let receiver = call.receiver?;
    let is_known = matches!(scan.meaning(receiver), Some(Meaning::Router(_)));
    if !is_known && !may_be_router(scan, receiver) {
        return None;
    }
    let first = call.argument(0)?;
    let prefix = if first.kind() == "func_literal" { String::new() } else { scan.text_or_unknown(first) };
    Some(NewRouter::group(framework, prefix))
}

/// Reads the function in `Route("/users", func(r chi.Router) { … })`, which is given the router that the call makes.
pub(super) fn visit_subroutes<'t>(scan: &mut Scan<'t>, call: Call<'t>, position: usize, framework: &str) -> Option<()> {
    let function = call.argument(position)?;
    let owner = scan.router(call.node)?.label();
    if function.kind() == "func_literal" {
        return scan.mount_function(function, &owner, framework, "");
    }
    scan.mount(call.node, &owner, Mount::Plain, "", function);
    Some(())
}

fn may_be_router(scan: &Scan, receiver: Node) -> bool {
    let name = receiver.text();
    let is_package = scan.imports.iter().any(|path| ends_with_part(path, name, '/'));
    let is_client = name.ends_with("lient");
    // A variable may hide a package that is named after what it makes.
    (!is_package || matches!(name, "mux" | "router")) && !is_client
}

fn can_be_handler(node: Node) -> bool {
    node.kind() == "func_literal" || is_name(node) || Call::of(node).is_some()
}

/// Looks through wrappers such as `http.HandlerFunc(list)`.
fn handler(node: Node) -> Handler {
    match Call::of(node) {
        // With nothing sure to unwrap, the call is either a middleware around a handler, or a function that makes one.
        Some(call) => wrapped_handler(call).map_or(Handler::Named(node), handler),
        None if node.kind() == "func_literal" => Handler::Here,
        None if is_string(node) => Handler::Elsewhere,
        None => Handler::Named(node),
    }
}

fn wrapped_handler(call: Call) -> Option<Node> {
    // Middleware can follow the handler, as in `chain(users.HandleList(), auth)`.
    let is_made_handler = |argument: &Node| Call::of(*argument).is_some_and(|maker| maker.name.contains("Handle"));
    let inner = call.arguments().find(is_made_handler).or(call.arguments().last())?;
    let is_handler = call.name == "HandlerFunc" || Call::of(inner).is_some() || inner.kind() == "func_literal";
    if is_handler { Some(inner) } else { None }
}
