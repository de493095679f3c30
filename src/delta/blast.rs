//! The blast radius: dependents of the changes, found best first until a budget is spent.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{Aspect, Change, ChangeKind, Diff};
use super::services::{Seed, Side};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Kind};
use crate::base::{paths, text};
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{EdgeRow, ReverseEdgeRow};

/// What each further step from a change multiplies the score by.
const DECAY: f64 = 0.6;
/// Tests have a list of their own, and fail loudly by themselves.
const TEST_WEIGHT: f64 = 0.25;
/// A call through a base class may as well reach another override.
const DISPATCH_WEIGHT: f64 = 0.7;
/// For a route, variable or resource that came, went or changed.
const SERVICE_SEVERITY: f64 = 0.8;
/// The part of a score that a dependent's own fan-in decides, and the fan-in that earns all of it.
const FAN_IN_SHARE: f64 = 0.15;
const FULL_FAN_IN: f64 = 100.0;

#[derive(Clone, Copy)]
pub struct Budget {
    pub max_cards: usize,
    pub max_tokens: usize,
    pub max_depth: usize,
}

impl Budget {
    pub const DEFAULT: Self = Self { max_cards: 30, max_tokens: 4000, max_depth: 3 };
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dependent {
    /// The symbol's id.
    pub symbol: SymbolId,
    /// How many edges lie between it and a change.
    pub distance: usize,
    /// 0 to 1, from the kind of change, the edges' kinds and confidence, the distance and the fan-in.
    pub score: f64,
    /// How many edges lead to it.
    pub fan_in: usize,
    /// The ids that it depends through, nearest first; the last is a changed symbol, route, variable, resource or file.
    pub via: Vec<SymbolId>,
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

/// Ordered by priority, then by what makes the order the same on every run.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// In millionths: the score, less what the same change has had of the budget already.
    priority: u32,
    rest: Reverse<(usize, SymbolId, Vec<SymbolId>)>,
    score: u32,
    /// The position of the change among the seeds, and how many of its dependents were listed then.
    seed: usize,
    listed: usize,
}

fn severity(change: &Change) -> f64 {
    match change.change {
        ChangeKind::Removed => 1.0,
        _ if change.has(Aspect::Signature) || change.has(Aspect::Visibility) => 0.9,
        ChangeKind::Renamed | ChangeKind::Moved => 0.8,
        _ if change.has(Aspect::Body) => 0.6,
        // An unchanged caller can come to mean a new symbol, such as an override.
        _ => 0.5,
    }
}

fn weight(edge: &ReverseEdgeRow) -> f64 {
    let of_kind = match edge.kind {
        EdgeKind::Call | EdgeKind::Extends | EdgeKind::Implements => 1.0,
        EdgeKind::Overrides | EdgeKind::Reference => 0.8,
        EdgeKind::Type => 0.6,
        EdgeKind::Import => 0.3,
    };
    of_kind * edge.confidence * if paths::is_test(edge.src.path()) { TEST_WEIGHT } else { 1.0 }
}

struct Search<'a> {
    head: &'a Index,
    budget: Budget,
    /// The changes, and the dependents that are already listed.
    settled: FxHashSet<SymbolId>,
    seen: FxHashSet<SymbolId>,
    queue: BinaryHeap<Candidate>,
    /// By seed.
    listed: Vec<usize>,
}

impl Search<'_> {
    /// Each dependent that a change already has makes its next one wait, so that a hub leaves room for the rest.
    fn push(&mut self, mut candidate: Candidate) {
        candidate.listed = self.listed[candidate.seed];
        candidate.priority = candidate.score / (1 + candidate.listed as u32);
        self.queue.push(candidate);
    }

    /// `via` starts with the target of `edges`. No more of them are queued than could be listed.
    fn offer(&mut self, mut edges: Vec<ReverseEdgeRow>, score: f64, via: &[SymbolId], seed: usize) {
        edges.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE && !self.settled.contains(&edge.src));
        edges.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        self.seen.extend(edges.iter().map(|edge| edge.src.clone()));
        let room = if via.len() > self.budget.max_depth {
            0
        } else {
            self.budget.max_cards.saturating_mul(2).saturating_add(1)
        };
        for edge in edges.into_iter().take(room) {
            let score = (score * weight(&edge) * 1e6) as u32;
            self.push(Candidate {
                priority: 0,
                rest: Reverse((via.len(), edge.src, via.to_vec())),
                score,
                seed,
                listed: 0,
            });
        }
    }

    /// Offers the callers of the declarations that `overriding` lead to.
    fn offer_dispatch(&mut self, overriding: &[EdgeRow], score: f64, via: &[SymbolId], seed: usize) -> Result<()> {
        for edge in overriding.iter().filter(|edge| edge.kind == EdgeKind::Overrides) {
            let mut callers = self.head.rows::<ReverseEdgeRow>(Keys::Exact(&edge.dst))?;
            // Another override that calls `super` does not reach this one.
            let siblings: FxHashSet<SymbolId> =
                callers.iter().filter(|e| e.kind == EdgeKind::Overrides).map(|e| e.src.clone()).collect();
            callers.retain(|caller| !siblings.contains(&caller.src));
            self.offer(callers, score * DISPATCH_WEIGHT, &[std::slice::from_ref(&edge.dst), via].concat(), seed);
        }
        Ok(())
    }
}

pub fn radius(
    base: &Index,
    side: &Side,
    diff: &Diff,
    services: &[Seed],
    budget: Budget,
) -> Result<(Vec<Dependent>, Governor)> {
    let head = side.index;
    let seeds: Vec<&Change> = diff.changes.iter().filter(|change| change.affects_users()).collect();
    let settled = seeds.iter().map(|change| &change.symbol).chain(services.iter().map(|(id, _)| id)).cloned().collect();
    let mut search = Search {
        head,
        budget,
        settled,
        seen: FxHashSet::default(),
        queue: BinaryHeap::new(),
        listed: vec![0; seeds.len() + services.len()],
    };
    let mut ids: Vec<&str> =
        seeds.iter().flat_map(|change| change.from.iter().chain([&change.symbol])).map(SymbolId::as_str).collect();
    ids.sort_unstable();
    // Only the base knows who used a removed symbol.
    let (old, new) = (base.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?, head.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?);
    let outgoing = head.rows::<EdgeRow>(Keys::AnyOf(&ids))?;
    for (seed, change) in seeds.iter().enumerate() {
        let at_head = |edge: &ReverseEdgeRow| ReverseEdgeRow {
            src: diff.new_ids.get(&edge.src).unwrap_or(&edge.src).clone(),
            ..edge.clone()
        };
        let mut edges: Vec<_> =
            run_of(&old, change.from.as_ref().unwrap_or(&change.symbol)).iter().map(at_head).collect();
        // The top level of a deleted file is no change, and no dependent either.
        let mut gone = Vec::new();
        for top_level in
            edges.iter().filter(|edge| edge.src.ends_with(':') && !run_of(&new, &change.symbol).contains(edge))
        {
            gone.extend(
                head.row::<crate::store::tables::SymbolRow>(&top_level.src)?.is_none().then(|| top_level.src.clone()),
            );
        }
        edges.retain(|edge| !gone.contains(&edge.src) && !run_of(&new, &change.symbol).contains(edge));
        edges.extend_from_slice(run_of(&new, &change.symbol));
        edges.extend(side.dependents(&change.symbol, &edges)?);
        // An override does not run the body that it replaces.
        edges.retain(|edge| edge.kind != EdgeKind::Overrides || change.aspects != [Aspect::Body]);
        let via = std::slice::from_ref(&change.symbol);
        search.offer(edges, severity(change), via, seed);
        if change.kind == Kind::Method {
            search.offer_dispatch(run_of(&outgoing, &change.symbol), severity(change), via, seed)?;
        }
    }
    for ((id, users), seed) in services.iter().zip(seeds.len()..) {
        search.offer(users.clone(), SERVICE_SEVERITY, std::slice::from_ref(id), seed);
    }

    let (mut dependents, mut tokens, mut stopped_by) = (Vec::<Dependent>::new(), 0, None);
    while let Some(candidate) = search.queue.pop() {
        if search.settled.contains(&candidate.rest.0.1) {
            continue;
        }
        if candidate.listed != search.listed[candidate.seed] {
            search.push(candidate);
            continue;
        }
        let Candidate { rest: Reverse((distance, symbol, via)), score, seed, .. } = candidate;
        tokens += via.iter().chain([&symbol]).map(|id| text::tokens(id)).sum::<usize>();
        if dependents.len() == budget.max_cards || tokens > budget.max_tokens {
            stopped_by = Some(if dependents.len() == budget.max_cards { Limit::MaxCards } else { Limit::MaxTokens });
            break;
        }
        search.settled.insert(symbol.clone());
        search.listed[seed] += 1;
        let (score, onward) = (f64::from(score) / 1e6, [std::slice::from_ref(&symbol), &via].concat());
        let mut edges = head.rows::<ReverseEdgeRow>(Keys::Exact(&symbol))?;
        let fan_in = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE).count();
        // To import or override a dependent is not to run it.
        edges.retain(|edge| !matches!(edge.kind, EdgeKind::Import | EdgeKind::Overrides));
        edges.extend(side.dependents(&symbol, &edges)?);
        search.offer(edges, score * DECAY, &onward, seed);
        if symbol.key().contains('.') {
            search.offer_dispatch(&head.rows(Keys::Exact(&symbol))?, score * DECAY, &onward, seed)?;
        }
        let reach = ((fan_in as f64).ln_1p() / FULL_FAN_IN.ln_1p()).min(1.0);
        let score = (score * (1.0 - FAN_IN_SHARE + FAN_IN_SHARE * reach) * 1000.0).round() / 1000.0;
        dependents.push(Dependent { symbol, distance, score, fan_in, via });
    }
    dependents.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.symbol.cmp(&b.symbol)));

    let omitted = search.seen.difference(&search.settled).count();
    let stopped_by = stopped_by.or((omitted > 0).then_some(Limit::MaxDepth));
    Ok((dependents, Governor { truncated: stopped_by.is_some(), omitted, stopped_by }))
}
