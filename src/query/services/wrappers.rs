//! Turns the calls of a project's own request functions, such as `api.post("/carts")`, into whole requests.
//!
//! A wrapper takes a URL and hands it to an HTTP client or to another wrapper. It may add a base, and fix the method.
//!
//! Invariant: a call reaches a wrapper only if its file has an edge to it, so a namesake elsewhere never counts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{holder, of_kind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Wire};
use crate::semantics::frameworks::{ANY_METHOD, UNKNOWN_PART};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ReverseEdgeRow, WiringRow};

/// A longer chain of wrappers is not followed.
const MAX_LAYERS: usize = 5;

/// For each file and name, the row of the wrapper that it calls, with all that inner wrappers add.
type Called = FxHashMap<(String, String), WiringRow>;

/// Every request of `rows`, whether it is sent directly or through wrappers.
pub(super) fn requests(index: &Index, rows: &[WiringRow]) -> Result<Vec<WiringRow>> {
    let called = called_wrappers(index, rows)?;
    let mut requests = Vec::new();
    for call in of_kind(rows, Wire::PassesUrl) {
        if let Some(wrapper) = called.get(&(call.path.to_string(), call.target.clone())) {
            let mut request = through(wrapper, call);
            if request.verb.is_empty() {
                request.verb = "GET".into();
            }
            requests.push(WiringRow { kind: Wire::Request, ..request });
        }
    }
    // A call such as `api.get(…)` is a request by its looks alone, but its wrapper says more.
    let wrapped: FxHashSet<(&str, u32)> = requests.iter().map(|row| (row.path.as_str(), row.line)).collect();
    let direct = of_kind(rows, Wire::Request).filter(|row| !wrapped.contains(&(row.path.as_str(), row.line)));
    let direct: Vec<WiringRow> = direct.cloned().collect();
    Ok([direct, requests].concat())
}

fn called_wrappers(index: &Index, rows: &[WiringRow]) -> Result<Called> {
    let mut called = Called::default();
    let mut known = FxHashSet::default();
    let mut layer: Vec<WiringRow> = of_kind(rows, Wire::Wrapper).filter(|row| row.target.is_empty()).cloned().collect();
    for _ in 0..MAX_LAYERS {
        let wrappers = by_symbol(layer, &mut known);
        let mut ids: Vec<&str> = wrappers.keys().map(SymbolId::as_str).collect();
        ids.sort_unstable();
        for edge in index.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))? {
            if edge.confidence >= DEFAULT_MIN_CONFIDENCE {
                let caller = (edge.src.path().to_owned(), edge.dst.name().to_owned());
                called.entry(caller).or_insert_with(|| wrappers[&edge.dst].clone());
            }
        }
        let calls_known =
            |row: &WiringRow| Some(through(called.get(&(row.path.to_string(), row.target.clone()))?, row));
        layer = of_kind(rows, Wire::Wrapper).filter_map(calls_known).collect();
    }
    Ok(called)
}

/// The wrappers that are not `known` yet. One that sends several methods may send any.
fn by_symbol(rows: Vec<WiringRow>, known: &mut FxHashSet<SymbolId>) -> FxHashMap<SymbolId, WiringRow> {
    let mut wrappers: FxHashMap<SymbolId, WiringRow> = FxHashMap::default();
    for row in rows.into_iter().filter(|row| !known.contains(&holder(row))) {
        let wrapper = wrappers.entry(holder(&row)).or_insert_with(|| row.clone());
        if wrapper.verb != row.verb {
            wrapper.verb = ANY_METHOD.into();
        }
    }
    known.extend(wrappers.keys().cloned());
    wrappers
}

/// What `call` comes to once `wrapper` has added its base and its method.
fn through(wrapper: &WiringRow, call: &WiringRow) -> WiringRow {
    let is_named = |verb: &str| !verb.is_empty() && verb != ANY_METHOD;
    let verb = if is_named(&wrapper.verb) && !is_named(&call.verb) { &wrapper.verb } else { &call.verb };
    let has_own_host = !call.owner.is_empty() && call.owner != UNKNOWN_PART;
    let (owner, name) = if has_own_host {
        (call.owner.clone(), call.name.clone())
    } else {
        // A wrapper that shows no base may still add one where it is not seen.
        let owner = if wrapper.owner.is_empty() && wrapper.name.is_empty() { UNKNOWN_PART } else { &wrapper.owner };
        (owner.to_owned(), format!("{}{}", wrapper.name.trim_end_matches('/'), call.name))
    };
    WiringRow { verb: verb.clone(), owner, name, target: String::new(), ..call.clone() }
}
