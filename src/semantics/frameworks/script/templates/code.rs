//! Cuts the code of a template into parts that each know where they stand.

use crate::semantics::frameworks::markup::{Attribute, Hole, Marks, holes, outer_marks};

/// Some code of the template, with the offset at which it starts.
#[derive(Clone, Copy)]
pub struct Code<'t> {
    pub text: &'t str,
    pub start: usize,
}

impl<'t> Code<'t> {
    pub fn in_hole(hole: &Hole<'t>) -> Self {
        Self { text: hole.code, start: hole.code_start() }
    }

    pub fn in_value(attribute: &Attribute<'t>) -> Self {
        Self { text: attribute.value, start: attribute.value_start }
    }

    /// The code between the given marks inside this text.
    pub fn holes(self, marks: Marks) -> Vec<Self> {
        let found = holes(self.text, &[marks]);
        found.iter().map(|hole| Self { text: hole.code, start: self.start + hole.code_start() }).collect()
    }

    pub fn after(self, length: usize) -> Self {
        Self { text: &self.text[length..], start: self.start + length }
    }

    pub fn trimmed(self) -> Self {
        let inside = self.after(self.text.len() - self.text.trim_start().len());
        Self { text: inside.text.trim_end(), ..inside }
    }

    /// The first word, and what follows it.
    pub fn split_word(self) -> (&'t str, Self) {
        let code = self.trimmed();
        let length = code.text.find([' ', '\t', '\r', '\n', '(']).unwrap_or(code.text.len());
        (&code.text[..length], code.after(length))
    }

    /// What stands before the first `mark` outside all brackets, and what stands after it. A mark that is a word must
    /// have white space after it, and no letter before it.
    pub fn split_at(self, mark: &str) -> (Self, Option<Self>) {
        let bytes = self.text.as_bytes();
        let is_alone = |offset: usize| {
            let follows_break =
                offset > 0 && (bytes[offset - 1].is_ascii_whitespace() || b")]}".contains(&bytes[offset - 1]));
            follows_break && bytes.get(offset + mark.len()).is_some_and(u8::is_ascii_whitespace)
        };
        let is_word = mark.starts_with(char::is_alphabetic);
        let mut offsets = outer_marks(self.text).map(|(offset, _)| offset);
        match offsets.find(|&offset| bytes[offset..].starts_with(mark.as_bytes()) && (!is_word || is_alone(offset))) {
            Some(offset) => (Self { text: &self.text[..offset], ..self }, Some(self.after(offset + mark.len()))),
            None => (self, None),
        }
    }

    pub fn split(self, mark: &str) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut rest = Some(self);
        while let Some(code) = rest {
            let (part, after) = code.split_at(mark);
            parts.push(part.trimmed());
            rest = after;
        }
        parts
    }

    /// The same code without the round brackets around it, if it has any.
    pub fn unbracketed(self) -> Self {
        let code = self.trimmed();
        match code.text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some(text) => Self { text, start: code.start + 1 },
            None => code,
        }
    }
}
