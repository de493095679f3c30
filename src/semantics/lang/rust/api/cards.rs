//! Judges Rust declarations from their cards, for an index that was built without sources.
//!
//! Invariant: these rules are silent wherever both sides have sources, which say more.

use crate::base::error::Result;
use crate::base::kinds::{Kind, Visibility};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Added, Breaks, Changed, Declared, signature};

pub fn changed(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    // A member of a trait's implementation only repeats what the trait declares.
    if change.has_sources()? || change.old.id.implements_trait() {
        return Ok(());
    }
    if is_non_exhaustive(change.new) && !is_non_exhaustive(change.old) && is_open(change, change.old)? {
        breaks.add(ApiRule::ModifierChanged, "now non_exhaustive");
    }
    signature::compare(change, breaks)
}

pub fn added(Added { member, owner }: &Added, breaks: &mut Breaks) -> Result<()> {
    if owner.has_sources()? || is_non_exhaustive(owner.old) {
        return Ok(());
    }
    match member.kind {
        Kind::Variant => breaks.add(ApiRule::VariantAdded, "new variant of an exhaustive enum"),
        Kind::Field if member.required && is_open(owner, owner.old)? => {
            breaks.add(ApiRule::RequiredFieldAdded, "new field, which literals and patterns lack");
        }
        Kind::Method if owner.old.kind == Kind::Interface && !member.has_body => {
            let mut is_sealed = false;
            for supertrait in owner.base.bases(owner.old)? {
                is_sealed |= !owner.base.is_public(&supertrait)?;
            }
            if !is_sealed {
                breaks.add(ApiRule::RequiredMemberAdded, "new method without a default");
            }
        }
        _ => {}
    }
    Ok(())
}

fn is_non_exhaustive(symbol: &Declared) -> bool {
    symbol.decorators.iter().any(|attribute| attribute.contains("non_exhaustive"))
}

/// Whether a type had no private fields at base.
fn is_open(change: &Changed, owner: &Declared) -> Result<bool> {
    let members = change.base.members(owner)?;
    Ok(members.iter().all(|member| member.kind != Kind::Field || member.visibility == Visibility::Public))
}
