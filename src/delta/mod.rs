//! What changed between two indexes, what that breaks, what else it exposes, and which tests reach it.

mod blast;
mod breaking;
mod broken;
mod changes;
mod files;
mod memories;
mod pairing;
pub mod report;
mod requirements;
mod risk;
mod services;
mod tests;

use schemars::JsonSchema;
use serde::Serialize;

pub use blast::Budget;
pub use risk::Level;

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::store::index::Index;
use crate::store::tables::UnresolvedRow;
use crate::store::{Keys, Ref};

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
    pub changes: Vec<changes::Change>,
    /// Every file whose content changed, with or without changed symbols.
    pub files: Vec<files::FileChange>,
    #[serde(flatten)]
    pub services: services::ServiceChanges,
    pub requirements: requirements::RequirementChanges,
    /// The memories about what changed, and those that changed themselves.
    pub memories: Vec<memories::MemoryChange>,
    /// Unchanged symbols that depend on the changes, the most exposed first.
    pub blast_radius: Vec<blast::Dependent>,
    pub governor: blast::Governor,
    #[serde(flatten)]
    pub selection: tests::Selection,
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

pub fn compare(base: &Index, head: &Index, budget: Budget) -> Result<Pack> {
    let files = files::changed(base, head)?;
    let (diff, side) = rayon::join(|| changes::diff(base, head, &files), || services::Side::open(head));
    let (diff, side) = (diff?, side?);
    let (services, seeds) = services::compare(base, &side, &files)?;
    let mut caveats = Vec::new();
    let (old, new) = (&base.manifest.generator, &head.manifest.generator);
    if old != new {
        caveats.push(format!("the indexes are from {old} and {new}, so unchanged symbols may show as modified"));
    }
    let broken_references = broken::find_all(base, head, &diff, &files, &mut caveats)?;
    let (radius, selection) = rayon::join(
        || blast::radius(base, &side, &diff, &seeds, budget),
        || tests::select(base, &side, &diff, &seeds, &files, tests::REPORTED),
    );
    let ((blast_radius, governor), selection) = (radius?, selection?);
    let unresolved = unresolved(head, &diff)?;
    let mut pack = Pack {
        base: base.at.clone(),
        head: head.at.clone(),
        risk: risk::Risk::default(),
        broken_references,
        requirements: requirements::compare(base, head, &diff.changes)?,
        memories: memories::compare(base, head, &diff, &files)?,
        changes: diff.changes,
        files,
        services,
        blast_radius,
        governor,
        selection,
        unresolved,
        caveats,
    };
    pack.risk = risk::assess(&pack);
    Ok(pack)
}

/// Every test file that reaches a change, nearest first, and the changed files that were not analysed.
pub fn test_files(base: &Index, head: &Index) -> Result<(Vec<FilePath>, Vec<FilePath>)> {
    let files = files::changed(base, head)?;
    let side = services::Side::open(head)?;
    let (_, seeds) = services::compare(base, &side, &files)?;
    let selection = tests::select(base, &side, &changes::diff(base, head, &files)?, &seeds, &files, tests::UNCUT)?;
    Ok((
        selection.test_files,
        files.into_iter().filter(files::FileChange::has_unknown_impact).map(|file| file.path).collect(),
    ))
}

fn unresolved(head: &Index, diff: &changes::Diff) -> Result<Vec<Unresolved>> {
    let exposed = || {
        diff.changes
            .iter()
            .filter(|change| change.kind.is_callable() && change.affects_users() && change.before.is_some())
    };
    let mut names: Vec<&str> = exposed().map(changes::Change::old_name).collect();
    names.sort_unstable();
    let rows = head.rows::<UnresolvedRow>(Keys::AnyOf(&names))?;
    let describe = |change: &changes::Change| {
        let own = rows[rows.partition_point(|row| *row.name < *change.old_name())..].iter();
        let calls = own.take_while(|row| row.name == change.old_name()).map(|row| row.calls as usize).sum();
        (calls > 0).then(|| Unresolved { symbol: change.symbol.clone(), calls })
    };
    Ok(exposed().filter_map(describe).collect())
}
