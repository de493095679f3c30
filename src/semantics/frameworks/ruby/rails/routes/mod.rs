//! Reads `config/routes.rb`: gives the rows of its routes and their names, and refers to their actions.
//!
//! `mapper` runs the file's calls as Rails does, and `scope` holds what they inherit from the blocks around them.
//!
//! Invariant: a path is written as `rails routes` lists it, less the `(.:format)` that Rails adds to nearly all.

mod mapper;
mod options;
mod resources;
mod scope;

use rustc_hash::FxHashMap;

use super::{classes, views};
use crate::base::kinds::{EdgeKind, Wire};
use crate::base::text;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, Space, Wiring};
use crate::semantics::frameworks::naming::{API_ONLY, USUAL_FORM};
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::inflection::snake_case;
use crate::semantics::frameworks::ruby::syntax::{arguments_of, known_instance, literal};
use crate::semantics::frameworks::{is_among, row};
use mapper::{Mapper, Route};

const ROUTER: &str = "routes";
/// No more names than this are given to one path.
const MAX_NAMES: usize = 8;
/// The calls that a file which is drawn into another can start with.
const AT_TOP: &str = "resources resource namespace scope constraints concern defaults controller get post put patch \
                      delete match root mount authenticate authenticated devise_scope";

/// Whether the call is `Rails.application.routes.draw do … end`, or that of an engine.
fn is_drawing(call: Node, method: &str) -> bool {
    matches!(method, "draw" | "append" | "prepend") && call.text_of("receiver").ends_with(".routes")
}

/// The routes of a file that `draw :admin` loads. Its calls stand at the top level, as those of Rake and Sinatra do.
fn routes_at_top(root: Node) -> Vec<Route> {
    if !root.children().any(is_declaration_at_top) {
        return Vec::new();
    }
    let routes = Mapper::run(root).routes;
    if routes.iter().any(|route| route.is_spelled_out) { routes } else { Vec::new() }
}

fn is_declaration_at_top(call: Node) -> bool {
    call.kind() == "call" && call.field("receiver").is_none() && is_among(AT_TOP, call.text_of("method"))
}

/// Reads a call if it draws routes, and returns whether it has.
pub fn read(reader: &mut dyn Reader, call: Node, method: &str) -> bool {
    if let Some(block) = call.field("block")
        && is_drawing(call, method)
    {
        let engine = call.text_of("receiver").strip_suffix("::Engine.routes").map(snake_case);
        let mapper = Mapper::run(block);
        refer_actions(reader.out(), &mapper.routes, engine.as_deref());
        for (draw, _) in mapper.drawn {
            let name = arguments_of(draw).first().copied().and_then(literal).unwrap_or("");
            let file = reader.out().import(&format!("./routes/{name}"));
            reader.out().refer(EdgeKind::Import, file, draw);
        }
        read_code(reader, call);
        return true;
    }
    // The first declaration refers to the actions of the whole file.
    if let Some(root) = call.parent()
        && root.parent().is_none()
        && is_declaration_at_top(call)
        && !call.preceding().any(is_declaration_at_top)
    {
        refer_actions(reader.out(), &routes_at_top(root), None);
    }
    false
}

fn refer_actions(out: &mut Collector, routes: &[Route], engine: Option<&str>) {
    for route in routes {
        let Some((controller, action)) = route.endpoint.split_once('#') else { continue };
        let line = route.at.line();
        // Most engines keep their controllers in their own module.
        let path = engine.map_or(controller.to_owned(), |engine| format!("{engine}/{controller}"));
        let class = classes::controller(out, &path);
        out.refer_on_line(EdgeKind::Reference, class, line);
        let instance = known_instance(out, class);
        views::give_controller(out, &format!("views/{path}/{action}.*"), instance);
        let method = out.member(instance, action, Space::CALL);
        // An action needs no method if it has a view, so one that is absent is not missing.
        let defined = out.add(Expr::FirstFunction([method].into()));
        out.refer_on_line(EdgeKind::Reference, defined, line);
    }
}

/// Reads what is ordinary code among the routes. Their own symbols and strings would be mere mentions.
fn read_code(reader: &mut dyn Reader, node: Node) {
    for child in node.children() {
        let is_call_of_object = child.field("receiver").is_some() && child.field("block").is_none();
        let is_code =
            matches!(child.kind(), "constant" | "scope_resolution" | "lambda" | "assignment" | "method" | "class");
        if is_code || is_call_of_object {
            reader.value(child);
        } else {
            read_code(reader, child);
        }
    }
}

/// The rows of the routes that a call draws.
pub fn add_drawn(call: Node, method: &str, rows: &mut Vec<Wiring>) {
    let (true, Some(block)) = (is_drawing(call, method), call.field("block")) else { return };
    let mapper = Mapper::run(block);
    add_rows(&mapper.routes, rows);
    rows.push(Wiring { owner: ROUTER.into(), ..row(Wire::Router, call.line(), "rails", "") });
    for (draw, prefix) in mapper.drawn {
        let mount = row(Wire::Mount, draw.line(), "", &prefix);
        rows.push(Wiring { owner: ROUTER.into(), target: "drawn".into(), target_line: draw.line(), ..mount });
    }
}

pub fn add_at_top(root: Node, rows: &mut Vec<Wiring>) {
    let routes = routes_at_top(root);
    if !routes.is_empty() {
        rows.push(Wiring { owner: ROUTER.into(), ..row(Wire::Router, 1, "rails", "") });
        add_rows(&routes, rows);
    }
}

/// The row of a `config/application.rb` that sets `config.api_only = true`.
pub fn settings(path: &str, code: &str) -> Vec<Wiring> {
    let is_setting = |line: &str| line.split_whitespace().take(3).eq(["config.api_only", "=", "true"]);
    if text::ends_with_part(path, "config/application.rb", '/') && code.lines().any(is_setting) {
        return vec![row(Wire::Application, 1, API_ONLY, "")];
    }
    Vec::new()
}

fn add_rows(routes: &[Route], rows: &mut Vec<Wiring>) {
    // A name stands for a path, and so for every route that has this path.
    let mut names: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for route in routes.iter().filter(|route| !route.name.is_empty()) {
        names.entry(&route.path).or_default().push(&route.name);
    }
    let mut last_named = None;
    for route in routes {
        let line = route.at.line();
        let declared = row(Wire::Route, line, route.verb, &route.path);
        rows.push(Wiring { owner: ROUTER.into(), target: route.endpoint.clone(), target_line: line, ..declared });
        if route.is_usual_form {
            rows.push(row(Wire::Action, line, USUAL_FORM, &route.path));
        }
        if last_named.replace((line, &route.path)) != Some((line, &route.path)) {
            for name in names.get(route.path.as_str()).into_iter().flatten().take(MAX_NAMES) {
                rows.push(Wiring { target: route.path.clone(), ..row(Wire::RouteName, line, "", name) });
            }
        }
    }
}
