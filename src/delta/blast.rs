//! The blast radius: dependents of the changes, found best first until a budget is spent.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{Aspect, Change, ChangeKind};
use crate::error::Result;
use crate::index::Index;
use crate::model::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::store::Keys;
use crate::store::tables::ReverseEdgeRow;
use crate::{paths, text};

/// What each further step from a change multiplies the score by.
const DECAY: f64 = 0.6;
/// Tests fail loudly by themselves, so other dependents deserve the reviewer's eye first.
const TEST_WEIGHT: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Budget {
    pub max_cards: usize,
    pub max_tokens: usize,
    pub max_depth: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Dependent {
    /// The symbol's id.
    pub symbol: String,
    /// How many edges lie between it and a change.
    pub distance: usize,
    /// 0 to 1, from the kind of change, the edges' kinds and confidence, and the distance.
    pub score: f64,
    /// The ids that it depends through, nearest first; the last is a changed symbol.
    pub via: Vec<String>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::enum_variant_names, reason = "they are the names of the flags")]
pub enum Limit {
    MaxCards,
    MaxTokens,
    MaxDepth,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Governor {
    /// Whether a budget left dependents out.
    pub truncated: bool,
    /// Dependents that were seen and left out. More may lie behind them.
    pub omitted: usize,
    /// The budget that did it.
    pub stopped_by: Option<Limit>,
}

/// Ordered by score, then by what makes the order the same on every run.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    millionths: u32,
    rest: Reverse<(usize, String, Vec<String>)>,
}

fn severity(change: &Change) -> f64 {
    let has = |aspect| change.aspects.contains(&aspect);
    match change.change {
        ChangeKind::Removed => 1.0,
        _ if has(Aspect::Signature) || has(Aspect::Visibility) => 0.9,
        _ if has(Aspect::Body) => 0.6,
        // An unchanged caller can come to mean a new symbol, such as an override.
        ChangeKind::Added => 0.5,
        ChangeKind::Modified => 0.0,
    }
}

fn weight(edge: &ReverseEdgeRow) -> f64 {
    let of_kind = match edge.kind {
        EdgeKind::Call | EdgeKind::Extends | EdgeKind::Implements => 1.0,
        EdgeKind::Overrides | EdgeKind::Reference => 0.8,
        EdgeKind::Type => 0.6,
        EdgeKind::Import => 0.3,
    };
    let is_test = paths::is_test(edge.src.split(':').next().unwrap_or(""));
    of_kind * edge.confidence * if is_test { TEST_WEIGHT } else { 1.0 }
}

struct Search<'a> {
    /// The changes, and the dependents that are already listed.
    settled: FxHashSet<String>,
    queue: BinaryHeap<Candidate>,
    too_deep: BTreeSet<String>,
    budget: &'a Budget,
}

impl Search<'_> {
    /// `via` is the path from the edge's target back to a change.
    fn offer(&mut self, edge: ReverseEdgeRow, score: f64, via: &[String]) {
        if edge.confidence < DEFAULT_MIN_CONFIDENCE || self.settled.contains(&edge.src) {
            return;
        }
        if via.len() >= self.budget.max_depth {
            self.too_deep.insert(edge.src);
            return;
        }
        let millionths = (score * weight(&edge) * 1e6) as u32;
        let via: Vec<String> = std::iter::once(edge.dst).chain(via.iter().cloned()).collect();
        self.queue.push(Candidate { millionths, rest: Reverse((via.len(), edge.src, via)) });
    }
}

pub fn radius(base: &Index, head: &Index, changes: &[Change], budget: Budget) -> Result<(Vec<Dependent>, Governor)> {
    let mut seeds: Vec<(&str, f64)> = changes.iter().map(|c| (&*c.symbol, severity(c))).filter(|s| s.1 > 0.0).collect();
    seeds.sort_by_key(|(id, _)| *id);
    let ids: Vec<&str> = seeds.iter().map(|(id, _)| *id).collect();
    let settled = ids.iter().map(|id| (*id).to_owned()).collect();
    let mut search = Search { settled, queue: BinaryHeap::new(), too_deep: BTreeSet::new(), budget: &budget };
    // Only the base knows who used a removed symbol.
    for index in [base, head] {
        for edge in index.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))? {
            let score = ids.binary_search(&edge.dst.as_str()).map_or(0.0, |at| seeds[at].1);
            search.offer(edge, score, &[]);
        }
    }

    let (mut dependents, mut tokens, mut stopped_by) = (Vec::<Dependent>::new(), 0, None);
    while let Some(candidate) = search.queue.pop() {
        let Reverse((distance, symbol, via)) = &candidate.rest;
        if search.settled.contains(symbol) {
            continue;
        }
        tokens += text::tokens(symbol) + via.iter().map(|id| text::tokens(id)).sum::<usize>();
        if dependents.len() == budget.max_cards || tokens > budget.max_tokens {
            stopped_by = Some(if dependents.len() == budget.max_cards { Limit::MaxCards } else { Limit::MaxTokens });
            search.queue.push(candidate);
            break;
        }
        search.settled.insert(symbol.clone());
        let score = f64::from(candidate.millionths) / 1e6;
        // Importing a file is no use of what its top level uses.
        for edge in head.rows::<ReverseEdgeRow>(Keys::Exact(symbol))?.into_iter().filter(|e| e.kind != EdgeKind::Import)
        {
            search.offer(edge, score * DECAY, via);
        }
        let score = (score * 1000.0).round() / 1000.0;
        dependents.push(Dependent { symbol: symbol.clone(), distance: *distance, score, via: via.clone() });
    }

    let mut omitted = search.too_deep;
    omitted.extend(search.queue.into_iter().map(|candidate| candidate.rest.0.1));
    omitted.retain(|symbol| !search.settled.contains(symbol));
    let stopped_by = stopped_by.or((!omitted.is_empty()).then_some(Limit::MaxDepth));
    Ok((dependents, Governor { truncated: stopped_by.is_some(), omitted: omitted.len(), stopped_by }))
}
