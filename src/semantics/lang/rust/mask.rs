//! Respells the valid Rust that the grammar rejects.
//!
//! | Code | What the parser is shown |
//! |---|---|
//! | `safe fn`, `safe static` and `unsafe static` in an `extern` block | The item without that word |
//! | `try!(…)`, `str![…]` | A macro whose name is no keyword |
//! | `~`, and a `$` that starts nothing, among the tokens of a macro | Another operator |
//! | `where (): Bound` | A bound on a name |
//! | An attribute on a field of a pattern | The field alone |
//!
//! Invariant: no change adds or removes the start or end of a string or comment, so the mask need not know where those
//! are.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr3_iter, memmem};

use crate::semantics::extract::Masked;

/// How far after an attribute the end of its pattern is looked for.
const MAX_PATTERN_BYTES: usize = 600;

pub fn mask(source: &str) -> Masked<'_> {
    let mut text = Cow::from(source.as_bytes());
    for at in memchr3_iter(b'!', b'~', b'$', source.as_bytes()) {
        let (before, rest) = source.split_at(at);
        let after = &rest[1..];
        if rest.starts_with('!') {
            if after.starts_with(['(', '[', '{']) && matches!(last_word(before), "try" | "str") {
                text.to_mut()[at - 1] = b'_';
            }
        } else if rest.starts_with('~') || !after.starts_with(|next| next == '(' || is_in_word(next)) {
            text.to_mut()[at] = b'-';
        }
    }
    for at in memmem::find_iter(source.as_bytes(), "safe ") {
        let (before, after) = source.split_at(at + "safe".len());
        let word = last_word(before);
        let is_qualifier = (word == "safe" && after.starts_with(" fn "))
            || (matches!(word, "safe" | "unsafe") && after.starts_with(" static "));
        if is_qualifier {
            text.to_mut()[before.len() - word.len()..before.len()].fill(b' ');
        }
    }
    for at in memmem::find_iter(source.as_bytes(), " (): ") {
        text.to_mut()[at + 1..at + 3].copy_from_slice(b"Un");
    }
    for at in memmem::find_iter(source.as_bytes(), " #[cfg") {
        if let Some(attribute) = attribute_in_pattern(source, at + 1) {
            text.to_mut()[attribute].fill(b' ');
        }
    }
    Masked { text, hidden_words: Vec::new() }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_in_word).len()..]
}

/// The range of the attribute at `start`, if the braces around it are followed by what can follow a pattern.
fn attribute_in_pattern(source: &str, start: usize) -> Option<Range<usize>> {
    let ahead = &source[start..source.floor_char_boundary(start + MAX_PATTERN_BYTES)];
    let length = ahead.find(")]")? + ")]".len();
    let (attribute, rest) = ahead.split_at(length);
    if attribute.contains(['\n', '\\', '/']) || attribute.matches('"').count() % 2 == 1 {
        return None;
    }
    let (fields, after_braces) = rest.split_once('}')?;
    if fields.contains([';', '{']) || fields.contains("=>") {
        return None;
    }
    let next = after_braces.trim_start_matches([')', ' ']);
    if next.starts_with(['=', '|', ':']) || next.starts_with("if ") || next.starts_with("in ") {
        return Some(start..start + length);
    }
    None
}
