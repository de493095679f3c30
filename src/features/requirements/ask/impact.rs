//! Finds what depends on an item or what it depends on, and the code that a change to it reaches. This is the reply
//! of `sdd_impact`.
//!
//! Invariant: an item is listed once, at its shortest distance. The risk is judged before any list is cut.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Calls, Chain, Item, Requirements};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Kind;
use crate::features::requirements::links::relationship;
use crate::query::relations::Direction;
use crate::store::tables::SymbolRow;

/// A risk applies from this many affected items on, either one link away or at any depth.
struct Threshold {
    nearest: usize,
    total: usize,
}

const HIGH_RISK: Threshold = Threshold { nearest: 5, total: 20 };
const MEDIUM_RISK: Threshold = Threshold { nearest: 2, total: 10 };

// Upstream lies what an item depends on, and downstream what depends on it. A doc comment here would become part of
// the tool's schema.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema, strum::Display, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Stream {
    Upstream,
    Downstream,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Impact {
    pub artifact: Item,
    pub direction: Stream,
    pub max_depth: usize,
    pub risk: &'static str,
    pub total_affected: usize,
    pub by_depth: BTreeMap<usize, Ring>,
    pub code_impact: CodeImpact,
}

/// The items that lie the same number of links away.
#[derive(Serialize)]
pub struct Ring {
    pub label: &'static str,
    pub count: usize,
    pub artifacts: Vec<Affected>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Affected {
    #[serde(flatten)]
    pub artifact: Item,
    /// The name of the link by which the walk first came to it.
    pub via_relationship: &'static str,
}

/// The symbols that name the item or a supporter, and their callers. It is the same in both directions.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeImpact {
    pub direct_symbols: Vec<Symbol>,
    pub direct_symbols_total: usize,
    pub transitive_callers: Vec<Symbol>,
    pub transitive_callers_total: usize,
    /// How many calls away the furthest caller is.
    total_call_chain_depth: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    pub symbol_id: SymbolId,
    name: String,
    #[serde(rename = "type")]
    kind: Kind,
    file: FilePath,
    /// How many calls lie between it and a symbol that names the item or a supporter.
    pub depth: usize,
}

impl Symbol {
    pub(super) fn new(row: SymbolRow, depth: usize) -> Self {
        Self { symbol_id: row.id, name: row.name, kind: row.kind, file: row.path, depth }
    }
}

impl Requirements<'_> {
    /// The items that are one link away from `item`.
    pub(super) fn neighbours(&self, item: usize, stream: Stream) -> &[usize] {
        match stream {
            Stream::Upstream => &self.links.targets[item],
            Stream::Downstream => &self.links.sources[item],
        }
    }

    /// The name of the link between two items, which may be given in either order.
    pub(super) fn relationship_between(&self, one: usize, other: usize) -> &'static str {
        let one_kind = self.artifacts[one].kind;
        let other_kind = self.artifacts[other].kind;
        // The later type is always the source.
        relationship(one_kind.max(other_kind), one_kind.min(other_kind))
    }
}

/// `max_depth` bounds both the links between items and the calls between symbols. `limit` bounds each list.
pub fn impact(chain: &Chain, direction: Stream, max_depth: usize, limit: usize) -> Result<Impact> {
    let by_depth = rings(chain, direction, max_depth, limit);
    let nearest_affected = by_depth.get(&1).map_or(0, |ring| ring.count);
    let total_affected = by_depth.values().map(|ring| ring.count).sum();
    Ok(Impact {
        artifact: chain.requirements.artifact(chain.item),
        direction,
        max_depth,
        risk: risk(nearest_affected, total_affected),
        total_affected,
        by_depth,
        code_impact: code_impact(chain, max_depth, limit)?,
    })
}

/// Walks the links breadth first, and gives the ring at each depth from 1 on.
fn rings(chain: &Chain, direction: Stream, max_depth: usize, limit: usize) -> BTreeMap<usize, Ring> {
    let requirements = chain.requirements;
    let mut seen = BTreeSet::from([chain.item]);
    let mut frontier = vec![chain.item];
    let mut rings = BTreeMap::new();
    for depth in 1..=max_depth {
        // Each item of this ring, with the name of the link that led to it.
        let mut reached = BTreeMap::new();
        for &from in &frontier {
            for &to in requirements.neighbours(from, direction) {
                if seen.insert(to) {
                    reached.insert(to, requirements.relationship_between(from, to));
                }
            }
        }
        if reached.is_empty() {
            break;
        }
        frontier = reached.keys().copied().collect();
        let describe = |(item, via_relationship)| Affected { artifact: requirements.artifact(item), via_relationship };
        let affected = reached.into_iter().take(limit).map(describe).collect();
        rings.insert(depth, Ring { label: ring_label(depth), count: frontier.len(), artifacts: affected });
    }
    rings
}

fn ring_label(depth: usize) -> &'static str {
    match depth {
        1 => "WILL_BREAK",
        2 => "LIKELY_AFFECTED",
        _ => "MAY_NEED_REVIEW",
    }
}

fn risk(nearest_affected: usize, total_affected: usize) -> &'static str {
    let reaches = |threshold: Threshold| nearest_affected >= threshold.nearest || total_affected >= threshold.total;
    if reaches(HIGH_RISK) {
        "HIGH"
    } else if reaches(MEDIUM_RISK) {
        "MEDIUM"
    } else {
        "LOW"
    }
}

fn code_impact(chain: &Chain, max_depth: usize, limit: usize) -> Result<CodeImpact> {
    let calls = Calls::of(chain.requirements.index)?;
    let direct = calls.symbols(chain.symbols())?;
    let callers = calls.reach(&direct, Direction::Inbound, max_depth)?;
    Ok(CodeImpact {
        direct_symbols_total: direct.len(),
        direct_symbols: direct.into_iter().take(limit).map(|row| Symbol::new(row, 0)).collect(),
        transitive_callers_total: callers.len(),
        total_call_chain_depth: callers.last().map_or(0, |furthest| furthest.distance),
        transitive_callers: callers
            .into_iter()
            .take(limit)
            .map(|caller| Symbol::new(caller.symbol, caller.distance))
            .collect(),
    })
}
