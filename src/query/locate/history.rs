//! Scores files by the past commits that changed them: where a like subject was dealt with before, it will be again.
//!
//! Invariant: without the `history` layer, as in a shallow clone, no file has a score.

use rustc_hash::FxHashMap;

use super::question::{Question, Slot};
use crate::base::error::Result;
use crate::base::terms::Lexicon;
use crate::base::words::rarity;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::CommitRow;

/// By path, how well the subject of its best commit fits the question. A commit of many files says less of each.
pub fn scores(index: &Index, question: &Question) -> Result<FxHashMap<String, f64>> {
    let commits = index.rows::<CommitRow>(Keys::All)?;
    let mut lexicon = Lexicon::default();
    let slots_by_commit: Vec<Vec<Slot>> =
        commits.iter().map(|commit| question.slots(&lexicon.distinct(&commit.subject))).collect();
    let mut holders = vec![0; question.terms.len()];
    for &slot in slots_by_commit.iter().flatten() {
        holders[slot] += 1;
    }

    let mut scores = FxHashMap::<String, f64>::default();
    for (commit, slots) in commits.iter().zip(slots_by_commit) {
        let weight = |&slot: &Slot| question.terms[slot].weight * rarity(holders[slot], commits.len());
        let score = slots.iter().map(weight).sum::<f64>() / (commit.paths.len() as f64).powf(0.25);
        for path in &commit.paths {
            let best = scores.entry(path.clone()).or_default();
            *best = best.max(score);
        }
    }
    Ok(scores)
}
