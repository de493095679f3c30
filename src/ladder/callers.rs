//! Who calls a symbol, and on which lines.

use serde::Serialize;

use crate::error::Result;
use crate::index::Index;
use crate::model::{EdgeKind, split_id};
use crate::paths;
use crate::store::Keys;
use crate::store::tables::{EdgeRow, ReverseEdgeRow};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Caller {
    pub symbol_id: String,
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
    incoming.sort_by_cached_key(|edge| (paths::is_test(split_id(&edge.src).0), edge.src.clone()));
    let total = incoming.len();
    let shown: Vec<ReverseEdgeRow> = incoming.into_iter().take(page.end).skip(page.start).collect();

    let mut sources: Vec<&str> = shown.iter().map(|edge| edge.src.as_str()).collect();
    sources.sort_unstable();
    let mut calls = index.rows::<EdgeRow>(Keys::AnyOf(&sources))?;
    calls.retain(|edge| edge.dst == id && edge.kind == EdgeKind::Call);
    let with_lines = |edge: ReverseEdgeRow| Caller {
        lines: crate::index::find(&calls, &edge.src).map(|call| call.lines.clone()).unwrap_or_default(),
        symbol_id: edge.src,
        confidence: edge.confidence,
    };
    Ok((shown.into_iter().map(with_lines).collect(), total))
}
