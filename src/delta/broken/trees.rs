//! Loads the facts of both sides, so that each can be linked again.
//!
//! The files that are to be checked are read again from their stored text, since an index holds no demands.
//!
//! Invariant: a file that did not change is loaded once, and both sides have the very same facts for it.

use std::collections::BTreeSet;
use std::ptr;

use rayon::prelude::*;

use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::delta::Comparison;
use crate::delta::files;
use crate::semantics::facts::Facts;
use crate::semantics::lang::{self, Language};
use crate::semantics::link::{Program, Rules, Surroundings, Unit};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::manifest::GENERATOR;
use crate::store::tables::{EdgeRow, FactsRow, FileRow, SourceRow};

/// The two sides, ready to be asked about.
pub struct Programs<'p> {
    pub base: &'p Program<'p>,
    pub head: &'p Program<'p>,
}

struct LoadedFile {
    path: FilePath,
    facts: Facts,
    rules: &'static Rules,
}

/// The families of the changed files. A family is the languages that share rules of linking, and only its own files and
/// those of its kin can use one of its symbols.
struct Families(Vec<&'static Rules>);

/// Some files, with those whose symbols they use. The types that those declare are known only if they are read again too.
pub fn with_used_files(comparison: &Comparison, users: &BTreeSet<FilePath>) -> Result<BTreeSet<FilePath>> {
    let top_levels: Vec<_> = users.iter().map(FilePath::top_level).collect();
    let mut keys: Vec<&str> = top_levels.iter().map(|id| id.as_str()).collect();
    keys.sort_unstable();
    let mut paths = users.clone();
    for index in [comparison.base, comparison.head] {
        for edge in index.rows::<EdgeRow>(Keys::InFiles(&keys))? {
            if edge.kind != EdgeKind::Import && edge.confidence >= DEFAULT_MIN_CONFIDENCE {
                paths.insert(edge.dst.path().into());
            }
        }
    }
    Ok(paths)
}

/// Gives `work` the programs of both sides. The files at `checked` have their demands.
pub fn with_programs<T>(
    comparison: &Comparison,
    checked: &BTreeSet<FilePath>,
    work: impl FnOnce(&Programs) -> Result<T>,
) -> Result<T> {
    let Comparison { base, head, files: changed, .. } = comparison;
    let (old_files, new_files) = rayon::join(|| base.rows::<FileRow>(Keys::All), || head.rows::<FileRow>(Keys::All));
    let (old_files, new_files) = (old_files?, new_files?);
    let is_changed = |path: &str| files::find(changed, path).is_some();
    let old_versions: Vec<&FileRow> = old_files.iter().filter(|file| is_changed(&file.path)).collect();
    let new_versions = new_files.iter().filter(|file| is_changed(&file.path));
    let families = Families::of(old_versions.iter().copied().chain(new_versions));

    let at_head = families.load(head, new_files.iter().collect(), checked)?;
    // Only the version of sdl that wrote some facts can read them.
    let readable = if base.manifest.generator == GENERATOR { old_versions } else { Vec::new() };
    let only_at_base = families.load(base, readable, checked)?;
    let head_units: Vec<Unit> = at_head.iter().map(LoadedFile::unit).collect();
    let unchanged = at_head.iter().filter(|file| !is_changed(&file.path));
    let mut base_units: Vec<Unit> = unchanged.chain(&only_at_base).map(LoadedFile::unit).collect();
    base_units.sort_by_key(|unit| unit.path);

    let old_surroundings = families.surroundings(base, &old_files)?;
    let new_surroundings = families.surroundings(head, &new_files)?;
    let (base, head) =
        rayon::join(|| Program::new(&base_units, &old_surroundings), || Program::new(&head_units, &new_surroundings));
    work(&Programs { base: &base, head: &head })
}

impl LoadedFile {
    fn unit(&self) -> Unit<'_> {
        Unit { path: &self.path, facts: &self.facts, rules: self.rules }
    }
}

impl Families {
    fn of<'f>(files: impl Iterator<Item = &'f FileRow>) -> Self {
        let mut families = Self(Vec::new());
        for language in files.filter_map(language_of) {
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

    /// What tells the linker how the families' packages are laid out.
    fn surroundings<'f>(&self, index: &Index, files: &'f [FileRow]) -> Result<Surroundings<'f>> {
        let paths = files.iter().map(|file| file.path.as_str()).collect();
        Surroundings::gather(&self.0, paths, index.manifest.aliases.clone(), |wanted| {
            let sources = index.rows::<SourceRow>(Keys::AnyOf(wanted))?;
            Ok(sources.into_iter().map(|source| (source.path.into(), source.text)).collect())
        })
    }

    /// The facts of those of `files` that are of the families, in order.
    fn load(&self, index: &Index, mut files: Vec<&FileRow>, checked: &BTreeSet<FilePath>) -> Result<Vec<LoadedFile>> {
        files.retain(|file| language_of(file).is_some_and(|language| self.contains(language.rules)));
        let mut paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let stored = index.rows::<FactsRow>(Keys::AnyOf(&paths))?;
        paths.retain(|path| checked.contains(&FilePath::from(*path)));
        let sources = index.rows::<SourceRow>(Keys::AnyOf(&paths))?;

        let load_one = |file: &FileRow| {
            let language = language_of(file)?;
            let facts = match find(&sources, &file.path) {
                Some(source) => language.facts_to_check(&source.text).ok()?,
                None => Facts::unpack(&find(&stored, &file.path)?.facts.0)?,
            };
            Some(LoadedFile { path: file.path.clone(), facts, rules: language.rules })
        };
        Ok(files.into_par_iter().filter_map(load_one).collect())
    }
}

fn language_of(file: &FileRow) -> Option<&'static Language> {
    if file.has_facts() { lang::named(file.language.as_ref()?) } else { None }
}
