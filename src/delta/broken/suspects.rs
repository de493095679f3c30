//! Picks the changes that can break a use, and the files that may hold such a use.
//!
//! Invariant: a use at head was there at base too, or is in a file that changed. So the edges at base find every
//! unchanged file that needs a check.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::duties;
use super::unlisted::Losses;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{EdgeKind, Kind};
use crate::delta::Comparison;
use crate::delta::changes::{Aspect, Change, ChangeKind, Version};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ExportRow, ReverseEdgeRow, SymbolRow};

/// Subtypes and aliases are followed through at most this many steps.
const MAX_TYPE_STEPS: usize = 8;

/// The changes after which code that compiled may no longer do so.
pub struct Suspects<'a> {
    pub changes: Vec<&'a Change>,
    /// Those that are still there, by their ids at head.
    at_head: FxHashMap<&'a SymbolId, &'a Change>,
    /// The members that went from their types, by names such as `Cart.total`, and also by `Cart.` alone.
    lost_members: FxHashMap<String, &'a Change>,
    /// The types, by their ids at base, that code can depend on without naming the member that changed.
    types: BTreeSet<SymbolId>,
    /// The modules that are gone, the modules that lost an export, and the symbols of those exports.
    lost_exports: BTreeSet<SymbolId>,
    /// The path and name of each export that was lost.
    pub lost_names: FxHashSet<(String, String)>,
    pub unlisted: Losses,
}

impl<'a> Suspects<'a> {
    pub fn of(comparison: &'a Comparison) -> Result<Self> {
        let Comparison { head, diff, .. } = comparison;
        let mut suspects = Self {
            changes: Vec::new(),
            at_head: FxHashMap::default(),
            lost_members: FxHashMap::default(),
            types: BTreeSet::new(),
            lost_exports: BTreeSet::new(),
            lost_names: FxHashSet::default(),
            unlisted: Losses::of(comparison)?,
        };
        suspects.add_lost_exports(comparison)?;
        let added = diff.changes.iter().filter(|change| change.change == ChangeKind::Added);
        let added: FxHashSet<&SymbolId> = added.map(|change| &change.symbol).collect();
        for change in &diff.changes {
            let is_new_duty = match (&change.before, &change.after) {
                (None, Some(new)) => may_be_a_duty(new) || is_method_of_interface(head, new)?,
                _ => false,
            };
            let is_reshaped = has_another_interface(change) || suspects.has_lost_a_key(change);
            if !is_new_duty && !is_reshaped && !has_left_its_place(change) {
                continue;
            }
            let mut affected_type = change.lasting_type.clone();
            if let Some(new) = &change.after
                && affected_type.is_none()
                && is_new_duty
            {
                affected_type = head.owner_of(&new.symbol)?.map(|owner| owner.id);
            }
            if is_new_duty && affected_type.as_ref().is_none_or(|owner| added.contains(owner)) {
                continue;
            }
            suspects.changes.push(change);
            if is_new_duty || is_reshaped {
                suspects.at_head.insert(&change.symbol, change);
                suspects.types.extend(affected_type.map(|id| diff.id_at_base(&id).clone()));
                if change.kind.is_class_like() || change.kind == Kind::Type {
                    suspects.types.insert(change.old_id().clone());
                }
            }
        }
        suspects.add_duties(comparison)?;
        Ok(suspects)
    }

    /// Whether a symbol that takes its type from its code has an object literal that lost a key.
    pub fn has_lost_a_key(&self, change: &Change) -> bool {
        let (Some(_), Some(new)) = (&change.before, &change.after) else { return false };
        let holder = (new.symbol.path.to_string(), new.symbol.name.clone());
        new.card.returns.is_none() && self.unlisted.key_holders.contains(&holder)
    }

    fn add_lost_exports(&mut self, comparison: &Comparison) -> Result<()> {
        let Comparison { base, head, files, .. } = comparison;
        let removed = files.iter().filter(|file| file.change == ChangeKind::Removed && file.has_symbols());
        self.lost_exports.extend(removed.map(|file| file.path.top_level()));
        let mut whole_modules: BTreeSet<SymbolId> = self.unlisted.regrouped.iter().map(FilePath::top_level).collect();

        let at_head = head.rows_not_shared::<ExportRow>(base)?;
        let kept: FxHashSet<(&str, &str)> = at_head.iter().map(|row| (row.path.as_str(), row.name.as_str())).collect();
        for export in base.rows_not_shared::<ExportRow>(head)? {
            if kept.contains(&(export.path.as_str(), export.name.as_str())) {
                continue;
            }
            self.lost_exports.insert(export.path.top_level());
            self.lost_names.insert((export.path.to_string(), export.name));
            match export.symbol {
                Some(module) if module.is_top_level() => _ = whole_modules.insert(module),
                symbol => self.lost_exports.extend(symbol),
            }
        }

        // A path through a module has an edge only to the symbol at its end.
        let mut modules: Vec<&str> = whole_modules.iter().map(SymbolId::as_str).collect();
        modules.sort_unstable();
        let inside = base.rows::<SymbolRow>(Keys::InFiles(&modules))?;
        self.lost_exports.extend(inside.into_iter().map(|symbol| symbol.id));
        Ok(())
    }

    /// Whether some module exported the symbol with this id at base, and no longer does.
    pub fn is_lost_export(&self, id: &SymbolId) -> bool {
        self.lost_exports.contains(id)
    }

    fn add_duties(&mut self, comparison: &'a Comparison) -> Result<()> {
        for &change in self.changes.iter().filter(|change| has_left_its_place(change)) {
            let Some(Version { symbol, .. }) = &change.before else { continue };
            let Some(owner) = symbol.owner_name().rsplit('.').next().filter(|owner| !owner.is_empty()) else {
                continue;
            };
            self.lost_members.insert(format!("{owner}.{}", symbol.name), change);
            if symbol.kind == Kind::Field {
                self.lost_members.insert(format!("{owner}."), change);
                self.types.extend(change.lasting_type.iter().map(|id| comparison.diff.id_at_base(id).clone()));
            }
        }
        self.types.extend(duties::of_changed_methods(comparison.base, &self.changes)?);
        for (change, sealed) in duties::new_cases(comparison)? {
            if self.at_head.insert(&change.symbol, change).is_none() {
                self.changes.push(change);
            }
            self.types.insert(comparison.diff.id_at_base(&sealed).clone());
        }
        Ok(())
    }

    /// The change by which a type lost a member, which is named as in `Cart.total`.
    pub fn loss_of_member(&self, name: &str) -> Option<&'a Change> {
        self.lost_members.get(name).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.lost_exports.is_empty()
    }

    /// The change to what the symbol with this id at head offers or requires, if there is one.
    pub fn change_of_interface(&self, id: &SymbolId) -> Option<&'a Change> {
        self.at_head.get(id).copied()
    }

    /// The paths at head of the files that changed, or that use a suspect.
    pub fn files_to_check(&self, comparison: &Comparison) -> Result<BTreeSet<FilePath>> {
        let Comparison { base, diff, files, .. } = comparison;
        let mut used = self.lost_exports.clone();
        used.extend(self.changes.iter().map(|change| change.old_id().clone()));
        used.extend(diff.new_ids.keys().cloned());
        used.extend(with_carriers(base, &self.types)?);

        let mut paths: BTreeSet<FilePath> = files.iter().map(|file| file.path.clone()).collect();
        paths.extend(self.types.iter().map(|id| id.path().into()));
        let changed = self.types.iter().map(|id| diff.id_at_head(id)).chain(self.at_head.keys().copied());
        let behind = duties::types_behind(comparison.head, &changed.cloned().collect())?;
        paths.extend(behind.iter().map(|id| id.path().into()));
        for edge in edges_into(base, &used)? {
            paths.insert(diff.id_at_head(&edge.src).path().into());
        }
        Ok(paths)
    }
}

pub fn has_left_its_place(change: &Change) -> bool {
    matches!(change.change, ChangeKind::Removed | ChangeKind::Renamed | ChangeKind::Moved)
}

fn has_another_interface(change: &Change) -> bool {
    let (Some(old), Some(new)) = (&change.before, &change.after) else { return false };
    // A variable without a declared type has that of its value, and the order of a type's fields can matter.
    let is_typed_by_body = (change.kind.is_variable() && new.card.returns.is_none())
        || change.kind == Kind::Type
        || change.kind.is_class_like();
    // A method that loses its default body becomes one that every implementation needs.
    let lost_its_body = change.kind == Kind::Method && old.hashes.body != 0 && new.hashes.body == 0;
    change.has(Aspect::Signature)
        || change.has(Aspect::Visibility)
        || (change.has(Aspect::Body) && is_typed_by_body)
        || lost_its_body
}

/// Whether a new symbol may be one that other code has to give, match or implement.
fn may_be_a_duty(new: &Version) -> bool {
    let is_marked_abstract = new.card.decorators.iter().any(|decorator| decorator.contains("abstract"));
    let is_member = !new.symbol.owner_name().is_empty();
    is_member
        && (new.symbol.kind.is_field_or_variant()
            || new.symbol.kind == Kind::Constructor
            || new.hashes.body == 0
            || is_marked_abstract)
}

/// A method of a protocol is required though it has a body, such as `...`.
fn is_method_of_interface(head: &Index, new: &Version) -> Result<bool> {
    Ok(new.symbol.kind == Kind::Method
        && head.owner_of(&new.symbol)?.is_some_and(|owner| owner.kind == Kind::Interface))
}

/// Some types, with the symbols through which code can reach them without naming them: their members, their subtypes
/// and aliases, and whatever takes, gives or holds one of those.
fn with_carriers(base: &Index, types: &BTreeSet<SymbolId>) -> Result<BTreeSet<SymbolId>> {
    let mut carriers = types.clone();
    for owner in types {
        let members = base.rows::<SymbolRow>(Keys::Prefix(&format!("{}:{}.", owner.path(), owner.qualified())))?;
        carriers.extend(members.into_iter().map(|member| member.id));
    }
    let mut newest = types.clone();
    for _ in 0..MAX_TYPE_STEPS {
        let mut users = Vec::new();
        for edge in edges_into(base, &newest)? {
            let names_the_type = matches!(edge.kind, EdgeKind::Type | EdgeKind::Extends | EdgeKind::Implements);
            if names_the_type && !edge.src.is_top_level() && carriers.insert(edge.src.clone()) {
                users.push(edge.src);
            }
        }
        let mut keys: Vec<&str> = users.iter().map(SymbolId::as_str).collect();
        keys.sort_unstable();
        let mut symbols = base.rows::<SymbolRow>(Keys::AnyOf(&keys))?;
        symbols.retain(|symbol| symbol.kind.is_class_like() || symbol.kind == Kind::Type);
        newest = symbols.into_iter().map(|symbol| symbol.id).collect();
    }
    Ok(carriers)
}

fn edges_into(index: &Index, targets: &BTreeSet<SymbolId>) -> Result<Vec<ReverseEdgeRow>> {
    let mut keys: Vec<&str> = targets.iter().map(SymbolId::as_str).collect();
    keys.sort_unstable();
    index.rows(Keys::AnyOf(&keys))
}
