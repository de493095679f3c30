//! Counts the words by which text search finds a file.
//!
//! Invariant: the words come from paths, symbols and cards alone, so a file from the cache needs no second parse.

use crate::base::words::Vocabulary;
use crate::store::tables::{CardRow, SymbolRow, WordRow};

/// How often a stem occurs in one file.
#[derive(Clone)]
struct Posting<'a> {
    path: &'a str,
    count: u32,
}

#[derive(Default)]
struct Counter<'a> {
    vocabulary: Vocabulary<'a>,
    /// By the number that the vocabulary gives a stem, the files that have it.
    postings: Vec<Vec<Posting<'a>>>,
}

/// `symbols` come file after file, and `cards` are theirs, in the same order.
pub fn rows(symbols: &[SymbolRow], cards: &[CardRow]) -> Vec<WordRow> {
    let mut counter = Counter::default();
    let mut cards = cards.iter();
    for in_file in symbols.chunk_by(|a, b| a.path == b.path) {
        let path = in_file[0].path.as_str();
        for symbol in in_file {
            counter.count(&symbol.name, path);
        }
        // Where fields are symbols, their names have been counted.
        let has_field_symbols = in_file.iter().any(|symbol| symbol.kind.is_field_or_variant());
        for card in cards.by_ref().take(in_file.len()) {
            if let Some(summary) = &card.summary {
                counter.count(summary, path);
            }
            if has_field_symbols {
                continue;
            }
            for field in card.field_names() {
                counter.count(field, path);
            }
        }
        counter.count(path, path);
    }
    counter.into_rows()
}

impl<'a> Counter<'a> {
    /// All the texts of a file come together and with the very same `path`, so comparing addresses is enough.
    fn count(&mut self, text: &'a str, path: &'a str) {
        for stem in self.vocabulary.numbers(text) {
            if stem >= self.postings.len() {
                self.postings.resize(stem + 1, Vec::new());
            }
            match self.postings[stem].last_mut() {
                Some(last) if std::ptr::eq(last.path, path) => last.count += 1,
                _ => self.postings[stem].push(Posting { path, count: 1 }),
            }
        }
    }

    fn into_rows(self) -> Vec<WordRow> {
        let mut rows = Vec::new();
        for (word, stem) in self.vocabulary.into_stems() {
            for posting in &self.postings[stem] {
                rows.push(WordRow { word: word.clone(), path: posting.path.into(), count: posting.count });
            }
        }
        rows
    }
}
