//! Hides from the C and C++ grammars the two uses of the preprocessor that derail them: macros
//! that stand for attributes, and comments inside a `#define`.

use std::borrow::Cow;
use std::ops::Range;

use crate::semantics::extract::Masked;

const TYPES: [&str; 11] =
    ["void", "int", "char", "long", "short", "unsigned", "signed", "bool", "float", "double", "auto"];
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

const MAX_ARGUMENT_TOKENS: usize = 64;

#[derive(Clone, Copy, Default)]
struct Token<'s> {
    text: &'s str,
    start: usize,
    starts_line: bool,
    is_in_margin: bool,
}

impl Token<'_> {
    fn is_word(self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    fn is_name(self) -> bool {
        self.is_word() && ![&TYPES[..], &SPECIFIERS, &OTHER_KEYWORDS].iter().any(|words| words.contains(&self.text))
    }

    fn looks_like_macro(self) -> bool {
        match self.text.strip_prefix("__") {
            // `__attribute__` and `__u32` are what the grammars take them for.
            Some(rest) => !rest.ends_with(|c: char| c == '_' || c.is_ascii_digit()) && !rest.ends_with("_t"),
            None => self.text.len() > 2 && self.is_word() && !self.text.bytes().any(|byte| byte.is_ascii_lowercase()),
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The tokens outside directives, and the comments inside them.
fn scan(source: &str) -> (Vec<Token<'_>>, Vec<Range<usize>>) {
    let (bytes, mut tokens, mut comments) = (source.as_bytes(), Vec::new(), Vec::new());
    let (mut at, mut starts_line, mut in_directive) = (0, true, false);
    while let Some(&byte) = bytes.get(at) {
        let (start, rest) = (at, &bytes[at..]);
        at += match (byte, rest.get(1)) {
            (b'\n', _) => {
                (starts_line, in_directive) = (true, false);
                at += 1;
                continue;
            }
            (b'/', Some(&second @ (b'*' | b'/'))) => {
                at += match second {
                    b'*' => memchr::memmem::find(&rest[2..], b"*/").map_or(rest.len(), |end| end + 4),
                    _ => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                };
                comments.extend(in_directive.then_some(start..at));
                continue;
            }
            (b' ' | b'\t', _) | (b'\\', Some(b'\n')) => {
                at += 1 + usize::from(byte == b'\\');
                continue;
            }
            (b'"' | b'\'', _) => {
                let mut is_escaped = true;
                let is_end = |&next: &u8| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = next == b'\\';
                        next == byte || next == b'\n'
                    }
                };
                rest.iter().position(is_end).map_or(rest.len(), |end| end + usize::from(rest[end] == byte))
            }
            (b':', Some(b':')) => 2,
            _ => rest.iter().position(|&next| !is_word_byte(next)).unwrap_or(rest.len()).max(1),
        };
        in_directive |= starts_line && byte == b'#';
        if !in_directive {
            tokens.push(Token {
                text: &source[start..at],
                start,
                starts_line,
                is_in_margin: source[..start].ends_with('\n'),
            });
        }
        starts_line = false;
    }
    (tokens, comments)
}

/// Whether a word that looks like a macro stands where no name can.
fn is_attribute(before: Token, word: Token, [next, second]: [Token; 2]) -> bool {
    let starts_statement = matches!(before.text, "" | ";" | "{" | "}" | ":" | ">");
    let is_compound = word.text.contains('_');
    let is_type = TYPES.contains(&before.text);
    match before.text {
        "class" | "struct" if next.is_name() => matches!(second.text, "{" | ":" | "final" | "<"),
        ")" | "const" if matches!(next.text, "{" | "override") => true,
        _ if TYPES.contains(&next.text) || SPECIFIERS.contains(&next.text) => is_compound || !next.starts_line,
        _ if (is_type || before.is_name()) && (next.is_name() || next.text == "*") => !word.starts_line,
        "*" => next.is_name(),
        _ if !is_compound || !(starts_statement || matches!(before.text, "static" | "inline" | "extern")) => false,
        _ if word.starts_line && next.starts_line && next.is_word() => second.text != "(",
        _ => {
            next.text == "const"
                || next.is_name() && (second.is_name() || matches!(second.text, "*" | "&" | "::" | "<"))
        }
    }
}

/// What the tokens so far say about the next one.
#[derive(Default)]
struct Place<'s> {
    /// The last token, then the one before it.
    before: [Token<'s>; 2],
    /// The name before the last outermost bracket.
    declared: Token<'s>,
    brackets: usize,
    /// How many braces deep in a function's body.
    in_body: usize,
}

impl<'s> Place<'s> {
    fn pass(&mut self, token: Token<'s>) {
        let ends_header = matches!(self.before[0].text, ")" | "const" | "override" | "noexcept" | "=");
        match token.text {
            "(" => {
                self.declared = if self.brackets == 0 { self.before[0] } else { self.declared };
                self.brackets += 1;
            }
            ")" => self.brackets = self.brackets.saturating_sub(1),
            "{" if self.in_body > 0 || ends_header => self.in_body += 1,
            // The branches of an `#if` can leave braces unpaired, but few bodies have one in the margin.
            "}" => self.in_body = if token.is_in_margin { 0 } else { self.in_body.saturating_sub(1) },
            _ => {}
        }
        self.before = [token, self.before[0]];
    }

    /// How many of `tokens` are an attribute and its arguments.
    fn attribute_length(&self, tokens: &[Token]) -> usize {
        let token = |at: usize| tokens.get(at).copied().unwrap_or_default();
        let [last, second_last] = self.before;
        let follows_function = matches!(last.text, ")" | "const" | "override")
            && self.declared.is_name()
            && !self.declared.looks_like_macro();
        let follows_variable = last.is_name()
            && (second_last.is_name() || TYPES.contains(&second_last.text) || matches!(second_last.text, "*" | ">"));
        if self.in_body == 0
            && self.brackets == 0
            && tokens[0].text.contains('_')
            && (follows_function || follows_variable)
        {
            let mut depth = 0;
            let is_closed = |token: &Token| {
                depth += i32::from(token.text == "(") - i32::from(token.text == ")");
                depth == 0
            };
            let arguments = if token(1).text == "(" {
                tokens[1..].iter().take(MAX_ARGUMENT_TOKENS).position(is_closed)
            } else {
                None
            };
            let length = arguments.map_or(1, |last| last + 2);
            let ends =
                matches!(token(length).text, ";" | "=" | "{" | ":" | "override") || token(length).looks_like_macro();
            // `struct Tag MAX_SIZE = …` declares the word itself.
            if ends
                && (follows_function && (last.text != "const" || second_last.text == ")")
                    || follows_variable && !last.looks_like_macro() && (length > 1 || tokens[0].text.starts_with("__")))
            {
                return length;
            }
        }
        usize::from(is_attribute(last, tokens[0], [token(1), token(2)]))
    }
}

pub fn mask(source: &str) -> Masked<'_> {
    let (tokens, comments) = scan(source);
    let (mut text, mut hidden_words) = (Cow::from(source.as_bytes()), Vec::<(usize, Range<usize>)>::new());
    for comment in comments {
        // A line break inside a comment does not end the directive, so it can go too.
        text.to_mut()[comment].fill(b' ');
    }
    // The halves of `extern "C" { … }` each sit in an `#ifdef` of their own.
    for (start, guard) in
        source.match_indices("__cplusplus").map(|(at, word)| (at + word.len(), &source[at + word.len()..]))
    {
        let inside = guard.lines().skip(1).take(2).take_while(|line| !line.trim_start().starts_with('#'));
        for line in
            inside.filter(|line| line.starts_with("extern \"C\"") && line.contains('{') || line.starts_with('}'))
        {
            let at = start + (line.as_ptr().addr() - guard.as_ptr().addr());
            text.to_mut()[at..at + line.find(['{', '}']).unwrap_or(0) + 1].fill(b' ');
        }
    }
    let (mut place, mut pending, mut at) = (Place::default(), 0, 0);
    while let Some(&token) = tokens.get(at) {
        let length = if token.looks_like_macro() { place.attribute_length(&tokens[at..]) } else { 0 };
        if let Some(last) = tokens[at..at + length].last() {
            let word = token.start..last.start + last.text.len();
            text.to_mut()[word.clone()].fill(b' ');
            hidden_words.push((source.len(), word));
        } else {
            hidden_words[pending..].iter_mut().for_each(|(next, _)| *next = token.start);
            pending = hidden_words.len();
            place.pass(token);
        }
        at += length.max(1);
    }
    Masked { text, hidden_words }
}

/// Whether a `.h` file uses what only C++ has, outside a test for `__cplusplus`.
pub fn is_cpp(source: &str) -> bool {
    let is_sign = |tokens: &[Token]| match [tokens[0].text, tokens[1].text, tokens[2].text] {
        ["template", "<", _] | ["public" | "private" | "protected", ":", _] | ["std", "::", _] => true,
        ["namespace" | "class", _, "{" | "::"] => tokens[1].is_name(),
        _ => false,
    };
    let for_both = source.find("__cplusplus").is_some() && source.contains("extern \"C\"");
    !for_both
        && ["template", "public", "class", "namespace", "std::"].iter().any(|word| source.contains(word))
        && scan(source).0.windows(3).any(is_sign)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(source: &str) -> Vec<&str> {
        mask(source).hidden_words.into_iter().map(|(_, word)| &source[word]).collect()
    }

    #[test]
    fn attribute_macros_are_hidden_and_names_are_not() {
        assert_eq!(
            hidden("MY_API Handle open(void); static int __init start(char __user *p);"),
            ["MY_API", "__init", "__user"]
        );
        assert_eq!(hidden("class EXPORT Canvas : Base { void f() const NOTHROW {} };"), ["EXPORT", "NOTHROW"]);
        assert_eq!(
            hidden("void lock() TAKES_LOCK(mu) {} int n GUARDED_BY(mu); int m __read_mostly;"),
            ["TAKES_LOCK(mu)", "GUARDED_BY(mu)", "__read_mostly"]
        );
        assert_eq!(hidden("void f() { if (a) LOG_ERROR(b); } RUN_ALL(a)\nRUN_ONE(b);"), [""; 0]);
        let plain =
            "static DWORD f(const MY_TYPE *p, struct TAG t) { MY_TYPE x = (int) LIMIT; return SIZE * x * MAX * y; }";
        assert_eq!(hidden(plain), [""; 0]);
    }
}
