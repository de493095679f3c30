//! Reads the forms of a function value: `cart => cart.total`, `_.total` and `{ case Cart(total) => total }`.
//!
//! Invariant: a placeholder is a parameter of the smallest argument around it that is more than the placeholder.

use std::mem;

use super::{Reader, plain_name};
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};
use crate::semantics::lang::Walk;

/// The placeholders of the argument that is being read.
#[derive(Default)]
pub struct Placeholders {
    /// The call that takes the argument.
    call: Option<ExprId>,
    count: usize,
}

impl Reader<'_> {
    /// Reads a value. If it is a function, it takes the types of its parameters from the `call` that it is passed to.
    pub fn expecting(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        let is_wrapper =
            matches!(node.kind(), "block" | "indented_block" | "colon_argument" | "parenthesized_expression");
        let mut parts = node.children();
        match (node.kind(), parts.next(), parts.next()) {
            ("wildcard", ..) => self.placeholder(),
            ("ascription_expression", Some(first), _) if first.kind() == "wildcard" => self.visit(node),
            ("lambda_expression" | "case_block" | "indented_cases", ..) => self.function_value(node, call),
            ("colon_argument", ..) if node.field("lambda_start").is_some() => self.function_value(node, call),
            (_, Some(only), None) if is_wrapper && !only.kind().ends_with("_definition") => self.expecting(only, call),
            _ => {
                let outer = mem::replace(&mut self.placeholders, Placeholders { call, count: 0 });
                let value = self.visit(node);
                match mem::replace(&mut self.placeholders, outer).count {
                    0 => value,
                    count => self.out.function(vec![UNKNOWN; count], value),
                }
            }
        }
    }

    /// Like [`Self::expecting`], for a place whose type is `expected`.
    pub fn visit_as(&mut self, node: Option<Node>, expected: ExprId) -> ExprId {
        // In `var total: Int = _`, the mark is the type's default value.
        let Some(node) = node.filter(|node| node.kind() != "wildcard") else { return UNKNOWN };
        // The value is read as the argument of a function that takes the expected type.
        let taker = self.out.function(vec![expected], UNKNOWN);
        let call = if expected == UNKNOWN { None } else { self.out.partial_call(taker, &[]) };
        self.expecting(node, call)
    }

    pub fn placeholder(&mut self) -> ExprId {
        self.placeholders.count += 1;
        self.out.callback_param(self.placeholders.call, self.placeholders.count - 1)
    }

    /// Reads a lambda or a block of cases.
    pub fn function_value(&mut self, node: Node, call: Option<ExprId>) -> ExprId {
        // Cases, and the parameters of a lambda, can take apart a tuple as well as several arguments.
        let together = call.map_or(UNKNOWN, |call| self.out.add(Expr::CallbackParam { call, position: None }));
        if matches!(node.kind(), "case_block" | "indented_cases") {
            let only = self.out.callback_param(call, 0);
            let subject = self.out.first(&[together, only]);
            let returns = self.cases(Some(node), subject);
            return self.out.function(Vec::new(), returns);
        }

        let outer = self.out.enter();
        let is_arrow = |token: &Node| matches!(token.text(), "=>" | "?=>" | "⇒");
        let header = node.children().filter(|part| matches!(part.field_name(), "parameters" | "lambda_start"));
        let (params, written) = match header.clone().next() {
            Some(list) if list.kind() == "bindings" => (list.children().collect(), None),
            name => (Vec::from_iter(name), header.clone().nth(1)),
        };
        for (position, param) in params.iter().enumerate() {
            let declared = self.annotation(param.field("type").or(written));
            let item = if params.len() > 1 { self.out.item(together, position) } else { UNKNOWN };
            let passed = self.out.callback_param(call, position);
            let value = self.out.first(&[declared, item, passed]);
            self.out.bind(plain_name(param.field("name").unwrap_or(*param)), Space::TERM, value);
        }
        let arrow = node.tokens().filter(is_arrow).last().map_or(node.start(), Node::end);
        let around = mem::take(&mut self.placeholders);
        let returns = self.statements_from(Some(node), arrow);
        self.placeholders = around;
        self.out.leave(outer);
        self.out.function(vec![UNKNOWN; params.len()], returns)
    }
}
