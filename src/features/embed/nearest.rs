//! Search by words and by meaning at once: BM25's scores, fused with the cosines of every card's vector.

use rustc_hash::FxHashMap;

use super::model::{Model, Role};
use super::vectors::cards_digest;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::base::paths::is_secondary;
use crate::base::text;
use crate::query::search::Ranking;
use crate::query::search::names::Filter;
use crate::query::search::words;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, SymbolRow, VectorRow};

const NEAREST: usize = 100;
/// The rest is BM25's.
const MEANING_WEIGHT: f64 = 0.55;
/// What scores far worse than the best is noise.
const LEAST_SHARE: f64 = 0.4;
const SECONDARY_WEIGHT: f64 = 0.75;

/// Why search cannot go by meaning as well as it might.
pub fn notice(index: &Index) -> Option<String> {
    let pin = index.manifest.model.as_ref()?;
    let name = text::clip(text::printable(&pin.name).into_owned(), 100);
    match Model::of_layer(pin) {
        None => Some(format!("Matched by words only: the model {name} is not on this machine; `sdl embed` gets it.\n")),
        Some(_) if pin.made_for != cards_digest(index) => {
            Some("The vectors are of an earlier build; `sdl embed` updates them.\n".into())
        }
        Some(_) => None,
    }
}

fn cosine(a: &[u8], b: &[u8]) -> f64 {
    // A vector has too few dimensions to overflow a sum.
    let dot = |a: &[u8], b: &[u8]| {
        let products = a.iter().zip(b).map(|(a, b)| i32::from(*a as i8) * i32::from(*b as i8));
        f64::from(products.fold(0, i32::wrapping_add))
    };
    dot(a, b) / (dot(a, a) * dot(b, b)).max(1.0).sqrt()
}

/// A question is seldom about a test, a variable or a private helper.
fn standing(kind: Kind, is_exported: bool) -> f64 {
    let of_kind = if kind == Kind::Test || kind.is_variable() { 0.85 } else { 1.0 };
    of_kind * if is_exported { 1.0 } else { 0.9 }
}

/// Without vectors or their model, this is BM25 alone.
pub fn ranked(index: &Index, text: &str, filter: &Filter) -> Result<Ranking> {
    let by_words = words::ranked(index, text, filter)?;
    let model = index.manifest.model.as_ref().filter(|_| !text.trim().is_empty()).and_then(Model::of_layer);
    let Some(model) = model else { return Ok(Ranking { symbols: by_words, is_hybrid: false }) };
    let query = model.embed(&[&model.prompt(Role::Query, text)])?.remove(0);
    let shares: FxHashMap<&str, f64> = by_words.iter().map(|(symbol, share)| (symbol.id.as_str(), *share)).collect();

    let of_shard = |mut rows: Vec<VectorRow>| {
        rows.retain(|row| filter.takes(row.kind));
        filter.retain(index, &mut rows, |row| row.id.path())?;
        Ok(rows.into_iter().map(|row| (row.id, cosine(&query.0, &row.vector.0))).collect::<Vec<_>>())
    };
    let mut all = index.map_shards(Keys::All, of_shard)?.into_iter().collect::<Result<Vec<_>>>()?.concat();
    // Models differ in the cosines that they give, so the usual card counts as 0 and the nearest as 1.
    let usual = all.iter().map(|(_, cosine)| cosine).sum::<f64>() / all.len().max(1) as f64;
    let span = (all.iter().map(|(_, cosine)| *cosine).fold(usual, f64::max) - usual).max(f64::EPSILON);
    for (id, score) in &mut all {
        *score = ((*score - usual) / span).max(0.0) * if is_secondary(id.path()) { SECONDARY_WEIGHT } else { 1.0 };
    }
    all.retain(|(id, score)| *score > LEAST_SHARE || shares.contains_key(id.as_str()));
    all.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let is_candidate =
        |(rank, (id, _)): &(usize, &(SymbolId, f64))| *rank < NEAREST || shares.contains_key(id.as_str());
    let nearness: FxHashMap<&str, f64> =
        all.iter().enumerate().filter(is_candidate).map(|(_, (id, near))| (id.as_str(), *near)).collect();

    let mut ids: Vec<&str> = nearness.keys().chain(shares.keys()).copied().collect();
    ids.sort_unstable();
    ids.dedup();
    // Vectors that were carried over may be of symbols that are gone, and a new symbol has none.
    let symbols = index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
    let cards = index.rows::<CardRow>(Keys::AnyOf(&ids))?;
    let fuse = |id: &&str| {
        let share = shares.get(id).copied().unwrap_or(0.0);
        let (symbol, is_exported) = (find(&symbols, id)?, find(&cards, id)?.exported);
        let near = nearness.get(id).map_or(share, |near| near * standing(symbol.kind, is_exported));
        Some((symbol.clone(), MEANING_WEIGHT * near + (1.0 - MEANING_WEIGHT) * share))
    };
    let mut symbols: Vec<(SymbolRow, f64)> = ids.iter().filter_map(fuse).collect();
    symbols.sort_by(|a, b| b.1.total_cmp(&a.1));
    let top = symbols.first().map_or(1.0, |(_, score)| score.max(f64::EPSILON));
    symbols.iter_mut().for_each(|(_, score)| *score /= top);
    symbols.retain(|(_, share)| *share > LEAST_SHARE);
    Ok(Ranking { symbols, is_hybrid: true })
}
