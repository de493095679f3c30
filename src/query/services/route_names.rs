//! Ties the code and the templates that name a route, as `{% url "cart" %}` and `cart_path` do, to that route.
//!
//! Invariant: a name belongs to the routes that are declared on its own line. If two places declare one name, the
//! nearer in the tree is meant, and neither if they are equally near.

use rustc_hash::FxHashMap;

use super::{Answer, Found, Request, Thing, holder, of_kind};
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::ANY_METHOD;
use crate::semantics::frameworks::markup::OWN_PAGE;
use crate::store::tables::WiringRow;

/// The `how` of such a tie.
pub const BY_NAME: &str = "name";
const CONFIDENCE: f64 = 0.9;

/// The routes must already be in `found`.
pub(super) fn add(rows: &[WiringRow], found: &mut Found) {
    let mut routes_on_line: FxHashMap<(&str, u32), Vec<&Thing>> = FxHashMap::default();
    for route in found.things.iter().filter(|thing| thing.label == Label::Route) {
        routes_on_line.entry((route.file.as_str(), route.line)).or_default().push(route);
    }
    let mut routes_named: FxHashMap<&str, Vec<&Thing>> = FxHashMap::default();
    for naming in of_kind(rows, Wire::RouteName) {
        let on_line = routes_on_line.get(&(naming.path.as_str(), naming.line)).into_iter().flatten();
        // One line of Rails's `resources` declares several routes, so a row can say which path it names.
        let named = on_line.filter(|route| route.name.ends_with(&naming.target));
        let named = named.filter(|route| naming.verb.is_empty() || naming.verb.contains(&route.verb));
        routes_named.entry(&naming.name).or_default().extend(named);
    }

    for request in
        of_kind(rows, Wire::Request).filter(|request| !request.target.is_empty() && request.target != OWN_PAGE)
    {
        // A namespace, as in Django's `shop:cart`, is given where the routes are included and not where they are named.
        let last_part = request.target.rsplit(':').next().unwrap_or_default();
        let Some(routes) = routes_named.get(request.target.as_str()).or(routes_named.get(last_part)) else {
            found.requests.push(Request::new(request, Answer::Nothing));
            continue;
        };
        let meant = meant_routes(request, routes);
        for route in &meant {
            let tie = Tie::new(holder(request), LinkKind::HttpCalls, route.id.clone());
            found.ties.push(Tie { confidence: CONFIDENCE, line: request.line, how: BY_NAME.into(), ..tie });
        }
        let answer =
            meant.first().map_or(Answer::Ambiguous, |route| Answer::Route { id: route.id.clone(), is_sure: true });
        found.requests.push(Request::new(request, answer));
    }
}

fn meant_routes<'t>(request: &WiringRow, routes: &[&'t Thing]) -> Vec<&'t Thing> {
    let nearness = |route: &Thing| paths::shared_depth(&route.file, &request.path);
    let mut meant = routes.to_vec();
    meant.retain(|route| route.verb == request.verb || route.verb == ANY_METHOD || request.verb == ANY_METHOD);
    let nearest = meant.iter().map(|route| nearness(route)).max();
    meant.retain(|route| Some(nearness(route)) == nearest);
    if meant.iter().any(|route| route.file != meant[0].file) { Vec::new() } else { meant }
}
