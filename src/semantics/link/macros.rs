//! Finds the functions that a C macro is given and calls. After `#define RUN(f) f()`, the code
//! `RUN(load)` is a call of `load`.
//!
//! Invariant: a function counts as called only if the macro's body calls that very parameter, or
//! passes it to another macro that does.

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::overloads::are_twins;
use super::program::{FileId, GlobalSymbol};
use super::value::Value;
use crate::base::kinds::{Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Space};

/// A function that a macro calls.
pub(super) struct CalledFunction {
    pub symbol: GlobalSymbol,
    /// How sure it is that the macro's argument means this function.
    pub evidence: Evidence,
}

impl<'p> Evaluator<'p> {
    /// The functions among `args` that the macro `definition` calls.
    pub fn called_by_macro(&mut self, definition: GlobalSymbol, args: Arguments<'p>) -> Vec<CalledFunction> {
        if !self.family.rules.textual_includes {
            return Vec::new();
        }
        let mut called = Vec::new();
        for (position, &arg) in args.exprs.iter().enumerate() {
            if let Value::Named(functions, evidence) = self.resolve(args.file, arg, Space::CALL)
                && matches!(self.program.kind(functions[0].symbol), Kind::Function | Kind::Method)
                && are_twins(self.program, functions.iter())
                && self.calls_param(definition, position)
            {
                called.extend(functions.iter().map(|function| CalledFunction { symbol: function.symbol, evidence }));
            }
        }
        called
    }

    /// Whether a macro calls its parameter at `position`, itself or through other macros.
    fn calls_param(&mut self, definition: GlobalSymbol, position: usize) -> bool {
        let facts = self.program.facts(definition.file);
        let declaration = self.program.declaration(definition);
        let Some(param) = declaration.params.get(position) else { return false };
        // A macro's value is a tuple of the calls in its body that involve its parameters.
        let Expr::Tuple(calls) = facts.expr(declaration.value) else { return false };
        for &call in calls {
            let Expr::Call { callee, args } = facts.expr(call) else { continue };
            if *callee == param.value {
                return true;
            }
            let Some(passed_at) = args.iter().position(|&arg| arg == param.value) else { continue };
            if self.step(|this| this.is_macro_that_calls(definition.file, *callee, passed_at)) == Some(true) {
                return true;
            }
        }
        false
    }

    fn is_macro_that_calls(&mut self, file: FileId, callee: ExprId, position: usize) -> bool {
        let Some(inner) = self.resolve(file, callee, Space::CALL).first_definition() else { return false };
        self.program.kind(inner) == Kind::Macro && self.calls_param(inner, position)
    }
}
