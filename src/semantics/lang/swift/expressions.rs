//! Visits Swift's statements and expressions, gives the values of the simple ones, and hands the
//! others to the modules that read them.
//!
//! Invariant: a list of statements has the value of its last, which is how a closure gets its result.

use super::Reader;
use super::calls::is_implicit_member;
use super::types::is_type;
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
            "simple_identifier" | "navigation_expression" => {
                let value = self.path(node, Space::VALUE.and(Space::TYPE), UNKNOWN);
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "self_expression" => self.enclosing.this,
            "super_expression" => self.out.add(Expr::Super(self.enclosing.class)),
            "nil_literal" => self.out.add(Expr::Null),
            "line_string_literal" | "multi_line_string_literal" => {
                self.visit_children(node);
                self.out.library("String", Vec::new())
            }
            "boolean_literal" => self.out.library("Bool", Vec::new()),
            "array_literal" => {
                // The first item gives the array its type argument.
                let mut items = self.visit_all(node);
                items.truncate(1);
                self.out.library("Array", items)
            }
            "call_expression" | "constructor_expression" => self.call(node, UNKNOWN),
            "prefix_expression" if is_implicit_member(node) => UNKNOWN,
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
            "statements" => self.scoped(|reader| reader.visit_last(node)),
            "lambda_literal" => self.closure(node, None),
            "for_statement" | "catch_block" => self.scoped(|reader| reader.loop_or_catch(node)),
            _ if is_type(&node) => self.annotation(node),
            _ => {
                self.statement(node);
                UNKNOWN
            }
        }
    }
}

impl Reader<'_> {
    /// Reads a node that has no value.
    fn statement(&mut self, node: Node) {
        match node.kind() {
            // What a `guard` binds lasts to the end of the block around it.
            "guard_statement" => self.conditions(node),
            "if_statement" | "while_statement" => self.scoped(|reader| reader.conditions(node)),
            "switch_statement" => self.switch(node),
            // The names in these are not looked up in scope.
            "value_argument_label" | "key_path_expression" | "directive" | "pattern" => {}
            _ => {
                let is_declaration = self.declare(node);
                if !is_declaration {
                    self.visit_children(node);
                }
            }
        }
    }
}
