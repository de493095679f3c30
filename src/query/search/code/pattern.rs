//! Compiles what a text search looks for, and finds the lines that have it.
//!
//! Invariant: a compiled pattern cannot match a line end. So a whole file can be searched in one go, and every match
//! still lies within one line.

use std::ops::Range;

use regex_automata::Input;
use regex_automata::meta::{Config, Regex};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{
    Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition,
};

use super::need::{Need, letter_in_any_case};
use crate::base::error::Result;
use crate::base::text::line_ends;
use crate::query::search::invalid_regex;

/// The most heap that a compiled pattern may take. Each `\w` takes tens of kilobytes, since it stands for any script.
const MAX_PATTERN_BYTES: usize = 10 << 20;
/// A shorter text is on too many lines to lead a search.
const MIN_LEAD_BYTES: usize = 3;

/// What to look for, as it was asked.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    pub text: &'a str,
    pub is_regex: bool,
    pub ignores_case: bool,
}

pub struct Pattern {
    regex: Regex,
    /// A [`quicker_part`] of it, which finds the lines that are worth trying.
    lead: Option<Regex>,
    pub(super) need: Need,
    /// Whether it asks for a line end, which it can never find.
    pub has_line_end: bool,
}

/// A line that has a match.
pub struct Line {
    pub number: u32,
    /// Its bytes in the text, without the line end.
    pub span: Range<usize>,
}

impl Pattern {
    pub fn new(sought: Sought) -> Result<Self> {
        let source = if sought.is_regex { sought.text.to_owned() } else { regex_syntax::escape(sought.text) };
        let mut parser = ParserBuilder::new().multi_line(true).case_insensitive(sought.ignores_case).build();
        let mut has_line_end = false;
        let syntax = within_a_line(parser.parse(&source).map_err(invalid_regex)?, &mut has_line_end);
        let lead = quicker_part(&syntax).as_ref().map(compile).transpose()?;
        Ok(Self { regex: compile(&syntax)?, lead, need: Need::of(&syntax), has_line_end })
    }

    /// The first match that lies within `span`. The text around that still decides where a word or line starts.
    pub fn find_in(&self, text: &str, span: Range<usize>) -> Option<Range<usize>> {
        Some(self.regex.search(&Input::new(text).range(span))?.range())
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    pub fn lines_in(&self, text: &str) -> Vec<Line> {
        let bytes = text.as_bytes();
        let finder = self.lead.as_ref().unwrap_or(&self.regex);
        let mut lines = Vec::new();
        let mut number = 1;
        let mut from = 0;
        while from < text.len()
            && let Some(found) = finder.search_half(&Input::new(text).range(from..).earliest(true))
        {
            let at = found.offset();
            let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |line_end| line_end + 1);
            // What follows the last line end is no line.
            if start == text.len() {
                break;
            }
            let end = memchr::memchr(b'\n', &bytes[at..]).map_or(text.len(), |distance| at + distance);
            number += line_ends(&text[from..start]);
            if self.lead.is_none() || self.regex.is_match(&text[start..end]) {
                lines.push(Line { number, span: start..end });
            }
            number += 1;
            from = end + 1;
        }
        lines
    }
}

fn compile(syntax: &Hir) -> Result<Regex> {
    let limits = Config::new().nfa_size_limit(Some(MAX_PATTERN_BYTES));
    Regex::builder().configure(limits).build_from_hir(syntax).map_err(invalid_regex)
}

/// A pattern that every matching line matches too, and that is many times quicker to look for: the longest fixed text
/// in it. Without one, it is the pattern less its `\b`, which slows the search in any file that is not all ASCII.
fn quicker_part(syntax: &Hir) -> Option<Hir> {
    let HirKind::Concat(parts) = syntax.kind() else { return None };
    let fixed_bytes = |part: &Hir| match part.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        _ => usize::from(letter_in_any_case(part).is_some()),
    };
    let length = |run: &&[Hir]| run.iter().map(fixed_bytes).sum::<usize>();
    let longest = parts.split(|part| fixed_bytes(part) == 0).max_by_key(length)?;
    let mut kept = parts.clone();
    if length(&longest) >= MIN_LEAD_BYTES {
        kept = longest.to_vec();
    } else {
        kept.retain(|part| !matches!(part.kind(), HirKind::Look(Look::WordUnicode)));
    }
    if kept.len() < parts.len() { Some(Hir::concat(kept)) } else { None }
}

/// The same pattern for a text that is searched line by line. The parser has bounded its depth.
fn within_a_line(syntax: Hir, has_line_end: &mut bool) -> Hir {
    let mut each = |parts: Vec<Hir>| parts.into_iter().map(|part| within_a_line(part, has_line_end)).collect();
    match syntax.into_kind() {
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) if literal.0.contains(&b'\n') => {
            *has_line_end = true;
            Hir::fail()
        }
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut class)) => {
            class.difference(&ClassUnicode::new([ClassUnicodeRange::new('\n', '\n')]));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            class.difference(&ClassBytes::new([ClassBytesRange::new(b'\n', b'\n')]));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Look(Look::Start) => Hir::look(Look::StartLF),
        HirKind::Look(Look::End) => Hir::look(Look::EndLF),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Capture(group) => within_a_line(*group.sub, has_line_end),
        HirKind::Repetition(Repetition { min, max, greedy, sub }) => {
            Hir::repetition(Repetition { min, max, greedy, sub: Box::new(within_a_line(*sub, has_line_end)) })
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::base::grams;

    const OF_TEXT: &[&str] =
        &["ask", "ASK", "a\u{17f}\u{212a}", "task", "_id", "é", "É", "42", " ", "\n", "\n", "(", "@"];
    const OF_PATTERN: &[&str] = &[
        "ask",
        "tas",
        "k_i",
        "_id",
        "é",
        "4",
        " ",
        "|",
        "(ask|42)",
        "(task)?",
        "(_id)+",
        "(ask){0,2}",
        "[kK]",
        "[a-t]",
        "[`@]",
        ".",
        ".*",
        r"\s*",
        "[^a]+",
        r"\b",
        "^",
        "$",
        r"\A",
        r"\z",
        r"\(",
        "(?i:ASK)",
        r"\n?",
        "(?s:.)",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 1500,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_lines_are_those_that_match_alone_and_the_filter_never_hides_one(
            texts in vec(vec(select(OF_TEXT), 0..8), 12),
            pieces in vec(select(OF_PATTERN), 1..4),
            ignores_case: bool,
        ) {
            let source = pieces.concat();
            let pattern = Pattern::new(Sought { text: &source, is_regex: true, ignores_case }).unwrap();
            let plain = regex::RegexBuilder::new(&source).case_insensitive(ignores_case).build().unwrap();
            for text in texts.iter().map(|pieces| pieces.concat()) {
                let matching = (1..).zip(text.lines()).filter(|(_, line)| plain.is_match(line));
                let expected: Vec<(u32, &str)> = matching.collect();
                let found: Vec<_> = pattern.lines_in(&text).into_iter().map(|line| (line.number, &text[line.span])).collect();
                prop_assert_eq!(&found, &expected);
                prop_assert!(found.is_empty() || pattern.need.may_be_met(&grams::bits_of(&[&text])));
            }
        }
    }

    #[test]
    fn the_filter_rules_out_a_block_that_lacks_a_needed_text() {
        let bits = grams::bits_of(&["int parcel_weight(void);", &" ".repeat(4000)]);
        let may_match = |text, ignores_case| {
            Pattern::new(Sought { text, is_regex: true, ignores_case }).unwrap().need.may_be_met(&bits)
        };
        assert!(may_match("PARCEL_w.*void", true) && may_match("parcel|letter", false) && may_match(r"\d+", false));
        assert!(!may_match("parcel_size", true) && !may_match(r"parcel\w+\(long", false));
        assert!(!may_match("(letter|card)+_weight", false));
    }
}
