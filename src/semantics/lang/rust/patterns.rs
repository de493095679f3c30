//! Binds the names in a pattern, each to the part of the matched value that it gets.
//!
//! Invariant: a capitalized name is never bound. It is taken for a constant or a variant, which the syntax alone
//! cannot tell from a new variable.

use super::Reader;
use super::paths::{last_name, name_node};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Role};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    /// Binds the pattern of a `let`, a `for`, a parameter or a match arm.
    pub fn bind_pattern_of(&mut self, node: Node, value: ExprId) {
        if let Some(pattern) = node.field("pattern") {
            self.bind_pattern(pattern, value);
        }
    }

    pub fn bind_pattern(&mut self, pattern: Node, value: ExprId) {
        match pattern.kind() {
            "identifier" if !starts_upper(pattern.text()) => self.out.bind(pattern.text(), Space::TERM, value),
            // A name in capitals is a constant, which is only compared.
            "identifier" | "scoped_identifier" if last_name(pattern).contains(char::is_lowercase) => {
                self.named_value(pattern, EdgeKind::Destructure);
            }
            "tuple_pattern" => self.tuple_pattern(pattern, value),
            "tuple_struct_pattern" | "struct_pattern" => self.constructor_pattern(pattern, value),
            "slice_pattern" => {
                let element = self.out.implicit_call(value, "_item");
                self.bind_children(pattern, element);
            }
            "match_pattern" => self.guarded_pattern(pattern, value),
            "ref_pattern" | "mut_pattern" | "reference_pattern" | "or_pattern" | "captured_pattern" => {
                self.bind_children(pattern, value);
            }
            _ => {
                self.visit(pattern);
            }
        }
    }

    fn bind_children(&mut self, pattern: Node, value: ExprId) {
        for part in pattern.children() {
            self.bind_pattern(part, value);
        }
    }

    /// Reads the left side of a match arm: `Some(size) if size > 0`.
    fn guarded_pattern(&mut self, guarded: Node, value: ExprId) {
        // In `_ if ready`, the guard is the first child, because `_` is only a token.
        if let Some(pattern) = guarded.first()
            && pattern.field_name() != "condition"
        {
            self.bind_pattern(pattern, value);
        }
        self.visit_field(guarded, "condition");
    }

    fn tuple_pattern(&mut self, pattern: Node, tuple: ExprId) {
        let mut is_position_known = true;
        for (position, part) in pattern.tokens().filter(takes_position).enumerate() {
            // A `..` stands for any number of elements.
            if part.kind() == "remaining_field_pattern" {
                is_position_known = false;
            }
            let element = if is_position_known { self.out.item(tuple, position) } else { UNKNOWN };
            self.bind_pattern(part, element);
        }
    }

    /// Reads `Some(size)`, `Point { x, y }` or `Shape::Circle { radius }`.
    fn constructor_pattern(&mut self, pattern: Node, value: ExprId) {
        let Some(path) = pattern.field("type") else { return };
        let constructor = self.path(path, if pattern.kind() == "struct_pattern" { Space::TYPE } else { Space::CALL });
        let name = name_node(path);
        self.out.refer(EdgeKind::Destructure, constructor, name);
        self.demand_fields(pattern, constructor);
        let owner = self.out.add(Expr::Built(constructor));

        let after_path = pattern.tokens().skip(1);
        let parts = after_path.filter(|part| takes_position(part) && part.role() != Role::Comment);
        let mut is_position_known = true;
        for (position, part) in parts.enumerate() {
            if part.kind() == "field_pattern"
                && let Some(field) = part.field("name")
            {
                self.out.refer_member(EdgeKind::Destructure, owner, field);
                let held = self.field_value(value, owner, name.text(), field.text());
                self.field_pattern(part, held);
            } else if part.kind() == "remaining_field_pattern" {
                is_position_known = false;
            } else if is_position_known {
                let held = self.field_value(value, owner, name.text(), &position.to_string());
                self.bind_pattern(part, held);
            } else {
                self.bind_pattern(part, UNKNOWN);
            }
        }
    }

    /// What a field holds in the `matched` value. `owner` is the struct or variant that the pattern names.
    ///
    /// Only the matched value knows the arguments of a generic type, which therefore has each field under a name such
    /// as `Some.0` too. Otherwise the pattern is the better witness.
    fn field_value(&mut self, matched: ExprId, owner: ExprId, constructor: &str, field: &str) -> ExprId {
        let qualified = format!("{constructor}.{field}");
        // These patterns say nothing of what is inside, so what a foreign value holds stays foreign.
        let of_value = if matches!(constructor, "Some" | "Ok" | "Err") {
            self.out.member(matched, &qualified, Space::VALUE)
        } else {
            self.member_of_known_type(matched, &qualified)
        };
        let declared = self.member_of_known_type(owner, field);
        self.out.first(&[of_value, declared])
    }

    /// A member of `instance`, which is unknown and not foreign if the type of `instance` is from outside.
    fn member_of_known_type(&mut self, instance: ExprId, name: &str) -> ExprId {
        let known = self.out.add(Expr::Narrowed { declared: UNKNOWN, tested: instance });
        self.out.member(known, name, Space::VALUE)
    }

    /// Reads `radius: pattern`, or the shorthand `radius`.
    fn field_pattern(&mut self, field: Node, value: ExprId) {
        match field.field("pattern") {
            Some(pattern) => self.bind_pattern(pattern, value),
            None => self.out.bind(field.text_of("name"), Space::TERM, value),
        }
    }
}

/// Whether a token in a list of patterns is more than punctuation. A `_` has no grammar rule, but it counts.
pub fn takes_position(token: &Node) -> bool {
    !token.kind().is_empty() || token.text() == "_"
}
