//! Patterns: the names that they bind, and the parts of a value that those get.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Space, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    pub fn bind_field(&mut self, node: Node, field: &str, value: ExprId) {
        node.field(field).inspect(|&pattern| self.bind_pattern(pattern, value));
    }

    pub fn bind_pattern(&mut self, pattern: Node, value: ExprId) {
        match pattern.kind() {
            "identifier" if !starts_upper(pattern.text()) => self.out.bind(pattern.text(), Space::TERM, value),
            "tuple_pattern" => {
                let mut is_aligned = true;
                let parts = pattern.tokens().filter(|part| !part.kind().is_empty() || part.text() == "_");
                for (position, part) in parts.enumerate() {
                    is_aligned &= part.kind() != "remaining_field_pattern";
                    let item = if is_aligned { self.out.item(value, position) } else { UNKNOWN };
                    self.bind_pattern(part, item);
                }
            }
            "tuple_struct_pattern" | "struct_pattern" => self.constructor_pattern(pattern, value),
            "slice_pattern" => {
                let item = self.out.implicit_call(value, "_item");
                pattern.children().for_each(|part| self.bind_pattern(part, item));
            }
            "match_pattern" => {
                pattern
                    .first()
                    .filter(|first| first.field_name() != "condition")
                    .inspect(|&p| self.bind_pattern(p, value));
                self.visit_field(pattern, "condition");
            }
            "ref_pattern" | "mut_pattern" | "reference_pattern" | "or_pattern" | "captured_pattern" => {
                pattern.children().for_each(|part| self.bind_pattern(part, value));
            }
            _ => _ = self.visit(pattern),
        }
    }

    fn constructor_pattern(&mut self, pattern: Node, value: ExprId) {
        let Some(path) = pattern.field("type") else { return };
        let name = path.field("name").unwrap_or(path).text();
        let qualifier = path.field("path").filter(|q| starts_upper(q.field("name").unwrap_or(*q).text()));
        let class = self.path(qualifier.unwrap_or(path), Space::TYPE);
        self.out.refer(EdgeKind::Type, class, path);
        let options = [value, self.out.instance(class)];
        let whole = self.out.first(&options);
        let parts = pattern.tokens().skip(1).filter(|part| !part.kind().is_empty() || part.text() == "_");
        for (position, part) in parts.filter(|part| part.role() != crate::semantics::extract::Role::Comment).enumerate()
        {
            let is_named = part.kind() == "field_pattern";
            let field = if is_named { part.text_of("name").to_owned() } else { position.to_string() };
            let is_struct = name == "Self" || is_named && qualifier.is_none();
            let member = if is_struct { field.clone() } else { format!("{name}.{field}") };
            let member = self.out.member(whole, &member, Space::VALUE);
            match part.field("pattern") {
                None if is_named => self.out.bind(&field, Space::TERM, member),
                inner => self.bind_pattern(inner.filter(|_| is_named).unwrap_or(part), member),
            }
        }
    }
}
