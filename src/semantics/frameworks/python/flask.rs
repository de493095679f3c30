//! Finds the routes of Flask and FastAPI, which declare them alike: `@app.get("/users")`.
//!
//! Invariant: a call that is named after an HTTP method is a route only as a decorator. Anywhere else, it is left to
//! be read as a request.

use super::route_names::add_use_of_name;
use super::syntax::{argument, decorated_by, last_name, string_text};
use super::{flask_resources, loops};
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::naming::{NAMESPACE, OTHER_NAMESPACE};
use crate::semantics::frameworks::scan::{Handler, Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::{Call, is_name, one_or_many};
use crate::semantics::frameworks::{ANY_METHOD, Framework, Routing, http_method, placeholders, row};

/// A module can add routes to an application that it imports from another, so the reading goes by shape.
pub static FLASK: Framework = Framework {
    is_ambient: true,
    routing: Some(Routing { new_router, visit }),
    ..Framework::new("flask", "flask", "flask")
};

pub fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    let (framework, prefix_keyword) = match call.name {
        "Flask" | "Blueprint" => ("flask", "url_prefix"),
        "FastAPI" => ("fastapi", "prefix"),
        // A project's own subclasses are known by their names.
        name if name.ends_with("APIRouter") => ("fastapi", "prefix"),
        name if name.ends_with("Router") && call.keyword("prefix").is_some() => ("fastapi", "prefix"),
        name if name.ends_with("Blueprint") && call.keyword("url_prefix").is_some() => ("flask", "url_prefix"),
        _ => return flask_resources::new_router(scan, call),
    };
    // A prefix that is chosen at run time is mostly left unset.
    let prefix = call.keyword(prefix_keyword).and_then(|prefix| scan.text_or_name(prefix));
    let prefix = prefix.map(|prefix| placeholders::with_fallback(&prefix, "").unwrap_or(prefix));
    Some(NewRouter::standalone(framework, prefix.unwrap_or_default()))
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    match call.name {
        "Flask" | "Blueprint" => {
            add_static_route(scan, call);
            add_namespace(scan, call);
        }
        "url_for" | "url_path_for" => {
            if let Some(name) = argument(call.node, 0, "endpoint").and_then(string_text) {
                add_use_of_name(scan, call, name);
            }
        }
        "register_blueprint" | "include_router" => visit_inclusion(scan, call),
        "Api" | "init_app" => _ = flask_resources::visit_api(scan, call),
        "add_resource" => _ = flask_resources::visit_resource(scan, call),
        "add_namespace" => {
            if let Some(namespace) = argument(call.node, 0, "ns") {
                add_mount(scan, call, argument(call.node, 1, "path"), namespace);
            }
        }
        // A class decides for itself which methods it answers.
        "route" if decorated_by(call.node).is_some_and(|view| view.kind() == "class_definition") => {
            add_routes(scan, call, ANY_METHOD, Handler::Here);
        }
        "mount" => visit_mount(scan, call),
        // Flask takes the name of an endpoint between the path and the view.
        "add_url_rule" => visit_added_route(scan, call, call.argument(2)),
        "add_api_route" => visit_added_route(scan, call, call.argument(1)),
        "route" | "api_route" | "websocket" if is_decorator(call) => add_routes(scan, call, "GET", Handler::Here),
        name => {
            if let Some(method) = http_method(name)
                && is_decorator(call)
            {
                add_routes(scan, call, method, Handler::Here);
            } else {
                visit_own_helper(scan, call);
            }
        }
    }
}

/// Reads a project's own wrapper of `add_url_rule`, such as `register_view(users, ["/me"], view_func=profile)`.
fn visit_own_helper<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let view = call.keyword("view_func")?;
    let owner = scan.router(call.argument(0)?)?.label();
    let (default_method, handler) = answer_of(view);
    for given in call.node.field("arguments")?.children() {
        for written in one_or_many(given.field("value").unwrap_or(given)) {
            if let Some(path) = string_text(written).filter(|path| path.starts_with('/')) {
                add_routes_at(scan, call, &owner, path, default_method, handler);
            }
        }
    }
    Some(())
}

/// The method and the handler of a view. The class in `Users.as_view("users")` decides which methods it answers.
fn answer_of(view: Node) -> (&'static str, Handler) {
    match Call::named(view, "as_view").and_then(|as_view| as_view.receiver) {
        Some(class) => (ANY_METHOD, Handler::Named(class)),
        None => ("GET", Handler::Named(view)),
    }
}

fn is_decorator(call: Call) -> bool {
    call.node.parent().is_some_and(|parent| parent.kind() == "decorator")
}

/// Reads a call that names its handler, such as `app.add_url_rule("/users", view_func=list_users)`.
fn visit_added_route<'t>(scan: &mut Scan<'t>, call: Call<'t>, view_by_position: Option<Node<'t>>) {
    // `endpoint` is the handler in FastAPI, but a string in Flask.
    let endpoint = call.keyword("endpoint").filter(|endpoint| is_name(*endpoint));
    let Some(view) = call.keyword("view_func").or(view_by_position).or(endpoint) else {
        add_routes(scan, call, "GET", Handler::Elsewhere);
        return;
    };
    let (default_method, handler) = answer_of(view);
    add_routes(scan, call, default_method, handler);
}

/// Adds a route for each of the call's `methods=[…]`, or else one for `default_method`.
fn add_routes<'t>(scan: &mut Scan<'t>, call: Call<'t>, default_method: &str, handler: Handler<'t>) {
    let Some(router) = call.receiver else { return };
    let written_path = call.argument(0).or(call.keyword("rule")).or(call.keyword("path"));
    let Some(path) = written_path.and_then(|path| scan.text_or_name(path)) else { return };
    // `@mock.patch("a.b")` is no route.
    let may_be_constant = placeholders::is_in(&path) && !router.text().contains("mock");
    let is_path = path.is_empty() || path.contains('/') || may_be_constant || call.name == "route";
    if !is_path {
        return;
    }

    let owner = scan.label(router);
    add_routes_at(scan, call, &owner, &path, default_method, handler);
}

fn add_routes_at<'t>(
    scan: &mut Scan<'t>,
    call: Call<'t>,
    owner: &str,
    path: &str,
    default_method: &str,
    handler: Handler<'t>,
) {
    if let Some(name) = endpoint_name(call, handler) {
        let router = call.receiver.or(call.argument(0));
        let naming = row(Wire::RouteName, call.node.line(), "", name);
        scan.add(call.node, Wiring { owner: router.map_or("", last_name).into(), ..naming });
    }
    let listed = call.keyword("methods").map(one_or_many).unwrap_or_default();
    if listed.is_empty() {
        scan.route(call.node, owner, default_method, path, handler);
    }
    for method in listed {
        let method = scan.text(method).unwrap_or(ANY_METHOD.into());
        scan.route(call.node, owner, &method.to_uppercase(), path, handler);
    }
}

/// The name by which `url_for` knows a route. It is that of the view, unless the call gives another.
fn endpoint_name<'t>(call: Call<'t>, handler: Handler<'t>) -> Option<&'t str> {
    let by_position = if call.name == "add_url_rule" { call.argument(1) } else { None };
    if let Some(given) = call.keyword("endpoint").or(call.keyword("name")).or(by_position).and_then(string_text) {
        return Some(given);
    }
    let as_view = call.keyword("view_func").or(call.argument(2)).and_then(|view| Call::named(view, "as_view"));
    match (as_view, handler) {
        (Some(as_view), _) => string_text(argument(as_view.node, 0, "name")?),
        (None, Handler::Named(view)) => Some(last_name(view)),
        (None, _) => Some(decorated_by(call.node)?.text_of("name")),
    }
}

/// The name of a blueprint comes before those of its routes.
fn add_namespace<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if call.name == "Blueprint"
        && let Some(name) = argument(call.node, 0, "name").and_then(string_text)
    {
        scan.add(call.node, row(Wire::RouteName, call.node.line(), NAMESPACE, name));
    }
}

/// Adds the route by which Flask serves static files. An application has it unless it turns it off, and a blueprint
/// only if it names a folder.
fn add_static_route<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let folder = match call.keyword("static_folder") {
        Some(folder) => scan.text(folder),
        None if call.name == "Flask" => Some("static".into()),
        None => None,
    };
    let Some(folder) = folder else { return };
    let base = match call.keyword("static_url_path").and_then(|path| scan.text(path)) {
        Some(base) => base,
        None => format!("/{}", paths::file_name(folder.trim_end_matches('/'))),
    };
    let path = format!("{}/<path:filename>", base.trim_end_matches('/'));
    let owner = scan.label(call.node);
    scan.route(call.node, &owner, "GET", &path, Handler::Elsewhere);
    if call.name == "Flask" {
        scan.add(call.node, row(Wire::RouteName, call.node.line(), "", "static"));
    }
}

/// Reads `app.register_blueprint(users, url_prefix="/users")` and `app.include_router(users, prefix="/users")`.
fn visit_inclusion<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let Some(target) = call.argument(0).or(call.keyword("router")) else { return };
    if let Some(name) = call.keyword("name").and_then(string_text) {
        scan.add(call.node, row(Wire::RouteName, call.node.line(), OTHER_NAMESPACE, name));
    }
    let prefix = call.keyword("url_prefix").or(call.keyword("prefix"));
    let targets = loops::values_of(target).unwrap_or_else(|| vec![target]);
    let prefixes = prefix.and_then(loops::values_of).unwrap_or_default();
    for (round, target) in targets.into_iter().enumerate() {
        add_mount(scan, call, prefixes.get(round).copied().or(prefix), target);
    }
}

/// Reads `app.mount("/admin", admin)`. Other things have a `mount` too, so the receiver must be a known router.
fn visit_mount<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    if let Some(receiver) = call.receiver
        && scan.router(receiver).is_some()
        && let Some(target) = call.argument(1)
    {
        add_mount(scan, call, call.argument(0), target);
    }
}

fn add_mount<'t>(scan: &mut Scan<'t>, call: Call<'t>, prefix: Option<Node<'t>>, target: Node<'t>) {
    let Some(router) = call.receiver else { return };
    let prefix = prefix.filter(|prefix| prefix.kind() != "none");
    // In Flask this prefix takes the place of the blueprint's or the namespace's own.
    let replaces = matches!(call.name, "register_blueprint" | "add_namespace");
    let how = if prefix.is_some() && replaces { Mount::Replace } else { Mount::Plain };
    let prefix = prefix.map(|prefix| scan.text_or_unknown(prefix)).unwrap_or_default();
    let owner = scan.label(router);
    scan.mount(call.node, &owner, how, &prefix, target);
}
