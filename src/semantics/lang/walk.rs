//! Gives every language's reader the same ways to visit the parts of a syntax tree.
//!
//! A reader implements [`Walk::visit`] for one node, and gets the rest from the trait.
//!
//! Invariant: children are visited once each and in source order, because the collector tells what a name means from
//! the bindings that were reported before its use.

use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{ExprId, UNKNOWN};

pub trait Walk {
    /// Reports the symbols, bindings and references in `node`, and returns its value.
    fn visit(&mut self, node: Node) -> ExprId;

    /// The collector that this reader reports to.
    fn out(&mut self) -> &mut Collector;

    /// Visits a node that may be absent. An absent node has an unknown value.
    fn visit_optional(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.visit(node))
    }

    /// Visits the child that the grammar calls `field`, if `node` has one.
    fn visit_field(&mut self, node: Node, field: &str) -> ExprId {
        self.visit_optional(node.field(field))
    }

    /// Visits every child, and returns their values.
    fn visit_all(&mut self, node: Node) -> Vec<ExprId> {
        node.children().map(|child| self.visit(child)).collect()
    }

    /// Visits every child, and returns the value of the last.
    fn visit_last(&mut self, node: Node) -> ExprId {
        let mut last = UNKNOWN;
        for child in node.children() {
            last = self.visit(child);
        }
        last
    }

    /// Visits every child of a node whose own value is unknown, such as a statement.
    fn visit_children(&mut self, node: Node) -> ExprId {
        self.visit_last(node);
        UNKNOWN
    }

    /// Runs `read` in a block of its own, so that the names it binds are not seen afterwards.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.out().enter();
        let result = read(self);
        self.out().leave(outer);
        result
    }
}
