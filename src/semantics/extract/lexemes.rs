//! Splits C-like code that no grammar has parsed into its words, strings and marks.
//!
//! Invariant: any text can be split. A string or comment that is never closed runs to the end of the text.

/// The operators of two characters, each of which is one lexeme.
const PAIRS: [&str; 12] = ["->", "::", "++", "--", "&&", "||", "<<", ">>", "==", "!=", "<=", ">="];

/// The lexemes of `code`, without white space, comments and the backslashes that continue lines. A string is one
/// lexeme, with its quotes.
pub fn split(code: &str) -> Vec<&str> {
    let mut lexemes = Vec::new();
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        if let Some(length) = comment_length(rest) {
            rest = &rest[length..];
        } else if first.is_whitespace() || first == '\\' {
            rest = &rest[first.len_utf8()..];
        } else {
            let (lexeme, after) = rest.split_at(lexeme_length(rest, first));
            lexemes.push(lexeme);
            rest = after;
        }
    }
    lexemes
}

/// The length of the comment that `code` starts with, if it starts with one.
fn comment_length(code: &str) -> Option<usize> {
    if let Some(inside) = code.strip_prefix("/*") {
        return Some(inside.find("*/").map_or(code.len(), |length| length + "/**/".len()));
    }
    if code.starts_with("//") {
        return Some(code.find('\n').unwrap_or(code.len()));
    }
    None
}

/// The length of the lexeme that `code` starts with, whose first character is `first`.
fn lexeme_length(code: &str, first: char) -> usize {
    if matches!(first, '"' | '\'') {
        string_length(code, first)
    } else if is_in_word(first) {
        code.find(|character| !is_in_word(character)).unwrap_or(code.len())
    } else if let Some(pair) = PAIRS.iter().find(|pair| code.starts_with(**pair)) {
        pair.len()
    } else {
        first.len_utf8()
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn string_length(code: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (offset, character) in code.char_indices().skip(1) {
        if is_escaped {
            is_escaped = false;
        } else if character == '\\' {
            is_escaped = true;
        } else if character == quote {
            return offset + 1;
        }
    }
    code.len()
}

#[test]
fn spacing_and_comments_are_dropped_but_strings_are_whole() {
    assert_eq!(
        split("p->f(\"a \\\" b\",/* c */ x+1) \\\n // d"),
        ["p", "->", "f", "(", "\"a \\\" b\"", ",", "x", "+", "1", ")"]
    );
}
