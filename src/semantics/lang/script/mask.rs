//! Works around a fault of the TypeScript grammar in code without semicolons.
//!
//! The grammar takes a generic call signature for the type arguments of the line before it, and then loses the rest of
//! the file. So the parser is shown a semicolon before the second of these lines:
//!
//! ```text
//!   (id: string): Store
//!   <T>(id: string, options: T): Store<T>
//! ```
//!
//! Invariant: the semicolon takes the place of a byte of indentation, so every offset holds for the real text too.

use std::borrow::Cow;

use crate::semantics::extract::Masked;

pub fn mask(source: &str) -> Masked<'_> {
    let mut text = Cow::from(source.as_bytes());
    let mut line_start = 0;
    let mut previous_code = "";
    for line in source.split_inclusive('\n') {
        let code = line.trim_start();
        let indentation = line.len() - code.len();
        if code.starts_with('<') && indentation > 0 && ends_with_return_type(previous_code) {
            text.to_mut()[line_start + indentation - 1] = b';';
        }
        let is_comment = code.starts_with(['/', '*']);
        if !code.is_empty() && !is_comment {
            previous_code = code.trim_end();
        }
        line_start += line.len();
    }
    Masked { text, hidden_words: Vec::new() }
}

/// Whether a line ends in a complete return type with nothing after it, as `(id: string): Store` does.
fn ends_with_return_type(line: &str) -> bool {
    let ends_like_type = line.ends_with(|last: char| last.is_alphanumeric() || matches!(last, '>' | ']' | ')'));
    ends_like_type && !line.ends_with("=>") && line.contains("):")
}
