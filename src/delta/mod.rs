//! Compares two indexes: what changed, what that breaks, what else it exposes, and which tests reach it.
//!
//! The older index is the base and the newer one the head. [`compare`] gathers the whole answer in a [`Pack`], and
//! [`report`] words it.
//!
//! Invariant: nothing in this folder knows a language. Whatever differs between languages is asked of
//! [`Api`](crate::semantics::lang::Api).

mod blast;
mod breaking;
mod broken;
mod changes;
mod diff;
mod fields;
mod files;
mod memories;
mod pairing;
pub mod report;
mod requirements;
mod risk;
mod rows;
mod services;
mod sides;
mod signature;
mod test_selection;
mod wiring;

use schemars::JsonSchema;
use serde::Serialize;

pub use blast::Budget;
pub use risk::Level;

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::store::index::{Index, run_of};
use crate::store::tables::UnresolvedRow;
use crate::store::{Keys, Ref};
use changes::Change;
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
    /// Every changed symbol, by file and line. No budget cuts this list.
    pub changes: Vec<Change>,
    /// Every file whose content changed, with or without changed symbols.
    pub files: Vec<FileChange>,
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
    /// The lines at head that use its name in any way, calls included, and may mean it.
    pub uses: usize,
}

impl Pack {
    /// The changes that reports count: all but the fields and variants that only came or went with their type.
    fn counted_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| !change.goes_with_its_type)
    }

    pub fn has_breakage(&self) -> bool {
        !self.broken_references.is_empty() || self.changes.iter().any(|change| change.breaking)
    }
}

/// Two indexes and what differs between them. The searches for the effects of a change all start from it.
struct Comparison<'i> {
    base: &'i Index,
    head: &'i Index,
    head_wiring: Wiring<'i>,
    /// The changed files, sorted by path.
    files: Vec<FileChange>,
    diff: Diff,
    services: services::ServiceDiff,
}

impl<'i> Comparison<'i> {
    fn new(base: &'i Index, head: &'i Index) -> Result<Self> {
        let files = files::changed(base, head)?;
        let (diff, head_wiring) = rayon::join(|| diff::symbols(base, head, &files), || Wiring::open(head));
        let diff = diff?;
        let head_wiring = head_wiring?;
        let services = services::compare(base, &head_wiring, &files)?;
        Ok(Self { base, head, head_wiring, files, diff, services })
    }
}

pub fn compare(base: &Index, head: &Index, budget: Budget) -> Result<Pack> {
    let sides = Sides::new(base, head)?;
    let comparison = Comparison::new(sides.base.index(), sides.head.index())?;
    let mut caveats = if comparison.files.is_empty() { Vec::new() } else { sides.caveats() };
    let broken_references = broken::find_all(&comparison, &mut caveats)?;
    let (radius, selection) =
        rayon::join(|| blast::radius(&comparison, budget), || test_selection::select(&comparison, Limits::REPORTED));
    let radius = radius?;
    let selection = selection?;
    let unresolved = with_unresolved_uses(comparison.head, &comparison.diff)?;
    // Only the indexes that were asked for have the commits that name requirements.
    let requirements = requirements::compare(base, head, &comparison.diff.changes)?;
    let memories = memories::compare(&comparison)?;

    let mut pack = Pack {
        base: base.at.clone(),
        head: head.at.clone(),
        risk: risk::Risk::default(),
        broken_references,
        changes: comparison.diff.changes,
        files: comparison.files,
        services: comparison.services.changes,
        requirements,
        memories,
        blast_radius: radius.dependents,
        governor: radius.governor,
        selection,
        unresolved,
        caveats,
    };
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

/// The changed symbols whose name at base is, at head, that of some use with no known target.
fn with_unresolved_uses(head: &Index, diff: &Diff) -> Result<Vec<Unresolved>> {
    let changes: Vec<&Change> = diff.affecting_users().filter(|change| !change.old_name().is_empty()).collect();
    let mut names: Vec<&str> = changes.iter().map(|change| change.old_name()).collect();
    names.sort_unstable();
    let rows = head.rows::<UnresolvedRow>(Keys::AnyOf(&names))?;

    let mut unresolved = Vec::new();
    for change in changes {
        let rows = run_of(&rows, change.old_name());
        let calls = rows.iter().map(|row| row.calls as usize).sum();
        // Format 1 counts only calls.
        let uses = rows.iter().map(|row| (if row.uses == 0 { row.calls } else { row.uses }) as usize).sum();
        if uses > 0 {
            unresolved.push(Unresolved { symbol: change.symbol.clone(), calls, uses });
        }
    }
    Ok(unresolved)
}
