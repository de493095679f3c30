//! Splits Java, Kotlin and Gradle scripts into words, strings and marks, and pairs their brackets.
//!
//! Invariant: any text can be split, in time that is linear in its length. A position outside the list of tokens is
//! valid, and has the empty text, so a rule can look to either side without checks.

/// The position of no token.
const NONE: usize = usize::MAX / 2;
/// Strings inside the templates of strings are followed this deep.
const MAX_TEMPLATE_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Java,
    /// Comments nest, strings hold code in `${…}`, and those in triple quotes have no escapes.
    Kotlin,
}

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub text: &'s str,
    pub start: usize,
    /// Whether no other token is before it on its line.
    pub starts_line: bool,
    /// The position of the other bracket of a pair.
    pub partner: usize,
    /// The position of the opening bracket around the token. A closing bracket is inside its own pair.
    pub holder: usize,
}

impl Token<'_> {
    const ABSENT: Token<'static> = Token { text: "", start: 0, starts_line: true, partner: NONE, holder: NONE };

    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it is a name, a keyword or a number.
    pub fn is_word(self) -> bool {
        self.text.bytes().next().is_some_and(|first| first == b'`' || is_word_byte(first))
    }

    pub fn is_string(self) -> bool {
        self.text.starts_with(['"', '\''])
    }
}

pub struct Tokens<'s>(Vec<Token<'s>>);

impl<'s> Tokens<'s> {
    pub fn of(source: &'s str, dialect: Dialect) -> Self {
        let bytes = source.as_bytes();
        let mut tokens: Vec<Token> = Vec::with_capacity(source.len() / 8);
        let mut holder = NONE;
        let mut starts_line = true;
        let mut start = source.len() - source.trim_start_matches('\u{feff}').len();
        while let Some(&first) = bytes.get(start) {
            if first.is_ascii_whitespace() {
                starts_line |= first == b'\n';
                start += 1;
                continue;
            }
            if let Some(end) = comment_end(bytes, start, dialect) {
                start = end;
                continue;
            }
            let end = token_end(bytes, start, dialect);
            let text = source.get(start..end).unwrap_or_default();
            let mut token = Token { text, start, starts_line, partner: NONE, holder };
            let position = tokens.len();
            if matches!(first, b'(' | b'[' | b'{') {
                holder = position;
            } else if matches!(first, b')' | b']' | b'}') && holder != NONE {
                token.partner = holder;
                tokens[holder].partner = position;
                holder = tokens[holder].holder;
            }
            tokens.push(token);
            starts_line = false;
            start = end;
        }
        Self(tokens)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn at(&self, position: usize) -> Token<'s> {
        self.0.get(position).copied().unwrap_or(Token::ABSENT)
    }

    pub fn text(&self, position: usize) -> &'s str {
        self.at(position).text
    }

    /// The text of the token that is `steps` before `position`.
    pub fn before(&self, position: usize, steps: usize) -> &'s str {
        self.text(position.wrapping_sub(steps))
    }

    /// The position after a token, or after all of the pair of brackets that it opens.
    pub fn skip(&self, position: usize) -> usize {
        let token = self.at(position);
        if matches!(token.text, "(" | "[" | "{") { token.partner + 1 } else { position + 1 }
    }

    /// The position after a name such as `java.util.List` that starts at `position`.
    pub fn skip_dotted_name(&self, position: usize) -> usize {
        let mut next = position + 1;
        while self.text(next) == "." && self.at(next + 1).is_word() {
            next += 2;
        }
        next
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// The end of the comment that starts at `start`, if one does.
fn comment_end(bytes: &[u8], start: usize, dialect: Dialect) -> Option<usize> {
    if bytes[start] != b'/' {
        return None;
    }
    match bytes.get(start + 1)? {
        b'/' => return Some(memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length)),
        b'*' => {}
        _ => return None,
    }
    let mut depth = 1;
    let mut next = start + 2;
    while next + 1 < bytes.len() {
        match [bytes[next], bytes[next + 1]] {
            [b'*', b'/'] if depth == 1 => return Some(next + 2),
            [b'*', b'/'] => depth -= 1,
            [b'/', b'*'] if dialect == Dialect::Kotlin => depth += 1,
            _ => {
                next += 1;
                continue;
            }
        }
        next += 2;
    }
    Some(bytes.len())
}

fn token_end(bytes: &[u8], start: usize, dialect: Dialect) -> usize {
    match &bytes[start..] {
        [b'"' | b'\'' | b'`', ..] => quoted_end(bytes, start, dialect, 0),
        [b'.', b'.', b'.', ..] => start + 3,
        [b'-', b'>', ..] | [b':', b':', ..] => start + 2,
        rest => start + rest.iter().take_while(|&&byte| is_word_byte(byte)).count().max(1),
    }
}

/// The end of a string, a character or a name in backticks. One that is never closed ends with its line or the text.
fn quoted_end(bytes: &[u8], start: usize, dialect: Dialect, depth: usize) -> usize {
    let quote = bytes[start];
    let is_triple = bytes[start..].starts_with(&[quote; 3]);
    let has_escapes = quote != b'`' && !(is_triple && dialect == Dialect::Kotlin);
    let has_templates = quote == b'"' && dialect == Dialect::Kotlin && depth < MAX_TEMPLATE_DEPTH;
    // In `$$"…"`, it takes two dollars to start a template.
    let dollars_needed = bytes[..start].iter().rev().take_while(|&&byte| byte == b'$').count().max(1);
    let mut dollars = 0;
    let mut next = start + if is_triple { 3 } else { 1 };
    while let Some(&byte) = bytes.get(next) {
        next += 1;
        match byte {
            b'\\' if has_escapes => next += 1,
            b'\n' if !is_triple => return next - 1,
            b'{' if has_templates && dollars >= dollars_needed => next = template_end(bytes, next, depth + 1),
            _ if byte == quote && !is_triple => return next,
            _ if byte == quote && bytes[next..].starts_with(&[quote; 2]) => {
                return next + bytes[next..].iter().take_while(|&&later| later == quote).count();
            }
            _ => {}
        }
        dollars = if byte == b'$' { dollars + 1 } else { 0 };
    }
    bytes.len()
}

/// The offset after the brace that closes a template whose code starts at `next`.
fn template_end(bytes: &[u8], mut next: usize, depth: usize) -> usize {
    let mut braces = 1;
    while let Some(&byte) = bytes.get(next) {
        match byte {
            b'}' if braces == 1 => return next + 1,
            b'}' => braces -= 1,
            b'{' => braces += 1,
            b'"' | b'\'' | b'`' => {
                next = quoted_end(bytes, next, Dialect::Kotlin, depth);
                continue;
            }
            _ => {}
        }
        next = comment_end(bytes, next, Dialect::Kotlin).unwrap_or(next + 1);
    }
    bytes.len()
}
