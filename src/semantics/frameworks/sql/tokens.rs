//! Splits SQL into words, values and marks, whatever its dialect and its driver's placeholders.
//!
//! Invariant: any text gives tokens. A string or comment that never ends runs to the end of the text.

use crate::base::text::line_ends;

/// Stands in the text for a part that is only known at run time.
pub const HOLE: char = '\u{1}';

/// Words that are never an alias, nor a column unless they are quoted.
const KEYWORDS: [&str; 75] = [
    "all",
    "and",
    "any",
    "array",
    "as",
    "asc",
    "at",
    "between",
    "by",
    "case",
    "collate",
    "conflict",
    "cross",
    "default",
    "delete",
    "desc",
    "distinct",
    "do",
    "duplicate",
    "else",
    "end",
    "escape",
    "except",
    "exists",
    "false",
    "fetch",
    "final",
    "for",
    "force",
    "from",
    "full",
    "group",
    "having",
    "ilike",
    "in",
    "inner",
    "insert",
    "intersect",
    "interval",
    "into",
    "is",
    "join",
    "lateral",
    "left",
    "like",
    "limit",
    "natural",
    "not",
    "nothing",
    "null",
    "nulls",
    "offset",
    "on",
    "only",
    "or",
    "order",
    "outer",
    "over",
    "partition",
    "returning",
    "right",
    "select",
    "set",
    "then",
    "top",
    "true",
    "union",
    "update",
    "use",
    "using",
    "values",
    "when",
    "where",
    "window",
    "with",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Keyword,
    Name,
    /// A name in quotes or brackets, which its text leaves out.
    Quoted,
    /// A number or a string.
    Value,
    /// What the driver fills in, such as `?`, `$1` or `:id`.
    Parameter,
    /// What the program fills in, which can be any SQL.
    Hole,
    Mark,
    /// It stands past the last token.
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub sort: Sort,
    pub text: &'s str,
    pub line: u32,
}

impl Token<'_> {
    /// Whether it is this mark, or this word in any case and without quotes.
    pub fn is(self, word: &str) -> bool {
        self.sort != Sort::Quoted && self.text.eq_ignore_ascii_case(word)
    }

    /// Like [`Self::is`], for words that are separated by spaces.
    pub fn is_any(self, words: &str) -> bool {
        words.split_ascii_whitespace().any(|word| self.is(word))
    }

    pub fn is_name(self) -> bool {
        matches!(self.sort, Sort::Name | Sort::Quoted)
    }

    /// Whether it is a name or a keyword. Where only a name can stand, a keyword such as `order` is one too.
    pub fn is_word(self) -> bool {
        self.is_name() || self.sort == Sort::Keyword
    }
}

/// A place among some tokens.
#[derive(Clone, Copy)]
pub struct Cursor<'a, 's>(pub &'a [Token<'s>]);

impl<'s> Cursor<'_, 's> {
    pub fn ahead(self, steps: usize) -> Token<'s> {
        self.0.get(steps).copied().unwrap_or(Token { sort: Sort::End, text: "", line: 0 })
    }

    pub fn peek(self) -> Token<'s> {
        self.ahead(0)
    }

    pub fn is_done(self) -> bool {
        self.0.is_empty()
    }

    pub fn advance(&mut self) -> Token<'s> {
        let token = self.peek();
        self.0 = self.0.get(1..).unwrap_or_default();
        token
    }

    /// Passes the next token if it is one of `words`.
    pub fn eat(&mut self, words: &str) -> bool {
        let is_there = self.peek().is_any(words);
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn skip(&mut self, words: &str) {
        while self.eat(words) {}
    }

    /// Reads `carts` or `shop.carts`, and gives the part before the last dot and the one after it.
    pub fn dotted(&mut self) -> (Option<Token<'s>>, Token<'s>) {
        let mut qualifier = None;
        let mut name = self.advance();
        while self.peek().is(".") && (self.ahead(1).is_word() || self.ahead(1).sort == Sort::Hole) {
            self.advance();
            qualifier = Some(name);
            name = self.advance();
        }
        (qualifier, name)
    }

    /// Goes on to the next comma, closing bracket or semicolon that lies in no brackets of its own.
    pub fn skip_item(&mut self) {
        let mut depth = 0_usize;
        while !self.is_done() && !self.peek().is(";") && (depth > 0 || !self.peek().is_any(", )")) {
            match self.advance().text {
                "(" => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
}

/// `line` is the one on which the text starts.
pub fn split(mut text: &str, mut line: u32) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut follows_operand = false;
    while let Some(first) = text.chars().next() {
        let (sort, length) = measure(text, first, follows_operand);
        let (whole, rest) = text.split_at(length);
        if let Some(sort) = sort {
            let text = if sort == Sort::Quoted { whole.trim_matches(['"', '`', '[', ']']) } else { whole };
            let is_unknown = sort == Sort::Quoted && text.contains([HOLE, '%', '{']);
            tokens.push(Token { sort: if is_unknown { Sort::Hole } else { sort }, text, line });
        }
        follows_operand = whole.ends_with(|last: char| is_in_name(last) || last == ')');
        line += line_ends(whole);
        text = rest;
    }
    tokens
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The sort and the length of what the text starts with. White space, comments and casts have no sort.
fn measure(text: &str, first: char, follows_operand: bool) -> (Option<Sort>, usize) {
    let name_end = |from: usize| text[from..].find(|letter| !is_in_name(letter)).map_or(text.len(), |end| from + end);
    let through = |end: &str| text[1..].find(end).map_or(text.len(), |at| 1 + at + end.len());
    let second = text.as_bytes().get(1).copied().unwrap_or_default();
    match (first, second) {
        _ if first.is_whitespace() => (None, first.len_utf8()),
        ('-', b'-') | ('#', b' ') => (None, through("\n")),
        ('/', b'*') => (None, through("*/")),
        (':', b':') => (None, name_end(2)),
        ('\'', _) => (Some(Sort::Value), string_length(text)),
        ('"' | '`', _) => (Some(Sort::Quoted), through(&text[..1])),
        ('[', _) if !follows_operand && name_end(1) > 1 && text[name_end(1)..].starts_with(']') => {
            (Some(Sort::Quoted), name_end(1) + 1)
        }
        ('?', _) => (Some(Sort::Parameter), name_end(1)),
        ('$', b'%') => (Some(Sort::Parameter), name_end(2)),
        ('$' | ':' | '@', _) if name_end(1) > 1 => (Some(Sort::Parameter), name_end(1)),
        ('#', b'{') => (Some(Sort::Parameter), through("}")),
        ('%', b'(') => (Some(Sort::Parameter), through(")s")),
        ('%', b's' | b'd' | b'v' | b'q' | b'I' | b'L') => (Some(Sort::Hole), name_end(1)),
        ('%', b'[') => (Some(Sort::Hole), name_end(through("]"))),
        ('{', b'{') => (Some(Sort::Hole), through("}}")),
        ('{', _) | ('$', b'{') => (Some(Sort::Hole), name_end(through("}"))),
        _ if first.is_ascii_digit() => (Some(Sort::Value), name_end(0)),
        // A hole and the name that touches it are one unknown name, but a keyword stands for itself.
        (HOLE, _) if is_keyword(&text[1..name_end(1)]) => (Some(Sort::Hole), 1),
        (HOLE, _) => (Some(Sort::Hole), name_end(1)),
        _ if is_in_name(first) => {
            let (word, rest) = text.split_at(name_end(0));
            let is_unfinished = word.ends_with('_') && rest.starts_with([HOLE, '%', '{']);
            let sort = match is_keyword(word) {
                true => Sort::Keyword,
                false if is_unfinished => Sort::Hole,
                false => Sort::Name,
            };
            (Some(sort), word.len())
        }
        _ => (Some(Sort::Mark), first.len_utf8()),
    }
}

fn is_keyword(word: &str) -> bool {
    let lower_case = || word.bytes().map(|letter| letter.to_ascii_lowercase());
    KEYWORDS.binary_search_by(|keyword| keyword.bytes().cmp(lower_case())).is_ok()
}

/// MySQL escapes a quote with a backslash. Elsewhere `'\'` is a whole string.
fn string_length(text: &str) -> usize {
    let is_escaped = |at: usize| at > 2 && text[..at].ends_with('\\') && !text[..at].ends_with("\\\\");
    let mut quotes = text.match_indices('\'').skip(1).map(|(at, _)| at);
    quotes.find(|&at| !is_escaped(at)).map_or(text.len(), |at| at + 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn keywords_are_sorted() {
        assert!(super::KEYWORDS.is_sorted());
    }
}
