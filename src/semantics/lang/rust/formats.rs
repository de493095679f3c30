//! Finds the names that a format string takes from the code around it, such as `name` and `width` in `{name:width$}`.
//!
//! Invariant: a doubled brace is text, and starts no placeholder.

use crate::semantics::extract::Node;

pub struct Capture<'t> {
    pub name: &'t str,
    pub line: u32,
}

/// The captures of a string literal, in source order.
pub fn captures(literal: Node) -> Vec<Capture> {
    let mut found = Vec::new();
    // An escape such as `\u{A0}` is a node of another kind.
    for content in literal.children().filter(|part| part.kind() == "string_content") {
        for (line, text) in (content.line()..).zip(content.text().split('\n')) {
            found.extend(names_in(text).into_iter().map(|name| Capture { name, line }));
        }
    }
    found
}

fn names_in(mut text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    while let Some((_, opened)) = text.split_once('{') {
        if let Some(rest) = opened.strip_prefix('{') {
            text = rest;
            continue;
        }
        let Some((placeholder, rest)) = opened.split_once('}') else { break };
        let (argument, options) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        names.push(argument.trim_end());
        // A width or a precision is a name if a `$` follows it. The flag `0` can stand before it.
        for count in options.split_inclusive('$').filter_map(|part| part.strip_suffix('$')) {
            let word = count.rsplit(|character| !is_in_name(character)).next().unwrap_or(count);
            names.push(word.trim_start_matches('0'));
        }
        text = rest;
    }
    names.retain(|name| name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_in_name));
    names
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
