//! A document as lines of plain text and the scopes that hold them, whichever syntax it has.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::conventions::InFile;
use super::ids::Found;
use super::{Candidate, Field};
use crate::base::config::requirements::Form;
use crate::base::text;

const TITLE_CHARS: usize = 300;

static DECORATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:(?<box>\[[ xX~!/-]\])|:[a-z0-9_+-]+:|[^\p{L}\p{N}]|ℹ)*").expect("it is valid"));

/// Offsets are those of the document.
pub struct Outline<'c> {
    pub ids: InFile<'c>,
    line_starts: Vec<usize>,
    pub scopes: Vec<(Range<usize>, Candidate)>,
    pub passages: Vec<Passage>,
    pub fields: Vec<(usize, Field, String)>,
    pub unreadable: Vec<(u32, String)>,
}

#[derive(Clone, Default)]
pub struct Passage {
    /// It decides the scope.
    pub offset: usize,
    pub line: u32,
    pub text: String,
    /// The destinations of its links, each after a space.
    pub links: String,
}

impl<'c> Outline<'c> {
    pub fn new(ids: InFile<'c>, text: &str) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let (scopes, passages, fields, unreadable) = Default::default();
        Self { ids, line_starts, scopes, passages, fields, unreadable }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn passage(&self, offset: usize, text: &str) -> Passage {
        Passage { offset, line: self.line(offset), text: text.into(), links: String::new() }
    }

    /// Takes each line as it is written.
    pub fn add_lines(&mut self, mut offset: usize, text: &str) {
        for line in text.split('\n') {
            self.passages.push(self.passage(offset, line));
            offset += line.len() + 1;
        }
    }

    pub fn add_field(&mut self, offset: usize, name: &str, value: &str) {
        if let (Ok(field), false) = (undecorated(name).0.trim_end_matches([':', ' ']).parse(), value.trim().is_empty())
        {
            self.fields.push((offset, field, text::clip(text::collapse(value), TITLE_CHARS)));
        }
    }

    /// Gives the scope's number.
    pub fn add_scope(&mut self, span: Range<usize>, line: u32, found: Found, form: Option<Form>, rest: &str) -> usize {
        let (id, revision) = (found.first.id, found.first.revision);
        let candidate =
            Candidate { id, kind: found.kind, form, line, title: title(rest), revision, ..Default::default() };
        self.scopes.push((span, candidate));
        self.scopes.len() - 1
    }
}

/// Without the checkbox, emoji and marks at its start, and whether there was a checkbox.
pub fn undecorated(text: &str) -> (&str, bool) {
    if text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return (text, false);
    }
    DECORATION.captures(text).map_or((text, false), |found| (&text[found[0].len()..], found.name("box").is_some()))
}

/// `rest` is what follows an ID.
pub fn title(rest: &str) -> String {
    let is_separator = |c: char| c.is_whitespace() || ":.)]|·-–—\u{2010}\u{2011}".contains(c);
    let words: Vec<&str> = rest.split_whitespace().filter(|word| *word != "[P]").collect();
    let joined = words.join(" ");
    // The dot of ".NET" and the dash of "--force" belong to the title.
    let is_of_word = |at: usize| {
        at > 0 && joined[..at].ends_with(' ') && !joined[at..].split(' ').next().unwrap_or("").chars().all(is_separator)
    };
    let start =
        joined.char_indices().find(|&(at, c)| !is_separator(c) || is_of_word(at)).map_or(joined.len(), |(at, _)| at);
    text::clip(joined[start..].to_owned(), TITLE_CHARS)
}
