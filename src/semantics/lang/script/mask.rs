//! Without semicolons, the TypeScript grammar takes a generic call signature for the type arguments
//! of the line before it, and loses the rest of the file. So it is given a semicolon there.

use std::borrow::Cow;

use crate::semantics::extract::Masked;

pub fn mask(source: &str) -> Masked<'_> {
    let mut text = Cow::from(source.as_bytes());
    let (mut end, mut previous) = (0, "");
    for line in source.split_inclusive('\n') {
        end += line.len();
        let code = line.trim_start();
        let ends_type =
            previous.ends_with(|c: char| c.is_alphanumeric() || ">])".contains(c)) && !previous.ends_with("=>");
        if code.starts_with('<') && code.len() < line.len() && ends_type && previous.contains("):") {
            text.to_mut()[end - code.len() - 1] = b';';
        }
        if !code.is_empty() && !code.starts_with(['/', '*']) {
            previous = code.trim_end();
        }
    }
    Masked { text, hidden_words: Vec::new() }
}
