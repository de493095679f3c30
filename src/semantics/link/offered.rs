//! Follows the functions that a framework offers in another place or under another type than they are written in.
//!
//! A reducer `add(state, action)` is offered as `actions.add(item)`. The `logout` that a React provider puts into its
//! context is offered as that field of the context's type.
//!
//! Invariant: such a function is called by the signature that it is offered under, so its own parameters are never held
//! against the arguments.

use std::rc::Rc;

use super::evaluate::Evaluator;
use super::names::SpelledName;
use super::program::{FileId, GlobalSymbol, Program};
use super::value::{Binding, Candidate, Value, bound_value};
use crate::base::kinds::Evidence;
use crate::base::paths;
use crate::semantics::facts::{Expr, ExprId, NameHash, Space, TOP_LEVEL, special};

const PROVIDED: NameHash = NameHash::of_const(special::PROVIDED);
/// What a function is offered as is kept among its type arguments, under this name.
const OFFERED_AS: NameHash = NameHash::of_const("<offered as>");
/// More providers of one type than this say nothing about which of them a consumer has.
const MAX_PROVIDERS: usize = 4;

/// An object that stands behind the values of some type.
#[derive(Clone, Copy)]
pub(super) struct Provider {
    file: FileId,
    object: ExprId,
}

impl Candidate {
    pub fn offered_as(&self) -> Option<&Value> {
        bound_value(&self.bindings, OFFERED_AS)
    }
}

impl Program<'_> {
    /// Files each provider under its type and that type's ancestors. Those of tests only stand in for the real ones.
    pub(super) fn find_providers(&mut self) {
        let mut found = Vec::new();
        for (position, unit) in self.units.iter().enumerate() {
            let file = FileId(position as u32);
            let provisions = unit.facts.members_named(TOP_LEVEL, PROVIDED);
            if provisions.is_empty() || paths::is_test(unit.path) {
                continue;
            }
            let mut evaluator = Evaluator::new(self, file);
            for provision in provisions {
                let Expr::Tuple(pair) = unit.facts.expr(provision.value) else { continue };
                let &[instance, object] = &pair[..] else { continue };
                evaluator.renew_allowance();
                let classes = evaluator.own_classes(instance);
                found.extend(classes.into_iter().map(|class| (class, Provider { file, object })));
            }
        }
        for (class, provider) in found {
            self.providers.entry(class).or_default().push(provider);
        }
    }

    fn providers_of(&self, class: GlobalSymbol) -> &[Provider] {
        match self.providers.get(&class) {
            Some(providers) if providers.len() <= MAX_PROVIDERS => providers,
            _ => &[],
        }
    }
}

impl Evaluator<'_> {
    /// The repository's types that the value of an expression in the linked file has.
    fn own_classes(&mut self, instance: ExprId) -> Vec<GlobalSymbol> {
        let mut classes = Vec::new();
        for class in self.value(self.home, instance).options().iter().filter_map(Value::class) {
            classes.extend(self.lineage(class).iter().filter_map(Value::class));
        }
        classes.retain(|class| !self.program.is_library(class.file));
        classes
    }

    /// The value of an [`Expr::Offered`].
    pub fn offered(&mut self, file: FileId, function: ExprId, signature: ExprId) -> Value {
        let signature = self.value(file, signature);
        match self.value(file, function) {
            Value::Named(functions, evidence) => Value::Named(offer(&functions, &signature), evidence),
            _ => signature,
        }
    }

    /// The functions that providers give for a field or method of a type.
    pub fn provided_functions(&mut self, member: GlobalSymbol) -> Vec<Candidate> {
        let program = self.program;
        let mut functions: Vec<Candidate> = Vec::new();
        for provider in program.providers_of(program.parent(member)) {
            let object = self.value(provider.file, provider.object);
            let name = SpelledName::new(&program.facts(member.file).names, program.declaration(member).name);
            if let Value::Named(given, _) = self.member(&object, name, Space::TERM)
                && let symbol = given[0].symbol
                && symbol != member
                && program.kind(symbol).is_callable()
                && !program.is_library(symbol.file)
                && functions.iter().all(|earlier| earlier.symbol != symbol)
            {
                functions.push(Candidate::unbound(symbol));
            }
        }
        functions
    }

    /// What a field holds that is `declared` as a function: those that providers give for it, if there are any.
    pub fn or_provided(&mut self, field: GlobalSymbol, declared: Value) -> Value {
        if !matches!(declared, Value::Function(_)) {
            return declared;
        }
        let functions = self.step(|this| this.provided_functions(field)).unwrap_or_default();
        if functions.is_empty() { declared } else { Value::Named(offer(&functions, &declared), Evidence::Structure) }
    }

    /// The bases of a type that only stands for whatever is provided. Any other type gets none.
    pub fn provided_bases(&mut self, class: GlobalSymbol) -> Vec<Value> {
        let program = self.program;
        if program.facts(class.file).members_named(class.index, PROVIDED).is_empty() {
            return Vec::new();
        }
        match program.providers_of(class) {
            [] => vec![Value::Unknown],
            providers => providers.iter().map(|provider| self.value(provider.file, provider.object)).collect(),
        }
    }
}

fn offer(functions: &[Candidate], signature: &Value) -> Rc<[Candidate]> {
    let binding = Binding { name: OFFERED_AS, value: signature.clone() };
    functions.iter().map(|function| Candidate { symbol: function.symbol, bindings: vec![binding.clone()] }).collect()
}
