//! Checks that a document was made from the file as it is in the tree. SCIP has no hash of the text, so the check is
//! that each occurrence lands on a whole word, and that the words are the names of the functions they stand for.
//!
//! Invariant: a document is used whole or not at all. One occurrence out of place makes all of its positions suspect.

use rustc_hash::FxHashMap;
use scip::symbol::parse_symbol;
use scip::types::PositionEncoding;

use super::documents::{Document, Occurrence};
use crate::base::text;

/// These words can stand for a function of any name.
const KEYWORDS: [&str; 6] = ["super", "this", "Self", "default", "constructor", "await"];

/// A document of which every occurrence has been found in the text of its file.
pub struct SpelledDocument<'a> {
    pub path: &'a str,
    pub occurrences: Vec<Spelled<'a>>,
}

/// An occurrence, with the text at its position.
pub struct Spelled<'a> {
    pub occurrence: &'a Occurrence,
    pub word: &'a str,
    /// The line, up to the word.
    pub before: &'a str,
    /// The whole rest of the file, after the word.
    pub after: &'a str,
}

/// How often each SCIP symbol is written as each word, in all documents together.
pub struct Spellings<'a>(FxHashMap<Spelling<'a>, usize>);

#[derive(PartialEq, Eq, Hash)]
struct Spelling<'a> {
    scip_symbol: &'a str,
    word: &'a str,
}

/// Finds each occurrence in `file_text`, which is `None` if the index did not parse the file. The error is the reason
/// to refuse the document.
pub fn spell<'a>(document: &'a Document, file_text: Option<&'a str>) -> Result<SpelledDocument<'a>, String> {
    let file_text = file_text.ok_or("the index has no parsed file of this path")?;
    if !document.text.is_empty() && text::decode(document.text.as_bytes()) != file_text {
        return Err("stale: its text is not the file's".into());
    }
    let line_starts: Vec<usize> =
        std::iter::once(0).chain(file_text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut occurrences = Vec::new();
    for occurrence in &document.occurrences {
        match locate(occurrence, file_text, &line_starts, document.encoding) {
            Some(spelled) if !spelled.cuts_a_word() && !spelled.is_stray_space() => occurrences.push(spelled),
            _ => return Err(format!("stale: line {} has no name where it should", occurrence.line + 1)),
        }
    }
    Ok(SpelledDocument { path: &document.path, occurrences })
}

/// Gives `None` if the text has no such position.
fn locate<'a>(
    occurrence: &'a Occurrence,
    file_text: &'a str,
    line_starts: &[usize],
    encoding: PositionEncoding,
) -> Option<Spelled<'a>> {
    let line_start = *line_starts.get(occurrence.line)?;
    let line_end = line_starts.get(occurrence.line + 1).copied().unwrap_or(file_text.len());
    let line = &file_text[line_start..line_end];
    let start = byte_offset(line, occurrence.start, encoding)?;
    let end = byte_offset(line, occurrence.end, encoding)?;
    let word = line.get(start..end)?;
    Some(Spelled { occurrence, word, before: &line[..start], after: &file_text[line_start + end..] })
}

/// Turns a column into an offset in `line`. It gives `None` beyond the end of the line, and inside a character.
fn byte_offset(line: &str, column: usize, encoding: PositionEncoding) -> Option<usize> {
    if line.is_ascii() {
        return if column <= line.len() { Some(column) } else { None };
    }
    let mut units = 0;
    for (offset, letter) in line.char_indices() {
        if units == column {
            return Some(offset);
        }
        units += match encoding {
            PositionEncoding::UTF8CodeUnitOffsetFromLineStart => letter.len_utf8(),
            PositionEncoding::UTF32CodeUnitOffsetFromLineStart => 1,
            // The indexers that do not state an encoding run on JavaScript or the JVM, which count in UTF-16.
            _ => letter.len_utf16(),
        };
    }
    if units == column { Some(line.len()) } else { None }
}

/// Gives the document back, unless it has a word where the indexer saw a function of another name. That is what a
/// renaming to a name of the same length leaves behind. The error is the reason to refuse the document.
pub fn check_names<'a>(document: SpelledDocument<'a>, spellings: &Spellings) -> Result<SpelledDocument<'a>, String> {
    for spelled in &document.occurrences {
        if !spelled.may_misname_function() || spelled.may_be_alias(spellings) {
            continue;
        }
        if let Some(name) = function_name(&spelled.occurrence.symbol)
            && name != spelled.word
            && name.chars().all(is_word_char)
        {
            return Err(format!("stale: line {} has `{}` where it had `{name}`", spelled.line(), spelled.word));
        }
    }
    Ok(document)
}

fn function_name(scip_symbol: &str) -> Option<String> {
    let mut parsed = parse_symbol(scip_symbol).ok()?;
    Some(parsed.descriptors.pop()?.name)
}

impl<'a> Spellings<'a> {
    pub fn count<'d>(documents: impl Iterator<Item = &'d SpelledDocument<'a>>) -> Self
    where
        'a: 'd,
    {
        let mut counts = FxHashMap::default();
        for spelled in documents.flat_map(|document| &document.occurrences) {
            *counts.entry(spelled.spelling()).or_default() += 1;
        }
        Self(counts)
    }
}

impl<'a> Spelled<'a> {
    /// The number of its line, counted from 1 as the index counts.
    pub fn line(&self) -> u32 {
        self.occurrence.line as u32 + 1
    }

    fn spelling(&self) -> Spelling<'a> {
        Spelling { scip_symbol: &self.occurrence.symbol, word: self.word }
    }

    /// Whether the occurrence starts or ends in the middle of a word.
    fn cuts_a_word(&self) -> bool {
        let starts_inside = self.word.starts_with(is_word_char) && self.before.ends_with(is_word_char);
        let ends_inside = self.word.ends_with(is_word_char) && self.after.starts_with(is_word_char);
        starts_inside || ends_inside
    }

    /// Whether the occurrence is blank for no reason. rust-analyzer does mark the spaces around an overloaded operator.
    fn is_stray_space(&self) -> bool {
        let is_operator = |letter: char| "=!<>+-*/%&|^[]".contains(letter);
        self.word.trim().is_empty()
            && !self.before.ends_with(is_operator)
            && !self.after.trim_start().starts_with(is_operator)
    }

    /// Whether the word stands for a function, and is not plainly its name. This spares most occurrences the parsing
    /// of their SCIP symbols. That of a function ends as in `cart/total().`, or as in `total(+1).` for an overload.
    fn may_misname_function(&self) -> bool {
        let scip_symbol = &self.occurrence.symbol;
        let before_name = scip_symbol.strip_suffix("().").and_then(|rest| rest.strip_suffix(self.word));
        let is_plainly_its_name = before_name.is_some_and(|before_name| !before_name.ends_with(is_word_char));
        scip_symbol.ends_with(").")
            && !is_plainly_its_name
            && self.word.chars().all(is_word_char)
            && !KEYWORDS.contains(&self.word)
    }

    /// Whether the word may be another name that an import gave to the function. Then it is in that import, or the
    /// import spells the function this way too.
    fn may_be_alias(&self, spellings: &Spellings) -> bool {
        if self.before.trim_start().starts_with("import") {
            return true;
        }
        if self.occurrence.is_definition {
            return false;
        }
        spellings.0[&self.spelling()] > 1 || self.before.trim_end().ends_with(" as")
    }
}

fn is_word_char(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
