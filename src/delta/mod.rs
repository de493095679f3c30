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
mod files;
mod memories;
mod pairing;
pub mod report;
mod requirements;
mod risk;
mod rows;
mod services;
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
    /// Changed symbols that may have more callers than the blast radius shows.
    pub unresolved: Vec<Unresolved>,
    /// What could not be checked, and why.
    pub caveats: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Unresolved {
    pub symbol: SymbolId,
    /// Calls of its name at head whose target is not known.
    pub calls: usize,
}

impl Pack {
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
    let comparison = Comparison::new(base, head)?;
    let mut caveats = Vec::new();
    if base.manifest.generator != head.manifest.generator {
        caveats.push(format!(
            "the indexes are from {} and {}, so unchanged symbols may show as modified",
            base.manifest.generator, head.manifest.generator
        ));
    }
    let broken_references = broken::find_all(&comparison, &mut caveats)?;
    let (radius, selection) =
        rayon::join(|| blast::radius(&comparison, budget), || test_selection::select(&comparison, Limits::REPORTED));
    let radius = radius?;
    let selection = selection?;
    let unresolved = with_unresolved_calls(head, &comparison.diff)?;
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
    let comparison = Comparison::new(base, head)?;
    let selection = test_selection::select(&comparison, Limits::UNCUT)?;
    let unanalysed = comparison.files.into_iter().filter(FileChange::has_unknown_impact);
    Ok((selection.test_files, unanalysed.map(|file| file.path).collect()))
}

/// The changed functions whose name at base is, at head, that of some call with no known target.
fn with_unresolved_calls(head: &Index, diff: &Diff) -> Result<Vec<Unresolved>> {
    let may_have_callers = |change: &&Change| change.kind.is_callable() && change.before.is_some();
    let functions: Vec<&Change> = diff.affecting_users().filter(may_have_callers).collect();
    let mut names: Vec<&str> = functions.iter().map(|function| function.old_name()).collect();
    names.sort_unstable();
    let rows = head.rows::<UnresolvedRow>(Keys::AnyOf(&names))?;

    let mut unresolved = Vec::new();
    for function in functions {
        let calls = run_of(&rows, function.old_name()).iter().map(|row| row.calls as usize).sum();
        if calls > 0 {
            unresolved.push(Unresolved { symbol: function.symbol.clone(), calls });
        }
    }
    Ok(unresolved)
}
