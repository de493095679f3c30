//! Ties the code and the templates that name a route, as `{% url "cart" %}` and `cart_path` do, to that route.
//!
//! Invariant: a name belongs to the routes that are declared on its own line. If two places declare one name, the
//! nearer in the tree is meant, and neither if they are equally near.

use rustc_hash::{FxHashMap, FxHashSet};

use super::namespaces::NamedRoutes;
use super::requests::takes_method;
use super::{Answer, Found, Request, Thing, holder, how_of, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::base::ranking::keep_best;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::ANY_METHOD;
use crate::semantics::frameworks::markup::OWN_PAGE;
use crate::store::index::Index;
use crate::store::tables::WiringRow;

const CONFIDENCE: f64 = 0.9;

/// The routes must already be in `found`.
pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    let named_routes = NamedRoutes::new(index, rows, &found.generated_names, &found.things)?;
    let mut unnamed_at: FxHashMap<(&str, &str), Vec<&Thing>> = FxHashMap::default();
    let named: FxHashSet<&SymbolId> = named_routes.all().map(|route| &route.id).collect();
    for route in found.things.iter().filter(|thing| thing.label == Label::Route && !named.contains(&thing.id)) {
        unnamed_at.entry((route.file.as_str(), route.name.as_str())).or_default().push(route);
    }
    for request in
        of_kind(rows, Wire::Request).filter(|request| !request.target.is_empty() && request.target != OWN_PAGE)
    {
        let Some(routes) = named_routes.get(&request.target) else {
            found.requests.push(Request::new(request, Answer::Nothing));
            continue;
        };
        // A name stands for a path, so a form can post to the unnamed route beside the named one.
        let places = routes.iter().map(|route| (route.file.as_str(), route.name.as_str()));
        let beside = places.filter_map(|place| unnamed_at.get(&place)).flatten();
        let mut meant = meant_routes(request, routes);
        if meant.is_empty() || request.verb == ANY_METHOD {
            meant = meant_routes(request, &routes.iter().chain(beside).copied().collect::<Vec<_>>());
        }
        for route in &meant {
            let tie = Tie::new(holder(request), LinkKind::HttpCalls, route.id.clone());
            found.ties.push(Tie { confidence: CONFIDENCE, line: request.line, how: how_of(request).into(), ..tie });
        }
        let answer =
            meant.first().map_or(Answer::Ambiguous, |route| Answer::Route { id: route.id.clone(), is_sure: true });
        found.requests.push(Request::new(request, answer));
    }
    Ok(())
}

fn meant_routes<'t>(request: &WiringRow, routes: &[&'t Thing]) -> Vec<&'t Thing> {
    let nearness = |route: &Thing| (route.file == request.path, paths::shared_depth(&route.file, &request.path));
    let mut meant = routes.to_vec();
    meant.retain(|route| takes_method(route, request));
    keep_best(&mut meant, |route| nearness(route));
    if meant.iter().any(|route| route.file != meant[0].file) { Vec::new() } else { meant }
}
