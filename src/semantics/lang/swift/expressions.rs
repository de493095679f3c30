//! Visits Swift's statements and expressions, gives the values of the simple ones, and hands the
//! others to the modules that read them.
//!
//! Invariant: a list of statements has the value of its last, which is how a closure gets its result.

use super::calls::{is_implicit_member, last_name};
use super::types::is_type;
use super::{Reader, implicit};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        self.expression(node, UNKNOWN)
    }
}

impl Reader<'_> {
    /// Reads a value whose type is known, so that `.open` and `.init(…)` find it.
    pub fn visit_expecting(&mut self, node: Option<Node>, expected: ExprId) -> ExprId {
        node.map_or(UNKNOWN, |node| self.expression(node, expected))
    }

    fn expression(&mut self, node: Node, expected: ExprId) -> ExprId {
        match node.kind() {
            // This is a label, as in the tuple `(name: value)`.
            "simple_identifier" if node.field_name() == "name" => UNKNOWN,
            "simple_identifier" | "navigation_expression" => {
                let value = self.path(node, Space::VALUE.and(Space::TYPE), expected);
                self.out.refer(EdgeKind::Reference, value, last_name(node))
            }
            "self_expression" => self.enclosing.this,
            "super_expression" => self.out.add(Expr::Super(self.enclosing.class)),
            "nil_literal" => self.out.add(Expr::Null),
            "line_string_literal" | "multi_line_string_literal" => {
                self.visit_children(node);
                self.out.library("String", Vec::new())
            }
            "boolean_literal" => self.out.library("Bool", Vec::new()),
            "array_literal" => self.array(node, expected),
            "call_expression" | "constructor_expression" => self.call(node, expected),
            "prefix_expression" if is_implicit_member(node) => self.visit_expecting(node.field("target"), expected),
            "prefix_expression" if node.text_of("operation") == "&" => self.write(node.field("target")),
            "key_path_expression" => self.key_path_root(node),
            "assignment" => {
                let target = self.write(node.field("target").and_then(Node::first));
                self.visit_expecting(node.field("result"), target);
                UNKNOWN
            }
            "equality_expression" | "infix_expression" if matches!(node.text_of("op"), "==" | "!=") => {
                self.comparison(node)
            }
            "conjunction_expression" | "disjunction_expression" => {
                self.visit_expecting(node.field("lhs"), expected);
                self.visit_field(node, "rhs");
                UNKNOWN
            }
            "ternary_expression" => self.ternary(node, expected),
            "postfix_expression" | "nil_coalescing_expression" => {
                let preferred = self.visit_expecting(node.first(), expected);
                let fallback = self.visit_expecting(node.field("if_nil"), preferred);
                self.out.first(&[preferred, fallback])
            }
            "control_transfer_statement" if node.has_token("return") => self.last_expecting(node, self.result),
            "try_expression" | "await_expression" => self.last_expecting(node, expected),
            "tuple_expression" if node.children().nth(1).is_none() => self.last_expecting(node, expected),
            "as_expression" | "tuple_expression" | "control_transfer_statement" => self.visit_last(node),
            "statements" => self.scoped(|reader| reader.last_expecting(node, expected)),
            "function_body" | "computed_property" | "computed_getter" => {
                for part in node.children() {
                    self.expression(part, expected);
                }
                UNKNOWN
            }
            "lambda_literal" => self.closure(node, None),
            "for_statement" | "catch_block" => self.scoped(|reader| reader.loop_or_catch(node)),
            _ if is_type(&node) => self.annotation(node),
            _ => {
                self.statement(node, expected);
                UNKNOWN
            }
        }
    }

    /// Reads every child, of which the last gives the value and should be `expected`.
    fn last_expecting(&mut self, node: Node, expected: ExprId) -> ExprId {
        let last = node.children().last();
        for child in node.children().filter(|&child| Some(child) != last) {
            self.visit(child);
        }
        self.visit_expecting(last, expected)
    }

    /// The first item gives an array its type argument.
    fn array(&mut self, node: Node, expected: ExprId) -> ExprId {
        // The items of an option set, as in `[.bold, .italic]`, have the type of the set itself.
        let any_item = self.out.implicit_call(expected, implicit::EACH);
        let item_or_set = self.out.first(&[any_item, expected]);
        let expected_item = self.if_declared(item_or_set);
        let mut items: Vec<ExprId> = node.children().map(|item| self.expression(item, expected_item)).collect();
        items.truncate(1);
        self.out.library("Array", items)
    }

    /// Reads `state == .open`. The grammar leaves whatever follows in the right operand, as in `.open && isReady`.
    fn comparison(&mut self, node: Node) -> ExprId {
        let left = self.visit_field(node, "lhs");
        let expected = if node.text_of("rhs").starts_with('.') { self.if_declared(left) } else { UNKNOWN };
        self.visit_expecting(node.field("rhs"), expected);
        UNKNOWN
    }

    fn ternary(&mut self, node: Node, expected: ExprId) -> ExprId {
        // The grammar reads `state == .open ? a : b` with `.open` as the condition, so the type is meant for that.
        let is_compared = node.text().starts_with('.');
        self.visit_expecting(node.field("condition"), if is_compared { expected } else { UNKNOWN });
        let expected = if is_compared { UNKNOWN } else { expected };
        self.visit_expecting(node.field("if_true"), expected);
        self.visit_expecting(node.field("if_false"), expected)
    }

    /// The value whose members a key path names, which `\Cart.total` writes and `\.total` does not.
    fn key_path_root(&mut self, node: Node) -> ExprId {
        let Some(name) = node.child("type_identifier") else { return UNKNOWN };
        if name.text() == "Self" {
            return self.enclosing.this;
        }
        let class = self.out.refer_name(EdgeKind::Type, name, Space::TYPE);
        self.out.instance(class)
    }

    /// Reads something that is assigned or passed as `inout`, and returns what it held.
    fn write(&mut self, target: Option<Node>) -> ExprId {
        let Some(target) = target else { return UNKNOWN };
        match target.kind() {
            "simple_identifier" | "navigation_expression" => {
                if let Some(field) = self.wrapped_field(target) {
                    self.out.refer(EdgeKind::Write, field, last_name(target));
                    // The wrapper has another type than the property.
                    return UNKNOWN;
                }
                let value = self.path(target, Space::VALUE, UNKNOWN);
                self.out.refer(EdgeKind::Write, value, last_name(target))
            }
            "tuple_expression" => {
                for item in target.fields("value") {
                    self.write(Some(item));
                }
                UNKNOWN
            }
            _ => self.visit(target),
        }
    }

    /// The property `title`, if `target` is `_title` or `self._title` and so names the wrapper around it.
    fn wrapped_field(&mut self, target: Node) -> Option<ExprId> {
        let written = target.text().trim_start_matches("self.");
        let class = self.enclosing.class;
        let field = self.out.field_of(class, written.strip_prefix('_')?)?;
        if !self.wrapped_fields.contains(&field) {
            return None;
        }
        Some(self.out.add(Expr::Symbol(field)))
    }

    /// Reads a node whose value is not known. An `if` or a `switch` can stand for one that should be `expected`.
    fn statement(&mut self, node: Node, expected: ExprId) {
        match node.kind() {
            // What a `guard` binds lasts to the end of the block around it.
            "guard_statement" => self.conditions(node, UNKNOWN),
            "if_statement" | "while_statement" => self.scoped(|reader| reader.conditions(node, expected)),
            "switch_statement" => self.switch(node, expected),
            // The names in these are not looked up in scope.
            "value_argument_label" | "directive" | "pattern" => {}
            _ => {
                let is_declaration = self.declare(node);
                if !is_declaration {
                    self.visit_children(node);
                }
            }
        }
    }
}
