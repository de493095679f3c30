//! A typed, read-only view of one index. Shards are mapped when they are first touched.

pub mod layers;
mod mapped;
pub mod verify;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::base::error::{Error, Result};
use crate::base::ids::IndexId;
use crate::source::Project;
use crate::store::manifest::{Manifest, ShardEntry};
use crate::store::tables::FileRow;
use crate::store::tables::{EdgeRow, ItemRow, MemoryRow, Row};
use crate::store::{Keys, Ref, Store};
use mapped::Mapped;

pub struct Index {
    pub store: Store,
    pub at: Ref,
    /// With the tables of its layers in place.
    pub manifest: Manifest,
    mapped: Mapped,
}

impl Index {
    pub fn open(store: &Store, at: Ref) -> Result<Self> {
        let mut manifests = store.bundle(at.clone())?.into_manifests();
        let mut manifest = manifests.next().expect("a bundle has an index");
        for layer in manifests {
            if layer.tables.contains_key(EdgeRow::TABLE) {
                manifest.totals = layer.totals;
            }
            manifest.model = layer.model.or(manifest.model);
            manifest.tables.extend(layer.tables);
        }
        Ok(Self { store: store.clone(), manifest, at, mapped: Mapped::default() })
    }

    /// An index that is still being built. Its shards must be readable.
    pub fn unpublished(store: &Store, manifest: Manifest) -> Self {
        Self {
            store: store.clone(),
            manifest,
            at: Ref::to(IndexId::of_manifest(b"unpublished")),
            mapped: Mapped::default(),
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

    /// The matching rows, sorted by key.
    pub fn rows<R: Row>(&self, keys: Keys) -> Result<Vec<R>> {
        self.rows_of(self.shards_for(R::TABLE, keys), keys)
    }

    /// Reduces the matching rows of each shard, so that a large table is never in memory whole.
    pub fn map_shards<R: Row, T: Send>(&self, keys: Keys, reduce: impl Fn(Vec<R>) -> T + Sync) -> Result<Vec<T>> {
        // A scan of everything is rare, and should not leave every shard open.
        let read = |shard| match keys {
            Keys::All | Keys::Prefix("") => self.settled(self.store.read(shard)?),
            _ => self.rows_of(vec![shard], keys),
        };
        self.shards_for(R::TABLE, keys).into_par_iter().map(|shard| read(shard).map(&reduce)).collect()
    }

    fn shards_for(&self, table: &str, keys: Keys) -> Vec<&ShardEntry> {
        let shards = self.manifest.shards(table).iter();
        shards.filter(|shard| keys.may_lie_between(shard.min.as_bytes(), shard.max.as_bytes())).collect()
    }

    pub fn row<R: Row>(&self, key: &str) -> Result<Option<R>> {
        Ok(self.rows(Keys::Exact(key))?.pop())
    }

    /// The rows of the shards that `other` does not have too.
    pub fn rows_not_shared<R: Row>(&self, other: &Self) -> Result<Vec<R>> {
        let theirs: rustc_hash::FxHashSet<&str> = other.manifest.shards(R::TABLE).iter().map(|s| &*s.hash).collect();
        self.rows_of(self.manifest.shards(R::TABLE).iter().filter(|s| !theirs.contains(&*s.hash)).collect(), Keys::All)
    }

    pub fn rows_of<R: Row>(&self, shards: Vec<&ShardEntry>, keys: Keys) -> Result<Vec<R>> {
        let read = |entry: &ShardEntry| {
            let rows = self.mapped.shard::<R>(&self.store, entry)?.read::<R>(keys);
            self.settled(rows.map_err(|cause| self.store.damaged_shard(R::TABLE, &entry.hash, cause))?)
        };
        if let [only] = shards[..] {
            return read(only);
        }
        let parts: Vec<Vec<R>> = shards.into_par_iter().map(read).collect::<Result<_>>()?;
        let mut rows: Vec<R> = parts.into_iter().flatten().collect();
        rows.sort_by(|a, b| a.key().cmp(b.key()));
        Ok(rows)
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

/// The ref of [`Index::named`].
pub fn resolve(store: &Store, name: &str) -> Result<Ref> {
    if let Some(found) = store.find(name)? {
        return Ok(found);
    }
    let not_indexed = || Error::new(format!("no index for `{name}` in {}", store.root.display()));
    let Some(repository) = Project::discover(&std::env::current_dir().unwrap_or_default())?.repository else {
        return Err(not_indexed().hint("outside a repository, give an id from `sdl list`"));
    };
    store.commit_ref(&repository.commit(name)?)?.ok_or_else(|| not_indexed().hint(format!("run `sdl build {name}`")))
}

/// The row with this key, among rows sorted by key.
pub fn find<'r, R: Row>(rows: &'r [R], key: &str) -> Option<&'r R> {
    rows.binary_search_by(|row| row.key().cmp(key)).ok().map(|at| &rows[at])
}

/// The rows of one key, among rows sorted by key.
pub fn run_of<'r, R: Row>(rows: &'r [R], key: &str) -> &'r [R] {
    let rest = &rows[rows.partition_point(|row| row.key() < key)..];
    &rest[..rest.partition_point(|row| row.key() == key)]
}
