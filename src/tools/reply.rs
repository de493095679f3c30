//! The result of a tool, in two forms: text for a model, and JSON for a program.
//!
//! Invariant: both forms leave a [`Reply`] with their secrets redacted, and both name the commit that they describe.

use serde::Serialize;
use serde_json::Value;

use crate::base::redact::redact;
use crate::base::text;
use crate::store::Ref;
use crate::store::index::Index;

/// The most bytes that a client shows a model without cutting them.
pub const MAX_REPLY_BYTES: usize = 8000;
/// The most lines that a client shows a model without cutting them.
pub const MAX_REPLY_LINES: usize = 250;
pub const MAX_REPLY_TOKENS: usize = MAX_REPLY_BYTES / text::BYTES_PER_TOKEN;

/// The room kept for the last lines of a reply, which give the cursor and the commit.
const ENDING_BYTES: usize = 300;
const ENDING_LINES: usize = 4;

#[derive(Clone)]
pub struct Reply {
    /// The text, without the line that names the commit.
    pub(super) body: String,
    /// The JSON. It is not yet redacted, since most replies are only read as text.
    pub(super) result: Value,
    at: Ref,
}

/// A piece of a reply in both forms, such as one entry of a list.
pub struct Part<Json = Value> {
    /// Whole lines, each with its line end.
    pub text: String,
    pub json: Json,
}

impl Reply {
    pub(super) fn new(index: &Index, text: String, result: impl Serialize) -> Self {
        Self {
            body: redact(text.trim_end()).into_owned(),
            result: serde_json::to_value(result).expect("results are plain data"),
            at: index.at.clone(),
        }
    }

    pub fn text(&self) -> String {
        format!("{}\n({})", self.body, self.at.label())
    }

    pub fn into_json(self) -> Value {
        let mut json = self.result;
        redact_strings(&mut json);
        json["index"] = self.at.index.as_str().into();
        json["commit"] = self.at.commit.into();
        json["dirty"] = self.at.dirty.into();
        json
    }
}

/// Whether `more` can be added to the `text` of a reply, with room left for its last lines.
pub fn fits(text: &str, more: &str) -> bool {
    text.len() + more.len() < MAX_REPLY_BYTES - ENDING_BYTES
        && text.lines().count() + more.lines().count() < MAX_REPLY_LINES - ENDING_LINES
}

/// Whether `more` [`fits`] after `text`, and both together cost at most `max_tokens`.
pub fn fits_budget(text: &str, more: &str, max_tokens: usize) -> bool {
    fits(text, more) && text::tokens(text) + text::tokens(more) <= max_tokens
}

fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text).into_owned(),
        Value::Array(items) => {
            for item in items {
                redact_strings(item);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                redact_strings(field);
            }
        }
        _ => {}
    }
}
