//! Finds the symbols that differ between two indexes, by comparing the hashes of their cards.
//!
//! Invariant: a symbol is in at most one change, and the changes are sorted by file and line.

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::{Aspect, Change, ChangeKind, Version, without_formatting};
use super::files::{self, FileChange};
use super::pairing::{self, Pair};
use super::{fields, rows};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::FileStatus;
use crate::semantics::lang::Api;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardHashRow, CardRow, FileRow, Row, SourceRow, SymbolRow};

#[derive(Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    /// The id at head of each symbol that was paired by likeness, under its id at base. This includes the members
    /// that only went along with their type, and so are no change.
    pub new_ids: FxHashMap<SymbolId, SymbolId>,
    /// The symbols that were not found at head, in files that did not parse in full. They are no changes.
    pub unproven: Vec<SymbolId>,
    /// The ids at head of the symbols that are new, or whose code differs.
    edited: FxHashSet<SymbolId>,
    /// The pairs of `new_ids` the other way round.
    old_ids: FxHashMap<SymbolId, SymbolId>,
}

/// The symbols of one index whose hashes the other does not have.
type Versions = FxHashMap<SymbolId, Version>;

pub fn symbols(base: &Index, head: &Index, files: &[FileChange]) -> Result<Diff> {
    let _phase = tracing::info_span!("diff", files = files.len()).entered();
    let mut old_hashes = Vec::new();
    let mut new_hashes = Vec::new();
    for row in rows::differing::<CardHashRow>(base, head)? {
        if let Some(before) = row.before {
            old_hashes.push(before);
        }
        if let Some(after) = row.after {
            new_hashes.push(after);
        }
    }
    let (old, new) = rayon::join(|| versions(base, old_hashes, files), || versions(head, new_hashes, files));
    let mut old = old?;
    let mut new = new?;

    if base.manifest.generator != head.manifest.generator {
        keep_comparable(&mut old, &mut new, files);
    }

    let mut diff = Diff::default();
    diff.pair_by_id(&mut old, &mut new);
    diff.pair_by_likeness(base, head, files, old, new)?;
    diff.drop_unproven_losses(head, files)?;
    diff.old_ids = diff.new_ids.iter().map(|(old, new)| (new.clone(), old.clone())).collect();
    diff.settle_changes_of_imports();
    sort(&mut diff.changes);
    let edited = diff.changes.iter().filter(|change| change.before.is_none() || !change.aspects.is_empty());
    diff.edited = edited.map(|change| change.symbol.clone()).collect();
    fields::tie_to_types(base, head, &mut diff)?;
    Ok(diff)
}

pub fn sort(changes: &mut [Change]) {
    changes.sort_by(|left, right| (&left.file, left.line, &left.symbol).cmp(&(&right.file, right.line, &right.symbol)));
}

impl Diff {
    /// The changes to more than documentation.
    pub fn affecting_users(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.affects_users())
    }

    /// Follows a symbol of the base through a rename or a move.
    pub fn id_at_head<'a>(&'a self, id_at_base: &'a SymbolId) -> &'a SymbolId {
        self.new_ids.get(id_at_base).unwrap_or(id_at_base)
    }

    pub fn id_at_base<'a>(&'a self, id_at_head: &'a SymbolId) -> &'a SymbolId {
        self.old_ids.get(id_at_head).unwrap_or(id_at_head)
    }

    pub fn is_edited(&self, id_at_head: &SymbolId) -> bool {
        self.edited.contains(id_at_head)
    }

    /// Takes the symbols that have the same id on both sides out of `old` and `new`, as modified.
    fn pair_by_id(&mut self, old: &mut Versions, new: &mut Versions) {
        // When a twin comes or goes, the others are numbered anew, so their ids say nothing.
        let one_sided = old.keys().chain(new.keys()).filter(|id| old.contains_key(*id) != new.contains_key(*id));
        let unreliable: FxHashSet<SymbolId> = one_sided.map(SymbolId::first_twin).collect();
        for (id, before) in old.extract_if(|id, _| !unreliable.contains(&id.first_twin())) {
            let after = new.remove(&id).expect("an id that only one side has is unreliable");
            self.changes.push(Change::between(ChangeKind::Modified, before, after));
        }
    }

    /// Finds the renames and moves among the remaining symbols. The rest were removed or added.
    fn pair_by_likeness(
        &mut self,
        base: &Index,
        head: &Index,
        files: &[FileChange],
        old: Versions,
        new: Versions,
    ) -> Result<()> {
        let mut new_paths = FxHashMap::default();
        for file in files {
            if let Some(old_path) = &file.moved_from {
                self.new_ids.insert(old_path.top_level(), file.path.top_level());
                new_paths.insert(old_path, &file.path);
            }
        }
        let outcome = pairing::pair(base, head, &new_paths, without_top_levels(old), without_top_levels(new))?;
        for Pair { kind, before, after } in outcome.pairs {
            self.new_ids.insert(before.symbol.id.clone(), after.symbol.id.clone());
            let change = Change::between(kind, before, after);
            if !change.is_modified_in_no_aspect() {
                self.changes.push(change);
            }
        }
        self.changes.extend(outcome.removed.into_iter().map(Change::removed));
        self.changes.extend(outcome.added.into_iter().map(Change::added));
        Ok(())
    }

    /// A symbol that is not found in a file with syntax errors may lie in the part that did not parse. It is gone from
    /// there only if its name is, or if it turned up in another file.
    fn drop_unproven_losses(&mut self, head: &Index, files: &[FileChange]) -> Result<()> {
        let partial =
            files.iter().filter(|file| file.status == FileStatus::Partial && file.change == ChangeKind::Modified);
        let paths: Vec<&str> = partial.filter(|file| file.reason.is_some()).map(|file| file.path.as_str()).collect();
        let sources = head.rows::<SourceRow>(Keys::AnyOf(&paths))?;
        let words: FxHashMap<&str, FxHashSet<&str>> = sources
            .iter()
            .map(|source| {
                (
                    source.path.as_str(),
                    source.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect(),
                )
            })
            .collect();
        let is_unproven = |change: &mut Change| {
            let Some(old) = &change.before else { return false };
            let path = old.symbol.path.as_str();
            let seems_lost = change.change != ChangeKind::Modified && change.file == path;
            let name = old.symbol.name.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '_');
            seems_lost && paths.binary_search(&path).is_ok() && words.get(path).is_none_or(|words| words.contains(name))
        };
        for unproven in self.changes.extract_if(.., is_unproven) {
            self.new_ids.remove(unproven.old_id());
            self.unproven.push(unproven.old_id().clone());
        }
        self.unproven.sort();
        Ok(())
    }

    /// A module whose imports alone changed differs in no aspect. Imports change along with the code that needs
    /// them, so this is news only if nothing else in the file changed, and then it counts as a change of the body.
    /// The same goes for a type whose fields changed, since those are changes of their own.
    fn settle_changes_of_imports(&mut self) {
        let of_code = self.changes.iter().filter(|change| !change.is_modified_in_no_aspect());
        let explained: FxHashSet<FilePath> = of_code.flat_map(Change::files).cloned().collect();
        self.changes.retain(|change| !change.is_modified_in_no_aspect() || !explained.contains(&change.file));
        for change in &mut self.changes {
            if change.is_modified_in_no_aspect() {
                change.aspects.push(Aspect::Body);
            }
        }
    }
}

/// Drops what may differ only because two versions of sdl read the two sides. That is all of a file that did not
/// change, the fields and variants that only one side has, and whatever has the same signature on both. A function
/// stays even then, unless unchanged files show that the two versions hash its language differently.
fn keep_comparable(old: &mut Versions, new: &mut Versions, changed_files: &[FileChange]) {
    let is_in_changed_file = |version: &Version| files::find(changed_files, &version.symbol.path).is_some();
    let rehashed = new.iter().filter(|(id, version)| {
        old.contains_key(*id) && version.symbol.kind.is_callable() && !is_in_changed_file(version)
    });
    let rehashed_languages: FxHashSet<&str> = rehashed.map(|(_, version)| version.language.as_str()).collect();

    let mut doubtful = Vec::new();
    for (id, version) in old.iter().chain(new.iter()) {
        let is_real = match (old.get(id), new.get(id)) {
            (Some(before), Some(after)) => {
                let is_function = before.symbol.kind.is_callable() && after.symbol.kind.is_callable();
                let hashes_decide = is_function && !rehashed_languages.contains(after.language.as_str());
                hashes_decide || without_formatting(&before.card.signature) != without_formatting(&after.card.signature)
            }
            _ => !version.symbol.kind.is_field_or_variant(),
        };
        if !is_real || !is_in_changed_file(version) {
            doubtful.push(id.clone());
        }
    }
    for id in doubtful {
        old.remove(&id);
        new.remove(&id);
    }
}

/// A top level comes and goes with its file, which the list of files already tells.
fn without_top_levels(versions: Versions) -> Vec<Version> {
    versions.into_values().filter(|version| !version.symbol.id.is_top_level()).collect()
}

/// Reads the rest of what `index` has on the symbols with these hashes, leaving out files that either side skipped.
fn versions(index: &Index, all_hashes: Vec<CardHashRow>, changed_files: &[FileChange]) -> Result<Versions> {
    let ids: Vec<&str> = all_hashes.iter().map(Row::key).collect();
    let symbols = index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
    let cards = index.rows::<CardRow>(Keys::AnyOf(&ids))?;
    let languages = languages_of(index, &symbols)?;

    let mut versions = Versions::default();
    for hashes in all_hashes {
        let Some(symbol) = find(&symbols, &hashes.id) else { continue };
        let Some(card) = find(&cards, &hashes.id) else { continue };
        let Some(language) = languages.get(&symbol.path) else { continue };
        if files::find(changed_files, &symbol.path).is_some_and(|file| file.status == FileStatus::Skipped) {
            continue;
        }
        let version = Version {
            symbol: symbol.clone(),
            card: card.clone(),
            hashes,
            language: language.name.clone(),
            api: language.api,
        };
        versions.insert(symbol.id.clone(), version);
    }
    Ok(versions)
}

/// A symbol as an index has it, whether or not it changed.
pub fn version_of(index: &Index, id: &SymbolId) -> Result<Option<Version>> {
    Ok(versions(index, index.rows(Keys::Exact(id))?, &[])?.remove(id))
}

struct FileLanguage {
    name: String,
    api: &'static Api,
}

/// The language of each file that holds one of `symbols`.
fn languages_of(index: &Index, symbols: &[SymbolRow]) -> Result<FxHashMap<FilePath, FileLanguage>> {
    let mut paths: Vec<&str> = symbols.iter().map(|symbol| symbol.path.as_str()).collect();
    paths.sort_unstable();
    let files = index.rows::<FileRow>(Keys::AnyOf(&paths))?;
    let embedding = files.iter().filter(|file| file.language.as_deref().is_some_and(Api::depends_on_source));
    let embedding_paths: Vec<&str> = embedding.map(|file| file.path.as_str()).collect();
    let sources = index.rows::<SourceRow>(Keys::AnyOf(&embedding_paths))?;

    let mut languages = FxHashMap::default();
    for file in files {
        let Some(name) = file.language else { continue };
        let source = find(&sources, &file.path).map(|source| source.text.as_str());
        let api = Api::of_file(&name, source);
        languages.insert(file.path, FileLanguage { name, api });
    }
    Ok(languages)
}
