//! Who calls a symbol, and on which lines.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::base::paths;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, ReverseEdgeRow, UnresolvedRow};

const MAX_BASES: usize = 8;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Caller {
    pub symbol_id: SymbolId,
    pub lines: Vec<u32>,
    pub confidence: f64,
}

/// One page of callers, with tests last, and how many there are in all.
pub fn callers(
    index: &Index,
    id: &str,
    min_confidence: f64,
    page: std::ops::Range<usize>,
) -> Result<(Vec<Caller>, usize)> {
    let mut incoming = index.rows::<ReverseEdgeRow>(Keys::Exact(id))?;
    incoming.retain(|edge| edge.kind == EdgeKind::Call && edge.confidence >= min_confidence);
    incoming.sort_by_cached_key(|edge| (paths::is_test(edge.src.path()), edge.src.clone()));
    let total = incoming.len();
    let shown: Vec<ReverseEdgeRow> = incoming.into_iter().take(page.end).skip(page.start).collect();

    let mut lines = call_lines(index, id, shown.iter().map(|edge| edge.src.as_str()))?;
    let with_lines = |edge: ReverseEdgeRow| Caller {
        lines: lines.remove(&edge.src).unwrap_or_default(),
        symbol_id: edge.src,
        confidence: edge.confidence,
    };
    Ok((shown.into_iter().map(with_lines).collect(), total))
}

/// The methods that `id` overrides, directly or not, that have callers, with how many. Those calls may reach it.
pub fn called_through(index: &Index, id: &SymbolId) -> Result<Vec<(SymbolId, usize)>> {
    let (mut found, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![id.to_owned()]);
    while let Some(method) = pending.pop().filter(|_| seen.len() < MAX_BASES) {
        for edge in index.rows::<EdgeRow>(Keys::Exact(&method))? {
            if edge.kind == EdgeKind::Overrides && seen.insert(edge.dst.clone()) {
                let (_, total) = callers(index, &edge.dst, DEFAULT_MIN_CONFIDENCE, 0..0)?;
                found.extend((total > 0).then(|| (edge.dst.clone(), total)));
                pending.push(edge.dst);
            }
        }
    }
    Ok(found)
}

/// By caller, the lines on which it calls `id`.
pub fn call_lines<'a>(
    index: &Index,
    id: &str,
    callers: impl Iterator<Item = &'a str>,
) -> Result<BTreeMap<SymbolId, Vec<u32>>> {
    let mut callers: Vec<&str> = callers.collect();
    callers.sort_unstable();
    let edges = index.rows::<EdgeRow>(Keys::AnyOf(&callers))?.into_iter();
    Ok(edges.filter(|edge| edge.dst == id && edge.kind == EdgeKind::Call).map(|edge| (edge.src, edge.lines)).collect())
}

/// How many calls of this name, anywhere, have no known target.
pub fn unresolved_calls(index: &Index, name: &str) -> Result<usize> {
    Ok(index.rows::<UnresolvedRow>(Keys::Exact(name))?.iter().map(|row| row.calls as usize).sum())
}
