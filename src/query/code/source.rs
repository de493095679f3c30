//! The text of an indexed file, as it was when it was indexed.

use std::ops::RangeInclusive;

use crate::base::error::{Error, Result};
use crate::base::redact::redact;
use crate::base::text;
use crate::semantics::extract::Tree;
use crate::semantics::lang::{self, Code, Language};
use crate::source::Project;
use crate::store::index::Index;
use crate::store::tables::{FileRow, SourceRow, SymbolRow};

pub struct Source {
    /// For searching and parsing. It may hold secrets.
    pub text: String,
    /// For showing.
    redacted: Vec<String>,
    language: Option<&'static Language>,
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
        let mut shown = redact(&text).into_owned();
        if let Some(code) = embedded.as_ref().filter(|code| code.replaces_file) {
            text.clone_from(&code.text);
            shown = redact(&text).replace('\r', "\\n");
        }
        Ok(Self { redacted: shown.lines().map(str::to_owned).collect(), text, language, embedded })
    }

    /// `number` counts from 1.
    pub fn line(&self, number: u32) -> &str {
        self.redacted.get(number.wrapping_sub(1) as usize).map_or("", String::as_str)
    }

    pub fn lines_of(&self, symbol: &SymbolRow) -> RangeInclusive<u32> {
        match symbol.name.is_empty() {
            true => 1..=self.redacted.len() as u32,
            false => symbol.start_line..=symbol.end_line,
        }
    }

    pub fn tree(&self) -> Option<Tree<'_>> {
        match &self.embedded {
            Some(code) => code.language.parse(&code.text),
            None => self.language?.parse(&self.text),
        }
    }
}

/// As it was indexed, with any secrets.
pub fn text_of(index: &Index, path: &str) -> Result<String> {
    stored_text(index, &file_row(index, path)?)
}

fn missing(path: &str) -> Error {
    Error::new(format!("the index has no text for {}", text::printable(path)))
}

fn file_row(index: &Index, path: &str) -> Result<FileRow> {
    index.row(path)?.ok_or_else(|| missing(path).hint("run `sdl build --no-reuse`"))
}

fn stored_text(index: &Index, file: &FileRow) -> Result<String> {
    let stored = index.row::<SourceRow>(&file.path)?.map(|source| source.text);
    stored.or_else(|| from_git(index, &file.blob)).ok_or_else(|| {
        missing(&file.path)
            .hint("it was built with `--no-source`; run in a clone that has the commit, or build without it")
    })
}

fn from_git(index: &Index, blob: &str) -> Option<String> {
    let folders = [std::env::current_dir().ok()?, index.store.root.parent()?.to_owned()];
    let read = |folder| Project::discover(folder).ok()?.repository?.read_blobs(&[blob]).ok()?.pop();
    folders.iter().find_map(|folder| read(folder)).map(|bytes| text::decode(&bytes))
}
