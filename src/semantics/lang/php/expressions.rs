//! Works out the value of each statement and expression, and records the references in it.
//!
//! Invariant: only functions and closures have scopes, as in PHP itself. A variable that is assigned in a branch or a
//! loop is still bound after it, so what an `instanceof` test proves has to be ended explicitly.

use super::types::documented_type;
use super::{Reader, doc_above};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::{Collector, Node, children};
use crate::semantics::facts::{Expr, ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// The two sides of `$shape instanceof Circle`.
struct TypeTest<'t> {
    variable: &'t str,
    class: Node<'t>,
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
                // `$point->x` leaves out the `$` that `Point::$origin` has.
                let property = format!("${}", node.text_of("name").trim_start_matches('$'));
                self.out.member(base, &property, Space::VALUE)
            }
            "class_constant_access_expression" => {
                let class = self.visit_optional(node.first());
                let name = node.children().last().map_or("", Node::text);
                let constant = self.out.member(class, name, Space::VALUE);
                self.out.refer(EdgeKind::Reference, constant, node)
            }
            "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
                self.method_call(node)
            }
            "function_call_expression" => self.direct_call(node, Space::CALL),
            "object_creation_expression" | "attribute" => self.direct_call(node, Space::TYPE),
            "assignment_expression" | "augmented_assignment_expression" => self.assignment(node),
            "subscript_expression" => {
                let array = self.visit_all(node).first().copied().unwrap_or(UNKNOWN);
                self.element_of(array)
            }
            "parenthesized_expression" | "clone_expression" => self.visit_last(node),
            "conditional_expression" => {
                // The last two operands are the results, in `a ? b : c` and in `a ?: c`.
                let results = self.visit_all(node).into_iter().rev().take(2).collect();
                self.out.union(results)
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
            "anonymous_function" | "arrow_function" => self.closure(node),
            "if_statement" | "else_if_clause" => {
                self.if_statement(node);
                UNKNOWN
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
    /// Reads `$cart->total()`, `$cart?->total()` or `Cart::make()`.
    fn method_call(&mut self, node: Node) -> ExprId {
        let base = self.visit_optional(node.first());
        let name = node.field("name").unwrap_or(node);
        let method = if name.text() == "__construct" { special::CONSTRUCTOR } else { name.text() };
        let callee = self.out.member(base, method, Space::CALL);
        self.call(callee, node, name)
    }

    /// Reads `total()`, `new Cart()` or the attribute `#[Route()]`. A named callee is looked up in `space`.
    fn direct_call(&mut self, node: Node, space: Space) -> ExprId {
        let Some(target) = node.first() else { return UNKNOWN };
        let callee = match target.kind() {
            "anonymous_class" => {
                self.visit_optional(target.child("arguments"));
                return self.class(target);
            }
            "name" | "qualified_name" | "relative_scope" => self.named(target.text(), space),
            _ => self.visit(target),
        };
        self.call(callee, node, target)
    }

    /// Reads the arguments in `node`, and records the call on the line of `name`.
    fn call(&mut self, callee: ExprId, node: Node, name: Node) -> ExprId {
        let mut values = Vec::new();
        for argument in children(node.child("arguments")) {
            // `strlen(...)` makes a closure, and calls nothing.
            if argument.kind() == "variadic_placeholder" {
                return self.out.refer(EdgeKind::Reference, callee, name);
            }
            values.push(self.argument(argument));
        }
        self.out.refer_call(callee, values, name)
    }

    fn argument(&mut self, argument: Node) -> ExprId {
        let value = self.visit_optional(argument.children().last());
        if argument.text().starts_with("...") {
            return self.out.add(Expr::Spread);
        }
        match argument.field("name") {
            Some(label) => self.out.labelled(&format!("${}", label.text()), value),
            None => value,
        }
    }

    /// Reads an assignment. A `/** @var Cart $cart */` above it wins over the assigned value.
    fn assignment(&mut self, node: Node) -> ExprId {
        let assigned = self.visit_field(node, "right");
        let target = node.field("left").unwrap_or(node);
        let doc = node.parent().map(doc_above).unwrap_or_default();
        let documented = self.declared_type(None, documented_type(&doc, "@var", target.text()), node);
        let value = self.out.first(&[documented, assigned]);

        if target.kind() == "variable_name" && node.text_of("operator") != ".=" {
            self.out.bind(target.text(), Space::VALUE, value);
        } else if target.text_of("object") == "$this" {
            let property = format!("${}", target.text_of("name"));
            self.out.add_member(self.class, &property, Space::VALUE, value, Reach::Both);
        } else if target != node {
            self.visit(target);
        }
        value
    }

    /// Reads an `if` or an `elseif`. Inside its body, a variable has the class that the condition tests it for.
    fn if_statement(&mut self, node: Node) {
        self.visit_field(node, "condition");
        if let Some(test) = leading_type_test(node) {
            let narrowed = self.written_type(test.class);
            self.out.bind(test.variable, Space::VALUE, narrowed);
            self.visit_field(node, "body");
            self.out.expire(test.variable, narrowed);
        } else {
            self.visit_field(node, "body");
        }
        for alternative in node.fields("alternative") {
            self.visit(alternative);
        }
    }

    /// Reads `foreach ($lines as $line)` or `foreach ($lines as $number => $line)`.
    fn foreach_statement(&mut self, node: Node) -> ExprId {
        let array = self.visit_optional(node.first());
        let element = self.element_of(array);
        let variable = match node.children().nth(1) {
            Some(pair) if pair.kind() == "pair" => pair.children().last(),
            single => single,
        };
        self.out.bind(variable.map_or("", Node::text), Space::VALUE, element);
        self.visit_field(node, "body")
    }
}

/// The `instanceof` test that is the condition of an `if`, or the first operand of its `&&` chain.
fn leading_type_test(if_statement: Node) -> Option<TypeTest> {
    let mut test = if_statement.field("condition")?.first()?;
    while test.text_of("operator") == "&&" {
        test = test.field("left")?;
    }
    if test.text_of("operator") != "instanceof" {
        return None;
    }
    Some(TypeTest { variable: test.field("left")?.text(), class: test.field("right")? })
}
