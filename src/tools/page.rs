//! One page of a list, in both forms of a reply.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arguments::{self, within};
use super::{Reply, fits};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::store::index::Index;

const LINE_CHARS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct Page {
    limit: Option<usize>,
    offset: Option<u32>,
    /// From the previous page.
    cursor: Option<String>,
}

/// What a reply lists.
pub struct List<'a> {
    /// The first lines of the text.
    pub heading: String,
    /// Where the entries go in `result`.
    pub field: &'a str,
    pub total: usize,
    pub result: Value,
}

impl<'a> List<'a> {
    pub fn new(heading: String, field: &'a str, total: usize) -> Self {
        Self { heading, field, total, result: json!({}) }
    }
}

/// One line of a reply, whatever the repository has in its names.
pub fn line(text: impl AsRef<str>) -> String {
    text::clip(text::printable(text.as_ref()).into_owned(), LINE_CHARS) + "\n"
}

/// A `path` argument as a prefix of keys: empty, or a folder with its `/`.
pub fn folder(index: &Index, path: &str) -> Result<String> {
    let prefix: String =
        path.split('/').filter(|part| !matches!(*part, "" | ".")).flat_map(|part| [part, "/"]).collect();
    if !prefix.is_empty() && !index.has_folder(&prefix)? {
        let shown = text::clip(text::printable(&prefix).into(), 200);
        return Err(Error::new(format!("no indexed code is in {shown}")).hint("leave out `path` to see the folders"));
    }
    Ok(prefix)
}

impl Page {
    pub fn range(&self, index: &Index, usual_limit: usize) -> Result<Range<usize>> {
        let start = match self.cursor.as_deref().filter(|cursor| !cursor.is_empty()) {
            None => self.offset.unwrap_or(0) as usize,
            cursor => arguments::offset(index, cursor)?,
        };
        Ok(start..start + within("limit", self.limit.unwrap_or(usual_limit), 1..=100_000)?)
    }
}

/// `entries` start at `range`, and each has its lines and its JSON. As many are taken as fit.
pub fn reply<T: Serialize>(
    index: &Index,
    list: List,
    range: Range<usize>,
    entries: impl Iterator<Item = Result<(String, T)>>,
) -> Result<Reply> {
    let List { heading, field, total, mut result } = list;
    let (mut text, mut shown) = (heading + "\n", Vec::new());
    for entry in entries.take(range.len()) {
        let (lines, json) = entry?;
        if !shown.is_empty() && !fits(&text, &lines) {
            break;
        }
        text += &lines;
        shown.push(json);
    }
    let end = range.start + shown.len();
    let next = (end < total).then(|| arguments::cursor(index, end));
    text.extend(
        next.iter().map(|cursor| format!("{}-{end} of {total}; for more, cursor \"{cursor}\"", range.start + 1)),
    );
    (result[field], result["total"], result["hasMore"]) = (json!(shown), total.into(), next.is_some().into());
    result["cursor"] = next.into();
    Ok(Reply::new(index, text, result))
}

/// Like [`reply`], for a list that is all at hand.
pub fn of_all<T: Serialize>(
    index: &Index,
    list: List,
    range: Range<usize>,
    all: &[T],
    show: impl Fn(&T) -> String,
) -> Result<Reply> {
    reply(index, list, range.clone(), all.iter().skip(range.start).map(|entry| Ok((line(show(entry)), entry))))
}
