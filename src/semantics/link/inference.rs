//! Infers type arguments from the arguments of a call. Given `first<T>(items: List<T>): T`, the
//! call `first(carts)` binds `T` to `Cart`.
//!
//! Invariant: the first binding of a type parameter stands. Inference never fails: where a declared
//! type and a value do not match, it binds nothing.

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::value::{Binding, Candidate, SELF, Value, bound_value};

impl<'p> Evaluator<'p> {
    /// The bindings that a function has already, followed by those that `args` imply.
    pub fn infer(&mut self, function: &Candidate, args: Arguments<'p>) -> Vec<Binding> {
        let mut bindings = function.bindings.clone();
        let own_args = self.without_receiver(function, args);
        if own_args.exprs.len() < args.exprs.len() {
            let declared = self.value(function.symbol.file, self.program.declaration(function.symbol).receiver);
            let given = self.value(args.file, args.exprs[0]);
            self.unify(&declared, &given, &mut bindings);
        }
        let args = own_args;
        let matching = self.match_arguments(function.symbol, args);
        for (&arg, slot) in args.exprs.iter().zip(matching.slots) {
            if let Some(slot) = slot
                && let Some(declared) = self.param_type(function.symbol, slot)
                && declared.has_open_params(&bindings)
            {
                let given = self.value(args.file, arg);
                self.unify(&declared, &given, &mut bindings);
            }
        }
        bindings
    }

    /// Binds the type parameters in `declared` to the matching parts of `given`.
    pub fn unify(&mut self, declared: &Value, given: &Value, bindings: &mut Vec<Binding>) {
        if given.is_known() {
            self.step(|this| this.unify_known(declared, given, bindings));
        }
    }

    fn unify_known(&mut self, declared: &Value, given: &Value, bindings: &mut Vec<Binding>) {
        match (declared, given) {
            (Value::Param(param), _) if param.name != SELF && bound_value(bindings, param.name).is_none() => {
                bindings.push(Binding { name: param.name, value: given.clone() });
                // A bound can mention more type parameters, as in `T extends List<U>`.
                self.unify(&param.bound, given, bindings);
            }
            (Value::Union(options), _) => self.unify_options(options, given, bindings),
            (Value::Class(declared), Value::Class(given)) => self.unify(declared, given, bindings),
            (Value::Tuple(declared), Value::Tuple(given)) => self.unify_pairwise(declared, given, bindings),
            (Value::Object(_), Value::Class(instance)) if let Some(object) = self.named_object(instance) => {
                self.unify(declared, &object, bindings);
            }
            // A lambda, function or class is passed for a function type, such as `(item: T) => U`.
            (Value::Object(_) | Value::Function(_), Value::Function(_) | Value::Named(..) | Value::Class(_)) => {
                if let (Some(declared), Some(given)) = (self.signature(declared), self.signature(given)) {
                    self.unify(&declared.returns, &given.returns, bindings);
                }
            }
            (Value::Object(declared), _) if !declared.args.is_empty() => {
                if let Some(Value::Object(given)) = self.seen_as(given, declared.class) {
                    self.unify_pairwise(&declared.args, &given.args, bindings);
                }
            }
            _ => {}
        }
    }

    /// Tries bare type parameters last, because `T | List<T>` given a list means the second.
    fn unify_options(&mut self, options: &[Value], given: &Value, bindings: &mut Vec<Binding>) {
        let shaped = options.iter().filter(|option| !matches!(option, Value::Param(_)));
        let bare = options.iter().filter(|option| matches!(option, Value::Param(_)));
        for option in shaped.chain(bare) {
            self.unify(option, given, bindings);
        }
    }

    fn unify_pairwise(&mut self, declared: &[Value], given: &[Value], bindings: &mut Vec<Binding>) {
        for (declared, given) in declared.iter().zip(given) {
            self.unify(declared, given, bindings);
        }
    }
}
