//! Finds who calls a symbol, and on which lines.
//!
//! Invariant: callers are counted from `reverse_edges`, which has no lines. Lines are read from `edges`, and only for
//! the callers that are shown.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::base::paths;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, ReverseEdgeRow};

/// The search for overridden methods ends once it has met this many.
const MAX_BASES: usize = 8;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Caller {
    pub symbol_id: SymbolId,
    pub lines: Vec<u32>,
    pub confidence: f64,
}

/// One page of callers, with tests last, and how many there are in all.
pub fn callers(index: &Index, id: &str, min_confidence: f64, page: Range<usize>) -> Result<(Vec<Caller>, usize)> {
    let mut calls = incoming_calls(index, id, min_confidence)?;
    calls.sort_by_cached_key(|call| (paths::is_test(call.src.path()), call.src.clone()));
    let total = calls.len();
    let shown: Vec<ReverseEdgeRow> = calls.into_iter().take(page.end).skip(page.start).collect();

    let mut lines_by_caller = call_lines(index, id, shown.iter().map(|call| call.src.as_str()))?;
    let mut callers = Vec::new();
    for call in shown {
        let lines = lines_by_caller.remove(&call.src).unwrap_or_default();
        callers.push(Caller { symbol_id: call.src, lines, confidence: call.confidence });
    }
    Ok((callers, total))
}

fn incoming_calls(index: &Index, id: &str, min_confidence: f64) -> Result<Vec<ReverseEdgeRow>> {
    let mut edges = index.rows::<ReverseEdgeRow>(Keys::Exact(id))?;
    edges.retain(|edge| is_call(edge.kind, &edge.src, &edge.dst) && edge.confidence >= min_confidence);
    edges.dedup_by(|later, earlier| later.src == earlier.src);
    Ok(edges)
}

/// A function counts as the caller of the callbacks that it declares and hands over, since they have no other.
pub fn is_call(kind: EdgeKind, src: &SymbolId, dst: &SymbolId) -> bool {
    kind == EdgeKind::Call || (kind == EdgeKind::Callback && dst.is_inside(src))
}

/// The methods that `id` overrides, directly or not, each with its number of callers. Their calls may reach `id`.
/// A method that has no callers is left out.
pub fn called_through(index: &Index, id: &SymbolId) -> Result<Vec<(SymbolId, usize)>> {
    let mut called_bases = Vec::new();
    let mut seen = BTreeSet::new();
    let mut pending = vec![id.clone()];
    while seen.len() < MAX_BASES
        && let Some(method) = pending.pop()
    {
        for edge in index.rows::<EdgeRow>(Keys::Exact(&method))? {
            if edge.kind != EdgeKind::Overrides || !seen.insert(edge.dst.clone()) {
                continue;
            }
            let base = edge.dst;
            let caller_count = incoming_calls(index, &base, DEFAULT_MIN_CONFIDENCE)?.len();
            if caller_count > 0 {
                called_bases.push((base.clone(), caller_count));
            }
            pending.push(base);
        }
    }
    Ok(called_bases)
}

/// For each of `callers`, the lines on which it calls `id`.
pub fn call_lines<'a>(
    index: &Index,
    id: &str,
    callers: impl Iterator<Item = &'a str>,
) -> Result<BTreeMap<SymbolId, Vec<u32>>> {
    let mut callers: Vec<&str> = callers.collect();
    callers.sort_unstable();
    let edges = index.rows::<EdgeRow>(Keys::AnyOf(&callers))?;
    let calls = edges.into_iter().filter(|edge| edge.dst == id && is_call(edge.kind, &edge.src, &edge.dst));
    let mut lines_by_caller = BTreeMap::<SymbolId, Vec<u32>>::new();
    for call in calls {
        let lines = lines_by_caller.entry(call.src).or_default();
        lines.extend(call.lines);
        lines.sort_unstable();
        lines.dedup();
    }
    Ok(lines_by_caller)
}

/// How many symbols use `id` as a value, such as a callback, and do not call it.
pub fn other_users(index: &Index, id: &str) -> Result<usize> {
    let mut edges = index.rows::<ReverseEdgeRow>(Keys::Exact(id))?;
    edges.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    let callers: BTreeSet<&SymbolId> =
        edges.iter().filter(|edge| is_call(edge.kind, &edge.src, &edge.dst)).map(|edge| &edge.src).collect();
    let users: BTreeSet<&SymbolId> =
        edges.iter().filter(|edge| edge.kind.is_use_as_value()).map(|edge| &edge.src).collect();
    Ok(users.difference(&callers).count())
}
