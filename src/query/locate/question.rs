//! Reads a task's text as terms with weights, and as the phrases that code may quote.
//!
//! Invariant: every word of the text counts, however late it comes.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::terms::{Lexicon, Term};
use crate::base::text::words_of;

/// What a term gains from being in the title. One use at the start of the body weighs 1.
const TITLE_WEIGHT: f64 = 2.5;
/// A report states its subject early and ends in logs and versions, so a word this far in counts half.
const HALF_WEIGHT_BYTES: f64 = 500.0;
/// A first line that is longer is a paragraph, of which only the start stands for the title.
const MAX_TITLE_BYTES: usize = 200;

/// The words with which people report things. They are rare in code, and so would otherwise count for much.
const CHATTER: &str = "about actual actually after again also although always am any anyone anything appear appears \
    because been behavior behaviour being believe bug but can cannot could currently description did didn do doesn \
    doing don done either else even example expect expected few fix fixed fixes following found get gets getting give \
    gives go going good got had happen happens happy has have having he hello here hi hope however instead into isn \
    issue just know like ll look looks lot make makes many may maybe me might more most much must my need needs no nor \
    not note noticed now only other our out over perhaps please possible pr probably problem quite rather re really \
    reproduce same say see seem seems she should shouldn since so some something steps still such sure than thank \
    thanks their them then there these they thing things think those though through thus too tried try trying until \
    up us use used uses using ve very want was wasn way we well were whether while who why will without won work works \
    would wouldn yet you your";

/// The position of a term among those of the question.
pub type Slot = usize;

pub struct Asked {
    pub term: Term,
    pub weight: f64,
    pub is_in_title: bool,
}

pub struct Question {
    pub terms: Vec<Asked>,
    slots: FxHashMap<Term, Slot>,
    /// Every three names in a row that are not all mere grammar. An error message is found by these.
    pub phrases: FxHashSet<Phrase>,
}

/// The hashes of three names in a row, in lower case.
pub type Phrase = [u32; 3];

/// The first line of a text.
pub fn title_of(text: &str) -> &str {
    let line = text.trim_start().lines().next().unwrap_or_default();
    &line[..line.floor_char_boundary(MAX_TITLE_BYTES)]
}

/// A name as a part of a [`Phrase`].
pub fn folded(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.to_lowercase().as_bytes()) as u32
}

impl Question {
    pub fn read(text: &str) -> Self {
        let chatter: FxHashSet<&str> = CHATTER.split_whitespace().collect();
        let mut terms = weighted_terms(text, &chatter);
        // A short text can be nothing but such words, as "get work" is.
        if terms.is_empty() {
            terms = weighted_terms(text, &FxHashSet::default());
        }
        let slots = terms.iter().enumerate().map(|(slot, asked)| (asked.term, slot)).collect();
        let mut question = Self { terms, slots, phrases: FxHashSet::default() };
        question.phrases = question.phrases_in(text);
        question
    }

    pub fn slot(&self, term: Term) -> Option<Slot> {
        self.slots.get(&term).copied()
    }

    /// The slots of those of `terms` that the question has.
    pub fn slots(&self, terms: &[Term]) -> Vec<Slot> {
        terms.iter().filter_map(|&term| self.slot(term)).collect()
    }

    fn phrases_in(&self, text: &str) -> FxHashSet<Phrase> {
        let mut lexicon = Lexicon::default();
        let mut is_telling = |name| lexicon.terms(name).iter().any(|&term| self.slot(term).is_some());
        let words: Vec<(u32, bool)> = words_of(text).map(|name| (folded(name), is_telling(name))).collect();
        let telling = words.windows(3).filter(|run| run.iter().any(|(_, is_telling)| *is_telling));
        telling.map(|run| [run[0].0, run[1].0, run[2].0]).collect()
    }
}

fn weighted_terms(text: &str, left_out: &FxHashSet<&str>) -> Vec<Asked> {
    let mut lexicon = Lexicon::default();
    let is_kept = |name: &&str| !left_out.contains(name.to_lowercase().as_str());
    let mut uses = BTreeMap::<Term, f64>::new();
    let mut seen_lines = FxHashSet::default();
    let mut offset = 0;
    for line in text.lines().map(str::trim) {
        // A log or an endless recursion repeats its lines, which says nothing more.
        if !seen_lines.insert(line) {
            continue;
        }
        let weight = 1.0 / (1.0 + offset as f64 / HALF_WEIGHT_BYTES);
        offset += line.len();
        for name in words_of(line).filter(is_kept) {
            for &term in lexicon.terms(name) {
                *uses.entry(term).or_default() += weight;
            }
        }
    }

    let in_title = lexicon.distinct(title_of(text));
    let mut terms = Vec::new();
    for (term, uses) in uses {
        let is_in_title = in_title.contains(&term);
        let title_weight = if is_in_title { TITLE_WEIGHT } else { 0.0 };
        terms.push(Asked { term, weight: uses.min(uses.sqrt()) + title_weight, is_in_title });
    }
    terms
}

/// Divides each value by the greatest, so that a signal has the same range whatever the question.
pub fn as_shares(mut values: Vec<f64>) -> Vec<f64> {
    let greatest = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    for value in &mut values {
        *value /= greatest;
    }
    values
}
