//! Finds nodes by the shape of their names and by their relationships, for `search_graph`.
//!
//! Invariant: counting relationships is the costly part. It is done for every match only when a filter needs it, and
//! otherwise for the page that is shown.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;
use serde::Serialize;

use super::Node;
use super::properties::DEGREE_KINDS;
use crate::base::error::{Error, Result};
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::base::paths::is_secondary;
use crate::query::relations::{Label, LinkKind};
use crate::query::search::Ranker;
use crate::query::search::names::{self, Filter};
use crate::query::services::Services;
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow};

/// A search that more symbols fit is refused.
const MAX_MATCHES: usize = 500_000;
/// With a query, only this many of the best symbols are considered.
const MAX_RANKED: usize = 500;
/// Relationships are counted for this many matches at a time.
const COUNTING_BATCH: usize = 20_000;

/// What a node must be like. A field that is `None` lets every node pass.
pub struct Shape {
    /// Words to rank the symbols by.
    pub query: Option<String>,
    pub name: Option<Regex>,
    pub id: Option<Regex>,
    pub files: Filter,
    pub label: Option<Label>,
    pub relationship: Option<LinkKind>,
    /// The range for the degrees of both directions together.
    pub degree: Option<RangeInclusive<usize>>,
    pub exclude_entry_points: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Match {
    pub symbol_id: SymbolId,
    pub name: String,
    pub label: Label,
    pub file: FilePath,
    pub line: u32,
    pub in_degree: usize,
    pub out_degree: usize,
    /// Whether the node has a relationship of the kind that the shape asks for.
    #[serde(skip)]
    has_relationship: bool,
}

/// One page of matches, and how many there are in all.
///
/// With a query, the order is that of its ranking. Otherwise tests and vendored code come last, and the highest
/// degrees come first if the shape filters by degree or relationship.
pub fn search(index: &Index, shape: &Shape, ranker: Ranker, page: Range<usize>) -> Result<(Vec<Match>, usize)> {
    let services = Services::of(index)?;
    let mut matches = shape.matching_symbols(index, ranker)?;
    matches.extend(shape.matching_things(&services));
    if shape.exclude_entry_points {
        matches.retain(|found| !handles_route(&services, &found.symbol_id));
    }

    let filters_by_links = shape.degree.is_some() || shape.relationship.is_some();
    if filters_by_links {
        for batch in matches.chunks_mut(COUNTING_BATCH) {
            count_links(index, &services, shape.relationship, batch)?;
        }
        matches.retain(|found| shape.fits_links(found));
    }
    if shape.query.is_none() {
        matches.sort_by_cached_key(|found| (is_secondary(&found.file), Reverse(found.degree())));
    }

    let total = matches.len();
    let mut shown: Vec<Match> = matches.into_iter().take(page.end).skip(page.start).collect();
    if !filters_by_links {
        count_links(index, &services, None, &mut shown)?;
    }
    Ok((shown, total))
}

impl Match {
    /// The match of a node whose relationships are not counted yet.
    fn of(node: Node) -> Self {
        Self {
            symbol_id: node.id().clone(),
            name: node.name().into(),
            label: node.label(),
            file: node.file().into(),
            line: node.line(),
            in_degree: 0,
            out_degree: 0,
            has_relationship: false,
        }
    }

    fn degree(&self) -> usize {
        self.in_degree + self.out_degree
    }
}

impl Shape {
    /// Tests all that can be known without the node's relationships.
    fn fits(&self, node: Node) -> bool {
        self.label.is_none_or(|label| label == node.label())
            && self.name.as_ref().is_none_or(|pattern| pattern.is_match(node.name()))
            && self.id.as_ref().is_none_or(|pattern| pattern.is_match(node.id()))
            && self.files.takes_path(node.file())
            && !(self.exclude_entry_points && node.is_main())
    }

    fn fits_links(&self, found: &Match) -> bool {
        if self.relationship.is_some() && !found.has_relationship {
            return false;
        }
        self.degree.as_ref().is_none_or(|allowed| allowed.contains(&found.degree()))
    }

    fn matches_among(&self, symbols: &[SymbolRow]) -> Vec<Match> {
        symbols.iter().map(Node::Symbol).filter(|node| self.fits(*node)).map(Match::of).collect()
    }

    fn matching_symbols(&self, index: &Index, ranker: Ranker) -> Result<Vec<Match>> {
        if self.label.is_some_and(Label::is_of_services) {
            return Ok(Vec::new());
        }
        match &self.query {
            Some(query) => self.ranked_symbols(index, query, ranker),
            None => self.scanned_symbols(index),
        }
    }

    fn ranked_symbols(&self, index: &Index, query: &str, ranker: Ranker) -> Result<Vec<Match>> {
        let hits = names::search(index, query, &self.files, None, ranker, 0..MAX_RANKED)?.hits;
        let mut ids: Vec<&str> = hits.iter().map(|hit| hit.symbol_id.as_str()).collect();
        ids.sort_unstable();
        let mut matches = self.matches_among(&index.rows(Keys::AnyOf(&ids))?);
        matches.sort_by_cached_key(|found| hits.iter().position(|hit| hit.symbol_id == found.symbol_id));
        Ok(matches)
    }

    fn scanned_symbols(&self, index: &Index) -> Result<Vec<Match>> {
        let total = AtomicUsize::new(0);
        let by_shard = index.map_shards(Keys::All, |symbols: Vec<SymbolRow>| {
            let matches = self.matches_among(&symbols);
            let earlier = total.fetch_add(matches.len(), Ordering::Relaxed);
            // Past the limit the search fails anyway, so the matches need not take memory.
            if earlier + matches.len() > MAX_MATCHES { Vec::new() } else { matches }
        })?;
        if total.into_inner() > MAX_MATCHES {
            return Err(Error::usage(format!("over {MAX_MATCHES} symbols match")).hint("narrow it with namePattern"));
        }
        Ok(by_shard.into_iter().flatten().collect())
    }

    /// Things are not ranked. With a query, their names must hold it.
    fn matching_things(&self, services: &Services) -> Vec<Match> {
        let query = self.query.as_deref().map(str::to_lowercase);
        let mut matches = Vec::new();
        for thing in services.things() {
            let holds_query = query.as_ref().is_none_or(|query| thing.name.to_lowercase().contains(query));
            if holds_query && self.fits(Node::Thing(thing)) {
                matches.push(Match::of(Node::Thing(thing)));
            }
        }
        matches
    }
}

fn handles_route(services: &Services, id: &str) -> bool {
    services.ties.from(id).any(|tie| tie.kind == LinkKind::Handles)
}

/// Fills in the degrees of each match, and whether it has a relationship of the kind `wanted`.
fn count_links(index: &Index, services: &Services, wanted: Option<LinkKind>, matches: &mut [Match]) -> Result<()> {
    let mut ids: Vec<&str> = matches.iter().map(|found| found.symbol_id.as_str()).collect();
    ids.sort_unstable();
    let edges = index.rows::<EdgeRow>(Keys::AnyOf(&ids))?;
    let reverse_edges = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?;
    for found in matches {
        let outgoing = outgoing_relations(&edges, services, &found.symbol_id);
        let incoming = incoming_relations(&reverse_edges, services, &found.symbol_id);
        found.in_degree = degree(found.label, &incoming);
        found.out_degree = degree(found.label, &outgoing);
        found.has_relationship = outgoing.iter().chain(&incoming).any(|relation| Some(relation.kind) == wanted);
    }
    Ok(())
}

/// One relationship of a node.
struct Relation<'a> {
    other_end: &'a SymbolId,
    kind: LinkKind,
}

fn outgoing_relations<'a>(edges: &'a [EdgeRow], services: &'a Services, id: &str) -> Vec<Relation<'a>> {
    let sure_edges = run_of(edges, id).iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    let ties = services.ties.from(id).map(|tie| Relation { other_end: &tie.to, kind: tie.kind });
    sure_edges.map(|edge| Relation { other_end: &edge.dst, kind: LinkKind::of(edge.kind) }).chain(ties).collect()
}

fn incoming_relations<'a>(edges: &'a [ReverseEdgeRow], services: &'a Services, id: &str) -> Vec<Relation<'a>> {
    let sure_edges = run_of(edges, id).iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    let ties = services.ties.to(id).map(|tie| Relation { other_end: &tie.from, kind: tie.kind });
    sure_edges.map(|edge| Relation { other_end: &edge.src, kind: LinkKind::of(edge.kind) }).chain(ties).collect()
}

/// A node of services has only ties, so each of its relationships counts. Between two symbols only one does.
fn degree(label: Label, relations: &[Relation]) -> usize {
    if label.is_of_services() {
        return relations.len();
    }
    let counted = relations.iter().filter(|relation| DEGREE_KINDS.contains(&relation.kind));
    let mut other_ends: Vec<&SymbolId> = counted.map(|relation| relation.other_end).collect();
    other_ends.dedup();
    other_ends.len()
}
