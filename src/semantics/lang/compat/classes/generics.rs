//! Compares the type parameters of a type or a function.
//!
//! Invariant: type parameters are matched by position, since users never write their names.

use super::Pair;
use crate::base::error::Result;
use crate::base::rules::ApiRule;
use crate::semantics::extract::lexemes;
use crate::semantics::lang::compat::Breaks;
use crate::semantics::lang::compat::subtyping::Subtyping;
use crate::semantics::lang::compat::type_header::{TypeParameter, Variance};
use crate::semantics::lang::compat::types::{NULL, Type};

pub fn compare(pair: Pair, types: &Subtyping, breaks: &mut Breaks) -> Result<()> {
    let before = TypeParameter::all_of(&pair.old.declared);
    let after = TypeParameter::all_of(&pair.new.declared);
    let mut report = |reason: String| breaks.add(ApiRule::TypeParametersChanged, reason);
    if !takes_old_arguments(pair, &before, &after) {
        report(format!("type parameters: {} in place of {}", after.len(), before.len()));
        return Ok(());
    }
    if pair.old.declared.kind.is_class_like() && are_swapped_under_members(pair, &before, &after)? {
        report("type parameters have another order".to_owned());
    }
    for (old, new) in before.iter().zip(&after) {
        let is_same_parameter = before.len() == after.len() || old.name == new.name;
        if is_same_parameter && pair.is_complete() && !keeps_bound(old, new, types)? {
            report(format!("type parameter {} has a stricter bound", new.name));
        }
        if old.variance != Variance::Unsaid && new.variance != old.variance {
            report(format!("type parameter {} has another variance", new.name));
        }
        match (&old.default, &new.default) {
            (Some(_), None) => report(format!("type parameter {} lost its default", new.name)),
            (Some(old_default), Some(new_default)) if !types.passes(types.same(old_default, new_default)?) => {
                report(format!("type parameter {} has another default", new.name));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether as many type arguments as users wrote are still right.
fn takes_old_arguments(pair: Pair, before: &[TypeParameter], after: &[TypeParameter]) -> bool {
    let function = &pair.new.declared;
    let is_function = function.kind.is_callable();
    if is_function && !pair.rules().calls_give_type_arguments {
        return true;
    }
    // A raw type needs no arguments, and a method without type parameters ignores any.
    if pair.rules().types.has_raw_types && (before.is_empty() || (is_function && after.is_empty())) {
        return true;
    }
    let Some(added) = after.get(before.len()..) else { return false };
    let is_inferred = |parameter: &TypeParameter| {
        let mut written = function.params.iter().filter_map(|param| param.annotation.as_deref());
        is_function && before.is_empty() && written.any(|text| lexemes::split(text).contains(&parameter.name.as_str()))
    };
    added.iter().all(|parameter| parameter.default.is_some() || is_inferred(parameter))
}

/// Whether a name has another position, and a member that is written as it was now means another type by it.
fn are_swapped_under_members(class: Pair, before: &[TypeParameter], after: &[TypeParameter]) -> Result<bool> {
    let has_moved = |(old, new): &(&TypeParameter, &TypeParameter)| {
        old.name != new.name && after.iter().any(|other| other.name == old.name)
    };
    let moved: Vec<&str> = before.iter().zip(after).filter(has_moved).map(|(old, _)| old.name.as_str()).collect();
    if moved.is_empty() {
        return Ok(false);
    }
    for member in class.base.codebase.members(&class.old.declared)? {
        let is_affected =
            member.is_exported && lexemes::split(&member.signature).iter().any(|word| moved.contains(word));
        let namesakes = class.head.codebase.named(class.new.declared.id.path(), member.id.qualified())?;
        if is_affected && namesakes.iter().any(|new| new.signature == member.signature) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether every type that met the old bound meets the new one.
fn keeps_bound(old: &TypeParameter, new: &TypeParameter, types: &Subtyping) -> Result<bool> {
    let Some(bound) = &new.bound else { return Ok(true) };
    let mut argument = Type::named(&old.name, Vec::new());
    if old.bound.is_none() && !types.system.top_holds_null {
        argument = Type::union(vec![argument, Type::named(NULL, Vec::new())]);
    }
    Ok(types.passes(types.takes(&argument, bound)?))
}

/// Whether an override with the old type parameters has the new ones.
pub fn are_same(pair: Pair, types: &Subtyping) -> Result<bool> {
    let before = TypeParameter::all_of(&pair.old.declared);
    let after = TypeParameter::all_of(&pair.new.declared);
    if before.len() != after.len() {
        // An override may have the erased signature.
        return Ok(before.is_empty() && types.system.has_raw_types);
    }
    for (old, new) in before.iter().zip(&after) {
        if let Some(bound) = &old.bound
            && !types.passes(types.gives(bound, &Type::named(&new.name, Vec::new()))?)
        {
            return Ok(false);
        }
    }
    Ok(true)
}
