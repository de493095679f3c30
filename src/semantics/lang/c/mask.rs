//! Hides from the C and C++ grammars the uses of the preprocessor that derail them: comments inside
//! a directive, the halves of a guarded `extern "C" { … }`, and macros that stand for attributes.
//!
//! Invariant: what is hidden is overwritten with spaces, so an offset in the masked text is the same
//! offset in the source.

use std::borrow::Cow;
use std::ops::Range;

use super::attribute_macros::Context;
use super::tokens::{Token, scan};
use crate::semantics::extract::Masked;

/// How many lines after a test for `__cplusplus` may hold a half of `extern "C" { … }`.
const MAX_GUARDED_LINES: usize = 2;

pub fn mask(source: &str) -> Masked<'_> {
    let scanned = scan(source);
    let mut masked = Masked { text: Cow::from(source.as_bytes()), hidden_words: Vec::new() };
    for comment in scanned.directive_comments {
        // A line break inside a comment does not end the directive, so it can go too.
        blank(&mut masked, comment);
    }
    hide_guarded_extern_c(&mut masked, source);
    hide_attributes(&mut masked, &scanned.tokens);
    masked
}

fn blank(masked: &mut Masked, range: Range<usize>) {
    masked.text.to_mut()[range].fill(b' ');
}

/// The halves of `extern "C" { … }` each sit in an `#ifdef __cplusplus` of their own, and so do not nest.
fn hide_guarded_extern_c(masked: &mut Masked, source: &str) {
    for (test_start, _) in source.match_indices("__cplusplus") {
        for line in source[test_start..].lines().skip(1).take(MAX_GUARDED_LINES) {
            if line.trim_start().starts_with('#') {
                break;
            }
            let is_opening = line.starts_with("extern \"C\"") && line.contains('{');
            if (is_opening || line.starts_with('}'))
                && let Some(brace) = line.find(['{', '}'])
            {
                let line_start = line.as_ptr().addr() - source.as_ptr().addr();
                blank(masked, line_start..line_start + brace + 1);
            }
        }
    }
}

/// Blanks each attribute, and lists it under the start of the next token that the parser will see.
fn hide_attributes(masked: &mut Masked, tokens: &[Token]) {
    let mut context = Context::default();
    let mut awaiting_token: Vec<Range<usize>> = Vec::new();
    let mut upcoming = tokens;
    while let Some(&token) = upcoming.first() {
        if let Some(length) = context.attribute_length(upcoming) {
            let attribute = token.start..upcoming[length - 1].end();
            blank(masked, attribute.clone());
            awaiting_token.push(attribute);
            upcoming = &upcoming[length..];
        } else {
            list_as_hidden(masked, &mut awaiting_token, token.start);
            context.advance(token);
            upcoming = &upcoming[1..];
        }
    }
    let end_of_file = masked.text.len();
    list_as_hidden(masked, &mut awaiting_token, end_of_file);
}

fn list_as_hidden(masked: &mut Masked, attributes: &mut Vec<Range<usize>>, next_token_start: usize) {
    for attribute in attributes.drain(..) {
        masked.hidden_words.push((next_token_start, attribute));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(source: &str) -> Vec<&str> {
        mask(source).hidden_words.into_iter().map(|(_, word)| &source[word]).collect()
    }

    #[test]
    fn attribute_macros_are_hidden_and_names_are_not() {
        assert_eq!(
            hidden("MY_API Handle open(void); static int __init start(char __user *p);"),
            ["MY_API", "__init", "__user"]
        );
        assert_eq!(hidden("class EXPORT Canvas : Base { void f() const NOTHROW {} };"), ["EXPORT", "NOTHROW"]);
        assert_eq!(
            hidden("void lock() TAKES_LOCK(mu) {} int n GUARDED_BY(mu); int m __read_mostly;"),
            ["TAKES_LOCK(mu)", "GUARDED_BY(mu)", "__read_mostly"]
        );
        assert_eq!(hidden("void f() { if (a) LOG_ERROR(b); } RUN_ALL(a)\nRUN_ONE(b);"), [""; 0]);
        let plain =
            "static DWORD f(const MY_TYPE *p, struct TAG t) { MY_TYPE x = (int) LIMIT; return SIZE * x * MAX * y; }";
        assert_eq!(hidden(plain), [""; 0]);
    }
}
