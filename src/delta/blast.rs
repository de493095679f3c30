//! Finds the blast radius: the unchanged symbols that depend on the changes, best first, until a budget is spent.
//!
//! The search starts from seeds, which are the changed symbols, routes, variables and resources.
//!
//! Invariant: candidates are in a total order, so the same two indexes give the same list on every run. Whatever
//! was seen and not listed is counted in the [`Governor`].

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::slice;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::Comparison;
use super::changes::{Aspect, Change, ChangeKind};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Kind};
use crate::base::{paths, text};
use crate::store::Keys;
use crate::store::index::run_of;
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow};

/// What each further step from a change multiplies the score by.
const DECAY: f64 = 0.6;
/// Tests count for little, because they have a list of their own and fail loudly by themselves.
const TEST_WEIGHT: f64 = 0.25;
/// A call through a base class counts for less, because it may as well reach another override.
const DISPATCH_WEIGHT: f64 = 0.7;
/// The severity of a changed body. A changed field is that much to the users of its type.
const BODY_SEVERITY: f64 = 0.6;
/// The severity of a route, variable or resource that came, went or changed.
const SERVICE_SEVERITY: f64 = 0.8;
/// The part of a score that a dependent's own fan-in decides.
const FAN_IN_SHARE: f64 = 0.15;
/// The fan-in that earns all of that part.
const FULL_FAN_IN: f64 = 100.0;
/// Scores in the queue are whole numbers of millionths, because floats have no total order.
const SCORE_SCALE: f64 = 1e6;

/// How much the blast radius may list.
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
    /// How many symbols use it.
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

pub struct Radius {
    /// The most exposed come first.
    pub dependents: Vec<Dependent>,
    pub governor: Governor,
}

pub fn radius(comparison: &Comparison, budget: Budget) -> Result<Radius> {
    let changes: Vec<&Change> = comparison.diff.affecting_users().collect();
    let _phase = tracing::info_span!("blast", changes = changes.len()).entered();
    let services = &comparison.services.seeds;

    let mut settled: FxHashSet<SymbolId> = changes.iter().map(|change| change.symbol.clone()).collect();
    settled.extend(services.iter().map(|service| service.id.clone()));
    let mut search = Search {
        comparison,
        budget,
        settled,
        seen: FxHashSet::default(),
        queue: BinaryHeap::new(),
        listed_by_seed: vec![0; changes.len() + services.len()],
    };
    search.offer_users_of_changes(&changes)?;
    for (position, service) in services.iter().enumerate() {
        let source =
            Source { score: SERVICE_SEVERITY, via: slice::from_ref(&service.id), seed: changes.len() + position };
        search.offer(service.users.clone(), source);
    }
    search.list_dependents()
}

/// A dependent that waits to be listed. The fields are in the order that ranks it, and the greatest goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The score, lowered by the part of the budget that the same seed has had already.
    priority: u32,
    /// Among equals the nearest goes first, and the ids make the order the same on every run.
    chain: Reverse<Chain>,
    score: u32,
    /// The position of the seed that it depends on.
    seed: usize,
    /// How many dependents of that seed were listed when `priority` was worked out.
    listed_before: usize,
}

/// A symbol and its way back to a seed, with the meanings that the fields have in [`Dependent`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Chain {
    distance: usize,
    symbol: SymbolId,
    via: Vec<SymbolId>,
}

/// A seed or a listed dependent, as the thing whose users are offered next.
#[derive(Clone, Copy)]
struct Source<'a> {
    /// What a user scores before the weight of its edge is applied.
    score: f64,
    /// Its own id, and then its way back to the seed.
    via: &'a [SymbolId],
    seed: usize,
}

struct Search<'a> {
    comparison: &'a Comparison<'a>,
    budget: Budget,
    /// The seeds, and the dependents that are already listed.
    settled: FxHashSet<SymbolId>,
    /// Every dependent that was come upon, whether or not there was room to queue it.
    seen: FxHashSet<SymbolId>,
    queue: BinaryHeap<Candidate>,
    /// How many dependents are listed for each seed.
    listed_by_seed: Vec<usize>,
}

impl Search<'_> {
    fn offer_users_of_changes(&mut self, changes: &[&Change]) -> Result<()> {
        let Comparison { base, head, head_wiring, .. } = self.comparison;
        let mut ids: Vec<&str> = changes.iter().map(|change| change.symbol.as_str()).collect();
        ids.extend(changes.iter().filter_map(|change| change.from.as_deref()));
        ids.sort_unstable();
        let incoming_at_base = base.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?;
        let incoming_at_head = head.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?;
        let outgoing = head.rows::<EdgeRow>(Keys::AnyOf(&ids))?;

        let mut reached_types = FxHashSet::default();
        for (seed, change) in changes.iter().enumerate() {
            let users_at_head = run_of(&incoming_at_head, &change.symbol);
            let mut users = self.former_users(run_of(&incoming_at_base, change.old_id()), users_at_head)?;
            users.extend_from_slice(users_at_head);
            users.extend(head_wiring.dependents(&change.symbol, &users)?);
            if change.aspects == [Aspect::Body] {
                // An override does not run the body that it replaces.
                users.retain(|edge| edge.kind != EdgeKind::Overrides);
            }
            let source = Source { score: severity(change), via: slice::from_ref(&change.symbol), seed };
            self.offer(users, source);
            if change.kind == Kind::Method {
                self.offer_dispatch(run_of(&outgoing, &change.symbol), source)?;
            }
            if let Some(owner) = &change.lasting_type
                && reached_types.insert(owner)
            {
                let mut users = head.rows::<ReverseEdgeRow>(Keys::Exact(owner))?;
                users.extend(head_wiring.dependents(owner, &users)?);
                self.offer(users, Source { score: BODY_SEVERITY, ..source });
            }
        }
        Ok(())
    }

    /// The edges to a symbol that only the base has, from their users' ids at head. Nothing else tells who used a
    /// removed symbol.
    fn former_users(&self, at_base: &[ReverseEdgeRow], at_head: &[ReverseEdgeRow]) -> Result<Vec<ReverseEdgeRow>> {
        let Comparison { head, diff, .. } = self.comparison;
        let mut former = Vec::new();
        for edge in at_base {
            let edge = ReverseEdgeRow { src: diff.id_at_head(&edge.src).clone(), dst: edge.dst.clone(), ..*edge };
            if at_head.contains(&edge) {
                continue;
            }
            // The top level of a deleted file is no change, and no dependent either.
            if edge.src.is_top_level() && head.row::<SymbolRow>(&edge.src)?.is_none() {
                continue;
            }
            former.push(edge);
        }
        Ok(former)
    }

    /// Queues the users of `source`, but no more of them than could be listed.
    fn offer(&mut self, mut users: Vec<ReverseEdgeRow>, source: Source) {
        users.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE && !self.settled.contains(&edge.src));
        self.seen.extend(users.iter().map(|edge| edge.src.clone()));
        let distance = source.via.len();
        if distance > self.budget.max_depth {
            return;
        }
        users.sort_by(|left, right| weight(right).total_cmp(&weight(left)));
        // A user with several edges counts by its strongest.
        let mut offered = FxHashSet::default();
        users.retain(|edge| offered.insert(edge.src.clone()));
        let room = self.budget.max_cards.saturating_mul(2).saturating_add(1);
        for edge in users.into_iter().take(room) {
            let score = (source.score * weight(&edge) * SCORE_SCALE) as u32;
            self.enqueue(Chain { distance, symbol: edge.src, via: source.via.to_vec() }, score, source.seed);
        }
    }

    /// Offers the callers of the declarations that a method overrides. `outgoing` are the method's own edges.
    fn offer_dispatch(&mut self, outgoing: &[EdgeRow], method: Source) -> Result<()> {
        for overriding in outgoing.iter().filter(|edge| edge.kind == EdgeKind::Overrides) {
            let declaration = &overriding.dst;
            let mut callers = self.comparison.head.rows::<ReverseEdgeRow>(Keys::Exact(declaration))?;
            // Another override that calls `super` does not reach this one.
            let overrides: FxHashSet<SymbolId> =
                callers.iter().filter(|edge| edge.kind == EdgeKind::Overrides).map(|edge| edge.src.clone()).collect();
            callers.retain(|caller| !overrides.contains(&caller.src));
            let via = prepended(declaration, method.via);
            self.offer(callers, Source { score: method.score * DISPATCH_WEIGHT, via: &via, seed: method.seed });
        }
        Ok(())
    }

    /// Each dependent that a seed already has makes its next one wait, so that a hub leaves room for the rest.
    fn enqueue(&mut self, chain: Chain, score: u32, seed: usize) {
        let listed_before = self.listed_by_seed[seed];
        let priority = score / (1 + listed_before as u32);
        self.queue.push(Candidate { priority, chain: Reverse(chain), score, seed, listed_before });
    }

    /// The best candidate that is not listed yet. One whose priority is out of date goes back into the queue.
    fn next_candidate(&mut self) -> Option<Candidate> {
        loop {
            let candidate = self.queue.pop()?;
            if self.settled.contains(&candidate.chain.0.symbol) {
                continue;
            }
            if candidate.listed_before == self.listed_by_seed[candidate.seed] {
                return Some(candidate);
            }
            self.enqueue(candidate.chain.0, candidate.score, candidate.seed);
        }
    }

    fn list_dependents(mut self) -> Result<Radius> {
        let mut dependents = Vec::new();
        let mut tokens = 0;
        let mut stopped_by = None;
        while let Some(candidate) = self.next_candidate() {
            if dependents.len() == self.budget.max_cards {
                stopped_by = Some(Limit::MaxCards);
                break;
            }
            let Reverse(chain) = &candidate.chain;
            tokens += text::tokens(&chain.symbol) + chain.via.iter().map(|id| text::tokens(id)).sum::<usize>();
            if tokens > self.budget.max_tokens {
                stopped_by = Some(Limit::MaxTokens);
                break;
            }
            dependents.push(self.settle(candidate)?);
        }
        dependents
            .sort_by(|left, right| right.score.total_cmp(&left.score).then_with(|| left.symbol.cmp(&right.symbol)));

        let omitted = self.seen.difference(&self.settled).count();
        if stopped_by.is_none() && omitted > 0 {
            stopped_by = Some(Limit::MaxDepth);
        }
        Ok(Radius { dependents, governor: Governor { truncated: stopped_by.is_some(), omitted, stopped_by } })
    }

    /// Makes a candidate a listed dependent, and offers its own users in turn.
    fn settle(&mut self, candidate: Candidate) -> Result<Dependent> {
        let Comparison { head, head_wiring, .. } = self.comparison;
        let Chain { distance, symbol, via } = candidate.chain.0;
        let score = f64::from(candidate.score) / SCORE_SCALE;
        self.settled.insert(symbol.clone());
        self.listed_by_seed[candidate.seed] += 1;

        let mut users = head.rows::<ReverseEdgeRow>(Keys::Exact(&symbol))?;
        let sure_edges = users.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
        let fan_in = sure_edges.map(|edge| &edge.src).collect::<FxHashSet<_>>().len();
        // What a field depends on, every user of its type depends on.
        if let Some(field) = head.row::<SymbolRow>(&symbol)?.filter(|row| row.kind.is_field_or_variant())
            && let Some(owner) = head.owner_of(&field)?
        {
            users.extend(head.rows::<ReverseEdgeRow>(Keys::Exact(&owner.id))?);
        }
        // To import or override a dependent is not to run it.
        users.retain(|edge| !matches!(edge.kind, EdgeKind::Import | EdgeKind::Overrides));
        users.extend(head_wiring.dependents(&symbol, &users)?);
        let onward = prepended(&symbol, &via);
        let source = Source { score: score * DECAY, via: &onward, seed: candidate.seed };
        self.offer(users, source);
        let may_be_method = symbol.key().contains('.');
        if may_be_method {
            self.offer_dispatch(&head.rows(Keys::Exact(&symbol))?, source)?;
        }
        Ok(Dependent { symbol, distance, score: with_fan_in(score, fan_in), fan_in, via })
    }
}

fn prepended(id: &SymbolId, via: &[SymbolId]) -> Vec<SymbolId> {
    [slice::from_ref(id), via].concat()
}

/// How likely a change is to matter to a direct user, from 0 to 1.
fn severity(change: &Change) -> f64 {
    if change.change == ChangeKind::Removed {
        1.0
    } else if change.has(Aspect::Signature) || change.has(Aspect::Visibility) {
        0.9
    } else if matches!(change.change, ChangeKind::Renamed | ChangeKind::Moved) {
        0.8
    } else if change.has(Aspect::Body) {
        BODY_SEVERITY
    } else {
        // An unchanged caller can come to mean a new symbol, such as an override.
        0.5
    }
}

/// How much of a score passes along an edge, from 0 to 1.
fn weight(edge: &ReverseEdgeRow) -> f64 {
    let of_kind = match edge.kind {
        EdgeKind::Call | EdgeKind::Extends | EdgeKind::Implements => 1.0,
        EdgeKind::Overrides | EdgeKind::Reference | EdgeKind::Callback => 0.8,
        EdgeKind::Read | EdgeKind::Write | EdgeKind::Construct | EdgeKind::Destructure => 0.8,
        EdgeKind::Type => 0.6,
        EdgeKind::Import => 0.3,
    };
    let of_user = if paths::is_test(edge.src.path()) { TEST_WEIGHT } else { 1.0 };
    of_kind * edge.confidence * of_user
}

/// The score that is reported: lowered for a dependent that few symbols use, and rounded to three places.
fn with_fan_in(score: f64, fan_in: usize) -> f64 {
    let earned = ((fan_in as f64).ln_1p() / FULL_FAN_IN.ln_1p()).min(1.0);
    let weighted = score * (1.0 - FAN_IN_SHARE + FAN_IN_SHARE * earned);
    (weighted * 1000.0).round() / 1000.0
}
