//! Judges a change to a method, a function, a field or a property.
//!
//! Invariant: `override-broken` is found only where nothing breaks for callers.

use super::{Description, Pair, Setter, calls, exceptions, generics, obligations};
use crate::base::error::Result;
use crate::base::kinds::{Kind, Param, ParamKind, Visibility};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::subtyping::Subtyping;
use crate::semantics::lang::compat::types::Type;
use crate::semantics::lang::compat::{Breaks, type_header};

pub fn compare(pair: Pair, breaks: &mut Breaks) -> Result<()> {
    let Pair { base, head, old, new } = pair;
    let old_owner = base.owner(&old.declared)?;
    let new_owner = head.owner(&new.declared)?;
    // Only subclasses can use a protected member.
    if let Some(owner) = &old_owner
        && old.declared.visibility == Visibility::Protected
        && !base.can_be_extended(owner)?
    {
        return Ok(());
    }

    let mut found = Breaks::default();
    if old.declared.kind.is_variable() {
        compare_variables(pair, &mut found)?;
    } else {
        calls::compare(pair, &mut found)?;
    }
    if old.declared.kind == Kind::Type && found.0.is_empty() {
        compare_aliases(pair, &mut found)?;
    }
    // The calls of an overload that changed may now go to another.
    let may_have_stand_in = !found.0.is_empty() && old.declared.kind.is_callable();
    let others =
        if may_have_stand_in { calls::overloads(head, &new.declared, new_owner.as_ref())? } else { Vec::new() };
    if let Some(stand_in) = calls::stand_in(base, head, old, &others)? {
        return compare_for_subclasses(Pair { new: stand_in, ..pair }, breaks);
    }

    if new.declared.required && !old.declared.required {
        found.add(ApiRule::RequiredFieldAdded, "must now be given a value");
    }
    if let (Some(old_owner), Some(new_owner)) = (&old_owner, &new_owner)
        && !old.is_abstract
        && obligations::is_newly_required(Pair { base, head, old: old_owner, new: new_owner }, new)?
    {
        found.add(ApiRule::RequiredMemberAdded, "now abstract");
    }
    // A type that can no longer be extended at all has a finding of its own.
    if found.0.is_empty() && new_owner.is_some_and(|owner| !owner.is_final) {
        compare_for_subclasses(pair, &mut found)?;
    }
    breaks.0.extend(found.0);
    Ok(())
}

/// Readers need the new type to fit the old one, and writers need the reverse.
pub fn compare_variables(pair: Pair, breaks: &mut Breaks) -> Result<()> {
    let Pair { old, new, .. } = pair;
    pair.compare_qualities(breaks);
    if let (Some(old_setter), Some(new_setter)) = (old.setter, new.setter)
        && new_setter < old_setter
    {
        let reason = match new_setter {
            Setter::Subclasses => "can now be assigned only by subclasses",
            Setter::Initializers => "can now be assigned only where an instance is made",
            _ => "can no longer be assigned",
        };
        breaks.add(ApiRule::ModifierChanged, reason);
    }
    let (Some(old_type), Some(new_type)) = (&old.declared.returns, &new.declared.returns) else { return Ok(()) };
    let types = pair.types()?;
    let was_assignable = old.setter > Some(Setter::Nobody);
    if !types.still_gives(old_type, new_type)? || (was_assignable && !types.still_takes(old_type, new_type)?) {
        breaks.add(ApiRule::TypeChanged, "another type");
    }
    Ok(())
}

/// Users both give and take values of an alias or a delegate, so it must stand for the same type.
fn compare_aliases(pair: Pair, breaks: &mut Breaks) -> Result<()> {
    let types = pair.types()?;
    let old_target = type_header::alias_target(&pair.old.declared, pair.base.codebase)?;
    let new_target = type_header::alias_target(&pair.new.declared, pair.head.codebase)?;
    let is_same = match (old_target, new_target) {
        _ if pair.old.declared.returns.is_some() => has_same_signature(pair, &types)?,
        (Some(old_target), Some(new_target)) => types.passes(types.same(&old_target, &new_target)?),
        _ => true,
    };
    if !is_same {
        breaks.add(ApiRule::TypeChanged, "stands for another type");
    }
    Ok(())
}

/// Checks that an override of the old member overrides the new one too.
pub fn compare_for_subclasses(pair: Pair, breaks: &mut Breaks) -> Result<()> {
    let Pair { old, new, .. } = pair;
    if !pair.is_complete() || !pair.base.can_be_overridden(old)? {
        return Ok(());
    }
    let types = pair.types()?;
    let reason = if new.is_final {
        "can no longer be overridden"
    } else if !has_same_signature(pair, &types)? {
        "overrides have the old signature"
    } else if !generics::are_same(pair, &types)? {
        "overrides have the old type parameters"
    } else if exceptions::are_fewer(pair, &types)? {
        "overrides may throw what it no longer does"
    } else if pair.rules().overrides_keep_visibility && new.declared.visibility > old.declared.visibility {
        "overrides are less visible than it now is"
    } else if new.is_abstract && old.setter.is_some() && new.setter > old.setter {
        "overrides lack its new setter"
    } else {
        return Ok(());
    };
    breaks.add(ApiRule::OverrideBroken, reason);
    Ok(())
}

fn has_same_signature(pair: Pair, types: &Subtyping) -> Result<bool> {
    let Pair { old, new, .. } = pair;
    let is_static = |member: &Description| member.offers.contains(&"static");
    let has_other_form = old.is_async != new.is_async || is_static(old) != is_static(new);
    if has_other_form || old.declared.params.len() != new.declared.params.len() {
        return Ok(false);
    }
    for (before, after) in written_types(old).into_iter().zip(written_types(new)) {
        if let (Some(before), Some(after)) = (before, after)
            && !types.passes(types.same(&before, &after)?)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The types of the parameters, and then that of the result.
fn written_types(member: &Description) -> Vec<Option<Type>> {
    let of_parameter = |param: &Param| {
        let array = if param.kind == ParamKind::Variadic { "[]" } else { "" };
        Some(Type::parse(&format!("{}{array}", param.annotation.as_ref()?)))
    };
    let result = member.declared.returns.as_deref().map(Type::parse);
    member.declared.params.iter().map(of_parameter).chain([result]).collect()
}
