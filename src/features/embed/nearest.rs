//! Searches by words and by meaning at once: fuses the scores of BM25 with the cosines of every card's vector.
//!
//! Invariant: a search never downloads a model, and never fails for the lack of one. Without vectors or their model,
//! it ranks by words alone.

use rustc_hash::FxHashMap;

use super::model::Model;
use super::vectors::cards_digest;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::base::paths::is_secondary;
use crate::base::text;
use crate::query::search::Ranking;
use crate::query::search::names::Filter;
use crate::query::search::words;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, SymbolRow, VectorRow};
use crate::store::{Binary, Keys};

/// Only this many symbols can be found by their meaning alone.
const MAX_NEAREST: usize = 100;
/// The part of a fused score that comes from meaning. The rest comes from words.
const MEANING_WEIGHT: f64 = 0.55;
/// What scores no more than this share of the best score is noise.
const LEAST_SHARE: f64 = 0.4;

// A question is seldom about a test, a variable or a private helper, so their nearness counts for less.
const SECONDARY_FILE_WEIGHT: f64 = 0.75;
const TEST_OR_VARIABLE_WEIGHT: f64 = 0.85;
const UNEXPORTED_WEIGHT: f64 = 0.9;

/// Scores from 0 to 1, by symbol id.
type Scores<'a> = FxHashMap<&'a str, f64>;

struct Scored {
    id: SymbolId,
    score: f64,
}

/// A line that says why search by meaning is not at its best, if the index has vectors and that is so.
pub fn notice(index: &Index) -> Option<String> {
    let pin = index.manifest.model.as_ref()?;
    if Model::of_layer(pin).is_none() {
        let name = text::clip(text::printable(&pin.name).into_owned(), 100);
        return Some(format!("Matched by words only: the model {name} is not on this machine; `sdl embed` gets it.\n"));
    }
    if pin.made_for != cards_digest(index) {
        return Some("The vectors are of an earlier build; `sdl embed` updates them.\n".into());
    }
    None
}

pub fn ranked(index: &Index, text: &str, filter: &Filter) -> Result<Ranking> {
    let matching_words = words::ranked(index, text, filter)?;
    let Some(query) = query_vector(index, text)? else {
        return Ok(Ranking { symbols: matching_words, is_hybrid: false });
    };
    let by_words: Scores = matching_words.iter().map(|(symbol, share)| (symbol.id.as_str(), *share)).collect();

    let mut cards = cosines(index, &query, filter)?;
    rescale_to_nearness(&mut cards);
    let by_meaning = shortlist(&mut cards, &by_words);

    let fused = fuse(index, &by_words, &by_meaning)?;
    Ok(Ranking { symbols: as_shares_of_best(fused), is_hybrid: true })
}

/// Gives `None` if the text is blank, or if there are no vectors or no model to compare it with.
fn query_vector(index: &Index, text: &str) -> Result<Option<Binary>> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let Some(model) = index.manifest.model.as_ref().and_then(Model::of_layer) else { return Ok(None) };
    Ok(Some(model.embed_query(text)?))
}

/// The cosine between the query and each card that the filter takes.
fn cosines(index: &Index, query: &Binary, filter: &Filter) -> Result<Vec<Scored>> {
    let score_shard = |mut rows: Vec<VectorRow>| -> Result<Vec<Scored>> {
        rows.retain(|row| filter.takes(row.kind));
        filter.retain(index, &mut rows, |row| row.id.path())?;
        Ok(rows.into_iter().map(|row| Scored { score: cosine(query, &row.vector), id: row.id }).collect())
    };
    let mut cards = Vec::new();
    for of_shard in index.map_shards(Keys::All, score_shard)? {
        cards.extend(of_shard?);
    }
    Ok(cards)
}

fn cosine(a: &Binary, b: &Binary) -> f64 {
    dot_product(a, b) / (dot_product(a, a) * dot_product(b, b)).max(1.0).sqrt()
}

fn dot_product(a: &Binary, b: &Binary) -> f64 {
    let products = a.0.iter().zip(&b.0).map(|(a, b)| i32::from(*a as i8) * i32::from(*b as i8));
    // A vector has too few dimensions to overflow the sum.
    f64::from(products.fold(0, i32::wrapping_add))
}

/// Models differ in the cosines that they give, so the average card is made to score 0 and the nearest 1.
fn rescale_to_nearness(cards: &mut [Scored]) {
    let average = cards.iter().map(|card| card.score).sum::<f64>() / cards.len().max(1) as f64;
    let highest = cards.iter().map(|card| card.score).fold(average, f64::max);
    let span = (highest - average).max(f64::EPSILON);
    for card in cards {
        card.score = ((card.score - average) / span).max(0.0);
        if is_secondary(card.id.path()) {
            card.score *= SECONDARY_FILE_WEIGHT;
        }
    }
}

/// The scores of the nearest cards, and of all those that also matched by words.
fn shortlist<'c>(cards: &'c mut Vec<Scored>, by_words: &Scores) -> Scores<'c> {
    cards.retain(|card| card.score > LEAST_SHARE || by_words.contains_key(card.id.as_str()));
    cards.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
    let mut shortlist = Scores::default();
    for (rank, card) in cards.iter().enumerate() {
        if rank < MAX_NEAREST || by_words.contains_key(card.id.as_str()) {
            shortlist.insert(card.id.as_str(), card.score);
        }
    }
    shortlist
}

/// Gives one score to each symbol that has either kind, in the order of their ids.
fn fuse(index: &Index, by_words: &Scores, by_meaning: &Scores) -> Result<Vec<(SymbolRow, f64)>> {
    let mut ids: Vec<&str> = by_meaning.keys().chain(by_words.keys()).copied().collect();
    ids.sort_unstable();
    ids.dedup();
    let symbols = index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
    let cards = index.rows::<CardRow>(Keys::AnyOf(&ids))?;

    let mut fused = Vec::new();
    for id in ids {
        // A vector that was carried over from an earlier build may be of a symbol that is gone.
        let Some(symbol) = find(&symbols, id) else { continue };
        let Some(card) = find(&cards, id) else { continue };
        let word_score = by_words.get(id).copied().unwrap_or(0.0);
        let meaning_score = match by_meaning.get(id) {
            Some(nearness) => nearness * weight_of_symbol(symbol.kind, card.exported),
            // A new symbol or a plain field has no vector, so its words stand in for its meaning.
            None => word_score,
        };
        fused.push((symbol.clone(), MEANING_WEIGHT * meaning_score + (1.0 - MEANING_WEIGHT) * word_score));
    }
    Ok(fused)
}

fn weight_of_symbol(kind: Kind, is_exported: bool) -> f64 {
    let mut weight = 1.0;
    if kind == Kind::Test || kind.is_variable() {
        weight *= TEST_OR_VARIABLE_WEIGHT;
    }
    if !is_exported {
        weight *= UNEXPORTED_WEIGHT;
    }
    weight
}

/// Puts the best first, turns each score into a share of the best one, and drops the noise.
fn as_shares_of_best(mut symbols: Vec<(SymbolRow, f64)>) -> Vec<(SymbolRow, f64)> {
    symbols.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let best = symbols.first().map_or(1.0, |(_, score)| score.max(f64::EPSILON));
    for (_, score) in &mut symbols {
        *score /= best;
    }
    symbols.retain(|(_, share)| *share > LEAST_SHARE);
    symbols
}
