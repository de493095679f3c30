//! Reads calls and their arguments.
//!
//! Invariant: arguments are read from left to right, with a trailing lambda last. A lambda takes its parameter types
//! from the callee and the arguments before it.

use super::Reader;
use super::declarations::plain_name;
use super::expressions::last_name;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, starts_upper};

struct Callee {
    callee: ExprId,
    /// The instance whose properties the call's named arguments set, if it makes one.
    built: Option<ExprId>,
}

/// Whether a call is `require(condition)` or `check(condition)`, which return only if the condition holds.
fn is_assertion(function: Node, suffix: Node) -> bool {
    let mut arguments = children(suffix.child("value_arguments"));
    matches!(function.text(), "require" | "check")
        && arguments.next().is_some_and(|first| !first.has_token("=") && first.text().contains("is "))
        && arguments.next().is_none()
}

fn is_spread(argument: Node) -> bool {
    argument.has_token("*") || argument.child("spread_expression").is_some()
}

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

        let name = last_name(function).unwrap_or(function);
        let Callee { callee, built } = self.callee(function, suffix);
        let mut values = match suffix.child("value_arguments").and_then(Node::first).and_then(Node::first) {
            Some(condition) if is_assertion(function, suffix) => vec![self.assertion(condition)],
            _ => self.arguments(callee, suffix, built),
        };
        if let Some(lambda) = trailing_lambda {
            values.push(self.argument(lambda, special::TRAILING, callee, &values));
        }
        let result = self.out.refer_call(callee, values, name);
        // Every type has this method, whatever the library stub says of the receiver.
        if name.text() == "toString" { self.out.library("String", Vec::new()) } else { result }
    }

    /// Reads what stands before a call's brackets, with the type arguments in `suffix`.
    fn callee(&mut self, function: Node, suffix: Node) -> Callee {
        let is_bare = function.kind() == "simple_identifier";
        let name = if is_bare { Some(function) } else { last_name(function) }.map_or("", plain_name);
        // The named arguments of a data class's `copy` are its properties.
        if name == "copy" && !is_bare {
            let original = self.visit_optional(function.first());
            return Callee { callee: self.out.member(original, name, Space::CALL), built: Some(original) };
        }
        let generic = self.path(function, Space::CALL);
        let callee = self.with_type_arguments(generic, suffix);
        if is_bare && let Some(variable) = self.local_variable(function) {
            return Callee { callee: self.out.add(Expr::FirstFunction([variable, callee].into())), built: None };
        }
        let built = match name {
            "copy" => Some(self.this),
            _ if starts_upper(name) => Some(self.out.add(Expr::Built(generic))),
            _ => None,
        };
        Callee { callee, built }
    }

    /// The value of the local variable or the constructor's parameter that `name` spells, if there is one.
    fn local_variable(&mut self, name: Node) -> Option<ExprId> {
        if self.out.local(plain_name(name)).is_some() {
            return Some(self.out.lookup(plain_name(name), Space::VALUE));
        }
        self.constructor_parameter(name)
    }

    /// Reads the `: this(…)` or `: super(…)` of a secondary constructor.
    pub fn constructor_delegation(&mut self, node: Node) -> ExprId {
        let target = if node.has_token("super") { self.out.add(Expr::Super(self.class)) } else { self.this };
        let constructor = self.out.member(target, special::CONSTRUCTOR, Space::CALL);
        self.constructor_call(constructor, target, node)
    }

    /// Records a call with the arguments in `invocation`, which makes `instance`.
    pub fn constructor_call(&mut self, constructor: ExprId, instance: ExprId, invocation: Node) -> ExprId {
        let values = self.arguments(constructor, invocation, Some(instance));
        self.out.refer_call(constructor, values, invocation)
    }

    /// Reads `key to value` as `key.to(value)`.
    pub fn infix_call(&mut self, node: Node) -> ExprId {
        let parts: Vec<Node> = node.children().collect();
        let [left, name, right] = parts[..] else { return self.visit_children(node) };
        let receiver = self.visit(left);
        let argument = self.visit(right);
        let callee = self.out.member(receiver, plain_name(name), Space::CALL);
        self.out.refer_call(callee, vec![argument], name)
    }

    /// Reads the arguments between the brackets that `holder` has among its children. Those that are named set the
    /// properties of `built`.
    pub fn arguments(&mut self, callee: ExprId, holder: Node, built: Option<ExprId>) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(holder.child("value_arguments")) {
            let label = if argument.has_token("=") { argument.child("simple_identifier") } else { None };
            if let Some(label) = label
                && let Some(built) = built
            {
                let property = self.out.member(built, plain_name(label), Space::VALUE);
                self.out.refer(EdgeKind::Construct, property, label);
            }
            let value = self.argument(argument, label.map_or("", plain_name), callee, &values);
            if label.is_none() && is_spread(argument) {
                // One item stands for those of `*items`, so that their type helps to choose among overloads.
                values.push(self.out.implicit_call(value, "_item"));
                values.push(self.out.add(Expr::Spread));
            } else {
                values.push(value);
            }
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
            Some(spread) if spread.kind() == "spread_expression" => self.visit_last(spread),
            expression => self.visit_optional(expression),
        };
        self.out.labelled(label, value)
    }
}
