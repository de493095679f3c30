//! Finds the members that a type gets from outside its own declaration. They come from three places:
//!
//! - A block that extends one type, such as `impl Cart { ... }` or `extension Cart { ... }`.
//! - An extension function, such as Kotlin's `fun Cart.total()`.
//! - A blanket extension of every type that meets a bound, such as `impl<T: Read> ReadExt for T`.
//!
//! Invariant: where it cannot be checked that an extension function or a blanket extension applies,
//! the member's evidence is lowered to say so.

use std::rc::Rc;
use std::slice;

use super::evaluate::Evaluator;
use super::modules::SeenFrom;
use super::names::SpelledName;
use super::program::GlobalSymbol;
use super::value::{Binding, Candidate, FOREIGN, SELF, Value};
use crate::base::kinds::{Evidence, Visibility};
use crate::semantics::facts::{Form, NameHash, Space, UNKNOWN};

/// The distance to a receiver that takes any type, as in `fun <T> T.also()`. All others are nearer.
const FARTHEST: u32 = u32::MAX;

impl Evaluator<'_> {
    /// A member of blocks that extend the type of `instance`. The type's inherent methods come
    /// before those that it has for a trait.
    pub fn extension_member(
        &mut self,
        extensions: &[GlobalSymbol],
        instance: &Value,
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        let program = self.program;
        let mut inherent = Vec::new();
        let mut for_traits = Vec::new();
        for &extension in extensions {
            let Some(member) = self.direct_member(extension, name, space, SeenFrom::Outside) else { continue };
            if !program.is_library(extension.file) && !self.family.modules.builds_with(self.home, extension.file) {
                continue;
            }
            let Some(bindings) = self.extension_bindings(extension, instance) else { continue };
            let is_inherent = self.family.rules.overloads || program.declaration(extension).bases.is_empty();
            match self.tie_to_receiver(member, extension, bindings, receiver) {
                Value::Named(candidates, _) if is_inherent => inherent.extend_from_slice(&candidates),
                Value::Named(candidates, _) => for_traits.extend_from_slice(&candidates),
                value if value.is_known() => return Some(value),
                _ => {}
            }
        }
        let mut candidates = if inherent.is_empty() { for_traits } else { inherent };
        // A nested type can be partial too, and then each of its parts has been found.
        for candidate in &mut candidates {
            candidate.symbol = program.whole(candidate.symbol);
        }
        candidates.dedup_by_key(|candidate| candidate.symbol);
        Value::from_candidates(candidates, Evidence::Receiver)
    }

    /// What the type parameters of a block are for `instance`, or `None` if the block is for other
    /// type arguments.
    fn extension_bindings(&mut self, extension: GlobalSymbol, instance: &Value) -> Option<Vec<Binding>> {
        let extended = self.declared_value(extension);
        if have_different_args(&extended, instance) {
            return None;
        }
        let mut bindings = Vec::new();
        self.unify(&extended, instance, &mut bindings);
        // A block can also use the type's own names for its type parameters.
        if let Value::Object(object) = instance {
            bindings.extend(self.bindings_of(object));
        }
        // `Box::new(value)` leaves the type argument to be inferred.
        bindings.retain(|binding| !binds_to_itself(binding));
        Some(bindings)
    }

    /// A member that is declared for any type that fits: an extension function, or else a member of
    /// a blanket extension.
    pub fn added_member(&mut self, receiver: &Value, name: NameHash, space: Space) -> Option<Value> {
        if let Some(function) = self.extension_function(receiver, name, space) {
            return Some(function);
        }
        let blankets = &self.family.blanket_extensions;
        blankets.iter().find_map(|&blanket| self.blanket_member(blanket, receiver, name, space))
    }

    /// The extension functions that the file sees and that take `receiver`, with the best fit first.
    pub fn extension_function(&mut self, receiver: &Value, name: NameHash, space: Space) -> Option<Value> {
        let functions = self.family.extension_functions.get(&name)?;
        let imported = self.imported_as(name);

        let mut fitting = Vec::new();
        for &function in functions {
            let declaration = self.program.declaration(function);
            let declared_space = if declaration.holds_value() { Space::VALUE } else { Space::CALL };
            if !self.sees_extension_function(function, &imported) || !space.overlaps(declared_space) {
                continue;
            }
            let declared_receiver = self.value(function.file, declaration.receiver);
            let takes_any_type = matches!(&declared_receiver, Value::Param(param) if !param.bound.is_known());
            let distance = match self.distance(receiver, &declared_receiver) {
                Some(distance) => distance,
                None if takes_any_type => FARTHEST,
                None => continue,
            };
            let mut bindings = vec![Binding { name: SELF, value: receiver.clone() }];
            self.unify(&declared_receiver, receiver, &mut bindings);
            fitting.push((distance, Candidate { symbol: function, bindings }));
        }
        if fitting.is_empty() {
            return None;
        }
        fitting.sort_by_key(|(distance, _)| *distance);
        if self.family.rules.applies_values && !self.family.rules.overloads {
            let nearest = fitting[0].0;
            fitting.retain(|(distance, _)| *distance == nearest);
        }
        // A type from outside may have a method of this name, which would win.
        let evidence = if matches!(receiver, Value::Foreign(_)) { Evidence::Union } else { Evidence::Receiver };
        Some(Value::Named(fitting.into_iter().map(|(_, candidate)| candidate).collect(), evidence))
    }

    /// The extension methods in scope that may take a receiver whose type is not known well enough to check that,
    /// as in `builder.Services.AddShop()`. They are assumed only if no likelier method has their name.
    pub fn assumed_extension_method(&mut self, receiver: &Value, name: SpelledName) -> Option<Value> {
        let program = self.program;
        let family = self.family;
        let functions = family.extension_functions.get(&name.hash)?;
        let may_be_any_of_ours = matches!(receiver, Value::Unknown);
        let is_name_of_member =
            || family.members_named(name.hash).any(|member| program.declaration(member).receiver == UNKNOWN);
        let is_common = family.rules.is_common_method(name.text);
        if is_common || (may_be_any_of_ours && is_name_of_member()) {
            return None;
        }
        let mut assumed = Vec::new();
        for &function in functions {
            let declared = self.value(function.file, program.declaration(function).receiver);
            let open: Vec<NameHash> = program.generics(function).collect();
            if self.sees_extension_function(function, &[])
                && self.standard_conversion(receiver, &declared, &open).is_some()
            {
                let mut bindings = vec![Binding { name: SELF, value: receiver.clone() }];
                self.unify(&declared, receiver, &mut bindings);
                assumed.push(Candidate { symbol: function, bindings });
            }
        }
        Value::from_candidates(assumed, Evidence::Union)
    }

    /// Whether the file that is being linked can call some extension function of the repository by this name.
    pub fn sees_extension_named(&mut self, name: NameHash) -> bool {
        let Some(functions) = self.family.extension_functions.get(&name) else { return false };
        let imported = self.imported_as(name);
        functions.iter().any(|&function| {
            // One that is a member is in sight wherever an instance of its class is an implicit receiver.
            let declaration = self.program.declaration(function);
            let is_member = (declaration.form != Form::Static || self.family.rules.calls_without_brackets)
                && !self.program.parent(function).is_top_level();
            let is_shared_member = is_member && declaration.visibility != Visibility::Private;
            !self.program.is_library(function.file)
                && (is_shared_member || self.sees_extension_function(function, &imported))
        })
    }

    /// The definitions that the top level of the file that is being linked binds to `name`.
    fn imported_as(&mut self, name: NameHash) -> Rc<[Candidate]> {
        match self.direct_member(self.home.top_level(), name, Space::ANY, SeenFrom::Inside) {
            Some(Value::Named(candidates, _)) => candidates,
            _ => Rc::default(),
        }
    }

    /// Whether the file that is being linked can call `function`. `imported` holds what its top
    /// level binds to the function's name.
    fn sees_extension_function(&mut self, function: GlobalSymbol, imported: &[Candidate]) -> bool {
        let program = self.program;
        if program.declaration(function).visibility == Visibility::Private && function.file != self.home {
            return false;
        }
        if imported.iter().any(|candidate| candidate.symbol == function) {
            return true;
        }
        if !program.is_library(function.file) && !self.family.modules.builds_with(self.home, function.file) {
            return false;
        }
        program.package_around(function).is_none_or(|package| self.sees_package(package))
            || (self.family.rules.calls_without_brackets && self.may_import_extension(function))
            || self.full_name(program.parent(function)).is_some_and(|class| self.sees_package(&class))
    }

    /// A member of one blanket extension or of the trait that it implements, if `receiver` meets
    /// the extension's bounds.
    fn blanket_member(
        &mut self,
        blanket: GlobalSymbol,
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        let member = match self.extension_member(slice::from_ref(&blanket), receiver, receiver, name, space) {
            Some(member) => member,
            None => {
                let traits = self.declared_bases(blanket);
                traits.iter().find_map(|implemented| self.inherited_member(implemented, receiver, name, space))?
            }
        };
        let Value::Param(extended) = self.declared_value(blanket) else { return None };
        // `None` is less than any evidence, so a bound that is not met decides.
        let weakest = extended.bound.options().iter().map(|bound| self.meets_bound(receiver, bound)).min()?;
        weakest.map(|evidence| member.at_most(evidence))
    }

    /// How sure it is that `value` meets a bound, or `None` if it does not.
    fn meets_bound(&mut self, value: &Value, bound: &Value) -> Option<Evidence> {
        match bound {
            Value::Unknown if *value == FOREIGN => Some(Evidence::Ambiguous),
            Value::Unknown => Some(Evidence::Union),
            Value::Function(_) => self.signature(value).map(|_| Evidence::Union),
            Value::Object(object) => self.seen_as(value, object.class).map(|_| Evidence::Receiver),
            _ if self.distance(value, bound).is_some() => Some(Evidence::Receiver),
            // Derived and outside implementations of outside traits cannot be seen.
            _ => Some(Evidence::Ambiguous),
        }
    }
}

/// Whether an extension of `Box<A>` is being tried on a `Box<B>`.
fn have_different_args(extended: &Value, instance: &Value) -> bool {
    let (Value::Object(extended), Value::Object(instance)) = (extended, instance) else { return false };
    extended.args.iter().zip(&instance.args).any(|pair| match pair {
        (Value::Object(wanted), Value::Object(given)) => wanted.class != given.class,
        _ => false,
    })
}

/// Whether a binding says no more than that `T` is `T`.
fn binds_to_itself(binding: &Binding) -> bool {
    matches!(&binding.value, Value::Param(param) if param.name == binding.name && !param.bound.is_known())
}
