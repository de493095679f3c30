//! Rung 3: the lines of a symbol that use given identifiers.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use super::excerpt::{LINE_CHARS, Line, indentation};
use super::source::Source;
use crate::base::text;
use crate::semantics::extract::{Node, Role};

#[derive(Default)]
pub struct Uses {
    pub lines: BTreeSet<u32>,
    pub matched: Vec<String>,
    pub missed: Vec<String>,
}

struct Word<'s> {
    text: &'s str,
    line: u32,
    /// It follows the word before it with only `.`, `?.`, `->` or `::` between.
    is_member: bool,
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_word_letter(letter)).filter(|word| !word.is_empty())
}

/// Whole words in the same letter case. `this.cache` finds `this?.cache` and `$this->cache` too.
pub fn uses(source: &Source, span: &RangeInclusive<u32>, identifiers: &[String]) -> Uses {
    let words = code_words(source, span);
    let mut uses = Uses::default();
    for identifier in identifiers {
        let parts: Vec<&str> = words_of(identifier).collect();
        let is_use = |run: &&[Word]| {
            run.iter().map(|word| word.text).eq(parts.iter().copied()) && run[1..].iter().all(|word| word.is_member)
        };
        let lines: Vec<u32> =
            words.windows(parts.len().max(1)).filter(is_use).flatten().map(|word| word.line).collect();
        if lines.is_empty() { &mut uses.missed } else { &mut uses.matched }.push(identifier.clone());
        uses.lines.extend(lines);
    }
    uses
}

/// The matching lines, each with `context` lines of the symbol on either side.
pub fn around(source: &Source, span: &RangeInclusive<u32>, uses: &Uses, context: u32) -> Vec<Line> {
    let near = uses.lines.iter().flat_map(|line| line.saturating_sub(context)..=line + context);
    let numbers: BTreeSet<u32> = near.filter(|line| span.contains(line)).collect();
    numbers.into_iter().map(|number| Line { number, text: shortened(source.line(number), &uses.matched) }).collect()
}

/// Of a long line, the part around its first use.
fn shortened(line: &str, identifiers: &[String]) -> String {
    let first_use = identifiers.iter().filter_map(|name| line.find(words_of(name).last()?)).min();
    let kept = match first_use.filter(|&at| line.len() > LINE_CHARS && at > LINE_CHARS / 2) {
        Some(at) => format!("{}…{}", indentation(line), &line[line.floor_char_boundary(at - LINE_CHARS / 2)..]),
        None => line.to_owned(),
    };
    text::clip(kept, LINE_CHARS)
}

fn code_words<'s>(source: &'s Source, span: &RangeInclusive<u32>) -> Vec<Word<'s>> {
    let tree = source.tree();
    let nodes = tree.iter().flat_map(|tree| tree.root().descendants());
    let prose: Vec<Range<usize>> = nodes.filter(|node| is_prose(*node)).map(|node| node.start()..node.end()).collect();
    let mut prose = prose.iter().peekable();
    let (mut words, mut end, mut line) = (Vec::new(), 0, 1);
    for text in words_of(&source.text) {
        let start = text.as_ptr() as usize - source.text.as_ptr() as usize;
        let gap = &source.text[end..start];
        line += gap.matches('\n').count() as u32;
        end = start + text.len();
        while prose.next_if(|range| range.end <= start).is_some() {}
        if span.contains(&line) && !prose.peek().is_some_and(|range| range.contains(&start)) {
            let operator = gap.trim().trim_start_matches(['?', '!', '&']).trim_end_matches(['#', '$']);
            words.push(Word { text, line, is_member: matches!(operator, "." | "->" | "::") });
        }
    }
    words
}

/// A string of one word, such as the key in `config["DEBUG"]`, is not prose.
fn is_prose(node: Node) -> bool {
    let is_quoted = |node: Node| node.role() == Role::Quoted;
    let is_in_string = node.is_leaf() && (is_quoted(node) || node.parent().is_some_and(is_quoted));
    let is_text = is_in_string || matches!(node.role(), Role::Verbatim | Role::Loose);
    node.role() == Role::Comment || is_text && node.text().contains(char::is_whitespace)
}
