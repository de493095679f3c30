//! Adds up the signals of each symbol, and puts the symbols in order.
//!
//! The sum is the logarithm of how likely a fix is to change the symbol. The weights are those of a softmax regression
//! on real fixes, rounded; `docs/benchmarks.md` says on which.
//!
//! Invariant: no weight depends on the language or the repository.

use rustc_hash::FxHashMap;

use super::Located;
use crate::base::ids::SymbolId;

/// Most lie between 0 and 1. A count is given as its logarithm.
pub struct Signals {
    /// BM25 of the question in the symbol.
    pub text: f64,
    /// How many of the question's phrases it quotes.
    pub phrases: f64,
    /// The share of the words of its name, and of its owner's, that the question has.
    pub name_words: f64,
    pub owner_words: f64,
    /// Whether the text names it, and whether a stack trace passes through it.
    pub named: f64,
    pub frame: f64,
    /// Whether the named functions use it, and whether the tests that fit the question do.
    pub reached: f64,
    pub tested: f64,
    /// How near its card is in meaning, if the index has vectors.
    pub meaning: f64,
    /// Faults are where decisions are.
    pub branches: f64,
    pub is_function: bool,
    pub is_nested: bool,
    pub is_product: bool,
    /// A long file has many symbols, which would together outweigh those of a short one.
    pub file_length: f64,
    /// Whether the text names the file, and whether it names any of the file's symbols.
    pub file_named: f64,
    pub named_in_file: f64,
    pub title_in_file: f64,
    pub title_in_path: f64,
    /// How well the subject of a past commit of the file fits the question.
    pub history: f64,
}

pub struct Candidate {
    pub id: SymbolId,
    /// It is the same number for all the symbols of a file.
    pub file: usize,
    pub signals: Signals,
    pub best_line: Option<u32>,
}

impl Signals {
    /// Whether anything ties the symbol itself to the question, beyond what kind of symbol it is and where.
    pub fn has_any_link(&self) -> bool {
        self.text + self.named + self.frame + self.reached + self.tested + self.meaning > 0.0
    }

    fn sum(&self) -> f64 {
        let when = |is_so: bool, weight: f64| if is_so { weight } else { 0.0 };
        let of_words = 7.5 * self.text + 0.7 * self.phrases + 1.0 * self.name_words + 0.9 * self.owner_words;
        let of_links = 0.5 * self.named + 0.7 * self.frame + 1.6 * self.reached + 0.2 * self.tested;
        let of_kind = 0.5 * self.branches + when(self.is_function, 3.0) - when(self.is_nested, 1.5);
        let of_file = 4.0 * self.file_named + 0.6 * self.named_in_file + 1.3 * self.title_in_file;
        let of_place = 0.5 * self.title_in_path + 1.8 * self.history - 0.4 * self.file_length;
        of_words + of_links + 2.0 * self.meaning + of_kind + of_file + of_place + when(self.is_product, 3.5)
    }
}

/// The first `limit` candidates. The best symbol of each file stands for the whole file, with the likelihood of all
/// its symbols. So the files come in their own order, and a file with many fair symbols is not passed over.
pub fn rank(candidates: Vec<Candidate>, limit: usize) -> Vec<Located> {
    let mut likely: Vec<(Candidate, f64)> = Vec::new();
    let mut of_files = FxHashMap::<usize, f64>::default();
    for candidate in candidates {
        let likelihood = candidate.signals.sum().exp();
        *of_files.entry(candidate.file).or_default() += likelihood;
        likely.push((candidate, likelihood));
    }
    likely.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    for (candidate, likelihood) in &mut likely {
        if let Some(of_file) = of_files.remove(&candidate.file) {
            *likelihood = of_file;
        }
    }
    likely.sort_by(|(_, left), (_, right)| right.total_cmp(left));

    let best = likely.first().map_or(1.0, |(_, likelihood)| *likelihood);
    let located = |(candidate, likelihood): (Candidate, f64)| Located {
        id: candidate.id,
        share: likelihood / best,
        best_line: candidate.best_line,
    };
    likely.into_iter().take(limit).map(located).collect()
}
