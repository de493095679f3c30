//! Works out the value of each expression, and sends each statement to its reader.
//!
//! Invariant: visiting the first node of an expression or a type reads all of it, so visiting its other nodes does
//! nothing.

use super::calls::{Use, arguments_in};
use super::chains::{is_suffix, misread_call};
use super::types::{starts_type, type_in};
use super::{Reader, after};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            _ if starts_type(&node) => self.annotation(Some(node)),
            "type_identifier" | "type_arguments" | "label" | "break_statement" | "continue_statement" => UNKNOWN,
            _ if is_suffix(&node) || self.statement(node) => UNKNOWN,
            _ => self.chain(node, Use::Read),
        }
    }
}

impl Reader<'_> {
    /// The value of one node, without the members and calls after it.
    pub fn operand(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "this" => self.enclosing.this,
            "super" => self.out.add(Expr::Super(self.enclosing.class)),
            "null_literal" => self.out.add(Expr::Null),
            "function_expression" => self.lambda(node, None),
            "new_expression" | "const_object_expression" | "constructor_invocation" => self.creation(node),
            "constructor_tearoff" => {
                let instance = self.annotation(type_in(node));
                self.out.function(Vec::new(), instance)
            }
            "assignment_expression" | "assignment_expression_without_cascade" => self.assignment(node),
            // An assignable expression outside an assignment is the operand of `++` or `--`.
            "assignable_expression" => node.first().map_or(UNKNOWN, |head| self.chain(head, Use::Update)),
            "parenthesized_expression" | "postfix_expression" | "unary_expression" | "spread_element" => {
                let values = self.visit_all(node);
                self.out.first(&values)
            }
            "await_expression" => {
                let future = self.visit_optional(node.first());
                self.awaited(future)
            }
            "type_cast_expression" => {
                self.visit_optional(node.first());
                self.annotation(node.child("type_cast").and_then(type_in))
            }
            "if_null_expression" => {
                let options = self.visit_all(node);
                self.out.first(&options)
            }
            "conditional_expression" | "if_element" => self.branches(node),
            "switch_expression" => self.switch(node, node),
            "for_element" => self.for_loop(node),
            "logical_and_expression" | "logical_or_expression" => self.logical(node),
            "relational_expression" if misread_call(node).is_some() => {
                self.visit_optional(node.first().and_then(Node::first))
            }
            "additive_expression"
            | "multiplicative_expression"
            | "bitwise_and_expression"
            | "bitwise_or_expression" => self.arithmetic(node),
            "list_literal" | "set_or_map_literal" => self.collection(node),
            "record_literal" => {
                let fields = arguments_in(node).map(|field| self.visit(field.value)).collect();
                self.out.tuple(fields)
            }
            "annotation" => self.annotation_use(node),
            "symbol_literal" => UNKNOWN,
            kind => {
                self.visit_children(node);
                type_of_result(kind).map_or(UNKNOWN, |class| self.out.library(class, Vec::new()))
            }
        }
    }

    /// The value of `await value`, which is the value itself if that is no future.
    pub fn awaited(&mut self, value: ExprId) -> ExprId {
        let result = self.out.implicit_call(value, "_await");
        self.out.first(&[result, value])
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let head = node.field("left").and_then(Node::first);
        let target = head.map_or(UNKNOWN, |head| self.chain(head, Use::of_operator(node.text_of("operator"))));
        self.visit_as(node.field("right"), target)
    }

    /// The value of `a + b` is the result of the operator of `a`. The language makes that call, so it is no edge.
    fn arithmetic(&mut self, node: Node) -> ExprId {
        let mut value = self.visit_optional(node.first());
        for operator in node.tokens().filter(|part| part.kind().is_empty() || part.kind().ends_with("_operator")) {
            let right = self.visit_optional(after(operator).next());
            let method = self.out.member(value, operator.text(), Space::CALL);
            value = self.out.call(method, vec![right]);
        }
        value
    }

    /// A list, set or map has the types that are written for it, or else those of its elements.
    fn collection(&mut self, node: Node) -> ExprId {
        let mut types = self.type_arguments(node.child("type_arguments"));
        let (mut keys, mut elements) = (Vec::new(), Vec::new());
        for element in node.children() {
            match element.kind() {
                "pair" => {
                    keys.push(self.visit_field(element, "key"));
                    elements.push(self.visit_field(element, "value"));
                }
                "spread_element" => {
                    let spread = self.visit(element);
                    elements.push(self.out.implicit_call(spread, "_item"));
                }
                _ => elements.push(self.visit(element)),
            }
        }
        if types.is_empty() {
            if !keys.is_empty() {
                types.push(self.out.union(keys));
            }
            types.push(self.out.union(elements));
        }
        let class = match (node.kind(), types.len()) {
            ("list_literal", _) => "List",
            (_, 1) => "Set",
            _ => "Map",
        };
        self.out.library(class, types)
    }

    /// Reads `@override` or `@Route(path: '/')`.
    fn annotation_use(&mut self, node: Node) -> ExprId {
        let named = self.out.dotted(node.text_of("name"), Space::TERM.and(Space::TYPE));
        match node.child("arguments") {
            Some(list) => {
                let values = self.arguments(named, list, Some(named));
                self.out.refer_call(named, values, node)
            }
            None => self.out.refer(EdgeKind::Reference, named, node),
        }
    }
}

fn type_of_result(kind: &str) -> Option<&'static str> {
    match kind {
        "string_literal" => Some("String"),
        "decimal_integer_literal" | "hex_integer_literal" => Some("int"),
        "decimal_floating_point_literal" => Some("double"),
        "true" | "false" | "equality_expression" | "relational_expression" | "type_test_expression" => Some("bool"),
        _ => None,
    }
}
