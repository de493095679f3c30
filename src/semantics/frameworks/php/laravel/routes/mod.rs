//! Finds Laravel's routes, with the paths and names that `artisan route:list` gives them.
//!
//! Invariant: a file is one router. The groups around a route are worked into its path, and only a file that another
//! loads is mounted.

mod declared;
mod groups;
mod resources;

use crate::base::kinds::{EdgeKind, Wire};
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, Space, Wiring};
use crate::semantics::frameworks::naming::OTHER_NAMESPACE;
use crate::semantics::frameworks::php::syntax::{
    Call, class_named, entries, is_closure, labelled, plain_string, text_of,
};
use crate::semantics::frameworks::{Placed, UNKNOWN_PART, row};
use declared::{Action, Route};
use groups::Group;

const ROUTER: &str = "Route";
/// The verb of a mount whose target is a file's path.
const FILE: &str = "file";

/// Records that the line of a route uses the method that answers it.
pub fn refer_to_handlers(out: &mut Collector, call: Call) {
    for route in declared::routes(call) {
        let Action::Method { classes, name } = route.action else { continue };
        let mut methods = Vec::new();
        for class in &classes {
            let class = class_named(out, class);
            methods.push(out.member(class, &name, Space::CALL));
        }
        // A resource is routed whole even if its controller has only some of the methods.
        let method = match methods[..] {
            [only] if !route.is_implied => only,
            _ => out.add(Expr::FirstFunction(methods.into())),
        };
        out.refer(EdgeKind::Reference, method, route.place);
    }
}

/// Gathers the rows of one file.
#[derive(Default)]
pub struct Rows {
    placed: Vec<Placed>,
    /// Whether the file imports some other library's `Route`.
    has_namesake: bool,
}

impl Rows {
    /// Says whether the node declares routes.
    pub fn visit(&mut self, node: Node) -> bool {
        match node.kind() {
            "namespace_use_clause" => {
                self.has_namesake |= node.text().ends_with("\\Route") && !node.text().contains("Illuminate\\");
                false
            }
            "require_expression" | "require_once_expression" | "include_expression" | "include_once_expression" => {
                self.require(node);
                false
            }
            _ => Call::of(node).is_some_and(|call| self.call(call)),
        }
    }

    fn call(&mut self, call: Call) -> bool {
        match call.name {
            "group" if groups::is_on_router(call) => {
                let Some(given) = call.arguments().last() else { return false };
                for file in entries(given).map(|entry| entry.value).chain([given]) {
                    self.mount(file, &Group::made_by(call));
                }
            }
            "loadRoutesFrom" if let Some(file) = call.argument(0) => self.mount(file, &Group::around(call.node)),
            "withRouting" => self.application(call),
            _ => {
                let routes = declared::routes(call);
                routes.iter().for_each(|route| self.add(route));
                return !routes.is_empty();
            }
        }
        true
    }

    fn add(&mut self, route: &Route) {
        let line = route.place.line();
        let (target, target_line) = match &route.action {
            Action::Method { name, .. } => (format!("@{name}"), line),
            Action::Closure => (String::new(), 0),
            Action::Elsewhere => (String::new(), line),
        };
        for verb in &route.verbs {
            let declared = row(Wire::Route, line, verb, &route.path);
            let declared = Wiring { owner: ROUTER.into(), target: target.clone(), target_line, ..declared };
            self.placed.push(Placed::at(route.place, declared));
        }
        if !route.name.is_empty() {
            // The routes of a resource share their line, so a name says which method and path it is for.
            let verb = if route.is_implied { route.verbs.join(" ") } else { String::new() };
            let naming = Wiring { target: route.path.clone(), ..row(Wire::RouteName, line, &verb, &route.name) };
            self.placed.push(Placed::at(route.place, naming));
        }
    }

    /// A file that is required among routes is in the same groups as they are.
    fn require(&mut self, node: Node) {
        let group = Group::around(node);
        if let Some(file) = node.first()
            && (group.is_group || !self.placed.is_empty())
        {
            self.mount(file, &group);
        }
    }

    /// Reads `withRouting(api: __DIR__.'/../routes/api.php', apiPrefix: 'v1', health: '/up')`.
    fn application(&mut self, call: Call) {
        if let Some(api) = labelled(call.node, "api") {
            let prefix = labelled(call.node, "apiPrefix").map_or("api".to_owned(), text_of);
            for file in entries(api).map(|entry| entry.value).chain([api]) {
                self.mount(file, &Group { prefix: prefix.clone(), ..Group::default() });
            }
        }
        if let Some(place) = labelled(call.node, "health")
            && let Some(path) = plain_string(place)
        {
            self.add(&Route::new(place, vec!["GET"], groups::join("", path), Action::Elsewhere));
        }
    }

    /// `file` is like `base_path('routes/shop.php')` or `__DIR__.'/shop.php'`.
    fn mount(&mut self, file: Node, group: &Group) {
        if is_closure(file) {
            return;
        }
        let inner = Call::of(file).and_then(|call| call.arguments().last());
        let written = text_of(inner.unwrap_or(file));
        let tail = written.rsplit(UNKNOWN_PART).next().unwrap_or_default().trim_start_matches('/');
        if !tail.ends_with(".php") {
            return;
        }
        let target = if file.text().starts_with("__DIR__") { format!("./{tail}") } else { tail.to_owned() };
        if !group.name.is_empty() {
            let naming = row(Wire::RouteName, file.line(), OTHER_NAMESPACE, group.name.trim_end_matches('.'));
            self.placed.push(Placed::at(file, naming));
        }
        let mount = Wiring { owner: ROUTER.into(), target, ..row(Wire::Mount, file.line(), FILE, &group.prefix) };
        self.placed.push(Placed::at(file, mount));
    }

    pub fn finish(mut self, root: Node) -> Vec<Placed> {
        if self.has_namesake || self.placed.is_empty() {
            return Vec::new();
        }
        let router = Wiring { owner: ROUTER.into(), ..row(Wire::Router, 1, super::LARAVEL.name, "") };
        self.placed.push(Placed::at(root, router));
        self.placed
    }
}
