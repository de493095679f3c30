//! Binds the names in a pattern, each to the part of the matched value that it gets.
//!
//! Invariant: a capitalized name is never bound. It is taken for a constant or a variant, which the syntax alone
//! cannot tell from a new variable.

use super::Reader;
use super::paths::last_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, Role};
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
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

    /// Reads `Some(size)`, `Point { x, y }` or `Shape::Circle { radius }`. The members that it looks up are those
    /// that `items` binds for each field.
    fn constructor_pattern(&mut self, pattern: Node, value: ExprId) {
        let Some(path) = pattern.field("type") else { return };
        let constructor = last_name(path);
        // A capitalized qualifier is an enum, and any other is a module.
        let enum_path = path.field("path").filter(|&qualifier| starts_upper(last_name(qualifier)));
        let class = self.path(enum_path.unwrap_or(path), Space::TYPE);
        self.out.refer(EdgeKind::Type, class, path);
        let instance = self.out.instance(class);
        let matched = self.out.first(&[value, instance]);

        let after_path = pattern.tokens().skip(1);
        let parts = after_path.filter(|part| takes_position(part) && part.role() != Role::Comment);
        for (position, part) in parts.enumerate() {
            let is_named = part.kind() == "field_pattern";
            let field = if is_named { part.text_of("name").to_owned() } else { position.to_string() };
            let is_struct_field = constructor == "Self" || (is_named && enum_path.is_none());
            let member_name = if is_struct_field { field } else { format!("{constructor}.{field}") };
            let member = self.out.member(matched, &member_name, Space::VALUE);
            if is_named {
                self.field_pattern(part, member);
            } else {
                self.bind_pattern(part, member);
            }
        }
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
