//! Reads calls and their arguments.
//!
//! Invariant: arguments are read from left to right, with a trailing lambda last. A lambda takes its parameter types
//! from the callee and the arguments before it.

use super::Reader;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    pub fn call_expression(&mut self, node: Node) -> ExprId {
        let Some(mut function) = node.first() else { return UNKNOWN };
        let Some(mut suffix) = node.child("call_suffix") else { return UNKNOWN };
        let trailing_lambda = suffix.child("annotated_lambda");
        // The grammar can read `f(a) { … }` as a call of the result of `f(a)`.
        if let Some(inner_suffix) = function.child("call_suffix")
            && suffix.child("value_arguments").is_none()
            && inner_suffix.child("annotated_lambda").is_none()
        {
            suffix = inner_suffix;
            function = function.first().unwrap_or(function);
        }

        let generic = self.path(function, Space::CALL);
        let callee = self.with_type_arguments(generic, suffix);
        let mut values = self.arguments(callee, suffix);
        if let Some(lambda) = trailing_lambda {
            values.push(self.argument(lambda, special::TRAILING, callee, &values));
        }
        let name = function.child("navigation_suffix").unwrap_or(function);
        self.out.refer_call(callee, values, name)
    }

    /// Reads the `: this(…)` or `: super(…)` of a secondary constructor.
    pub fn constructor_delegation(&mut self, node: Node) -> ExprId {
        let target = if node.has_token("super") { self.out.add(Expr::Super(self.class)) } else { self.this };
        let constructor = self.out.member(target, special::CONSTRUCTOR, Space::CALL);
        self.constructor_call(constructor, node, node)
    }

    /// Records a call with the arguments in `invocation`, on the line of `name`.
    pub fn constructor_call(&mut self, constructor: ExprId, invocation: Node, name: Node) -> ExprId {
        let values = self.arguments(constructor, invocation);
        self.out.refer_call(constructor, values, name)
    }

    /// Reads `key to value` as `key.to(value)`.
    pub fn infix_call(&mut self, node: Node) -> ExprId {
        let parts: Vec<Node> = node.children().collect();
        let [left, name, right] = parts[..] else { return self.visit_children(node) };
        let receiver = self.visit(left);
        let argument = self.visit(right);
        let callee = self.out.member(receiver, name.text(), Space::CALL);
        self.out.refer_call(callee, vec![argument], name)
    }

    /// Reads the arguments between the brackets that `holder` has among its children.
    fn arguments(&mut self, callee: ExprId, holder: Node) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(holder.child("value_arguments")) {
            let label = if argument.has_token("=") { argument.first().map_or("", Node::text) } else { "" };
            values.push(self.argument(argument, label, callee, &values));
        }
        values
    }

    /// Reads the argument that follows those in `earlier`. Its `label` is empty if it is passed by position.
    fn argument(&mut self, argument: Node, label: &str, callee: ExprId, earlier: &[ExprId]) -> ExprId {
        let value = match argument.children().last() {
            Some(lambda) if lambda.kind() == "lambda_literal" => {
                let call = self.out.labelled_call(callee, earlier, label);
                self.lambda(lambda, call)
            }
            Some(spread) if spread.kind() == "spread_expression" => {
                self.visit(spread);
                self.out.add(Expr::Spread)
            }
            expression => self.visit_optional(expression),
        };
        self.out.labelled(label, value)
    }
}
