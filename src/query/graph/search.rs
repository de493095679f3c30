//! Finds nodes by the shape of their names and by their relationships.

use regex::Regex;
use serde::Serialize;

use super::Node;
use super::nodes::USES;
use crate::base::error::{Error, Result};
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::base::paths::is_secondary;
use crate::query::analyze::processes::is_main;
use crate::query::relations::{Label, LinkKind};
use crate::query::search::Ranker;
use crate::query::search::names::{self, Filter};
use crate::query::services::Services;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow};

const MAX_MATCHES: usize = 500_000;
const RANKED: usize = 500;
/// Degrees are counted for this many at a time.
const BATCH: usize = 20_000;

pub struct Shape {
    pub query: Option<String>,
    pub name: Option<Regex>,
    pub id: Option<Regex>,
    pub files: Filter,
    pub label: Option<Label>,
    pub relationship: Option<LinkKind>,
    /// Of both directions together.
    pub degree: Option<std::ops::RangeInclusive<usize>>,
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
    #[serde(skip)]
    has_relationship: bool,
}

impl Shape {
    fn take(&self, node: Node) -> Option<Match> {
        let fits = self.label.is_none_or(|label| label == node.label())
            && self.name.as_ref().is_none_or(|pattern| pattern.is_match(node.name()))
            && self.id.as_ref().is_none_or(|pattern| pattern.is_match(node.id()))
            && self.files.takes_path(node.file())
            && !(self.exclude_entry_points && matches!(node, Node::Symbol(symbol) if is_main(&symbol.id, symbol.kind)));
        fits.then(|| Match {
            symbol_id: node.id().clone(),
            name: node.name().into(),
            label: node.label(),
            file: node.file().into(),
            line: node.line(),
            in_degree: 0,
            out_degree: 0,
            has_relationship: false,
        })
    }

    fn symbols(&self, index: &Index, ranker: Ranker) -> Result<Vec<Match>> {
        let take_all = |symbols: &[SymbolRow]| {
            symbols.iter().filter_map(|symbol| self.take(Node::Symbol(symbol))).collect::<Vec<_>>()
        };
        if let Some(query) = &self.query {
            let ranked: Vec<SymbolId> = names::search(index, query, &self.files, None, ranker, 0..RANKED)?
                .hits
                .into_iter()
                .map(|hit| hit.symbol_id)
                .collect();
            let mut ids: Vec<&str> = ranked.iter().map(SymbolId::as_str).collect();
            ids.sort_unstable();
            let mut found = take_all(&index.rows(Keys::AnyOf(&ids))?);
            found.sort_by_cached_key(|each| ranked.iter().position(|id| *id == each.symbol_id));
            return Ok(found);
        }
        let count = std::sync::atomic::AtomicUsize::new(0);
        let found = index.map_shards(Keys::All, |symbols: Vec<SymbolRow>| {
            let found = take_all(&symbols);
            (count.fetch_add(found.len(), std::sync::atomic::Ordering::Relaxed) + found.len() <= MAX_MATCHES)
                .then_some(found)
        })?;
        let too_many = || {
            Error::new(format!("over {MAX_MATCHES} symbols match"))
                .hint("narrow it with namePattern, filePattern or label")
        };
        Ok(found.into_iter().collect::<Option<Vec<_>>>().ok_or_else(too_many)?.into_iter().flatten().collect())
    }
}

/// One page, and the total. With a filter on degrees the highest come first; tests come last.
pub fn search(
    index: &Index,
    shape: &Shape,
    ranker: Ranker,
    page: std::ops::Range<usize>,
) -> Result<(Vec<Match>, usize)> {
    let services = Services::of(index)?;
    let mut found =
        if shape.label.is_some_and(Label::is_of_services) { Vec::new() } else { shape.symbols(index, ranker)? };
    let holds_query =
        |name: &str| shape.query.as_ref().is_none_or(|query| name.to_lowercase().contains(&query.to_lowercase()));
    found.extend(
        services
            .things()
            .iter()
            .filter(|thing| holds_query(&thing.name))
            .filter_map(|thing| shape.take(Node::Thing(thing))),
    );
    let is_handler = |each: &Match| services.ties.from(&each.symbol_id).any(|tie| tie.kind == LinkKind::Handles);
    found.retain(|each| !(shape.exclude_entry_points && is_handler(each)));
    let is_by_links = shape.degree.is_some() || shape.relationship.is_some();
    if is_by_links {
        found.chunks_mut(BATCH).try_for_each(|batch| count_links(index, &services, shape.relationship, batch))?;
        found.retain(|each| {
            shape.degree.as_ref().is_none_or(|allowed| allowed.contains(&(each.in_degree + each.out_degree)))
        });
        found.retain(|each| shape.relationship.is_none() || each.has_relationship);
    }
    if shape.query.is_none() {
        found
            .sort_by_cached_key(|each| (is_secondary(&each.file), std::cmp::Reverse(each.in_degree + each.out_degree)));
    }
    let total = found.len();
    let mut shown: Vec<Match> = found.into_iter().take(page.end).skip(page.start).collect();
    if !is_by_links {
        count_links(index, &services, None, &mut shown)?;
    }
    Ok((shown, total))
}

fn count_links(
    index: &Index,
    services: &Services,
    relationship: Option<LinkKind>,
    matches: &mut [Match],
) -> Result<()> {
    let mut ids: Vec<&str> = matches.iter().map(|each| each.symbol_id.as_str()).collect();
    ids.sort_unstable();
    let (outgoing, incoming) =
        (index.rows::<EdgeRow>(Keys::AnyOf(&ids))?, index.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids))?);
    for each in matches {
        let id = each.symbol_id.as_str();
        let sure = |(kind, confidence): (_, f64)| (confidence >= DEFAULT_MIN_CONFIDENCE).then(|| LinkKind::of(kind));
        let out =
            crate::store::index::run_of(&outgoing, id).iter().map(|edge| (edge.kind, edge.confidence)).filter_map(sure);
        let into =
            crate::store::index::run_of(&incoming, id).iter().map(|edge| (edge.kind, edge.confidence)).filter_map(sure);
        let out: Vec<_> = out.chain(services.ties.from(id).map(|tie| tie.kind)).collect();
        let into: Vec<_> = into.chain(services.ties.to(id).map(|tie| tie.kind)).collect();
        let degree =
            |kinds: &[LinkKind]| kinds.iter().filter(|kind| USES.contains(kind) || each.label.is_of_services()).count();
        (each.in_degree, each.out_degree) = (degree(&into), degree(&out));
        each.has_relationship = relationship.is_some_and(|kind| out.contains(&kind) || into.contains(&kind));
    }
    Ok(())
}
