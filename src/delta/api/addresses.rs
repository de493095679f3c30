//! Finds the public names that lead nowhere at head, or that lead to another symbol than they did.
//!
//! Invariant: a name that is lost is blamed on the change of its symbol. If that symbol is as it was, the blame goes to
//! the module that stopped exporting it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::Successor;
use super::names::Address;
use super::spelling::mentions;
use super::{Finding, Judge};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::base::rules::ApiRule;
use crate::delta::changes::{Change, ChangeKind};
use crate::delta::files;
use crate::semantics::facts::{Facts, NameHash, TOP_LEVEL, special};
use crate::semantics::lang::compat::{Break, Codebase, Declared};
use crate::store::index::find;
use crate::store::tables::{ExportRow, FactsRow, PublicNameRow};

/// If a module is gone with more names than this, they are one finding.
const MAX_FINDINGS_OF_A_MODULE: usize = 5;
const MAX_NAMES_SHOWN: usize = 4;

/// A public name that leads nowhere at head.
struct Loss<'r> {
    row: &'r PublicNameRow,
    /// The symbol that is blamed, by its id at base.
    blamed: SymbolId,
    found: Break,
}

impl Judge<'_> {
    pub fn judge_addresses(&self) -> Result<Vec<Finding>> {
        let stale = self.base.names.not_in(&self.head.names)?;
        let mut findings = Vec::new();
        if stale.is_empty() {
            return Ok(findings);
        }
        let exporters = self.former_exporters()?;
        let mut losses = Vec::new();
        let mut compared = FxHashSet::default();
        for row in &stale {
            let Some(old) = self.base.with_id(&row.symbol)? else { continue };
            if !self.base.is_listed(&old) || self.base.is_hidden(&old)? {
                continue;
            }
            let paired = self.comparison.diff.id_at_head(&old.id);
            let mut successors = self.at_address(&old, &Address::of(row))?;
            // If the diff has followed the symbol there, it is judged as any other that changed.
            if successors.iter().any(|successor| successor.symbol.id == *paired) {
                continue;
            }
            if successors.is_empty() {
                successors = self.imported_in_its_place(&old, row)?;
            }
            let module = self.module_to_blame(row, &exporters);
            let change = self.changes.get(&old.id).copied();
            match self.compare_with_any(&old, &successors, None)? {
                Some(_) if !compared.insert(&row.symbol) => {}
                Some(breaks) if change.is_some() => findings.extend(Finding::all(&old.id, breaks, [&row.package])),
                Some(mut breaks) => {
                    for member in self.base.members(&old)? {
                        breaks.0.extend(self.break_of_unchanged_member(&member)?);
                    }
                    for found in &mut breaks.0 {
                        found.reason = format!("{} now stands for something else: {}", row.name, found.reason);
                    }
                    findings.extend(Finding::all(&module, breaks, [&row.package]));
                }
                None if self.may_still_be_there(&old, row)? => {}
                None if self.has_become_application(row, &exporters)? => {}
                None => losses.push(self.loss(&old, row, change, module)?),
            }
        }
        findings.extend(self.gathered(losses)?);
        Ok(findings)
    }

    /// Judges a member of a type that is as it was, but whose public name has gone to another type.
    fn break_of_unchanged_member(&self, member: &Declared) -> Result<Option<Break>> {
        if self.changes.contains_key(&member.id) || !self.base.can_be_named(member)? {
            return Ok(None);
        }
        let Some(breaks) = self.follow(member)? else {
            return Ok(Some(Break { rule: ApiRule::Removed, reason: format!("it has no {}", member.name) }));
        };
        let first = breaks.0.into_iter().next();
        Ok(first.map(|found| Break { reason: format!("in {}, {}", member.name, found.reason), ..found }))
    }

    fn loss<'r>(
        &self,
        old: &Declared,
        row: &'r PublicNameRow,
        change: Option<&Change>,
        module: SymbolId,
    ) -> Result<Loss<'r>> {
        let mut found = None;
        if let Some(change) = change.filter(|change| change.change != ChangeKind::Modified) {
            found = Some(super::disappearance(change));
        } else if change.is_some()
            && let Some(new) = self.head.with_id(self.comparison.diff.id_at_head(&old.id))?
        {
            found = self.narrowed(old, &new)?.0.pop();
        }
        Ok(match found {
            Some(found) if !old.id.is_top_level() => Loss { row, blamed: old.id.clone(), found },
            _ => Loss { row, blamed: module, found: Break { rule: ApiRule::ExportRemoved, reason: String::new() } },
        })
    }

    /// What a module imports under a name that it used to declare, in a language where importers can take that too.
    fn imported_in_its_place(&self, old: &Declared, row: &PublicNameRow) -> Result<Vec<Successor>> {
        if old.api.surface.module_fallback.is_none() || row.via.is_some() {
            return Ok(Vec::new());
        }
        let module = SymbolId::new(self.head.names.file_of(&row.module)?.unwrap_or(old.id.path()), "");
        let imported =
            self.head.targets(&module, |edge| edge.kind == EdgeKind::Import && edge.dst.key() == row.name)?;
        Ok(imported.into_iter().map(|symbol| Successor { symbol, was_beside_it: false }).collect())
    }

    /// Whether the name may still work, though the table does not have it.
    fn may_still_be_there(&self, old: &Declared, row: &PublicNameRow) -> Result<bool> {
        let path = row.via.as_deref().unwrap_or(old.id.path());
        if self.may_be_unread(old, path)? || self.may_be_unread(old, old.id.path())? {
            return Ok(true);
        }
        if self.base.source(path)?.is_some_and(|source| (old.api.surface.is_false_export)(&source, &row.name)) {
            return Ok(true);
        }
        // It may come from a dependency whose names the module has begun to pass on.
        let prefix = row.name.rfind('.').map_or("", |dot| &row.name[..=dot]);
        let wildcard = Address { module: row.module.clone(), name: [prefix, special::WILDCARD].concat() };
        if !self.head.names.at(&wildcard)?.is_empty() && self.base.names.at(&wildcard)?.is_empty() {
            return Ok(true);
        }
        let Some(fallback) = old.api.surface.module_fallback else { return Ok(false) };
        let path = self.head.names.file_of(&row.module)?.unwrap_or(path);
        let Some(facts) = self.head.index.row::<FactsRow>(path)?.and_then(|row| Facts::unpack(&row.facts.0)) else {
            return Ok(false);
        };
        let binds = |name: &str| !facts.members_named(TOP_LEVEL, NameHash::of(name)).is_empty();
        // Users read a name such as `__version__` whether or not the module lists it.
        if row.name.starts_with("__") && binds(&row.name) {
            return Ok(true);
        }
        if binds(fallback) && self.head.source(path)?.is_none_or(|source| mentions(&source, &row.name)) {
            return Ok(true);
        }
        // The module that declared the name may import it now.
        let has_left = row.via.is_none() && self.head.with_id(&SymbolId::new(path, old.id.key()))?.is_none();
        let has_moved = self.changes.get(&old.id).is_some_and(|change| change.change == ChangeKind::Moved);
        Ok(has_left && (binds(&row.name) || (has_moved && binds(special::WILDCARD))))
    }

    /// Without a manifest nothing was published, so nothing is lost when a tree turns out to be an application.
    fn has_become_application(&self, row: &PublicNameRow, exporters: &FxHashMap<SymbolId, SymbolId>) -> Result<bool> {
        let Some(new) = self.head.with_id(&row.symbol)? else { return Ok(false) };
        let is_still_exported = new.is_exported && !exporters.contains_key(&new.id) && !self.head.is_hidden(&new)?;
        let offering = row.via.as_deref().unwrap_or(new.id.path());
        let is_file_there = self.head.with_id(&SymbolId::new(offering, ""))?.is_some();
        Ok(row.package.is_empty() && is_still_exported && is_file_there && self.head.names.is_empty()?)
    }

    /// For each symbol, a changed file that exported it and no longer does so under that name.
    fn former_exporters(&self) -> Result<FxHashMap<SymbolId, SymbolId>> {
        let (base, head) = (self.base.index, self.head.index);
        let kept = head.rows_not_shared::<ExportRow>(base)?;
        let kept: FxHashSet<_> = kept.iter().map(|export| (&export.path, &export.name)).collect();
        let mut exporters = FxHashMap::default();
        for export in base.rows_not_shared::<ExportRow>(head)? {
            if let Some(symbol) = &export.symbol
                && !kept.contains(&(&export.path, &export.name))
                && files::find(&self.comparison.files, &export.path).is_some()
            {
                exporters.entry(symbol.clone()).or_insert(export.path.top_level());
            }
        }
        Ok(exporters)
    }

    /// The top level of the file that offered a name, unless another file's change has cut it off.
    fn module_to_blame(&self, row: &PublicNameRow, exporters: &FxHashMap<SymbolId, SymbolId>) -> SymbolId {
        let offering = row.via.as_deref().unwrap_or(row.symbol.path());
        match exporters.get(&row.symbol) {
            Some(exporter) if files::find(&self.comparison.files, offering).is_none() => exporter.clone(),
            _ => SymbolId::new(offering, ""),
        }
    }

    /// Makes one finding of each large module that is gone, one of the exports that each file dropped, and one of each
    /// other symbol that lost its names.
    fn gathered(&self, mut losses: Vec<Loss>) -> Result<Vec<Finding>> {
        // The names inside a module go with that module's own name.
        let lost: FxHashSet<(&str, &str)> =
            losses.iter().map(|loss| loss.row).map(|row| (&*row.module, &*row.name)).collect();
        losses.retain(|Loss { row, found, .. }| {
            let mut outer_names = row.name.match_indices('.').map(|(dot, _)| &row.name[..dot]);
            found.rule != ApiRule::ExportRemoved || !outer_names.any(|name| lost.contains(&(&*row.module, name)))
        });

        let remaining = if losses.is_empty() { FxHashSet::default() } else { self.head.names.containers()? };
        // A module that offered no name is still there if it offers some now, or has submodules.
        losses.retain(|loss| !loss.row.name.is_empty() || !remaining.contains(&loss.row.module));
        let mut by_lost_module = BTreeMap::<Option<String>, Vec<Loss>>::new();
        for loss in losses {
            let lost_module = Address::of(loss.row).containers().into_iter().find(|name| !remaining.contains(name));
            by_lost_module.entry(lost_module).or_default().push(loss);
        }
        let mut findings = Vec::new();
        let mut by_blamed = BTreeMap::<SymbolId, Vec<Loss>>::new();
        for (lost_module, losses) in by_lost_module {
            match lost_module {
                Some(module) if losses.len() > MAX_FINDINGS_OF_A_MODULE && !module.is_empty() => {
                    findings.push(self.of_module(&module, &losses));
                }
                _ => losses.into_iter().for_each(|loss| by_blamed.entry(loss.blamed.clone()).or_default().push(loss)),
            }
        }
        findings.extend(by_blamed.values().map(|losses| self.of_symbol(losses)));
        Ok(findings)
    }

    fn of_module(&self, module: &str, losses: &[Loss]) -> Finding {
        let first = &losses[0];
        let moved_count = losses.iter().filter(|loss| loss.found.rule == ApiRule::Moved).count();
        let rule = match first.found.rule {
            _ if moved_count * 2 > losses.len() => ApiRule::Moved,
            ApiRule::ExportRemoved => ApiRule::ExportRemoved,
            _ => ApiRule::Removed,
        };
        let fate = if rule == ApiRule::Moved { "has moved" } else { "is gone" };
        let what = self.fate_of_package(first.row).unwrap_or_else(|| format!("all of {module} {fate}"));
        let reason = format!("{what}, with {} public names", losses.len());
        let mut finding =
            Finding::new(&first.blamed, Break { rule, reason }, losses.iter().map(|loss| &loss.row.package));
        let changed = losses.iter().filter(|loss| self.changes.contains_key(&loss.blamed));
        finding.also_marks = changed.map(|loss| loss.blamed.clone()).collect();
        finding
    }

    fn of_symbol(&self, losses: &[Loss]) -> Finding {
        let Loss { row, blamed, found } = &losses[0];
        let mut reason = found.reason.clone();
        if found.rule == ApiRule::ExportRemoved {
            let mut names: Vec<&str> = losses.iter().map(|loss| loss.row.name.as_str()).collect();
            names.sort_unstable();
            names.dedup();
            let more = names.split_off(names.len().min(MAX_NAMES_SHOWN)).len();
            let rest = if more == 0 { String::new() } else { format!(" and {more} more") };
            let module = if row.module.is_empty() { "the package" } else { &row.module };
            reason = match self.fate_of_package(row) {
                Some(fate) => fate,
                None if row.name.is_empty() => format!("{module} can no longer be imported"),
                None => format!("{module} no longer exports {}{rest}", names.join(", ")),
            };
        }
        Finding::new(blamed, Break { rule: found.rule, reason }, losses.iter().map(|loss| &loss.row.package))
    }

    /// Says so if it is a change of its manifest that took a name away.
    fn fate_of_package(&self, row: &PublicNameRow) -> Option<String> {
        let before = find(&self.base.names.packages, &row.package)?;
        let after = find(&self.head.names.packages, &row.package)?;
        if before.name != after.name {
            Some(format!("the package {} is now called {}", before.name, after.name))
        } else if !after.published {
            Some(format!("the package {} is no longer published", before.name))
        } else {
            None
        }
    }
}
