//! Loads the text of an indexed file, as it was when it was indexed.
//!
//! Invariant: the text comes from the index, or from git by its blob id, and never from the work tree. What
//! [`Source::line`] gives has its secrets hidden.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::redact::redact;
use crate::base::text;
use crate::semantics::extract::Tree;
use crate::semantics::lang::{self, Code, Language};
use crate::source::Project;
use crate::store::index::Index;
use crate::store::tables::{FileRow, SourceRow, SymbolRow};

pub struct Source {
    /// The text to search and to parse. It may hold secrets, so it must not be shown.
    pub text: String,
    /// The lines to show.
    redacted_lines: Vec<String>,
    language: Option<&'static Language>,
    /// The code inside a file of another format, such as a Vue component or a notebook.
    embedded: Option<Code>,
}

impl Source {
    pub fn load(index: &Index, path: &str) -> Result<Self> {
        let file = file_row(index, path)?;
        let mut text = stored_text(index, &file)?;
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let language = file.language.as_deref().and_then(lang::named);
        let embedded = language.and_then(|language| language.embedded_code(&text));
        let shown = match &embedded {
            Some(code) if code.replaces_file => {
                text.clone_from(&code.text);
                // Such code has `\r` for a line break that lies within one line of the file.
                redact(&text).replace('\r', "\\n")
            }
            _ => redact(&text).into_owned(),
        };
        let redacted_lines = shown.lines().map(str::to_owned).collect();
        Ok(Self { text, redacted_lines, language, embedded })
    }

    /// One line with its secrets hidden. `number` counts from 1, and a line that does not exist is empty.
    pub fn line(&self, number: u32) -> &str {
        let Some(position) = number.checked_sub(1) else { return "" };
        self.redacted_lines.get(position as usize).map_or("", String::as_str)
    }

    /// The lines of a symbol. Those of a top level are the whole file.
    pub fn lines_of(&self, symbol: &SymbolRow) -> RangeInclusive<u32> {
        if symbol.name.is_empty() {
            return 1..=self.redacted_lines.len() as u32;
        }
        symbol.start_line..=symbol.end_line
    }

    /// Parses the code, anew on each call.
    pub fn tree(&self) -> Option<Tree<'_>> {
        match &self.embedded {
            Some(code) => code.language.parse(&code.text),
            None => self.language?.parse(&self.text),
        }
    }
}

/// The text of a file as it was indexed, with any secrets.
pub fn text_of(index: &Index, path: &str) -> Result<String> {
    stored_text(index, &file_row(index, path)?)
}

fn file_row(index: &Index, path: &str) -> Result<FileRow> {
    index.row(path)?.ok_or_else(|| Error::damaged_store(no_text_message(path)).hint("run `sdl build --no-reuse`"))
}

pub(super) fn stored_text(index: &Index, file: &FileRow) -> Result<String> {
    if let Some(source) = index.row::<SourceRow>(&file.path)? {
        return Ok(source.text);
    }
    text_from_git(index, &file.blob).ok_or_else(|| {
        Error::usage(no_text_message(&file.path))
            .hint("it was built with `--no-source`; run in a clone that has the commit, or build without it")
    })
}

fn no_text_message(path: &str) -> String {
    format!("the index has no text for {}", text::printable(path))
}

/// Looks for a blob in the repository of the current folder, and then in the one that holds the store.
fn text_from_git(index: &Index, blob: &str) -> Option<String> {
    let current_folder = std::env::current_dir().ok()?;
    let store_folder = index.store.root.parent()?;
    let bytes = read_blob(&current_folder, blob).or_else(|| read_blob(store_folder, blob))?;
    Some(text::decode(&bytes))
}

fn read_blob(folder: &Path, blob: &str) -> Option<Vec<u8>> {
    let repository = Project::discover(folder).ok()?.repository?;
    repository.read_blobs(&[blob]).ok()?.pop()
}
