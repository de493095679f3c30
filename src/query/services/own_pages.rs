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
use crate::store::tables::{ReverseEdgeRow, SymbolRow, WiringRow};

const CONFIDENCE: f64 = 0.8;
const MAX_CALLS: usize = 3;
/// A form that more pages than this show belongs to each template that includes it.
const MAX_PAGES: usize = 16;
/// A form that more templates than this include is not followed.
const MAX_INCLUDERS: usize = 200;
/// The attribute by which a view that is a class names a template of its own.
const OWN_TEMPLATE: &str = "template_name";

/// The routes of each handler.
type Handled<'t> = FxHashMap<SymbolId, Vec<&'t Thing>>;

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
    let mut handled = Handled::default();
    for tie in found.ties.iter().filter(|tie| tie.kind == LinkKind::Handles) {
        handled.entry(tie.from.clone()).or_default().extend(routes.get(&tie.to));
    }

    for form in forms {
        for (sender, line, page) in senders(index, form, &handled)? {
            let at_same_path = routes_at[&place_of(page)].iter();
            for route in at_same_path.filter(|route| route.verb == form.verb || route.verb == ANY_METHOD) {
                let tie = Tie::new(sender.clone(), LinkKind::HttpCalls, route.id.clone());
                found.ties.push(Tie { confidence: CONFIDENCE, line, ..tie });
            }
        }
    }
    Ok(())
}

/// A page and the route that takes its form are declared in one folder, though SvelteKit has them in two files.
fn place_of(route: &Thing) -> (&str, &str) {
    (paths::parent(&route.file), &route.name)
}

/// The templates that send the form, each with a line and a page that shows it.
fn senders<'t>(index: &Index, form: &WiringRow, handled: &Handled<'t>) -> Result<Vec<(SymbolId, u32, &'t Thing)>> {
    let template = holder(form);
    if let Some(pages) = pages_showing(index, template.clone(), handled)? {
        return Ok(pages.into_iter().map(|page| (template.clone(), form.line, page)).collect());
    }
    let mut includers = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&[template.as_str()]))?;
    includers.retain(|edge| is_sure(edge, EdgeKind::Call) && edge.src.is_top_level());
    let mut senders = Vec::new();
    if includers.len() <= MAX_INCLUDERS {
        for includer in includers {
            let pages = pages_showing(index, includer.src.clone(), handled)?.unwrap_or_default();
            senders.extend(pages.into_iter().map(|page| (includer.src.clone(), 1, page)));
        }
    }
    Ok(senders)
}

fn is_sure(edge: &ReverseEdgeRow, kind: EdgeKind) -> bool {
    edge.kind == kind && edge.confidence >= DEFAULT_MIN_CONFIDENCE
}

/// The subclasses among `edges` that name no template of their own, and so show that of their base.
fn heirs_of_template(index: &Index, edges: &[ReverseEdgeRow]) -> Result<Vec<SymbolId>> {
    let mut heirs = Vec::new();
    for edge in edges.iter().filter(|edge| is_sure(edge, EdgeKind::Extends)).take(MAX_INCLUDERS) {
        let setting = SymbolId::new(edge.src.path(), &format!("{}.{OWN_TEMPLATE}", edge.src.key()));
        if index.row::<SymbolRow>(&setting)?.is_none() {
            heirs.push(edge.src.clone());
        }
    }
    Ok(heirs)
}

/// It gives `None` if there are too many.
fn pages_showing<'t>(index: &Index, template: SymbolId, handled: &Handled<'t>) -> Result<Option<Vec<&'t Thing>>> {
    let mut pages = Vec::new();
    let mut seen = FxHashSet::default();
    let mut newest = vec![template];
    for _ in 0..=MAX_CALLS {
        let mut others = 0;
        for symbol in &newest {
            match handled.get(symbol) {
                Some(routes) => pages.extend(routes),
                None => others += 1,
            }
        }
        if pages.len().max(others) > MAX_PAGES {
            return Ok(None);
        }
        let mut ids: Vec<&str> = newest.iter().map(SymbolId::as_str).collect();
        ids.sort_unstable();
        let mut edges = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?;
        let heirs = heirs_of_template(index, &edges)?;
        edges.retain(|edge| is_sure(edge, EdgeKind::Call) && !handled.contains_key(&edge.dst));
        let callers = edges.into_iter().map(|edge| edge.src).chain(heirs);
        newest = callers.filter(|caller| !paths::is_test(caller.path()) && seen.insert(caller.clone())).collect();
    }
    Ok(Some(pages))
}
