//! What depends on an artifact, or what it depends on, and the code that a change to it reaches.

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
    pub via_relationship: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeImpact {
    pub direct_symbols: Vec<Symbol>,
    pub direct_symbols_total: usize,
    pub transitive_callers: Vec<Symbol>,
    pub transitive_callers_total: usize,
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
    /// How many calls lie between it and a symbol that names an artifact.
    pub depth: usize,
}

impl Symbol {
    pub(super) fn new((row, depth): (SymbolRow, usize)) -> Self {
        Self { symbol_id: row.id, name: row.name, kind: row.kind, file: row.path, depth }
    }
}

impl Requirements<'_> {
    /// Each artifact one link from `from`, with the link's name.
    pub(super) fn linked(&self, from: usize, stream: Stream) -> impl Iterator<Item = (usize, &'static str)> {
        let next = if stream == Stream::Upstream { &self.links.targets } else { &self.links.sources };
        next[from]
            .iter()
            .map(move |&to| (to, relationship(self.artifacts[from.max(to)].kind, self.artifacts[from.min(to)].kind)))
    }
}

pub fn impact(chain: &Chain, direction: Stream, max_depth: usize, limit: usize) -> Result<Impact> {
    let specs = chain.specs;
    let (mut seen, mut frontier) = (BTreeSet::from([chain.artifact]), vec![chain.artifact]);
    let mut by_depth = BTreeMap::new();
    for depth in 1..=max_depth {
        let next = frontier.iter().flat_map(|&from| specs.linked(from, direction));
        let ring: BTreeMap<usize, &str> = next.filter(|(at, _)| seen.insert(*at)).collect();
        if ring.is_empty() {
            break;
        }
        frontier = ring.keys().copied().collect();
        let label = ["WILL_BREAK", "LIKELY_AFFECTED", "MAY_NEED_REVIEW"][depth.min(3) - 1];
        let affected = ring
            .into_iter()
            .take(limit)
            .map(|(at, via_relationship)| Affected { artifact: specs.artifact(at), via_relationship });
        by_depth.insert(depth, Ring { label, count: frontier.len(), artifacts: affected.collect() });
    }
    let total_affected = seen.len() - 1;
    let risk = match (by_depth.get(&1).map_or(0, |ring| ring.count), total_affected) {
        (5.., _) | (_, 20..) => "HIGH",
        (2.., _) | (_, 10..) => "MEDIUM",
        _ => "LOW",
    };
    let calls = Calls::of(specs.index)?;
    let direct = calls.symbols(chain.symbols())?;
    let callers = calls.reach(&direct, Direction::Inbound, max_depth)?;
    let code_impact = CodeImpact {
        direct_symbols_total: direct.len(),
        direct_symbols: direct.into_iter().take(limit).map(|row| Symbol::new((row, 0))).collect(),
        transitive_callers_total: callers.len(),
        total_call_chain_depth: callers.last().map_or(0, |(_, depth)| *depth),
        transitive_callers: callers.into_iter().take(limit).map(Symbol::new).collect(),
    };
    Ok(Impact {
        artifact: specs.artifact(chain.artifact),
        direction,
        max_depth,
        risk,
        total_affected,
        by_depth,
        code_impact,
    })
}
