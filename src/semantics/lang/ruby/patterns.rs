//! Reads the patterns of `case … in`, `value => pattern` and `value in pattern`.
//!
//! Invariant: a bare name in a pattern binds a variable. The key of a hash pattern uses the field of that name, and
//! binds a variable too if no pattern follows it.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::frameworks::ruby::syntax::READER;
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads a construct that matches its `value` against the patterns in it.
    pub fn pattern_match(&mut self, node: Node) {
        let subject = self.visit_field(node, "value");
        for part in node.children().filter(|part| part.field_name() != "value") {
            if part.kind() == "in_clause" {
                for inner in part.children() {
                    self.pattern_or_code(inner, subject);
                }
            } else {
                self.pattern_or_code(part, subject);
            }
        }
    }

    fn pattern_or_code(&mut self, node: Node, subject: ExprId) {
        if node.field_name() == "pattern" {
            self.pattern(node, subject);
        } else {
            self.visit(node);
        }
    }

    /// Reads a pattern that is matched against `subject`, and gives what the subject is if it matches.
    fn pattern(&mut self, node: Node, subject: ExprId) -> ExprId {
        match node.kind() {
            "identifier" => {
                self.out.bind(node.text(), Space::VALUE, subject);
                subject
            }
            "constant" | "scope_resolution" => {
                let class = self.visit(node);
                self.out.instance(class)
            }
            // The name after `=>` takes what the pattern before it has matched.
            "as_pattern" => node.children().fold(subject, |matched, part| self.pattern(part, matched)),
            "hash_pattern" | "array_pattern" | "find_pattern" => {
                let matched = node.field("class").map_or(subject, |class| self.pattern(class, subject));
                for part in node.children().filter(|part| part.field_name() != "class") {
                    self.pattern(part, if part.kind() == "keyword_pattern" { matched } else { UNKNOWN });
                }
                matched
            }
            "keyword_pattern" => self.keyword_pattern(node, subject),
            "alternative_pattern" | "parenthesized_pattern" | "splat_parameter" | "hash_splat_parameter" => {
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

    fn keyword_pattern(&mut self, node: Node, subject: ExprId) -> ExprId {
        let Some(key) = node.field("key") else { return UNKNOWN };
        let field = self.out.member(subject, key.text(), READER);
        self.out.refer(EdgeKind::Destructure, field, key);
        let value = self.out.call(field, Vec::new());
        match node.field("value") {
            Some(inner) => self.pattern(inner, value),
            None => {
                self.out.bind(key.text(), Space::VALUE, value);
                value
            }
        }
    }
}
