//! Ties a form without an action to the routes that take it, which have the path of the page that shows it.
//!
//! Invariant: the pages are those whose handlers render the form's template, within a few calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Found, Thing, holder, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Wire};
use crate::base::paths;
use crate::query::relations::{Label, LinkKind, Tie};
use crate::semantics::frameworks::ANY_METHOD;
use crate::semantics::frameworks::markup::OWN_PAGE;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ReverseEdgeRow, WiringRow};

const CONFIDENCE: f64 = 0.8;
const MAX_CALLS: usize = 3;
/// A form that more pages than this show, such as one in a layout, is not followed.
const MAX_PAGES: usize = 16;

/// The routes and their handlers must already be in `found`.
pub(super) fn add(index: &Index, rows: &[WiringRow], found: &mut Found) -> Result<()> {
    let forms: Vec<&WiringRow> = of_kind(rows, Wire::Request).filter(|request| request.target == OWN_PAGE).collect();
    if forms.is_empty() {
        return Ok(());
    }
    let mut routes: FxHashMap<&SymbolId, &Thing> = FxHashMap::default();
    let mut routes_at: FxHashMap<(&str, &str), Vec<&Thing>> = FxHashMap::default();
    for route in found.things.iter().filter(|thing| thing.label == Label::Route) {
        routes.insert(&route.id, route);
        routes_at.entry(place_of(route)).or_default().push(route);
    }
    let mut handled: FxHashMap<SymbolId, Vec<&Thing>> = FxHashMap::default();
    for tie in found.ties.iter().filter(|tie| tie.kind == LinkKind::Handles) {
        handled.entry(tie.from.clone()).or_default().extend(routes.get(&tie.to));
    }

    for form in forms {
        for page in pages_showing(index, holder(form), &handled)? {
            let at_same_path = routes_at[&place_of(page)].iter();
            for route in at_same_path.filter(|route| route.verb == form.verb || route.verb == ANY_METHOD) {
                let tie = Tie::new(holder(form), LinkKind::HttpCalls, route.id.clone());
                found.ties.push(Tie { confidence: CONFIDENCE, line: form.line, ..tie });
            }
        }
    }
    Ok(())
}

/// A page and the route that takes its form are declared in one folder, though SvelteKit has them in two files.
fn place_of(route: &Thing) -> (&str, &str) {
    (paths::parent(&route.file), &route.name)
}

fn pages_showing<'t>(
    index: &Index,
    template: SymbolId,
    handled: &FxHashMap<SymbolId, Vec<&'t Thing>>,
) -> Result<Vec<&'t Thing>> {
    let mut pages = Vec::new();
    let mut seen = FxHashSet::default();
    let mut newest = vec![template];
    for _ in 0..=MAX_CALLS {
        let mut others = Vec::new();
        for symbol in &newest {
            match handled.get(symbol) {
                Some(routes) => pages.extend(routes),
                None => others.push(symbol.as_str()),
            }
        }
        if pages.len().max(others.len()) > MAX_PAGES {
            return Ok(Vec::new());
        }
        others.sort_unstable();
        let mut edges = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&others))?;
        edges.retain(|edge| edge.kind == EdgeKind::Call && edge.confidence >= DEFAULT_MIN_CONFIDENCE);
        let callers = edges.into_iter().map(|edge| edge.src);
        newest = callers.filter(|caller| !paths::is_test(caller.path()) && seen.insert(caller.clone())).collect();
    }
    Ok(pages)
}
