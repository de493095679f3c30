//! Finds the routers and routes of Flask-RESTful and Flask-RESTX: `api.add_resource(Users, "/users")`.
//!
//! Invariant: `Api` and `Namespace` make a router only in a file that imports one of these extensions, because other
//! libraries have the same names.

use super::syntax::{argument, is_class_name, last_name};
use crate::semantics::frameworks::ANY_METHOD;
use crate::semantics::frameworks::scan::{Handler, Mount, NewRouter, Scan};
use crate::semantics::frameworks::syntax::Call;

const FRAMEWORK: &str = "flask";
const MODULES: [&str; 3] = ["flask_restful", "flask_restplus", "flask_restx"];

fn is_imported(scan: &Scan) -> bool {
    scan.imports.iter().any(|import| MODULES.iter().any(|module| import.starts_with(module)))
}

pub fn new_router<'t>(scan: &Scan<'t>, call: Call<'t>) -> Option<NewRouter> {
    if !matches!(call.name, "Api" | "Namespace" | "namespace") || !is_imported(scan) {
        return None;
    }
    if call.name == "Api" {
        let prefix = call.keyword("prefix").and_then(|prefix| scan.text_or_name(prefix));
        return Some(NewRouter::standalone(FRAMEWORK, prefix.unwrap_or_default()));
    }
    // A namespace without a path lies under its name.
    let path = match argument(call.node, 2, "path") {
        Some(path) => scan.text_or_name(path)?,
        None => format!("/{}", scan.text_or_name(argument(call.node, 0, "name")?)?),
    };
    let prefix = path.trim_end_matches('/').to_owned();
    if call.name == "namespace" {
        return Some(NewRouter::group(FRAMEWORK, prefix));
    }
    Some(NewRouter::standalone(FRAMEWORK, prefix))
}

/// Reads `Api(blueprint)` and `api.init_app(blueprint)`, which put the API under what they are given.
pub fn visit_api<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let api = if call.name == "Api" { call.node } else { call.receiver? };
    let is_imported_api = call.name == "init_app" && last_name(api) == "api";
    if scan.router(api).is_none() && !is_imported_api {
        return None;
    }
    let owner = scan.label(argument(call.node, 0, "app")?);
    scan.mount(call.node, &owner, Mount::Plain, "", api);
    Some(())
}

/// Reads `api.add_resource(Users, "/users", "/people")`. The class decides which methods it answers.
pub fn visit_resource<'t>(scan: &mut Scan<'t>, call: Call<'t>) -> Option<()> {
    let class = call.argument(0).filter(|class| is_class_name(*class))?;
    let owner = scan.label(call.receiver?);
    for written in call.arguments().skip(1) {
        if let Some(path) = scan.text_or_name(written).filter(|path| path.is_empty() || path.starts_with(['/', '{'])) {
            scan.route(call.node, &owner, ANY_METHOD, &path, Handler::Named(class));
        }
    }
    Some(())
}
