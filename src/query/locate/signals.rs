//! Works out, for each symbol of the chosen files, the signs that a task is about it.
//!
//! Invariant: a term is rare or common among these symbols alone. They all share the task's subject, so that tells
//! them apart better than its rarity in the whole repository does.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::bodies::Body;
use super::history;
use super::mentions::Mentions;
use super::question::{Phrase, Question, Slot, as_shares};
use super::reach::{self, Weights};
use super::shortlist::{Chosen, Role};
use super::weights::{Candidate, Signals};
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::words::rarity;
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

// BM25's `k1` and `b`, and the usual number of terms in a symbol.
const SATURATION: f64 = 0.8;
const LENGTH_WEIGHT: f64 = 0.75;
const USUAL_LENGTH: f64 = 80.0;
// How many uses in the body a term is worth in the symbol's name, and in its owner's name or its path.
const NAME_USES: f64 = 3.0;
const PLACE_USES: f64 = 2.0;
/// How many of the tests that fit the question best lead to the code that they use.
const LEADING_TESTS: usize = 3;

/// The symbols that have anything to do with the question.
pub fn gather(
    index: &Index,
    question: &Question,
    mentions: &Mentions,
    by_cards: &[(SymbolRow, f64)],
    chosen: &[Chosen],
    mut bodies: Vec<Body>,
) -> Result<Vec<Candidate>> {
    let _phase = tracing::info_span!("signals").entered();
    let term_weights = term_weights(question, &bodies);
    let text = as_shares(bodies.iter().map(|body| bm25(body, &chosen[body.file], &term_weights)).collect());
    let phrases = phrase_scores(&mut bodies);
    let is_test = |body: &Body| body.symbol.kind == Kind::Test || chosen[body.file].file.role == Role::Test;
    let reached = reach_of(index, mentioned_functions(mentions, &bodies), &bodies)?;
    let tested = reach_of(index, leading_tests(&bodies, &text, is_test), &bodies)?;
    let meaning: FxHashMap<_, _> = by_cards.iter().map(|(symbol, share)| (&symbol.id, *share)).collect();

    let by_history = history::scores(index, question)?;
    let of_files = |score: &dyn Fn(&Chosen) -> f64| as_shares(chosen.iter().map(score).collect());
    let history = of_files(&|chosen| by_history.get(chosen.file.path.as_str()).copied().unwrap_or(0.0));
    let title_in_file = of_files(&|chosen| chosen.title_score);
    let title_in_path = of_files(&|chosen| chosen.title_score_of_path);

    let mut candidates = Vec::new();
    for (position, body) in bodies.iter().enumerate() {
        let Body { symbol, file, .. } = body;
        let of_file = mentions.of_file(&symbol.path);
        let signals = Signals {
            text: text[position].powf(0.7),
            phrases: phrases[position].ln_1p(),
            name_words: body.name.coverage,
            owner_words: body.owner.coverage,
            named: mentions.names.get(&symbol.id).copied().unwrap_or(0.0),
            frame: mentions.frames.get(&symbol.id).copied().unwrap_or(0.0),
            reached: reached[position].sqrt(),
            tested: tested[position].sqrt(),
            meaning: meaning.get(&symbol.id).copied().unwrap_or(0.0),
            branches: f64::from(body.branches).ln_1p(),
            is_function: symbol.kind.is_callable(),
            is_nested: body.is_nested,
            is_product: chosen[*file].file.role == Role::Product && !is_test(body) && !body.is_generated,
            file_length: f64::from(chosen[*file].file.length).ln_1p(),
            file_named: of_file.by_path,
            named_in_file: of_file.by_name,
            title_in_file: title_in_file[*file],
            title_in_path: title_in_path[*file],
            history: history[*file],
        };
        if signals.has_any_link() {
            let best_line = best_line(body, &term_weights);
            candidates.push(Candidate { id: symbol.id.clone(), file: *file, signals, best_line });
        }
    }
    Ok(candidates)
}

/// By slot, the term's weight in the question times its rarity among the bodies.
fn term_weights(question: &Question, bodies: &[Body]) -> Vec<f64> {
    let mut holders = vec![0; question.terms.len()];
    let mut last_holder = vec![None; question.terms.len()];
    for (position, body) in bodies.iter().enumerate() {
        for used in &body.uses {
            if last_holder[used.slot].replace(position) != Some(position) {
                holders[used.slot] += 1;
            }
        }
    }
    question.terms.iter().zip(holders).map(|(asked, holders)| asked.weight * rarity(holders, bodies.len())).collect()
}

/// BM25 over the body, the name, the owner's name and the path together, so that a term counts once however many of
/// them have it.
fn bm25(body: &Body, chosen: &Chosen, term_weights: &[f64]) -> f64 {
    let one_use = 1.0 / (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f64::from(body.length) / USUAL_LENGTH);
    let mut counts = BTreeMap::<Slot, f64>::new();
    for used in &body.uses {
        *counts.entry(used.slot).or_default() += one_use;
    }
    for (slots, uses) in
        [(&body.name.slots, NAME_USES), (&body.owner.slots, PLACE_USES), (&chosen.file.in_path, PLACE_USES)]
    {
        for &slot in slots {
            *counts.entry(slot).or_default() += uses;
        }
    }
    counts.into_iter().map(|(slot, count)| term_weights[slot] * count / (count + SATURATION)).sum()
}

/// How many of the question's phrases each body has. A phrase that several have is shared out among them.
fn phrase_scores(bodies: &mut [Body]) -> Vec<f64> {
    let mut holders = FxHashMap::<Phrase, f64>::default();
    for body in bodies.iter_mut() {
        body.phrases.sort_unstable();
        body.phrases.dedup();
        for &phrase in &body.phrases {
            *holders.entry(phrase).or_default() += 1.0;
        }
    }
    bodies.iter().map(|body| body.phrases.iter().map(|phrase| 1.0 / holders[phrase]).sum()).collect()
}

fn mentioned_functions(mentions: &Mentions, bodies: &[Body]) -> Weights {
    let mut sources = Weights::new();
    for Body { symbol, .. } in bodies.iter().filter(|body| body.symbol.kind.is_callable()) {
        let weight =
            mentions.names.get(&symbol.id).unwrap_or(&0.0) + 2.0 * mentions.frames.get(&symbol.id).unwrap_or(&0.0);
        if weight > 0.0 {
            sources.insert(symbol.id.clone(), weight);
        }
    }
    sources
}

fn leading_tests(bodies: &[Body], text_scores: &[f64], is_test: impl Fn(&Body) -> bool) -> Weights {
    let scored = bodies.iter().zip(text_scores.iter().copied());
    let mut tests: Vec<_> =
        scored.filter(|(body, score)| is_test(body) && body.symbol.kind.is_callable() && *score > 0.0).collect();
    tests.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    tests.into_iter().take(LEADING_TESTS).map(|(body, score)| (body.symbol.id.clone(), score)).collect()
}

/// For each body, the share of the weight of `sources` that reaches it.
fn reach_of(index: &Index, sources: Weights, bodies: &[Body]) -> Result<Vec<f64>> {
    let reached = reach::from(index, sources)?;
    Ok(as_shares(bodies.iter().map(|body| reached.get(&body.symbol.id).copied().unwrap_or(0.0)).collect()))
}

/// The line in which the question's terms weigh most. Those of the symbol's own name tell nothing new.
fn best_line(body: &Body, term_weights: &[f64]) -> Option<u32> {
    let mut best = None;
    let mut best_weight = 0.0;
    for in_line in body.uses.chunk_by(|left, right| left.line == right.line) {
        let mut slots: Vec<Slot> = in_line.iter().map(|used| used.slot).collect();
        slots.sort_unstable();
        slots.dedup();
        let is_heading = in_line[0].line == body.symbol.start_line;
        slots.retain(|slot| !(is_heading && body.name.slots.contains(slot)));
        let weight: f64 = slots.into_iter().map(|slot| term_weights[slot]).sum();
        if weight > best_weight && in_line[0].line > 0 {
            (best, best_weight) = (Some(in_line[0].line), weight);
        }
    }
    best
}
