//! Writes over the tokens of a file that its grammar would misread, to make the text that the parser is given.
//!
//! Invariant: the text keeps its length, and what is blanked still counts in hashes.

use super::tokens::{Dialect, Tokens};
use crate::semantics::extract::Masked;

pub struct Overlay<'s> {
    pub tokens: Tokens<'s>,
    masked: Masked<'s>,
}

impl<'s> Overlay<'s> {
    pub fn new(source: &'s str, dialect: Dialect) -> Self {
        let masked = Masked { text: source.as_bytes().into(), hidden_words: Vec::new() };
        Self { tokens: Tokens::of(source, dialect), masked }
    }

    /// Hides the tokens from the position `first` up to, but without, the position `end`.
    pub fn blank(&mut self, first: usize, end: usize) {
        if end >= self.tokens.count() {
            return;
        }
        self.fill(first, end, b' ');
        let next = self.tokens.at(end).start;
        for position in first..end {
            let token = self.tokens.at(position);
            self.masked.hidden_words.push((next, token.start..token.end()));
        }
    }

    /// Puts `byte` all over the tokens from `first` up to `end`, and between them.
    pub fn fill(&mut self, first: usize, end: usize, byte: u8) {
        if first < end && end <= self.tokens.count() {
            let range = self.tokens.at(first).start..self.tokens.at(end - 1).end();
            self.masked.text.to_mut()[range].fill(byte);
        }
    }

    /// Writes `text`, which is no longer than the token at `position`, over the start of that token.
    pub fn rewrite(&mut self, position: usize, text: &str) {
        let start = self.tokens.at(position).start;
        self.masked.text.to_mut()[start..start + text.len()].copy_from_slice(text.as_bytes());
    }

    /// Puts a semicolon directly after the token at `position`, if there is white space for it.
    pub fn end_statement(&mut self, position: usize) {
        let end = self.tokens.at(position).end();
        if self.masked.text.get(end).is_some_and(u8::is_ascii_whitespace) {
            self.masked.text.to_mut()[end] = b';';
        }
    }

    pub fn finish(mut self) -> Masked<'s> {
        self.masked.hidden_words.sort_by_key(|(next, word)| (*next, word.start));
        self.masked
    }
}
