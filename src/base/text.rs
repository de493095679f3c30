//! Small text helpers that several layers share.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// Text as every later step sees it: UTF-8, no byte order mark, `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n"),
        None => text.into_owned(),
    }
}

/// One line, with each run of white space as a single space.
pub fn collapse(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// At most `limit` characters, the last being `…` if any were cut.
pub fn clip(mut text: String, limit: usize) -> String {
    if text.len() > limit && text.chars().nth(limit).is_some() {
        let end = text.char_indices().nth(limit - 1).map_or(0, |(at, _)| at);
        text.truncate(end);
        text.push('…');
    }
    text
}

/// Escapes control characters, so that a name from a repository cannot start a new row
/// or drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect::<String>().into()
}

/// As Markdown code, where it can be no link, mention or HTML.
pub fn code_span(text: &str) -> String {
    let text = clip(printable(text).into_owned(), 300);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// Whether `end` is all of `whole`, or all that follows one of its separators.
pub fn ends_with_part(whole: &str, end: &str, separator: char) -> bool {
    whole.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
}

/// `1 file`, `2 files`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// `12 python, 3 c`, the most first.
pub fn tally(counts: &BTreeMap<String, usize>) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}

/// Real tokenizers average more on code.
pub const BYTES_PER_TOKEN: usize = 3;

/// An estimate on the high side. Terse code and tables of numbers have more pieces than their size suggests.
pub fn tokens(text: &str) -> usize {
    let class =
        |byte: &u8| (byte.is_ascii_alphabetic(), byte.is_ascii_digit(), byte.is_ascii_whitespace(), byte.is_ascii());
    let pieces = text.as_bytes().chunk_by(|a, b| class(a) == class(b)).map(|run| match run {
        // A single space joins the word or mark after it.
        b" " => 0,
        [first, ..] if first.is_ascii_whitespace() => 1,
        [first, ..] if first.is_ascii_digit() => 1 + run.len() / 3,
        [first, ..] if !first.is_ascii() => (run.len() * 2).div_ceil(3),
        _ if run.iter().all(u8::is_ascii_uppercase) => run.len().div_ceil(3),
        [first, ..] if first.is_ascii_alphabetic() => run.len().div_ceil(6),
        _ => run.len().div_ceil(2),
    });
    let spaces_before_numbers = text.as_bytes().windows(2).filter(|pair| pair[0] == b' ' && pair[1].is_ascii_digit());
    text.len().div_ceil(BYTES_PER_TOKEN).max(pieces.sum::<usize>() + spaces_before_numbers.count())
}

/// The start of a commit or index id, as shown to people.
pub fn short_id(id: &str) -> &str {
    id.get(..12).unwrap_or(id)
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= word.len() / 3)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_decode_alike() {
        assert_eq!(decode(b"\xEF\xBB\xBFa\r\nb\r\n"), "a\nb\n");
        assert_eq!(decode(b"a\rb\r"), "a\nb\n");
        assert_eq!(decode(b"\xFF\xFEa\0\r\0\n\0"), "a\n");
    }

    #[test]
    fn dense_code_is_not_underestimated() {
        let tokenizer = tiktoken_rs::o200k_base().unwrap();
        for line in ["12   (0, 0, 0), (768, 879, 0),\n", "7 if (n > 0) x[i++] = L->top - 1;\n", "3 ╭─┬╮ │ ├─┼┤\n"]
        {
            let code = line.repeat(20);
            assert!(tokens(&code) >= tokenizer.encode_ordinary(&code).len(), "{line}");
        }
    }

    #[test]
    fn clip_counts_characters() {
        assert_eq!(clip("größe".into(), 5), "größe");
        assert_eq!(clip("größer".into(), 5), "größ…");
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("a\tb\n\x1b[0m"), "a\\tb\\n\\u{1b}[0m");
    }
}
