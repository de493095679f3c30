//! Functions that a C macro is given, and calls.

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::program::Sym;
use super::value::Value;
use crate::base::kinds::{Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Space};

impl<'p> Evaluator<'p> {
    pub fn called_by_macro(&mut self, definition: Sym, args: Arguments<'p>) -> Vec<(Sym, Evidence)> {
        let mut called = Vec::new();
        for (position, &arg) in args.exprs.iter().enumerate() {
            if self.family.rules.textual_includes
                && let Value::Named(functions, evidence) = self.resolve(args.file, arg, Space::CALL)
                && self.program.symbol(functions[0].sym).kind == Kind::Function
                && self.calls_param(definition, position)
            {
                called.extend(functions.iter().map(|function| (function.sym, evidence)));
            }
        }
        called
    }

    /// A macro's value is a tuple of the calls in its body that involve its parameters.
    fn calls_param(&mut self, definition: Sym, position: usize) -> bool {
        let (program, symbol) = (self.program, self.program.symbol(definition));
        let facts = program.facts(definition.file);
        let (Some(param), Expr::Tuple(calls)) = (symbol.params.get(position), facts.expr(symbol.value)) else {
            return false;
        };
        let passes_it_on =
            |this: &mut Self, callee: ExprId, at: usize| match this.resolve(definition.file, callee, Space::CALL) {
                Value::Named(inner, _) => {
                    program.symbol(inner[0].sym).kind == Kind::Macro && this.calls_param(inner[0].sym, at)
                }
                _ => false,
            };
        calls.iter().any(|&call| {
            let Expr::Call { callee, args } = facts.expr(call) else { return false };
            let at = args.iter().position(|&arg| arg == param.value);
            *callee == param.value
                || at.is_some_and(|at| self.step(|this| passes_it_on(this, *callee, at)) == Some(true))
        })
    }
}
