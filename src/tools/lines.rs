//! The small pieces of wording that the text of many replies is made of.
//!
//! Invariant: [`line`], [`heading`] and [`clipped`] escape control characters, so a name from the repository or from
//! a client cannot start a line of its own in them.

use serde_json::Value;

use crate::base::ids::SymbolId;
use crate::base::text;

/// The longest line of a list or a report.
pub const LINE_CHARS: usize = 1000;
/// How much an error repeats of a name that the client got wrong.
pub const ECHO_CHARS: usize = 100;
/// How many names a labelled line shows, and how much of each.
const SHOWN_NAMES: usize = 8;
const NAME_CHARS: usize = 150;

/// `text` on one line of at most `max_chars`, without a line end.
pub fn clipped(text: &str, max_chars: usize) -> String {
    text::clip(text::printable(text).into_owned(), max_chars)
}

/// The key of `id`, or all of it for a file's top level.
pub fn short_name(id: &SymbolId) -> &str {
    if id.key().is_empty() { id } else { id.key() }
}

/// One line of a reply, with its line end.
pub fn line(text: impl AsRef<str>) -> String {
    clipped(text.as_ref(), LINE_CHARS) + "\n"
}

/// The first line of a list, without a line end.
pub fn heading(text: &str) -> String {
    clipped(text, LINE_CHARS).trim_end().to_owned()
}

/// Joins the entries that are shown, and counts those that are not: `a, b, +3`.
pub fn join_with_rest(shown: &[String], left_out: usize, separator: &str) -> String {
    let mut text = shown.join(separator);
    if left_out > 0 {
        if !shown.is_empty() {
            text += separator;
        }
        text += &format!("+{left_out}");
    }
    text
}

/// Joins the first `max_shown` of `entries`, and counts the others.
pub fn join_first(entries: impl ExactSizeIterator<Item = String>, max_shown: usize, separator: &str) -> String {
    let left_out = entries.len().saturating_sub(max_shown);
    let shown: Vec<String> = entries.take(max_shown).collect();
    join_with_rest(&shown, left_out, separator)
}

/// A string without its quotes, and any other value as JSON.
pub fn unquoted(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The line that stands in for what the client has shown that it already holds.
pub fn not_modified(id: &SymbolId) -> String {
    format!("{} not modified\n", text::printable(id))
}

/// A line such as `uses: a.py, b.py, +3`, or nothing if there are no names.
pub fn labelled_names<'a>(label: &str, names: impl ExactSizeIterator<Item = &'a str>) -> String {
    if names.len() == 0 {
        return String::new();
    }
    format!("{label}: {}\n", join_first(names.map(|name| clipped(name, NAME_CHARS)), SHOWN_NAMES, ", "))
}
