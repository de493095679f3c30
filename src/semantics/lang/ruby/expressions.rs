//! Expressions: their values, and the references in them.

use super::{Place, Reader};
use crate::base::kinds::{EdgeKind, Visibility};
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, TOP_LEVEL, UNKNOWN};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" if self.out.has_variable(node.text()) => self.out.lookup(node.text(), Space::VALUE),
            "identifier" | "call" | "super" => self.call(node),
            "constant" | "scope_resolution" => {
                let value = self.constant(node);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "self" => self.this(),
            "nil" => self.out.add(Expr::Null),
            "instance_variable" => {
                let this = self.this();
                self.out.member(this, node.text(), Space::VALUE)
            }
            "string" | "array" | "hash" | "integer" | "simple_symbol" | "regex" => {
                self.visit_children(node);
                self.out.library(node.kind(), Vec::new())
            }
            "assignment" | "operator_assignment" => self.assignment(node),
            "body_statement"
            | "parenthesized_statements"
            | "begin"
            | "then"
            | "else"
            | "block_body"
            | "argument_list" => {
                let values = node.children().map(|child| (child.kind(), self.visit(child)));
                values
                    .filter(|(kind, _)| !matches!(*kind, "rescue" | "ensure"))
                    .last()
                    .map_or(UNKNOWN, |(_, value)| value)
            }
            "if" | "unless" | "elsif" | "conditional" => {
                let branches = self.visit_all(node).into_iter().skip(1).collect();
                self.out.union(branches)
            }
            "binary" => {
                let operands = self.visit_all(node);
                if node.text_of("operator") == "||" { self.out.union(operands) } else { UNKNOWN }
            }
            "if_modifier" | "unless_modifier" => {
                self.visit_field(node, "condition");
                self.visit_field(node, "body")
            }
            "return" => {
                let value = self.visit_last(node);
                self.out.returned(value);
                UNKNOWN
            }
            "block" | "do_block" | "lambda" => self.scoped(|this| this.visit_children(node)),
            _ => {
                self.statement(node);
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    fn statement(&mut self, node: Node) {
        match node.kind() {
            "class" | "module" => self.class(node),
            "singleton_class" => {
                self.body(node, Place { is_singleton: true, visibility: Visibility::Public, ..self.place })
            }
            "method" | "singleton_method" => self.method(node),
            "alias" => {
                self.alias(node.text_of("name").trim_start_matches(':'), node.text_of("alias").trim_start_matches(':'))
            }
            "block_parameters" | "lambda_parameters" | "exception_variable" | "left_assignment_list" => {
                self.bind_all(node)
            }
            "for" | "in_clause" => {
                node.field("pattern").inspect(|&pattern| self.bind_all(pattern));
                self.visit_children(node);
            }
            _ => _ = self.visit_children(node),
        }
    }

    fn bind_all(&mut self, pattern: Node) {
        let names = pattern.descendants().chain([pattern]).filter(|part| part.kind() == "identifier");
        names
            .filter(|name| name.field_name() != "method")
            .for_each(|name| self.out.bind(name.text(), Space::VALUE, UNKNOWN));
    }

    fn this(&mut self) -> ExprId {
        if self.place.class == TOP_LEVEL {
            return UNKNOWN;
        }
        let instance = self.out.receiver(self.place.class);
        if self.in_instance { instance } else { self.out.type_of(instance) }
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let Some(left) = node.field("left") else { return UNKNOWN };
        if left.kind() == "constant" && self.out.namespace().is_some() {
            self.constant_definition(node, left);
            return UNKNOWN;
        }
        let value = self.visit_field(node, "right");
        let replaces = matches!(node.text_of("operator"), "" | "||=");
        match left.kind() {
            "identifier" if replaces => self.out.bind(left.text(), Space::VALUE, value),
            "instance_variable" if replaces => {
                self.out.add_member(self.place.class, left.text(), Space::VALUE, value, Reach::Both)
            }
            "call" => {
                let receiver = self.visit_field(left, "receiver");
                let writer = self.out.member(receiver, &format!("{}=", left.text_of("method")), Space::CALL);
                self.out.refer_call(writer, vec![value], left);
            }
            _ => _ = self.visit(left),
        }
        value
    }

    fn call(&mut self, node: Node) -> ExprId {
        let (name, receiver) = (node.field("method").unwrap_or(node), node.field("receiver"));
        if receiver.is_none_or(|receiver| receiver.text() == "RSpec") && self.directive(node, name.text()).is_some() {
            return UNKNOWN;
        }
        let callee = match (receiver, name.text()) {
            (_, "super") => {
                let base = self.out.add(Expr::Super(self.place.class));
                self.out.member(base, &self.method, Space::CALL)
            }
            (Some(class), "new") => self.constant(class),
            (None, "new") if !self.in_instance => self.out.add(Expr::Symbol(self.place.class)),
            (Some(receiver), "class") => {
                let instance = self.visit(receiver);
                return self.out.type_of(instance);
            }
            (Some(receiver), "dup" | "clone" | "freeze") => return self.visit(receiver),
            (None, name) if self.place.class == TOP_LEVEL || self.top_level_methods.contains(name) => {
                self.out.lookup(name, Space::CALL)
            }
            (_, name) => {
                let base = receiver.map(|receiver| self.visit(receiver)).unwrap_or_else(|| self.this());
                self.out.member(base, name, Space::CALL)
            }
        };
        let mut values = Vec::new();
        for argument in children(node.field("arguments")) {
            let value = self.visit(argument);
            let is_loose = argument.kind() == "pair" || argument.kind().ends_with("_argument");
            values.push(if is_loose { self.out.add(Expr::Spread) } else { value });
        }
        if node.kind() == "super" {
            values.push(self.out.add(Expr::Spread));
        }
        self.visit_field(node, "block");
        self.out.refer_call(callee, values, name)
    }
}
