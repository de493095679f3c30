//! Gives the lines of any indexed text exactly as they are stored, so that they can be the old text of an edit.
//!
//! Invariant: secrets are hidden in the whole file before any part of it is taken, so no cut can bare one. Nothing
//! else is ever changed, and a [`Passage`] names the lines in which something was hidden.

use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use super::excerpt::Budget;
use super::source::{stored_text, text_of};
use crate::base::error::Result;
use crate::base::kinds::FileStatus;
use crate::base::paths;
use crate::base::redact::{may_alter_lines, redact};
use crate::base::text::{self, BYTES_PER_TOKEN};
use crate::query::lookup;
use crate::semantics::lang;
use crate::source::is_blob_of;
use crate::store::index::Index;
use crate::store::tables::FileRow;

/// A passage may take this many tokens however small its budget, so that reading on always comes to an end.
const MIN_TOKENS: usize = 10;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Verbatim {
    /// The text as it is stored. It may hold secrets, so it must not be shown.
    stored: String,
    /// The same lines with their secrets hidden.
    shown: String,
}

/// A place in a text. Both numbers count from 1, and the column counts characters.
#[derive(Clone, Copy)]
pub struct Position {
    pub line: u32,
    pub column: usize,
}

#[derive(Default)]
pub struct Passage {
    /// Each line has its line end, unless it is cut or the file ends without one.
    pub text: String,
    pub line_count: usize,
    /// Where to read on, if the passage ends before the lines that were asked for do.
    pub next: Option<Position>,
    /// The lines that differ from the stored ones, because a secret is hidden in them.
    pub redacted_lines: Vec<u32>,
}

/// How the bytes of a file differ from its stored text, apart from a byte order mark.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SavedForm {
    /// They do not.
    Lf,
    Crlf,
    /// It has other or mixed line ends, or is not UTF-8.
    Other,
}

impl Verbatim {
    pub fn load(index: &Index, file: &FileRow) -> Result<Self> {
        if file.status == FileStatus::Skipped {
            return Err(lookup::skipped(file));
        }
        let stored = stored_text(index, file)?;
        let shown = without_secrets(file.language.as_deref().and_then(lang::named), &stored);
        Ok(Self { stored, shown })
    }

    /// The index keeps no line ends, but the blob id tells which ones the file was saved with.
    pub fn saved_form(&self, file: &FileRow) -> SavedForm {
        let is_saved_as = |text: &str| {
            is_blob_of(&file.blob, text.as_bytes())
                || is_blob_of(&file.blob, format!("{BYTE_ORDER_MARK}{text}").as_bytes())
        };
        if is_saved_as(&self.stored) {
            SavedForm::Lf
        } else if is_saved_as(&self.stored.replace('\n', "\r\n")) {
            SavedForm::Crlf
        } else {
            SavedForm::Other
        }
    }

    /// As many whole `lines` as fit, the first of them from `start_column` on. Only a first line that is over the
    /// budget by itself is cut.
    pub fn passage(&self, lines: &RangeInclusive<u32>, start_column: usize, budget: Budget) -> Passage {
        let max_tokens = budget.tokens.max(MIN_TOKENS);
        let both_forms = self.stored.split_inclusive('\n').zip(self.shown.split_inclusive('\n').chain([""]));
        let mut passage = Passage::default();
        let mut spent_tokens = 0;
        for (number, (stored, shown)) in (1..=*lines.end()).zip(both_forms).skip(*lines.start() as usize - 1) {
            let is_first = passage.line_count == 0;
            let mut piece = if is_first { from_column(shown, start_column) } else { shown };
            spent_tokens += text::tokens(piece);
            if !is_first && (spent_tokens > max_tokens || passage.line_count >= budget.lines) {
                passage.next = Some(Position { line: number, column: 1 });
                break;
            }
            if spent_tokens > max_tokens {
                piece = start_within(piece, max_tokens);
                passage.next = Some(Position { line: number, column: start_column + piece.chars().count() });
            }
            passage.text += piece;
            passage.line_count += 1;
            if shown != stored {
                passage.redacted_lines.push(number);
            }
            if passage.next.is_some() {
                break;
            }
        }
        passage
    }
}

/// One line of a file with its secrets hidden, or `None` if the text is not at hand. `number` counts from 1.
pub fn one_line(index: &Index, path: &str, number: u32) -> Option<String> {
    let text = text_of(index, path).ok()?;
    let position = number.checked_sub(1)? as usize;
    let line = text.lines().nth(position)?;
    // A line is a slice of the text, so its address gives its offset.
    let start = line.as_ptr() as usize - text.as_ptr() as usize;
    match hidden(path, &text, std::iter::once(start..start + line.len())) {
        Some(hidden) => hidden.lines().nth(position).map(str::to_owned),
        None => Some(line.to_owned()),
    }
}

/// The text of a file with its secrets hidden, or `None` if none of the lines at `spans` can have one.
pub fn hidden(path: &str, text: &str, spans: impl Iterator<Item = Range<usize>>) -> Option<String> {
    // A notebook's secrets show only in the code that it holds.
    if paths::extension(path).eq_ignore_ascii_case("ipynb") || may_alter_lines(text, spans) {
        return Some(without_secrets(lang::of_path(path), text));
    }
    None
}

/// A file's text with its secrets hidden, line for line.
fn without_secrets(language: Option<&'static lang::Language>, stored: &str) -> String {
    let shown = redact(stored);
    let embedded = language.and_then(|language| language.embedded_code(stored));
    let Some(code) = embedded.filter(|code| code.replaces_file) else { return shown.into_owned() };

    // A notebook escapes the quotes by which a secret is known. A line that has one is shown as its code instead.
    let hidden_code = redact(&code.text);
    let mut code_lines = code.text.split('\n').zip(hidden_code.split('\n'));
    let mut lines = Vec::new();
    for line in shown.split('\n') {
        match code_lines.next() {
            Some((plain, hidden)) if plain != hidden => lines.push(hidden.replace('\r', "\\n")),
            _ => lines.push(line.to_owned()),
        }
    }
    lines.join("\n")
}

fn from_column(line: &str, column: usize) -> &str {
    line.char_indices().nth(column - 1).map_or("", |(offset, _)| &line[offset..])
}

/// A start of `line` that costs at most `max_tokens`.
fn start_within(line: &str, max_tokens: usize) -> &str {
    let mut start = &line[..line.floor_char_boundary(max_tokens * BYTES_PER_TOKEN)];
    while text::tokens(start) > max_tokens {
        start = &start[..start.floor_char_boundary(start.len() * 7 / 8)];
    }
    start
}
