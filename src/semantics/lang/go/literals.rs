//! Reads Go's composite literals, such as `Point{X: 1}` and `[]Point{{X: 1}}`.
//!
//! Invariant: a bare name before a colon is recorded as a field, unless the syntax shows that it cannot be one. If the
//! type turns out to be a map or a list, the linker looks for a variable or constant of that name.

use super::{Reader, completeness};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, UNKNOWN};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    pub fn composite_literal(&mut self, node: Node) -> ExprId {
        let Some(written) = node.field("type") else { return UNKNOWN };
        let value = self.named_type(written, EdgeKind::Construct);
        if let Some(body) = node.field("body") {
            self.literal_value(body, value, Some(written));
        }
        value
    }

    /// Reads the braces that make `value`. An inner literal need not have its type `written`.
    fn literal_value(&mut self, body: Node, value: ExprId, written: Option<Node>) {
        completeness::demand_fields(self.out, body, value);
        let item_type = written.and_then(|container| container.field("element").or(container.field("value")));
        for element in body.children() {
            let key = element.field("key").and_then(Node::first);
            let field = key.map_or(UNKNOWN, |key| self.key(key, value, written));
            let Some(item) = element.field("value").unwrap_or(element).first() else { continue };
            if item.kind() == "literal_value" {
                let inner = self.out.implicit_call(value, "_item");
                self.literal_value(item, inner, item_type);
            } else {
                let given = self.visit(item);
                let is_item = item_type.is_some() && self.out.is_checking();
                let wanted = if is_item { self.out.implicit_call(value, "_item") } else { field };
                self.demand_fit(given, wanted, item);
            }
        }
    }

    /// Reads the key of an element, and returns the field that it may name.
    fn key(&mut self, key: Node, value: ExprId, written: Option<Node>) -> ExprId {
        if key.kind() == "literal_value" {
            let inner = self.out.implicit_call(value, "_key");
            self.literal_value(key, inner, written.and_then(|map| map.field("key")));
            return UNKNOWN;
        }
        let may_be_field = match written.map(Node::kind) {
            Some("map_type" | "slice_type" | "array_type" | "implicit_length_array_type") => false,
            // A literal cannot name the private fields of another package.
            Some("qualified_type") => starts_upper(key.text()),
            _ => true,
        };
        if may_be_field && key.kind() == "identifier" {
            return self.out.refer_member(EdgeKind::Construct, value, key);
        }
        self.visit(key);
        UNKNOWN
    }
}
