//! Writes what linking finds beside edges: the tables `imports`, `outside_uses` and `unresolved_uses`.
//!
//! Invariant: each table has at most one shard for a range, which holds that range's files only. So it is kept for as
//! long as the range is not linked again.

use std::collections::BTreeMap;

use super::edges::{LinkStage, LinkedRange};
use super::names::UnresolvedName;
use super::shards::Inputs;
use crate::base::error::Result;
use crate::base::kinds::Provenance;
use crate::store::manifest::{CommonImport, ImportTotals};
use crate::store::tables::{ImportRow, OutsideUseRow, Row, UnresolvedUseRow};

pub const TABLES: [&str; 3] = [ImportRow::TABLE, OutsideUseRow::TABLE, UnresolvedUseRow::TABLE];

impl LinkStage<'_> {
    pub fn write_unlinked(&self, range: &LinkedRange) -> Result<()> {
        let imports = self.imports(range);
        let mut inputs = Inputs::default();
        for row in &imports {
            add_row(&mut inputs, &[&row.path, &row.module, row.provenance.into()], &[row.line]);
        }
        self.shards.put(&inputs.finish(), || imports)?;

        let mut outside_uses = Vec::new();
        let mut outside_inputs = Inputs::default();
        let mut unresolved_uses = Vec::new();
        let mut unresolved_inputs = Inputs::default();
        for (file, unlinked) in range.unlinked() {
            let path = self.program.path(file);
            for ((module, name), lines) in &unlinked.outside_uses {
                add_row(&mut outside_inputs, &[path, module, name], &lines.0);
                let lines = lines.0.clone();
                outside_uses.push(OutsideUseRow {
                    path: path.into(),
                    module: module.clone(),
                    name: name.clone(),
                    lines,
                });
            }
            for ((name, why), uses) in &unlinked.doubts {
                add_row(&mut unresolved_inputs, &[path, name, why.into()], &uses.lines.0);
                let lines = uses.lines.0.clone();
                unresolved_uses.push(UnresolvedUseRow { path: path.into(), name: name.clone(), why: *why, lines });
            }
        }
        self.shards.put(&outside_inputs.finish(), || outside_uses)?;
        self.shards.put(&unresolved_inputs.finish(), || unresolved_uses)
    }

    pub fn imports(&self, range: &LinkedRange) -> Vec<ImportRow> {
        let mut rows = Vec::new();
        for (file, unlinked) in range.unlinked() {
            for (module, import) in &unlinked.imports {
                let path = self.program.path(file).into();
                rows.push(ImportRow { path, module: module.clone(), provenance: import.provenance, line: import.line });
            }
        }
        rows
    }

    /// A range's part of the table `unresolved`.
    pub fn unresolved(&self, range: &LinkedRange) -> Vec<UnresolvedName> {
        let mut unresolved = Vec::new();
        for (file, unlinked) in range.unlinked() {
            for ((name, why), found) in &unlinked.doubts {
                let uses = found.lines.0.len() as u32;
                unresolved.push(UnresolvedName { name: name.clone(), file, why: *why, calls: found.calls, uses });
            }
        }
        unresolved
    }

    pub fn count_imports(&self, range: &LinkedRange) -> ImportCounts {
        let mut counts = ImportCounts::default();
        // The basic tier knows no libraries or manifests, so its share of unresolved imports would say nothing.
        for (file, unlinked) in range.unlinked().filter(|(file, _)| !self.program.rules(*file).is_basic) {
            for (module, import) in &unlinked.imports {
                *counts.by_provenance.entry(import.provenance).or_default() += 1;
                if import.provenance == Provenance::Unresolved {
                    let first_file = self.program.path(file).to_owned();
                    counts.add_unresolved(CommonImport { module: module.clone(), files: 1, first_file });
                }
            }
        }
        counts
    }
}

fn add_row(inputs: &mut Inputs, texts: &[&str], lines: &[u32]) {
    for text in texts {
        inputs.text(text);
    }
    inputs.number(lines.len() as u64);
    for &line in lines {
        inputs.number(line.into());
    }
}

/// Counts the imports of some ranges.
#[derive(Default)]
pub struct ImportCounts {
    by_provenance: BTreeMap<Provenance, usize>,
    unresolved_by_module: BTreeMap<String, CommonImport>,
}

impl ImportCounts {
    /// Adds the counts of a later range.
    pub fn add(&mut self, later: Self) {
        for (provenance, count) in later.by_provenance {
            *self.by_provenance.entry(provenance).or_default() += count;
        }
        for import in later.unresolved_by_module.into_values() {
            self.add_unresolved(import);
        }
    }

    fn add_unresolved(&mut self, import: CommonImport) {
        match self.unresolved_by_module.get_mut(&import.module) {
            Some(earlier) => earlier.files += import.files,
            None => _ = self.unresolved_by_module.insert(import.module.clone(), import),
        }
    }

    pub fn into_totals(self) -> ImportTotals {
        let count = |provenance| self.by_provenance.get(&provenance).copied().unwrap_or(0);
        ImportTotals {
            repository: count(Provenance::Repository),
            standard: count(Provenance::Standard),
            dependency: count(Provenance::Dependency),
            unresolved: count(Provenance::Unresolved),
            // Of several that tie, the first in the alphabet is named.
            most_common_unresolved: self.unresolved_by_module.values().rev().max_by_key(|import| import.files).cloned(),
        }
    }
}
