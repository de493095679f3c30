//! Splits the code inside one `{{ }}` or `{% %}` into names, strings and marks.

use crate::base::text::is_in_word;
use crate::semantics::frameworks::markup::{Hole, Lines};

#[derive(Clone, Copy)]
pub struct Token<'t> {
    /// A string has its quotes.
    pub text: &'t str,
    pub line: u32,
}

impl<'t> Token<'t> {
    pub fn is_name(self) -> bool {
        self.text.starts_with(|first: char| is_in_word(first) && !first.is_ascii_digit())
    }

    pub fn string(self) -> Option<&'t str> {
        let quote = self.text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
        self.text[1..].strip_suffix(quote)
    }
}

pub fn of<'t>(hole: &Hole<'t>, lines: &Lines) -> Vec<Token<'t>> {
    // A dash or a plus beside the marks only says what becomes of white space.
    let code = hole.code.trim_end_matches(['-', '+']);
    let mut at = usize::from(code.starts_with(['-', '+']));
    let mut tokens = Vec::new();
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        let length = match first {
            '"' | '\'' => rest[1..].find(first).map_or(rest.len(), |inside| inside + 2),
            '=' | '!' | '<' | '>' if rest[1..].starts_with('=') => 2,
            _ if is_in_word(first) => rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        if !first.is_whitespace() {
            tokens.push(Token { text: &rest[..length], line: lines.at(hole.code_start() + at) });
        }
        at += length;
    }
    tokens
}

/// The tokens before the first `word`, and those after it.
pub fn split_at_word<'a, 't>(tokens: &'a [Token<'t>], word: &str) -> (&'a [Token<'t>], &'a [Token<'t>]) {
    match tokens.iter().position(|token| token.text == word) {
        Some(position) => (&tokens[..position], &tokens[position + 1..]),
        None => (tokens, &[]),
    }
}
