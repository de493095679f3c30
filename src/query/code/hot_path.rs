//! Finds a symbol's hot path, the third rung of the ladder: those of its lines that use some given identifiers.
//!
//! Invariant: a use is a whole word of code in the same letter case. Words in comments and in strings of prose do not
//! count.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use super::excerpt::{LINE_CHARS, Line, indentation};
use super::source::Source;
use crate::base::text::{self, words_of};
use crate::semantics::extract::{Node, Role};

/// A long line keeps this many bytes before its first use.
const BYTES_BEFORE_A_USE: usize = LINE_CHARS / 2;

/// Where some identifiers are used.
#[derive(Default)]
pub struct Uses {
    pub lines: BTreeSet<u32>,
    /// The identifiers that are used at least once.
    pub matched: Vec<String>,
    /// The identifiers that are not.
    pub missed: Vec<String>,
}

struct Word<'s> {
    text: &'s str,
    line: u32,
    /// Whether it follows the word before it with only `.`, `?.`, `->` or `::` between.
    is_member: bool,
}

/// Looks for each identifier in the lines `span`. `this.cache` finds `this?.cache` and `$this->cache` too.
pub fn uses(source: &Source, span: &RangeInclusive<u32>, identifiers: &[String]) -> Uses {
    let words = code_words(source, span);
    let mut uses = Uses::default();
    for identifier in identifiers {
        let lines = lines_using(identifier, &words);
        if lines.is_empty() {
            uses.missed.push(identifier.clone());
        } else {
            uses.matched.push(identifier.clone());
            uses.lines.extend(lines);
        }
    }
    uses
}

fn lines_using(identifier: &str, words: &[Word]) -> Vec<u32> {
    let parts: Vec<&str> = words_of(identifier).collect();
    if parts.is_empty() {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for run in words.windows(parts.len()) {
        let has_same_words = run.iter().zip(&parts).all(|(word, part)| word.text == *part);
        if has_same_words && run[1..].iter().all(|word| word.is_member) {
            lines.extend(run.iter().map(|word| word.line));
        }
    }
    lines
}

/// The lines with uses, each with `context` lines of the symbol on either side.
pub fn around(source: &Source, span: &RangeInclusive<u32>, uses: &Uses, context: u32) -> Vec<Line> {
    let near = uses.lines.iter().flat_map(|line| line.saturating_sub(context)..=line + context);
    let numbers: BTreeSet<u32> = near.filter(|line| span.contains(line)).collect();
    numbers.into_iter().map(|number| Line { number, text: shortened(source.line(number), &uses.matched) }).collect()
}

/// Cuts a long line down to the part around its first use.
fn shortened(line: &str, identifiers: &[String]) -> String {
    let last_words = identifiers.iter().filter_map(|identifier| words_of(identifier).last());
    if line.len() > LINE_CHARS
        && let Some(first_use) = last_words.filter_map(|word| line.find(word)).min()
        && first_use > BYTES_BEFORE_A_USE
    {
        let start = line.floor_char_boundary(first_use - BYTES_BEFORE_A_USE);
        return text::clip(format!("{}…{}", indentation(line), &line[start..]), LINE_CHARS);
    }
    text::clip(line.to_owned(), LINE_CHARS)
}

/// The words in the lines `span` that are not prose, in order.
fn code_words<'s>(source: &'s Source, span: &RangeInclusive<u32>) -> Vec<Word<'s>> {
    let prose = prose_ranges(source);
    let mut prose_ahead = prose.as_slice();
    let mut words = Vec::new();
    let mut previous_end = 0;
    let mut line = 1;
    for text in words_of(&source.text) {
        // A word is a slice of the source, so its address gives its offset.
        let start = text.as_ptr() as usize - source.text.as_ptr() as usize;
        let gap = &source.text[previous_end..start];
        previous_end = start + text.len();
        line += text::line_ends(gap);

        while prose_ahead.first().is_some_and(|range| range.end <= start) {
            prose_ahead = &prose_ahead[1..];
        }
        let is_in_prose = prose_ahead.first().is_some_and(|range| range.contains(&start));
        if span.contains(&line) && !is_in_prose {
            words.push(Word { text, line, is_member: is_member_access(gap) });
        }
    }
    words
}

/// Whether the text between two words is `.`, `->` or `::`, perhaps with more marks as in `?.`, `.#` and `::$`.
fn is_member_access(gap: &str) -> bool {
    let operator = gap.trim().trim_start_matches(['?', '!', '&']).trim_end_matches(['#', '$']);
    matches!(operator, "." | "->" | "::")
}

/// The byte ranges of the file's comments and strings of prose, in order.
fn prose_ranges(source: &Source) -> Vec<Range<usize>> {
    let Some(tree) = source.tree() else { return Vec::new() };
    tree.root().descendants().filter(|node| is_prose(*node)).map(|node| node.start()..node.end()).collect()
}

/// A string of one word, such as the key in `config["DEBUG"]`, is not prose.
fn is_prose(node: Node) -> bool {
    if node.role() == Role::Comment {
        return true;
    }
    let is_quoted = |node: Node| node.role() == Role::Quoted;
    let is_in_string = node.is_leaf() && (is_quoted(node) || node.parent().is_some_and(is_quoted));
    let is_text = is_in_string || matches!(node.role(), Role::Verbatim | Role::Loose);
    is_text && node.text().contains(char::is_whitespace)
}
