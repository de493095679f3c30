//! Takes the `<script>` blocks out of a Vue or Svelte component.
//!
//! `benchmarks/parse_only.rs` includes this file, so it must not use the rest of the crate.
//!
//! Invariant: the code has the same length and line breaks as the file, so an offset or a line number holds for both.

use std::ops::Range;

/// Returns the name of the scripts' language, and the file with everything but the scripts blanked.
pub fn scripts(text: &str) -> (&'static str, String) {
    let mut language = "javascript";
    let mut code = String::with_capacity(text.len());
    let mut at = 0;
    while let Some(tag_range) = next_script_tag(text, at) {
        at = tag_range.end;
        let tag = &text[tag_range];
        if tag.ends_with("/>") {
            continue;
        }
        let Some(common_language) = language_with_block(language, tag) else { continue };
        language = common_language;

        let end = find_or_end(text, at, "</script");
        push_blanked(&mut code, text, at);
        code.push_str(&text[at..end]);
        at = end;
    }
    push_blanked(&mut code, text, text.len());
    (language, code)
}

/// Finds the next `<script …>` tag of the component itself, from the offset `at` on.
fn next_script_tag(text: &str, mut at: usize) -> Option<Range<usize>> {
    loop {
        let start = at + text[at..].find('<')?;
        let rest = &text[start..];
        if rest.starts_with("<!--") {
            at = find_or_end(text, start, "-->");
        } else if rest.starts_with("<svelte:head") {
            // The scripts in there belong to the surrounding document.
            at = find_or_end(text, start, "</svelte:head");
        } else if starts_with_script_tag(rest) && can_precede_block(&text[..start]) {
            return Some(start..start + tag_length(rest)?);
        } else {
            at = start + 1;
        }
    }
}

/// The offset of the first `needle` from `at` on, or the end of `text` if there is none.
fn find_or_end(text: &str, at: usize, needle: &str) -> usize {
    text[at..].find(needle).map_or(text.len(), |found| at + found)
}

fn starts_with_script_tag(text: &str) -> bool {
    text.strip_prefix("<script").is_some_and(|rest| rest.starts_with(['>', ' ', '\t', '\r', '\n']))
}

/// A block starts a line or follows another tag. A tag after other text on its line is inside a string, or is an
/// example in the template.
fn can_precede_block(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '>'])
}

/// The length of the tag that `text` starts with. A `>` in quotes does not end it, as in
/// `generic="T extends Map<K, V>"`.
fn tag_length(text: &str) -> Option<usize> {
    let mut open_quote = None;
    for (at, letter) in text.char_indices() {
        match (open_quote, letter) {
            (None, '>') => return Some(at + 1),
            (None, '"' | '\'') => open_quote = Some(letter),
            (Some(quote), _) if quote == letter => open_quote = None,
            _ => {}
        }
    }
    None
}

/// The language that can read both the earlier blocks, which need `so_far`, and the block that `tag` opens.
/// `None` if that block holds something else, such as JSON.
fn language_with_block(so_far: &'static str, tag: &str) -> Option<&'static str> {
    let lang = attribute(tag, "lang");
    let media_type = attribute(tag, "type");
    if lang == "tsx" {
        return Some("tsx");
    }
    let is_typescript = matches!(lang, "ts" | "typescript") || media_type == "text/typescript";
    if is_typescript {
        return Some(if so_far == "tsx" { "tsx" } else { "typescript" });
    }
    let is_script = matches!(lang, "" | "js" | "jsx" | "javascript")
        && matches!(media_type, "" | "module" | "text/javascript" | "text/babel");
    if is_script { Some(so_far) } else { None }
}

/// The value of an attribute without its quotes. It is empty if the tag has no such attribute.
fn attribute<'t>(tag: &'t str, name: &str) -> &'t str {
    let value = tag.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    value.unwrap_or("").trim_matches(['"', '\'', '>'])
}

/// Fills `code` up to the offset `end` with spaces, and with line breaks where `text` has them.
fn push_blanked(code: &mut String, text: &str, end: usize) {
    let skipped = &text[code.len()..end];
    code.extend(skipped.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
}
