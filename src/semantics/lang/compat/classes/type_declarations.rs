//! Judges a change to the header of a class, an interface or an enum.
//!
//! Invariant: a modifier counts only if it takes away what users could do. `final` on a class whose constructors are
//! private takes nothing.

use super::{Pair, calls, generics, obligations, supertypes};
use crate::base::error::Result;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Breaks, Declared};

pub fn compare(pair: Pair, breaks: &mut Breaks) -> Result<()> {
    let Pair { base, old, new, .. } = pair;
    // Users can get values of a type that they cannot name, but can neither make nor extend it.
    let could_be_named = base.codebase.is_public(&old.declared)?;
    let could_be_made = could_be_named && base.can_be_made(old)?;
    let could_be_extended = could_be_named && base.can_be_extended(old)?;
    pair.compare_qualities(breaks);
    if could_be_made && new.is_abstract {
        breaks.add(ApiRule::ModifierChanged, "can no longer be instantiated");
    } else if could_be_extended && new.is_final {
        breaks.add(ApiRule::OverrideBroken, "can no longer be extended");
    }
    if old.is_inner != new.is_inner && (could_be_made || could_be_extended) {
        let needs = if new.is_inner { "now needs" } else { "no longer takes" };
        breaks.add(ApiRule::ModifierChanged, format!("{needs} an instance of the class around it"));
    }
    if old.is_exhaustive && !new.is_exhaustive {
        breaks.add(ApiRule::ModifierChanged, "can no longer be matched exhaustively");
    } else if old.is_exhaustive && !old.permitted.is_empty() && pair.is_complete() {
        for subtype in new.permitted.iter().filter(|subtype| !old.permitted.contains(subtype)) {
            breaks.add(ApiRule::VariantAdded, format!("new subtype {subtype}"));
        }
    }

    let types = pair.types()?;
    generics::compare(pair, &types, breaks)?;
    if pair.is_complete() {
        supertypes::compare(pair, &types, breaks)?;
        obligations::judge_new_bases(pair, &types, breaks)?;
    }
    let has_parameters = !old.declared.params.is_empty() || !new.declared.params.is_empty();
    if has_parameters && (could_be_made || could_be_extended) {
        compare_implied_constructor(pair, breaks)?;
    }
    Ok(())
}

/// Judges a new constructor, since the first that a class declares takes away the one that it had by default.
pub fn compare_default_constructor(owner: Pair, added: &Declared, breaks: &mut Breaks) -> Result<()> {
    let Pair { base, head, old, new } = owner;
    let is_first = head.written_constructors(&new.declared)?.first().is_some_and(|first| first.declared.id == added.id);
    let was_usable = base.can_be_made(old)? || base.can_be_extended(old)?;
    if is_first && was_usable && old.declared.params.is_empty() && new.declared.params.is_empty() {
        compare_implied_constructor(owner, breaks)?;
    }
    Ok(())
}

/// Checks that some constructor still takes the calls of the one that had no symbol at base.
fn compare_implied_constructor(class: Pair, breaks: &mut Breaks) -> Result<()> {
    let Pair { base, head, .. } = class;
    let Some(old) = base.implied_constructor(class.old)? else { return Ok(()) };
    let constructors = head.constructors(class.new)?;
    if calls::stand_in(base, head, &old, &constructors)?.is_some() {
        return Ok(());
    }
    let Some(new) = constructors.iter().max_by_key(|found| found.declared.visibility) else {
        if !old.declared.params.is_empty() {
            breaks.add(ApiRule::ParameterRemoved, "its constructor lost its parameters");
        }
        return Ok(());
    };
    if new.declared.visibility < old.declared.visibility {
        breaks.add(ApiRule::VisibilityNarrowed, format!("its constructor is now {}", new.declared.visibility));
        return Ok(());
    }
    calls::compare(Pair { base, head, old: &old, new }, breaks)
}
