//! Gathers what a page knows. `page/model.js` reads it, so the two must agree on every field.
//!
//! Invariant: files and symbols are referred to by their positions in their lists, which keeps a page small. An edge
//! that crosses the border of the page's folder has no position for its other end, so it is only counted.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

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
    /// Each has the position of a file, that of a file it uses, and the number of edges between them.
    links: Vec<(u32, u32, u32)>,
    pub clusters: Vec<Cluster>,
    pub symbols: Vec<Symbol>,
    edges: Vec<Edge>,
    delta: Option<Pack>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    /// The position in `Content::files`.
    file: u32,
    /// The id without its path.
    key: String,
    /// It is absent if it equals the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    qualified: Option<String>,
    name: String,
    kind: Kind,
    /// The first line and the last.
    lines: [u32; 2],
    #[serde(flatten)]
    card: Option<Card>,
    /// The number of its edges to symbols outside the page's folder.
    #[serde(skip_serializing_if = "is_zero")]
    outside_uses: u32,
    /// The number of edges to it from outside the page's folder.
    #[serde(skip_serializing_if = "is_zero")]
    outside_users: u32,
    /// How many uses of its name, anywhere, have no known target.
    #[serde(skip_serializing_if = "is_zero")]
    unresolved_uses: u32,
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

/// An edge between two positions in `Content::symbols`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    src: u32,
    dst: u32,
    kind: EdgeKind,
    /// The first line of use, or 0 if there is none.
    line: u32,
}

/// A page has many edges, so each is written as an array and not as an object.
impl Serialize for Edge {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.src, self.dst, self.kind, self.line).serialize(serializer)
    }
}

/// The position in `Content::symbols` of each symbol id.
type Positions<'a> = FxHashMap<&'a str, u32>;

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

impl Symbol {
    /// Its edges across the border are not counted yet.
    fn new(row: &SymbolRow, file: u32, card: Option<&CardRow>, unresolved_by_name: &BTreeMap<String, u32>) -> Self {
        // The page joins the key to this row's path, even if a longer start of the id names a file too.
        let mut id = row.id.clone();
        id.settle(|path| row.path == path);
        let key = id.key();
        Self {
            file,
            key: key.to_owned(),
            qualified: if row.qualified == key { None } else { Some(row.qualified.clone()) },
            name: row.name.clone(),
            kind: row.kind,
            lines: [row.start_line, row.end_line],
            card: card.cloned().map(Card::from),
            outside_uses: 0,
            outside_users: 0,
            unresolved_uses: unresolved_by_name.get(&row.name).copied().unwrap_or(0),
        }
    }
}

impl Content {
    pub fn gather(scope: Scope, delta: Option<Pack>) -> Result<Self> {
        let Scope { index, prefix, symbols: mut rows } = scope;
        let graph = FileGraph::of(index, &prefix)?;
        let file_positions: FxHashMap<&str, u32> = graph.files.iter().map(FilePath::as_str).zip(0..).collect();
        rows.retain(|row| file_positions.contains_key(row.path.as_str()));

        let cards = index.rows::<CardRow>(Keys::Prefix(&prefix))?;
        let unresolved_by_name = unresolved_uses(index, &rows)?;
        let mut symbols = Vec::with_capacity(rows.len());
        for row in &rows {
            let file = file_positions[row.path.as_str()];
            symbols.push(Symbol::new(row, file, find(&cards, &row.id), &unresolved_by_name));
        }

        let positions: Positions = rows.iter().map(|row| row.id.as_str()).zip(0..).collect();
        let outgoing = index.map_shards(Keys::Prefix(&prefix), |edges| Outgoing::of(edges, &positions))?;
        let mut edges = Vec::new();
        for shard in outgoing {
            edges.extend(shard.inside);
            for src in shard.leaving_from {
                symbols[src as usize].outside_uses += 1;
            }
        }
        edges.sort_unstable();
        // Nothing is outside a page of the whole tree.
        if !prefix.is_empty() {
            let used =
                index.map_shards(Keys::Prefix(&prefix), |edges| used_from_outside(edges, &prefix, &positions))?;
            for dst in used.into_iter().flatten() {
                symbols[dst as usize].outside_users += 1;
            }
        }

        let clusters = clusters(&graph);
        let (files, links) = (graph.files.clone(), graph.links.clone());
        Ok(Self { label: index.at.label(), folder: prefix, files, links, clusters, symbols, edges, delta })
    }
}

/// The edges of one shard that start at the page's symbols. Candidates are left out.
#[derive(Default)]
struct Outgoing {
    inside: Vec<Edge>,
    /// For each pair of symbols whose edges leave the page, the position of its source.
    leaving_from: Vec<u32>,
}

impl Outgoing {
    fn of(rows: Vec<EdgeRow>, positions: &Positions) -> Self {
        let mut outgoing = Self::default();
        let mut last_leaving = None;
        for row in rows.iter().filter(|row| row.confidence >= DEFAULT_MIN_CONFIDENCE) {
            let Some(&src) = positions.get(row.src.as_str()) else { continue };
            if let Some(&dst) = positions.get(row.dst.as_str()) {
                let line = row.lines.first().copied().unwrap_or(0);
                outgoing.inside.push(Edge { src, dst, kind: row.kind, line });
            } else if last_leaving != Some((src, &row.dst)) {
                last_leaving = Some((src, &row.dst));
                outgoing.leaving_from.push(src);
            }
        }
        outgoing
    }
}

/// For each pair of symbols whose edges enter the folder `prefix`, the position of its target. Candidates are left out.
fn used_from_outside(mut rows: Vec<ReverseEdgeRow>, prefix: &str, positions: &Positions) -> Vec<u32> {
    rows.retain(|row| row.confidence >= DEFAULT_MIN_CONFIDENCE && !row.src.starts_with(prefix));
    rows.dedup_by(|later, earlier| later.dst == earlier.dst && later.src == earlier.src);
    rows.iter().filter_map(|row| positions.get(row.dst.as_str()).copied()).collect()
}

/// For the name of each symbol, how many uses of it, anywhere, have no known target.
fn unresolved_uses(index: &Index, symbols: &[SymbolRow]) -> Result<BTreeMap<String, u32>> {
    let mut names: Vec<&str> = symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    let mut uses = BTreeMap::new();
    for row in index.rows::<UnresolvedRow>(Keys::AnyOf(&names))? {
        *uses.entry(row.name).or_default() += row.uses.max(row.calls);
    }
    Ok(uses)
}
