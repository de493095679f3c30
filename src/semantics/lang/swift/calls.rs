//! Reads Swift's dotted names, calls and subscripts.
//!
//! Invariant: `.name` and the brackets of a call apply to the operand just before them, although the
//! grammar reads `a + b.c()` as `(a + b).c()`.

use super::types::Named;
use super::{Reader, implicit};
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// Whether this is `.name`, a member of a type that only the context gives.
pub fn is_implicit_member(node: Node) -> bool {
    node.kind() == "prefix_expression" && node.text().starts_with('.')
}

/// Whether a node is an operator or keyword with an operand at its end, as `-a`, `a ?? b` and `try a` are.
fn ends_with_operand(node: Node) -> bool {
    match node.kind() {
        "try_expression" | "await_expression" => true,
        "prefix_expression" if !is_implicit_member(node) => true,
        _ => ["rhs", "if_nil", "if_false"].iter().any(|field| node.field(field).is_some()),
    }
}

/// The name that a member is bound under.
fn bound_name(member: &str) -> &str {
    if member == "init" { special::CONSTRUCTOR } else { member }
}

impl Reader<'_> {
    /// Reads a value whose type is known, so that `.init(…)` and `.make()` find it.
    pub fn visit_expecting(&mut self, node: Option<Node>, expected: ExprId) -> ExprId {
        match node {
            Some(call) if call.kind() == "call_expression" => self.call(call, expected),
            _ => self.visit_optional(node),
        }
    }

    /// Like [`Walk::visit`], but the last name is looked up in `space` and left for the caller to refer to.
    pub fn path(&mut self, node: Node, space: Space, expected: ExprId) -> ExprId {
        if is_implicit_member(node) {
            return self.out.member(expected, bound_name(node.text_of("target")), space);
        }
        match node.kind() {
            "simple_identifier" if node.text() == "Self" => self.out.type_of(self.enclosing.this),
            "simple_identifier" => self.out.lookup(node.text(), space),
            "navigation_expression" => self.member_access(node, space),
            _ => self.visit(node),
        }
    }

    /// Reads `a.b`. `Type.self` is the type itself.
    fn member_access(&mut self, node: Node, space: Space) -> ExprId {
        let operand = node.field("target").map(|target| self.visit_up_to_last_operand(target));
        let base = self.visit_optional(operand);
        let name = node.field("suffix").map_or("", |suffix| suffix.text_of("suffix"));
        if name == "self" { base } else { self.out.member(base, bound_name(name), space) }
    }

    /// Reads an operation up to its last operand, and gives that unread. A suffix after the operation belongs to it.
    fn visit_up_to_last_operand<'t>(&mut self, node: Node<'t>) -> Node<'t> {
        if !ends_with_operand(node) {
            return node;
        }
        let Some(last) = node.children().last() else { return node };
        for operand in node.children().filter(|&operand| operand != last) {
            self.visit(operand);
        }
        self.visit_up_to_last_operand(last)
    }

    /// Reads a call, or a subscript, which the grammar takes for one. `expected` is the result's type, if known.
    pub fn call(&mut self, node: Node, expected: ExprId) -> ExprId {
        let Some(function) = node.first() else { return UNKNOWN };
        let Some(suffix) = node.children().last() else { return UNKNOWN };
        if let Some(indices) = suffix.child("value_arguments")
            && indices.has_token("[")
        {
            let container = self.visit(function);
            self.visit(indices);
            return self.out.implicit_call(container, implicit::ITEM);
        }

        let function = self.visit_up_to_last_operand(function);
        let callee = self.callee(function, expected);
        let arguments = self.arguments(callee.applied, suffix);
        let name = function.field("suffix").unwrap_or(function);
        self.out.refer_call(callee.target, arguments.clone(), name);
        self.out.call(callee.applied, arguments)
    }

    fn callee(&mut self, function: Node, expected: ExprId) -> Named {
        if function.kind() == "user_type" {
            return self.class_named(function);
        }
        let target = self.path(function, Space::CALL, expected);
        Named { target, applied: target }
    }

    /// Reads the arguments in a call's brackets, and then the closures that trail them.
    fn arguments(&mut self, callee: ExprId, suffix: Node) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(suffix.child("value_arguments")) {
            let expression = argument.field("value").unwrap_or(argument);
            values.push(self.argument(callee, &values, argument.text_of("name"), expression));
        }
        for closure in suffix.children().filter(|part| part.kind() == "lambda_literal") {
            values.push(self.argument(callee, &values, special::TRAILING, closure));
        }
        values
    }

    /// `earlier` holds the arguments before this one, which help to type a closure's parameters.
    fn argument(&mut self, callee: ExprId, earlier: &[ExprId], label: &str, expression: Node) -> ExprId {
        let value = if expression.kind() == "lambda_literal" {
            let call_so_far = self.out.labelled_call(callee, earlier, label);
            self.closure(expression, call_so_far)
        } else {
            self.visit(expression)
        };
        self.out.labelled(label, value)
    }
}
