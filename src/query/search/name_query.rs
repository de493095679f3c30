//! Reads what was typed into a search by name, and says how well a name fits it.
//!
//! Invariant: a query is in lower case, as the terms of the `names` table are. Its wildcards are compiled once, when
//! it is read.

use super::wildcards::{Pattern, WILDCARDS};
use crate::base::ids::SymbolId;
use crate::base::words;

const EXACT_RELEVANCE: f64 = 1.0;
const WILDCARD_RELEVANCE: f64 = 0.9;
const PREFIX_RELEVANCE: f64 = 0.85;
const ALL_WORDS_RELEVANCE: f64 = 0.8;
const SUBSTRING_RELEVANCE: f64 = 0.7;

/// A name may have one slip of the keyboard for this many of its bytes, up to [`MAX_SLIPS`].
const BYTES_PER_SLIP: usize = 4;
const MAX_SLIPS: usize = 2;

pub struct NameQuery {
    qualifier: Qualifier,
    /// The last part of the query: `run` in `Flask.run`.
    pub name: String,
    /// It is present if the name has wildcards.
    name_pattern: Option<Pattern>,
    /// The words of the name: `get` and `url` in `getUrl`.
    words: Vec<String>,
}

/// What a symbol's id must hold somewhere: `flask` in `Flask.run`.
enum Qualifier {
    Absent,
    Plain(String),
    WithWildcards(Pattern),
}

impl Qualifier {
    fn new(text: &str) -> Self {
        let text = text.to_lowercase();
        if text.is_empty() {
            Self::Absent
        } else if text.contains(WILDCARDS) {
            Self::WithWildcards(Pattern::new(&format!("*{text}*")))
        } else {
            Self::Plain(text)
        }
    }
}

impl NameQuery {
    pub fn new(text: &str) -> Self {
        let text = text.trim().replace("::", ".");
        // A dot in a phrase, or at the very end, qualifies nothing.
        let (qualifier, name) = match text.rsplit_once(['.', ':']) {
            Some((qualifier, name)) if !name.is_empty() && !text.contains(' ') => (qualifier, name),
            _ => ("", text.as_str()),
        };
        let words = words::split(name);
        let name = name.to_lowercase();
        let name_pattern = if name.contains(WILDCARDS) { Some(Pattern::new(&name)) } else { None };
        Self { qualifier: Qualifier::new(qualifier), name, name_pattern, words }
    }

    pub fn is_phrase(&self) -> bool {
        self.name.contains(' ')
    }

    pub fn fits_qualifier(&self, id: &SymbolId) -> bool {
        match &self.qualifier {
            Qualifier::Absent => true,
            Qualifier::Plain(text) => id.to_lowercase().contains(text),
            Qualifier::WithWildcards(pattern) => pattern.matches(&id.to_lowercase()),
        }
    }

    /// How well a term of the `names` table fits, from 0 to 1. It is `None` if the term does not match.
    pub fn relevance(&self, term: &str) -> Option<f64> {
        if term == self.name {
            return Some(EXACT_RELEVANCE);
        }
        if let Some(pattern) = &self.name_pattern {
            return if pattern.matches(term) { Some(WILDCARD_RELEVANCE) } else { None };
        }
        if term.starts_with(&self.name) {
            Some(PREFIX_RELEVANCE)
        } else if self.words.len() > 1 && self.words.iter().all(|word| term.contains(word)) {
            Some(ALL_WORDS_RELEVANCE)
        } else if term.contains(&self.name) {
            Some(SUBSTRING_RELEVANCE)
        } else {
            None
        }
    }

    /// The name up to its first wildcard.
    pub fn literal_start(&self) -> &str {
        self.name.split(WILDCARDS).next().unwrap_or_default()
    }

    /// A text that every matching term holds, by which a scan can rule out most terms cheaply.
    pub fn needed_part(&self) -> &str {
        let words = self.words.iter().map(String::as_str).filter(|word| self.name.contains(word));
        words.max_by_key(|word| word.len()).unwrap_or("")
    }

    /// Makes a test of whether the name is a mistyped form of a term.
    pub fn slip_test(&self) -> impl Fn(&str) -> bool {
        let allowed_slips = (self.name.len() / BYTES_PER_SLIP).min(MAX_SLIPS);
        let name_letters = letter_set(&self.name);
        move |term| {
            // The edit distance is slow, so two cheap bounds come first. One slip changes the length by at most one,
            // and at most adds one letter to the set and takes one out.
            term.len().abs_diff(self.name.len()) <= allowed_slips
                && (letter_set(term) ^ name_letters).count_ones() as usize <= 2 * allowed_slips
                && strsim::osa_distance(term, &self.name) <= allowed_slips
        }
    }
}

/// The bytes that occur in a text, as a set of bits. Different bytes may share a bit.
fn letter_set(text: &str) -> u64 {
    text.bytes().fold(0, |set, byte| set | (1 << (byte % 64)))
}
