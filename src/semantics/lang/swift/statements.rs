//! Reads the Swift statements that bind names: `if let`, `guard`, `for`, `catch` and `switch`.
//!
//! Invariant: a pattern is read after the value that it matches, since that gives the type of a
//! case such as `.failure(let error)`.

use super::{Reader, implicit};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Role};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// Takes the parts of a clause's pattern, from `first` up to the `=` or the end of the clause.
fn pattern_of_clause<'t>(first: Node<'t>) -> Vec<Node<'t>> {
    let mut parts = vec![first];
    let mut depth = 0;
    for part in first.following().filter(|part| part.role() != Role::Comment) {
        match part.text() {
            "(" => depth += 1,
            ")" => depth -= 1,
            "=" | "," | "{" | "else" if depth == 0 => break,
            _ => {}
        }
        parts.push(part);
    }
    parts
}

impl Reader<'_> {
    /// Reads the clauses and blocks of `if`, `guard` or `while`, which the grammar leaves as one flat list. The blocks
    /// should give the type `expected`, if they give anything.
    pub fn conditions(&mut self, node: Node, expected: ExprId) {
        let mut read_up_to = node.start();
        for part in node.tokens() {
            if part.start() < read_up_to || part.role() == Role::Comment {
                continue;
            }
            match part.kind() {
                "value_binding_pattern" | "pattern" => read_up_to = self.binding_clause(part),
                // Keywords and punctuation have no kind.
                "" if part.text() == "case" => read_up_to = self.binding_clause(part),
                "" => {}
                "statements" | "if_statement" => {
                    self.visit_expecting(Some(part), expected);
                }
                _ => {
                    self.visit(part);
                }
            }
        }
    }

    /// Reads `let name = value`, `let name` or `case pattern = value` from its `first` part on, and returns the offset
    /// of its end.
    fn binding_clause(&mut self, first: Node) -> usize {
        let pattern = pattern_of_clause(first);
        let last = pattern.last().copied().unwrap_or(first);
        let mut rest = last.following().filter(|part| part.role() != Role::Comment);
        let has_value = rest.next().is_some_and(|next| next.text() == "=");
        let written = if has_value { rest.next() } else { None };
        let value = match written {
            Some(written) => self.visit(written),
            // `if let name` unwraps whatever has that name around it.
            None if last.kind() == "simple_identifier" => self.out.refer_name(EdgeKind::Reference, last, Space::VALUE),
            None => UNKNOWN,
        };
        self.match_pattern(&pattern, value);
        written.unwrap_or(last).end()
    }

    /// Reads `for pattern in items where … { … }`, or `catch pattern where … { … }`, which has no items.
    pub fn loop_or_catch(&mut self, node: Node) -> ExprId {
        let items = self.visit_field(node, "collection");
        let item = self.out.implicit_call(items, implicit::EACH);
        let is_catch = node.kind() == "catch_block";
        match node.child("pattern") {
            Some(pattern) if is_catch || pattern.has_token("case") => self.match_pattern(&[pattern], item),
            Some(pattern) => self.declare_pattern(pattern, item, Space::VALUE),
            // A `catch` without a pattern gets its error under this name.
            None => self.out.bind("error", Space::VALUE, UNKNOWN),
        }
        self.visit_optional(node.child("where_clause"));
        self.visit_optional(node.child("statements"))
    }

    /// Reads a `switch`, whose branches should give the type `expected`, if they give anything.
    pub fn switch(&mut self, node: Node, expected: ExprId) {
        let subject = match node.field("expr") {
            Some(tuple) if tuple.kind() == "tuple_expression" && tuple.has_token(",") => {
                let items = tuple.fields("value").map(|item| self.visit(item)).collect();
                self.out.tuple(items)
            }
            subject => self.visit_optional(subject),
        };
        super::completeness::demand_coverage(self.out, node, subject);
        for entry in node.children().filter(|part| part.kind() == "switch_entry") {
            self.scoped(|reader| reader.switch_entry(entry, subject, expected));
        }
    }

    fn switch_entry(&mut self, entry: Node, subject: ExprId, expected: ExprId) {
        for part in entry.children() {
            if part.kind() == "switch_pattern"
                && let Some(pattern) = part.child("pattern")
            {
                self.match_pattern(&[pattern], subject);
            } else {
                let expected = if part.kind() == "statements" { expected } else { UNKNOWN };
                self.visit_expecting(Some(part), expected);
            }
        }
    }
}
