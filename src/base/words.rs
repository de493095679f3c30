//! Splits names and prose into the words that text search stores and asks for.
//!
//! Invariant: a build and a query use these same functions, so `cookie_signing` and "cookies are signed" meet in
//! the same stems.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

/// Words that say nothing about code.
const COMMON: [&str; 28] = [
    "an", "and", "are", "as", "at", "be", "by", "does", "for", "from", "how", "if", "in", "is", "it", "its", "of",
    "on", "or", "that", "the", "this", "to", "what", "when", "where", "which", "with",
];

/// The words of a name in lower case: `parseHTTP_url` gives `parse`, `http` and `url`.
pub fn split(name: &str) -> Vec<String> {
    pieces(name).map(str::to_lowercase).collect()
}

/// The words of a text, in the letter case that they are written in.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let (word, after) = rest.split_at(first_word_length(rest));
        rest = after;
        Some(word)
    })
}

/// `text` starts with a letter or a digit. The length is in bytes.
fn first_word_length(text: &str) -> usize {
    let mut letters = text.char_indices().peekable();
    let Some((_, mut previous)) = letters.next() else { return 0 };
    while let Some((at, letter)) = letters.next() {
        if !letter.is_alphanumeric() {
            return at;
        }
        if letter.is_uppercase() {
            // The `S` of `HTTPServer` starts a word, though a capital comes before it.
            let ends_acronym = previous.is_uppercase() && letters.peek().is_some_and(|(_, next)| next.is_lowercase());
            if previous.is_lowercase() || ends_acronym {
                return at;
            }
        }
        previous = letter;
    }
    text.len()
}

/// The stem of a word in lower case, or `None` if the word says nothing about code.
pub fn stem(word: &str) -> Option<String> {
    if word.len() <= 1 || COMMON.contains(&word) {
        return None;
    }
    Some(Stemmer::create(Algorithm::English).stem(word).into_owned())
}

pub fn stems(text: &str) -> Vec<String> {
    pieces(text).filter_map(|word| stem(&word.to_lowercase())).collect()
}

/// BM25's inverse document frequency of a word that `holders` out of `all` texts have.
pub fn rarity(holders: usize, all: usize) -> f64 {
    let (holders, all) = (holders as f64, all.max(holders) as f64);
    (1.0 + (all - holders + 0.5) / (holders + 0.5)).ln()
}

/// Gives each stem a number. Stemming is slow, so each distinct word is stemmed only once.
#[derive(Default)]
pub struct Vocabulary<'t> {
    /// For each word as written, the number of its stem, if it has one.
    by_word: FxHashMap<&'t str, Option<usize>>,
    by_stem: FxHashMap<String, usize>,
}

impl<'t> Vocabulary<'t> {
    /// The number of the stem of each word in the text.
    pub fn numbers(&mut self, text: &'t str) -> impl Iterator<Item = usize> {
        pieces(text).filter_map(|word| self.number(word))
    }

    fn number(&mut self, word: &'t str) -> Option<usize> {
        *self.by_word.entry(word).or_insert_with(|| {
            let stem = stem(&word.to_lowercase())?;
            let unused_number = self.by_stem.len();
            Some(*self.by_stem.entry(stem).or_insert(unused_number))
        })
    }

    /// Each stem with its number, sorted by stem.
    pub fn into_stems(self) -> Vec<(String, usize)> {
        let mut stems = Vec::from_iter(self.by_stem);
        stems.sort_unstable();
        stems
    }
}

#[test]
fn names_and_prose_meet_in_their_stems() {
    assert_eq!(split("parseHTTP_url 2 HTTPServer"), ["parse", "http", "url", "2", "http", "server"]);
    assert_eq!(stems("where the cookies are signed"), stems("cookie_signing"));
}
