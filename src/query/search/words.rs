//! BM25 over names, summaries and paths: the `words` table picks files, and their cards are scored.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::names::Filter;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::paths::is_secondary;
use crate::base::words;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, SymbolRow, WordRow};

const MAX_WORDS: usize = 24;
const FILES_READ: usize = 30;
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.5;
/// Of a symbol's name and summary together.
const USUAL_WORDS: f64 = 8.0;
const SECONDARY_WEIGHT: f64 = 0.4;

fn saturated(count: f64, relative_length: f64) -> f64 {
    count * (SATURATION + 1.0) / (count + SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length))
}

/// A question is seldom about a variable or an accessor.
fn substance(symbol: &SymbolRow) -> f64 {
    match symbol.end_line.saturating_sub(symbol.start_line) {
        _ if symbol.kind.is_variable() => 0.7,
        0..=3 => 0.85,
        _ => 1.0,
    }
}

struct Shortlist {
    /// By stem.
    rarities: BTreeMap<String, f64>,
    /// The ids of the best files' top levels, sorted.
    tops: Vec<SymbolId>,
}

fn weight(path: &str) -> f64 {
    if is_secondary(path) { SECONDARY_WEIGHT } else { 1.0 }
}

fn shortlist(index: &Index, text: &str, filter: &Filter) -> Result<Shortlist> {
    let mut wanted = words::stems(text);
    wanted.truncate(MAX_WORDS);
    wanted.sort_unstable();
    wanted.dedup();
    let mut postings = index.rows::<WordRow>(Keys::AnyOf(&wanted.iter().map(String::as_str).collect::<Vec<_>>()))?;
    let files = index.manifest.totals.languages.values().sum::<usize>() as f64;
    let rarity = |rows: &[WordRow]| (1.0 + (files - rows.len() as f64 + 0.5) / (rows.len() as f64 + 0.5)).ln();
    let rarities: BTreeMap<String, f64> =
        postings.chunk_by(|a, b| a.word == b.word).map(|rows| (rows[0].word.clone(), rarity(rows))).collect();
    filter.retain(index, &mut postings, |row| &row.path)?;

    let mut by_file = BTreeMap::<&str, f64>::new();
    for row in &postings {
        *by_file.entry(&row.path).or_default() += rarities[&row.word] * saturated(row.count.into(), 1.0);
    }
    let mut best: Vec<(SymbolId, f64)> =
        by_file.into_iter().map(|(path, score)| (SymbolId::new(path, ""), score * weight(path))).collect();
    best.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut tops: Vec<SymbolId> = best.into_iter().take(FILES_READ).map(|(top, _)| top).collect();
    tops.sort_unstable();
    Ok(Shortlist { rarities, tops })
}

/// The ids of the types that have a field of this name, with tests last. Fields are no symbols.
pub fn field_owners(index: &Index, name: &str, filter: &Filter) -> Result<Vec<SymbolId>> {
    let tops = shortlist(index, name, filter)?.tops;
    let mut cards = index.rows::<CardRow>(Keys::InFiles(&tops.iter().map(SymbolId::as_str).collect::<Vec<_>>()))?;
    cards
        .retain(|card| card.field_names().any(|field| field.trim_start_matches(['$', '#']).eq_ignore_ascii_case(name)));
    cards.sort_by_key(|card| is_secondary(card.id.path()));
    Ok(cards.into_iter().map(|card| card.id).collect())
}

/// The best first, each with its score as a share of the best one's.
pub fn ranked(index: &Index, text: &str, filter: &Filter) -> Result<Vec<(SymbolRow, f64)>> {
    let Shortlist { rarities, tops } = shortlist(index, text, filter)?;
    let tops: Vec<&str> = tops.iter().map(SymbolId::as_str).collect();
    // Stemming is the slow part, and words repeat.
    let mut stems = FxHashMap::<String, Option<String>>::default();
    let mut stems_of = |text: &str| -> Vec<String> {
        let stem = |word: &str| stems.entry(word.to_lowercase()).or_insert_with_key(|word| words::stem(word)).clone();
        words::pieces(text).filter_map(stem).collect()
    };
    let cards = index.rows::<CardRow>(Keys::InFiles(&tops))?;
    let score = |symbol: SymbolRow| {
        let card = find(&cards, &symbol.id);
        let summary = card.and_then(|card| card.summary.as_deref()).unwrap_or("");
        let owner = symbol.qualified.strip_suffix(&symbol.name).unwrap_or("");
        let fields = [(&*symbol.name, 3.0), (summary, 1.0), (owner, 0.7), (&symbol.path, 0.4)]
            .map(|(text, weight)| (stems_of(text), weight));
        let length = (fields[0].0.len() + fields[1].0.len()) as f64 / USUAL_WORDS;
        let count = |word| {
            fields.iter().map(|(stems, weight)| weight * stems.iter().filter(|stem| *stem == word).count() as f64).sum()
        };
        let score: f64 = rarities.iter().map(|(word, rarity)| rarity * saturated(count(word), length)).sum();
        let is_spelled_out = !fields[0].0.is_empty() && fields[0].0.iter().all(|stem| rarities.contains_key(stem));
        let standing = match (card.is_some_and(|card| card.exported), is_spelled_out) {
            (true, true) => 1.2,
            (true, false) | (false, true) => 1.0,
            (false, false) => 0.85,
        };
        let score = score * weight(&symbol.path) * substance(&symbol) * standing;
        (symbol, score)
    };
    let symbols = index.rows::<SymbolRow>(Keys::InFiles(&tops))?.into_iter();
    let mut scored: Vec<_> =
        symbols.filter(|symbol| !symbol.name.is_empty() && filter.takes(symbol.kind)).map(score).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let top = scored.first().map_or(0.0, |(_, score)| *score);
    // What matches far worse than the best is noise.
    Ok(scored
        .into_iter()
        .filter(|(_, score)| *score > top / 4.0)
        .map(|(symbol, score)| (symbol, score / top))
        .collect())
}
