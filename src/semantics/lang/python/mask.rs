//! Shows the parser another spelling of the valid Python that its grammar rejects.
//!
//! | Written | Shown |
//! |---|---|
//! | The default of a type parameter, `[T = int]` | A bound, `[T : int]` |
//! | An unpacked literal outside brackets, `return *[1, 2], 3` | A negation, `return -[1, 2], 3` |
//! | A format that starts with `=`, `f"{title:=^40}"` | `f"{title:-^40}"` |
//! | A line inside brackets that is indented less than its statement | The same code on the line before |
//! | A comment after a decorator that is indented less than it | Blanks |
//! | `lazy import json` | `pass;import json` |
//!
//! Invariant: bytes are only replaced, so every offset holds, and nodes and hashes still have the written text.

use std::borrow::Cow;

use crate::semantics::extract::Masked;

/// What the scanner is inside of.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Brackets,
    Subscript,
    TypeParameters,
    Text(Quotes),
    /// The expression between the braces of an f-string.
    Field,
    /// What follows the colon of such a field.
    Format,
}

#[derive(Clone, Copy, PartialEq)]
struct Quotes {
    mark: u8,
    count: usize,
    has_fields: bool,
}

struct Scanner<'s> {
    source: &'s [u8],
    text: Cow<'s, [u8]>,
    at: usize,
    open: Vec<Inside>,
    /// Where the current statement starts, and how far it is indented.
    statement_start: usize,
    indentation: usize,
    /// Where the last token ends that is not a comment.
    code_end: usize,
    /// Whether no token has been met since the last statement ended.
    awaits_statement: bool,
}

pub fn mask(source: &str) -> Masked<'_> {
    let mut scanner = Scanner {
        source: source.as_bytes(),
        text: Cow::from(source.as_bytes()),
        at: 0,
        open: Vec::new(),
        statement_start: 0,
        indentation: 0,
        code_end: 0,
        awaits_statement: true,
    };
    while let Some(&byte) = scanner.source.get(scanner.at) {
        match scanner.open.last() {
            Some(&Inside::Text(quotes)) => scanner.text_byte(byte, quotes),
            Some(Inside::Format) => scanner.format_byte(byte),
            _ => scanner.code_byte(byte),
        }
    }
    // After a bracket that never closes, the scanner has taken whole statements for the lines of one.
    let text = if scanner.open.is_empty() { scanner.text } else { Cow::from(source.as_bytes()) };
    Masked { text, hidden_words: Vec::new() }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'s> Scanner<'s> {
    fn rest(&self) -> &'s [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    fn code_byte(&mut self, byte: u8) {
        match byte {
            b' ' | b'\t' | b'\r' | b'\x0c' => self.at += 1,
            b'\n' => {
                self.awaits_statement |= self.open.is_empty();
                self.at += 1;
            }
            b'\\' => self.at += if self.rest().starts_with(b"\\\r\n") { 3 } else { 2 },
            b'#' => self.comment(),
            _ => {
                if self.awaits_statement {
                    self.start_statement();
                } else if !self.open.is_empty() {
                    self.join_outdented_line(byte);
                }
                self.token(byte);
                self.code_end = self.at;
            }
        }
    }

    /// The column of the current byte if a line has begun since the last token, which makes it an indentation.
    fn new_indentation(&self) -> Option<usize> {
        let gap = self.source.get(self.code_end..self.at)?;
        gap.iter().rev().position(|&byte| byte == b'\n')
    }

    fn comment(&mut self) {
        let end = self.at + memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
        let follows_decorator = self.awaits_statement && self.source[self.statement_start] == b'@';
        if follows_decorator && self.new_indentation().is_some_and(|indentation| indentation < self.indentation) {
            self.text.to_mut()[self.at..end].fill(b' ');
        }
        self.at = end;
    }

    fn start_statement(&mut self) {
        self.awaits_statement = false;
        self.statement_start = self.at;
        self.indentation = self.new_indentation().unwrap_or(0);
        if self.rest().starts_with(b"lazy import ") || self.rest().starts_with(b"lazy from ") {
            self.text.to_mut()[self.at..self.at + "pass;".len()].copy_from_slice(b"pass;");
        }
    }

    /// The grammar ends the block at such a line, unless the bracket could be closed there.
    fn join_outdented_line(&mut self, first: u8) {
        if self.new_indentation().is_some_and(|indentation| indentation < self.indentation)
            && !b")]}".contains(&first)
            && !b",([".contains(&self.source[self.code_end - 1])
        {
            self.text.to_mut()[self.code_end..self.at].fill(b' ');
        }
    }

    fn token(&mut self, byte: u8) {
        let innermost = self.open.last().copied();
        match byte {
            b'"' | b'\'' => return self.open_text(byte),
            b'(' | b'{' => self.open.push(Inside::Brackets),
            b'[' => self.open.push(self.square_bracket()),
            b')' | b']' | b'}' => {
                self.open.pop();
            }
            b'=' if innermost == Some(Inside::TypeParameters) => self.text.to_mut()[self.at] = b':',
            b'*' if self.is_unsupported_star() => self.text.to_mut()[self.at] = b'-',
            b':' if innermost == Some(Inside::Field) => {
                if self.rest().starts_with(b":=") {
                    self.text.to_mut()[self.at + 1] = b'-';
                }
                self.open.pop();
                self.open.push(Inside::Format);
            }
            _ => {}
        }
        self.at += self.rest().iter().take_while(|&&byte| is_in_word(byte)).count().max(1);
    }

    /// The word that ends at `end`, which is empty if something else does.
    fn word_before(&self, end: usize) -> &'s [u8] {
        let length = self.source[..end].iter().rev().take_while(|&&byte| is_in_word(byte)).count();
        &self.source[end - length..end]
    }

    fn square_bracket(&self) -> Inside {
        let name = self.word_before(self.code_end);
        if name.is_empty() {
            return Inside::Brackets;
        }
        let before_name = &self.source[..self.code_end - name.len()];
        let before_name = before_name.strip_suffix(b" ").unwrap_or(before_name);
        match self.word_before(before_name.len()) {
            b"def" | b"class" => Inside::TypeParameters,
            // Anywhere else, `type` is a name, as in `if type in [a == b]`.
            b"type" if before_name.len() == self.statement_start + "type".len() => Inside::TypeParameters,
            _ if self.code_end == self.at => Inside::Subscript,
            _ => Inside::Brackets,
        }
    }

    /// Whether the current `*` unpacks something that the grammar does not allow it to, where it stands.
    fn is_unsupported_star(&self) -> bool {
        let previous = self.source[..self.code_end].last().copied().unwrap_or(b' ');
        let starts_value =
            b"=,[".contains(&previous) || matches!(self.word_before(self.code_end), b"in" | b"return" | b"yield");
        match self.open.last() {
            Some(Inside::TypeParameters) => previous == b'=',
            Some(Inside::Subscript) | None => {
                starts_value && self.rest().get(1).is_some_and(|next| b"[({\"'".contains(next))
            }
            _ => false,
        }
    }

    fn open_text(&mut self, mark: u8) {
        let prefix = self.word_before(self.at);
        let is_prefix = prefix.iter().all(|letter| b"rRfFtT".contains(letter));
        let has_fields = is_prefix && prefix.iter().any(|letter| b"fFtT".contains(letter));
        let count = if self.rest().starts_with(&[mark; 3]) { 3 } else { 1 };
        self.open.push(Inside::Text(Quotes { mark, count, has_fields }));
        self.at += count;
    }

    fn text_byte(&mut self, byte: u8, quotes: Quotes) {
        let rest = self.rest();
        let is_unfinished = byte == b'\n' && quotes.count == 1;
        if is_unfinished || rest.starts_with(&[quotes.mark; 3][..quotes.count]) {
            self.open.pop();
            self.at += quotes.count;
            self.code_end = self.at;
        } else if byte == b'{' && quotes.has_fields && !rest.starts_with(b"{{") {
            self.open_field();
        } else if rest.starts_with(b"\\\r\n") {
            self.at += 3;
        } else if rest.starts_with(b"{{") || (byte == b'\\' && !rest.starts_with(b"\\{")) {
            self.at += 2;
        } else {
            let is_plain = |byte: &&u8| !matches!(**byte, b'"' | b'\'' | b'\\' | b'{' | b'\n');
            self.at += 1 + rest[1..].iter().take_while(is_plain).count();
        }
    }

    fn format_byte(&mut self, byte: u8) {
        if byte == b'{' {
            return self.open_field();
        }
        self.at += 1;
        if byte == b'}' {
            self.open.pop();
        }
    }

    fn open_field(&mut self) {
        self.open.push(Inside::Field);
        self.at += 1;
        self.code_end = self.at;
    }
}
