//! Finds each route with its whole path, and ties its handler to it.
//!
//! Invariant: a route is listed once for each path that it answers under, even if its handler is not found.

use rustc_hash::FxHashSet;

use super::references::{References, edges_of};
use super::routers::{Address, Mounted, Routers};
use super::view_sets::ViewSets;
use super::{Found, Thing, controllers, holder, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Wire};
use crate::base::paths;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::naming::{API_ONLY, USUAL_FORM, VIEW_SET};
use crate::semantics::frameworks::{ANY_METHOD, http_method};
use crate::store::Keys;
use crate::store::index::{Index, find, run_of};
use crate::store::tables::{ReverseEdgeRow, SymbolRow, WiringRow};

/// A view that is a class answers with its methods of these names.
const VIEW_METHOD_NAMES: [&str; 5] = ["get", "post", "put", "patch", "delete"];

/// A method of a view class, and the HTTP method that it answers.
struct ViewMethod {
    id: SymbolId,
    verb: &'static str,
}

pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    let mut routes: Vec<&WiringRow> = of_kind(rows, Wire::Route).filter(|row| !controllers::is_action(row)).collect();
    drop_forms_of_apis(rows, &mut routes);
    if routes.is_empty() {
        return Ok(());
    }
    let edges = edges_of(index, rows)?;
    let references = References::new(&edges);
    let mut routers = Routers::new(rows, &references);
    let handlers: Vec<Option<SymbolId>> = routes.iter().map(|route| handler(route, &references)).collect();
    let known_methods = read_view_methods(index, &handlers)?;
    let view_sets = ViewSets::new(index, rows);
    let overrides = read_overrides(index, &routes)?;

    for (route, handler) in routes.into_iter().zip(handlers) {
        if route.verb == VIEW_SET {
            if let Some(class) = &handler {
                view_sets.add(route, &routers.mounted(route), class, found)?;
            }
            continue;
        }
        let methods = match &handler {
            Some(handler) => view_methods(handler, &known_methods),
            None => Vec::new(),
        };
        let mounted = routers.mounted(route);
        // An annotation on a method of an interface holds for the methods that implement it.
        let implementations = handler.as_ref().map_or(&[][..], |handler| run_of(&overrides, handler));
        for implementation in implementations {
            add_route(route, &mounted, Some(&implementation.src), &[], found);
        }
        if implementations.is_empty() {
            add_route(route, &mounted, handler.as_ref(), &methods, found);
        }
    }
    Ok(())
}

/// With `config.api_only`, Rails gives a resource no `new` and no `edit`.
fn drop_forms_of_apis(rows: &[WiringRow], routes: &mut Vec<&WiringRow>) {
    let settings = of_kind(rows, Wire::Application).filter(|row| row.verb == API_ONLY);
    let folders: FxHashSet<&str> = settings.map(|row| paths::parent(&row.path)).collect();
    let mut forms = FxHashSet::default();
    for form in of_kind(rows, Wire::Action).filter(|row| row.verb == USUAL_FORM) {
        if paths::folders_above(&form.path).any(|folder| folders.contains(folder)) {
            forms.insert((form.path.as_str(), form.line, form.name.as_str()));
        }
    }
    routes.retain(|route| !forms.contains(&(route.path.as_str(), route.line, route.name.as_str())));
}

/// Adds a thing for each HTTP method and whole path of one row, with ties from what handles it.
fn add_route(
    route: &WiringRow,
    mounted: &Mounted,
    handler: Option<&SymbolId>,
    methods: &[ViewMethod],
    found: &mut Found,
) {
    // Flask registers a view class for just the HTTP methods that the class defines.
    let is_flask_view = mounted.framework == "flask" && route.verb == ANY_METHOD && !methods.is_empty();
    let verbs = if is_flask_view { methods.iter().map(|method| method.verb).collect() } else { vec![&*route.verb] };

    for verb in verbs {
        for Address { test, path } in &mounted.paths {
            let file = test.unwrap_or(route.path.as_str());
            let id = SymbolId::new(file, &format!("{verb} {path}"));
            if let Some(handler) = handler {
                found.ties.push(Tie::new(handler.clone(), LinkKind::Handles, id.clone()));
            }
            for method in methods.iter().filter(|method| verb == method.verb || verb == ANY_METHOD) {
                found.ties.push(Tie::new(method.id.clone(), LinkKind::Handles, id.clone()));
            }
            let thing = Thing { file: file.into(), ..Thing::declared_by(route, Label::Route, id, path) };
            found.things.push(Thing { verb: verb.into(), realm: mounted.framework.into(), ..thing });
        }
    }
}

fn handler<'e>(route: &'e WiringRow, references: &References<'e>) -> Option<SymbolId> {
    // Such a row is in its handler, as a decorator is.
    if route.target_line == 0 {
        return Some(holder(route));
    }
    if let Some((controller, action)) = route.target.split_once('#')
        && route.path.ends_with(".rb")
    {
        return action_of_controller(controller, action, references.on_line(&route.path, route.target_line));
    }
    // Controllers share the names of their methods, so Laravel's `@show` is looked for on its own line only.
    if let Some(method) = route.target.strip_prefix('@') {
        return references
            .on_line(&route.path, route.target_line)
            .iter()
            .copied()
            .find(|id| id.name() == method)
            .cloned();
    }
    if let Some(named) = references.named(&route.path, route.target_line, &route.target) {
        return Some(named.clone());
    }
    if route.target.is_empty() {
        return None;
    }
    // A default export goes by whatever name its importer gives it.
    let on_line = references.on_line(&route.path, route.target_line);
    on_line.iter().copied().find(|id| id.name() == "default").cloned()
}

/// The method behind Rails's `stories#show`. One line can lead to several controllers, which share their actions' names.
fn action_of_controller(controller: &str, action: &str, on_line: &[&SymbolId]) -> Option<SymbolId> {
    let file = format!("controllers/{controller}_controller.rb");
    let has_one_controller = on_line.iter().filter(|id| id.name().ends_with("Controller")).count() == 1;
    let is_meant = |id: &&SymbolId| id.name() == action && (has_one_controller || id.path().ends_with(&file));
    on_line.iter().copied().find(is_meant).cloned()
}

/// Reads the edges from the methods that override those with Spring's annotations.
fn read_overrides(index: &Index, routes: &[&WiringRow]) -> Result<Vec<ReverseEdgeRow>> {
    let is_of_jvm = |route: &WiringRow| matches!(paths::extension(&route.path), "java" | "kt");
    let mut annotated: Vec<SymbolId> =
        routes.iter().filter(|route| is_of_jvm(route)).map(|route| holder(route)).collect();
    annotated.sort_unstable();
    let ids: Vec<&str> = annotated.iter().map(SymbolId::as_str).collect();
    let mut edges = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?;
    edges.retain(|edge| edge.kind == EdgeKind::Overrides && !paths::is_test(edge.src.path()));
    Ok(edges)
}

/// Reads, in one go, the view methods of all the handlers that are named like classes.
fn read_view_methods(index: &Index, handlers: &[Option<SymbolId>]) -> Result<Vec<SymbolRow>> {
    let classes = handlers.iter().flatten().filter(|id| id.name().starts_with(char::is_uppercase));
    let mut ids: Vec<SymbolId> = classes.flat_map(possible_view_methods).collect();
    ids.sort_unstable();
    let ids: Vec<&str> = ids.iter().map(SymbolId::as_str).collect();
    index.rows(Keys::AnyOf(&ids))
}

/// The view methods that a handler really has. A function has none.
fn view_methods(handler: &SymbolId, known_methods: &[SymbolRow]) -> Vec<ViewMethod> {
    let mut methods = Vec::new();
    for id in possible_view_methods(handler) {
        if find(known_methods, &id).is_some()
            && let Some(verb) = http_method(id.name())
        {
            methods.push(ViewMethod { id, verb });
        }
    }
    methods
}

fn possible_view_methods(class: &SymbolId) -> [SymbolId; VIEW_METHOD_NAMES.len()] {
    VIEW_METHOD_NAMES.map(|name| SymbolId::new(class.path(), &format!("{}.{name}", class.key())))
}
