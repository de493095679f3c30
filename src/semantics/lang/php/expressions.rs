//! Statements and expressions: their values, and the references in them.

use super::{Reader, doc};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Collector, Doc, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

fn is_name(node: Node) -> bool {
    matches!(node.kind(), "name" | "qualified_name" | "relative_scope")
}

impl Walk for Reader<'_> {
    fn out(&mut self) -> &mut Collector {
        self.out
    }

    fn visit(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "variable_name" if node.text() == "$this" => self.out.receiver(self.class),
            "variable_name" => self.out.lookup(node.text(), Space::VALUE),
            "name" | "qualified_name" => {
                let value = self.named(node.text(), Space::VALUE.and(Space::TYPE));
                self.out.refer(EdgeKind::Reference, value, node)
            }
            "relative_scope" => self.named(node.text(), Space::TYPE),
            "null" => self.out.add(Expr::Null),
            "member_access_expression" | "nullsafe_member_access_expression" | "scoped_property_access_expression" => {
                let base = self.visit_optional(node.first());
                self.out.member(base, &format!("${}", node.text_of("name").trim_start_matches('$')), Space::VALUE)
            }
            "class_constant_access_expression" => {
                let class = self.visit_optional(node.first());
                let constant = self.out.member(class, node.children().last().map_or("", Node::text), Space::VALUE);
                self.out.refer(EdgeKind::Reference, constant, node)
            }
            "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
                let (base, name) = (self.visit_optional(node.first()), node.field("name").unwrap_or(node));
                let method = if name.text() == "__construct" { special::CONSTRUCTOR } else { name.text() };
                let callee = self.out.member(base, method, Space::CALL);
                self.call(callee, node, name)
            }
            "function_call_expression" | "object_creation_expression" | "attribute" => {
                let Some(name) = node.first() else { return UNKNOWN };
                if name.kind() == "anonymous_class" {
                    self.visit_optional(name.child("arguments"));
                    return self.class(Kind::Class, name);
                }
                let space = if node.kind() == "function_call_expression" { Space::CALL } else { Space::TYPE };
                let callee = if is_name(name) { self.named(name.text(), space) } else { self.visit(name) };
                self.call(callee, node, name)
            }
            "assignment_expression" | "augmented_assignment_expression" => self.assignment(node),
            "subscript_expression" => {
                let array = self.visit_all(node).first().copied().unwrap_or(UNKNOWN);
                self.out.item(array, 0)
            }
            "parenthesized_expression" | "clone_expression" => self.visit_last(node),
            "conditional_expression" => {
                let options = self.visit_all(node).into_iter().rev().take(2).collect();
                self.out.union(options)
            }
            "binary_expression" => {
                let operands = self.visit_all(node);
                if node.text_of("operator") == "??" { self.out.union(operands) } else { UNKNOWN }
            }
            "return_statement" => {
                let value = self.visit_last(node);
                self.out.returned(value);
                UNKNOWN
            }
            "anonymous_function" | "arrow_function" => {
                let returns = self.scoped(|this| this.callable(node, &Doc::default(), false));
                self.out.function(Vec::new(), returns)
            }
            "if_statement" | "else_if_clause" => self.branch(node),
            "foreach_statement" => {
                let array = self.visit_optional(node.first());
                let (item, target) = (self.out.item(array, 0), node.children().nth(1));
                let target = target
                    .and_then(|target| if target.kind() == "pair" { target.children().last() } else { Some(target) });
                self.out.bind(target.map_or("", Node::text), Space::VALUE, item);
                self.visit_field(node, "body")
            }
            "catch_clause" => {
                let caught = node.field("type").map_or(UNKNOWN, |types| self.type_from(types.text(), types));
                self.out.bind(node.text_of("name"), Space::VALUE, caught);
                self.visit_field(node, "body")
            }
            _ if self.declare(node) => UNKNOWN,
            _ => self.visit_children(node),
        }
    }
}

impl Reader<'_> {
    fn call(&mut self, callee: ExprId, node: Node, name: Node) -> ExprId {
        let mut values = Vec::new();
        for argument in children(node.child("arguments")) {
            let value = self.visit_optional(argument.children().last());
            values.push(match argument.field("name") {
                // `strlen(...)` makes a closure, and calls nothing.
                _ if argument.kind() == "variadic_placeholder" => {
                    return self.out.refer(EdgeKind::Reference, callee, name);
                }
                _ if argument.text().starts_with("...") => self.out.add(Expr::Spread),
                Some(label) => self.out.labelled(&format!("${}", label.text()), value),
                None => value,
            });
        }
        self.out.refer_call(callee, values, name)
    }

    fn assignment(&mut self, node: Node) -> ExprId {
        let (assigned, left) = (self.visit_field(node, "right"), node.field("left").unwrap_or(node));
        let comment = node.parent().map(doc).unwrap_or_default();
        let options = [self.declared_type(None, node, &comment, "@var", left.text()), assigned];
        let value = self.out.first(&options);
        if left.kind() == "variable_name" && node.text_of("operator") != ".=" {
            self.out.bind(left.text(), Space::VALUE, value);
        } else if left.text_of("object") == "$this" {
            self.out.add_member(self.class, &format!("${}", left.text_of("name")), Space::VALUE, value, Reach::Both);
        } else if left != node {
            self.visit(left);
        }
        value
    }

    fn branch(&mut self, node: Node) -> ExprId {
        self.visit_field(node, "condition");
        let mut test = node.field("condition").and_then(Node::first);
        while let Some(both) = test.filter(|test| test.text_of("operator") == "&&") {
            test = both.field("left");
        }
        let tested = test
            .filter(|test| test.text_of("operator") == "instanceof")
            .and_then(|t| t.field("left").zip(t.field("right")));
        let narrowed = tested.map(|(variable, class)| (variable.text(), self.type_from(class.text(), class)));
        narrowed.inspect(|&(variable, value)| self.out.bind(variable, Space::VALUE, value));
        self.visit_field(node, "body");
        narrowed.inspect(|&(variable, value)| self.out.expire(variable, value));
        node.fields("alternative").for_each(|other| _ = self.visit(other));
        UNKNOWN
    }
}
