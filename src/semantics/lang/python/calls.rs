//! Reads Python's calls and their arguments.
//!
//! Invariant: whatever else a call is taken to mean, such as a lookup by name or a query, the call itself is recorded
//! too. Only the calls that speak of nothing but types are not.

use super::keys::may_have_keys;
use super::reflection::Call;
use super::{Reader, last_name, unions};
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Shape, Space, UNKNOWN};
use crate::semantics::frameworks::reading::{self, ReadCall};
use crate::semantics::lang::Walk;

fn keyword_of(argument: Node) -> Option<Node> {
    if argument.kind() == "keyword_argument" { argument.field("name") } else { None }
}

impl Reader<'_> {
    pub fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return self.visit_children(node) };
        let Some(list) = node.field("arguments") else { return self.visit_children(node) };
        // In `sum(x for x in items)`, the generator takes the place of the list.
        let arguments: Vec<Node> = if list.kind() == "argument_list" { list.children().collect() } else { vec![list] };
        if let Some(value) = self.typing_call(function, &arguments) {
            return value;
        }

        let method = function.field("attribute");
        let receiver = self.visit_field(function, "object");
        let callee = match method {
            Some(method) => self.out.member(receiver, method.text(), Space::ANY),
            None => self.path(function),
        };
        let mut values = Vec::new();
        for &argument in &arguments {
            if let Some(keyword) = keyword_of(argument) {
                self.out.refer_keyword(callee, keyword);
            }
            let value = self.argument(callee, &values, argument);
            values.push(value);
        }

        self.demand_protocols(callee, &values, &arguments);
        let call = Call { function, receiver, arguments: &arguments, values: &values };
        let looked_up = self.reflective_call(&call);
        let read_call = ReadCall { node, name: last_name(function), receiver, arguments: &arguments, values: &values };
        let known_result = reading::call(self, &read_call);
        let result = self.out.refer_call(callee, values, method.unwrap_or(function));
        self.out.demand_shape(Shape::Makes { call: result }, node);
        unions::demand_exhaustion(self.out, node);
        if let Some(method) = method {
            self.member_of_unknown_module(function, method);
        }
        let result = known_result.unwrap_or(result);
        looked_up.map_or(result, |member| self.out.union(vec![member, result]))
    }

    /// Reads the argument of `callee` that follows the `earlier` ones.
    fn argument(&mut self, callee: ExprId, earlier: &[ExprId], argument: Node) -> ExprId {
        let keyword = keyword_of(argument);
        let label = keyword.map_or("", Node::text);
        let mut node = argument;
        if let Some(keyword) = keyword {
            node = argument.field("value").unwrap_or(keyword);
        }

        let value = if node.kind() == "lambda" {
            let call_so_far = self.out.labelled_call(callee, earlier, label);
            self.lambda(node, call_so_far)
        } else if may_have_keys(node) {
            let expected = self.expected_argument(callee, earlier, label);
            self.visit_as(node, expected)
        } else {
            self.visit(node)
        };
        self.out.labelled(label, value)
    }

    /// What `callee` takes after the `earlier` arguments. A class without a constructor takes its fields.
    fn expected_argument(&mut self, callee: ExprId, earlier: &[ExprId], label: &str) -> ExprId {
        let call_so_far = self.out.labelled_call(callee, earlier, label);
        let parameter = call_so_far.map_or(UNKNOWN, |call| self.out.expected(call));
        let instance = self.out.add(Expr::Built(callee));
        let field = if label.is_empty() { UNKNOWN } else { self.out.member(instance, label, Space::ANY) };
        self.out.first(&[parameter, field])
    }

    /// Reads the calls that only speak of types: `super()`, `cast(T, value)` and `type(value)`. For any other call,
    /// it reads nothing and returns `None`.
    fn typing_call(&mut self, function: Node, arguments: &[Node]) -> Option<ExprId> {
        match (function.text(), arguments) {
            ("super", _) => {
                let class = self.class?;
                for &argument in arguments {
                    self.visit(argument);
                }
                Some(self.out.add(Expr::Super(class)))
            }
            ("cast" | "t.cast" | "typing.cast", &[class, value]) => {
                let asserted = self.annotation(class);
                let actual = self.visit_as(value, asserted);
                Some(self.out.first(&[asserted, actual]))
            }
            ("type", &[value]) => {
                let instance = self.visit(value);
                Some(self.out.type_of(instance))
            }
            _ => None,
        }
    }
}
