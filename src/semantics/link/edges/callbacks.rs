//! Links the code that hands a function over, or sets it off, to that function.
//!
//! Invariant: these edges are no calls, and a use that gets none is never put in doubt. Whatever names the function is
//! linked by a reference of its own.

use super::{Linker, MAX_RIVALS, Site};
use crate::base::kinds::{EdgeKind, Evidence};
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space};
use crate::semantics::link::findings::is_credible;
use crate::semantics::link::value::{Value, bound_value};

/// A type of a stub that has this type parameter runs the function that it is bound to, when any method is called.
const RUNS: NameHash = NameHash::of_const("Runs");

impl Linker<'_> {
    /// Links an argument or a prop, if it is a function or a constant that can be called.
    pub(super) fn link_passed(&mut self, site: Site, expr: ExprId) {
        let found = self.evaluator.resolve(self.file, expr, Space::TERM);
        let contents = self.evaluator.contents(found.clone());
        self.add_callbacks(site, &contents);
        self.link_maker(site, expr, &contents);
        if let Value::Named(variables, evidence) = found
            && let variable = variables[0].symbol
            && self.program.kind(variable).is_variable()
            && !self.program.kind(variable).is_field_or_variant()
            && !matches!(contents, Value::Class(_))
            && self.evaluator.signature(&contents).is_some()
        {
            self.add(site, variable, EdgeKind::Callback, evidence);
        }
    }

    /// Links a call such as `mutation.mutate()` to the function that the mutation was made with.
    pub(super) fn link_set_off(&mut self, site: Site, callee: &Value) {
        let method = match callee {
            Value::Object(_) => self.evaluator.stubbed_contents(callee.clone()),
            _ => callee.clone(),
        };
        if let Value::Named(methods, _) = &method
            && self.evaluator.is_of_stub(methods[0].symbol)
            && let Some(function) = bound_value(&methods[0].bindings, RUNS)
        {
            self.add_callbacks(site, &function.clone().at_most(Evidence::Structure));
        }
    }

    /// Links a use of `save`, after `const save = useSaver()`, to `useSaver`. A lambda that it returns has no symbol, so
    /// what the lambda calls is charged to it.
    pub(super) fn link_maker(&mut self, site: Site, expr: ExprId, value: &Value) {
        if matches!(value, Value::Function(_))
            && let &Expr::Call { callee, .. } = self.facts.expr(expr)
        {
            let maker = self.evaluator.resolve(self.file, callee, Space::TERM);
            self.add_callbacks(site, &maker.at_most(Evidence::Union));
        }
    }

    fn add_callbacks(&mut self, site: Site, value: &Value) {
        let Value::Named(functions, evidence) = value else { return };
        if !is_credible(*evidence) || functions.len() > MAX_RIVALS {
            return;
        }
        for function in functions.iter() {
            let declaration = self.program.declaration(function.symbol);
            if declaration.kind.is_callable() && declaration.form != Form::Property {
                self.add(site, function.symbol, EdgeKind::Callback, *evidence);
            }
        }
    }
}
