//! Reads method calls, which include `super` and any bare name that is no variable.
//!
//! Invariant: an argument that may not fill exactly one position, such as `size: 3`, `*rest` or `&block`, is recorded
//! as an unknown number of arguments.

use super::Reader;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    pub fn call(&mut self, node: Node) -> ExprId {
        let name = node.field("method").unwrap_or(node);
        let receiver = node.field("receiver");
        let may_be_directive = receiver.is_none_or(|receiver| receiver.text() == "RSpec");
        if may_be_directive && self.directive(node, name.text()) {
            return UNKNOWN;
        }

        // Every object has these methods, and their results follow from the receiver.
        match (receiver, name.text()) {
            (Some(receiver), "class") => {
                let instance = self.visit(receiver);
                return self.out.type_of(instance);
            }
            (Some(receiver), "dup" | "clone" | "freeze") => return self.visit(receiver),
            _ => {}
        }

        let callee = self.callee(receiver, name.text());
        let arguments = self.arguments(node);
        self.visit_field(node, "block");
        self.out.refer_call(callee, arguments, name)
    }

    /// What a call of the method `name` runs. For `new`, that is the class itself.
    fn callee(&mut self, receiver: Option<Node>, name: &str) -> ExprId {
        match (receiver, name) {
            (_, "super") => {
                let base = self.out.add(Expr::Super(self.place.class));
                self.out.member(base, &self.method_name, Space::CALL)
            }
            (Some(class), "new") => self.constant(class),
            (Some(receiver), _) => {
                let base = self.visit(receiver);
                self.out.member(base, name, Space::CALL)
            }
            (None, "new") if !self.in_instance => self.out.add(Expr::Symbol(self.place.class)),
            (None, _) if self.place.class == TOP_LEVEL || self.top_level_methods.contains(name) => {
                self.out.lookup(name, Space::CALL)
            }
            (None, _) => {
                let this = self.this();
                self.out.member(this, name, Space::CALL)
            }
        }
    }

    fn arguments(&mut self, call: Node) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(call.field("arguments")) {
            let value = self.visit(argument);
            let has_unknown_count = argument.kind() == "pair" || argument.kind().ends_with("_argument");
            values.push(if has_unknown_count { self.out.add(Expr::Spread) } else { value });
        }
        // A bare `super` passes on all the arguments of the current method.
        if call.kind() == "super" {
            values.push(self.out.add(Expr::Spread));
        }
        values
    }
}
