//! Checks indexes through and through: hashes, columns, key ranges, and the ids by which tables refer to each other.
//!
//! Invariant: damage does not end the check. Each damaged file is reported once, with all the commits that need it.

use std::mem;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::consistency::{self, ShardIds, Tables};
use crate::base::error::{Error, Result};
use crate::store::bundle::BundledShard;
use crate::store::manifest::ShardEntry;
use crate::store::tables::{EdgeRow, Row, each_table};
use crate::store::{Bundle, Ref, Store, layout};

#[derive(Default, Serialize)]
pub struct Findings {
    pub indexes: usize,
    pub shards: usize,
    pub bytes: u64,
    pub damaged: Vec<Damage>,
}

#[derive(Serialize)]
pub struct Damage {
    /// The name of the damaged file in the store.
    pub file: String,
    pub problem: String,
    /// The commits whose indexes need the file.
    pub commits: Vec<String>,
    #[serde(skip)]
    pub error: Error,
}

pub struct Verifier<'a> {
    store: &'a Store,
    /// By name, what reading each shard of the index checked last gave. Indexes share most of their shards, so the
    /// next one need not read them again.
    last_shards: FxHashMap<String, Result<ShardIds>>,
    /// The names of the shards that `findings` counts.
    counted: FxHashSet<String>,
    findings: Findings,
}

impl<'a> Verifier<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, last_shards: FxHashMap::default(), counted: FxHashSet::default(), findings: Findings::default() }
    }

    pub fn finish(self) -> Findings {
        self.findings
    }

    /// Records that `file` is damaged, and that the index of `commit` needs it.
    pub fn report(&mut self, file: String, error: Error, commit: Option<&str>) {
        let damaged = &mut self.findings.damaged;
        let position = match damaged.iter().position(|damage| damage.file == file) {
            Some(position) => position,
            None => {
                damaged.push(Damage { file, problem: error.message.clone(), commits: Vec::new(), error });
                damaged.len() - 1
            }
        };
        let commits = &mut damaged[position].commits;
        if let Some(commit) = commit
            && !commits.iter().any(|known| known == commit)
        {
            commits.push(commit.to_owned());
        }
    }

    /// Checks one index with its layers.
    pub fn check(&mut self, at: &Ref) {
        let _phase = tracing::info_span!("verify").entered();
        self.findings.indexes += 1;
        match self.store.bundle(at.clone()) {
            Ok(bundle) => {
                self.check_shards(&bundle);
                if self.last_shards.values().all(Result::is_ok) {
                    self.check_consistency(&bundle);
                }
            }
            Err(error) => {
                let unreadable = at.manifest_ids().find(|id| self.store.manifest(id).is_err());
                self.report(layout::manifest(unreadable.unwrap_or(&at.index)), error, at.exact_commit());
            }
        }
    }

    /// Checks each shard by itself, and leaves the results in `last_shards`.
    fn check_shards(&mut self, bundle: &Bundle) {
        let shards = bundle.shards();
        let mut earlier = mem::take(&mut self.last_shards);
        let known: Vec<_> = shards.iter().map(|shard| earlier.remove(&shard.file_name())).collect();
        // What this index does not share is freed before more is read.
        drop(earlier);
        let store = self.store;
        let results: Vec<Result<ShardIds>> =
            shards.par_iter().zip(known).map(|(shard, known)| known.unwrap_or_else(|| read(store, *shard))).collect();

        for (shard, result) in shards.iter().zip(results) {
            let name = shard.file_name();
            if self.counted.insert(name.clone()) {
                self.findings.shards += 1;
                self.findings.bytes += shard.entry.bytes;
            }
            if let Err(error) = &result {
                self.report(name.clone(), error.clone(), bundle.at.exact_commit());
            }
            self.last_shards.insert(name, result);
        }
    }

    /// Checks that the tables agree: those of the index alone, and again with each layer that replaces its edges.
    fn check_consistency(&mut self, bundle: &Bundle) {
        let at = &bundle.at;
        let mut tables = Tables::new();
        for (id, manifest) in at.manifest_ids().zip(bundle.manifests()) {
            for (table, entries) in &manifest.tables {
                let results = entries.iter().map(|entry| &self.last_shards[&layout::shard(table, &entry.hash)]);
                tables.insert(table, results.filter_map(|result| result.as_ref().ok()).collect());
            }
            let is_layer = manifest.base.is_some();
            if is_layer && !manifest.tables.contains_key(EdgeRow::TABLE) {
                continue;
            }
            if let Some(problem) = consistency::first_problem(&tables) {
                let error = Error::damaged_store(format!("index {} is inconsistent: {problem}", at.index))
                    .hint("run `sdl build --no-reuse`");
                self.report(layout::manifest(id), error, at.exact_commit());
                return;
            }
        }
    }
}

/// Reads and checks one shard. Of a table that only a later version knows, just the hash is checked.
fn read(store: &Store, shard: BundledShard) -> Result<ShardIds> {
    let attempts = each_table!(read_if_of_table(store, shard));
    if let Some(result) = attempts.into_iter().find_map(|attempt| attempt) {
        return result;
    }
    store.load(shard.table, shard.entry)?;
    Ok(ShardIds::default())
}

fn read_if_of_table<R: Row + 'static>(store: &Store, shard: BundledShard) -> Option<Result<ShardIds>> {
    if shard.table == R::TABLE { Some(read_rows::<R>(store, shard.entry)) } else { None }
}

fn read_rows<R: Row + 'static>(store: &Store, entry: &ShardEntry) -> Result<ShardIds> {
    let rows = store.read::<R>(entry)?;
    let min = rows.first().map_or("", Row::key);
    let max = rows.last().map_or("", Row::key);
    if !rows.is_sorted_by_key(Row::key) || min != entry.min || max != entry.max {
        return Err(store.damaged_shard(R::TABLE, &entry.hash, "its keys are not sorted, or not those listed"));
    }
    Ok(ShardIds::of(&rows))
}
