//! The ways of walking a syntax tree that every reader shares.

use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{ExprId, UNKNOWN};

pub trait Walk {
    /// Reports what is in `node`, and gives its value.
    fn visit(&mut self, node: Node) -> ExprId;
    fn out(&mut self) -> &mut Collector;

    fn visit_optional(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.visit(node))
    }

    fn visit_field(&mut self, node: Node, field: &str) -> ExprId {
        self.visit_optional(node.field(field))
    }

    fn visit_all(&mut self, node: Node) -> Vec<ExprId> {
        node.children().map(|child| self.visit(child)).collect()
    }

    /// Reads every child, and gives the value of the last.
    fn visit_last(&mut self, node: Node) -> ExprId {
        node.children().fold(UNKNOWN, |_, child| self.visit(child))
    }

    fn visit_children(&mut self, node: Node) -> ExprId {
        self.visit_last(node);
        UNKNOWN
    }

    /// Runs `read` in a block of its own.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.out().enter();
        let result = read(self);
        self.out().leave(outer);
        result
    }
}
