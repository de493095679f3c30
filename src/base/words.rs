//! The words of names and prose, as text search stores and asks for them.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

const COMMON: [&str; 28] = [
    "an", "and", "are", "as", "at", "be", "by", "does", "for", "from", "how", "if", "in", "is", "it", "its", "of",
    "on", "or", "that", "the", "this", "to", "what", "when", "where", "which", "with",
];

/// `parse`, `http` and `url` for `parseHTTP_url`; `http` and `server` for `HTTPServer`.
pub fn split(name: &str) -> Vec<String> {
    pieces(name).map(str::to_lowercase).collect()
}

/// The words as they are written.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut letters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, mut previous) = letters.find(|(_, letter)| letter.is_alphanumeric())?;
        let continues = |previous: char, at: usize, letter: char| {
            let ends_acronym = || previous.is_uppercase() && text[at..].chars().nth(1).is_some_and(char::is_lowercase);
            letter.is_alphanumeric() && !(letter.is_uppercase() && (previous.is_lowercase() || ends_acronym()))
        };
        while let Some((_, letter)) = letters.next_if(|&(at, letter)| continues(previous, at, letter)) {
            previous = letter;
        }
        Some(&text[start..letters.peek().map_or(text.len(), |(at, _)| *at)])
    })
}

/// `None` for a word that says nothing about code.
pub fn stem(word: &str) -> Option<String> {
    (word.len() > 1 && !COMMON.contains(&word)).then(|| Stemmer::create(Algorithm::English).stem(word).into_owned())
}

pub fn stems(text: &str) -> Vec<String> {
    pieces(text).filter_map(|word| stem(&word.to_lowercase())).collect()
}

/// Stems each distinct word once, and gives each stem a number.
#[derive(Default)]
pub struct Vocabulary<'t> {
    numbers: FxHashMap<&'t str, Option<usize>>,
    by_stem: FxHashMap<String, usize>,
}

impl<'t> Vocabulary<'t> {
    pub fn numbers(&mut self, text: &'t str) -> impl Iterator<Item = usize> {
        pieces(text).filter_map(|word| {
            *self.numbers.entry(word).or_insert_with(|| {
                let next = self.by_stem.len();
                Some(*self.by_stem.entry(stem(&word.to_lowercase())?).or_insert(next))
            })
        })
    }

    /// Each stem with its number, sorted.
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
