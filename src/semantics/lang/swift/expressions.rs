//! Statements and expressions: their values, and the references in them.

use super::Reader;
use super::types::is_type;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "simple_identifier" | "navigation_expression" => {
                let value = self.path(node, Space::VALUE.and(Space::TYPE), UNKNOWN);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "self_expression" => self.this,
            "super_expression" => self.out.add(Expr::Super(self.class)),
            "nil_literal" => self.out.add(Expr::Null),
            "line_string_literal" | "multi_line_string_literal" => {
                self.visit_children(node);
                self.out.library("String", Vec::new())
            }
            "boolean_literal" => self.out.library("Bool", Vec::new()),
            "array_literal" => {
                let first = self.visit_all(node).into_iter().take(1).collect();
                self.out.library("Array", first)
            }
            "call_expression" | "constructor_expression" => self.call(node, UNKNOWN),
            // `.name` is a member of a type that only the context gives.
            "prefix_expression" if node.text().starts_with('.') => UNKNOWN,
            "postfix_expression" | "nil_coalescing_expression" => {
                let options = self.visit_all(node);
                self.out.first(&options)
            }
            "try_expression"
            | "await_expression"
            | "as_expression"
            | "ternary_expression"
            | "tuple_expression"
            | "control_transfer_statement" => self.visit_last(node),
            "statements" => self.scoped(|this| this.visit_last(node)),
            "lambda_literal" => self.closure(node, None),
            "guard_statement" => self.conditions(node),
            "if_statement" | "while_statement" => self.scoped(|this| this.conditions(node)),
            "for_statement" | "catch_block" => self.scoped(|this| {
                let collection = this.visit_field(node, "collection");
                let item = this.out.implicit_call(collection, "_each");
                this.out.bind("error", Space::VALUE, UNKNOWN);
                node.child("pattern").inspect(|&pattern| this.bind_pattern(pattern, item, Space::VALUE));
                this.visit_optional(node.child("where_clause"));
                this.visit_optional(node.child("statements"))
            }),
            "switch_statement" => {
                let subject = self.visit_field(node, "expr");
                for entry in node.children().filter(|part| part.kind() == "switch_entry") {
                    self.scoped(|this| {
                        for part in entry.children() {
                            match part.child("pattern").filter(|_| part.kind() == "switch_pattern") {
                                Some(pattern) => this.bind_pattern(pattern, subject, Space::VALUE),
                                None => _ = this.visit(part),
                            }
                        }
                    });
                }
                UNKNOWN
            }
            "value_argument_label" | "key_path_expression" | "directive" | "pattern" => UNKNOWN,
            _ if is_type(&node) => self.annotation(node),
            _ if self.declare(node) => UNKNOWN,
            _ => self.visit_children(node),
        }
    }
}

impl Reader<'_> {
    /// Reads a value whose type is known, so that `.init(…)` and `.make()` find it.
    pub fn expected(&mut self, node: Option<Node>, declared: ExprId) -> ExprId {
        match node {
            Some(call) if call.kind() == "call_expression" => self.call(call, declared),
            _ => self.visit_optional(node),
        }
    }

    /// Like [`Self::visit`], but the last name is left for the caller to refer to.
    fn path(&mut self, node: Node, space: Space, expected: ExprId) -> ExprId {
        let member = |name: &'_ str| if name == "init" { special::CONSTRUCTOR.to_owned() } else { name.to_owned() };
        match node.kind() {
            "simple_identifier" if node.text() == "Self" => self.out.type_of(self.this),
            "simple_identifier" => self.out.lookup(node.text(), space),
            "navigation_expression" => {
                // The grammar reads `a + b.c` as `(a + b).c`.
                let target = node.field("target").map(|target| self.last_operand(target));
                let base = self.visit_optional(target);
                let name = node.field("suffix").map_or("", |suffix| suffix.text_of("suffix"));
                if name == "self" { base } else { self.out.member(base, &member(name), space) }
            }
            "prefix_expression" if node.text().starts_with('.') => {
                self.out.member(expected, &member(node.text_of("target")), space)
            }
            _ => self.visit(node),
        }
    }

    /// Reads an operation up to its last operand, which a suffix after it really belongs to.
    fn last_operand<'t>(&mut self, node: Node<'t>) -> Node<'t> {
        let is_prefixed = node.kind() == "prefix_expression" && !node.text().starts_with('.');
        let is_operation =
            is_prefixed || node.field("rhs").or(node.field("if_nil")).or(node.field("if_false")).is_some();
        match node
            .children()
            .last()
            .filter(|_| is_operation || matches!(node.kind(), "try_expression" | "await_expression"))
        {
            Some(last) => {
                node.children().filter(|&operand| operand != last).for_each(|operand| _ = self.visit(operand));
                self.last_operand(last)
            }
            None => node,
        }
    }

    fn call(&mut self, node: Node, expected: ExprId) -> ExprId {
        let (Some(function), Some(suffix)) = (node.first(), node.children().last()) else { return UNKNOWN };
        let list = suffix.child("value_arguments");
        if list.is_some_and(|list| list.has_token("[")) {
            let container = self.visit(function);
            self.visit_optional(list);
            return self.out.implicit_call(container, "_item");
        }
        let function = self.last_operand(function);
        let (named, applied) = match function.kind() {
            "user_type" => self.class_named(function),
            _ => {
                let callee = self.path(function, Space::CALL, expected);
                (callee, callee)
            }
        };
        let mut values = Vec::new();
        for argument in children(list).chain(suffix.children().filter(|part| part.kind() == "lambda_literal")) {
            let is_trailing = argument.kind() == "lambda_literal";
            let label = if is_trailing { special::TRAILING } else { argument.text_of("name") };
            let value = match argument.field("value").filter(|_| !is_trailing).unwrap_or(argument) {
                closure if closure.kind() == "lambda_literal" => {
                    let call = self.out.labelled_call(applied, &values, label);
                    self.closure(closure, call)
                }
                value => self.visit(value),
            };
            values.push(self.out.labelled(label, value));
        }
        self.out.refer_call(named, values.clone(), function.field("suffix").unwrap_or(function));
        self.out.call(applied, values)
    }

    /// The clauses of `if`, `guard` or `while`, which the grammar leaves as one flat list.
    fn conditions(&mut self, node: Node) -> ExprId {
        let (mut name, mut is_case) = (None, false);
        for part in node.tokens() {
            match (part.kind(), part.text()) {
                _ if part.field_name() == "bound_identifier" => name = Some(part.text()),
                ("", "case") => is_case = true,
                ("", "=") => is_case = false,
                ("", "," | "{") | ("else", _) if !is_case => name = None,
                ("pattern", _) => self.bind_pattern(part, UNKNOWN, Space::VALUE),
                _ if is_case || part.kind().is_empty() || part.kind().ends_with("comment") => {}
                ("value_binding_pattern" | "type_annotation", _) => {}
                _ => {
                    let value = self.visit(part);
                    name.take().inspect(|name| self.out.bind(name, Space::VALUE, value));
                }
            }
        }
        UNKNOWN
    }
}
