//! Checks a document against its file. SCIP has no hash of the text, so the names must match.

use rustc_hash::FxHashMap;
use scip::types::PositionEncoding;

use super::documents::{Document, Occurrence};

/// An occurrence in the text of its file.
pub struct Spelled<'a> {
    pub occurrence: &'a Occurrence,
    pub word: &'a str,
    /// The line up to the word, and the file from its end.
    pub before: &'a str,
    pub after: &'a str,
}

/// How often each symbol is written as each word.
pub type Spellings<'a> = FxHashMap<(&'a str, &'a str), usize>;

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn byte_offset(line: &str, column: usize, encoding: PositionEncoding) -> Option<usize> {
    let width = |letter: char| match encoding {
        PositionEncoding::UTF8CodeUnitOffsetFromLineStart => letter.len_utf8(),
        PositionEncoding::UTF32CodeUnitOffsetFromLineStart => 1,
        // The indexers that do not say run on JavaScript or the JVM.
        _ => letter.len_utf16(),
    };
    if line.is_ascii() {
        return (column <= line.len()).then_some(column);
    }
    let mut units = 0;
    let mut offsets = line.char_indices().chain([(line.len(), ' ')]);
    let is_at_column = |&(_, letter): &(usize, char)| {
        units += width(letter);
        units - width(letter) == column
    };
    offsets.find(is_at_column).map(|(offset, _)| offset)
}

/// The error is why the document is not used.
pub fn spell<'a>(document: &'a Document, text: Option<&'a String>) -> Result<Vec<Spelled<'a>>, String> {
    let text = text.ok_or("the index has no parsed file of this path")?;
    if !document.text.is_empty() && crate::base::text::decode(document.text.as_bytes()) != *text {
        return Err("stale: its text is not the file's".into());
    }
    let starts: Vec<usize> = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let locate = |occurrence: &'a Occurrence| {
        let rest = &text[*starts.get(occurrence.line)?..];
        let line = &rest[..starts.get(occurrence.line + 1).map_or(rest.len(), |next| next - starts[occurrence.line])];
        let [start, end] =
            [occurrence.start, occurrence.end].map(|column| byte_offset(line, column, document.encoding));
        let (word, before, after) = (line.get(start?..end?)?, &line[..start?], &rest[end?..]);
        let is_cut = word.starts_with(is_word) && before.ends_with(is_word)
            || word.ends_with(is_word) && after.starts_with(is_word);
        // rust-analyzer also marks the spaces around an overloaded operator.
        let is_mark = |letter: char| "=!<>+-*/%&|^[]".contains(letter);
        let is_stray = word.trim().is_empty() && !before.ends_with(is_mark) && !after.trim_start().starts_with(is_mark);
        (!is_cut && !is_stray).then_some(Spelled { occurrence, word, before, after })
    };
    let stale = |occurrence: &Occurrence| format!("stale: line {} has no name where it should", occurrence.line + 1);
    document.occurrences.iter().map(|occurrence| locate(occurrence).ok_or_else(|| stale(occurrence))).collect()
}

pub fn count_spellings<'a: 's, 's>(documents: impl Iterator<Item = &'s Vec<Spelled<'a>>>) -> Spellings<'a> {
    let mut spellings = Spellings::default();
    for spelled in documents.flatten() {
        *spellings.entry((&spelled.occurrence.symbol, spelled.word)).or_default() += 1;
    }
    spellings
}

/// A function may be written under another name, but then an import spells it that way too.
pub fn check_names(document: &[Spelled], spellings: &Spellings) -> Result<(), String> {
    for Spelled { occurrence, word, before, .. } in document {
        let is_alias = || spellings[&(occurrence.symbol.as_str(), *word)] > 1 || before.trim_end().ends_with(" as");
        let is_keyword = matches!(*word, "super" | "this" | "Self" | "default" | "constructor" | "await");
        if occurrence
            .symbol
            .strip_suffix("().")
            .and_then(|rest| rest.strip_suffix(word))
            .is_some_and(|rest| !rest.ends_with(is_word))
            || !occurrence.symbol.ends_with(").")
            || !word.chars().all(is_word)
            || is_keyword
            || is_alias() && !occurrence.is_definition
        {
            continue;
        }
        let function =
            scip::symbol::parse_symbol(&occurrence.symbol).ok().and_then(|mut symbol| symbol.descriptors.pop());
        let name = function.map(|function| function.name).filter(|name| name != word && name.chars().all(is_word));
        if let Some(name) = name.filter(|_| !before.trim_start().starts_with("import")) {
            return Err(format!("stale: line {} has `{word}` where it had `{name}`", occurrence.line + 1));
        }
    }
    Ok(())
}
