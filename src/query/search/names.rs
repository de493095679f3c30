//! Finds and ranks symbols by name, and then by the words of their summaries and paths.
//!
//! Invariant: the whole ranking is made before a page is cut from it, so the pages of one query never overlap.

use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;
use serde::Serialize;

pub use super::filter::Filter;
use super::name_query::NameQuery;
use super::wildcards::WILDCARDS;
use super::{Ranker, Ranking, rank_by_words, words};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Kind;
use crate::base::paths::is_secondary;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{NameRow, SymbolRow};

/// In a larger index, all names are read only if none starts with the query.
const ALWAYS_SCANNED_SYMBOLS: usize = 100_000;
/// The relevance of a type that has a field of the wanted name.
const FIELD_RELEVANCE: f64 = 0.95;
/// The relevance of the best match by text. The others get their share of it.
const TEXT_RELEVANCE: f64 = 0.65;
/// The relevance of a name that the query is a mistyped form of.
const SLIP_RELEVANCE: f64 = 0.5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub symbol_id: SymbolId,
    pub name: String,
    pub file: FilePath,
    pub kind: Kind,
    pub line: u32,
    pub relevance: f64,
    /// Whether the query is the name of one of the symbol's fields.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_field: bool,
}

/// One page of hits, and what a reply has to say about the whole search.
pub struct Matches {
    pub hits: Vec<Hit>,
    pub total: usize,
    pub has_exact: bool,
    /// Whether names that hold the query further in were not looked for.
    pub by_start_only: bool,
    /// Whether meaning was compared as well as words. It is absent if only names were searched.
    pub is_hybrid: Option<bool>,
}

/// A place in the ranking.
struct Ranked {
    id: SymbolId,
    relevance: f64,
}

/// The rows of the `names` table that fit a query.
struct NameMatches {
    rows: Vec<NameRow>,
    /// Whether every name was read, and not only those that start with the query.
    is_scanned: bool,
}

/// The hits at the positions `page` of the ranking. Unless `semantic` says otherwise, meaning counts wherever words do.
pub fn search(
    index: &Index,
    text: &str,
    filter: &Filter,
    semantic: Option<bool>,
    ranker: Ranker,
    page: Range<usize>,
) -> Result<Matches> {
    let _phase = tracing::info_span!("search").entered();
    let query = NameQuery::new(text);
    let as_typed = text.trim();

    let NameMatches { mut rows, is_scanned } = matching_names(index, &query, filter)?;
    rows.sort_by_cached_key(|row| NameOrder::of(row, &query, as_typed));
    let exact_match = rows.first().filter(|row| row.term == query.name);
    let mut ranking: Vec<Ranked> =
        rows.iter().map(|row| Ranked { id: row.id.clone(), relevance: relevance_of(row, &query) }).collect();

    let mut is_hybrid = None;
    let has_only_parts_of_fields = exact_match.is_none() && rows.iter().all(|row| row.kind.is_field_or_variant());
    let wants_text_search = has_only_parts_of_fields || as_typed.contains(' ') || semantic == Some(true);
    if wants_text_search && !as_typed.contains('*') {
        let ranker = if semantic == Some(false) { rank_by_words } else { ranker };
        let by_text = ranker(index, text, filter)?;
        is_hybrid = Some(by_text.is_hybrid);
        let position = rows.iter().take_while(|row| outranks_text_matches(row, &query)).count();
        ranking.splice(position..position, text_matches(by_text));
    }

    let is_defined_in_product = exact_match.is_some_and(|row| !is_secondary(row.id.path()));
    let is_plain_name = !as_typed.contains(' ') && !as_typed.contains(WILDCARDS);
    let is_field = rows.iter().any(|row| row.term == query.name && row.kind.is_field_or_variant());
    let mut field_owners = Vec::new();
    if is_scanned && is_plain_name && !is_defined_in_product && !is_field && filter.takes(Kind::Class) {
        field_owners = words::field_owners(index, &query.name, filter)?;
        ranking.splice(0..0, field_owners.iter().map(|id| Ranked { id: id.clone(), relevance: FIELD_RELEVANCE }));
    }

    // A symbol that was found in several ways keeps its best place.
    let mut seen = FxHashSet::default();
    ranking.retain(|ranked| seen.insert(ranked.id.clone()));

    let total = ranking.len();
    let shown = &ranking[page.start.min(total)..page.end.min(total)];
    Ok(Matches {
        hits: hits(index, shown, &field_owners)?,
        total,
        has_exact: exact_match.is_some(),
        is_hybrid,
        by_start_only: !is_scanned && !query.is_phrase(),
    })
}

/// Looks by the start of the name, then anywhere in it, and then for slips, until something is found.
fn matching_names(index: &Index, query: &NameQuery, filter: &Filter) -> Result<NameMatches> {
    if index.manifest.totals.symbols > ALWAYS_SCANNED_SYMBOLS {
        let mut rows = Vec::new();
        if !query.literal_start().is_empty() {
            rows = read_names(index, Keys::Prefix(query.literal_start()), query, filter)?;
            rows.retain(|row| query.relevance(&row.term).is_some());
        }
        // In a large index, a phrase is left to text search and is not worth a scan.
        if !rows.is_empty() || query.is_phrase() {
            return Ok(NameMatches { rows, is_scanned: false });
        }
    }

    let needed_part = Finder::new(query.needed_part());
    let is_match = |term: &str| needed_part.find(term.as_bytes()).is_some() && query.relevance(term).is_some();
    let mut rows = read_names(index, Keys::Where(&is_match), query, filter)?;
    if rows.is_empty() && !query.is_phrase() {
        rows = read_names(index, Keys::Where(&query.slip_test()), query, filter)?;
    }
    Ok(NameMatches { rows, is_scanned: true })
}

/// The rows of some terms that pass both the filter and the query's qualifier.
fn read_names(index: &Index, terms: Keys, query: &NameQuery, filter: &Filter) -> Result<Vec<NameRow>> {
    let mut rows = index.rows::<NameRow>(terms)?;
    rows.retain(|row| filter.takes(row.kind) && query.fits_qualifier(&row.id));
    filter.retain(index, &mut rows, |row| row.id.path())?;
    Ok(rows)
}

/// A row that was found although its term does not match can only have been found as a slip.
fn relevance_of(row: &NameRow, query: &NameQuery) -> f64 {
    query.relevance(&row.term).unwrap_or(SLIP_RELEVANCE)
}

/// Sorts matches by name, the best first. An earlier field decides before a later one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NameOrder {
    is_inexact: bool,
    is_secondary: bool,
    is_field: bool,
    relevance_percent: Reverse<i32>,
    /// Whether the key lacks the query as it was typed, with its letter case.
    is_spelled_otherwise: bool,
    is_minor_kind: bool,
    name_length: usize,
    id_length: usize,
}

impl NameOrder {
    fn of(row: &NameRow, query: &NameQuery, as_typed: &str) -> Self {
        Self {
            is_inexact: row.term != query.name,
            is_secondary: is_test_or_vendored(row),
            is_field: row.kind.is_field_or_variant(),
            relevance_percent: Reverse((relevance_of(row, query) * 100.0) as i32),
            is_spelled_otherwise: !row.id.key().contains(as_typed),
            is_minor_kind: row.kind.is_variable() || row.kind == Kind::Constructor,
            name_length: row.term.len(),
            id_length: row.id.len(),
        }
    }
}

fn is_test_or_vendored(row: &NameRow) -> bool {
    row.kind == Kind::Test || is_secondary(row.id.path())
}

/// Names of tests are sentences, and would crowd out the code that the words describe. So they lead only if exact,
/// and so do the many names of fields.
fn outranks_text_matches(row: &NameRow, query: &NameQuery) -> bool {
    row.term == query.name || !(is_test_or_vendored(row) || row.kind.is_field_or_variant())
}

fn text_matches(by_text: Ranking) -> impl Iterator<Item = Ranked> {
    by_text.symbols.into_iter().map(|(symbol, share)| {
        let percent = (share * TEXT_RELEVANCE * 100.0).round();
        Ranked { id: symbol.id, relevance: percent / 100.0 }
    })
}

/// Reads the symbols of one page of the ranking.
fn hits(index: &Index, shown: &[Ranked], field_owners: &[SymbolId]) -> Result<Vec<Hit>> {
    let mut ids: Vec<&str> = shown.iter().map(|ranked| ranked.id.as_str()).collect();
    ids.sort_unstable();
    let symbols = index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;

    let mut hits = Vec::new();
    for ranked in shown {
        let Some(symbol) = find(&symbols, &ranked.id) else { continue };
        hits.push(Hit {
            symbol_id: symbol.id.clone(),
            name: symbol.name.clone(),
            file: symbol.path.clone(),
            kind: symbol.kind,
            line: symbol.start_line,
            relevance: ranked.relevance,
            has_field: field_owners.contains(&symbol.id),
        });
    }
    Ok(hits)
}
