//! Ranks symbols by the words of their names, summaries and paths, with BM25.
//!
//! Invariant: the `words` table first picks a few files, and only the cards of those are read and scored.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::filter::Filter;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::paths::is_secondary;
use crate::base::words;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, Row, SymbolRow, WordRow};

const MAX_QUERY_WORDS: usize = 24;
const SHORTLISTED_FILES: usize = 30;
/// BM25's `k1`, which says how soon the repeats of a word stop counting.
const SATURATION: f64 = 1.2;
/// BM25's `b`, which says how much a long text is marked down.
const LENGTH_WEIGHT: f64 = 0.5;
/// The usual number of words in a symbol's name and summary together.
const USUAL_WORDS: f64 = 8.0;
/// What scores no more than this share of the best is noise.
const NOISE_SHARE: f64 = 0.25;

// How much a word counts in each of the texts that describe a symbol.
const NAME_WEIGHT: f64 = 3.0;
const SUMMARY_WEIGHT: f64 = 1.0;
const OWNER_WEIGHT: f64 = 0.7;
const PATH_WEIGHT: f64 = 0.4;

// A question is seldom about a test, vendored code, a variable or an accessor.
const SECONDARY_WEIGHT: f64 = 0.4;
const VARIABLE_WEIGHT: f64 = 0.7;
/// A field also has the words of its type, and a short name, so it would often outrank the code that uses it.
const FIELD_WEIGHT: f64 = 0.45;
const ACCESSOR_WEIGHT: f64 = 0.85;
/// A symbol that ends within this many lines after its first is taken for an accessor.
const ACCESSOR_LINES: u32 = 3;

/// The weight of a symbol that is exported, and whose name is made only of the query's words.
const PROMINENT_WEIGHT: f64 = 1.2;
/// The weight of a symbol of which neither is true.
const OBSCURE_WEIGHT: f64 = 0.85;

/// The symbols that fit a text, the best first. Each has its score as a share of the best one's.
pub fn ranked(index: &Index, text: &str, filter: &Filter) -> Result<Vec<(SymbolRow, f64)>> {
    let shortlist = Shortlist::new(index, text, filter)?;
    let cards = shortlist.rows::<CardRow>(index)?;
    let mut stemmer = Stemmer::default();
    let mut scored = Vec::new();
    for symbol in shortlist.rows::<SymbolRow>(index)? {
        if !symbol.name.is_empty() && filter.takes(symbol.kind) {
            let score = score(&symbol, find(&cards, &symbol.id), &shortlist.rarities, &mut stemmer);
            scored.push((symbol, score));
        }
    }
    scored.sort_by(|(_, left), (_, right)| right.total_cmp(left));

    let best = scored.first().map_or(0.0, |(_, score)| *score);
    scored.retain(|(_, score)| *score > best * NOISE_SHARE);
    for (_, score) in &mut scored {
        *score /= best;
    }
    Ok(scored)
}

/// The ids of the types that have a field of this name, with tests last. It serves where the field is no symbol, as
/// in the basic tier and in format 1, and where only types are asked for.
pub fn field_owners(index: &Index, name: &str, filter: &Filter) -> Result<Vec<SymbolId>> {
    let is_wanted = |field: &str| field.trim_start_matches(['$', '#']).eq_ignore_ascii_case(name);
    let mut cards = Shortlist::new(index, name, filter)?.rows::<CardRow>(index)?;
    cards.retain(|card| card.field_names().any(is_wanted));
    cards.sort_by_key(|card| is_secondary(card.id.path()));
    Ok(cards.into_iter().map(|card| card.id).collect())
}

/// For each stem of the query that the index has, how rare it is among files.
type Rarities = BTreeMap<String, f64>;

/// The files that fit a text best.
struct Shortlist {
    rarities: Rarities,
    /// The ids of the files' top levels, sorted.
    top_levels: Vec<SymbolId>,
}

impl Shortlist {
    fn new(index: &Index, text: &str, filter: &Filter) -> Result<Self> {
        let mut stems = words::stems(text);
        stems.truncate(MAX_QUERY_WORDS);
        stems.sort_unstable();
        stems.dedup();
        let stems: Vec<&str> = stems.iter().map(String::as_str).collect();
        let mut postings = index.rows::<WordRow>(Keys::AnyOf(&stems))?;

        // A word is rare or common in the whole index, so the filter applies only afterwards.
        let file_count: usize = index.manifest.totals.languages.values().sum();
        let mut rarities = Rarities::new();
        for of_one_word in postings.chunk_by(|left, right| left.word == right.word) {
            rarities.insert(of_one_word[0].word.clone(), words::rarity(of_one_word.len(), file_count));
        }
        filter.retain(index, &mut postings, |row| &row.path)?;

        Ok(Self { top_levels: best_files(&postings, &rarities), rarities })
    }

    /// The rows that a table of symbols has for these files.
    fn rows<R: Row>(&self, index: &Index) -> Result<Vec<R>> {
        let top_levels: Vec<&str> = self.top_levels.iter().map(SymbolId::as_str).collect();
        index.rows(Keys::InFiles(&top_levels))
    }
}

/// The sorted top levels of the files in which the query's words weigh most.
fn best_files(postings: &[WordRow], rarities: &Rarities) -> Vec<SymbolId> {
    let mut scores = BTreeMap::<&FilePath, f64>::new();
    for posting in postings {
        *scores.entry(&posting.path).or_default() += rarities[&posting.word] * saturated(posting.count.into(), 1.0);
    }
    let mut scores: Vec<(&FilePath, f64)> =
        scores.into_iter().map(|(path, score)| (path, score * file_weight(path))).collect();
    scores.sort_by(|(_, left), (_, right)| right.total_cmp(left));

    let mut top_levels: Vec<SymbolId> =
        scores.into_iter().take(SHORTLISTED_FILES).map(|(path, _)| path.top_level()).collect();
    top_levels.sort_unstable();
    top_levels
}

/// Stems each distinct word only once, because stemming is the slow part and words repeat.
#[derive(Default)]
struct Stemmer {
    known: FxHashMap<String, Option<String>>,
}

impl Stemmer {
    fn stems(&mut self, text: &str) -> Vec<String> {
        let mut stems = Vec::new();
        for word in words::pieces(text) {
            if let Some(stem) = self.known.entry(word.to_lowercase()).or_insert_with_key(|word| words::stem(word)) {
                stems.push(stem.clone());
            }
        }
        stems
    }
}

/// The stems of the texts that describe one symbol.
struct Description {
    name: Vec<String>,
    summary: Vec<String>,
    /// The stems of the enclosing types and functions.
    owner: Vec<String>,
    path: Vec<String>,
}

impl Description {
    fn new(symbol: &SymbolRow, card: Option<&CardRow>, stemmer: &mut Stemmer) -> Self {
        Self {
            name: stemmer.stems(&symbol.name),
            summary: stemmer.stems(card.and_then(|card| card.summary.as_deref()).unwrap_or("")),
            owner: stemmer.stems(symbol.qualified.strip_suffix(&symbol.name).unwrap_or("")),
            path: stemmer.stems(&symbol.path),
        }
    }

    fn weighted_count(&self, wanted: &str) -> f64 {
        let count_in = |stems: &[String]| stems.iter().filter(|stem| *stem == wanted).count() as f64;
        NAME_WEIGHT * count_in(&self.name)
            + SUMMARY_WEIGHT * count_in(&self.summary)
            + OWNER_WEIGHT * count_in(&self.owner)
            + PATH_WEIGHT * count_in(&self.path)
    }

    fn bm25(&self, rarities: &Rarities) -> f64 {
        let relative_length = (self.name.len() + self.summary.len()) as f64 / USUAL_WORDS;
        rarities.iter().map(|(stem, rarity)| rarity * saturated(self.weighted_count(stem), relative_length)).sum()
    }
}

/// A symbol's BM25 score, weighted by how likely a question is to be about such a symbol.
fn score(symbol: &SymbolRow, card: Option<&CardRow>, rarities: &Rarities, stemmer: &mut Stemmer) -> f64 {
    let description = Description::new(symbol, card, stemmer);
    let is_exported = card.is_some_and(|card| card.exported);
    let is_named_by_query =
        !description.name.is_empty() && description.name.iter().all(|stem| rarities.contains_key(stem));
    let prominence = if is_exported && is_named_by_query {
        PROMINENT_WEIGHT
    } else if is_exported || is_named_by_query {
        1.0
    } else {
        OBSCURE_WEIGHT
    };
    description.bm25(rarities) * file_weight(&symbol.path) * substance(symbol) * prominence
}

fn file_weight(path: &str) -> f64 {
    if is_secondary(path) { SECONDARY_WEIGHT } else { 1.0 }
}

/// Marks down fields, variables and accessors.
fn substance(symbol: &SymbolRow) -> f64 {
    if symbol.kind.is_field_or_variant() {
        FIELD_WEIGHT
    } else if symbol.kind.is_variable() {
        VARIABLE_WEIGHT
    } else if symbol.end_line.saturating_sub(symbol.start_line) <= ACCESSOR_LINES {
        ACCESSOR_WEIGHT
    } else {
        1.0
    }
}

/// BM25's term frequency, in which each repeat of a word adds less than the one before.
fn saturated(count: f64, relative_length: f64) -> f64 {
    count * (SATURATION + 1.0) / (count + SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length))
}
