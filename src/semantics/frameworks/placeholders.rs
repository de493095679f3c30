//! Writes and reads the mark that stands in a URL for a constant from elsewhere: `{=settings.API}`.
//!
//! `{=settings.API|/api}` also says what holds if no such constant is found. `query::services` replaces every mark
//! before it joins the rows, so an answer never shows one.

use super::UNKNOWN_PART;

const OPENING: &str = "{=";

pub struct Placeholder<'a> {
    /// The constant as it is written, with dots between its parts.
    pub name: &'a str,
    pub fallback: &'a str,
}

pub(super) fn of(name: &str) -> String {
    format!("{OPENING}{}}}", name.replace("::", "."))
}

/// Gives `text` a fallback, if it is one mark and no more. A mark that has one keeps it.
pub(super) fn with_fallback(text: &str, fallback: &str) -> Option<String> {
    let (placeholder, rest) = split_first(text)?;
    if !rest.is_empty() || fallback.contains(['{', '}']) {
        return None;
    }
    let fallback = if placeholder.fallback == UNKNOWN_PART { fallback } else { placeholder.fallback };
    Some(format!("{OPENING}{}|{fallback}}}", placeholder.name))
}

pub fn is_in(text: &str) -> bool {
    text.contains(OPENING)
}

/// The mark that `text` starts with, and what follows it.
pub fn split_first(text: &str) -> Option<(Placeholder<'_>, &str)> {
    let (inside, rest) = text.strip_prefix(OPENING)?.split_once('}')?;
    let (name, fallback) = inside.split_once('|').unwrap_or((inside, UNKNOWN_PART));
    Some((Placeholder { name, fallback }, rest))
}

/// What stands before the mark or the unknown part that `text` ends with.
pub(super) fn without_last(text: &str) -> Option<&str> {
    if let Some(before) = text.strip_suffix(UNKNOWN_PART) {
        return Some(before);
    }
    let (before, last) = text.split_at(text.rfind(OPENING)?);
    let (_, rest) = split_first(last)?;
    if rest.is_empty() { Some(before) } else { None }
}

/// Replaces each mark with what `value` gives for it.
pub fn fill(text: &str, mut value: impl FnMut(Placeholder) -> String) -> String {
    let mut filled = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(OPENING) {
        filled.push_str(&rest[..start]);
        // A row's text may have been cut in the middle of a mark.
        let Some((placeholder, after)) = split_first(&rest[start..]) else { return filled + UNKNOWN_PART };
        filled.push_str(&value(placeholder));
        rest = after;
    }
    filled + rest
}

/// Whether some of `text` is neither a mark nor unknown.
pub fn has_known_part(text: &str) -> bool {
    text.is_empty() || fill(text, |_| String::new()).split(UNKNOWN_PART).any(|part| !part.is_empty())
}

/// What stands before the query of a URL. The `?` of an unknown part starts none.
pub(super) fn without_query(url: &str) -> &str {
    let query = url.match_indices('?').find(|(mark, _)| !url[..*mark].ends_with('{'));
    &url[..query.map_or(url.len(), |(mark, _)| mark)]
}
