//! Statements and expressions: their values, and the references in them.

use super::{Reader, written_type};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

const VALUE_OR_TYPE: Space = Space::VALUE.and(Space::TYPE);

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "simple_identifier" | "interpolated_identifier" | "navigation_expression" => {
                let value = self.path(node, VALUE_OR_TYPE);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "this_expression" if node.first().is_some() => UNKNOWN,
            "this_expression" => self.this,
            "super_expression" => self.out.add(Expr::Super(self.class)),
            "null_literal" => self.out.add(Expr::Null),
            "string_literal" => {
                self.visit_children(node);
                self.out.library("String", Vec::new())
            }
            "integer_literal" => self.out.library("Int", Vec::new()),
            "long_literal" => self.out.library("Long", Vec::new()),
            "boolean_literal" => self.out.library("Boolean", Vec::new()),
            "call_expression" => self.call_expression(node),
            "constructor_delegation_call" => {
                let base = if node.has_token("super") { self.out.add(Expr::Super(self.class)) } else { self.this };
                let constructor = self.out.member(base, special::CONSTRUCTOR, Space::CALL);
                self.call(constructor, node, node)
            }
            "infix_expression" => {
                let [left, name, right] = node.children().collect::<Vec<_>>()[..] else {
                    return self.visit_children(node);
                };
                let (left, right) = (self.visit(left), self.visit(right));
                let callee = self.out.member(left, name.text(), Space::CALL);
                self.out.refer_call(callee, vec![right], name)
            }
            "callable_reference" => {
                let name = node.child("simple_identifier").map_or("", Node::text);
                let base =
                    node.child("type_identifier").map(|base| self.out.refer_name(EdgeKind::Type, base, VALUE_OR_TYPE));
                let function = base.map(|base| self.out.member(base, name, Space::TERM));
                let function = function.unwrap_or_else(|| self.out.lookup(name, Space::TERM));
                self.out.refer(EdgeKind::Reference, function, node)
            }
            "indexing_expression" => {
                let container = self.visit_all(node).first().copied().unwrap_or(UNKNOWN);
                self.out.implicit_call(container, "get")
            }
            "elvis_expression" => {
                let options = self.visit_all(node);
                self.out.first(&options)
            }
            "property_delegate" => {
                let delegate = self.visit_last(node);
                self.out.implicit_call(delegate, "getValue")
            }
            "parenthesized_expression" | "postfix_expression" | "as_expression" | "function_body" | "statements" => {
                self.visit_last(node)
            }
            "control_structure_body" | "anonymous_initializer" => self.scoped(|this| this.visit_last(node)),
            "if_expression" => {
                self.visit_field(node, "condition");
                let test = node.field("condition").map(|test| {
                    test.child("check_expression").filter(|_| test.kind() == "conjunction_expression").unwrap_or(test)
                });
                let test = test.filter(|test| test.has_token("is"));
                let then = self.visit_as(test.and_then(Node::first), test, node.field("consequence"));
                let options = [then, self.visit_field(node, "alternative")];
                self.out.first(&options)
            }
            "when_expression" => self.scoped(|this| this.when(node)),
            "for_statement" => self.scoped(|this| {
                let iterable = this.visit_optional(node.children().nth(1));
                let item = this.out.implicit_call(iterable, "_item");
                this.bind_pattern(node.first(), item);
                this.visit_optional(node.child("control_structure_body"))
            }),
            "catch_block" => self.scoped(|this| {
                this.bind_pattern(Some(node), UNKNOWN);
                this.visit_optional(node.child("statements"))
            }),
            "lambda_literal" | "anonymous_function" => self.lambda(node, None),
            "object_literal" => self.anonymous(node, "", UNKNOWN),
            "value_argument" => self.visit_optional(node.children().last()),
            "navigation_suffix" | "label" => UNKNOWN,
            kind if kind.ends_with("_type") => self.annotation(node),
            _ if self.declare(node) => UNKNOWN,
            _ => self.visit_children(node),
        }
    }
}

impl Reader<'_> {
    /// Like [`Self::visit`], but the last name is left for the caller to refer to.
    fn path(&mut self, node: Node, space: Space) -> ExprId {
        match (node.kind(), node.child("navigation_suffix").and_then(Node::first)) {
            ("simple_identifier" | "interpolated_identifier", _) => {
                self.out.lookup(node.text().trim_matches('`'), space)
            }
            ("navigation_expression", name) => {
                let base = self.visit_optional(node.first());
                name.map_or(UNKNOWN, |name| self.out.member(base, name.text(), space))
            }
            _ => self.visit(node),
        }
    }

    /// Reads `body` with the variable `name` as the type that `test` checks for.
    fn visit_as(&mut self, name: Option<Node>, test: Option<Node>, body: Option<Node>) -> ExprId {
        self.scoped(|this| {
            if let Some((name, class)) = name.zip(test.and_then(written_type)) {
                let value = this.annotation(class);
                this.out.bind(name.text(), Space::VALUE, value);
            }
            this.visit_optional(body)
        })
    }

    fn when(&mut self, node: Node) -> ExprId {
        let subject = node.child("when_subject");
        let (value, variable) =
            (children(subject).last(), subject.and_then(|subject| subject.child("variable_declaration")));
        let held = self.visit_optional(value);
        self.bind_pattern(variable, held);
        let mut results = Vec::new();
        for entry in node.children().filter(|part| part.kind() == "when_entry") {
            let conditions: Vec<Node> = entry.children().filter(|part| part.kind() == "when_condition").collect();
            conditions.iter().for_each(|&condition| _ = self.visit(condition));
            let test = conditions
                .first()
                .and_then(|only| only.child("type_test"))
                .filter(|t| conditions.len() == 1 && t.has_token("is"));
            results.push(self.visit_as(
                variable.and_then(Node::first).or(value),
                test,
                entry.child("control_structure_body"),
            ));
        }
        self.out.first(&results)
    }

    fn call_expression(&mut self, node: Node) -> ExprId {
        let (Some(mut function), Some(suffix)) = (node.first(), node.child("call_suffix")) else { return UNKNOWN };
        // The grammar can read `f(a) { … }` as a call of the result of `f(a)`.
        let inner = function
            .child("call_suffix")
            .filter(|inner| suffix.child("value_arguments").is_none() && inner.child("annotated_lambda").is_none());
        if inner.is_some() {
            function = function.first().unwrap_or(function);
        }
        let named = self.path(function, Space::CALL);
        let applied = self.applied(named, inner.unwrap_or(suffix));
        let name = function.child("navigation_suffix").unwrap_or(function);
        self.call_with(applied, inner.unwrap_or(suffix), suffix.child("annotated_lambda"), name)
    }

    /// `node` holds the arguments.
    pub fn call(&mut self, callee: ExprId, node: Node, name: Node) -> ExprId {
        self.call_with(callee, node, None, name)
    }

    fn call_with(&mut self, callee: ExprId, node: Node, trailing: Option<Node>, name: Node) -> ExprId {
        let mut values = Vec::new();
        for argument in children(node.child("value_arguments")).chain(trailing) {
            let label = match argument.first() {
                _ if Some(argument) == trailing => special::TRAILING,
                Some(label) if argument.has_token("=") => label.text(),
                _ => "",
            };
            let value = match argument.children().last() {
                Some(lambda) if lambda.kind() == "lambda_literal" => {
                    let call = self.out.labelled_call(callee, &values, label);
                    self.lambda(lambda, call)
                }
                Some(spread) if spread.kind() == "spread_expression" => {
                    self.visit(spread);
                    self.out.add(Expr::Spread)
                }
                value => self.visit_optional(value),
            };
            values.push(self.out.labelled(label, value));
        }
        self.out.refer_call(callee, values, name)
    }
}
