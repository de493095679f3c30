//! Turns what a client says of its task into the request that a slice is grown from.
//!
//! Invariant: an entry symbol or a failing test that is not in the index fails the call. An edited file that is not
//! there only earns a note, since it may be new or hold no code.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::ids::FilePath;
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::features::embed::nearest;
use crate::query::locate::frames;
use crate::query::lookup::Wanted;
use crate::query::walk::slice::Request;
use crate::store::index::Index;
use crate::tools::arguments::{SHOW_EXAMPLE, within};
use crate::tools::lines;

const MAX_TASK_CHARS: usize = 200_000;
const MAX_STACK_TRACE_CHARS: usize = 50_000;
const MAX_ENTRY_SYMBOLS: usize = 100;
const MAX_EDITED_FILES: usize = 100;
/// How many frames of a stack trace a slice starts from.
const MAX_FRAMES: usize = 10;
const UNKNOWN_PATHS_CHARS: usize = 80;

// The arguments that say where a slice starts.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Start {
    /// A question, or the whole text of an issue with its code and stack traces.
    pub task_text: String,
    pub entry_symbols: Vec<String>,
    pub stack_trace: String,
    pub failing_test_path: Option<String>,
    pub edited_files: Vec<String>,
    /// Of the edges to follow. Default 0.5.
    pub min_confidence: Option<f64>,
}

pub struct Prepared {
    pub request: Request,
    /// Lines for the reply, about edited files that hold no indexed code and about a model that is missing.
    pub notes: String,
}

/// The paths of `editedFiles`, sorted by what they are in the index.
#[derive(Default)]
struct EditedPaths<'a> {
    files: Vec<FilePath>,
    /// The first path that is a folder, or else nothing. A request has room for only one.
    folder: String,
    unknown: Vec<&'a str>,
}

impl Start {
    /// Looks up the symbols and files that it names.
    pub fn prepare(self, index: &Index) -> Result<Prepared> {
        self.check_sizes()?;
        let mut entries = Vec::new();
        for name in &self.entry_symbols {
            entries.push(index.symbol(&Wanted::named(name))?.id);
        }
        entries.extend(frames::symbols(index, &self.stack_trace, MAX_FRAMES)?);
        let EditedPaths { mut files, folder, unknown } = self.edited_paths(index)?;

        let has_task_text = !self.task_text.trim().is_empty();
        let mut notes = String::new();
        if !unknown.is_empty() {
            notes += &format!("no indexed code: {}\n", lines::clipped(&unknown.join(", "), UNKNOWN_PATHS_CHARS));
        }
        if has_task_text && let Some(notice) = nearest::notice(index) {
            notes += &notice;
        }

        if let Some(name) = &self.failing_test_path {
            let test = index.symbol(&Wanted::named(name))?;
            let is_whole_file = test.name.is_empty();
            if is_whole_file {
                files.push(test.path);
            } else {
                entries.push(test.id);
            }
        }
        if entries.is_empty() && files.is_empty() && !has_task_text {
            let hint =
                format!("pass taskText, entrySymbols, stackTrace, failingTestPath or editedFiles; {SHOW_EXAMPLE}");
            return Err(Error::usage("nothing that is given names indexed code").hint(hint));
        }
        let min_confidence = within("minConfidence", self.min_confidence.unwrap_or(DEFAULT_MIN_CONFIDENCE), 0.0..=1.0)?;
        Ok(Prepared { request: Request { entries, task_text: self.task_text, files, folder, min_confidence }, notes })
    }

    fn check_sizes(&self) -> Result<()> {
        within("the length of taskText", self.task_text.chars().count(), 0..=MAX_TASK_CHARS)?;
        within("the length of stackTrace", self.stack_trace.chars().count(), 0..=MAX_STACK_TRACE_CHARS)?;
        within("the number of entrySymbols", self.entry_symbols.len(), 0..=MAX_ENTRY_SYMBOLS)?;
        within("the number of editedFiles", self.edited_files.len(), 0..=MAX_EDITED_FILES)?;
        Ok(())
    }

    fn edited_paths(&self, index: &Index) -> Result<EditedPaths<'_>> {
        let mut edited = EditedPaths::default();
        for path in &self.edited_files {
            if let Ok(symbol) = index.symbol(&Wanted::named(path)) {
                edited.files.push(symbol.path);
            } else if edited.folder.is_empty() && index.has_folder(path)? {
                edited.folder.clone_from(path);
            } else {
                edited.unknown.push(path);
            }
        }
        Ok(edited)
    }
}
