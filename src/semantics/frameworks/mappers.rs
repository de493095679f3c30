//! Has what the object-relational mappers share: finding their calls, reading their decorators, and making their rows.

use memchr::memmem;

use super::syntax::Call;
use super::tables::{MODEL, WRITE};
use super::{Placed, row};
use crate::base::kinds::Wire;
use crate::base::words;
use crate::semantics::extract::{Definition, Node, lexemes};
use crate::semantics::facts::Wiring;

/// The calls whose callee's last name has one of `parts`, which may start with the dot before it. It searches the text,
/// so a file without such calls costs next to nothing.
pub(super) fn calls_with<'t>(root: Node<'t>, parts: &[&str]) -> Vec<Call<'t>> {
    let source = root.source_between(0, root.end()).as_bytes();
    let mut calls = Vec::new();
    for part in parts {
        for offset in memmem::find_iter(source, part) {
            let name = root.leaf_at(offset + 1);
            let around = [name.parent(), name.parent().and_then(Node::parent)];
            let mut found = around.into_iter().flatten().filter_map(Call::of);
            calls.extend(found.find(|call| name_of(*call) == Some(name)));
        }
    }
    calls
}

/// The node of a callee's last name, whose line is that of the call's edge.
pub(super) fn name_of(call: Call<'_>) -> Option<Node<'_>> {
    let callee = call.node.first()?;
    if callee.is_leaf() { Some(callee) } else { callee.tokens().last() }
}

/// The call that is made on the result of this one.
pub(super) fn next_in_chain(call: Call<'_>) -> Option<Call<'_>> {
    Call::of(call.node.parent()?.parent()?).filter(|next| next.receiver == Some(call.node))
}

/// The entries of a JavaScript object literal: the node of each key, with its value unless that is left out.
pub(super) fn entries(object: Node<'_>) -> Vec<(Node<'_>, Option<Node<'_>>)> {
    let mut found = Vec::new();
    for entry in object.children() {
        match entry.kind() {
            "pair" => found.extend(entry.field("key").map(|key| (key, entry.field("value")))),
            "shorthand_property_identifier" => found.push((entry, None)),
            // These are the parts of `[{ a }, { b }]` and of `...(isWanted && { a })`.
            "object"
            | "array"
            | "spread_element"
            | "parenthesized_expression"
            | "binary_expression"
            | "ternary_expression" => found.extend(entries(entry)),
            _ => {}
        }
    }
    found
}

pub(super) fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '`', '\\', '[', ']'])
}

/// Gives `line_item` for `LineItem`. A digit stays with the word before it.
pub(super) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for word in words::split(name) {
        if !snake.is_empty() && !word.starts_with(|first: char| first.is_ascii_digit()) {
            snake.push('_');
        }
        snake += &word;
    }
    snake
}

/// The row of a class that is a model. Queries can name its table by `alias` too.
pub(super) fn model_row(class: &Definition, table: &str, alias: &str) -> Wiring {
    Wiring { symbol: class.key.clone(), target: alias.into(), ..row(Wire::Table, class.start.0, MODEL, table) }
}

/// The row of a field that is a column of its class's table.
pub(super) fn column_row(field: &Definition, column: &str) -> Wiring {
    Wiring { symbol: field.key.clone(), target: field.name.clone(), ..row(Wire::Column, field.end.0, MODEL, column) }
}

/// Makes the rows of one query, whose table is named at `place`.
#[derive(Clone, Copy)]
pub(super) struct Access<'a, 't> {
    pub verb: &'static str,
    pub table: &'a str,
    pub place: Node<'t>,
}

impl Access<'_, '_> {
    pub fn of_table(self) -> Placed {
        Placed::at(self.place, row(Wire::Query, self.place.line(), self.verb, self.table))
    }

    pub fn of_column(self, name: Node, is_written: bool) -> Placed {
        let mark = if self.verb == WRITE && !is_written { ";" } else { "" };
        let target = format!("{mark}{}", unquoted(name.text()));
        let query = row(Wire::Query, name.line(), self.verb, self.table);
        Placed::at(self.place, Wiring { target, target_line: self.place.line(), ..query })
    }
}

/// A decorator or annotation, as a card has it.
pub(super) struct Decorator<'d> {
    arguments: Vec<&'d str>,
}

impl<'d> Decorator<'d> {
    /// The first that has one of `names`, which are separated by spaces.
    pub fn on(definition: &'d Definition, names: &str) -> Option<Self> {
        definition.decorators.iter().find_map(|written| Self::named(written, names))
    }

    pub fn named(written: &'d str, names: &str) -> Option<Self> {
        let (head, arguments) = written.split_once('(').unwrap_or((written, ""));
        let name = head.trim().rsplit(['@', '.', ':']).next()?;
        if super::is_among(names, name) { Some(Self { arguments: lexemes::split(arguments) }) } else { None }
    }

    pub fn first_string(&self) -> Option<&'d str> {
        self.arguments.first().filter(|first| first.starts_with(['"', '\''])).map(|first| unquoted(first))
    }

    /// The first word or string after `key =` or `key:`, outside any decorator or list among the arguments.
    pub fn value(&self, key: &str) -> Option<&'d str> {
        let mut depth = 0;
        for run in self.arguments.windows(3) {
            match run {
                ["(" | "[", ..] => depth += 1,
                [")" | "]", ..] => depth -= 1,
                [name, "=" | ":", value] if *name == key && depth == 0 => return Some(*value),
                _ => {}
            }
        }
        None
    }

    pub fn string(&self, key: &str) -> Option<&'d str> {
        self.value(key).filter(|value| value.starts_with(['"', '\''])).map(unquoted)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.arguments.contains(&word)
    }
}
