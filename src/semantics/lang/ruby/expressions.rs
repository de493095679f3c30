//! Works out the value of each expression, and records the references in it. Calls are in `calls`.
//!
//! Invariant: a bare name is a variable only if one has been bound before it, and otherwise a call, as in Ruby itself.
//! Variables are therefore bound even where nothing is known of their values.

use super::Reader;
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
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
            | "argument_list" => self.sequence(node),
            "if" | "unless" | "elsif" | "conditional" => {
                // The first child is the condition.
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
            "block" | "do_block" | "lambda" => self.scoped(|reader| reader.visit_children(node)),
            _ => {
                self.statement(node);
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    /// Reads a construct whose value is not followed.
    fn statement(&mut self, node: Node) {
        match node.kind() {
            "class" | "module" => self.class(node),
            "singleton_class" => self.singleton_class(node),
            "method" | "singleton_method" => self.method(node),
            "alias" => {
                let new_name = node.text_of("name").trim_start_matches(':');
                let old_name = node.text_of("alias").trim_start_matches(':');
                self.alias(new_name, old_name);
            }
            "block_parameters" | "lambda_parameters" | "exception_variable" | "left_assignment_list" => {
                self.bind_as_unknown(node);
            }
            "for" | "in_clause" => {
                if let Some(pattern) = node.field("pattern") {
                    self.bind_as_unknown(pattern);
                }
                self.visit_children(node);
            }
            _ => {
                self.visit_children(node);
            }
        }
    }

    /// Reads a run of statements, and gives the value of the last that is no `rescue` or `ensure` clause.
    fn sequence(&mut self, node: Node) -> ExprId {
        let mut result = UNKNOWN;
        for statement in node.children() {
            let value = self.visit(statement);
            if !matches!(statement.kind(), "rescue" | "ensure") {
                result = value;
            }
        }
        result
    }

    /// Binds every name in a pattern or a parameter list as a variable whose value is not known.
    fn bind_as_unknown(&mut self, pattern: Node) {
        for part in pattern.descendants().chain([pattern]) {
            if part.kind() == "identifier" && part.field_name() != "method" {
                self.out.bind(part.text(), Space::VALUE, UNKNOWN);
            }
        }
    }

    /// The value of `self`: an instance inside an instance method, and the class anywhere else in its body.
    pub fn this(&mut self) -> ExprId {
        if self.place.class == TOP_LEVEL {
            return UNKNOWN;
        }
        let instance = self.out.receiver(self.place.class);
        if self.in_instance { instance } else { self.out.type_of(instance) }
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let Some(target) = node.field("left") else { return UNKNOWN };
        if target.kind() == "constant" && self.out.namespace().is_some() {
            self.constant_definition(node, target);
            return UNKNOWN;
        }
        let value = self.visit_field(node, "right");
        // A plain `=` has no operator field. After `+=` and the like, the target keeps the value that it had.
        let takes_value = matches!(node.text_of("operator"), "" | "||=");
        match target.kind() {
            "identifier" if takes_value => self.out.bind(target.text(), Space::VALUE, value),
            "instance_variable" if takes_value => {
                self.out.add_member(self.place.class, target.text(), Space::VALUE, value, Reach::Both);
            }
            // `cart.owner = user` calls the method `owner=`.
            "call" => {
                let receiver = self.visit_field(target, "receiver");
                let writer = self.out.member(receiver, &format!("{}=", target.text_of("method")), Space::CALL);
                self.out.refer_call(writer, vec![value], target);
            }
            _ => {
                self.visit(target);
            }
        }
        value
    }
}
