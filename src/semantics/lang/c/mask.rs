//! Hides from the C and C++ grammars what derails them: comments inside a directive, `#if` groups that split a
//! statement, macros that stand for attributes or for whole statements, and a few constructs that they lack.
//!
//! Invariant: bytes are only ever overwritten, so an offset in the masked text is the same offset in the source.

use std::borrow::Cow;
use std::ops::Range;

use super::attribute_macros::Context;
use super::conditionals;
use super::tokens::{Token, scan};
use crate::semantics::extract::Masked;

pub fn mask(source: &str) -> Masked<'_> {
    let scanned = scan(source);
    let mut masked = Masked { text: Cow::from(source.as_bytes()), hidden_words: Vec::new() };
    for comment in &scanned.directive_comments {
        // A line break inside a comment does not end the directive, so it can go too.
        blank(&mut masked, comment.clone());
    }
    for include in &scanned.includes {
        end_include(&mut masked, include.clone());
    }
    mend_tokens(&mut masked, &scanned.tokens);
    conditionals::mend(&mut masked, source, &scanned);
    masked.hidden_words.sort_by_key(|(next_token, bytes)| (*next_token, bytes.start));
    masked
}

pub fn blank(masked: &mut Masked, bytes: Range<usize>) {
    masked.text.to_mut()[bytes].fill(b' ');
}

/// Blanks code, and lists it under the start of the next token, so that hashes still cover it.
pub fn hide(masked: &mut Masked, bytes: Range<usize>, next_token_start: usize) {
    blank(masked, bytes.clone());
    masked.hidden_words.push((next_token_start, bytes));
}

/// The grammar takes spaces after the path of an `#include` for an error, but not a comment or a carriage return.
fn end_include(masked: &mut Masked, directive: Range<usize>) {
    let code_end = directive.start + masked.text[directive.clone()].trim_ascii_end().len();
    match &masked.text[code_end..directive.end] {
        [] | [b'\r'] => {}
        [_] => masked.text.to_mut()[code_end] = b'\r',
        _ => masked.text.to_mut()[code_end..code_end + 2].fill(b'/'),
    }
}

fn mend_tokens(masked: &mut Masked, tokens: &[Token]) {
    let mut context = Context::default();
    let mut awaiting_token: Vec<Range<usize>> = Vec::new();
    let mut upcoming = tokens;
    while let Some(&token) = upcoming.first() {
        if let Some(length) = context.attribute_length(upcoming) {
            awaiting_token.push(token.start..upcoming[length - 1].end());
            upcoming = &upcoming[length..];
            continue;
        }
        if let Some(end) = context.end_of_wrapped_header(upcoming) {
            awaiting_token.push(token.start..upcoming[1].end());
            blank(masked, upcoming[end].start..upcoming[end].end());
            upcoming = &upcoming[2..];
            continue;
        }
        for bytes in awaiting_token.drain(..) {
            hide(masked, bytes, token.start);
        }
        if let Some(length) = context.wrapped_type_length(upcoming) {
            // The macro's name is left to stand for the type.
            awaiting_token.push(upcoming[1].start..upcoming[length - 1].end());
            context.advance(token);
            upcoming = &upcoming[length..];
        } else if let Some(length) = context.unended_statement_length(upcoming) {
            let end = upcoming[length - 1].end();
            if masked.text.get(end).is_some_and(u8::is_ascii_whitespace) {
                masked.text.to_mut()[end] = b';';
            }
            context.advance(Token { text: ";", ..token });
            upcoming = &upcoming[length..];
        } else {
            mend_gap_in_grammar(masked, &context, upcoming);
            context.advance(token);
            upcoming = &upcoming[1..];
        }
    }
    let end_of_file = masked.text.len();
    for bytes in awaiting_token {
        hide(masked, bytes, end_of_file);
    }
}

/// Rewrites valid C++ that the grammar lacks as something like it.
fn mend_gap_in_grammar(masked: &mut Masked, context: &Context, upcoming: &[Token]) {
    let [token, next, after_next, ..] = upcoming else { return };
    let last = context.last();
    match token.text {
        // `extern template class Box<int>;` is read as the declaration `class Box<int>;`.
        "template" if matches!(next.text, "class" | "struct") => {
            let start = if last.text == "extern" { last.start } else { token.start };
            blank(masked, start..token.end());
        }
        // In `inline Cart::operator bool()`, the grammar would take `Cart::operator` for a type.
        "inline" | "constexpr"
            if after_next.text == "::" && upcoming.get(3).is_some_and(|name| name.text == "operator") =>
        {
            hide(masked, token.start..token.end(), next.start);
        }
        // The cast `long(size)` is read as a call.
        "long" | "short" | "unsigned" | "signed"
            if next.text == "(" && context.expects_operand() && after_next.text != "*" =>
        {
            masked.text.to_mut()[token.start] = b'_';
        }
        // The default in `void open(Options options = {})` is read as a number.
        "{" if last.text == "=" && next.text == "}" && context.is_in_parameters() => {
            masked.text.to_mut()[token.start..next.end()].fill(b'0');
        }
        // `new Cart *[size]` is read without its star.
        "*" if next.text == "[" && after_next.text != "]" && context.expects_size() => {
            hide(masked, token.start..token.end(), next.start);
        }
        // `cart->*action` is read as a product, so that `action` is not taken for a member.
        "-" if next.text == ">" && after_next.text == "*" && after_next.start == token.start + 2 => {
            hide(masked, token.start..next.end(), after_next.start);
        }
        // The pointer to a method `(Cart::*action)` is read as a plain one.
        _ if last.text == "(" && next.text == "::" && after_next.text == "*" => {
            hide(masked, token.start..next.end(), after_next.start);
        }
        _ => {}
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
