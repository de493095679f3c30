//! Gives the text of the strings in a file of any language, joined where the code adds them up.
//!
//! Invariant: a text has its line breaks where the file has them, so that a word in it can be traced to its line.

use rustc_hash::FxHashMap;

use super::tokens::HOLE;
use crate::base::text::line_ends;
use crate::semantics::extract::Node;
use crate::semantics::frameworks::syntax::Assignment;

const JOINING_OPERATORS: [&str; 6] = ["+", ".", "..", "++", "<>", "&"];
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// The longest prefix of a string, as in `r###"`.
const MAX_PREFIX_BYTES: usize = 6;
/// A longer constant is a statement in its own right, and is not copied into others.
const MAX_CONSTANT_BYTES: usize = 2000;

pub struct Literal<'t> {
    /// The string, or the sum that it is a part of.
    pub node: Node<'t>,
    pub text: String,
}

/// The string of each name that is assigned only once. It is `None` for any other name.
type Constants<'t> = FxHashMap<&'t str, Option<Node<'t>>>;

pub fn find(root: Node<'_>) -> Vec<Literal<'_>> {
    let mut constants = Constants::default();
    for Assignment { name, value } in root.descendants().filter_map(Assignment::of) {
        let is_constant = is_string(value) && value.text().len() <= MAX_CONSTANT_BYTES;
        let string = if is_constant { Some(value) } else { None };
        constants.entry(name.text()).and_modify(|earlier| *earlier = None).or_insert(string);
    }
    let mut literals = Vec::new();
    let mut string_end = 0;
    for string in root.descendants().filter(|node| is_string(*node)) {
        if string.start() < string_end {
            continue;
        }
        string_end = string.end();
        if !starts_its_sum(string) {
            continue;
        }
        let mut node = string;
        while let Some(sum) = node.parent().filter(|parent| is_sum(*parent)) {
            node = sum;
        }
        let mut writer = Writer { text: String::new(), line: node.line(), constants: &constants };
        writer.operand(node);
        literals.push(Literal { node, text: writer.text });
    }
    literals
}

/// Whether no string comes before this one in the sum that it is a part of.
fn starts_its_sum(string: Node) -> bool {
    let mut node = string;
    while let Some(sum) = node.parent().filter(|parent| is_sum(*parent)) {
        if node.preceding().any(has_string) {
            return false;
        }
        node = sum;
    }
    true
}

fn has_string(operand: Node) -> bool {
    // A sum leans to the left, so its last operand is the nearest.
    let is_last_a_string = || operand.children().last().is_some_and(is_string);
    is_string(operand) || (is_sum(operand) && (is_last_a_string() || operand.children().any(has_string)))
}

fn is_string(node: Node) -> bool {
    let kind = node.kind();
    let is_quoted = kind.ends_with("string") || kind.ends_with("string_literal") || kind.ends_with("string_expression");
    (is_quoted && !is_sum(node)) || matches!(kind, "heredoc_body" | "nowdoc_body")
}

fn is_sum(node: Node) -> bool {
    match node.kind() {
        "concatenated_string" | "chained_string" => true,
        "binary_expression" | "binary_operator" | "binary" | "additive_expression" | "infix_expression" => {
            node.tokens().any(|token| token.is_leaf() && JOINING_OPERATORS.contains(&token.text()))
        }
        _ => false,
    }
}

fn is_interpolation(part: Node) -> bool {
    let kind = part.kind();
    ["interpolation", "substitution", "_expression", "variable_name", "interpolated_identifier", "expansion"]
        .iter()
        .any(|ending| kind.ends_with(ending))
}

struct Writer<'a, 't> {
    text: String,
    /// The line of the file that the end of `text` is on.
    line: u32,
    constants: &'a Constants<'t>,
}

impl Writer<'_, '_> {
    fn operand(&mut self, node: Node) {
        if is_sum(node) {
            for operand in node.children().filter(|part| !JOINING_OPERATORS.contains(&part.text())) {
                self.operand(operand);
            }
            return;
        }
        while self.line < node.line() {
            self.write("\n");
        }
        if !is_string(node) {
            return self.hole(node.text());
        }
        let (mut start, end) = inside_quotes(node);
        for part in node.children().filter(|part| is_interpolation(*part)) {
            self.write(node.source_between(start, part.start()));
            self.hole(part.text().trim_matches(['$', '#', '{', '}']));
            self.line += line_ends(part.text());
            self.text.extend(part.text().matches('\n'));
            start = part.end();
        }
        self.write(node.source_between(start, end));
    }

    fn hole(&mut self, code: &str) {
        match self.constants.get(code) {
            Some(&Some(string)) if !string.children().any(is_interpolation) => {
                let (start, end) = inside_quotes(string);
                let lines = string.source_between(start, end).lines();
                let without_comments: Vec<&str> = lines.filter_map(|line| line.split("--").next()).collect();
                self.write(&without_comments.join(" "));
            }
            _ => self.text.push(HOLE),
        }
    }

    fn write(&mut self, source: &str) {
        self.line += line_ends(source);
        let mut letters = source.chars();
        while let Some(letter) = letters.next() {
            self.text.push(match letter {
                '\\' => match letters.next() {
                    Some('n' | 'r' | 't') | None => ' ',
                    Some(escaped) => escaped,
                },
                _ => letter,
            });
        }
    }
}

/// The offsets of a string's text, without its prefix and its quotes.
fn inside_quotes(string: Node) -> (usize, usize) {
    let text = string.text();
    if string.kind().ends_with("_body") {
        return (string.start(), string.child("heredoc_end").map_or(string.end(), Node::start));
    }
    let Some(opening) = text[..text.floor_char_boundary(MAX_PREFIX_BYTES)].find(QUOTES) else {
        return (string.start(), string.end());
    };
    let is_triple = text[opening..].starts_with("\"\"\"") || text[opening..].starts_with("'''");
    let quotes = if is_triple { 3 } else { 1 };
    (string.start() + opening + quotes, string.start() + text.trim_end_matches('#').len().saturating_sub(quotes))
}
