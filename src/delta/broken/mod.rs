//! Finds the uses at head that a change has broken: names that are missing, and calls that no longer fit.
//!
//! An index has no rows for what does not resolve, so the files that may hold such a use are linked again from their
//! stored facts. That happens only if a name went or a signature changed.
//!
//! Invariant: a use is reported only if one of the changes explains it, so what the linker never understood is not
//! called broken.

mod calls;
mod missing;

use std::ptr;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{Aspect, Change, ChangeKind, Version};
use super::{Comparison, files};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::semantics::facts::Facts;
use crate::semantics::lang;
use crate::semantics::link::{FileId, Outcome, Program, Rules, Surroundings, Unit, diagnose};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::manifest::GENERATOR;
use crate::store::tables::{FactsRow, FileRow, ReverseEdgeRow, SourceRow};

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct BrokenReference {
    pub file: FilePath,
    pub line: u32,
    /// The id of the symbol that holds the use.
    pub symbol: SymbolId,
    /// The id that it means: at base if that is gone, or else at head.
    pub target: SymbolId,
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
    reason: String,
}

pub fn find_all(comparison: &Comparison, caveats: &mut Vec<String>) -> Result<Vec<BrokenReference>> {
    let Comparison { base, head, diff, .. } = comparison;
    let suspects: Vec<Suspect> = diff.changes.iter().filter_map(Suspect::of).collect();
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    if head.manifest.generator != GENERATOR {
        caveats.push(
            "broken references were not looked for, since the indexes are from another version of sdl and their sources \
             are not at hand; build both again with this version"
                .into(),
        );
        return Ok(Vec::new());
    }
    let _phase = tracing::info_span!("broken", suspects = suspects.len()).entered();

    let mut old_ids: Vec<&str> = suspects.iter().map(|suspect| suspect.old.symbol.id.as_str()).collect();
    old_ids.sort_unstable();
    let edges_at_base = base.rows::<ReverseEdgeRow>(Keys::AnyOf(&old_ids))?;
    let search = Search::new(comparison, &suspects, &edges_at_base);

    let families = Families::of(&suspects);
    let all_files = head.rows::<FileRow>(Keys::All)?;
    let surroundings = families.surroundings(head, &all_files, caveats)?;
    let stored = families.stored_files(head, &all_files)?;
    let units: Vec<Unit> =
        stored.iter().map(|file| Unit { path: &file.path, facts: &file.facts, rules: file.rules }).collect();
    search.run(&units, &Program::new(&units, &surroundings))
}

impl<'a> Suspect<'a> {
    fn of(change: &'a Change) -> Option<Self> {
        let old = change.before.as_ref()?;
        // A class with a primary constructor has that constructor's parameters.
        let takes_arguments = change.kind.is_callable() || !old.card.params.is_empty();
        let may_take_other_arguments = change.has(Aspect::Signature) && takes_arguments;
        if change.change == ChangeKind::Modified && !may_take_other_arguments {
            return None;
        }
        Some(Self { change, old })
    }
}

/// The families of the suspects. A family is the languages that share rules of linking, and only its own files and
/// those of its kin can use one of its symbols.
struct Families(Vec<&'static Rules>);

struct StoredFile {
    path: FilePath,
    facts: Facts,
    rules: &'static Rules,
}

impl Families {
    fn of(suspects: &[Suspect]) -> Self {
        let mut families = Self(Vec::new());
        for language in suspects.iter().filter_map(|suspect| lang::named(&suspect.old.language)) {
            if !families.contains(language.rules) {
                families.0.push(language.rules);
                families.0.extend(language.rules.kin.as_ref().map(|kin| kin.rules));
            }
        }
        families
    }

    fn contains(&self, rules: &Rules) -> bool {
        self.0.iter().any(|family| ptr::eq(*family, rules))
    }

    /// The rules that link a file, if it is of one of the families.
    fn rules_of(&self, file: &FileRow) -> Option<&'static Rules> {
        let language = lang::named(file.language.as_ref()?)?;
        if self.contains(language.rules) { Some(language.rules) } else { None }
    }

    /// What tells the linker how the families' packages are laid out.
    fn surroundings<'f>(
        &self,
        head: &Index,
        files: &'f [FileRow],
        caveats: &mut Vec<String>,
    ) -> Result<Surroundings<'f>> {
        let paths = files.iter().map(|file| file.path.as_str()).collect();
        let surroundings = Surroundings::gather(&self.0, paths, head.manifest.aliases.clone(), |wanted| {
            let sources = head.rows::<SourceRow>(Keys::AnyOf(wanted))?;
            Ok(sources.into_iter().map(|source| (source.path.into(), source.text)).collect())
        })?;
        if !head.manifest.has_sources && surroundings.has_project_files() {
            caveats.push("built with --no-source, so broken references across packages may be missed".into());
        }
        Ok(surroundings)
    }

    /// The facts of every file of the families.
    fn stored_files(&self, head: &Index, files: &[FileRow]) -> Result<Vec<StoredFile>> {
        let wanted: Vec<&str> =
            files.iter().filter(|file| self.rules_of(file).is_some()).map(|file| file.path.as_str()).collect();
        let unpack = |row: FactsRow| {
            let rules = self.rules_of(find(files, &row.path)?)?;
            Some(StoredFile { facts: Facts::unpack(&row.facts.0)?, path: row.path, rules })
        };
        Ok(head.rows::<FactsRow>(Keys::AnyOf(&wanted))?.into_par_iter().filter_map(unpack).collect())
    }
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
    /// The suspects, by their names at base.
    suspects: FxHashMap<&'a str, Vec<Suspect<'a>>>,
    former_uses: FxHashSet<FormerUse<'a>>,
}

impl<'a> Search<'a> {
    fn new(comparison: &'a Comparison<'a>, suspects: &[Suspect<'a>], edges_at_base: &'a [ReverseEdgeRow]) -> Self {
        let mut search = Self { comparison, suspects: FxHashMap::default(), former_uses: FxHashSet::default() };
        for &suspect in suspects {
            search.suspects.entry(&suspect.old.symbol.name).or_default().push(suspect);
        }
        for edge in edges_at_base.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE) {
            let path = comparison.diff.id_at_head(&edge.src).path();
            search.former_uses.insert(FormerUse { symbol: &edge.dst, path });
        }
        search
    }

    fn suspects_named(&self, name: &str) -> &[Suspect<'a>] {
        self.suspects.get(name).map_or(&[], Vec::as_slice)
    }

    fn run(&self, units: &[Unit], program: &Program) -> Result<Vec<BrokenReference>> {
        let names: FxHashSet<&str> = self.suspects.keys().copied().collect();
        let former_users: FxHashSet<&str> = self.former_uses.iter().map(|former| former.path).collect();
        // A use at head was there at base too, or is in a file that changed.
        let may_hold_use =
            |path: &str| former_users.contains(path) || files::find(&self.comparison.files, path).is_some();
        let by_file: Vec<Vec<BrokenReference>> = units
            .par_iter()
            .enumerate()
            .filter(|(_, unit)| may_hold_use(unit.path))
            .map(|(position, unit)| self.broken_in(program, FileId(position as u32), unit.path, &names))
            .collect::<Result<_>>()?;

        let mut broken: Vec<BrokenReference> = by_file.into_iter().flatten().collect();
        broken.sort();
        broken.dedup();
        Ok(broken)
    }

    /// The broken uses of `names` in one file.
    fn broken_in(
        &self,
        program: &Program,
        file: FileId,
        path: &str,
        names: &FxHashSet<&str>,
    ) -> Result<Vec<BrokenReference>> {
        let mut broken = Vec::new();
        for used in diagnose(program, file, names) {
            let fault = match &used.outcome {
                Outcome::Missing(missing) => self.explain_missing(path, missing),
                Outcome::Call(call) => self.check_call(call)?,
            };
            if let Some(Fault { target, reason }) = fault {
                broken.push(BrokenReference {
                    file: path.into(),
                    line: used.line,
                    symbol: used.within,
                    target,
                    reason,
                });
            }
        }
        Ok(broken)
    }
}
