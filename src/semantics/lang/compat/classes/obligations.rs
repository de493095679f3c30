//! Finds what users must now write that they did not have to: a member in each subclass, a field in each instance, or a
//! case in each match.
//!
//! Invariant: a member that an ancestor already asked for at base is no new obligation.

use super::{Description, Pair};
use crate::base::error::Result;
use crate::base::kinds::Kind;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::Breaks;
use crate::semantics::lang::compat::subtyping::{Fit, Subtyping};
use crate::semantics::lang::compat::types::Type;

pub fn judge_new_member(owner: Pair, member: &Description, breaks: &mut Breaks) -> Result<()> {
    let Pair { base, old, new, .. } = owner;
    let is_subtype = member.bases.iter().any(|written| written.simple_name() == new.declared.name);
    // A subtype that the header lists is judged there.
    let is_case = member.declared.kind == Kind::Variant || (is_subtype && old.permitted.is_empty());
    if is_case && old.is_exhaustive && new.is_exhaustive {
        breaks.add(ApiRule::VariantAdded, format!("a match on {} must now cover it", new.declared.name));
    } else if member.declared.required {
        // A class that became a record is judged by whether its constructors still take their calls.
        let is_of_first_header = old.declared.params.is_empty()
            && new.declared.params.iter().any(|param| param.name == member.declared.name);
        let was_made = old.declared.kind != Kind::Class || base.can_be_made(old)? || base.can_be_extended(old)?;
        if was_made && !is_of_first_header {
            breaks.add(ApiRule::RequiredFieldAdded, format!("each new {} must be given it", new.declared.name));
        }
    } else if is_newly_required(owner, member)? {
        breaks.add(ApiRule::RequiredMemberAdded, format!("each implementation of {} must have it", new.declared.name));
    }
    Ok(())
}

/// Judges the abstract members that come with the ancestors that a type did not have.
pub fn judge_new_bases(class: Pair, types: &Subtyping, breaks: &mut Breaks) -> Result<()> {
    let Pair { base, head, old, new } = class;
    if old.bases == new.bases || !new.is_abstract || !is_open(class)? {
        return Ok(());
    }
    let old_lineage = base.lineage(&old.declared)?;
    let new_lineage = head.lineage(&new.declared)?;
    let mut report = |member: &str, from: &str| {
        breaks.add(ApiRule::RequiredMemberAdded, format!("each implementation must have {member} of {from}"));
    };
    for ancestor in new_lineage.iter().skip(1) {
        if old_lineage.iter().any(|known| known.name == ancestor.name) {
            continue;
        }
        for member in head.codebase.members(ancestor)? {
            let member = head.describe(&member)?;
            let mut versions = head.versions_of(&member.declared, &new.declared)?.into_iter();
            if versions.all(|version| version.is_abstract) && is_newly_required(class, &member)? {
                report(&member.declared.name, &ancestor.name);
                break;
            }
        }
    }

    // A base from a dependency may have any member, abstract or not.
    let is_known = |written: &Type| {
        let name = written.simple_name();
        new_lineage.iter().any(|ancestor| ancestor.name == name) || obligation_of(class, name).is_some()
    };
    if !new.bases.iter().all(is_known) {
        return Ok(());
    }
    for written in &new.bases {
        let name = written.simple_name();
        let Some(member) = obligation_of(class, name) else { continue };
        let is_namesake = new_lineage.iter().any(|ancestor| ancestor.name == name);
        let was_inherited = Fit::any(old.bases.iter().map(|old_base| types.takes(old_base, written)))? != Fit::No;
        let is_declared = !head.members(&new.declared, member)?.is_empty();
        if !is_namesake && !was_inherited && !is_declared && !was_asked_by_library(class, member)? {
            report(member, name);
        }
    }
    Ok(())
}

/// Whether subclasses outside the repository must now have a member that they could do without.
pub fn is_newly_required(class: Pair, member: &Description) -> Result<bool> {
    let Pair { base, head, old, new } = class;
    if !member.is_abstract || member.declared.kind.is_class_like() || !is_open(class)? {
        return Ok(false);
    }
    let name = member.declared.name.as_str();
    if new.declared.kind == Kind::Interface && class.rules().root_members.contains(&name) {
        return Ok(false);
    }
    let versions = head.versions_of(&member.declared, &new.declared)?;
    let is_beside_it = |other: &Description| other.declared.id.qualified() == member.declared.id.qualified();
    if versions.iter().any(|other| is_beside_it(other) && !other.is_abstract) {
        return Ok(false);
    }
    if let Some(nearest) = base.versions_of(&member.declared, &old.declared)?.first() {
        return Ok(!nearest.is_abstract);
    }
    let repeats_a_dependency = member.is_override && versions.len() <= 1;
    Ok(!repeats_a_dependency && !was_asked_by_library(class, name)?)
}

/// Whether outsiders can extend the type on both sides. That they no longer can is a finding of its own.
fn is_open(class: Pair) -> Result<bool> {
    Ok(class.base.can_be_extended(class.old)? && !class.new.is_final)
}

fn obligation_of(class: Pair, interface: &str) -> Option<&'static str> {
    class.rules().library_obligations.iter().find(|(name, _)| *name == interface).map(|(_, member)| *member)
}

fn was_asked_by_library(class: Pair, member: &str) -> Result<bool> {
    for ancestor in class.base.lineage(&class.old.declared)? {
        let bases = class.base.describe(&ancestor)?.bases;
        if bases.iter().any(|written| obligation_of(class, written.simple_name()) == Some(member)) {
            return Ok(true);
        }
    }
    Ok(false)
}
