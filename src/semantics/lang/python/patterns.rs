//! Reads `match` statements and their patterns.
//!
//! Invariant: a bare name in a pattern captures a value and uses nothing, whereas `Point(…)`, its keywords and
//! `Color.RED` are references.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    pub fn match_statement(&mut self, node: Node) {
        let subjects: Vec<ExprId> = node.fields("subject").map(|subject| self.visit(subject)).collect();
        for clause in children(node.field("body")) {
            let pattern_count = clause.children().filter(|part| part.kind() == "case_pattern").count();
            for (position, part) in clause.children().enumerate() {
                if part.kind() != "case_pattern" {
                    self.visit(part);
                } else if pattern_count == subjects.len() {
                    self.pattern(part, subjects.get(position).copied().unwrap_or(UNKNOWN));
                } else {
                    self.pattern(part, UNKNOWN);
                }
            }
        }
    }

    /// Reads a pattern that is matched against `subject`, and returns what the subject is if it matches.
    fn pattern(&mut self, node: Node, subject: ExprId) -> ExprId {
        match node.kind() {
            "case_pattern" => node.first().map_or(subject, |inner| self.pattern(inner, subject)),
            "dotted_name" if node.children().count() > 1 => self.dotted_use(node),
            "dotted_name" | "identifier" => {
                self.assign(node.first().unwrap_or(node), subject);
                subject
            }
            // The name after `as` captures what the pattern before it has matched.
            "as_pattern" => node.children().fold(subject, |matched, part| self.pattern(part, matched)),
            "union_pattern" => {
                let options = node.children().map(|option| self.pattern(option, subject)).collect();
                self.out.union(options)
            }
            "class_pattern" => self.class_pattern(node),
            // The subject is the instance here, since a keyword stands directly inside a class pattern.
            "keyword_pattern" => {
                let Some(name) = node.first() else { return UNKNOWN };
                let field = self.out.refer_member(EdgeKind::Destructure, subject, name);
                node.children().nth(1).map_or(field, |inner| self.pattern(inner, field))
            }
            "dict_pattern" => {
                self.dict_pattern(node, subject);
                subject
            }
            "list_pattern" | "tuple_pattern" | "splat_pattern" => {
                for part in node.children() {
                    self.pattern(part, UNKNOWN);
                }
                subject
            }
            _ => subject,
        }
    }

    fn class_pattern(&mut self, node: Node) -> ExprId {
        let Some(name) = node.first() else { return UNKNOWN };
        let class = self.dotted_use(name);
        let instance = self.out.instance(class);
        for argument in node.children().skip(1) {
            self.pattern(argument, if is_keyword(argument) { instance } else { UNKNOWN });
        }
        instance
    }

    fn dict_pattern(&mut self, node: Node, subject: ExprId) {
        let mut field = UNKNOWN;
        for part in node.children() {
            if part.field_name() == "key" {
                field = self.refer_key(EdgeKind::Destructure, subject, part);
            }
            self.pattern(part, field);
        }
    }

    /// Refers to each name of `a.b.c`, and returns the value of the whole.
    fn dotted_use(&mut self, name: Node) -> ExprId {
        let Some(first) = name.first() else { return UNKNOWN };
        let mut value = self.out.refer_name(EdgeKind::Reference, first, Space::ANY);
        for part in name.children().skip(1) {
            let member = self.out.member(value, part.text(), Space::ANY);
            value = self.out.refer(EdgeKind::Reference, member, part);
        }
        value
    }
}

/// Whether an argument of a class pattern is `name=pattern`. The grammar puts an `as` around all of that.
fn is_keyword(argument: Node) -> bool {
    match argument.kind() {
        "case_pattern" | "as_pattern" => argument.first().is_some_and(is_keyword),
        kind => kind == "keyword_pattern",
    }
}
