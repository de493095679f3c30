//! What changed between two indexes, and what depends on it.

mod blast;
mod changes;
pub mod report;

use schemars::JsonSchema;
use serde::Serialize;

pub use blast::Budget;

use crate::error::Result;
use crate::index::Index;
use crate::store::Ref;

/// The output of `sdl delta --format json`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pack {
    pub base: Ref,
    pub head: Ref,
    /// Every changed symbol, by file and line. No budget cuts this list.
    pub changes: Vec<changes::Change>,
    /// Every file whose content changed, with or without changed symbols.
    pub files: Vec<changes::FileChange>,
    /// Unchanged symbols that depend on the changes, the most exposed first.
    pub blast_radius: Vec<blast::Dependent>,
    pub governor: blast::Governor,
}

pub fn compare(base: &Index, head: &Index, budget: Budget) -> Result<Pack> {
    let files = changes::files(base, head)?;
    let changes = changes::symbols(base, head, &files)?;
    let (blast_radius, governor) = blast::radius(base, head, &changes, budget)?;
    Ok(Pack { base: base.at.clone(), head: head.at.clone(), changes, files, blast_radius, governor })
}
