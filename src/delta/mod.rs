//! Compares two indexes: what changed, what that breaks, what else it exposes, and which tests reach it.
//!
//! The older index is the base and the newer one the head. [`compare`] gathers the whole answer in a [`Pack`], and
//! [`report`] words it.
//!
//! Invariant: nothing in this folder knows a language. Whatever differs between languages is asked of
//! [`Api`](crate::semantics::lang::Api).

mod accept;
mod api;
mod blast;
mod broken;
mod changes;
mod diff;
mod fields;
mod files;
mod memories;
mod moves;
mod pairing;
pub mod report;
mod requirements;
mod risk;
mod rows;
mod services;
mod sides;
mod tables;
mod test_selection;
mod unanswered;
mod wiring;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub use blast::Budget;
pub use risk::Level;

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::text::count;
use crate::query::references::ByName;
use crate::store::Ref;
use crate::store::index::Index;
use changes::{Change, ChangeKind};
use diff::Diff;
use files::FileChange;
use sides::Sides;
use test_selection::Limits;
use wiring::Wiring;

/// The output of `sdl delta --format json`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pack {
    pub base: Ref,
    pub head: Ref,
    pub risk: risk::Risk,
    /// Uses at head that the changes have broken. No budget cuts this list.
    pub broken_references: Vec<broken::BrokenReference>,
    /// Uses at head that the changes may have broken. They raise the risk, and fail no `breaking` gate.
    pub possible_breaks: Vec<broken::BrokenReference>,
    /// The ways in which the changes can break code outside the repository.
    pub breaking_changes: Vec<api::BreakingChange>,
    /// The published packages that the change touches, each with the version that it calls for.
    pub packages: Vec<api::PackageChange>,
    /// The findings that the team has accepted. They are in none of the three lists above, and fail no gate.
    pub accepted: Vec<accept::Accepted>,
    /// How the change itself alters what is accepted or public, in words.
    pub policy_changes: Vec<String>,
    /// Every changed symbol, by file and line. No budget cuts this list.
    pub changes: Vec<Change>,
    /// Every file whose content changed, with or without changed symbols.
    pub files: Vec<FileChange>,
    pub moved_folders: Vec<moves::MovedFolder>,
    #[serde(flatten)]
    pub services: services::ServiceChanges,
    pub requirements: requirements::RequirementChanges,
    /// The memories about what changed, and those that changed themselves.
    pub memories: Vec<memories::MemoryChange>,
    /// Unchanged symbols that depend on the changes, the most exposed first.
    pub blast_radius: Vec<blast::Dependent>,
    pub governor: blast::Governor,
    #[serde(flatten)]
    pub selection: test_selection::Selection,
    /// Changed symbols that may have more users than the blast radius shows.
    pub unresolved: Vec<Unresolved>,
    /// What could not be checked, and why.
    pub caveats: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Unresolved {
    pub symbol: SymbolId,
    /// Calls of its name at head whose target is not known.
    pub calls: usize,
    /// Lines that use its name and may mean it, calls or not.
    #[serde(rename = "moreByName")]
    pub more_by_name: usize,
}

impl Pack {
    /// The changes that reports count: all but the fields and variants that only came or went with their type.
    fn counted_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| !change.goes_with_its_type)
    }

    /// The position of the moved folder that a symbol only went along with.
    fn folder_carrying(&self, change: &Change) -> Option<usize> {
        if change.change != ChangeKind::Moved || !change.aspects.is_empty() {
            return None;
        }
        self.folder_of_move(change.old_id(), &change.file)
    }

    /// The position of the moved folder that took the file of `old_id` to `path`.
    fn folder_of_move(&self, old_id: &SymbolId, path: &str) -> Option<usize> {
        let file = files::find(&self.files, path)?;
        if file.moved_from.as_deref() == Some(old_id.path()) { file.moved_folder } else { None }
    }

    pub fn has_breakage(&self) -> bool {
        !self.broken_references.is_empty() || !self.breaking_changes.is_empty()
    }
}

/// Two indexes and what differs between them. The searches for the effects of a change all start from it.
struct Comparison<'i> {
    base: &'i Index,
    head: &'i Index,
    head_wiring: Wiring<'i>,
    /// The changed files, sorted by path.
    files: Vec<FileChange>,
    moved_folders: Vec<moves::MovedFolder>,
    diff: Diff,
    services: services::ServiceDiff,
    /// The uses of tables and columns that are gone.
    table_breaks: broken::Breaks,
}

impl<'i> Comparison<'i> {
    fn new(base: &'i Index, head: &'i Index) -> Result<Self> {
        let (files, moved_folders) = files::changed(base, head)?;
        let (diff, head_wiring) = rayon::join(|| diff::symbols(base, head, &files), || Wiring::open(head));
        let diff = diff?;
        let head_wiring = head_wiring?;
        let mut services = services::compare(base, &head_wiring, &files)?;
        let table_breaks = tables::compare(base, &head_wiring, &files, &mut services)?;
        Ok(Self { base, head, head_wiring, files, moved_folders, diff, services, table_breaks })
    }

    fn is_deleted(&self, path: &str) -> bool {
        files::find(&self.files, path).is_some_and(|file| file.change == ChangeKind::Removed)
    }
}

pub fn compare(base: &Index, head: &Index, budget: Budget) -> Result<Pack> {
    let sides = Sides::new(base, head)?;
    let comparison = Comparison::new(sides.base.index(), sides.head.index())?;
    let mut caveats = if comparison.files.is_empty() { Vec::new() } else { sides.caveats() };
    if let Some(first) = comparison.diff.unproven.first() {
        let symbols = count(comparison.diff.unproven.len(), "symbol");
        caveats.push(format!("syntax errors hide what became of {symbols}, such as {first}"));
    }
    let mut breaks = broken::find_all(&comparison, &mut caveats)?;
    let api::Verdict { breaking_changes, packages, further_changes } = api::judge(&comparison)?;
    let (radius, selection) =
        rayon::join(|| blast::radius(&comparison, budget), || test_selection::select(&comparison, Limits::REPORTED));
    let radius = radius?;
    let selection = selection?;
    let unresolved = with_uses_by_name(comparison.base, comparison.head, &comparison.diff)?;
    // Only the indexes that were asked for have the commits that name requirements.
    let requirements = requirements::compare(base, head, &comparison.diff.changes)?;
    let memories = memories::compare(&comparison)?;

    breaks.add_on_other_lines(comparison.table_breaks);
    let mut changes = comparison.diff.changes;
    changes.extend(further_changes);
    diff::sort(&mut changes);
    api::mark(&mut changes, &breaking_changes);
    let mut pack = Pack {
        base: base.at.clone(),
        head: head.at.clone(),
        risk: risk::Risk::default(),
        broken_references: breaks.certain,
        possible_breaks: breaks.possible,
        breaking_changes,
        packages,
        changes,
        files: comparison.files,
        moved_folders: comparison.moved_folders,
        accepted: Vec::new(),
        policy_changes: Vec::new(),
        services: comparison.services.changes,
        requirements,
        memories,
        blast_radius: radius.dependents,
        governor: radius.governor,
        selection,
        unresolved,
        caveats,
    };
    accept::apply(&mut pack, base, head);
    pack.risk = risk::assess(&pack);
    Ok(pack)
}

/// Every test file that reaches a change, nearest first, and the changed files that were not analysed.
pub fn test_files(base: &Index, head: &Index) -> Result<(Vec<FilePath>, Vec<FilePath>)> {
    let sides = Sides::new(base, head)?;
    let comparison = Comparison::new(sides.base.index(), sides.head.index())?;
    let selection = test_selection::select(&comparison, Limits::UNCUT)?;
    let unanalysed = comparison.files.into_iter().filter(FileChange::has_unknown_impact);
    Ok((selection.test_files, unanalysed.map(|file| file.path).collect()))
}

/// The changed symbols whose name has uses that may or may not mean them.
fn with_uses_by_name(base: &Index, head: &Index, diff: &Diff) -> Result<Vec<Unresolved>> {
    let changes: Vec<&Change> = diff.affecting_users().collect();
    let found: Result<Vec<_>> = changes.into_par_iter().map(|change| uses_by_name(base, head, change)).collect();
    Ok(found?.into_iter().flatten().collect())
}

fn uses_by_name(base: &Index, head: &Index, change: &Change) -> Result<Option<Unresolved>> {
    let Some(before) = &change.before else { return Ok(None) };
    // An index keeps the uses of a name only while some symbol has it, so a name that is gone is looked up at base.
    let keeps_name = change.after.as_ref().is_some_and(|after| after.symbol.name == before.symbol.name);
    let by_name = ByName::of(if keeps_name { head } else { base }, &before.symbol)?;
    if by_name.count() == 0 {
        return Ok(None);
    }
    Ok(Some(Unresolved { symbol: change.symbol.clone(), calls: by_name.calls(), more_by_name: by_name.count() }))
}
