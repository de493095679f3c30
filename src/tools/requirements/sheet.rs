//! The reply of a tool for requirements: several lists, whose text comes a page at a time.
//!
//! Invariant: every page ends with the advice on what to call next, for which room is always kept.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::Result;
use crate::store::index::Index;
use crate::tools::arguments::{self, MAX_LIMIT, within};
use crate::tools::lines::line;
use crate::tools::listing::SpelledCall;
use crate::tools::reply::fits;
use crate::tools::{Reply, Session, Tool, cursor};

// `limit` cuts the lists in both forms of a reply, whereas `cursor` pages only the lines of its text.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// The most entries in each list.
    limit: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

impl Paging {
    pub fn limit_or(&self, default: usize) -> Result<usize> {
        within("limit", self.limit.unwrap_or(default), 1..=MAX_LIMIT)
    }
}

/// What a client should do after a reply or an error.
pub struct Advice {
    hint: String,
    next: Option<SpelledCall>,
}

impl Advice {
    pub fn new(hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), next: None }
    }

    /// Adds the call that follows the hint.
    pub(super) fn then_call(self, session: &Session, tool: &Tool, arguments: Value) -> Self {
        Self { next: Some(session.listing.spell(tool, arguments::from_literal(arguments))), ..self }
    }

    /// `result` with the fields `hint` and `next`.
    pub fn added_to(&self, mut result: Value) -> Value {
        result["hint"] = self.hint.as_str().into();
        result["next"] = match &self.next {
            Some(call) => json!({"tool": call.tool, "arguments": call.arguments}),
            None => Value::Null,
        };
        result
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.hint)?;
        if let Some(call) = &self.next {
            write!(f, " Next: {call}")?;
        }
        Ok(())
    }
}

/// The whole text of a reply, before it is paged.
pub struct Sheet {
    /// They have no line ends, and are not yet escaped.
    lines: Vec<String>,
}

impl Sheet {
    pub fn new(heading: String) -> Self {
        Self { lines: vec![heading] }
    }

    pub fn line(&mut self, text: String) {
        self.lines.push(text);
    }

    /// Adds the first `entries` of a list that has `total` in all. An empty list is left out.
    pub fn list(&mut self, label: &str, total: usize, entries: impl IntoIterator<Item = String>) {
        let entries: Vec<String> = entries.into_iter().map(|entry| format!("  {entry}")).collect();
        if entries.is_empty() {
            return;
        }
        if entries.len() < total {
            self.line(format!("{label}, {} of {total}; a higher limit shows more:", entries.len()));
        } else {
            self.line(format!("{label}:"));
        }
        self.lines.extend(entries);
    }

    pub fn whole_text(&self) -> String {
        self.lines.iter().map(line).collect()
    }

    /// Replies with the page of the text that `paging` asks for, and with all of `result`.
    pub fn reply(self, index: &Index, result: Value, advice: &Advice, paging: &Paging) -> Result<Reply> {
        let start = cursor::position(index, paging.cursor.as_deref())?;
        let ending = line(advice.to_string());
        let mut text = String::new();
        for (position, next_line) in self.lines.iter().map(line).enumerate().skip(start) {
            if !fits(&text, &format!("{next_line}{ending}")) {
                let left_out = self.lines.len() - position;
                text += &format!("{left_out} more lines; for more, cursor \"{}\"\n", cursor::at(index, position));
                break;
            }
            text += &next_line;
        }
        Ok(Reply::new(index, text + &ending, advice.added_to(result)))
    }
}
