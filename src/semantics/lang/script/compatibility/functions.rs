//! Judges a change to a TypeScript function, method or constructor.
//!
//! Invariant: each call that one old signature took must be taken by one new signature, with a result that fits.

use super::roles::Role;
use super::signatures::{has_word, is_async, overloads, type_of_literal};
use super::type_system::{TYPES, extended};
use super::{CLASSES, javascript};
use crate::base::error::Result;
use crate::base::kinds::{Kind, Visibility};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::arguments::{self, Parameter, Passed};
use crate::semantics::lang::compat::structure::UNDEFINED;
use crate::semantics::lang::compat::subtyping::{Fit, Subtyping};
use crate::semantics::lang::compat::types::{ARRAY, READONLY_ARRAY, Type};
use crate::semantics::lang::compat::{Added, Breaks, Changed, Codebase, Declared, signature, type_parser};

/// More overloads than this are not paired, and no constructor is looked for further up than that.
const MAX_OVERLOADS: usize = 32;
const MAX_ANCESTORS: usize = 16;

pub fn compare(change: &Changed, role: Role, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, base, head } = *change;
    let (before, after) = (overloads(old, base)?, overloads(new, head)?);
    if let ([old], [new]) = (before.as_slice(), after.as_slice()) {
        let change = Changed { old, new, base, head };
        if role.is_given {
            compare_signatures(&change, &parameters(old), &parameters(new), breaks)?;
        }
        if role.is_taken && !role.is_assumed && breaks.0.is_empty() {
            compare_for_implementations(&change, breaks)?;
        }
        return Ok(());
    }
    if !role.is_given || before.len().max(after.len()) > MAX_OVERLOADS {
        return Ok(());
    }
    for old in &before {
        if !is_served(change, old, &after, after.len() > before.len())? {
            let names: Vec<&str> = old.params.iter().map(|param| param.name.as_str()).collect();
            breaks
                .add(ApiRule::ParameterTypeChanged, format!("no overload serves the calls of ({})", names.join(", ")));
        }
    }
    Ok(())
}

/// Whether each number of arguments that `old` took is taken by one of the new signatures.
fn is_served(change: &Changed, old: &Declared, after: &[Declared], may_be_split: bool) -> Result<bool> {
    // The names of one overload mean nothing to another.
    let nameless = |function: &Declared| {
        let mut parameters = parameters(function);
        for (position, parameter) in parameters.iter_mut().enumerate() {
            parameter.name = position.to_string();
        }
        parameters
    };
    let all = nameless(old);
    let required = all.iter().filter(|parameter| parameter.is_required).count();
    for count in required..=all.len().min(required + MAX_OVERLOADS) {
        let mut passed = all[..count].to_vec();
        for parameter in passed.iter_mut().filter(|parameter| !parameter.takes_many()) {
            parameter.is_required = true;
            // The alternatives of a union may each have got an overload.
            if may_be_split && parameter.annotation.as_ref().is_some_and(|text| text.contains('|') || text == "boolean")
            {
                (parameter.annotation, parameter.default) = (None, None);
            }
        }
        let mut is_taken = false;
        for new in after {
            let mut found = Breaks::default();
            compare_signatures(&Changed { old, new, ..*change }, &passed, &nameless(new), &mut found)?;
            is_taken |= found.0.iter().all(|found| found.rule == ApiRule::TypeParametersChanged);
        }
        if !is_taken {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn parameters(function: &Declared) -> Vec<Parameter> {
    let mut parameters: Vec<Parameter> =
        function.params.iter().map(|param| Parameter::of(param, Passed::ByPosition)).collect();
    // A parameter with a default must be given a place if a required one follows.
    let required = parameters.iter().rposition(|parameter| parameter.is_required).map_or(0, |last| last + 1);
    for (position, parameter) in parameters.iter_mut().enumerate() {
        parameter.is_required = position < required;
        // A pattern has no name that tells where it went.
        if parameter.name.starts_with(['{', '[']) {
            parameter.name = (position + 1).to_string();
        }
    }
    parameters
}

fn compare_signatures(change: &Changed, before: &[Parameter], after: &[Parameter], breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, .. } = change;
    let types = Subtyping::new(change, &TYPES)?;
    // A rest parameter whose type is no array may stand for any list of parameters.
    let is_unclear = |parameter: &Parameter| {
        let written = parameter.annotation.as_deref().map(Type::parse);
        parameter.takes_many()
            && written.is_none_or(|written| ![ARRAY, READONLY_ARRAY, "Array"].contains(&written.simple_name()))
    };
    if !before.iter().chain(after).any(is_unclear) {
        let mut outcome = arguments::compare(before, after);
        for (old, new) in outcome.pairs.clone() {
            let (Some(mut passed), Some(taken)) = (type_of(old), type_of(new)) else { continue };
            if new.takes_many() && !old.takes_many() {
                passed = Type::named(ARRAY, old.annotation.iter().map(|text| Type::parse(text)).collect());
            }
            // A type that is only now written may well be the one that was inferred.
            if old.annotation.is_some() == new.annotation.is_some() && types.takes(&passed, &taken)? == Fit::No {
                outcome.add(old, ApiRule::ParameterTypeChanged, format!("parameter {} has another type", old.name));
            }
        }
        outcome.report(breaks);
    }

    let is_written = old.returns.is_some() && new.returns.is_some();
    let mut found = Breaks::default();
    signature::compare_results(old, new, &types, &mut found)?;
    if is_async(old) == is_async(new) {
        breaks.0.extend(found.0);
    } else if !is_written {
        javascript::compare_async(change, breaks)?;
    } else if !found.0.is_empty() || old.returns.as_deref() == Some("void") {
        breaks.add(ApiRule::AsyncChanged, if is_async(new) { "now async" } else { "no longer async" });
    }
    // Old calls wrote no type arguments for a function that had no type parameters.
    if !old.generics.is_empty() {
        CLASSES.compare_type_parameters(change, breaks)?;
    }
    Ok(())
}

/// What a call may pass. For a parameter that need not be given, that is also `undefined`.
fn type_of(parameter: &Parameter) -> Option<Type> {
    let inferred = parameter.default.as_deref().and_then(|default| type_of_literal(&type_parser::tokens(default)));
    let written = Type::parse(parameter.annotation.as_deref().or(inferred)?);
    if parameter.takes_many() || (parameter.is_required && parameter.default.is_none()) {
        return Some(written);
    }
    Some(Type::union(vec![written, Type::named(UNDEFINED, Vec::new())]))
}

/// Checks that what users wrote for a method of an interface still implements it. The parameters of a method may
/// differ in either direction.
fn compare_for_implementations(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    let Changed { old, new, .. } = change;
    let types = Subtyping::new(change, &TYPES)?;
    let mut is_broken = old.params.iter().filter(|param| signature::is_required(param)).count() > new.params.len();
    if let (Some(old_type), Some(new_type)) = (&old.returns, &new.returns) {
        is_broken |= !types.still_takes(old_type, new_type)?;
    }
    for (old, new) in old.params.iter().zip(&new.params) {
        if let (Some(old_type), Some(new_type)) = (&old.annotation, &new.annotation) {
            is_broken |= !types.still_takes(old_type, new_type)? && !types.still_gives(old_type, new_type)?;
        }
    }
    if is_broken {
        breaks.add(ApiRule::OverrideBroken, "implementations have the old signature");
    }
    Ok(())
}

/// Compares a new constructor with the one that the class inherited, or had by declaring none.
pub fn judge_new_constructor(Added { member, owner }: &Added, breaks: &mut Breaks) -> Result<()> {
    let Some(old) = constructor_of(owner.old, owner.base)? else { return Ok(()) };
    if old.visibility == Visibility::Private {
        return Ok(());
    }
    if member.visibility < old.visibility && !has_word(owner.old, "abstract") {
        breaks.add(ApiRule::VisibilityNarrowed, format!("now {}", member.visibility));
        return Ok(());
    }
    compare(&Changed { old: &old, new: member, ..*owner }, Role::GIVEN, breaks)
}

/// The constructor of a class, unless it may come from a base outside the repository.
fn constructor_of(class: &Declared, codebase: &dyn Codebase) -> Result<Option<Declared>> {
    let mut class = class.clone();
    for _ in 0..MAX_ANCESTORS {
        if let Some(found) = codebase.named(class.id.path(), &format!("{}.constructor", class.id.qualified()))?.pop() {
            return Ok(Some(found));
        }
        if extended(&class).is_empty() {
            let (name, signature) = ("constructor".to_owned(), "constructor()".to_owned());
            let visibility = Visibility::Public;
            return Ok(Some(Declared {
                name,
                signature,
                kind: Kind::Constructor,
                visibility,
                decorators: Vec::new(),
                ..class
            }));
        }
        let Some(base) = codebase.bases(&class)?.into_iter().find(|base| base.kind == Kind::Class) else { break };
        class = base;
    }
    Ok(None)
}
