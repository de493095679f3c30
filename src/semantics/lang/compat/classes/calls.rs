//! Checks that the calls of a function still compile, and finds the overload that takes them if they do not.
//!
//! Invariant: a function is judged by its callers alone here, and not by its overrides.

use super::hierarchy::Hierarchy;
use super::{Description, Pair, exceptions, generics};
use crate::base::error::Result;
use crate::base::kinds::{Kind, ParamKind};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Breaks, Declared, signature};

pub fn compare(pair: Pair, breaks: &mut Breaks) -> Result<()> {
    let Pair { old, new, .. } = pair;
    let types = pair.types()?;
    pair.compare_qualities(breaks);
    signature::compare_parameters(&old.declared, &as_old_callers_see(pair), &types, breaks)?;
    compare_passing(pair, breaks);
    signature::compare_results(&old.declared, &new.declared, &types, breaks)?;
    signature::compare_async(&old.declared, &new.declared, breaks);
    if new.is_async && !old.is_async {
        breaks.add(ApiRule::AsyncChanged, "now async");
    }
    generics::compare(pair, &types, breaks)?;
    exceptions::compare(pair, &types, breaks)
}

/// The new function, with the differences that no old call shows taken out of its parameters.
fn as_old_callers_see(pair: Pair) -> Declared {
    let before = &pair.old.declared;
    let mut after = pair.new.declared.clone();
    let names_mean_nothing = !before.api.arguments_can_be_named && before.params.len() == after.params.len();
    let inherits_defaults = after.api.inherited_defaults_marker.is_some_and(|marker| after.signature.contains(marker));
    for (old, new) in before.params.iter().zip(&mut after.params) {
        if inherits_defaults {
            new.default.clone_from(&old.default);
        }
        if names_mean_nothing && old.kind != ParamKind::KeywordOnly && new.kind != ParamKind::KeywordOnly {
            new.name.clone_from(&old.name);
        }
        // A variadic parameter takes one value, or an array of them.
        if new.kind == ParamKind::Variadic && signature::is_by_position(old) {
            new.kind = ParamKind::Optional;
            new.annotation = new.annotation.take().map(|element| format!("{element} | {element}[]"));
        }
    }
    after
}

fn compare_passing(pair: Pair, breaks: &mut Breaks) {
    let Pair { old, new, .. } = pair;
    let passing = |side: &Description, position: usize| side.passing.get(position).copied().unwrap_or_default();
    for (position, (before, after)) in old.declared.params.iter().zip(&new.declared.params).enumerate() {
        let is_same_parameter = before.name == after.name || old.declared.params.len() == new.declared.params.len();
        let is_no_longer_variadic = before.kind == ParamKind::Variadic && after.kind != ParamKind::Variadic;
        if is_same_parameter && (is_no_longer_variadic || passing(old, position) != passing(new, position)) {
            breaks.add(ApiRule::ParameterMoved, format!("parameter {} is passed in another way", before.name));
        }
    }
}

/// The functions that a call of the name of `function` chooses from.
pub fn overloads(side: Hierarchy, function: &Declared, owner: Option<&Description>) -> Result<Vec<Description>> {
    match owner {
        Some(owner) if function.kind == Kind::Constructor => side.constructors(owner),
        Some(owner) => side.members(&owner.declared, &function.name),
        None => side.overloads(function.id.path(), function.id.qualified()),
    }
}

/// The one among `candidates` that takes every call of `old`. One with the same parameters goes first.
pub fn stand_in<'c>(
    base: Hierarchy,
    head: Hierarchy,
    old: &Description,
    candidates: &'c [Description],
) -> Result<Option<&'c Description>> {
    let mut candidates: Vec<&Description> = candidates.iter().collect();
    candidates.sort_by_key(|new| (new.declared.params != old.declared.params, new.declared.params.len()));
    for new in candidates {
        if new.sort != old.sort || new.declared.visibility < old.declared.visibility {
            continue;
        }
        let mut found = Breaks::default();
        compare(Pair { base, head, old, new }, &mut found)?;
        if found.0.is_empty() {
            return Ok(Some(new));
        }
    }
    Ok(None)
}
