//! A memory as someone asks to store it, and the limits that it must keep.
//!
//! Invariant: the title, content and tags reach a file only with their secrets redacted, because that file is meant to
//! be committed.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::kinds::MemoryType;
use crate::base::redact::redact;
use crate::base::text;
use crate::features::memories::note::{MAX_LINKS, MAX_TITLE_CHARS};

const MAX_CONTENT_CHARS: usize = 50_000;
const MAX_TAGS: usize = 20;

// These are the arguments of the tool `memory.store`, and the doc comments are the descriptions in its schema.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    #[serde(rename = "type")]
    pub kind: MemoryType,
    pub title: String,
    /// Markdown.
    pub content: String,
    pub tags: Option<Vec<String>>,
    /// 0 to 1. Default 0.8.
    pub confidence: Option<f64>,
    /// Ids or unambiguous names.
    pub symbol_ids: Option<Vec<String>>,
    /// Files or folders.
    pub file_rel_paths: Option<Vec<String>>,
    /// The memory to replace.
    pub memory_id: Option<String>,
}

impl Draft {
    pub fn check(&self) -> Result<()> {
        let tags = self.tags.as_deref().unwrap_or_default();
        let longest_tag = tags.iter().map(|tag| tag.chars().count()).max().unwrap_or(0);
        check_count(self.title.trim().chars().count(), "characters in its title", 1..=MAX_TITLE_CHARS)?;
        check_count(self.content.trim().chars().count(), "characters of content", 1..=MAX_CONTENT_CHARS)?;
        check_count(tags.len(), "tags", 0..=MAX_TAGS)?;
        check_count(longest_tag, "characters in a tag", 0..=MAX_TITLE_CHARS)?;
        check_count(self.symbol_ids.as_ref().map_or(0, Vec::len), "symbols", 0..=MAX_LINKS)?;
        check_count(self.file_rel_paths.as_ref().map_or(0, Vec::len), "files", 0..=MAX_LINKS)?;
        if self.confidence.is_some_and(|confidence| !(0.0..=1.0).contains(&confidence)) {
            return Err(Error::usage("the memory's confidence is out of range").hint("it must be 0 to 1"));
        }
        Ok(())
    }

    pub(super) fn redacted_title(&self) -> String {
        text::clip(text::collapse(&redact(&self.title)), MAX_TITLE_CHARS)
    }

    pub(super) fn redacted_content(&self) -> String {
        redact(text::decode(self.content.as_bytes()).trim()).into_owned()
    }

    pub(super) fn redacted_tags(&self) -> Option<Vec<String>> {
        let tags = self.tags.as_ref()?;
        Some(tags.iter().map(|tag| text::collapse(&redact(tag))).filter(|tag| !tag.is_empty()).collect())
    }
}

fn check_count(count: usize, what: &str, allowed: RangeInclusive<usize>) -> Result<()> {
    if allowed.contains(&count) {
        return Ok(());
    }
    Err(Error::usage(format!("the memory has {count} {what}")).hint(format!(
        "it must have {} to {}",
        allowed.start(),
        allowed.end()
    )))
}
