//! Reads C#'s patterns, `switch` and deconstruction, and binds the variables that they declare.
//!
//! Invariant: a pattern is read with the value that it tests, so the names in `{ Total: 0 }` are that value's members
//! and nothing in scope.

use super::expressions::last_operand;
use super::{Reader, implicit};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

fn is_pattern(node: Node) -> bool {
    node.kind().ends_with("_pattern")
}

impl Reader<'_> {
    pub fn optional_pattern(&mut self, pattern: Option<Node>, subject: ExprId) {
        if let Some(pattern) = pattern {
            self.pattern(pattern, subject);
        }
    }

    /// Reads a pattern that tests `subject`, and gives what the subject is known to be if it matches.
    fn pattern(&mut self, node: Node, subject: ExprId) -> ExprId {
        match node.kind() {
            "declaration_pattern" | "var_pattern" | "type_pattern" => self.bind_declared(node, subject),
            "recursive_pattern" => {
                let matched = self.bind_declared(node, subject);
                for clause in node.children().filter(|part| part.kind().ends_with("_pattern_clause")) {
                    self.subpatterns(clause, matched);
                }
                matched
            }
            "list_pattern" => {
                let item = self.out.implicit_call(subject, implicit::EACH);
                for part in node.children().filter(|part| is_pattern(*part)) {
                    self.pattern(part, if part.kind() == "slice_pattern" { subject } else { item });
                }
                self.bind_declared(node, subject)
            }
            "and_pattern" => node.children().fold(subject, |narrowed, part| self.pattern(part, narrowed)),
            "or_pattern" | "negated_pattern" | "parenthesized_pattern" | "slice_pattern" => {
                for part in node.children() {
                    self.pattern(part, subject);
                }
                subject
            }
            _ => {
                self.visit(node);
                subject
            }
        }
    }

    /// Reads the inside of `{ Customer.Name: "" }` or `(0, Y: var y)`.
    fn subpatterns(&mut self, clause: Node, subject: ExprId) {
        for (position, subpattern) in clause.children().enumerate() {
            let part = match subpattern.first() {
                Some(name) if subpattern.has_token(":") => self.destructured_member(name, subject),
                _ => self.out.item(subject, position),
            };
            self.optional_pattern(subpattern.children().last(), part);
        }
    }

    fn destructured_member(&mut self, path: Node, subject: ExprId) -> ExprId {
        let holder = match path.field("expression") {
            Some(before_dot) => self.destructured_member(before_dot, subject),
            None => subject,
        };
        self.out.refer_member(EdgeKind::Destructure, holder, path.field("name").unwrap_or(path))
    }

    /// Binds the names in `Item item` or `var (a, b)`, and gives their value. That of a `var` is `inferred`.
    pub fn bind_declared(&mut self, node: Node, inferred: ExprId) -> ExprId {
        let written = node.field("type").filter(|written| written.kind() != "implicit_type");
        let value = written.map_or(inferred, |written| self.annotation(written));
        if let Some(name) = node.field("name") {
            self.out.bind(name.text(), Space::TERM, value);
        } else if let Some(names) = node.child("parenthesized_variable_designation") {
            self.deconstruct(names, value);
        }
        value
    }

    /// Hands the items of `value` to the variables and members in `(var a, point.X)` or `var (a, b)`.
    pub fn deconstruct(&mut self, target: Node, value: ExprId) {
        match target.kind() {
            "tuple_expression" | "parenthesized_variable_designation" => {
                for (position, part) in target.children().enumerate() {
                    let item = self.out.item(value, position);
                    self.deconstruct(part, item);
                }
            }
            "argument" => {
                if let Some(inner) = last_operand(target) {
                    self.deconstruct(inner, value);
                }
            }
            "declaration_expression" => {
                self.bind_declared(target, value);
            }
            "identifier" if target.field_name() == "name" => self.out.bind(target.text(), Space::TERM, value),
            _ => {
                self.write(target);
            }
        }
    }

    pub fn switch_statement(&mut self, node: Node) -> ExprId {
        let subject = self.visit_field(node, "value");
        for section in node.field("body").into_iter().flat_map(Node::children) {
            for part in section.children() {
                // Anything that is no pattern is simply visited.
                self.pattern(part, subject);
            }
        }
        UNKNOWN
    }

    /// Reads `subject switch { … }`, whose results have the type of `expected`.
    pub fn switch_expression(&mut self, node: Node, expected: ExprId) -> ExprId {
        let subject = self.visit_optional(node.tokens().next());
        self.demand_coverage(node);
        let mut results = Vec::new();
        for arm in node.children().filter(|part| part.kind() == "switch_expression_arm") {
            results.push(self.scoped(|reader| {
                reader.optional_pattern(arm.first(), subject);
                reader.visit_optional(arm.child("when_clause"));
                reader.visit_optional_as(last_operand(arm), expected)
            }));
        }
        self.out.union(results)
    }
}
