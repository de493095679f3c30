//! Keeps secrets out of a text search, without the cost of looking for them in every file that has a match.
//!
//! Invariant: a match counts only if it lies outside every secret, so a pattern cannot be used to guess one.

use super::pattern::{Line, Pattern};
use crate::base::redact;
use crate::query::code::verbatim::hidden;

/// The numbers of those matching `lines` that have a match outside their secrets.
pub fn outside_secrets(pattern: &Pattern, path: &str, text: &str, lines: Vec<Line>) -> Vec<u32> {
    if lines.is_empty() {
        return Vec::new();
    }
    let Some(hidden) = hidden(path, text, lines.iter().map(|line| line.span.clone())) else {
        return lines.iter().map(|line| line.number).collect();
    };
    let hidden_lines: Vec<&str> = hidden.split('\n').collect();
    let counts = |line: &&Line| {
        let hidden_line = hidden_lines.get(line.number as usize - 1).copied().unwrap_or_default();
        matches_in_the_open(pattern, &text[line.span.clone()], hidden_line)
    };
    lines.iter().filter(counts).map(|line| line.number).collect()
}

/// Whether there is a match in a part of `line` that `hidden_line` has too.
fn matches_in_the_open(pattern: &Pattern, line: &str, hidden_line: &str) -> bool {
    let mut from = 0;
    for part in redact::parts_left(hidden_line) {
        let Some(distance) = line[from..].find(part) else { return false };
        let start = from + distance;
        from = start + part.len();
        if pattern.find_in(line, start..from).is_some() {
            return true;
        }
    }
    false
}
