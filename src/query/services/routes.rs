//! Each route with its whole path and its handler.

use super::references::{References, edges_of};
use super::routers::Routers;
use super::{Found, Thing, holder, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::{ANY_METHOD, http_method};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{SymbolRow, WiringRow};

const CLASS_METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    let routes = of_kind(rows, Wire::Route);
    if routes.clone().next().is_none() {
        return Ok(());
    }
    let edges = edges_of(index, rows)?;
    let references = References::new(&edges);
    let mut routers = Routers::new(rows, &references);
    let handlers: Vec<Option<SymbolId>> = routes.clone().map(|row| handler(row, &references)).collect();

    // A view that is a class answers with its methods.
    let methods_of = |class: &SymbolId| {
        CLASS_METHODS.map(|method| SymbolId::new(class.path(), &format!("{}.{method}", class.key())))
    };
    let classes = handlers.iter().flatten().filter(|id| id.name().starts_with(char::is_uppercase));
    let mut methods: Vec<SymbolId> = classes.flat_map(methods_of).collect();
    methods.sort_unstable();
    let methods = index.rows::<SymbolRow>(Keys::AnyOf(&methods.iter().map(SymbolId::as_str).collect::<Vec<_>>()))?;

    for (row, handler) in routes.zip(handlers) {
        let (framework, paths) = routers.paths_of(row);
        let own = handler.iter().flat_map(methods_of).filter(|id| crate::store::index::find(&methods, id).is_some());
        let own: Vec<_> = own.filter_map(|id| Some((http_method(id.name())?, id))).collect();
        let mut verbs = vec![&*row.verb];
        if framework == "flask" && row.verb == ANY_METHOD && !own.is_empty() {
            verbs = own.iter().map(|(verb, _)| *verb).collect();
        }
        for (verb, path) in verbs.into_iter().flat_map(|verb| paths.iter().map(move |path| (verb, path))) {
            let id = SymbolId::new(&row.path, &format!("{verb} {path}"));
            let answering = own.iter().filter(|(method, _)| [*method, ANY_METHOD].contains(&verb)).map(|(_, id)| id);
            found.ties.extend(
                handler.iter().chain(answering).map(|handler| Tie::new(handler.clone(), LinkKind::Handles, id.clone())),
            );
            found.things.push(Thing {
                verb: verb.into(),
                realm: framework.into(),
                ..Thing::new(Label::Route, id, path).at(row)
            });
        }
    }
    Ok(())
}

fn handler<'e>(route: &'e WiringRow, references: &References<'e>) -> Option<SymbolId> {
    if route.target_line == 0 {
        return Some(holder(route));
    }
    let default_export = || {
        references
            .on_line(&route.path, route.target_line)
            .iter()
            .copied()
            .find(|id| id.name() == "default")
            .filter(|_| !route.target.is_empty())
    };
    references.named(&route.path, route.target_line, &route.target).or_else(default_export).cloned()
}
