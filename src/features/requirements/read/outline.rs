//! Describes a document as lines of plain text and the scopes that hold them, whichever syntax it has.
//!
//! Invariant: every offset counts bytes from the start of the whole document, even for what was read from a fence or
//! after front matter. Offsets alone decide which scope holds what, so things may be added in any order.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::conventions::InFile;
use super::facts::{Candidate, Field};
use super::ids::Found;
use crate::base::config::requirements::Form;
use crate::base::text;

/// The most characters that are kept of a title or of a field's value.
const MAX_TITLE_CHARS: usize = 300;
/// spec-kit puts this after the ID of a task that can run in parallel with others.
const PARALLEL_MARK: &str = "[P]";

/// Matches what may come before an ID: checkboxes, emoji codes such as `:bug:`, and whatever is no letter or digit.
/// The emoji `ℹ` is listed because Unicode counts it as a letter.
static DECORATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:(?<box>\[[ xX~!/-]\])|:[a-z0-9_+-]+:|[^\p{L}\p{N}]|ℹ)*").expect("it is valid"));

pub struct Outline<'c> {
    pub ids: InFile<'c>,
    line_starts: Vec<usize>,
    pub scopes: Vec<Scope>,
    pub passages: Vec<Passage>,
    pub fields: Vec<StatedField>,
    /// Each line at which reading failed, with the reason.
    pub unreadable: Vec<(u32, String)>,
}

/// The part of a document that belongs to one candidate.
pub struct Scope {
    pub span: Range<usize>,
    pub candidate: Candidate,
}

/// One line or table cell, without the marks of its syntax.
pub struct Passage {
    /// This decides which scope holds the passage.
    pub offset: usize,
    pub line: u32,
    pub text: String,
    /// The destinations of its links, each after a space.
    pub links: String,
}

/// A field and its value, as the document states them at `offset`.
pub struct StatedField {
    pub offset: usize,
    pub field: Field,
    pub value: String,
}

/// One line as it is written, without its line feed.
pub struct Line<'t> {
    pub offset: usize,
    pub text: &'t str,
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }
}

impl<'c> Outline<'c> {
    pub fn new(ids: InFile<'c>, text: &str) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { ids, line_starts, scopes: Vec::new(), passages: Vec::new(), fields: Vec::new(), unreadable: Vec::new() }
    }

    /// The number of the line that holds `offset`, counted from 1.
    pub fn line_number(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// Makes a passage, but does not add it.
    pub fn passage(&self, offset: usize, text: &str) -> Passage {
        Passage { offset, line: self.line_number(offset), text: text.into(), links: String::new() }
    }

    /// Adds each line of `text` as a passage, just as it is written.
    pub fn add_lines(&mut self, mut offset: usize, text: &str) {
        for line in text.split('\n') {
            self.passages.push(self.passage(offset, line));
            offset += line.len() + 1;
        }
    }

    /// Does nothing unless `name` is that of a [`Field`] and there is a value.
    pub fn add_field(&mut self, offset: usize, name: &str, value: &str) {
        let Ok(field) = undecorated(name).trim_end_matches([':', ' ']).parse() else { return };
        if value.trim().is_empty() {
            return;
        }
        let value = text::clip(text::collapse(value), MAX_TITLE_CHARS);
        self.fields.push(StatedField { offset, field, value });
    }

    /// Adds the scope of a candidate for the ID `found`, and gives its position in `scopes`.
    pub fn add_scope(
        &mut self,
        span: Range<usize>,
        line: u32,
        found: Found,
        form: Option<Form>,
        raw_title: &str,
    ) -> usize {
        let candidate = Candidate {
            id: found.first.id,
            kind: found.kind,
            form,
            line,
            title: title(raw_title),
            revision: found.first.revision,
            ..Candidate::default()
        };
        self.scopes.push(Scope { span, candidate });
        self.scopes.len() - 1
    }
}

/// The lines of `text`, which starts at `offset` in its document.
pub fn lines(mut offset: usize, text: &str) -> impl Iterator<Item = Line<'_>> {
    text.split_inclusive('\n').map(move |written| {
        let line = Line { offset, text: written.trim_end_matches('\n') };
        offset += written.len();
        line
    })
}

/// The text without the checkbox, emoji and marks at its start.
pub fn undecorated(text: &str) -> &str {
    if text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return text;
    }
    DECORATION.find(text).map_or(text, |decoration| &text[decoration.end()..])
}

/// Whether what [`undecorated`] removes includes a checkbox, such as `[x]` or `[~]`.
pub fn starts_with_checkbox(text: &str) -> bool {
    DECORATION.captures(text).is_some_and(|decoration| decoration.name("box").is_some())
}

/// Makes a title of the text that follows an ID. For `REQ-001: Sign in` it is given `: Sign in`, and gives `Sign in`.
pub fn title(after_id: &str) -> String {
    let words: Vec<&str> = after_id.split_whitespace().filter(|word| *word != PARALLEL_MARK).collect();
    let joined = words.join(" ");
    let first = joined.char_indices().find(|&(at, c)| !is_separator(c) || opens_word(&joined, at));
    let start = first.map_or(joined.len(), |(at, _)| at);
    text::clip(joined[start..].to_owned(), MAX_TITLE_CHARS)
}

/// Whether the character can stand between an ID and its title.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || ":.)]|·-–—\u{2010}\u{2011}".contains(c)
}

/// Whether the separator at `at` is really the start of a word, like the dot of ".NET" and the dash of "--force".
fn opens_word(text: &str, at: usize) -> bool {
    if !text[..at].ends_with(' ') {
        return false;
    }
    let word = text[at..].split(' ').next().unwrap_or("");
    !word.chars().all(is_separator)
}
