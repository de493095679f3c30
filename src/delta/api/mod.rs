//! Finds the changes that can stop code outside the repository from working, and the versions that they call for.
//!
//! A change is judged by what outsiders write, and not by the id of a symbol. The language judges the declarations.
//!
//! | Job | Files |
//! |---|---|
//! | What one side declares | `codebase`, `blocks`, `spelling` |
//! | What is public on one side | `names`, `surface`, `overrides` |
//! | Which public names are lost | `addresses` |
//! | What a name leads to at head, and whether that serves its users | `successors`, `compare` |
//! | What only the declarations of a whole package show | `whole_packages` |
//! | The next version of each package | `packages` |
//!
//! Invariant: only a symbol that was public at base can break anyone, and a change is marked as breaking exactly if
//! some finding is about it.

mod addresses;
mod blocks;
mod codebase;
mod compare;
mod names;
mod overrides;
mod packages;
mod spelling;
mod successors;
mod surface;
mod whole_packages;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::Comparison;
use super::changes::{Aspect, Change, ChangeKind, Version};
use super::diff;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::Visibility;
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::{Added, Break, Breaks, Codebase, Declared};
use codebase::{Side, declared};
use names::Address;
use overrides::Overrides;
pub use packages::PackageChange;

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
    /// The other changes that it is about, by their ids at base: the type of a new member, or the rest of a module.
    #[serde(skip)]
    pub also_marks: Vec<SymbolId>,
}

/// What a change does to the users of the repository.
pub struct Verdict {
    /// By file and line.
    pub breaking_changes: Vec<BreakingChange>,
    pub packages: Vec<PackageChange>,
    /// The modules and types that a finding is about, though the diff has no change for them.
    pub further_changes: Vec<Change>,
}

/// One way in which users break, before it is tied to a change.
struct Finding {
    /// The id at base; for a symbol that is new, at head.
    about: SymbolId,
    found: Break,
    also_marks: Vec<SymbolId>,
    /// The manifests, at base, of the packages whose users break.
    packages: Vec<String>,
}

struct Judge<'a> {
    comparison: &'a Comparison<'a>,
    base: Side<'a>,
    head: Side<'a>,
    /// The changes of the diff, by their old ids.
    changes: FxHashMap<&'a SymbolId, &'a Change>,
    /// Whether an address means the same on both sides. It does not if only one of them has a manifest to name it.
    addresses_compare: bool,
}

pub fn judge(comparison: &Comparison) -> Result<Verdict> {
    let _phase = tracing::info_span!("api").entered();
    let overrides = Overrides::new(&comparison.head.manifest.api)?;
    let (base, head) = (Side::new(comparison.base, &overrides)?, Side::new(comparison.head, &overrides)?);
    let addresses_compare = base.names.are_stored
        && head.names.are_stored
        && base.names.packages.is_empty() == head.names.packages.is_empty();
    let mut changes = FxHashMap::default();
    for change in &comparison.diff.changes {
        // A new symbol can have the id that a renamed one had.
        if change.before.is_some() || !changes.contains_key(change.old_id()) {
            changes.insert(change.old_id(), change);
        }
    }
    let judge = Judge { comparison, base, head, changes, addresses_compare };

    let mut findings = if addresses_compare { judge.judge_addresses()? } else { Vec::new() };
    for change in comparison.diff.affecting_users() {
        match (&change.before, &change.after) {
            (Some(before), _) => findings.extend(judge.existing_symbol(change, before)?),
            (None, Some(after)) => findings.extend(judge.new_symbol(&declared(after))?),
            (None, None) => {}
        }
    }
    findings.extend(judge.judge_whole_packages(&findings)?);
    let packages = judge.package_changes(&findings)?;
    let further_changes = judge.further_changes(&findings)?;
    let breaking_changes = judge.tied_to_changes(findings, &further_changes);
    Ok(Verdict { breaking_changes, packages, further_changes })
}

/// Copies the findings to the changes that they are about.
pub fn mark(changes: &mut [Change], findings: &[BreakingChange]) {
    let mut reasons = FxHashMap::<&SymbolId, Vec<String>>::default();
    for finding in findings {
        for id in [&finding.old_id].into_iter().chain(finding.also_marks.iter().filter(|id| **id != finding.old_id)) {
            let of_change = reasons.entry(id).or_default();
            if of_change.last() != Some(&finding.reason) {
                of_change.push(finding.reason.clone());
            }
        }
    }
    for change in changes {
        change.breaking_reasons = reasons.get(change.old_id()).cloned().unwrap_or_default();
        change.breaking = !change.breaking_reasons.is_empty();
    }
}

impl Finding {
    fn new<'p>(about: &SymbolId, found: Break, packages: impl IntoIterator<Item = &'p String>) -> Self {
        let mut packages: Vec<String> = packages.into_iter().cloned().collect();
        packages.dedup();
        Self { about: about.clone(), found, also_marks: Vec::new(), packages }
    }

    fn all<'p>(about: &SymbolId, breaks: Breaks, packages: impl IntoIterator<Item = &'p String> + Clone) -> Vec<Self> {
        breaks.0.into_iter().map(|found| Self::new(about, found, packages.clone())).collect()
    }
}

/// The finding for a symbol that is no longer where its users look.
fn disappearance(change: &Change) -> Break {
    match change.change {
        ChangeKind::Renamed => Break { rule: ApiRule::Renamed, reason: "renamed".to_owned() },
        ChangeKind::Moved => Break { rule: ApiRule::Moved, reason: "moved".to_owned() },
        _ => Break { rule: ApiRule::Removed, reason: "removed".to_owned() },
    }
}

impl Judge<'_> {
    fn existing_symbol(&self, change: &Change, before: &Version) -> Result<Vec<Finding>> {
        let old = declared(before);
        let new = change.after.as_ref().map(declared);
        // In most languages, what is in a function's body is nothing that its callers can see.
        let is_same_to_users = change.change == ChangeKind::Modified
            && change.from.is_none()
            && !change.has(Aspect::Signature)
            && !change.has(Aspect::Visibility)
            && old.kind.is_callable()
            && !old.api.body_shows_result
            && new.as_ref().is_some_and(|new| new.has_body == old.has_body && new.signature == old.signature);
        if is_same_to_users || old.id.is_top_level() {
            return Ok(Vec::new());
        }
        // Such a member comes and goes with its block, which only the whole package shows.
        if old.id.implements_trait() && old.api.compare_packages.is_some() && self.has_sources() {
            return Ok(Vec::new());
        }
        let Some(packages) = self.base.exposure(&old)? else { return Ok(Vec::new()) };
        let breaks = if self.has_address(&old)? {
            self.at_kept_address(&old, new.as_ref())?
        } else if self.base.can_be_named(&old)? {
            self.without_address(change, &old, new.as_ref())?
        } else {
            // A type that only leaks has no name to lose.
            match &new {
                Some(new) if self.head.is_on_surface(new)? => self.compare(&old, new)?,
                _ => Breaks::default(),
            }
        };
        Ok(Finding::all(&old.id, breaks, packages.iter()))
    }

    /// Judges a symbol that has kept some public name. Those that it lost are judged in `addresses`.
    fn at_kept_address(&self, old: &Declared, new: Option<&Declared>) -> Result<Breaks> {
        let Some(new) = new else { return Ok(Breaks::default()) };
        let addresses: Vec<Address> = self.head.public_names(&new.id)?.iter().map(Address::of).collect();
        let names = self.base.public_names(&old.id)?;
        let Some(kept) = names.iter().map(Address::of).find(|address| addresses.contains(address)) else {
            return Ok(Breaks::default());
        };
        if self.head.is_hidden(new)? {
            return self.narrowed(old, new);
        }
        let breaks = self.compare(old, new)?;
        if breaks.0.is_empty() || !old.kind.is_callable() {
            return Ok(breaks);
        }
        Ok(self.compare_with_any(old, &self.at_address(old, &kept)?, Some(&new.id))?.unwrap_or(breaks))
    }

    fn without_address(&self, change: &Change, old: &Declared, new: Option<&Declared>) -> Result<Breaks> {
        if let Some(new) = new.filter(|new| new.visibility < Visibility::Protected || new.id == old.id)
            && change.change == ChangeKind::Modified
            && !self.head.can_be_named(new)?
        {
            return self.narrowed(old, new);
        }
        Ok(self.follow(old)?.unwrap_or_else(|| Breaks(vec![disappearance(change)])))
    }

    fn new_symbol(&self, member: &Declared) -> Result<Vec<Finding>> {
        let mut owners = Vec::from_iter(self.head.owner(member)?);
        if member.kind.is_class_like() && member.api.has_sealed_types {
            owners = self.head.bases(member)?;
        }
        let mut findings = Vec::new();
        for owner in &owners {
            findings.extend(self.new_member(member, owner)?);
        }
        Ok(findings)
    }

    fn new_member(&self, member: &Declared, new_owner: &Declared) -> Result<Vec<Finding>> {
        let id_at_base = self.comparison.diff.id_at_base(&new_owner.id);
        let Some(old_owner) = self.base.with_id(id_at_base)? else { return Ok(Vec::new()) };
        if old_owner.kind.is_callable() || !self.head.is_on_surface(new_owner)? {
            return Ok(Vec::new());
        }
        let Some(packages) = self.base.exposure(&old_owner)? else { return Ok(Vec::new()) };
        let mut breaks = Breaks::default();
        let added = Added { member, owner: self.changed(&old_owner, new_owner) };
        (old_owner.api.compatibility.added)(&added, &mut breaks)?;
        let mut findings = Finding::all(&member.id, breaks, packages.iter());
        for finding in &mut findings {
            finding.also_marks.push(old_owner.id.clone());
        }
        Ok(findings)
    }

    fn further_changes(&self, findings: &[Finding]) -> Result<Vec<Change>> {
        let mut ids: Vec<&SymbolId> =
            findings.iter().flat_map(|one| one.also_marks.iter().chain([&one.about])).collect();
        ids.retain(|id| !self.changes.contains_key(id));
        ids.sort_unstable();
        ids.dedup();
        let mut changes = Vec::new();
        for id in ids {
            let Some(before) = diff::version_of(self.base.index, id)? else { continue };
            let Some(after) = diff::version_of(self.head.index, self.comparison.diff.id_at_head(id))? else {
                changes.push(Change::removed(before));
                continue;
            };
            let mut change = Change::between(ChangeKind::Modified, before, after);
            if change.aspects.is_empty() {
                change.aspects.push(if id.is_top_level() { Aspect::Visibility } else { Aspect::Body });
            }
            changes.push(change);
        }
        Ok(changes)
    }

    fn tied_to_changes(&self, findings: Vec<Finding>, further_changes: &[Change]) -> Vec<BreakingChange> {
        let further: FxHashMap<&SymbolId, &Change> = further_changes.iter().map(|one| (one.old_id(), one)).collect();
        let mut said = FxHashSet::default();
        let mut tied = Vec::new();
        for Finding { about, found: Break { rule, reason }, also_marks, .. } in findings {
            let Some(change) = self.changes.get(&about).or(further.get(&about)) else { continue };
            if said.insert((about.clone(), rule, reason.clone())) {
                let line = if change.after.is_some() { Some(change.line) } else { None };
                let (symbol, file) = (change.symbol.clone(), change.file.clone());
                tied.push((
                    change.line,
                    BreakingChange { symbol, rule, reason, file, line, old_id: about, also_marks },
                ));
            }
        }
        tied.sort_by(|(a_line, a), (b_line, b)| (&a.file, a_line).cmp(&(&b.file, b_line)));
        tied.into_iter().map(|(_, finding)| finding).collect()
    }
}
