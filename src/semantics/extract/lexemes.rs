//! Splits C-like code that no grammar has parsed.

const PAIRS: [&str; 12] = ["->", "::", "++", "--", "&&", "||", "<<", ">>", "==", "!=", "<=", ">="];

pub fn split(mut rest: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut lexemes = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (length, counts) = match first {
            _ if rest.starts_with("/*") => (rest[2..].find("*/").map(|end| end + 4), false),
            _ if rest.starts_with("//") => (rest.find('\n'), false),
            '"' | '\'' => {
                let mut is_escaped = true;
                let is_end = |c| {
                    !std::mem::take(&mut is_escaped) && {
                        is_escaped = c == '\\';
                        c == first
                    }
                };
                (rest.find(is_end).map(|end| end + 1), true)
            }
            _ if is_word(first) => (rest.find(|c| !is_word(c)), true),
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (Some(2), true),
            _ => (Some(first.len_utf8()), !first.is_whitespace() && first != '\\'),
        };
        let (lexeme, after) = rest.split_at(length.unwrap_or(rest.len()));
        lexemes.extend(counts.then_some(lexeme));
        rest = after;
    }
    lexemes
}

#[test]
fn spacing_and_comments_are_dropped_but_strings_are_whole() {
    assert_eq!(
        split("p->f(\"a \\\" b\",/* c */ x+1) \\\n // d"),
        ["p", "->", "f", "(", "\"a \\\" b\"", ",", "x", "+", "1", ")"]
    );
}
