//! Lets the grammar read `new(value)`. It knows `new` as a word that must be followed by a type, so the parser is shown
//! an ordinary name wherever the argument can be read as an expression.
//!
//! Invariant: only a letter is replaced by another, so the mask need not know where strings and comments are.

use std::borrow::Cow;

use memchr::memmem;

use crate::semantics::extract::Masked;

/// How the types start that cannot be read as an expression.
#[rustfmt::skip]
const TYPE_STARTS: [&str; 11] = [
    "[", "map[", "chan ", "chan<-", "<-chan", "func(", "func (", "struct{", "struct {", "interface{", "interface {",
];
/// How far the end of an argument is looked for.
const MAX_ARGUMENT_BYTES: usize = 400;

pub fn mask(source: &str) -> Masked<'_> {
    let mut text = Cow::from(source.as_bytes());
    for at in memmem::find_iter(source.as_bytes(), "new(") {
        let start = at + "new(".len();
        if is_expression(&source[start..source.floor_char_boundary(start + MAX_ARGUMENT_BYTES)]) {
            // The `n` stays, because in a string it may be the end of `\n`.
            text.to_mut()[at + 1] = b'E';
        }
    }
    Masked { text, hidden_words: Vec::new() }
}

/// Whether the text after `new(` is an expression. One that starts like a type goes on with the braces of a literal or
/// the brackets of a conversion, as `[]int{1}` and `[]byte(text)` do.
fn is_expression(ahead: &str) -> bool {
    let code = ahead.trim_start();
    let bare = code.trim_start_matches(['(', '*']);
    if !TYPE_STARTS.iter().any(|start| bare.starts_with(start)) {
        return true;
    }
    let mut depth = 0;
    for (at, character) in code.char_indices() {
        let before = code[..at].trim_end();
        match character {
            '{' if depth == 0 && !before.ends_with("struct") && !before.ends_with("interface") => return true,
            '(' if depth == 0 && at > 0 && !before.contains("func") => return true,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => return false,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    false
}
