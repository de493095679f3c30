//! What a page knows. `page/model.js` reads it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Scope;
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Kind, Visibility};
use crate::delta::Pack;
use crate::query::analyze::{Cluster, FileGraph, clusters};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, EdgeRow, ReverseEdgeRow, SymbolRow, UnresolvedRow};

#[derive(Serialize)]
pub struct Content {
    label: String,
    folder: String,
    pub files: Vec<FilePath>,
    /// By positions in `files`.
    links: Vec<(u32, u32, u32)>,
    pub clusters: Vec<Cluster>,
    pub symbols: Vec<Symbol>,
    /// Positions in `symbols`, the kind, and the first line of use.
    edges: Vec<(u32, u32, EdgeKind, u32)>,
    delta: Option<Pack>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    file: u32,
    /// The id without its path.
    key: String,
    /// Only where it is not the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    qualified: Option<String>,
    name: String,
    kind: Kind,
    lines: [u32; 2],
    #[serde(flatten)]
    card: Option<Card>,
    /// Edges whose other end is outside the page's folder.
    #[serde(skip_serializing_if = "is_zero")]
    outside_uses: u32,
    #[serde(skip_serializing_if = "is_zero")]
    outside_users: u32,
    #[serde(skip_serializing_if = "is_zero")]
    unresolved_calls: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Card {
    visibility: Visibility,
    signature: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    /// The card's lists that have entries.
    #[serde(flatten)]
    lists: BTreeMap<&'static str, Vec<String>>,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl From<CardRow> for Card {
    fn from(row: CardRow) -> Self {
        let lists = [
            ("decorators", row.decorators),
            ("overloads", row.overloads),
            ("fields", row.fields),
            ("invariants", row.invariants),
            ("sideEffects", row.side_effects),
        ];
        let lists = lists.into_iter().filter(|(_, entries)| !entries.is_empty()).collect();
        Self { visibility: row.visibility, signature: row.signature, summary: row.summary, lists }
    }
}

impl Content {
    pub fn gather(Scope { index, prefix, symbols: mut rows }: Scope, delta: Option<Pack>) -> Result<Self> {
        let graph = FileGraph::of(index, &prefix)?;
        let files: FxHashMap<&str, u32> = graph.files.iter().map(FilePath::as_str).zip(0..).collect();
        rows.retain(|row| files.contains_key(row.path.as_str()));
        let cards = index.rows::<CardRow>(Keys::Prefix(&prefix))?;
        let unresolved = unresolved_calls(index, &rows)?;
        let describe = |row: &SymbolRow| {
            let key = row.id.get(row.path.len() + 1..).unwrap_or(row.id.key());
            Symbol {
                file: files[row.path.as_str()],
                key: key.to_owned(),
                qualified: (row.qualified != key).then(|| row.qualified.clone()),
                name: row.name.clone(),
                kind: row.kind,
                lines: [row.start_line, row.end_line],
                card: find(&cards, &row.id).cloned().map(Card::from),
                outside_uses: 0,
                outside_users: 0,
                unresolved_calls: unresolved.get(&row.name).filter(|_| row.kind.is_callable()).map_or(0, |n| *n),
            }
        };
        let mut symbols: Vec<Symbol> = rows.iter().map(describe).collect();
        let edges = connect(index, &prefix, &rows, &mut symbols)?;
        let clusters = clusters(&graph);
        let FileGraph { files, links } = graph;
        Ok(Self { label: index.at.label(), folder: prefix, files, links, clusters, symbols, edges, delta })
    }
}

/// The edges inside the page. Those that cross its border are counted in `symbols`.
fn connect(
    index: &Index,
    prefix: &str,
    rows: &[SymbolRow],
    symbols: &mut [Symbol],
) -> Result<Vec<(u32, u32, EdgeKind, u32)>> {
    let positions: FxHashMap<&str, u32> = rows.iter().map(|row| row.id.as_str()).zip(0..).collect();
    let position = |id: &str| positions.get(id).copied();
    let outgoing = index.map_shards(Keys::Prefix(prefix), |edges: Vec<EdgeRow>| {
        let sure = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
        let placed = |e: &EdgeRow| Some((position(&e.src)?, position(&e.dst), e.kind, e.lines.first().copied()));
        sure.filter_map(placed).collect::<Vec<_>>()
    })?;
    let mut edges = Vec::new();
    for (src, dst, kind, line) in outgoing.into_iter().flatten() {
        match dst {
            Some(dst) => edges.push((src, dst, kind, line.unwrap_or(0))),
            None => symbols[src as usize].outside_uses += 1,
        }
    }
    edges.sort_unstable();
    if !prefix.is_empty() {
        let used = index.map_shards(Keys::Prefix(prefix), |edges: Vec<ReverseEdgeRow>| {
            let outside = edges.iter().filter(|e| e.confidence >= DEFAULT_MIN_CONFIDENCE && !e.src.starts_with(prefix));
            outside.filter_map(|edge| position(&edge.dst)).collect::<Vec<_>>()
        })?;
        used.into_iter().flatten().for_each(|dst| symbols[dst as usize].outside_users += 1);
    }
    Ok(edges)
}

/// By name, the calls anywhere whose target is not known.
fn unresolved_calls(index: &Index, symbols: &[SymbolRow]) -> Result<BTreeMap<String, u32>> {
    let mut names: Vec<&str> = symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    let mut calls = BTreeMap::new();
    for row in index.rows::<UnresolvedRow>(Keys::AnyOf(&names))? {
        *calls.entry(row.name).or_default() += row.calls;
    }
    Ok(calls)
}
