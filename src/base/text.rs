//! Decodes, shortens, escapes and measures text.
//!
//! Invariant: text from a repository stays text. After [`printable`] or [`code_span`] it cannot start a new row,
//! drive a terminal, or turn into a link or a mention.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// Turns the bytes of a file into the text that every later step sees: UTF-8, with `\n` line ends and no byte order mark.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text.into_owned();
    }
    // A lone carriage return ends a line only in a file that has no other line end.
    let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
    text.replace(line_end, "\n")
}

/// How many lines end within the text.
pub fn line_ends(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// Puts the text on one line, with a single space for each run of white space.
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

/// Cuts the text to at most `limit` characters. If any were cut, the last one is `…`.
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

/// Like [`printable`], for lines of a file, whose tabs and line ends stay.
pub fn printable_lines(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() && !matches!(letter, '\t' | '\n') {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

const MAX_CODE_SPAN_CHARS: usize = 300;

/// Wraps the text as Markdown code, inside which it cannot become a link, a mention or HTML.
pub fn code_span(text: &str) -> String {
    let text = clip(printable(text).into_owned(), MAX_CODE_SPAN_CHARS);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    // The fence must be longer than any run of backticks inside, and a space keeps it apart from them.
    let fence = "`".repeat(longest_run + 1);
    let gap = if longest_run > 0 { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// Whether `end` is all of `whole`, or all that follows one of its separators.
pub fn ends_with_part(whole: &str, end: &str, separator: char) -> bool {
    whole.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
}

/// Whether a character can be a part of a name in code.
pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The runs of letters, digits and underscores in a text.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

/// The offsets at which `word` stands in `text` and is no part of a longer name.
pub fn whole_words<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), word.as_bytes());
    starts.filter(move |&start| {
        !word.is_empty() && !text[..start].ends_with(is_in_word) && !text[start + word.len()..].starts_with(is_in_word)
    })
}

/// The name that `text` ends with. It is empty if there is none.
pub fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_in_word).len()..]
}

/// The name that qualifies what comes after `text`: `Cart` for `shop.Cart.`, `Cart::`, `Cart#` or `Cart@`.
pub fn qualifier_before(text: &str) -> Option<&str> {
    let marks = ["::", "\\\\", ".", ":", "#", "@", "\\"];
    let qualifier = last_word(marks.iter().find_map(|mark| text.strip_suffix(mark))?);
    if qualifier.is_empty() { None } else { Some(qualifier) }
}

/// A number with its noun, as in `1 file` or `2 files`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Lists counts with the largest first, as in `12 python, 3 c`.
pub fn tally(counts: &BTreeMap<String, usize>) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}

/// A cautious figure: on code, real tokenizers average more bytes for each token.
pub const BYTES_PER_TOKEN: usize = 3;

/// Estimates how many tokens a model needs for the text, and errs on the high side.
///
/// Size alone underestimates terse code and tables of numbers, so the runs of letters, digits and marks are counted
/// too, and the larger estimate wins.
pub fn tokens(text: &str) -> usize {
    let bytes = text.as_bytes();
    let in_runs: usize = bytes.chunk_by(|a, b| ByteClass::of(*a) == ByteClass::of(*b)).map(tokens_in_run).sum();
    let spaces_before_numbers = bytes.windows(2).filter(|pair| pair[0] == b' ' && pair[1].is_ascii_digit()).count();
    let by_size = text.len().div_ceil(BYTES_PER_TOKEN);
    by_size.max(in_runs + spaces_before_numbers)
}

#[derive(PartialEq)]
enum ByteClass {
    Letter,
    Digit,
    Space,
    Mark,
    BeyondAscii,
}

impl ByteClass {
    fn of(byte: u8) -> Self {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' => Self::Letter,
            b'0'..=b'9' => Self::Digit,
            0x80.. => Self::BeyondAscii,
            _ if byte.is_ascii_whitespace() => Self::Space,
            _ => Self::Mark,
        }
    }
}

/// `run` is one or more bytes of the same class.
fn tokens_in_run(run: &[u8]) -> usize {
    match ByteClass::of(run[0]) {
        // A single space joins the word or mark after it.
        ByteClass::Space if run == b" " => 0,
        ByteClass::Space => 1,
        ByteClass::Digit => 1 + run.len() / 3,
        ByteClass::BeyondAscii => (run.len() * 2).div_ceil(3),
        ByteClass::Letter if run.iter().all(u8::is_ascii_uppercase) => run.len().div_ceil(3),
        ByteClass::Letter => run.len().div_ceil(6),
        ByteClass::Mark => run.len().div_ceil(2),
    }
}

/// The start of a commit or index id, as shown to people.
pub fn short_id(id: &str) -> &str {
    id.get(..12).unwrap_or(id)
}

/// The candidate that `word` is most likely a misspelling of. At most a third of its letters may differ.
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
