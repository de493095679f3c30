//! Reads what stands to the left of an `=`: the patterns that take a value apart, and the members that are written.
//!
//! Invariant: each key of an object pattern is a use of that member, on the key's own line. The variable that it
//! binds holds only the member's value, so later uses of the variable are no uses of a field.

use super::Reader;
use super::literals::Wanted;
use super::shapes::{is_member_access, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, ScopeId};
use crate::semantics::facts::{ExprId, Space};
use crate::semantics::lang::Walk;

/// What becomes of the names in a pattern.
#[derive(Clone, Copy)]
enum Names {
    /// They are new variables, in all of this scope.
    Declared(ScopeId),
    /// They exist already, as in `({ total } = cart)`.
    Assigned,
}

impl Reader<'_> {
    /// Binds each name in `pattern` to its part of `value`, in all of `scope`.
    pub fn bind_pattern(&mut self, pattern: Node, value: ExprId, scope: ScopeId) {
        self.pattern(pattern, value, Names::Declared(scope));
    }

    /// Reads the pattern of an assignment, which binds nothing.
    pub fn assign_pattern(&mut self, pattern: Node, value: ExprId) {
        self.pattern(pattern, value, Names::Assigned);
    }

    /// Reads something that is assigned, counted up or deleted, and returns what it held.
    pub fn write(&mut self, target: Node) -> ExprId {
        match (target.kind(), target.first()) {
            ("non_null_expression" | "parenthesized_expression", Some(inner)) => self.write(inner),
            // In a template, a bare name can be a field.
            ("identifier", _) if self.in_template => self.out.refer_name(EdgeKind::Write, target, Space::TERM),
            _ if is_member_access(target) => {
                let member = self.path(target);
                self.out.refer(EdgeKind::Write, member, last_name(target))
            }
            _ => self.visit(target),
        }
    }

    fn pattern(&mut self, pattern: Node, value: ExprId, names: Names) {
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => match names {
                Names::Declared(scope) => {
                    let held = self.out.held(value);
                    self.out.hoist(scope, pattern.text(), Space::TERM, held);
                    self.note_local(pattern, held);
                }
                Names::Assigned => {
                    self.out.refer_name(EdgeKind::Reference, pattern, Space::TERM);
                }
            },
            "object_pattern" => self.object_pattern(pattern, value, names),
            "array_pattern" => self.array_pattern(pattern, value, names),
            "assignment_pattern" | "object_assignment_pattern" => {
                let default = self.visit_optional_wanted(pattern.field("right"), Wanted::passed(value));
                let value_or_default = self.out.first(&[value, default]);
                if let Some(left) = pattern.field("left") {
                    self.pattern(left, value_or_default, names);
                }
            }
            "rest_pattern" => {
                for rest in pattern.children() {
                    self.pattern(rest, value, names);
                }
            }
            _ => {
                self.write(pattern);
            }
        }
    }

    /// Reads `{ a, b: renamed, c = 1, ...rest }`. The rest is taken to be the whole object.
    fn object_pattern(&mut self, pattern: Node, object: ExprId, names: Names) {
        for part in pattern.children() {
            let key = part.field("key").or(part.field("left")).unwrap_or(part);
            let is_rest = part.kind() == "rest_pattern";
            if !is_rest {
                self.demand_key(pattern, key);
            }
            let value = if is_rest { object } else { self.refer_key(EdgeKind::Destructure, object, key) };
            self.pattern(part.field("value").unwrap_or(part), value, names);
        }
    }

    /// Reads `[a, , b, ...rest]`. Positions are counted by commas, since a pattern can skip some.
    fn array_pattern(&mut self, pattern: Node, array: ExprId, names: Names) {
        let mut position = 0;
        for part in pattern.tokens() {
            if part.text() == "," {
                position += 1;
            }
            match part.kind() {
                // Punctuation has no kind.
                "" => {}
                "rest_pattern" => self.pattern(part, array, names),
                _ => {
                    let tuple_item = self.out.item(array, position);
                    let any_item = self.out.implicit_call(array, "_item");
                    let item = self.out.first(&[tuple_item, any_item]);
                    self.pattern(part, item, names);
                }
            }
        }
    }
}
