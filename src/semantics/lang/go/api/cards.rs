//! Judges Go declarations from their cards, for an index that was built without sources.
//!
//! Invariant: these rules are silent wherever both sides have sources, which say more.

use crate::base::error::Result;
use crate::base::kinds::{Kind, Visibility};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Added, Breaks, Changed, signature};

pub fn changed(change: &Changed, breaks: &mut Breaks) -> Result<()> {
    if change.has_sources()? {
        return Ok(());
    }
    signature::compare(change, breaks)?;
    if breaks.0.is_empty() && change.new.params.len() > change.old.params.len() {
        breaks.add(ApiRule::ParameterAdded, "new variadic parameter");
    }
    Ok(())
}

pub fn added(Added { member, owner }: &Added, breaks: &mut Breaks) -> Result<()> {
    if owner.has_sources()? || owner.old.kind != Kind::Interface || member.kind != Kind::Method {
        return Ok(());
    }
    if owner.base.members(owner.old)?.iter().all(|method| method.visibility == Visibility::Public) {
        breaks.add(ApiRule::RequiredMemberAdded, format!("implementations of {} lack it", owner.new.name));
    }
    Ok(())
}
