//! Finds where one name stands in a file, and what it is there: a member, a key, a string, a prototype and so on.
//!
//! A build never runs this. It lets a query check the lines that have a name but no stored use.
//!
//! Invariant: comments, local variables and the declarations of symbols are left out. The shapes are told by what all
//! grammars have in common, so a new language needs nothing here.

mod shapes;

use std::borrow::Cow;

use super::Purpose;
use super::collector::Collector;
use super::grammar::{Grammar, Role};
use super::node::Node;
use super::outline::Definition;
use super::tree::{Position, Tree};
use super::unparsed::name_of;
use crate::base::text::whole_words;
pub use shapes::{Prototype, Shape};

/// One place where a name stands.
pub struct Occurrence {
    pub line: u32,
    pub shape: Shape,
    /// Whether the reader makes a reference of the name on this line. The linker has then decided what it means.
    pub is_linked: bool,
}

/// The occurrences of `name` in `text`, in order. It is `None` if the text is too deep or too costly to parse.
pub fn find(
    grammar: &'static Grammar,
    read: impl FnOnce(&mut Collector, Node),
    text: &str,
    name: &str,
) -> Option<Vec<Occurrence>> {
    // Some grammars need the last line to end.
    let text = if text.ends_with('\n') { Cow::from(text) } else { Cow::from(format!("{text}\n")) };
    let tree = Tree::parse(grammar, &text, 1).ok()?;
    let root = tree.root();
    let mut collector = Collector::new(root, Purpose::Index);
    read(&mut collector, root);
    let mut known = Known::of(&mut collector, name);

    let mut occurrences = Vec::new();
    for start in whole_words(&text, name) {
        let position = tree.position(start as u32);
        let (line, _) = position;
        let node = innermost_at(root, start);
        let Some(shape) = shapes::of(node, &text, start..start + name.len()) else { continue };
        let is_explained = match shape {
            Shape::Quoted { .. }
            | Shape::Data
            | Shape::StartOfPath
            | Shape::InQuery
            | Shape::InPath { .. }
            | Shape::DocTag => known.headers.contain(line),
            Shape::ClosingTag { .. } => false,
            _ if known.take_declaration(position) => true,
            Shape::Bare | Shape::InMacro | Shape::Prototype(_) => known.locals.contain(line),
            Shape::Member { .. } | Shape::InImport { .. } | Shape::Key => false,
        };
        if is_explained {
            continue;
        }
        // The text of a macro means something else wherever it is expanded, so the linker cannot have decided.
        let is_linked = node.role() != Role::Unparsed && known.linked_lines.binary_search(&line).is_ok();
        occurrences.push(Occurrence { line, shape, is_linked });
    }
    Some(occurrences)
}

/// Whether an offset lies in a comment or in the text of a string.
pub fn is_in_prose(root: Node, offset: usize) -> bool {
    shapes::is_prose(innermost_at(root, offset))
}

/// The smallest node that holds an offset.
fn innermost_at(root: Node, offset: usize) -> Node {
    let mut node = root.leaf_at(offset);
    while node.end() <= offset
        && let Some(parent) = node.parent()
    {
        node = parent;
    }
    node
}

/// What the reader has made of one name.
struct Known {
    /// The lines with a reference to the name, in order.
    linked_lines: Vec<u32>,
    /// The lines of the symbols that have a variable of that name.
    locals: Lines,
    /// The lines of the fields of that name, and the first line of each other symbol that has it.
    headers: Lines,
    /// Where each symbol of that name starts and ends, unless its declaration has been met. The first is at the end.
    undeclared: Vec<(Position, Position)>,
}

impl Known {
    fn of(collector: &mut Collector, text: &str) -> Self {
        let name = collector.name(text);
        let references = collector.references.iter();
        let linked = references.filter(|reference| name_of(collector, reference.expr) == Some(name));
        let mut linked_lines: Vec<u32> = linked.map(|reference| reference.line).collect();
        linked_lines.sort_unstable();

        let mut locals = Vec::new();
        for mut owner in collector.scopes.owners_of_variables(name) {
            // A symbol without a row, such as an object literal, has no lines of its own.
            while !collector.symbols[owner.index()].has_row() {
                owner = collector.symbols[owner.index()].parent;
            }
            let Definition { start, end, .. } = collector.definitions[owner.index()];
            locals.push((start.0, end.0));
        }

        let mut headers = Vec::new();
        let mut undeclared = Vec::new();
        for (symbol, definition) in collector.symbols.iter().zip(&collector.definitions) {
            if symbol.name == name || definition.name == text {
                let Definition { start, end, .. } = *definition;
                headers.push((start.0, if symbol.kind.is_field_or_variant() { end.0 } else { start.0 }));
                undeclared.push((start, end));
            }
        }
        undeclared.sort_unstable_by(|left, right| right.cmp(left));
        Self { linked_lines, locals: Lines::of(locals), headers: Lines::of(headers), undeclared }
    }

    /// Whether the name at `position` is the first in a symbol that has it. Positions must be asked for in order.
    fn take_declaration(&mut self, position: Position) -> bool {
        let mut is_declaration = false;
        while let Some(&(start, end)) = self.undeclared.last()
            && start <= position
        {
            is_declaration |= position < end;
            self.undeclared.pop();
        }
        is_declaration
    }
}

/// A set of lines, as the first and last of each run. The runs are in order, and do not overlap.
struct Lines(Vec<(u32, u32)>);

impl Lines {
    fn of(mut spans: Vec<(u32, u32)>) -> Self {
        spans.sort_unstable();
        let mut runs: Vec<(u32, u32)> = Vec::new();
        for (first, last) in spans {
            match runs.last_mut() {
                Some((_, end)) if first <= *end => *end = last.max(*end),
                _ => runs.push((first, last)),
            }
        }
        Self(runs)
    }

    fn contain(&self, line: u32) -> bool {
        let started = self.0.partition_point(|&(first, _)| first <= line);
        self.0[..started].last().is_some_and(|&(_, last)| line <= last)
    }
}
