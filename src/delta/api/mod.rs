//! Finds the changes that can stop code outside the repository from working.
//!
//! [`surface`] knows what is public, and whether what users write still leads somewhere. The language judges the rest.
//!
//! Invariant: only a symbol that was public at base can break anyone, and a change is marked as breaking exactly if
//! some finding is about it.

mod codebase;
mod surface;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::Comparison;
use super::changes::{Aspect, Change, ChangeKind, Version};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Added, Break, Breaks, Changed, Codebase, Declared};
use codebase::{Side, declared};

#[derive(Serialize, JsonSchema)]
pub struct BreakingChange {
    /// The `symbol` of the change that it is about.
    pub symbol: SymbolId,
    pub rule: ApiRule,
    pub reason: String,
    pub file: FilePath,
    /// Null for a symbol that is gone.
    pub line: Option<u32>,
    /// The symbol's id at base, by which its users know it.
    #[serde(skip)]
    pub old_id: SymbolId,
}

struct Judge<'a> {
    comparison: &'a Comparison<'a>,
    base: Side<'a>,
    head: Side<'a>,
}

/// The findings, in the order of the changes.
pub fn find_all(comparison: &Comparison) -> Result<Vec<BreakingChange>> {
    let _phase = tracing::info_span!("api").entered();
    let judge = Judge { comparison, base: Side::new(comparison.base), head: Side::new(comparison.head) };
    let mut found = Vec::new();
    for change in comparison.diff.affecting_users() {
        let mut breaks = Breaks::default();
        match (&change.before, &change.after) {
            (Some(old), _) => judge.existing_symbol(change, old, &mut breaks)?,
            (None, Some(new)) => judge.new_symbol(&declared(new), &mut breaks)?,
            (None, None) => {}
        }
        found.extend(breaks.0.into_iter().map(|found| BreakingChange::new(change, found)));
    }
    Ok(found)
}

/// Copies the findings to the changes that they are about.
pub fn mark(changes: &mut [Change], findings: &[BreakingChange]) {
    let mut reasons = FxHashMap::<&SymbolId, Vec<String>>::default();
    for finding in findings {
        reasons.entry(&finding.old_id).or_default().push(finding.reason.clone());
    }
    for change in changes {
        change.breaking_reasons = reasons.get(change.old_id()).cloned().unwrap_or_default();
        change.breaking = !change.breaking_reasons.is_empty();
    }
}

impl BreakingChange {
    fn new(change: &Change, Break { rule, reason }: Break) -> Self {
        let line = if change.after.is_some() { Some(change.line) } else { None };
        Self {
            symbol: change.symbol.clone(),
            rule,
            reason,
            file: change.file.clone(),
            line,
            old_id: change.old_id().clone(),
        }
    }
}

impl Judge<'_> {
    fn existing_symbol(&self, change: &Change, before: &Version, breaks: &mut Breaks) -> Result<()> {
        let Comparison { base, head, .. } = self.comparison;
        let old = declared(before);
        if !self.base.is_public(&old)? {
            return Ok(());
        }
        if change.change != ChangeKind::Modified && !surface::is_still_found(base, head, before, change.after.as_ref())?
        {
            let rule = match change.change {
                ChangeKind::Renamed => ApiRule::Renamed,
                ChangeKind::Moved => ApiRule::Moved,
                _ => ApiRule::Removed,
            };
            breaks.add(rule, change.change.to_string());
        }
        let Some(after) = &change.after else { return Ok(()) };
        let new = declared(after);
        if new.visibility < old.visibility {
            breaks.add(ApiRule::VisibilityNarrowed, format!("now {}", new.visibility));
        }
        // What is in a function's body is nothing that its callers are compiled against.
        let may_differ_to_users = change.has(Aspect::Signature)
            || (change.has(Aspect::Body) && !old.kind.is_callable())
            || old.has_body != new.has_body
            || old.signature != new.signature;
        if may_differ_to_users && !old.id.is_top_level() && self.head.is_public(&new)? {
            (old.api.compatibility.changed)(&self.changed(&old, &new), breaks)?;
        }
        Ok(())
    }

    fn new_symbol(&self, member: &Declared, breaks: &mut Breaks) -> Result<()> {
        let Some(new_owner) = self.head.owner(member)? else { return Ok(()) };
        let id_at_base = self.comparison.diff.id_at_base(&new_owner.id);
        let Some(old_owner) = self.base.with_id(id_at_base)? else { return Ok(()) };
        if old_owner.kind.is_callable() || !self.base.is_public(&old_owner)? || !self.head.is_public(&new_owner)? {
            return Ok(());
        }
        (old_owner.api.compatibility.added)(&Added { member, owner: self.changed(&old_owner, &new_owner) }, breaks)
    }

    fn changed<'c>(&'c self, old: &'c Declared, new: &'c Declared) -> Changed<'c> {
        Changed { old, new, base: &self.base, head: &self.head }
    }
}
