//! Flask and FastAPI, which declare routes alike.

use super::scan::{Creation, Handler, Scan};
use super::syntax::{Call, is_name, one_or_many};
use super::{ANY_METHOD, http_method};
use crate::semantics::extract::Node;

pub fn creation<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<Creation> {
    let (framework, keyword) = match call.name {
        "Flask" | "Blueprint" => ("flask", "url_prefix"),
        "FastAPI" | "APIRouter" => ("fastapi", "prefix"),
        _ => return None,
    };
    let prefix = call.keyword(keyword).and_then(|prefix| scan.text(prefix)).unwrap_or_default();
    Some(Creation { framework, prefix, is_group: false })
}

pub fn visit<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let is_decorator = || call.node.parent().is_some_and(|parent| parent.kind() == "decorator");
    match call.name {
        "Flask" | "Blueprint" => static_files(scan, call),
        "register_blueprint" | "include_router" | "mount" => mount(scan, call),
        "add_url_rule" | "add_api_route" => {
            let view = call.keyword("view_func").or(call.argument(if call.name == "add_url_rule" { 2 } else { 1 }));
            let view = view.or(call.keyword("endpoint").filter(|endpoint| is_name(*endpoint)));
            let class = view.and_then(Call::of).filter(|made| made.name == "as_view").and_then(|made| made.receiver);
            let usual = if class.is_some() { ANY_METHOD } else { "GET" };
            routes(scan, call, usual, class.or(view).map_or(Handler::Elsewhere, Handler::Named));
        }
        "route" | "api_route" | "websocket" if is_decorator() => routes(scan, call, "GET", Handler::Here),
        name => {
            if let Some(method) = http_method(name).filter(|_| is_decorator()) {
                routes(scan, call, method, Handler::Here);
            }
        }
    }
}

fn routes<'t>(scan: &mut Scan<'t>, call: Call<'t>, usual_method: &str, handler: Handler<'t>) {
    let path = call.argument(0).or(call.keyword("rule")).or(call.keyword("path")).and_then(|path| scan.text(path));
    // `@mock.patch("a.b")` is no route.
    let is_path = |path: &String| path.is_empty() || path.contains('/') || call.name == "route";
    let (Some(path), Some(router)) = (path.filter(is_path), call.receiver) else { return };
    let listed = call.keyword("methods").map(one_or_many).into_iter().flatten();
    let mut methods: Vec<String> = listed.map(|method| scan.text(method).unwrap_or(ANY_METHOD.into())).collect();
    methods.extend(methods.is_empty().then(|| usual_method.to_owned()));
    let owner = scan.label(router);
    methods.iter().for_each(|method| scan.route(call.node, &owner, &method.to_uppercase(), &path, handler));
}

/// An application has this route unless it turns it off, and a blueprint only if it names a folder.
fn static_files<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let folder = match call.keyword("static_folder") {
        Some(folder) => scan.text(folder),
        None => (call.name == "Flask").then(|| "static".into()),
    };
    let Some(folder) = folder else { return };
    let named_after_folder = || format!("/{}", crate::base::paths::file_name(folder.trim_end_matches('/')));
    let base = call.keyword("static_url_path").and_then(|path| scan.text(path)).unwrap_or_else(named_after_folder);
    let (owner, path) = (scan.label(call.node), format!("{}/<path:filename>", base.trim_end_matches('/')));
    scan.route(call.node, &owner, "GET", &path, Handler::Elsewhere);
}

fn mount<'t>(scan: &mut Scan<'t>, call: Call<'t>) {
    let (prefix, target): (Option<Node>, _) = match call.name {
        "mount" if call.receiver.and_then(|app| scan.router(app)).is_none() => return,
        "mount" => (call.argument(0), call.argument(1)),
        _ => (call.keyword("url_prefix").or(call.keyword("prefix")), call.argument(0).or(call.keyword("router"))),
    };
    let (Some(router), Some(target)) = (call.receiver, target) else { return };
    let prefix = prefix.filter(|prefix| prefix.kind() != "none");
    // In Flask this prefix takes the place of the blueprint's own.
    let how = if prefix.is_some() && call.name == "register_blueprint" { "replace" } else { "" };
    let prefix = prefix.map(|prefix| scan.text(prefix).unwrap_or(super::UNKNOWN_PART.into())).unwrap_or_default();
    let owner = scan.label(router);
    scan.mount(call.node, &owner, how, &prefix, target);
}
