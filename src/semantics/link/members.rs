//! Finds what `value.name` means, for each sort of value.
//!
//! Invariant: a member that is not found is foreign only if neither it nor its value can be the
//! repository's, and unknown otherwise.

use std::rc::Rc;

use super::calls::CONSTRUCTOR;
use super::evaluate::Evaluator;
use super::modules::DELEGATE;
use super::names::SpelledName;
use super::outside::Outsider;
use super::program::GlobalSymbol;
use super::rules::Target;
use super::value::{Candidate, FOREIGN, TypeParam, Value};
use crate::base::kinds::{Evidence, Kind};
use crate::semantics::facts::{Form, NameHash, Space};

impl Evaluator<'_> {
    /// What `base.name` means.
    pub fn member(&mut self, base: &Value, name: SpelledName, space: Space) -> Value {
        match self.step(|this| this.member_in(base, base, name, space)) {
            Some(found) if self.family.rules.ranks_conversions && space == Space::CALL => match (&found, base) {
                (Value::Named(..), _) | (_, Value::Class(_) | Value::Outside(_) | Value::Package(_)) => found,
                _ => self.assumed_extension_method(base, name).unwrap_or(found),
            },
            Some(found) => {
                let found = self.choose_static_or_instance(found, base);
                self.member_of_other_side(&found, base, name.hash, space).unwrap_or(found)
            }
            None => Value::Unknown,
        }
    }

    /// Looks in `holder`, on behalf of a `receiver` that can be more specific. For `item.total()`
    /// with `item: T` and `T extends Cart`, the holder is a `Cart` and the receiver is a `T`.
    fn member_in(&mut self, holder: &Value, receiver: &Value, name: SpelledName, space: Space) -> Value {
        match holder {
            Value::Unknown | Value::Null => Value::Unknown,
            Value::Outside(outside) => self.member_of_outside(outside, name, space),
            Value::Package(package) => self.member_of_package(package, name, space),
            Value::Named(modules, _) if modules.len() > 1 && modules[0].symbol.is_top_level() => {
                self.member_of_twins(modules, name, space)
            }
            Value::Named(functions, _) if let Some(offered) = functions[0].offered_as() => {
                self.member(offered, name, space)
            }
            Value::Named(..) if self.family.rules.applies_values && self.is_function(holder) => {
                self.added_member(holder, name.hash, space).unwrap_or(FOREIGN)
            }
            Value::Named(candidates, _) => self.member_of_definition(candidates[0].symbol, name, space),
            Value::Class(instance) => self.member_of_class(instance, name, space),
            Value::Param(param) if param.is_presumed() => self.member_of_presumed(&param.bound, name, space),
            Value::Param(param) => self.member_of_type_param(param, receiver, name, space),
            Value::Super(class) => self.member_of_super(*class, name.hash, space),
            Value::Tuple(items) => match name.text.parse::<usize>() {
                Ok(position) => items.get(position).cloned().unwrap_or(Value::Unknown),
                Err(_)
                    if self.family.rules.applies_values
                        && let Some(added) = self.added_member(holder, name.hash, space) =>
                {
                    added
                }
                // The items of a C# tuple can have names, which the facts leave out.
                Err(_) if self.family.rules.ranks_conversions && self.may_hold_ours(holder) => Value::Unknown,
                // A label, or a method such as `at`, can give any of the items.
                Err(_) if self.may_hold_ours(holder) => Value::Unknown,
                Err(_) => FOREIGN,
            },
            Value::Function(_) => self.added_member(holder, name.hash, space).unwrap_or(FOREIGN),
            Value::Union(options) => self.member_of_union(options, receiver, name, space),
            Value::Object(_) | Value::Foreign(_) => self.member_of_instance(holder, receiver, name, space),
        }
    }

    fn is_function(&self, value: &Value) -> bool {
        value.first_definition().is_some_and(|symbol| self.program.kind(symbol).is_callable())
    }

    /// A member of the class of `instance`, or else one that its companion object inherits.
    fn member_of_class(&mut self, instance: &Value, name: SpelledName, space: Space) -> Value {
        if self.family.rules.calls_without_brackets
            && let Some(object) = self.named_object(instance)
        {
            return self.member_in(&object, &object, name, space);
        }
        let own = self.member_in(instance, instance, name, space);
        if !matches!(own, Value::Named(..))
            && let Some(object) = self.named_object(instance)
            && let Some(inherited) = self.instance_member(&object, name.hash, space)
        {
            return inherited;
        }
        own
    }

    /// A member of an outside type or module. The repository may extend the type, and the library
    /// may declare the name, as it does `List` in `typing.List`.
    fn member_of_outside(&mut self, outside: &Outsider, name: SpelledName, space: Space) -> Value {
        if let Some(declared) = self.stub_of(outside) {
            let declared = self.contents(declared);
            if let member @ Value::Named(..) = self.member(&declared, name, space) {
                return member;
            }
        }
        self.instance_member(&Value::Foreign(outside.clone()), name.hash, space)
            .or_else(|| self.library_member(name.hash, space))
            .unwrap_or_else(|| Value::Outside(outside.member(name)))
    }

    fn member_of_package(&mut self, package: &str, name: SpelledName, space: Space) -> Value {
        if let Some(member) = self.package_member(package, self.home, name.hash, space) {
            return member;
        }
        if let Some(submodule) = self.submodule(&Target::Package(package.to_owned()), name.text) {
            return submodule;
        }
        if self.family.rules.textual_includes
            && let Some(member) = self.member_of_outer_namesake(package, name, space)
        {
            return member;
        }
        self.library_member(name.hash, space).unwrap_or_else(|| Value::Outside(Outsider::in_package(package, name)))
    }

    /// A member of a module or a function. JavaScript functions serve as classes and as namespaces.
    fn member_of_definition(&mut self, symbol: GlobalSymbol, name: SpelledName, space: Space) -> Value {
        if self.program.kind(symbol) == Kind::Module {
            return self.module_member(symbol, name, space);
        }
        self.instance_member(&Value::plain_object(symbol), name.hash, space).unwrap_or(FOREIGN)
    }

    fn member_of_type_param(&mut self, param: &TypeParam, receiver: &Value, name: SpelledName, space: Space) -> Value {
        let of_bound = self.member_in(&param.bound, receiver, name, space);
        if of_bound == Value::Unknown
            && let Some(member) = self.member_of_includers(param, name.hash, space)
        {
            return member;
        }
        if of_bound == Value::Unknown || of_bound == FOREIGN {
            return self.added_member(receiver, name.hash, space).unwrap_or(of_bound);
        }
        of_bound
    }

    /// What `super.name` means inside `owner`.
    fn member_of_super(&mut self, owner: GlobalSymbol, name: NameHash, space: Space) -> Value {
        let this = self.this_in(owner);
        let Some(class) = this.class() else { return FOREIGN };
        let lineage = self.lineage(class);
        let ancestors = lineage.get(1..).unwrap_or_default();
        if let Some(found) = self.member_in_lineage(ancestors, &[], &this, name, space) {
            return found;
        }
        // A base class without a constructor is called itself.
        if name == CONSTRUCTOR
            && let Some(base) = ancestors.first().and_then(Value::class)
            && self.program.kind(base) == Kind::Class
        {
            return Value::named(base);
        }
        Value::Unknown
    }

    fn member_of_union(&mut self, options: &[Value], receiver: &Value, name: SpelledName, space: Space) -> Value {
        // The bounds of a type parameter all hold at once, whereas other unions are alternatives.
        let are_bounds = matches!(receiver, Value::Param(_));
        let mut members = Vec::with_capacity(options.len());
        for option in options {
            if !are_bounds && self.family.rules.reduces_unions && self.inherits_from_any(option, options, name, space) {
                continue;
            }
            let receiver = if are_bounds { receiver } else { option };
            members.push(self.member_in(option, receiver, name, space));
        }
        if are_bounds && let Some(definition) = members.iter().find(|member| matches!(member, Value::Named(..))) {
            return definition.clone();
        }
        merge_alternatives(members)
    }

    /// Whether the class of `option` inherits from another of the `options` that has the member too.
    fn inherits_from_any(&mut self, option: &Value, options: &[Value], name: SpelledName, space: Space) -> bool {
        let Some(class) = without_type_param(option).class() else { return false };
        let lineage = self.lineage(class);
        options.iter().map(without_type_param).any(|other| {
            let is_ancestor = other.class().is_some() && lineage[1..].iter().any(|base| base.class() == other.class());
            is_ancestor && self.instance_member(other, name.hash, space).is_some()
        })
    }

    fn member_of_instance(&mut self, instance: &Value, receiver: &Value, name: SpelledName, space: Space) -> Value {
        let Some(found) = self.inherited_member(instance, receiver, name.hash, space) else {
            return self.undeclared_member(instance, name, space);
        };
        // An extension function is called where no method of its name takes the arguments.
        if let Value::Named(methods, evidence) = &found
            && !self.family.rules.applies_values
            && let Some(Value::Named(functions, _)) = self.extension_function(receiver, name.hash, space)
        {
            return Value::Named(methods.iter().chain(functions.iter()).cloned().collect(), *evidence);
        }
        found
    }

    /// A member that neither the type of `instance` nor any of its ancestors declares.
    fn undeclared_member(&mut self, instance: &Value, name: SpelledName, space: Space) -> Value {
        if let Some(delegate) = self.instance_member(instance, DELEGATE, Space::ANY) {
            let delegate = self.instance_of(delegate);
            return self.member(&delegate, name, space);
        }
        if let Some(found) = self.added_member(instance, name.hash, space) {
            return found;
        }
        if let Some(found) = self.attached_member(instance, name, space) {
            return found;
        }
        for wrapped in self.wrapped_by_stub(instance) {
            let found = self.member(&wrapped, name, space);
            if found.is_known() && found != FOREIGN {
                return found;
            }
        }
        if let Value::Foreign(outsider) = instance {
            return self.member_of_foreign(outsider, name);
        }
        // Operators and loops ask for members such as `__iter__` or `0`, which the type need not have.
        let is_implicit = name.text.starts_with(|first: char| first == '_' || first.is_ascii_digit());
        // What a class inherits from outside can give its own instances back, as `Parcel.objects` does.
        let is_stub = instance.class().is_some_and(|class| self.is_of_stub(class));
        if is_implicit || is_stub || self.may_hold_ours(instance) { Value::Unknown } else { FOREIGN }
    }

    /// The member further up the lineage that suits `base`, if `found` is a static method of an instance or a field of
    /// a class. A Rails model can have both a scope and a column that are called `published`.
    fn member_of_other_side(&mut self, found: &Value, base: &Value, name: NameHash, space: Space) -> Option<Value> {
        if !self.family.rules.separates_statics {
            return None;
        }
        let program = self.program;
        let (instance, wants_static) = match base {
            Value::Class(instance) => (&**instance, true),
            instance => (instance, false),
        };
        let is_static = |symbol: GlobalSymbol| program.form(symbol) == Form::Static;
        let first = found.first_definition()?;
        let is_unsuitable = if wants_static { program.kind(first) == Kind::Field } else { is_static(first) };
        let class = without_type_param(instance).class()?;
        if !is_unsuitable || program.is_library(class.file) {
            return None;
        }
        self.lineage(class).chunks(1).find_map(|ancestor| {
            let member = self.member_in_lineage(ancestor, &[], instance, name, space)?;
            if is_static(member.first_definition()?) == wants_static { Some(member) } else { None }
        })
    }

    /// Where a static and an instance member share a name, keeps the one that suits `base`. In a
    /// language with overloads, that choice is left to the arguments.
    fn choose_static_or_instance(&self, found: Value, base: &Value) -> Value {
        let Value::Named(candidates, evidence) = &found else { return found };
        if candidates.len() == 1 || self.family.rules.overloads {
            return found;
        }
        let wants_static = matches!(base, Value::Class(_));
        let is_static = |candidate: &Candidate| self.program.form(candidate.symbol) == Form::Static;
        let suitable: Rc<[Candidate]> =
            candidates.iter().filter(|candidate| is_static(candidate) == wants_static).cloned().collect();
        if suitable.is_empty() { found } else { Value::Named(suitable, *evidence) }
    }
}

/// The first bound of a type parameter, or any other value as it is.
fn without_type_param(value: &Value) -> &Value {
    match value {
        Value::Param(param) => &param.bound.options()[0],
        _ => value,
    }
}

/// Joins the members that the alternatives of a union have. Definitions win over plain values.
pub(super) fn merge_alternatives(members: Vec<Value>) -> Value {
    let mut merged: Vec<Candidate> = Vec::new();
    for member in &members {
        if let Value::Named(candidates, _) = member
            && merged.iter().all(|earlier| earlier.symbol != candidates[0].symbol)
        {
            merged.extend_from_slice(candidates);
        }
    }
    Value::from_candidates(merged, Evidence::Union).unwrap_or_else(|| Value::union(members))
}
