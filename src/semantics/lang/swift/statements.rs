//! Reads the Swift statements that bind names, and the patterns in them: `if let`, `guard`, `for`,
//! `catch` and `switch`.
//!
//! Invariant: a pattern binds only the names that stand alone in it. The name of a case, as in
//! `.failure(let error)`, is never taken for a variable.

use super::types::written_type;
use super::{Reader, implicit, payload_name};
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads the clauses and blocks of `if`, `guard` or `while`, which the grammar leaves as one flat list.
    pub fn conditions(&mut self, node: Node) {
        // After `let name`, the name waits for the next expression, which is its value.
        let mut awaiting_value = None;
        // The pattern of `case .some(let x) = value` runs from `case` to `=`.
        let mut in_case_pattern = false;
        for part in node.tokens() {
            if part.field_name() == "bound_identifier" {
                awaiting_value = Some(part.text());
                continue;
            }
            match part.kind() {
                // Keywords and punctuation have no kind.
                "" => match part.text() {
                    "case" => in_case_pattern = true,
                    "=" => in_case_pattern = false,
                    // The clause has ended without a value, as `if let name {` does.
                    "," | "{" if !in_case_pattern => awaiting_value = None,
                    _ => {}
                },
                "pattern" => self.bind_pattern(part, UNKNOWN, Space::VALUE),
                _ if in_case_pattern => {}
                "else" => awaiting_value = None,
                "value_binding_pattern" | "type_annotation" => {}
                kind if kind.ends_with("comment") => {}
                _ => {
                    let value = self.visit(part);
                    if let Some(name) = awaiting_value.take() {
                        self.out.bind(name, Space::VALUE, value);
                    }
                }
            }
        }
    }

    /// Reads `for pattern in items where … { … }`, or `catch pattern where … { … }`, which has no items.
    pub fn loop_or_catch(&mut self, node: Node) -> ExprId {
        let items = self.visit_field(node, "collection");
        let item = self.out.implicit_call(items, implicit::EACH);
        // A `catch` gets its error under this name.
        self.out.bind("error", Space::VALUE, UNKNOWN);
        if let Some(pattern) = node.child("pattern") {
            self.bind_pattern(pattern, item, Space::VALUE);
        }
        self.visit_optional(node.child("where_clause"));
        self.visit_optional(node.child("statements"))
    }

    pub fn switch(&mut self, node: Node) {
        let subject = self.visit_field(node, "expr");
        for entry in node.children().filter(|part| part.kind() == "switch_entry") {
            self.scoped(|reader| reader.switch_entry(entry, subject));
        }
    }

    fn switch_entry(&mut self, entry: Node, subject: ExprId) {
        for part in entry.children() {
            if part.kind() == "switch_pattern"
                && let Some(pattern) = part.child("pattern")
            {
                self.bind_pattern(pattern, subject, Space::VALUE);
            } else {
                self.visit(part);
            }
        }
    }

    /// Binds each name in a pattern to the part of `matched` that it stands for.
    pub fn bind_pattern(&mut self, pattern: Node, matched: ExprId, space: Space) {
        // A pattern such as `let error as Failure` gives the value a type.
        let value = match written_type(pattern) {
            Some(annotation) => self.annotation(annotation),
            None => matched,
        };
        let name = pattern.child("simple_identifier");
        let is_case = pattern.has_token(".");
        let is_tuple = pattern.has_token("(");
        for (position, inner) in pattern.children().filter(|part| part.kind() == "pattern").enumerate() {
            let inner_value = match name {
                Some(case) if is_case => self.out.member(value, &payload_name(case.text(), position), Space::VALUE),
                _ if is_tuple => self.out.item(value, position),
                _ => value,
            };
            self.bind_pattern(inner, inner_value, space);
        }
        if !is_case
            && !is_tuple
            && let Some(name) = name
        {
            self.out.bind(name.text(), space, value);
        }
    }
}
