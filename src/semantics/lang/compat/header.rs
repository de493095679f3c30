//! Takes apart the signature on a card, in a language whose declarations are words and brackets.
//!
//! Invariant: any text can be taken apart, in linear time. A bracket that is never closed holds the rest of the text.

use super::Declared;
use crate::semantics::extract::lexemes;

/// The parts of a declaration on either side of its name. A part is a word, a mark, or brackets with all that they hold.
pub struct Header<'t> {
    pub before_name: Vec<&'t str>,
    pub after_name: Vec<&'t str>,
}

impl<'t> Header<'t> {
    pub fn of(declared: &'t Declared) -> Self {
        Self::parse(&declared.signature, &declared.name)
    }

    /// A declaration that does not spell `name`, as an operator does not, is divided before its parameters.
    pub fn parse(text: &'t str, name: &str) -> Self {
        let mut before_name = parts(text);
        let after_name = if let Some(position) = before_name.iter().position(|part| *part == name) {
            before_name.split_off(position).split_off(1)
        } else {
            let parameters = before_name.iter().rposition(|part| *part == "operator").unwrap_or(0);
            let position = before_name[parameters..].iter().position(|part| part.starts_with('('));
            before_name.split_off(position.map_or(before_name.len(), |position| parameters + position))
        };
        Self { before_name, after_name }
    }

    /// Whether the word stands before the name, as a modifier does.
    pub fn has(&self, word: &str) -> bool {
        self.before_name.contains(&word)
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    pub fn has_after(&self, word: &str) -> bool {
        self.after_name.contains(&word)
    }

    /// Those of `words` that stand before the name.
    pub fn among(&self, words: &[&'static str]) -> Vec<&'static str> {
        words.iter().copied().filter(|word| self.has(word)).collect()
    }

    /// The entries of the list that follows `start`, up to any of `ends`: `A` and `B` in `implements A, B permits C`.
    pub fn clause(&self, start: &str, ends: &[&str]) -> Vec<&[&'t str]> {
        let mut sections = self.after_name.split_inclusive(|part| *part == start || ends.contains(part));
        // What follows one of the ends is another clause, though it may have the same mark.
        let Some(first) = sections.next() else { return Vec::new() };
        if first.last() != Some(&start) {
            return Vec::new();
        }
        let rest = &self.after_name[first.len()..];
        let length = rest.iter().position(|part| ends.contains(part)).unwrap_or(rest.len());
        entries(&rest[..length])
    }

    /// The parts of each entry in the first round brackets after the name.
    pub fn parameters(&self) -> Vec<Vec<&'t str>> {
        let Some(brackets) = self.after_name.iter().find(|part| part.starts_with('(')) else { return Vec::new() };
        entries(&inside(brackets)).into_iter().map(<[&str]>::to_vec).collect()
    }
}

/// The parts of a text, without its white space and comments.
pub fn parts(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut brackets = Brackets::default();
    let mut start = 0;
    let mut previous = "";
    for lexeme in lexemes::split(text) {
        let offset = lexeme.as_ptr().addr() - text.as_ptr().addr();
        if brackets.are_closed() {
            start = offset;
        }
        brackets.read(lexeme, previous);
        if brackets.are_closed() {
            parts.push(&text[start..offset + lexeme.len()]);
        }
        previous = lexeme;
    }
    if !brackets.are_closed() {
        parts.push(&text[start..]);
    }
    parts
}

/// The parts between a pair of brackets.
pub fn inside(brackets: &str) -> Vec<&str> {
    let text = brackets.strip_prefix(['(', '[', '{', '<']).unwrap_or(brackets);
    parts(text.strip_suffix([')', ']', '}', '>']).unwrap_or(text))
}

/// The stretches between the commas of a list.
pub fn entries<'p, 't>(parts: &'p [&'t str]) -> Vec<&'p [&'t str]> {
    parts.split(|part| *part == ",").filter(|entry| !entry.is_empty()).collect()
}

/// Parts as one text, with a space only between two words.
pub fn join(parts: &[&str]) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut text = String::new();
    for part in parts {
        if text.ends_with(is_in_word) && part.starts_with(is_in_word) {
            text.push(' ');
        }
        text.push_str(part);
    }
    text
}

/// The parts before the first of `ends`, or else all of them.
pub fn up_to<'p, 't>(parts: &'p [&'t str], ends: &[&str]) -> &'p [&'t str] {
    parts.split(|part| ends.contains(part)).next().unwrap_or_default()
}

/// The parts after the first `start`, or else none.
pub fn after<'p, 't>(parts: &'p [&'t str], start: &str) -> &'p [&'t str] {
    match parts.iter().position(|part| *part == start) {
        Some(position) => &parts[position + 1..],
        None => &[],
    }
}

/// How many brackets are open. Angle brackets count only outside the others, where they cannot be comparisons.
#[derive(Default)]
struct Brackets {
    plain: usize,
    angle: usize,
}

impl Brackets {
    fn are_closed(&self) -> bool {
        self.plain == 0 && self.angle == 0
    }

    fn read(&mut self, lexeme: &str, previous: &str) {
        let can_be_angle = self.plain == 0 && previous != "operator" && previous != "=";
        match lexeme {
            "(" | "[" | "{" => self.plain += 1,
            ")" | "]" | "}" => self.plain = self.plain.saturating_sub(1),
            "<" if can_be_angle => self.angle += 1,
            ">" | ">>" if can_be_angle => self.angle = self.angle.saturating_sub(lexeme.len()),
            _ => {}
        }
    }
}

#[test]
fn brackets_are_one_part_and_clauses_end_at_the_next() {
    let header = Header::parse("sealed class Cart<T> : Map<T, List<T>>, Sized where T : Item", "Cart");
    assert_eq!(header.before_name, ["sealed", "class"]);
    let bases: Vec<String> = header.clause(":", &["where"]).into_iter().map(join).collect();
    assert_eq!(bases, ["Map<T, List<T>>", "Sized"]);
    assert!(Header::parse("class Cart<T> where T : Item", "Cart").clause(":", &["where"]).is_empty());
    assert_eq!(Header::parse("bool operator <(Cart a, Cart b)", "operator <").parameters().len(), 2);
    assert_eq!(parts("a (b, é"), ["a", "(b, é"]);
}
