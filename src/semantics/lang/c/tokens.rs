//! Splits C and C++ text into rough tokens, for the decisions that come before parsing.
//!
//! Invariant: any text can be scanned. A string or comment that is never closed just ends with its
//! line or with the file.

use std::ops::Range;

const PRIMITIVE_TYPES: [&str; 11] =
    ["void", "int", "char", "long", "short", "unsigned", "signed", "bool", "float", "double", "auto"];
/// Keywords other than types that a declaration can start with.
const SPECIFIERS: [&str; 14] = [
    "static",
    "extern",
    "inline",
    "struct",
    "union",
    "enum",
    "class",
    "virtual",
    "explicit",
    "constexpr",
    "template",
    "typedef",
    "namespace",
    "friend",
];
const OTHER_KEYWORDS: [&str; 22] = [
    "const",
    "volatile",
    "register",
    "restrict",
    "mutable",
    "typename",
    "return",
    "else",
    "case",
    "do",
    "goto",
    "sizeof",
    "new",
    "delete",
    "throw",
    "operator",
    "using",
    "public",
    "private",
    "protected",
    "final",
    "override",
];

/// A shorter word in capitals, such as `T`, is more likely a type than a macro.
const MIN_MACRO_LENGTH: usize = 3;
/// The standard allows the delimiter of a raw string no more characters.
const MAX_RAW_STRING_MARK: usize = 16;

/// A word, a literal or a mark. The default token is empty, and stands for one beyond the file's ends.
#[derive(Clone, Copy, Default)]
pub struct Token<'s> {
    pub text: &'s str,
    pub start: usize,
    /// Whether it is the first token of its line.
    pub starts_line: bool,
    /// Whether it starts a line that is not indented.
    pub is_in_margin: bool,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(self) -> bool {
        self.text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
    }

    pub fn is_primitive_type(self) -> bool {
        PRIMITIVE_TYPES.contains(&self.text)
    }

    pub fn is_specifier(self) -> bool {
        SPECIFIERS.contains(&self.text)
    }

    /// Whether it is a word other than a keyword.
    pub fn is_name(self) -> bool {
        self.is_word() && !self.is_primitive_type() && !self.is_specifier() && !OTHER_KEYWORDS.contains(&self.text)
    }

    /// Whether it is spelled like `MY_API` or `__init`.
    pub fn looks_like_macro(self) -> bool {
        if let Some(rest) = self.text.strip_prefix("__") {
            // `__attribute__`, `__u32` and `__size_t` are what the grammars take them for.
            return !rest.ends_with(|last: char| last == '_' || last.is_ascii_digit()) && !rest.ends_with("_t");
        }
        self.text.len() >= MIN_MACRO_LENGTH
            && self.is_word()
            && !self.text.ends_with('"')
            && !self.text.bytes().any(|byte| byte.is_ascii_lowercase())
    }
}

/// An `#if`, `#else`, `#endif` or the like.
pub struct Conditional<'s> {
    /// The word after the `#`.
    pub keyword: &'s str,
    /// The whole directive, without its line break.
    pub bytes: Range<usize>,
    /// The position of the first token after it.
    pub next_token: usize,
}

#[derive(Default)]
pub struct Scanned<'s> {
    /// The tokens outside directives.
    pub tokens: Vec<Token<'s>>,
    /// The byte ranges of the comments inside directives.
    pub directive_comments: Vec<Range<usize>>,
    pub conditionals: Vec<Conditional<'s>>,
    /// The byte ranges of the `#include` directives, each up to its line break.
    pub includes: Vec<Range<usize>>,
}

impl<'s> Scanned<'s> {
    fn end_directive(&mut self, source: &'s str, bytes: Range<usize>) {
        let after_mark = source[bytes.clone()][1..].trim_start();
        let keyword = after_mark.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or("");
        if matches!(keyword, "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif") {
            self.conditionals.push(Conditional { keyword, bytes, next_token: self.tokens.len() });
        } else if keyword == "include" {
            self.includes.push(bytes);
        }
    }
}

pub fn scan(source: &str) -> Scanned<'_> {
    let mut scanned = Scanned::default();
    let mut starts_line = true;
    let mut directive_start = None;
    let mut offset = 0;
    while offset < source.len() {
        let start = offset;
        let rest = &source.as_bytes()[start..];
        match rest {
            [b'\n', ..] => {
                offset += 1;
                starts_line = true;
                if let Some(directive_start) = directive_start.take() {
                    scanned.end_directive(source, directive_start..start);
                }
            }
            [b' ' | b'\t' | b'\r', ..] => offset += 1,
            // A backslash joins two lines into one.
            [b'\\', b'\n', ..] => offset += 2,
            [b'\\', b'\r', b'\n', ..] => offset += 3,
            [b'/', b'*' | b'/', ..] => {
                offset += comment_length(rest);
                if directive_start.is_some() {
                    scanned.directive_comments.push(start..offset);
                }
            }
            _ => {
                offset += token_length(rest);
                if starts_line && rest[0] == b'#' {
                    directive_start = Some(start);
                }
                if directive_start.is_none() {
                    let is_in_margin = source[..start].ends_with('\n');
                    scanned.tokens.push(Token { text: &source[start..offset], start, starts_line, is_in_margin });
                }
                starts_line = false;
            }
        }
    }
    scanned
}

/// The length of the comment that `text` starts with. A line comment leaves out its line break.
fn comment_length(text: &[u8]) -> usize {
    let Some(inside) = text.strip_prefix(b"/*") else {
        return memchr::memchr(b'\n', text).unwrap_or(text.len());
    };
    match memchr::memmem::find(inside, b"*/") {
        Some(inside_length) => inside_length + "/**/".len(),
        None => text.len(),
    }
}

/// The length of the token that `text` starts with. Every mark but `::` is a single byte.
fn token_length(text: &[u8]) -> usize {
    match text {
        [b'"' | b'\'', ..] => quoted_length(text),
        [b':', b':', ..] => 2,
        [b'R', b'"', ..] | [b'L' | b'u' | b'U', b'R', b'"', ..] | [b'u', b'8', b'R', b'"', ..] => {
            raw_string_length(text).unwrap_or(1)
        }
        // A number can hold apostrophes, as `1'000` does.
        [b'0'..=b'9', ..] => text.iter().take_while(|&&byte| is_word_byte(byte) || byte == b'\'').count(),
        _ => text.iter().take_while(|&&byte| is_word_byte(byte)).count().max(1),
    }
}

/// The length of the `R"mark(…)mark"` that `text` starts with. One that is never closed runs to the end.
fn raw_string_length(text: &[u8]) -> Option<usize> {
    let mark_start = memchr::memchr(b'"', text)? + 1;
    let mark_length = text[mark_start..].iter().take(MAX_RAW_STRING_MARK + 1).position(|&byte| byte == b'(')?;
    let end = [b")", &text[mark_start..mark_start + mark_length], b"\""].concat();
    Some(memchr::memmem::find(text, &end).map_or(text.len(), |end_start| end_start + end.len()))
}

/// The length of the string or character literal that `text` starts with.
fn quoted_length(text: &[u8]) -> usize {
    let quote = text[0];
    let mut offset = 1;
    while let Some(&byte) = text.get(offset) {
        match byte {
            b'\\' => offset += 2,
            b'\n' => return offset,
            _ if byte == quote => return offset + 1,
            _ => offset += 1,
        }
    }
    text.len()
}

/// Every byte beyond ASCII counts, so that no token ends inside a character.
fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
