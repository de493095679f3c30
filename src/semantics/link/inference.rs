//! Infers type arguments from the arguments of a call. Given `first<T>(items: List<T>): T`, the
//! call `first(carts)` binds `T` to `Cart`.
//!
//! Invariant: the first binding of a type parameter stands. Inference never fails: where a declared
//! type and a value do not match, it binds nothing.

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::names::SpelledName;
use super::outside::Outsider;
use super::program::FileId;
use super::value::{Binding, Candidate, Object, SELF, Value, bound_value};
use crate::base::kinds::Kind;
use crate::semantics::facts::{Expr, ExprId, Form, Space};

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
                if self.is_of_stub(function.symbol) {
                    self.unify_inputs(&declared, &given, &mut bindings);
                }
            }
        }
        bindings
    }

    /// The value of an [`Expr::Returning`].
    pub fn returning(&mut self, file: FileId, function: ExprId, result: ExprId) -> Value {
        let found = self.resolve(file, function, Space::TERM);
        let Value::Named(functions, evidence) = self.or_stub(found.clone()) else { return found };
        if !self.is_of_stub(functions[0].symbol) || !self.program.kind(functions[0].symbol).is_callable() {
            return found;
        }
        let wanted = self.value(file, result);
        let mut functions = functions.to_vec();
        for function in &mut functions {
            let declared = self.declared_value(function.symbol);
            let mut implied = Vec::new();
            self.unify_inputs(&declared, &wanted, &mut implied);
            self.unify(&declared, &wanted, &mut implied);
            // What the caller leaves open is for the arguments to decide. A stub's tuple only has places to spare.
            implied.retain(|binding| matches!(binding.value, Value::Tuple(_)) || !binding.value.has_open_params(&[]));
            function.bindings.extend(implied);
        }
        Value::Named(functions.into(), evidence)
    }

    /// Binds the type parameters in what a `declared` function takes.
    fn unify_inputs(&mut self, declared: &Value, given: &Value, bindings: &mut Vec<Binding>) {
        if let Value::Function(declared) = declared
            && let Some(given) = self.signature(given)
        {
            for (declared, given) in declared.params.iter().zip(&given.params) {
                // A lambda's parameter may only be the open type parameter again.
                if !matches!(given, Value::Param(_)) {
                    self.unify(declared, given, bindings);
                }
            }
        }
    }

    /// Matches the fields of a stub's interface, such as that of a function's options, with the members of `given`.
    fn unify_fields(&mut self, declared: &Object, given: &Value, bindings: &mut Vec<Binding>) {
        let program = self.program;
        let facts = program.facts(declared.class.file);
        let arguments = self.bindings_of(declared);
        for member in facts.members_of(declared.class.index) {
            let &Expr::Symbol(index) = facts.expr(member.value) else { continue };
            let field = declared.class.file.symbol(index);
            if program.kind(field) != Kind::Field {
                continue;
            }
            let wanted = self.declared_value(field).substitute(&arguments);
            if wanted.has_open_params(bindings) {
                let found = self.member(given, SpelledName::new(&facts.names, member.name), Space::TERM);
                let found = self.contents(found);
                self.unify(&wanted, &found, bindings);
            }
        }
    }

    /// Whether `given` can fit `declared` only by its members: it is a literal or a module, and that is of a stub.
    pub fn fits_by_fields(&self, declared: &Object, given: &Value) -> bool {
        let is_shapeless = match given {
            Value::Object(object) => self.program.form(object.class) == Form::Anonymous,
            Value::Named(found, _) => self.program.kind(found[0].symbol) == Kind::Module,
            _ => false,
        };
        is_shapeless && self.is_of_stub(declared.class) && self.program.kind(declared.class) == Kind::Interface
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
            (Value::Object(declared), _) if self.fits_by_fields(declared, given) => {
                self.unify_fields(declared, given, bindings);
            }
            // An object that can be called is passed for a function type.
            (Value::Function(declared), Value::Object(_)) if self.family.rules.is_dynamic => {
                if let Some(given) = self.signature(given) {
                    self.unify(&declared.returns, &given.returns, bindings);
                }
            }
            // A class from outside is passed for a function that makes its instances, as in `inject(Router)`.
            (Value::Function(declared), Value::Outside(class))
                if self.family.rules.is_dynamic && is_named_like_class(class) =>
            {
                let instance = self.instance_of(given.clone());
                self.unify(&declared.returns, &instance, bindings);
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
        // A `Promise` of something unknown is still no `T` of `Promise<T> | T`.
        if let Some(class) = given.class()
            && self.family.rules.is_dynamic
            && let Some(same) = options.iter().find(|option| option.class() == Some(class))
        {
            return self.unify(same, given, bindings);
        }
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

/// A name in capitals alone, such as `DOCUMENT`, is a constant's.
fn is_named_like_class(outsider: &Outsider) -> bool {
    let name = outsider.last_name();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
