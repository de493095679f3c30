//! Finds the uses at head that a change has broken.
//!
//! An index has no rows for what does not resolve or does not fit. So both sides are linked again, and the files that
//! may hold such a use are checked. That happens only if a name went or an interface changed.
//!
//! Invariant: a use is reported only if one of the changes explains it, so what the linker never understood is not
//! called broken.

mod calls;
mod demands;
mod missing;
mod suspects;
mod trees;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::Comparison;
use super::changes::{Change, Version};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::base::rules::UseRule;
use crate::semantics::link::{FileId, Outcome, diagnose};
use crate::store::Keys;
use crate::store::manifest::GENERATOR;
use crate::store::tables::ReverseEdgeRow;
use suspects::Suspects;
use trees::Programs;

/// Both lists are sorted by file and line.
#[derive(Default)]
pub struct Breaks {
    pub certain: Vec<BrokenReference>,
    pub possible: Vec<BrokenReference>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct BrokenReference {
    pub file: FilePath,
    pub line: u32,
    /// The id of the symbol that holds the use.
    pub symbol: SymbolId,
    /// The id that it means: at base if that is gone, or else at head.
    pub target: SymbolId,
    pub rule: UseRule,
    pub reason: String,
}

/// A change that can break a use: the symbol went from its place, or is a function with another signature.
#[derive(Clone, Copy)]
struct Suspect<'a> {
    change: &'a Change,
    /// The symbol at base.
    old: &'a Version,
}

/// Why one use is broken, with the meanings that the fields have in [`BrokenReference`].
struct Fault {
    target: SymbolId,
    rule: UseRule,
    reason: String,
}

pub fn find_all(comparison: &Comparison, caveats: &mut Vec<String>) -> Result<Breaks> {
    let Comparison { base, head, .. } = comparison;
    let suspects = Suspects::of(comparison)?;
    if suspects.is_empty() {
        return Ok(Breaks::default());
    }
    if head.manifest.generator != GENERATOR || base.manifest.generator != GENERATOR {
        caveats.push(
            "broken references were not looked for, since the indexes are from another version of sdl and their sources \
             are not at hand; build both again with this version"
                .into(),
        );
        return Ok(Breaks::default());
    }
    let _phase = tracing::info_span!("broken", suspects = suspects.changes.len()).entered();

    let mut old_ids: Vec<&str> = suspects.changes.iter().map(|change| change.old_id().as_str()).collect();
    old_ids.sort_unstable();
    let edges_at_base = base.rows::<ReverseEdgeRow>(Keys::AnyOf(&old_ids))?;
    let checked = suspects.files_to_check(comparison)?;
    let mut certain = trees::with_programs(comparison, &checked, |programs| {
        let search = Search::new(comparison, &suspects, programs, &edges_at_base);
        let files: Vec<FileId> = checked.iter().filter_map(|path| programs.head.file_at(path)).collect();
        let by_file = files.into_par_iter().map(|file| search.broken_in(file)).collect::<Result<Vec<_>>>()?;
        Ok(by_file.into_iter().flatten().collect::<Vec<_>>())
    })?;
    certain.sort();
    certain.dedup();
    Ok(Breaks { certain, possible: Vec::new() })
}

/// A file that used a suspect at base.
#[derive(PartialEq, Eq, Hash)]
struct FormerUse<'a> {
    /// The suspect's id at base.
    symbol: &'a SymbolId,
    /// The path at head of the file that holds the user.
    path: &'a str,
}

struct Search<'a> {
    comparison: &'a Comparison<'a>,
    suspects: &'a Suspects<'a>,
    programs: &'a Programs<'a>,
    /// The suspects, by their names at base.
    by_name: FxHashMap<&'a str, Vec<Suspect<'a>>>,
    former_uses: FxHashSet<FormerUse<'a>>,
}

impl<'a> Search<'a> {
    fn new(
        comparison: &'a Comparison<'a>,
        suspects: &'a Suspects<'a>,
        programs: &'a Programs<'a>,
        edges_at_base: &'a [ReverseEdgeRow],
    ) -> Self {
        let mut search =
            Self { comparison, suspects, programs, by_name: FxHashMap::default(), former_uses: FxHashSet::default() };
        for &change in &suspects.changes {
            if let Some(old) = &change.before {
                search.by_name.entry(&old.symbol.name).or_default().push(Suspect { change, old });
            }
        }
        for edge in edges_at_base.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE) {
            let path = comparison.diff.id_at_head(&edge.src).path();
            search.former_uses.insert(FormerUse { symbol: &edge.dst, path });
        }
        search
    }

    fn suspects_named(&self, name: &str) -> &[Suspect<'a>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// What the file at `path` was at base.
    fn file_at_base(&self, path: &str) -> Option<FileId> {
        self.programs.base.file_at(path)
    }

    fn broken_in(&self, file: FileId) -> Result<Vec<BrokenReference>> {
        let program = self.programs.head;
        let path = program.path(file);
        let names: FxHashSet<&str> = self.by_name.keys().copied().collect();
        let mut broken = self.unmet_demands(file);
        for used in diagnose(program, file, &names) {
            let fault = match &used.outcome {
                Outcome::Missing(missing) => self.explain_missing(path, missing),
                Outcome::Call(call) => self.check_call(call)?,
            };
            if let Some(Fault { target, rule, reason }) = fault {
                broken.push(BrokenReference {
                    file: path.into(),
                    line: used.line,
                    symbol: used.within,
                    target,
                    rule,
                    reason,
                });
            }
        }
        broken.retain(|reference| !program.facts(file).checks.is_excused(reference.line));
        Ok(broken)
    }
}
