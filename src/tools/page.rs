//! Replies with one page of a list, for the tools that take `limit`, `offset` and `cursor`.
//!
//! Invariant: the text and the JSON hold the same entries, and at least one if any is left, so paging always ends.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arguments::{MAX_LIMIT, within};
use super::lines::line;
use super::reply::{Part, fits};
use super::{Reply, cursor};
use crate::base::error::Result;
use crate::store::index::Index;

// The arguments that choose a page. A tool flattens them into its own.
#[derive(Deserialize, JsonSchema)]
pub struct Page {
    limit: Option<usize>,
    offset: Option<u32>,
    /// From the previous page.
    cursor: Option<String>,
}

impl Page {
    /// Whether the client has asked for some page, and so wants the list.
    pub fn is_given(&self) -> bool {
        self.limit.is_some() || self.offset.is_some() || self.cursor.is_some()
    }

    /// The positions of the entries that are asked for. A cursor wins over an offset.
    pub fn range(&self, index: &Index, default_limit: usize) -> Result<Range<usize>> {
        let start = match self.cursor.as_deref() {
            None | Some("") => self.offset.unwrap_or(0) as usize,
            given => cursor::position(index, given)?,
        };
        let limit = within("limit", self.limit.unwrap_or(default_limit), 1..=MAX_LIMIT)?;
        Ok(start..start + limit)
    }
}

/// All that a reply says about a list, apart from its entries.
pub struct List<'a> {
    /// The first lines of the text.
    heading: String,
    /// The field of the JSON that gets the entries.
    field: &'a str,
    /// The length of the whole list.
    total: usize,
    /// The fields of the JSON that come before the entries.
    result: Value,
}

impl<'a> List<'a> {
    pub fn new(heading: String, field: &'a str, total: usize) -> Self {
        Self { heading, field, total, result: json!({}) }
    }

    pub fn with_fields(self, result: Value) -> Self {
        Self { result, ..self }
    }

    /// Replies with as many of the entries in `range` as fit. `entries` must start at the start of `range`.
    pub fn reply<T: Serialize>(
        self,
        index: &Index,
        range: Range<usize>,
        entries: impl Iterator<Item = Result<Part<T>>>,
    ) -> Result<Reply> {
        let Self { heading, field, total, mut result } = self;
        let mut text = heading + "\n";
        let mut shown = Vec::new();
        for entry in entries.take(range.len()) {
            let entry = entry?;
            if !shown.is_empty() && !fits(&text, &entry.text) {
                break;
            }
            text += &entry.text;
            shown.push(entry.json);
        }
        let end = range.start + shown.len();
        let next = cursor::next(index, end, total);
        if let Some(next) = &next {
            text += &cursor::offer(range.start..end, total, next);
        }
        result[field] = json!(shown);
        result["total"] = total.into();
        result["hasMore"] = next.is_some().into();
        result["cursor"] = next.into();
        Ok(Reply::new(index, text, result))
    }

    /// Like [`Self::reply`], for a list that is all at hand and has one line for each entry.
    pub fn reply_from_all<T: Serialize>(
        self,
        index: &Index,
        range: Range<usize>,
        all: &[T],
        describe: impl Fn(&T) -> String,
    ) -> Result<Reply> {
        let entries = all.iter().skip(range.start).map(|entry| Ok(Part { text: line(describe(entry)), json: entry }));
        self.reply(index, range, entries)
    }
}
