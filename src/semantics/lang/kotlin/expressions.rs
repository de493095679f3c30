//! Works out the value of each statement and expression, and records the references in it. Calls are in `calls`.
//!
//! Invariant: a test such as `shape is Circle` narrows its variable only inside the branch that it guards.

use super::Reader;
use super::declarations::simple_name;
use super::types::written_type;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// A name in an expression can also be a class, as `Color` is in `Color.RED`.
const VALUE_OR_TYPE: Space = Space::VALUE.and(Space::TYPE);

/// What a test such as `shape is Circle` proves.
struct SmartCast<'t> {
    subject: Node<'t>,
    tested_type: Node<'t>,
}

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
            // The label of `this@Outer` is not followed.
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
            "constructor_delegation_call" => self.constructor_delegation(node),
            "infix_expression" => self.infix_call(node),
            "callable_reference" => self.callable_reference(node),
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
            "control_structure_body" | "anonymous_initializer" => self.scoped(|reader| reader.visit_last(node)),
            "if_expression" => self.if_expression(node),
            "when_expression" => self.scoped(|reader| reader.when_expression(node)),
            "for_statement" => self.scoped(|reader| reader.for_statement(node)),
            "catch_block" => self.scoped(|reader| {
                reader.bind_pattern(node, UNKNOWN);
                reader.visit_optional(node.child("statements"))
            }),
            "lambda_literal" | "anonymous_function" => self.lambda(node, None),
            "object_literal" => self.anonymous_class(node, "", UNKNOWN),
            "value_argument" => self.visit_optional(node.children().last()),
            "navigation_suffix" | "label" => UNKNOWN,
            kind if kind.ends_with("_type") => self.annotation(node),
            _ => {
                if !self.declare(node) {
                    self.visit_children(node);
                }
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    /// Works like [`Self::visit`], but looks up the last name in `space` and leaves it for the caller to refer to.
    pub fn path(&mut self, node: Node, space: Space) -> ExprId {
        match node.kind() {
            "simple_identifier" | "interpolated_identifier" => self.out.lookup(node.text().trim_matches('`'), space),
            "navigation_expression" => {
                let base = self.visit_optional(node.first());
                let Some(name) = node.child("navigation_suffix").and_then(Node::first) else { return UNKNOWN };
                self.out.member(base, name.text(), space)
            }
            _ => self.visit(node),
        }
    }

    /// Reads `::parse` or `Parser::parse`.
    fn callable_reference(&mut self, node: Node) -> ExprId {
        let name = simple_name(node);
        let function = match node.child("type_identifier") {
            Some(qualifier) => {
                let base = self.out.refer_name(EdgeKind::Type, qualifier, VALUE_OR_TYPE);
                self.out.member(base, name, Space::TERM)
            }
            None => self.out.lookup(name, Space::TERM),
        };
        self.out.refer(EdgeKind::Reference, function, node)
    }

    fn for_statement(&mut self, node: Node) -> ExprId {
        let iterable = self.visit_optional(node.children().nth(1));
        let element = self.out.implicit_call(iterable, "_item");
        if let Some(pattern) = node.first() {
            self.bind_pattern(pattern, element);
        }
        self.visit_optional(node.child("control_structure_body"))
    }

    fn if_expression(&mut self, node: Node) -> ExprId {
        self.visit_field(node, "condition");
        let cast = node.field("condition").and_then(cast_by_condition);
        let consequence = self.branch(node.field("consequence"), cast);
        let alternative = self.visit_field(node, "alternative");
        self.out.first(&[consequence, alternative])
    }

    fn when_expression(&mut self, node: Node) -> ExprId {
        let header = node.child("when_subject");
        let mut subject = children(header).last();
        let value = self.visit_optional(subject);
        // In `when (val shape = next())`, the entries test the new variable.
        if let Some(variable) = header.and_then(|header| header.child("variable_declaration")) {
            self.bind_pattern(variable, value);
            subject = variable.first().or(subject);
        }

        let mut results = Vec::new();
        for entry in node.children().filter(|part| part.kind() == "when_entry") {
            let conditions: Vec<Node> = entry.children().filter(|part| part.kind() == "when_condition").collect();
            for &condition in &conditions {
                self.visit(condition);
            }
            let cast = subject.and_then(|subject| cast_by_entry(subject, &conditions));
            results.push(self.branch(entry.child("control_structure_body"), cast));
        }
        self.out.first(&results)
    }

    /// Reads `body` in a scope of its own, where the subject of the cast has the tested type.
    fn branch(&mut self, body: Option<Node>, cast: Option<SmartCast>) -> ExprId {
        self.scoped(|reader| {
            if let Some(cast) = cast {
                let narrowed = reader.annotation(cast.tested_type);
                reader.out.bind(cast.subject.text(), Space::VALUE, narrowed);
            }
            reader.visit_optional(body)
        })
    }
}

/// Finds the cast in the condition `shape is Circle`, which may be one side of a `&&`.
fn cast_by_condition(condition: Node) -> Option<SmartCast> {
    let test = match condition.kind() {
        "conjunction_expression" => condition.child("check_expression").unwrap_or(condition),
        _ => condition,
    };
    cast_by_test(test.first()?, test)
}

/// Finds the cast in the entry `is Circle -> …` of a `when`. An entry with several conditions proves none of them.
fn cast_by_entry<'t>(subject: Node<'t>, conditions: &[Node<'t>]) -> Option<SmartCast<'t>> {
    let [condition] = conditions else { return None };
    cast_by_test(subject, condition.child("type_test")?)
}

/// Only `is` makes a cast, and not `!is` or `in`.
fn cast_by_test<'t>(subject: Node<'t>, test: Node<'t>) -> Option<SmartCast<'t>> {
    if !test.has_token("is") {
        return None;
    }
    Some(SmartCast { subject, tested_type: written_type(test)? })
}
