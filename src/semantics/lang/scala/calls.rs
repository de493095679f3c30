//! Reads calls and their arguments, with or without brackets and dots.
//!
//! Invariant: each list of arguments is a call of its own, so `fold(0)(add)` calls the result of `fold(0)`.

use super::{Reader, TERMS, plain_name};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN, special};
use crate::semantics::lang::{Walk, starts_upper};

impl Reader<'_> {
    pub fn call(&mut self, node: Node) -> ExprId {
        let (Some(mut function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return UNKNOWN;
        };
        if list.has_token("using") {
            let value = self.visit(function);
            self.visit_children(list);
            return value;
        }
        // `Cart.apply(…)` is `Cart(…)`, which a case class has without declaring it.
        if function.text_of("field") == "apply"
            && let Some(class) = function.field("value")
            && class.kind() == "identifier"
            && starts_upper(class.text())
        {
            function = class;
        }
        let (callee, name, built) = self.callee(function);
        let values = self.arguments(callee, list, built);
        let result = self.out.refer_call(callee, values, name.unwrap_or(list));
        if name.is_some_and(|name| name.text() == "toString") { self.out.library("String", Vec::new()) } else { result }
    }

    /// What stands before a call's arguments, the node of its name, and the instance whose fields named arguments set.
    fn callee<'t>(&mut self, function: Node<'t>) -> (ExprId, Option<Node<'t>>, Option<ExprId>) {
        if function.text_of("field") == "copy" {
            let original = self.visit_field(function, "value");
            return (self.out.member(original, "copy", Space::CALL), function.field("field"), Some(original));
        }
        let is_in_constructor = self.out.definition().kind == Kind::Constructor;
        if function.text() == "this" && is_in_constructor {
            return (self.out.member(self.enclosing.this, special::CONSTRUCTOR, Space::CALL), Some(function), None);
        }
        let (callee, name) = self.path(function);
        let built = match name.map_or("", Node::text) {
            "copy" => Some(self.enclosing.this),
            name if starts_upper(name) => Some(self.out.add(Expr::Built(callee))),
            _ => None,
        };
        (callee, name, built)
    }

    /// Reads `cart add item` as `cart.add(item)`, and `item :: items` as `items.::(item)`.
    pub fn infix_call(&mut self, node: Node) -> ExprId {
        let (Some(left), Some(operator), Some(right)) =
            (node.field("left"), node.field("operator"), node.field("right"))
        else {
            return self.visit_children(node);
        };
        let name = plain_name(operator);
        let first = self.visit(left);
        match name {
            "==" | "!=" => {
                self.visit(right);
                self.out.library("Boolean", Vec::new())
            }
            "->" => {
                let second = self.visit(right);
                let method = self.out.member(first, name, TERMS);
                self.out.refer_call(method, vec![second], operator);
                self.out.tuple(vec![first, second])
            }
            _ if name.ends_with(':') => {
                let receiver = self.visit(right);
                let method = self.out.member(receiver, name, TERMS);
                self.out.refer_call(method, vec![first], operator)
            }
            _ => {
                let method = self.out.member(first, name, TERMS);
                let values = match right.kind() {
                    "tuple_expression"
                    | "parenthesized_expression"
                    | "unit"
                    | "block"
                    | "case_block"
                    | "colon_argument" => self.arguments(method, right, None),
                    // A placeholder in an operand belongs to the lambda that the whole operation is.
                    _ => vec![self.visit(right)],
                };
                self.out.refer_call(method, values, operator)
            }
        }
    }

    /// Reads the arguments in round brackets, or the one that a block is. Those that are named set the fields of `built`.
    pub fn arguments(&mut self, callee: ExprId, list: Node, built: Option<ExprId>) -> Vec<ExprId> {
        if !list.has_token("(") {
            let call = self.out.partial_call(callee, &[]);
            return vec![self.expecting(list, call)];
        }
        let mut values = Vec::new();
        for argument in list.children() {
            let label = argument.field("left").filter(|left| argument.has_token("=") && left.kind() == "identifier");
            let value = if label.is_some() { argument.field("right").unwrap_or(argument) } else { argument };
            if value.kind() == "vararg" {
                // One item stands for those of `items*`, so that their type helps to choose among overloads.
                let items = self.visit_optional(value.first());
                let item = self.out.implicit_call(items, "_item");
                values.extend([item, self.out.add(Expr::Spread)]);
                continue;
            }
            if let (Some(label), Some(built)) = (label, built) {
                self.out.refer_member(EdgeKind::Construct, built, label);
            }
            let label = label.map_or("", plain_name);
            let call = self.out.labelled_call(callee, &values, label);
            let value = self.expecting(value, call);
            values.push(self.out.labelled(label, value));
        }
        values
    }
}
