//! Ranks the implicit conversion of one argument to one parameter, in a language with
//! [`Rules::ranks_conversions`](super::Rules::ranks_conversions).
//!
//! It adds to `fit` what such a language knows at a call: type arguments, `ref` arguments, nullable values, the results
//! of lambdas, and the conversions that a type declares.
//!
//! Invariant: a conversion is sure only if both types are known. One that cannot be ruled out is a guess.

use super::evaluate::Evaluator;
use super::fit::is_opaque;
use super::value::{Object, Value};
use crate::base::kinds::Kind;
use crate::semantics::facts::{NameHash, Space, special};

// These are the library's names for a `ref` or `out` variable, an `int?`, a collection expression such as `[1, 2]`,
// and the result of a method that has none.
const REFERENCE: NameHash = NameHash::of_const("_Reference");
const NULLABLE: NameHash = NameHash::of_const("Nullable");
const COLLECTION: NameHash = NameHash::of_const("_Collection");
const VOID: NameHash = NameHash::of_const("void");
const INT_CONSTANT: NameHash = NameHash::of_const(special::INT_CONSTANT);
const CONVERSION: NameHash = NameHash::of_const(special::IMPLICIT_CONVERSION);

/// A declared conversion is further than any ancestor, and nearer than the type that every value has.
const DECLARED_RANK: u32 = 500;

#[derive(Clone, Copy)]
pub(super) struct Conversion {
    /// It is 0 if the types are the same, and grows with the distance between them.
    pub rank: u32,
    pub is_sure: bool,
}

const IDENTITY: Conversion = Conversion { rank: 0, is_sure: true };
const GUESS: Conversion = Conversion { rank: 0, is_sure: false };

impl Conversion {
    /// Whether it is known to lead to a type that is nearer than the one that every value has.
    pub fn is_near(self) -> bool {
        self.is_sure && self.rank <= DECLARED_RANK
    }

    fn further(self, steps: u32) -> Self {
        Self { rank: self.rank + steps, ..self }
    }

    fn and(self, other: Self) -> Self {
        Self { rank: self.rank + other.rank, is_sure: self.is_sure && other.is_sure }
    }
}

impl Evaluator<'_> {
    /// How `arg` converts to `param`, if it can. `open` lists the type parameters that the call is yet to infer.
    pub fn ranked_conversion(&mut self, arg: &Value, param: &Value, open: &[NameHash]) -> Option<Conversion> {
        match (self.wrapped(arg, REFERENCE), self.wrapped(param, REFERENCE)) {
            // An `out var` has no type of its own, and stands for a null.
            (Some(Value::Null), Some(_)) => Some(GUESS),
            (Some(given), Some(wanted)) => self.type_argument_conversion(given, wanted, open),
            (None, None) => self.standard_conversion(arg, param, open).or_else(|| self.declared_conversion(arg, param)),
            _ => None,
        }
    }

    /// Whether an argument has no type that a type parameter could be inferred from.
    pub fn is_typeless(&self, arg: &Value) -> bool {
        *self.wrapped(arg, REFERENCE).unwrap_or(arg) == Value::Null
    }

    /// The `T` of a value whose type is the library's `wrapper<T>`.
    fn wrapped<'v>(&self, value: &'v Value, wrapper: NameHash) -> Option<&'v Value> {
        match value {
            Value::Object(object) if self.program.name(object.class) == wrapper => object.args.first(),
            _ => None,
        }
    }

    /// A conversion that the language itself defines.
    pub fn standard_conversion(&mut self, arg: &Value, param: &Value, open: &[NameHash]) -> Option<Conversion> {
        self.step(|this| this.standard_conversion_by_first_rule(arg, param, open)).unwrap_or(Some(GUESS))
    }

    fn standard_conversion_by_first_rule(
        &mut self,
        arg: &Value,
        param: &Value,
        open: &[NameHash],
    ) -> Option<Conversion> {
        if is_opaque(arg) {
            let wants_ours = param.class().is_some_and(|class| !self.program.is_library(class.file));
            return if wants_ours && !self.may_hold_ours(arg) { None } else { Some(GUESS) };
        }
        if let Some(item) = self.wrapped(arg, COLLECTION) {
            return self.collection_conversion(item, param, open);
        }
        if let Some(wanted) = self.wrapped(param, NULLABLE) {
            return match self.wrapped(arg, NULLABLE) {
                Some(given) => self.standard_conversion(given, wanted, open),
                None if *arg == Value::Null => Some(IDENTITY),
                None => Some(self.standard_conversion(arg, wanted, open)?.further(1)),
            };
        }
        match (arg, param) {
            (Value::Null, Value::Object(wanted)) if self.program.kind(wanted.class) == Kind::Enum => None,
            // An inferred type parameter becomes the type of its argument.
            (_, Value::Param(wanted)) if open.contains(&wanted.name) => {
                let bound = &wanted.bound.options()[0];
                // The library lists only a few of the interfaces that its types have.
                let is_standard = arg.class().is_some_and(|class| self.program.is_library(class.file));
                let may_meet = is_standard && bound.class().is_none() && self.wrapped(arg, NULLABLE).is_none();
                if !bound.is_known() || may_meet || self.fit(arg, bound).is_some() { Some(IDENTITY) } else { None }
            }
            (Value::Param(given), Value::Param(wanted)) if given.name == wanted.name => Some(IDENTITY),
            (Value::Foreign(given), Value::Foreign(wanted)) if given == wanted && !self.is_void(arg) => Some(IDENTITY),
            (_, Value::Param(_) | Value::Unknown) => Some(GUESS),
            (Value::Union(options), _) => self.conversion_of_every_option(options, param, open),
            (Value::Function(_) | Value::Named(..), _) => self.lambda_conversion(arg, param, open),
            _ => self.conversion_of_instance(arg, param, open),
        }
    }

    /// A collection expression has no type of its own, and converts to any collection that its items convert to.
    fn collection_conversion(&mut self, item: &Value, param: &Value, open: &[NameHash]) -> Option<Conversion> {
        let is_root_type = self.type_name(param) == Some(NameHash::of(self.family.rules.root_type));
        match param {
            Value::Object(wanted) if !self.program.is_library(wanted.class.file) => Some(GUESS),
            Value::Object(wanted) => Some(self.ranked_conversion(item, wanted.args.first()?, open)?.further(1)),
            Value::Foreign(_) if !is_root_type && !self.is_primitive(param) => Some(GUESS),
            _ => None,
        }
    }

    /// The operands of `a ?? b` or `a + b` convert as badly as the worst of them.
    fn conversion_of_every_option(
        &mut self,
        options: &[Value],
        param: &Value,
        open: &[NameHash],
    ) -> Option<Conversion> {
        let mut worst = IDENTITY;
        let options: Vec<&Value> =
            options.iter().map(|option| self.wrapped(option, NULLABLE).unwrap_or(option)).collect();
        let are_all_numbers = options.iter().all(|option| self.is_primitive(option));
        for option in options {
            // A number beside another type takes that on, as in `price * 2m` or `level + step`.
            if !are_all_numbers && self.is_primitive(option) {
                continue;
            }
            let conversion = self.standard_conversion(option, param, open)?;
            worst = Conversion { rank: worst.rank.max(conversion.rank), ..worst.and(conversion) };
        }
        Some(worst)
    }

    fn conversion_of_instance(&mut self, arg: &Value, param: &Value, open: &[NameHash]) -> Option<Conversion> {
        if let Value::Object(wanted) = param
            && !wanted.args.is_empty()
            && let Some(Value::Object(given)) = self.seen_as(arg, wanted.class)
        {
            let steps = match arg.class() {
                Some(class) => self.lineage(class).iter().position(|base| base.class() == Some(wanted.class))?,
                None => 1,
            };
            return Some(self.conversion_of_type_arguments(&given, wanted, open)?.further(steps as u32));
        }
        let is_constant = self.type_name(arg) == Some(INT_CONSTANT);
        // The constant may be 0, which converts to every enum.
        if is_constant && param.class().is_some_and(|class| self.program.kind(class) == Kind::Enum) {
            return Some(GUESS);
        }
        let cost = self.fit(arg, param)?;
        // The first conversion of a constant is to the type that it really has.
        Some(Conversion { rank: cost.distance.saturating_sub(u32::from(is_constant)), is_sure: cost.guesses == 0 })
    }

    fn conversion_of_type_arguments(
        &mut self,
        given: &Object,
        wanted: &Object,
        open: &[NameHash],
    ) -> Option<Conversion> {
        let mut total = IDENTITY;
        for (given, wanted) in given.args.iter().zip(&wanted.args) {
            total = total.and(self.type_argument_conversion(given, wanted, open)?);
        }
        Some(total)
    }

    /// A type argument may vary along the hierarchy, but a number in it never widens.
    fn type_argument_conversion(&mut self, given: &Value, wanted: &Value, open: &[NameHash]) -> Option<Conversion> {
        if self.is_void(given) {
            return None;
        }
        let Some(conversion) = self.standard_conversion(given, wanted, open) else {
            // An `IComparer<Animal>` is an `IComparer<Dog>`.
            let may_vary_downwards = !self.is_primitive(wanted) && self.distance(wanted, given).is_some();
            return if may_vary_downwards { Some(GUESS) } else { None };
        };
        let becomes_nullable = matches!(given, Value::Param(_)) && self.wrapped(wanted, NULLABLE).is_some();
        if becomes_nullable || (conversion.rank > 0 && self.is_primitive(given)) {
            return None;
        }
        Some(Conversion { rank: conversion.rank.min(DECLARED_RANK / 2), ..conversion })
    }

    /// Converts a lambda, a delegate or the name of a method.
    fn lambda_conversion(&mut self, arg: &Value, param: &Value, open: &[NameHash]) -> Option<Conversion> {
        let Value::Function(wanted) = param else {
            return if matches!(param, Value::Foreign(_)) && !self.is_primitive(param) { Some(GUESS) } else { None };
        };
        if matches!(arg, Value::Named(overloads, _) if overloads.len() > 1) {
            return Some(GUESS);
        }
        let given = self.signature(arg)?;
        if given.params.len() != wanted.params.len() {
            return None;
        }
        // A lambda that writes the types of its parameters must be able to take what the delegate passes.
        for (taken, passed) in given.params.iter().zip(&wanted.params) {
            if !is_opaque(taken) && !passed.has_open_params(&[]) {
                self.ranked_conversion(passed, taken, open)?;
            }
        }
        match (self.is_void(&given.returns), self.is_void(&wanted.returns)) {
            (true, true) => Some(IDENTITY),
            (true, false) => None,
            _ if is_opaque(&given.returns) => Some(GUESS),
            // A delegate that takes the result is better than one that drops it.
            (false, true) => Some(IDENTITY.further(DECLARED_RANK)),
            (false, false) => {
                let conversion = self.ranked_conversion(&given.returns, &wanted.returns, open)?;
                Some(Conversion { rank: conversion.rank.min(DECLARED_RANK - 1), ..conversion })
            }
        }
    }

    fn is_void(&self, value: &Value) -> bool {
        self.type_name(value) == Some(VOID)
    }

    /// A conversion by an `implicit operator` of either type.
    fn declared_conversion(&mut self, arg: &Value, param: &Value) -> Option<Conversion> {
        let mut found = None;
        for owner in [param, arg] {
            let Some(Value::Named(operators, _)) = self.instance_member(owner, CONVERSION, Space::CALL) else {
                continue;
            };
            for operator in operators.iter() {
                let Some(source) = self.param_type(operator.symbol, 0) else { continue };
                let target = self.declared_value(operator.symbol).substitute(&operator.bindings);
                if let Some(before) = self.standard_conversion(arg, &source.substitute(&operator.bindings), &[])
                    && self.standard_conversion(&target, param, &[]).is_some_and(|after| after.is_sure)
                {
                    if before.is_sure {
                        return Some(IDENTITY.further(DECLARED_RANK));
                    }
                    found = Some(GUESS);
                }
            }
        }
        found
    }
}
