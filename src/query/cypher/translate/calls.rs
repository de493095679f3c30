//! Translates calls of functions and of aggregates.
//!
//! Invariant: no expression of a plan holds an aggregate. The aggregate goes to the projection, and the expression
//! reads the slot that gets its result.

use open_cypher::ast::{self, ExprKind};
use open_cypher::span::Span;
use strum::VariantNames;

use super::translator::{Translator, says_distinct};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::query::cypher::aggregate::Aggregator;
use crate::query::cypher::functions::Function;
use crate::query::cypher::plan::{Aggregate, Expr};
use crate::query::graph::Value;

impl Translator<'_> {
    pub(super) fn call(&mut self, call: &ast::FunctionInvocation, span: Span) -> Result<Expr> {
        let name = self.text(call.name.span);
        if let Ok(aggregator) = name.parse::<Aggregator>() {
            return self.aggregate(aggregator, call, span);
        }
        let arguments = self.expressions(&call.arguments)?;
        if let Some(expr) = special_form(name, call, &arguments) {
            return Ok(expr);
        }
        let function = name.parse::<Function>().map_err(|cause| self.unknown_function(call).caused_by(cause))?;
        let arity = function.arity();
        if says_distinct(call.quantifier.as_ref()) || !arity.contains(&arguments.len()) {
            let hint = format!("{name} takes {} without DISTINCT", text::count(*arity.start(), "argument"));
            return Err(self.unsupported("this call", span, &hint));
        }
        Ok(Expr::Call(function, arguments))
    }

    fn unknown_function(&self, call: &ast::FunctionInvocation) -> Error {
        let known = [Aggregator::VARIANTS, &Function::names()].concat().join(", ");
        self.unsupported("this function", call.name.span, &format!("the functions are {known}"))
    }

    fn aggregate(&mut self, aggregator: Aggregator, call: &ast::FunctionInvocation, span: Span) -> Result<Expr> {
        let [written] = &call.arguments[..] else {
            return Err(self.unsupported("this number of arguments", span, "an aggregate takes one"));
        };
        let is_distinct = says_distinct(call.quantifier.as_ref());
        let counts_rows = aggregator == Aggregator::Count && !is_distinct && matches!(written.kind, ExprKind::Wildcard);
        // `count(*)` counts a value that is never null.
        let argument = if counts_rows { Expr::Constant(Value::Bool(true)) } else { self.aggregate_argument(written)? };

        let into = self.new_slot();
        let Some(aggregates) = &mut self.aggregates else {
            return Err(Error::usage(format!("the aggregate {} cannot stand here", self.quoted(span)))
                .hint("name it with AS in a WITH or RETURN, and use the name"));
        };
        aggregates.push(Aggregate { aggregator, argument, is_distinct, into });
        Ok(Expr::Slot(into))
    }

    /// The argument is worked out on the rows before grouping, so it alone sees their variables.
    fn aggregate_argument(&mut self, argument: &ast::Expr) -> Result<Expr> {
        self.scoped(|inner| {
            inner.variables.extend_from_slice(&inner.ungrouped_variables);
            inner.expression(argument)
        })
    }
}

/// Translates `exists(pattern)`, `exists(value)` and `size(pattern)`, which only look like calls of functions.
fn special_form(name: &str, call: &ast::FunctionInvocation, arguments: &[Expr]) -> Option<Expr> {
    let takes_pattern = matches!(&call.arguments[..], [ast::Node { kind: ExprKind::Pattern(_), .. }]);
    match (name.to_lowercase().as_str(), arguments) {
        ("exists", [has_match]) if takes_pattern => Some(has_match.clone()),
        ("exists", [value]) => Some(Expr::not_null(value.clone())),
        ("size", [Expr::Exists(steps)]) if takes_pattern => Some(Expr::Count(steps.clone())),
        _ => None,
    }
}
