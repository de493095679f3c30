//! Works out the value of each statement and expression, and records the references in it.
//!
//! Invariant: only functions and closures have scopes, as in PHP itself. A variable that is assigned in a branch or a
//! loop is still bound after it.

use super::properties::is_property_access;
use super::types::{ANY_VARIABLE, documented_type, documented_variable, leading_type};
use super::{Reader, doc_above};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, Role};
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "variable_name" if node.text() == "$this" && !self.out.is_template() => self.out.receiver(self.class.id),
            "variable_name" => self.out.lookup(node.text(), Space::VALUE),
            "name" | "qualified_name" | "relative_name" => {
                let value = self.named(node.text(), Space::VALUE.and(Space::TYPE));
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "relative_scope" => self.named(node.text(), Space::TYPE),
            "null" => self.out.add(Expr::Null),
            "string" | "encapsed_string" => self.string(node),
            "array_creation_expression" => self.array(node),
            "member_access_expression" | "nullsafe_member_access_expression" | "scoped_property_access_expression" => {
                self.property_access(node, EdgeKind::Reference)
            }
            "class_constant_access_expression" => self.class_constant(node),
            "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
                self.method_call(node)
            }
            "function_call_expression" => self.function_call(node),
            "object_creation_expression" | "attribute" => self.construction(node),
            "assignment_expression" | "reference_assignment_expression" | "augmented_assignment_expression" => {
                self.assignment(node)
            }
            "update_expression" | "unset_statement" => {
                node.children().for_each(|target| self.change(target));
                UNKNOWN
            }
            "subscript_expression" => {
                let array = self.visit_all(node).first().copied().unwrap_or(UNKNOWN);
                self.element_of(array)
            }
            "parenthesized_expression" | "clone_expression" | "error_suppression_expression" => self.visit_last(node),
            "conditional_expression" => {
                let condition = node.field("condition");
                let tested = self.visit_optional(condition);
                let body = node.field("body");
                // In `a ?: c`, the condition is also the first result.
                let if_true = if body.is_some() { self.visit_assuming(body, condition, true) } else { tested };
                let if_false = self.visit_assuming(node.field("alternative"), condition, false);
                self.out.union(vec![if_true, if_false])
            }
            "binary_expression" => self.binary(node),
            "match_expression" => {
                self.demand_coverage(node);
                self.visit_children(node)
            }
            "match_conditional_expression" => {
                let conditions = node.field("conditional_expressions");
                self.visit_optional(conditions);
                let only = conditions.filter(|list| list.children().count() == 1).and_then(Node::first);
                self.visit_assuming(node.field("return_expression"), only, true)
            }
            "return_statement" => {
                let value = self.visit_last(node);
                self.out.returned(value);
                UNKNOWN
            }
            "anonymous_function" | "arrow_function" => self.closure(node),
            "compound_statement" | "colon_block" | "case_statement" => self.block(node),
            "if_statement" => self.if_statement(node),
            "while_statement" => {
                self.visit_field(node, "condition");
                self.visit_assuming(node.field("body"), node.field("condition"), true)
            }
            "foreach_statement" => self.foreach_statement(node),
            "catch_clause" => {
                let caught = node.field("type").map_or(UNKNOWN, |types| self.written_type(types));
                self.out.bind(node.text_of("name"), Space::VALUE, caught);
                self.visit_field(node, "body")
            }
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
    fn block(&mut self, node: Node) -> ExprId {
        let before = self.narrowings.len();
        for part in node.tokens() {
            if part.role() == Role::Comment {
                self.documented_local(part);
            } else if !part.kind().is_empty() {
                self.visit(part);
            }
        }
        self.widen_to(before);
        UNKNOWN
    }

    /// Binds the variable in a `/** @var Cart $cart */` that stands among statements.
    fn documented_local(&mut self, comment: Node) {
        let Some((_, rest)) = comment.text().split_once("@var ") else { return };
        let written = leading_type(rest);
        if let Some(variable) = documented_variable(&rest[written.len()..]) {
            let value = self.type_from_text(written, comment);
            if value != UNKNOWN {
                self.out.bind(variable, Space::VALUE, value);
            }
        }
    }

    /// Reads `Cart::LIMIT`, `Size::Small` or `Cart::class`. The last stands for the class itself.
    fn class_constant(&mut self, node: Node) -> ExprId {
        let class = self.visit_optional(node.first());
        let Some(name) = node.children().last() else { return UNKNOWN };
        if name.text() == "class" {
            return class;
        }
        // This is `Cart::{$name}`.
        if name.first().is_some() {
            return self.visit_children(name);
        }
        self.out.refer_member(EdgeKind::Reference, class, name)
    }

    fn binary(&mut self, node: Node) -> ExprId {
        let left = self.visit_field(node, "left");
        match node.text_of("operator") {
            "&&" | "and" => self.visit_assuming(node.field("right"), node.field("left"), true),
            "||" | "or" => self.visit_assuming(node.field("right"), node.field("left"), false),
            "??" => {
                let right = self.visit_field(node, "right");
                return self.out.union(vec![left, right]);
            }
            _ => self.visit_field(node, "right"),
        };
        UNKNOWN
    }

    /// Reads an assignment. A `/** @var Cart $cart */` above it wins over the assigned value.
    fn assignment(&mut self, node: Node) -> ExprId {
        let assigned = self.visit_field(node, "right");
        let Some(target) = node.field("left") else { return assigned };
        if !matches!(node.text_of("operator"), "" | "??=") {
            self.change(target);
            return UNKNOWN;
        }
        let doc = node.parent().map(doc_above).unwrap_or_default();
        let variable = if doc.text.contains('$') { target.text() } else { ANY_VARIABLE };
        let documented = self.declared_type(None, documented_type(&doc, "var", variable), node);
        let value = self.out.first(&[documented, assigned]);
        self.assign(target, value);
        value
    }

    /// Gives `value` to a variable or a property, or its elements to those in `[$a, 'b' => $b]`.
    fn assign(&mut self, target: Node, value: ExprId) {
        match target.kind() {
            "variable_name" => self.assign_variable(target.text(), value),
            "subscript_expression" => self.assign_element(target, value),
            "by_ref" => target.children().for_each(|inner| self.assign(inner, value)),
            "list_literal" => {
                let element = self.element_of(value);
                for part in target.children() {
                    let is_key = part.following().next().is_some_and(|next| next.text() == "=>");
                    if is_key {
                        self.visit(part);
                    } else {
                        self.assign(part, element);
                    }
                }
            }
            _ if is_property_access(target) => self.assign_property(target, value),
            _ => self.change(target),
        }
    }

    /// Reads what is changed in place, as by `++`, `.=`, `unset` or `$this->items[] = …`.
    pub fn change(&mut self, target: Node) {
        if is_property_access(target) {
            self.property_access(target, EdgeKind::Write);
        } else if target.kind() == "subscript_expression" {
            let mut parts = target.children();
            if let Some(array) = parts.next() {
                self.change(array);
            }
            self.visit_optional(parts.next());
        } else {
            self.visit(target);
        }
    }

    /// Reads `foreach ($lines as $line)` or `foreach ($lines as $number => $line)`.
    fn foreach_statement(&mut self, node: Node) -> ExprId {
        let array = self.visit_optional(node.first());
        let element = self.element_of(array);
        let mut target = node.children().nth(1);
        if let Some(pair) = target.filter(|target| target.kind() == "pair") {
            self.out.bind(pair.first().map_or("", Node::text), Space::VALUE, UNKNOWN);
            target = pair.children().last();
        }
        if let Some(target) = target {
            let documented = self.declared_type(None, documented_type(&doc_above(node), "var", target.text()), node);
            let value = self.out.first(&[documented, element]);
            self.assign(target, value);
        }
        self.visit_field(node, "body")
    }
}
