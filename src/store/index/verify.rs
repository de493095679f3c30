//! Checks indexes through and through: hashes, columns, key ranges, and the ids by which tables refer to each other.

use std::any::Any;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::error::{Error, Result};
use crate::base::kinds::EdgeKind;
use crate::store::manifest::ShardEntry;
use crate::store::tables::*;
use crate::store::{Ref, Store, layout};

#[derive(Default, Serialize)]
pub struct Findings {
    pub indexes: usize,
    pub shards: usize,
    pub bytes: u64,
    pub damaged: Vec<Damage>,
}

#[derive(Serialize)]
pub struct Damage {
    /// Its name in the store.
    pub file: String,
    pub problem: String,
    /// The commits whose indexes need it.
    pub commits: Vec<String>,
    #[serde(skip)]
    pub error: Error,
}

/// The ids in a shard, as hashes.
#[derive(Default)]
struct Ids {
    keys: Vec<u64>,
    symbols_named: Vec<u64>,
    files_named: Vec<u64>,
    /// Of its edges, in any order.
    edge_sum: u64,
}

/// Indexes share most of their shards, so each is read once.
pub struct Verifier<'a> {
    store: &'a Store,
    /// By name, for the shards of the index checked last.
    ids: FxHashMap<String, Result<Ids>>,
    counted: FxHashSet<String>,
    findings: Findings,
}

impl<'a> Verifier<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, ids: FxHashMap::default(), counted: FxHashSet::default(), findings: Findings::default() }
    }

    pub fn finish(self) -> Findings {
        self.findings
    }

    pub fn report(&mut self, file: String, error: Error, commit: Option<&str>) {
        let damaged = &mut self.findings.damaged;
        let known = damaged.iter().position(|damage| damage.file == file).unwrap_or_else(|| {
            damaged.push(Damage { file, problem: error.message.clone(), commits: Vec::new(), error });
            damaged.len() - 1
        });
        let commits = &mut damaged[known].commits;
        commits.extend(commit.filter(|commit| !commits.iter().any(|known| known == commit)).map(str::to_owned));
    }

    pub fn check(&mut self, at: &Ref) {
        self.findings.indexes += 1;
        let commit = at.commit.as_deref().filter(|_| !at.dirty);
        let bundle = match self.store.bundle(at.clone()) {
            Ok(bundle) => bundle,
            Err(error) => {
                let id = at.manifest_ids().find(|id| self.store.manifest(id).is_err()).unwrap_or(&at.index);
                return self.report(layout::manifest(id), error, commit);
            }
        };
        let mut earlier = std::mem::take(&mut self.ids);
        let name = |table: &str, shard: &ShardEntry| layout::shard(table, &shard.hash);
        let shards: Vec<_> = bundle.shards().into_iter().map(|(t, s)| (earlier.remove(&name(t, s)), t, s)).collect();
        drop(earlier);
        let store = self.store;
        let read: Vec<_> = shards
            .into_par_iter()
            .map(|(known, table, shard)| {
                (name(table, shard), shard.bytes, known.unwrap_or_else(|| read(store, table, shard)))
            })
            .collect();
        for (name, bytes, ids) in read {
            if self.counted.insert(name.clone()) {
                (self.findings.shards, self.findings.bytes) = (self.findings.shards + 1, self.findings.bytes + bytes);
            }
            if let Err(error) = &ids {
                self.report(name.clone(), error.clone(), commit);
            }
            self.ids.insert(name, ids);
        }
        if self.ids.values().any(Result::is_err) {
            return;
        }
        let mut tables = BTreeMap::new();
        for (id, manifest) in at.manifest_ids().zip(bundle.manifests()) {
            for (table, shards) in &manifest.tables {
                tables.insert(&**table, shards.iter().flat_map(|shard| &self.ids[&name(table, shard)]).collect());
            }
            let is_unrelated = manifest.base.is_some() && !manifest.tables.contains_key(EdgeRow::TABLE);
            if let Some(cause) = (!is_unrelated).then(|| broken_reference(&tables)).flatten() {
                let error = Error::new(format!("index {} is inconsistent: {cause}", at.index));
                return self.report(layout::manifest(id), error.hint("run `sdl build --no-reuse`"), commit);
            }
        }
    }
}

fn read(store: &Store, table: &str, shard: &ShardEntry) -> Result<Ids> {
    fn if_of<R: Row + 'static>(store: &Store, table: &str, shard: &ShardEntry) -> Option<Result<Ids>> {
        (table == R::TABLE).then(|| {
            let rows = store.read::<R>(shard)?;
            let key = |row: Option<&R>| row.map_or("", Row::key).to_owned();
            if !rows.is_sorted_by_key(Row::key) || (&key(rows.first()), &key(rows.last())) != (&shard.min, &shard.max) {
                return Err(store.damaged_shard(table, &shard.hash, "its keys are not sorted, or not those listed"));
            }
            Ok(ids_in(&rows))
        })
    }
    let known = each_table!(if_of(store, table, shard)).into_iter().flatten().next();
    known.unwrap_or_else(|| store.load(table, shard).map(|_| Ids::default()))
}

fn ids_in<R: Row + 'static>(rows: &[R]) -> Ids {
    let mut ids = Ids::default();
    let hash = |text: &str| xxh3_64(text.as_bytes());
    for row in rows {
        let mut edge = |src: &str, dst: &str, kind: EdgeKind| {
            ids.symbols_named.extend([hash(src), hash(dst)]);
            ids.edge_sum = ids.edge_sum.wrapping_add(xxh3_64_with_seed(dst.as_bytes(), hash(src) ^ kind as u64));
        };
        let any: &dyn Any = row;
        if let Some(row) = any.downcast_ref::<EdgeRow>() {
            edge(&row.src, &row.dst, row.kind);
        } else if let Some(row) = any.downcast_ref::<ReverseEdgeRow>() {
            edge(&row.src, &row.dst, row.kind);
        } else if let Some(row) = any.downcast_ref::<NameRow>() {
            ids.symbols_named.push(hash(&row.id));
        } else if let Some(row) = any.downcast_ref::<ItemRefRow>() {
            ids.symbols_named.push(hash(&row.symbol));
        } else if let Some(ItemRow { path, .. }) = any.downcast_ref() {
            ids.files_named.push(hash(path));
        } else if let Some(WordRow { path, .. }) = any.downcast_ref() {
            ids.files_named.push(hash(path));
        } else if let Some(UnresolvedRow { path, .. }) = any.downcast_ref() {
            ids.files_named.push(hash(path));
        } else if any.is::<FactsRow>() || any.is::<SourceRow>() || any.is::<WiringRow>() {
            ids.files_named.push(hash(row.key()));
        } else {
            ids.files_named.extend(any.downcast_ref::<SymbolRow>().map(|symbol| hash(&symbol.path)));
            ids.keys.push(hash(row.key()));
        }
    }
    for named in [&mut ids.symbols_named, &mut ids.files_named] {
        named.sort_unstable();
        named.dedup();
        named.shrink_to_fit();
    }
    ids
}

fn broken_reference(tables: &BTreeMap<&str, Vec<&Ids>>) -> Option<String> {
    let shards = |table: &str| tables.get(table).into_iter().flatten();
    let keys = |table: &str| shards(table).flat_map(|ids| ids.keys.iter().copied());
    if let Some(table) = ALWAYS_PRESENT.iter().find(|table| shards(table).next().is_none()) {
        return Some(format!("it has no table `{table}`"));
    }
    let [symbols, files]: [FxHashSet<u64>; 2] = [SymbolRow::TABLE, FileRow::TABLE].map(|table| keys(table).collect());
    for (table, shards) in tables {
        if !shards.par_iter().all(|ids| ids.symbols_named.iter().all(|id| symbols.contains(id))) {
            return Some(format!("`{table}` names a symbol that `symbols` lacks"));
        }
        if !shards.iter().all(|ids| ids.files_named.iter().all(|path| files.contains(path))) {
            return Some(format!("`{table}` names a file that `files` lacks"));
        }
    }
    let key_sum = |table: &str| keys(table).fold(0, u64::wrapping_add);
    if let Some(table) =
        [CardRow::TABLE, CardHashRow::TABLE].into_iter().find(|t| key_sum(t) != key_sum(SymbolRow::TABLE))
    {
        return Some(format!("`{table}` and `symbols` have different ids"));
    }
    let edge_sum = |table: &str| shards(table).map(|ids| ids.edge_sum).fold(0, u64::wrapping_add);
    (edge_sum(EdgeRow::TABLE) != edge_sum(ReverseEdgeRow::TABLE)).then(|| "`edges` and `reverse_edges` differ".into())
}

/// Not every table: a later version may add some without a new format.
const ALWAYS_PRESENT: [&str; 5] = [FileRow::TABLE, SymbolRow::TABLE, CardRow::TABLE, EdgeRow::TABLE, NameRow::TABLE];
