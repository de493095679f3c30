//! Compares two versions of a function, variable or constant, and of a list of type parameters.
//!
//! Invariant: a function is also a value, so any change of its type is a break, even one that every call survives.

use super::members::Members;
use super::read::{Declaration, Form};
use super::types::{Head, Package, Type};
use super::versions::Versions;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::Breaks;
use crate::semantics::lang::compat::packages::Findings;

impl Versions<'_> {
    pub fn compare_value(&self, old: &Declaration, new: &Declaration, found: &mut Findings) {
        let mut breaks = Breaks::default();
        // A variable that holds a function can be called and passed on like the function.
        let is_now_variable = old.form == Form::Function && new.form == Form::Variable;
        if old.form != new.form && !is_now_variable {
            breaks.add(ApiRule::KindChanged, format!("{} became {}", old.form, new.form));
        } else if old.form == Form::Function {
            let (arguments, kept) = inferred_arguments(old, new);
            self.compare_type_parameters(&old.constraints, kept, &mut breaks);
            self.compare_signatures(
                &old.holds,
                &self.new.underlying(&new.holds).with_arguments(&arguments),
                &mut breaks,
            );
        } else if !self.same(&old.holds, &new.holds) {
            breaks.add(ApiRule::TypeChanged, format!("is {}, not {}", new.holds, old.holds));
        }
        found.add_all(&old.place, &new.place, breaks);
    }

    pub fn compare_signatures(&self, old: &Type, new: &Type, breaks: &mut Breaks) {
        let (Head::Function, [old_params, old_results], [new_params, new_results]) =
            (&new.head, old.parts.as_slice(), new.parts.as_slice())
        else {
            return;
        };
        let (before, after) = (&old_params.parts, &new_params.parts);
        if before.len() != after.len() {
            let rule = if before.len() < after.len() { ApiRule::ParameterAdded } else { ApiRule::ParameterRemoved };
            breaks.add(rule, format!("takes {new_params}, not {old_params}"));
        } else if let Some(position) = before.iter().zip(after).position(|(old, new)| !self.same(old, new)) {
            let reason = format!("parameter {} is {}, not {}", position + 1, after[position], before[position]);
            breaks.add(ApiRule::ParameterTypeChanged, reason);
        }
        if !self.same(old_results, new_results) {
            breaks.add(ApiRule::ResultTypeChanged, format!("returns {new_results}, not {old_results}"));
        }
    }

    pub fn compare_type_parameters(&self, before: &[Type], after: &[Type], breaks: &mut Breaks) {
        if before.len() != after.len() {
            let reason = format!("takes {} type arguments, not {}", after.len(), before.len());
            return breaks.add(ApiRule::TypeParametersChanged, reason);
        }
        for (position, (old, new)) in before.iter().zip(after).enumerate() {
            let is_same_name = matches!(old.head, Head::Named(..)) && old.to_string() == new.to_string();
            if !is_same_name && self.is_stricter(&self.old.members(old), &self.new.members(new)) {
                let reason = format!("type argument {} must be {new}, not {old}", position + 1);
                breaks.add(ApiRule::TypeParametersChanged, reason);
            }
        }
    }

    /// Whether some type surely met the old constraint, and does not meet the new one.
    fn is_stricter(&self, old: &Members, new: &Members) -> bool {
        if !old.opaque.is_empty() {
            return false;
        }
        let lacks_method = new.by_name.iter().any(|(name, wanted)| match old.by_name.get(name) {
            Some(given) => !self.same(&given.holds, &wanted.holds),
            None => true,
        });
        let took_anything = old.by_name.is_empty() && !old.needs_comparable;
        let needs_more = lacks_method
            || (new.needs_comparable && !old.needs_comparable)
            || (took_anything && !new.opaque.is_empty());
        // The types of a union may have more than the constraint asked of them.
        (old.unions.is_empty() && needs_more) || self.has_fewer_types(old, new)
    }

    /// Whether the unions of the new constraint leave out a type that the old one had.
    pub fn has_fewer_types(&self, old: &Members, new: &Members) -> bool {
        match old.unions.as_slice() {
            [] => old.opaque.is_empty() && !new.unions.is_empty(),
            [terms] => new.unions.iter().any(|union| !terms.iter().all(|term| self.is_among(term, union))),
            _ => false,
        }
    }

    fn is_among(&self, term: &Type, union: &[Type]) -> bool {
        // A term may be the name of a further constraint, which is not looked into.
        let may_be_constraint = |underlying: Type| match &underlying.head {
            Head::Named(package, _) => *package != Package::Universe,
            head => matches!(head, Head::Interface | Head::Unknown),
        };
        let base = self.old.underlying(term.after("~").unwrap_or(term));
        may_be_constraint(base.clone())
            || union.iter().any(|option| match option.after("~") {
                Some(underlying) => self.same(&base, underlying),
                None => self.same(term, option) || may_be_constraint(self.new.underlying(option)),
            })
    }
}

/// A generic function may gain type parameters at the end, if its arguments show their values. This gives the value
/// that each type parameter has in an old call, and the constraints of those that callers give.
fn inferred_arguments<'d>(old: &Declaration, new: &'d Declaration) -> (Vec<Type>, &'d [Type]) {
    let (count, all) = (old.constraints.len(), new.constraints.as_slice());
    let is_shown = |position: usize| new.holds.parts.first().is_some_and(|params| params.has_param(position));
    if count == 0 || all.len() <= count || !(count..all.len()).all(is_shown) {
        return (Vec::new(), all);
    }
    let kept = (0..count).map(|position| Type { head: Head::Param(position, "_".into()), parts: Vec::new() });
    let added = all[count..].iter().map(|constraint| constraint.after("~").cloned().unwrap_or(Type::UNKNOWN));
    (kept.chain(added).collect(), &all[..count])
}
