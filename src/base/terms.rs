//! Turns code and prose into the *terms* by which a task's text finds code, and packs the terms of a file.
//!
//! A name gives a term for the stem of each of its words, and one more for all of them joined. So `QuerySet`,
//! `query_set` and "querysets" have a term in common. A term is a hash, so an index without sources holds no text.
//!
//! Invariant: a build and a query use these same functions. A change to them needs a new `GENERATOR`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::text::words_of;
use super::words;

pub type Term = u32;
pub type Terms = SmallVec<[Term; 4]>;

/// A longer run of letters is data, such as a hash or a key.
const MAX_NAME_BYTES: usize = 80;
/// Of all numbers, only status and error codes tell anything.
const CODE_DIGITS: usize = 3;
/// A stored term keeps this many of its bits. Two terms in one file then seldom fall together.
const STORED_BITS: u32 = 24;
/// A stored count is the exponent of the nearest power of two, in this many bits.
const COUNT_BITS: u32 = 3;
const MAX_EXPONENT: u32 = (1 << COUNT_BITS) - 1;

/// Works out the terms of each distinct name only once, because stemming is slow and names repeat.
#[derive(Default)]
pub struct Lexicon<'t> {
    by_name: FxHashMap<&'t str, Terms>,
    by_word: FxHashMap<&'t str, Option<Term>>,
}

impl<'t> Lexicon<'t> {
    pub fn terms(&mut self, name: &'t str) -> &Terms {
        self.by_name.entry(name).or_insert_with(|| terms_of(name, &mut self.by_word))
    }

    /// The distinct terms of a short text, sorted.
    pub fn distinct(&mut self, text: &'t str) -> Vec<Term> {
        let mut terms = Vec::new();
        for name in words_of(text) {
            terms.extend_from_slice(self.terms(name));
        }
        terms.sort_unstable();
        terms.dedup();
        terms
    }
}

fn terms_of<'t>(name: &'t str, by_word: &mut FxHashMap<&'t str, Option<Term>>) -> Terms {
    let mut terms = Terms::new();
    if name.len() > MAX_NAME_BYTES {
        return terms;
    }
    // A lone capital is often a class, such as Django's `Q`. These two are English words.
    if name.len() == 1 && name.starts_with(|letter: char| letter.is_ascii_uppercase()) && !matches!(name, "A" | "I") {
        terms.push(hash(name));
    }
    let mut word_count = 0;
    for word in words::pieces(name).flat_map(split_at_digits) {
        terms.extend(*by_word.entry(word).or_insert_with(|| term_of_word(word)));
        word_count += 1;
    }
    if word_count > 1 {
        terms.extend(term_of_word(&name.replace('_', "")));
    }
    terms
}

/// Parts a word from the number after it, so that `sqlite3` is found by "SQLite" and `Axes3D` by "3d".
fn split_at_digits(word: &str) -> impl Iterator<Item = &str> {
    let (letters, rest) = word.split_at(word.find(|letter: char| letter.is_ascii_digit()).unwrap_or(word.len()));
    [letters, rest].into_iter().filter(|part| !part.is_empty())
}

fn term_of_word(word: &str) -> Option<Term> {
    if word.bytes().all(|byte| byte.is_ascii_digit()) && word.len() != CODE_DIGITS {
        return None;
    }
    Some(hash(&words::stem(&word.to_lowercase())?))
}

fn hash(stem: &str) -> Term {
    xxh3_64(stem.as_bytes()) as Term
}

/// The part of a term that is stored.
pub fn stored(term: Term) -> u32 {
    term >> (Term::BITS - STORED_BITS)
}

/// The terms of one file, as the table `terms` holds them.
pub struct Packed {
    /// How many terms the file has, with their repeats.
    pub length: u32,
    pub bytes: Vec<u8>,
}

/// Writes the stored terms of `text` in order, each as its distance from the one before, joined with its count.
pub fn pack<'t>(text: &'t str, lexicon: &mut Lexicon<'t>) -> Packed {
    let mut counts = FxHashMap::<u32, u32>::default();
    for name in words_of(text) {
        for &term in lexicon.terms(name) {
            *counts.entry(stored(term)).or_default() += 1;
        }
    }
    let length = counts.values().sum();
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable();

    let mut numbers = Vec::with_capacity(counts.len());
    let mut previous = 0;
    for (term, count) in counts {
        let exponent = (count + count / 3).ilog2().min(MAX_EXPONENT);
        numbers.push((term - previous) << COUNT_BITS | exponent);
        previous = term;
    }
    Packed { length, bytes: postcard::to_stdvec(&numbers).expect("numbers are plain data") }
}

/// Each stored term in order, with its rounded count. Bytes that [`pack`] did not write have none.
pub fn unpack(bytes: &[u8]) -> impl Iterator<Item = (u32, u32)> {
    let numbers: Vec<u32> = postcard::from_bytes(bytes).unwrap_or_default();
    let mut term = 0u32;
    numbers.into_iter().map(move |number| {
        term = term.wrapping_add(number >> COUNT_BITS);
        (term, 1 << (number & MAX_EXPONENT))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spellings_of_a_name_share_a_term() {
        let mut lexicon = Lexicon::default();
        for (code, prose) in [("QuerySet", "querysets"), ("query_set", "query"), ("sqlite3", "SQLite"), ("Q", "Q")] {
            let terms = lexicon.distinct(code);
            assert!(lexicon.distinct(prose).iter().any(|term| terms.contains(term)), "{code}");
        }
        assert!(lexicon.distinct("I is a 12 of the 20240101").is_empty());
    }

    #[test]
    fn packed_terms_come_back_with_rounded_counts() {
        let text = format!("{}rare", "often ".repeat(7));
        let mut lexicon = Lexicon::default();
        let packed = pack(&text, &mut lexicon);
        let mut expected = [("often", 8), ("rare", 1)].map(|(word, count)| (stored(lexicon.terms(word)[0]), count));
        expected.sort_unstable();
        assert_eq!((packed.length, unpack(&packed.bytes).collect()), (8, expected.to_vec()));
    }
}
