//! Gives a typed, read-only view of one index with its layers.
//!
//! Invariant: opening an index reads only manifests, and a shard is mapped when it is first touched. Every symbol id
//! in a row that is given out knows where its path ends.

mod consistency;
mod kept;
pub mod layers;
mod mapped;
pub mod verify;

use std::any::Any;
use std::collections::BTreeSet;
use std::env;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::base::error::{Error, Result};
use crate::base::ids::{IndexId, SymbolId};
use crate::base::stop;
use crate::source::Project;
use crate::store::manifest::{Manifest, ShardEntry};
use crate::store::tables::{EdgeRow, FileRow, ItemRow, MemoryRow, Row};
use crate::store::{Keys, Ref, Store};
use kept::Kept;
use mapped::Mapped;

pub struct Index {
    pub store: Store,
    pub at: Ref,
    /// The manifest of the index, with the tables of its layers in place.
    pub manifest: Manifest,
    mapped: Mapped,
    kept: Kept,
}

impl Index {
    pub fn open(store: &Store, at: Ref) -> Result<Self> {
        let mut manifests = store.bundle(at.clone())?.into_manifests();
        let mut manifest = manifests.next().expect("a bundle has an index");
        for layer in manifests {
            if layer.tables.contains_key(EdgeRow::TABLE) {
                manifest.totals = layer.totals;
            }
            if layer.model.is_some() {
                manifest.model = layer.model;
            }
            manifest.tables.extend(layer.tables);
        }
        Ok(Self { store: store.clone(), manifest, at, mapped: Mapped::default(), kept: Kept::default() })
    }

    /// An index that is still being built. Its shards must be readable.
    pub fn unpublished(store: &Store, manifest: Manifest) -> Self {
        Self {
            store: store.clone(),
            manifest,
            at: Ref::to(IndexId::of_manifest(b"unpublished")),
            mapped: Mapped::default(),
            kept: Kept::default(),
        }
    }

    /// `name` is the start of an index id or of an indexed commit's id, or else a revision of the
    /// repository in the current folder.
    pub fn named(store: &Store, name: &str) -> Result<Self> {
        Self::open(store, resolve(store, name)?)
    }

    pub fn has_requirements(&self) -> bool {
        self.manifest.tables.contains_key(ItemRow::TABLE)
    }

    pub fn has_memories(&self) -> bool {
        self.manifest.tables.contains_key(MemoryRow::TABLE)
    }

    /// What `work_out` gives, which runs only if this index has no result of the same type and `key` yet. The result
    /// must follow from the index and the key alone, so give it a type of its own.
    pub fn kept<T: Any + Send + Sync>(&self, key: &str, work_out: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        self.kept.get(key, work_out)
    }

    /// The matching rows, sorted by key.
    pub fn rows<R: Row>(&self, keys: Keys) -> Result<Vec<R>> {
        self.rows_of(self.shards_for(R::TABLE, keys), keys)
    }

    /// The rows that a table keyed by symbol has for some files, sorted by key. `paths` may be in any order.
    pub fn rows_in_files<'p, R: Row>(&self, paths: impl IntoIterator<Item = &'p str>) -> Result<Vec<R>> {
        let top_levels: BTreeSet<SymbolId> = paths.into_iter().map(|path| SymbolId::new(path, "")).collect();
        let top_levels: Vec<&str> = top_levels.iter().map(SymbolId::as_str).collect();
        self.rows(Keys::InFiles(&top_levels))
    }

    /// The row with this key. If there are several, it is the last.
    pub fn row<R: Row>(&self, key: &str) -> Result<Option<R>> {
        Ok(self.rows(Keys::Exact(key))?.pop())
    }

    /// Reduces the matching rows of each shard, so that a large table is never in RAM whole.
    pub fn map_shards<R: Row, T: Send>(&self, keys: Keys, reduce: impl Fn(Vec<R>) -> T + Sync) -> Result<Vec<T>> {
        // A scan of everything is rare, and should not leave every shard open.
        let is_scan = matches!(keys, Keys::All | Keys::Prefix(""));
        let reduce_shard = |shard: &ShardEntry| {
            stop::check()?;
            let rows = if is_scan { self.settled(self.store.read(shard)?)? } else { self.read_shard(shard, keys)? };
            Ok(reduce(rows))
        };
        self.shards_for(R::TABLE, keys).into_par_iter().map(reduce_shard).collect()
    }

    /// The rows of the shards that `other` does not have too.
    pub fn rows_not_shared<R: Row>(&self, other: &Self) -> Result<Vec<R>> {
        let theirs: FxHashSet<_> = other.manifest.shards(R::TABLE).iter().map(|shard| &shard.hash).collect();
        let only_ours = self.manifest.shards(R::TABLE).iter().filter(|shard| !theirs.contains(&shard.hash));
        self.rows_of(only_ours.collect(), Keys::All)
    }

    /// The matching rows of some shards of one table, sorted by key.
    pub fn rows_of<R: Row>(&self, shards: Vec<&ShardEntry>, keys: Keys) -> Result<Vec<R>> {
        if let [only] = shards[..] {
            return self.read_shard(only, keys);
        }
        let rows_by_shard: Vec<Vec<R>> =
            shards.into_par_iter().map(|shard| self.read_shard(shard, keys)).collect::<Result<_>>()?;
        let mut rows: Vec<R> = rows_by_shard.into_iter().flatten().collect();
        // The key ranges of shards can overlap.
        rows.sort_by(|a, b| a.key().cmp(b.key()));
        Ok(rows)
    }

    fn shards_for(&self, table: &str, keys: Keys) -> Vec<&ShardEntry> {
        let shards = self.manifest.shards(table).iter();
        shards.filter(|shard| keys.may_lie_between(shard.min.as_bytes(), shard.max.as_bytes())).collect()
    }

    fn read_shard<R: Row>(&self, entry: &ShardEntry, keys: Keys) -> Result<Vec<R>> {
        stop::check()?;
        let shard = self.mapped.shard::<R>(&self.store, entry)?;
        let rows = shard.read(keys).map_err(|cause| self.store.damaged_shard(R::TABLE, &entry.hash, cause))?;
        self.settled(rows)
    }

    /// Finds where the path ends in each id that has several colons, by asking which files the index has.
    pub fn settled<R: Row>(&self, mut rows: Vec<R>) -> Result<Vec<R>> {
        let mut possible_paths = BTreeSet::<String>::new();
        for row in &mut rows {
            row.visit_ids(&mut |id| {
                if id.is_ambiguous() {
                    possible_paths.extend(id.possible_paths().map(str::to_owned));
                }
            });
        }
        if possible_paths.is_empty() {
            return Ok(rows);
        }
        let possible_paths: Vec<&str> = possible_paths.iter().map(String::as_str).collect();
        let files = self.rows::<FileRow>(Keys::AnyOf(&possible_paths))?;
        for row in &mut rows {
            row.visit_ids(&mut |id| id.settle(|path| find(&files, path).is_some()));
        }
        Ok(rows)
    }
}

/// The ref of the index that [`Index::named`] opens.
pub fn resolve(store: &Store, name: &str) -> Result<Ref> {
    if let Some(found) = store.find(name)? {
        return Ok(found);
    }
    let not_indexed = || Error::usage(format!("no index for `{name}` in {}", store.root.display()));
    let Some(repository) = Project::discover(&env::current_dir().unwrap_or_default())?.repository else {
        return Err(not_indexed().hint("outside a repository, give an id from `sdl list`"));
    };
    let commit = repository.commit(name)?;
    let at = store.commit_ref(&commit)?;
    at.ok_or_else(|| not_indexed().hint(format!("run `sdl build {name}`")).caused_by(NotIndexed { commit }))
}

/// The cause of an error that a build of this commit would mend.
#[derive(Debug)]
pub struct NotIndexed {
    pub commit: String,
}

impl NotIndexed {
    pub fn behind(error: &Error) -> Option<&Self> {
        error.cause.as_ref()?.downcast_ref()
    }
}

impl std::fmt::Display for NotIndexed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "commit {} has no index", self.commit)
    }
}

impl std::error::Error for NotIndexed {}

/// The row with this key, among rows sorted by key.
pub fn find<'r, R: Row>(rows: &'r [R], key: &str) -> Option<&'r R> {
    let position = rows.binary_search_by(|row| row.key().cmp(key)).ok()?;
    Some(&rows[position])
}

/// All the rows with this key, among rows sorted by key.
pub fn run_of<'r, R: Row>(rows: &'r [R], key: &str) -> &'r [R] {
    let start = rows.partition_point(|row| row.key() < key);
    let length = rows[start..].partition_point(|row| row.key() == key);
    &rows[start..start + length]
}
