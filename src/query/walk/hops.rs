//! Walks callers or callees, a level at a time.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::base::paths;
use crate::query::relations::{Direction, LinkKind};
use crate::query::services::Services;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, ReverseEdgeRow};

pub struct Walk<'a> {
    pub index: &'a Index,
    /// Inbound or outbound.
    pub direction: Direction,
    /// With calls, a walk also goes from a method to its overrides.
    pub kinds: &'a [LinkKind],
    pub depth: usize,
    pub include_tests: bool,
    /// To go from client calls to the handlers of their routes.
    pub services: Option<&'a Services>,
    /// No further level is started once this many are reached.
    pub max_reached: usize,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hop {
    pub symbol_id: SymbolId,
    pub hop: usize,
    /// The symbol one hop nearer to the start.
    pub via: SymbolId,
    pub kind: LinkKind,
    pub confidence: f64,
}

pub struct Reached {
    pub hops: BTreeMap<SymbolId, Hop>,
    /// `max_reached` ended the walk.
    pub is_cut: bool,
    pub tests_left_out: usize,
}

impl Reached {
    /// From the first hop to `id`.
    pub fn path_to(&self, id: &str) -> Vec<&Hop> {
        let earlier = |hop: &&Hop| self.hops.get(&hop.via).filter(|_| hop.hop > 1);
        let mut path: Vec<&Hop> = std::iter::successors(self.hops.get(id), earlier).collect();
        path.reverse();
        path
    }
}

impl Walk<'_> {
    /// It stops at the level that has `goal`.
    pub fn from(&self, start: &SymbolId, goal: Option<&str>) -> Result<Reached> {
        let (mut hops, mut frontier) = (BTreeMap::<SymbolId, Hop>::new(), vec![start.to_owned()]);
        let mut tests = std::collections::BTreeSet::new();
        for level in 1..=self.depth {
            if frontier.is_empty() || goal.is_some_and(|goal| hops.contains_key(goal)) {
                break;
            }
            if hops.len() >= self.max_reached {
                return Ok(Reached { hops, is_cut: true, tests_left_out: tests.len() });
            }
            frontier.sort_unstable();
            let steps = self.steps(&frontier, level)?;
            frontier.clear();
            for step in steps {
                let (id, is_goal) = (&step.symbol_id, Some(&*step.symbol_id) == goal);
                if !self.include_tests && !is_goal && paths::is_test(id.path()) {
                    tests.insert(step.symbol_id);
                } else if !hops.contains_key(id) && (id != start || is_goal) {
                    frontier.push(id.clone());
                    hops.insert(id.clone(), step);
                }
            }
        }
        Ok(Reached { hops, is_cut: false, tests_left_out: tests.len() })
    }

    fn steps(&self, frontier: &[SymbolId], level: usize) -> Result<Vec<Hop>> {
        let is_inbound = self.direction == Direction::Inbound;
        let follows_dispatch = self.kinds.contains(&LinkKind::Calls);
        let methods: Vec<&str> =
            frontier.iter().filter(|id| follows_dispatch && id.key().contains('.')).map(SymbolId::as_str).collect();
        let ids: Vec<&str> = frontier.iter().map(SymbolId::as_str).collect();
        let (sources, targets) = if is_inbound { (&methods, &ids) } else { (&ids, &methods) };
        let (outgoing, incoming) = rayon::join(
            || self.index.rows::<EdgeRow>(Keys::AnyOf(sources)),
            || self.index.rows::<ReverseEdgeRow>(Keys::AnyOf(targets)),
        );
        let outgoing = outgoing?.into_iter().map(|e| (!is_inbound, e.src, e.dst, e.kind, e.confidence));
        let incoming = incoming?.into_iter().map(|e| (is_inbound, e.dst, e.src, e.kind, e.confidence));
        let hop = |via, symbol_id, kind, confidence| Hop { symbol_id, hop: level, via, kind, confidence };
        let mut steps = Vec::new();
        for (is_along, via, id, kind, confidence) in outgoing.chain(incoming) {
            let is_wanted =
                if is_along { self.kinds.contains(&LinkKind::of(kind)) } else { kind == EdgeKind::Overrides };
            steps.extend(
                (is_wanted && confidence >= DEFAULT_MIN_CONFIDENCE)
                    .then(|| hop(via, id, LinkKind::of(kind), confidence)),
            );
        }
        for (services, id) in
            self.services.into_iter().flat_map(|services| frontier.iter().map(move |id| (services, id)))
        {
            let (leaves, arrives) = if is_inbound {
                (LinkKind::Handles, LinkKind::HttpCalls)
            } else {
                (LinkKind::HttpCalls, LinkKind::Handles)
            };
            for first in services.ties.from(id).filter(|tie| tie.kind == leaves) {
                let others = services.ties.to(&first.to).filter(|tie| tie.kind == arrives);
                steps.extend(others.map(|tie| {
                    hop(id.clone(), tie.from.clone(), LinkKind::HttpCalls, tie.confidence * first.confidence)
                }));
            }
        }
        Ok(steps)
    }
}
