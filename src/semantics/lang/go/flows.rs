//! Records where a Go value flows into a place that has a type, so that a delta can check that it has the methods of
//! an interface.
//!
//! Invariant: nothing here adds an expression unless the file is read for a delta.

use super::Reader;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Need, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    pub fn demand_fit(&mut self, value: ExprId, wanted: ExprId, node: Node) {
        if value != UNKNOWN && wanted != UNKNOWN {
            self.out.demand(Need::Fits { value, wanted }, node);
        }
    }

    /// Demands that each of the `arguments` of `call` fits its parameter.
    pub fn demand_arguments(&mut self, callee: ExprId, arguments: &[ExprId], call: Node) {
        if !self.out.is_checking() {
            return;
        }
        for (position, node) in children(call.field("arguments")).enumerate() {
            let Some(call_so_far) = self.out.partial_call(callee, &arguments[..position]) else { return };
            let wanted = self.out.expected(call_so_far);
            if node.kind() != "variadic_argument" {
                self.demand_fit(arguments[position], wanted, node);
            }
        }
    }

    /// Reads the body of a function whose result is like `returns`.
    pub fn function_body(&mut self, function: Node, returns: ExprId) {
        let outer = std::mem::replace(&mut self.returns, returns);
        self.visit_field(function, "body");
        self.returns = outer;
    }

    pub fn return_statement(&mut self, node: Node) {
        let results = children(node.first());
        let has_several = results.clone().nth(1).is_some();
        for (position, result) in results.enumerate() {
            let value = self.visit(result);
            if self.out.is_checking() {
                let wanted = if has_several { self.out.item(self.returns, position) } else { self.returns };
                self.demand_fit(value, wanted, result);
            }
        }
    }
}
