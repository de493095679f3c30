//! Finds the lines on which the author expects an error, or handles it. A delta reports no broken reference there.
//!
//! Invariant: only comments and guards count, so the same words inside a string excuse nothing.

use std::ops::RangeInclusive;

use crate::semantics::extract::{Node, Role};

/// How a language's code says that a use may fail.
#[derive(Clone, Copy)]
pub struct Excuses {
    /// A comment with one of these words excuses the code that it follows on its line.
    pub same_line: &'static [&'static str],
    pub next_line: &'static [&'static str],
    /// A comment with one of these words, before all code, excuses the file.
    pub whole_file: &'static [&'static str],
    /// The parts of a node that run only if their names exist, or whose failure it handles.
    pub guarded_by: fn(Node) -> Vec<Node>,
}

impl Excuses {
    pub const NONE: Self = Self { same_line: &[], next_line: &[], whole_file: &[], guarded_by: |_| Vec::new() };

    pub(super) fn lines(&self, root: Node) -> Vec<RangeInclusive<u32>> {
        let start_of_code = root.first().map_or(usize::MAX, Node::start);
        let mut excused = Vec::new();
        for node in root.descendants() {
            if node.role() != Role::Comment {
                excused.extend((self.guarded_by)(node).into_iter().map(lines_of));
                continue;
            }
            let says = |markers: &[&str]| markers.iter().any(|marker| node.text().contains(marker));
            let (last_line, _) = node.end_position();
            if node.start() < start_of_code && says(self.whole_file) {
                return vec![1..=u32::MAX];
            } else if says(self.same_line) {
                excused.push(first_line_before(node)..=last_line);
            } else if says(self.next_line) {
                excused.push(last_line + 1..=next_line_of_code(node).max(last_line + 1));
            }
        }
        excused
    }
}

fn lines_of(node: Node) -> RangeInclusive<u32> {
    node.line()..=node.end_position().0
}

/// A call is reported on the line of its name, but a comment on one of its arguments means the call.
fn first_line_before(comment: Node) -> u32 {
    match comment.parent() {
        Some(list) if list.kind().contains("argument") => list.line(),
        _ => comment.line(),
    }
}

fn next_line_of_code(comment: Node) -> u32 {
    comment.following().find(|node| node.role() != Role::Comment).map_or(0, Node::line)
}

/// Whether some code has one of these words as a token.
pub(super) fn has_word(code: Node, words: &[&str]) -> bool {
    code.descendants().chain([code]).any(|token| token.is_leaf() && words.contains(&token.text()))
}
