//! Reads C#'s calls, their arguments, and lambdas.
//!
//! Invariant: a `ref` or `out` argument is wrapped in the same library type as such a parameter, so that it chooses
//! among overloads like any other type.

use std::mem;

use super::creation::takes_target_type;
use super::expressions::last_operand;
use super::{Reader, Returns, has_modifier, implicit};
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::frameworks::reading::{self, ReadCall};
use crate::semantics::lang::Walk;

/// Keeps the work linear for a call with thousands of `out` arguments.
const MAX_ARGUMENTS_BEFORE_OUT: usize = 16;

impl Reader<'_> {
    pub fn invocation(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return UNKNOWN };
        if function.text() == "nameof" {
            self.visit_field(node, "arguments");
            return self.string;
        }
        let callee = self.path(function, Space::CALL).applied;
        let name = function.field("name").unwrap_or(function);
        let receiver = self.last_receiver;
        let values = self.arguments(callee, node.field("arguments"));
        let result = self.out.refer_call(callee, values.clone(), name);
        let arguments: Vec<Node> = children(node.field("arguments")).collect();
        let read = ReadCall {
            node,
            name: name.first().unwrap_or(name).text(),
            receiver,
            arguments: &arguments,
            values: &values,
        };
        if let Some(known) = reading::call(self, &read) {
            return known;
        }
        // These results are known whatever the library stub says of the receiver.
        match name.text() {
            "ToString" => self.string,
            "Parse" if let Some(primitive) = function.child("predefined_type") => self.annotation(primitive),
            "GetType" if node.text_of("arguments") == "()" => self.out.library("Type", Vec::new()),
            _ => result,
        }
    }

    /// Reports a call such as `: base(…)` or `: this(…)`, on the line of `site`.
    pub fn call_constructor(&mut self, keyword: &str, argument_list: Option<Node>, site: Node) -> ExprId {
        let instance = self.keyword_value(keyword);
        let class = self.out.type_of(instance);
        self.labels_of_fields(class, argument_list);
        let constructor = self.out.member(instance, special::CONSTRUCTOR, Space::CALL);
        self.call(constructor, argument_list, site)
    }

    /// Records each named argument of a constructor as a use of the record's property that it may set.
    pub fn labels_of_fields(&mut self, class: ExprId, argument_list: Option<Node>) {
        for label in children(argument_list).filter_map(|argument| argument.field("name")) {
            self.out.refer_label(class, label);
        }
    }

    /// Reads the arguments, and reports a call on the line of `site`.
    pub fn call(&mut self, callee: ExprId, argument_list: Option<Node>, site: Node) -> ExprId {
        let values = self.arguments(callee, argument_list);
        self.out.refer_call(callee, values, site)
    }

    fn arguments(&mut self, callee: ExprId, argument_list: Option<Node>) -> Vec<ExprId> {
        let mut values = Vec::new();
        for argument in children(argument_list).filter(|part| part.kind() == "argument") {
            let value = self.argument(argument, callee, &values);
            values.push(self.out.labelled(argument.text_of("name"), value));
        }
        values
    }

    fn argument(&mut self, argument: Node, callee: ExprId, earlier: &[ExprId]) -> ExprId {
        let Some(expression) = last_operand(argument) else { return UNKNOWN };
        let label = argument.text_of("name");
        if argument.has_token("ref") || argument.has_token("out") {
            let variable = if expression.kind() == "declaration_expression" {
                let passed = self.passed_out(callee, earlier, label);
                self.bind_declared(expression, passed);
                // The type of an `out var` follows from the overload, and so cannot help to choose it.
                match expression.field("type") {
                    Some(written) if written.kind() != "implicit_type" => self.annotation(written),
                    _ => self.out.add(Expr::Null),
                }
            } else {
                self.write(expression)
            };
            return self.by_reference(variable);
        }
        if !takes_target_type(expression) {
            return self.visit(expression);
        }
        let call_so_far = self.out.labelled_call(callee, earlier, label);
        let expected = call_so_far.map_or(UNKNOWN, |call| self.out.expected(call));
        if expression.kind() == "lambda_expression" {
            return self.lambda(expression, call_so_far, expected);
        }
        self.visit_as(expression, expected)
    }

    /// What `callee` puts in the `out var` that follows the `earlier` arguments.
    fn passed_out(&mut self, callee: ExprId, earlier: &[ExprId], label: &str) -> ExprId {
        if earlier.len() >= MAX_ARGUMENTS_BEFORE_OUT {
            return UNKNOWN;
        }
        let variable = self.by_reference(UNKNOWN);
        let last = self.out.labelled(label, variable);
        let call_so_far = self.out.call(callee, [earlier, &[last]].concat());
        let expected = self.out.expected(call_so_far);
        self.out.implicit_call(expected, implicit::ITEM)
    }

    pub fn by_reference(&mut self, variable: ExprId) -> ExprId {
        self.out.library("_Reference`1", vec![variable])
    }

    /// Reads a lambda of the delegate type `expected`. `call` is the call that it is passed to, which types the
    /// parameters that write no type.
    pub fn lambda(&mut self, node: Node, call: Option<ExprId>, expected: ExprId) -> ExprId {
        let outer_scope = self.out.enter();
        let mut params = Vec::new();
        for (position, param) in lambda_parameters(node).enumerate() {
            self.attributes(param);
            let declared = self.annotation_of(param);
            let passed = self.out.callback_param(call, position);
            let value = self.out.first(&[declared, passed]);
            self.out.bind(param.field("name").unwrap_or(param).text(), Space::TERM, value);
            params.push(declared);
        }
        let declared = self.annotation_of(node);
        let of_delegate = self.out.call(expected, Vec::new());
        let expected_result = self.out.first(&[declared, of_delegate]);
        let result = self.body(node, last_operand(node), expected_result);
        let returns = if has_modifier(node, "async") { self.out.library("Task`1", vec![result]) } else { result };
        self.out.leave(outer_scope);
        self.out.function(params, returns)
    }

    /// Reads the `body` of a function whose result has the type `declared`, and gives the value that it returns.
    pub fn body(&mut self, function: Node, body: Option<Node>, declared: ExprId) -> ExprId {
        let Some(body) = body else { return UNKNOWN };
        let is_async = has_modifier(function, "async");
        let expected = if is_async { self.out.implicit_call(declared, implicit::RESULT) } else { declared };
        let outer = mem::replace(&mut self.returns, Returns { expected, declared, has_value: false });
        self.out.begin_returns();
        let value = self.visit_as(body, expected);
        let returned = self.out.end_returns();
        let has_value = mem::replace(&mut self.returns, outer).has_value;

        if body.kind() != "block" {
            return value;
        }
        // A block that only throws can stand for a function with any result.
        let throws = body.children().last().is_some_and(|last| last.kind() == "throw_statement");
        if has_value || throws { returned } else { self.out.library("void", Vec::new()) }
    }

    /// Reads `return …;` or `yield return …;`.
    pub fn return_statement(&mut self, node: Node) -> ExprId {
        let Some(operand) = last_operand(node).filter(|operand| !matches!(operand.text(), "return" | "break")) else {
            return UNKNOWN;
        };
        let expected = match node.kind() {
            "yield_statement" => self.out.implicit_call(self.returns.declared, implicit::EACH),
            _ => self.returns.expected,
        };
        let value = self.visit_as(operand, expected);
        self.out.returned(value);
        self.returns.has_value = true;
        UNKNOWN
    }
}

/// The parameter of `x => …`, or those of `(x, y) => …`.
fn lambda_parameters(lambda: Node) -> impl Iterator<Item = Node> {
    let without_brackets = lambda.child("implicit_parameter");
    let in_brackets = children(lambda.child("parameter_list")).filter(|param| param.kind() == "parameter");
    without_brackets.into_iter().chain(in_brackets)
}
