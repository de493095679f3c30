//! Reads functions and lambdas, and holds what they return against their written results.
//!
//! Invariant: a `return` belongs to the innermost function. One that writes no result demands nothing of it.

use std::mem;

use super::syntax::{any_field, has_word, operands, unwrapped};
use super::{Construct, Function, Pass};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Node, fragment};
use crate::semantics::facts::{NO_TERM, Term, TermId, UnaryOperator, Usage};

impl Pass<'_> {
    /// Gives the parameters of a lambda the types that `wanted` passes to them. A written type replaces these later.
    pub fn expect_function(&mut self, node: Node, wanted: TermId) {
        if wanted == NO_TERM || self.construct(node) != Some(Construct::Function) {
            return;
        }
        let Some(list) = any_field(node, &["parameters", "parameter"]) else { return };
        let params = if list.is_leaf() { vec![list] } else { list.children().collect() };
        for (position, param) in params.into_iter().enumerate() {
            let name = unwrapped(param);
            if name.is_leaf() {
                let passed = self.unary(UnaryOperator::Input(position), wanted);
                self.bind_passed(name, passed);
            }
        }
    }

    pub fn function(&mut self, node: Node) -> TermId {
        let is_symbol = mem::take(&mut self.lacks_function);
        let is_async = has_word(node, self.syntax.async_word);
        let result = match any_field(node, &["return_type", "result"]) {
            Some(written) if written.text().starts_with(':') => written.first().map(fragment).unwrap_or_default(),
            _ if is_symbol => self.typing.symbols[self.symbol.index()].holds.clone(),
            written => written.map(fragment).unwrap_or_default(),
        };
        let inner = self.enter_function(node, result, is_symbol, is_async);
        let outer = mem::replace(&mut self.function, inner);

        let body = node.field("body").or(node.child("function_body")).or(node.child("arrow_expression_clause"));
        self.visit_others(node, &[body]);
        if let Some(body) = body {
            let value = self.returned_value(body);
            let is_expression = value != NO_TERM;
            if is_expression {
                self.function.returned.push(value);
            }
        }

        let inner = mem::replace(&mut self.function, outer);
        if is_symbol {
            let is_free = self.out.symbol(self.symbol).kind == Kind::Function;
            let inferred = match inner.returned.len() {
                0 if is_free && body.is_some_and(|body| body.kind().ends_with("block")) => self.add(Term::Null),
                0 => NO_TERM,
                _ => self.add(Term::OneOf(inner.returned)),
            };
            let annotations = &mut self.typing.symbols[self.symbol.index()];
            annotations.inferred = inferred;
            annotations.is_async = is_async;
            annotations.is_opaque |= inner.is_generator;
            return NO_TERM;
        }
        self.add(Term::Lambda)
    }

    /// The state for a function with the written `result`.
    fn enter_function(&mut self, node: Node, result: String, is_symbol: bool, is_async: bool) -> Function {
        let rules = self.syntax.rules;
        let has_annotations =
            !result.is_empty() || self.typing.symbols[self.symbol.index()].params.iter().any(|text| !text.is_empty());
        let is_void = result.is_empty() && is_symbol && rules.omitted_result_is_void;
        let mut wanted = NO_TERM;
        if is_void || !result.is_empty() {
            wanted = self.add(Term::Written(if is_void { "()".into() } else { result }, self.symbol));
        }
        if is_async && !rules.declares_awaited_result && !self.syntax.async_spreads {
            wanted = self.unary(UnaryOperator::Await, wanted);
        }
        let is_outermost = self.function.outermost_start == 0;
        Function {
            outermost_start: if is_outermost { node.start() + 1 } else { self.function.outermost_start },
            result: wanted,
            awaits_result: is_async && rules.infers_results,
            returned: Vec::new(),
            is_generator: node.has_token("*"),
            is_untyped: if is_symbol && self.syntax.is_gradual { !has_annotations } else { self.function.is_untyped },
            cannot_wait: self.syntax.async_spreads && is_symbol && !is_async,
        }
    }

    /// Visits a value that the function returns.
    fn returned_value(&mut self, node: Node) -> TermId {
        if !self.function.awaits_result {
            return self.visit_given(node, self.function.result);
        }
        let value = self.visit(node);
        let awaited = self.unary(UnaryOperator::Await, value);
        self.demand(awaited, Usage::GivenTo(self.function.result), node);
        awaited
    }

    pub fn return_statement(&mut self, node: Node) -> TermId {
        let is_plain_return = node.text().starts_with("return") && !node.text().starts_with("return@");
        if !is_plain_return {
            self.function.is_generator |= node.text().starts_with("yield");
            return self.visit_children(node);
        }
        let value = match operands(node).pop() {
            Some(value) => self.returned_value(value),
            None => self.add(Term::Null),
        };
        self.function.returned.push(value);
        NO_TERM
    }
}
