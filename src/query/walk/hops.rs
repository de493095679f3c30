//! Walks to callers or to callees, a level at a time.
//!
//! Invariant: a symbol is recorded only at the first level that reaches it, so the path back from it is a shortest
//! one. Candidate edges are never followed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::base::paths;
use crate::query::relations::{Direction, LinkKind};
use crate::query::services::Services;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow};

pub struct Walk<'a> {
    pub index: &'a Index,
    /// It is inbound or outbound, never both.
    pub direction: Direction,
    /// The edges to follow. With calls, a walk also follows callbacks, and goes from a method to its overrides.
    pub kinds: &'a [LinkKind],
    pub depth: usize,
    pub include_tests: bool,
    /// With these, a walk also goes from client calls to the handlers of their routes, and from code to its tables.
    pub services: Option<&'a Services>,
    /// No further level is started once this many symbols are reached.
    pub max_reached: usize,
}

/// How a walk came to a symbol.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hop {
    pub symbol_id: SymbolId,
    /// The distance from the start, which is 1 for its neighbours.
    pub hop: usize,
    /// The symbol one hop nearer to the start.
    pub via: SymbolId,
    pub kind: LinkKind,
    pub confidence: f64,
    /// The method and path of the route that the hop steps over, if it is a request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    /// Whether the request is a link, a form or a redirect, which starts another action of the user's.
    #[serde(skip)]
    pub is_navigation: bool,
}

impl Hop {
    pub(super) fn new(symbol_id: SymbolId, hop: usize, via: SymbolId, kind: LinkKind, confidence: f64) -> Self {
        Self { symbol_id, hop, via, kind, confidence, route: None, is_navigation: false }
    }
}

pub struct Reached {
    pub hops: BTreeMap<SymbolId, Hop>,
    /// Whether `max_reached` ended the walk.
    pub is_cut: bool,
    pub tests_left_out: usize,
}

impl Reached {
    /// The hops from the first one to `id`. There are none if `id` was not reached.
    pub fn path_to(&self, id: &str) -> Vec<&Hop> {
        let mut path = Vec::new();
        let mut current = id;
        while let Some(hop) = self.hops.get(current) {
            path.push(hop);
            // The start has a hop of its own if a circle leads back to it.
            if hop.hop <= 1 {
                break;
            }
            current = &hop.via;
        }
        path.reverse();
        path
    }
}

impl Walk<'_> {
    /// Walks from `start`, and stops early after the level that has `goal`.
    pub fn from(&self, start: &SymbolId, goal: Option<&str>) -> Result<Reached> {
        let mut hops = BTreeMap::<SymbolId, Hop>::new();
        let mut tests_left_out = BTreeSet::new();
        let mut is_cut = false;
        let mut frontier = vec![start.clone()];
        // A walk to the callers has come to a type once it has come to the initializer of one of its fields.
        let mut goal_with_fields = None;
        if self.direction == Direction::Inbound
            && let Some(goal) = goal
            && let Some(goal) = self.index.row::<SymbolRow>(goal)?
        {
            goal_with_fields = Some((goal.id.clone(), self.index.fields_of(&goal)?));
        }
        for level in 1..=self.depth {
            if frontier.is_empty() || goal.is_some_and(|goal| hops.contains_key(goal)) {
                break;
            }
            if hops.len() >= self.max_reached {
                is_cut = true;
                break;
            }
            frontier.sort_unstable();
            let mut next_hops = self.hops_by_edges(&frontier, level)?;
            next_hops.extend(self.hops_by_services(&frontier, level, &hops));
            if level == 1 && self.direction == Direction::Outbound {
                next_hops.extend(self.hops_from_fields(start)?);
                next_hops.extend(self.hops_to_inner_functions(start)?);
            }
            for hop in &mut next_hops {
                if let Some((goal, fields)) = &goal_with_fields
                    && find(fields, &hop.symbol_id).is_some()
                {
                    hop.symbol_id = goal.clone();
                }
            }

            frontier.clear();
            for hop in next_hops {
                let id = &hop.symbol_id;
                // The goal counts even if it is a test, or the start itself.
                let is_goal = Some(id.as_str()) == goal;
                if !is_goal && !self.include_tests && paths::is_test(id.path()) {
                    tests_left_out.insert(hop.symbol_id);
                } else if !hops.contains_key(id) && (is_goal || id != start) {
                    frontier.push(id.clone());
                    hops.insert(id.clone(), hop);
                }
            }
        }
        Ok(Reached { hops, is_cut, tests_left_out: tests_left_out.len() })
    }

    /// The hops from the sorted `frontier` along stored edges.
    ///
    /// A call of a method may run any of its overrides, but the edge points from the override to the method. So the
    /// edges of methods are also read against the direction of the walk.
    fn hops_by_edges(&self, frontier: &[SymbolId], level: usize) -> Result<Vec<Hop>> {
        let ids: Vec<&str> = frontier.iter().map(SymbolId::as_str).collect();
        let mut methods = Vec::new();
        if self.kinds.contains(&LinkKind::Calls) {
            methods.extend(frontier.iter().filter(|id| may_be_member(id)).map(SymbolId::as_str));
        }
        let is_inbound = self.direction == Direction::Inbound;
        let sources = if is_inbound { &methods } else { &ids };
        let targets = if is_inbound { &ids } else { &methods };
        let (outgoing, incoming) = rayon::join(
            || self.index.rows::<EdgeRow>(Keys::AnyOf(sources)),
            || self.index.rows::<ReverseEdgeRow>(Keys::AnyOf(targets)),
        );

        let mut hops = Vec::new();
        for EdgeRow { src, dst, kind, confidence, .. } in outgoing? {
            if self.follows(Direction::Outbound, kind, confidence) {
                hops.push(Hop::new(dst, level, src, LinkKind::of(kind), confidence));
            }
        }
        for ReverseEdgeRow { dst, src, kind, confidence } in incoming? {
            if self.follows(Direction::Inbound, kind, confidence) {
                hops.push(Hop::new(src, level, dst, LinkKind::of(kind), confidence));
            }
        }
        Ok(hops)
    }

    /// The first hops from the initializers of a type's fields, which are the type's code though their edges start at
    /// the fields.
    fn hops_from_fields(&self, start: &SymbolId) -> Result<Vec<Hop>> {
        let Some(owner) = self.index.row::<SymbolRow>(start)? else { return Ok(Vec::new()) };
        let fields = self.index.fields_of(&owner)?;
        let ids: Vec<&str> = fields.iter().map(|field| field.id.as_str()).collect();
        let mut hops = Vec::new();
        for EdgeRow { dst, kind, confidence, .. } in self.index.rows::<EdgeRow>(Keys::AnyOf(&ids))? {
            if kind != EdgeKind::Overrides && self.follows(Direction::Outbound, kind, confidence) {
                hops.push(Hop::new(dst, 1, start.clone(), LinkKind::of(kind), confidence));
            }
        }
        Ok(hops)
    }

    /// The first hops of a request's trace to the functions that the start defines. A hook or a factory only returns its
    /// handlers, and yet their requests are the ones that are asked about.
    fn hops_to_inner_functions(&self, start: &SymbolId) -> Result<Vec<Hop>> {
        let mut hops = Vec::new();
        if self.services.is_none() || self.index.row::<SymbolRow>(start)?.is_none_or(|it| it.kind.is_class_like()) {
            return Ok(hops);
        }
        for inner in self.index.rows::<SymbolRow>(Keys::Prefix(&format!("{start}.")))? {
            if inner.kind.is_callable() {
                hops.push(Hop::new(inner.id, 1, start.clone(), LinkKind::Defines, 1.0));
            }
        }
        Ok(hops)
    }

    /// Whether the walk takes an edge that leaves or enters the frontier, as `side` says.
    fn follows(&self, side: Direction, kind: EdgeKind, confidence: f64) -> bool {
        let is_along_the_walk = (side == Direction::Inbound) == (self.direction == Direction::Inbound);
        let is_listed = self.kinds.contains(&LinkKind::of(kind))
            || (kind == EdgeKind::Callback && self.kinds.contains(&LinkKind::Calls));
        let is_wanted = if is_along_the_walk { is_listed } else { kind == EdgeKind::Overrides };
        is_wanted && confidence >= DEFAULT_MIN_CONFIDENCE
    }
}

/// Only a member can override or be overridden, and its key always has a dot.
fn may_be_member(id: &SymbolId) -> bool {
    id.key().contains('.')
}
