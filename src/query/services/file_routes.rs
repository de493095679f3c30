//! Finds the routes that come from the paths of files, and ties to them the exports that answer them.
//!
//! Invariant: a file is a route only in a folder that is known to hold an application of its framework. Several files
//! with one address, such as a page and its loader, are one route.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Found, Thing, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::script::{EXPORTED_METHODS, SIGN};
use crate::semantics::frameworks::{ANY_METHOD, http_method};
use crate::store::Keys;
use crate::store::index::{Index, find, run_of};
use crate::store::tables::{ExportRow, SymbolRow, WiringRow};

/// The base path of each framework's application in each folder.
type Applications<'r> = FxHashMap<(&'r str, &'r str), &'r str>;

/// An export, and the HTTP method that it answers.
struct Answer<'r> {
    method: &'r str,
    handler: SymbolId,
}

pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    let applications = applications(rows);
    let base_of =
        |route: &WiringRow| applications.get(&(route.verb.as_str(), route.owner.as_str())).map(|base| base.to_string());
    let mut routes: Vec<&WiringRow> = of_kind(rows, Wire::FileRoute).filter(|route| base_of(route).is_some()).collect();
    routes.dedup_by_key(|route| &route.path);
    if routes.is_empty() {
        return Ok(());
    }
    let files: Vec<&str> = routes.iter().map(|route| route.path.as_str()).collect();
    let exports = index.rows::<ExportRow>(Keys::AnyOf(&files))?;
    let symbols = read_symbols(index, &routes)?;

    // A slot such as `@modal` only adds to a page, so the page itself is met first and gives the route its file.
    routes.sort_by_key(|route| route.path.contains("/@"));
    let mut ids = BTreeMap::new();
    for route in routes {
        let base = base_of(route).unwrap_or_default();
        let path = if route.name == "/" && !base.is_empty() { base } else { base + &route.name };
        for Answer { method, handler } in answers(route, run_of(&exports, &route.path)) {
            let id = ids.entry((&route.owner, method, path.clone())).or_insert_with(|| {
                let id = SymbolId::new(&route.path, &format!("{method} {path}"));
                let line = find(&symbols, &handler)
                    .filter(|symbol| symbol.path == route.path)
                    .map_or(1, |symbol| symbol.start_line);
                let thing = Thing::new(Label::Route, id.clone(), &path);
                let (file, verb, realm) = (route.path.clone(), method.to_owned(), route.verb.clone());
                found.things.push(Thing { file, line, verb, realm, ..thing });
                id
            });
            for handler in with_actions(handler, &symbols) {
                found.ties.push(Tie::new(handler, LinkKind::Handles, id.clone()));
            }
        }
    }
    Ok(())
}

/// The folders with a manifest or a config file. An import counts only where no folder above has either, since a
/// folder of components in an application may be called `pages` too.
fn applications(rows: &[WiringRow]) -> Applications<'_> {
    let mut applications = Applications::default();
    for manifest in of_kind(rows, Wire::Framework) {
        applications.insert((&manifest.verb, paths::parent(&manifest.path)), "");
    }
    let (signs, configurations): (Vec<_>, Vec<_>) =
        of_kind(rows, Wire::Application).partition(|row| row.target == SIGN);
    for configuration in configurations {
        applications.insert((&configuration.verb, &configuration.owner), &configuration.name);
    }
    for sign in signs {
        if !paths::folders_above(&sign.path).any(|folder| applications.contains_key(&(sign.verb.as_str(), folder))) {
            applications.insert((&sign.verb, &sign.owner), "");
        }
    }
    applications
}

fn read_symbols(index: &Index, routes: &[&WiringRow]) -> Result<Vec<SymbolRow>> {
    index.rows_in_files(routes.iter().map(|route| route.path.as_str()))
}

/// `exports` are those of the route's file. The file itself stands for an export that is no symbol.
fn answers<'r>(route: &'r WiringRow, exports: &[ExportRow]) -> Vec<Answer<'r>> {
    let handler = |export: &ExportRow| export.symbol.clone().unwrap_or_else(|| route.path.top_level());
    let mut answers = Vec::new();
    if route.target == EXPORTED_METHODS {
        for export in exports {
            match http_method(&export.name) {
                Some(method) if method == export.name => answers.push(Answer { method, handler: handler(export) }),
                // SvelteKit calls this for every other method.
                None if export.name == "fallback" => {
                    answers.push(Answer { method: ANY_METHOD, handler: handler(export) })
                }
                _ => {}
            }
        }
        return answers;
    }
    // A page that is markup has no need to export anything.
    let is_markup = matches!(paths::extension(&route.path), "vue" | "svelte" | "mdx" | "md" | "svx");
    for (method, name) in route.target.split(' ').filter_map(|pair| pair.split_once('=')) {
        if is_markup {
            answers.push(Answer { method, handler: route.path.top_level() });
        } else if let Some(export) = exports.iter().find(|export| export.name == name) {
            answers.push(Answer { method, handler: handler(export) });
        }
    }
    answers
}

/// The handler itself, or for SvelteKit's `actions` the functions in it.
fn with_actions(handler: SymbolId, symbols: &[SymbolRow]) -> Vec<SymbolId> {
    if handler.key() != "actions" {
        return vec![handler];
    }
    let prefix = format!("{handler}.");
    let first = symbols.partition_point(|symbol| symbol.id.as_str() < prefix.as_str());
    let inside = symbols[first..].iter().take_while(|symbol| symbol.id.as_str().starts_with(&prefix));
    let actions: Vec<SymbolId> =
        inside.filter(|symbol| symbol.owner_name() == "actions").map(|symbol| symbol.id.clone()).collect();
    if actions.is_empty() { vec![handler] } else { actions }
}
