//! Defines the entries of an aspect, as a reply shows them.

use std::ops::Range;

use serde_json::Value;

use crate::tools::reply::MAX_REPLY_LINES;

/// Some of the entries of one aspect.
#[derive(Default)]
pub struct Section {
    /// How many entries the aspect has in all.
    pub total: usize,
    /// What follows the aspect's name in its heading, such as `, by files`.
    pub note: String,
    pub entries: Vec<Entry>,
    /// The frameworks in use that would add entries, if they were understood.
    pub unread_frameworks: Vec<&'static str>,
}

impl Section {
    /// Describes the entries of `all` that are in `range`, but no more than a reply has lines.
    pub fn of<T>(all: Vec<T>, range: Range<usize>, describe: impl FnMut(T) -> Entry) -> Self {
        let total = all.len();
        Self { total, entries: in_range(all, range).map(describe).collect(), ..Self::default() }
    }

    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

pub fn in_range<T>(all: Vec<T>, range: Range<usize>) -> impl Iterator<Item = T> {
    all.into_iter().take(range.end).skip(range.start).take(MAX_REPLY_LINES)
}

pub struct Entry {
    /// Its text in an overview.
    pub brief: String,
    /// Its text when the aspect is listed in full.
    pub full: String,
    pub json: Value,
}

impl Entry {
    pub fn new(brief: String, json: Value) -> Self {
        Self { full: brief.clone(), brief, json }
    }

    /// Adds `detail` to the full text only.
    pub fn with_detail(mut self, detail: &str) -> Self {
        self.full += detail;
        self
    }
}

/// `lead` and then the entries with commas between them, or nothing if there are none.
pub fn listed(lead: &str, entries: &[impl AsRef<str>]) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let entries: Vec<&str> = entries.iter().map(AsRef::as_ref).collect();
    format!("{lead}{}", entries.join(", "))
}
