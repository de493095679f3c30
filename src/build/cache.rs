//! An earlier index, as the cache for this build. Whatever it cannot give is made again, so a
//! damaged or missing shard costs time and nothing else.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::files::Parsed;
use crate::base::ids::SymbolId;
use crate::base::kinds::FileStatus;
use crate::semantics::facts::Facts;
use crate::store::index::{Index, find, run_of};
use crate::store::manifest::{GENERATOR, Manifest, ShardEntry};
use crate::store::tables::{CardHashRow, CardRow, FactsRow, FileRow, Row, SymbolRow, WiringRow};
use crate::store::{Keys, Ref, Store};

#[derive(Default)]
pub struct Cache {
    index: Option<Index>,
    /// By blob.
    files: FxHashMap<String, FileRow>,
}

impl Cache {
    pub fn open(store: &Store, at: Option<Ref>) -> Self {
        let index = at
            .and_then(|at| Index::open(store, Ref { layers: Default::default(), ..at }).ok())
            .filter(|index| index.manifest.generator == GENERATOR);
        let cache = Self { index, files: FxHashMap::default() };
        let listings = cache.index.as_ref().map_or(&[][..], |index| index.manifest.shards(FileRow::TABLE));
        let mut rows: Vec<FileRow> = listings.par_iter().filter_map(|shard| cache.read(shard)).flatten_iter().collect();
        // Of the files with equal content, one that was parsed must be the one that is kept.
        rows.sort_by_cached_key(|file| file.language.is_some() && file.status != FileStatus::Skipped);
        let measured = rows.into_iter().filter(|file| !file.blob.is_empty());
        Self { files: measured.map(|file| (file.blob.clone(), file)).collect(), ..cache }
    }

    /// Shards that were compressed otherwise are not those of a clean build.
    pub fn for_level(self, zstd_level: i32) -> Self {
        Self { index: self.index.filter(|index| index.manifest.zstd_level == zstd_level), ..self }
    }

    pub fn size(&self, blob: &str) -> Option<u64> {
        self.files.get(blob).map(|file| file.size)
    }

    /// Whether the same content was at the same path. It may miss one of two equal files.
    pub fn has_file(&self, file: &FileRow) -> bool {
        self.files.get(&file.blob) == Some(file)
    }

    /// The shard that was made from the same inputs. Reading it checks it.
    pub fn listed(&self, table: &str, inputs: &str) -> Option<&ShardEntry> {
        self.index.as_ref()?.manifest.shards(table).iter().find(|shard| shard.inputs == inputs)
    }

    /// Like [`Self::listed`], for a shard that is kept unread.
    pub fn shard(&self, table: &str, inputs: &str) -> Option<&ShardEntry> {
        self.listed(table, inputs).filter(|entry| self.is_intact(table, entry))
    }

    pub fn is_intact(&self, table: &str, shard: &ShardEntry) -> bool {
        self.index.as_ref().is_some_and(|index| index.store.is_intact(table, shard))
    }

    pub fn manifest(&self) -> Option<&Manifest> {
        self.index.as_ref().map(|index| &index.manifest)
    }

    pub fn facts(&self, path: &str) -> Option<Facts> {
        Facts::unpack(&self.index.as_ref()?.row::<FactsRow>(path).ok()??.facts.0)
    }

    pub fn read<R: Row>(&self, shard: &ShardEntry) -> Option<Vec<R>> {
        self.index.as_ref()?.store.read(shard).ok()
    }

    /// For each of `files`, the language that the same content was parsed in under any path, and the result.
    pub fn parsed(&self, files: &[FileRow]) -> Option<Vec<Option<(&str, Parsed)>>> {
        let index = self.index.as_ref()?;
        let same = |file: &FileRow| {
            let old = self.files.get(&file.blob).filter(|_| file.language.is_some())?;
            (old.language.is_some() && old.status != FileStatus::Skipped).then_some(old)
        };
        let mut paths: Vec<&str> = files.iter().filter_map(same).map(|old| old.path.as_str()).collect();
        paths.sort_unstable();
        let top_levels: Vec<SymbolId> = paths.iter().map(|path| SymbolId::new(path, "")).collect();
        let mut top_levels: Vec<&str> = top_levels.iter().map(SymbolId::as_str).collect();
        top_levels.sort_unstable();
        let facts = index.rows::<FactsRow>(Keys::AnyOf(&paths)).ok()?;
        let symbols = index.rows::<SymbolRow>(Keys::InFiles(&top_levels)).ok()?;
        let cards = index.rows::<CardRow>(Keys::InFiles(&top_levels)).ok()?;
        let hashes = index.rows::<CardHashRow>(Keys::InFiles(&top_levels)).ok()?;
        let wiring = index.rows::<WiringRow>(Keys::AnyOf(&paths)).ok()?;

        let moved = |file: &FileRow| {
            let old = same(file)?;
            let mut parsed = Parsed::from_facts(find(&facts, &old.path)?.facts.0.clone(), old.reason)?;
            // What a file deploys depends on its name, and is read again.
            parsed.wiring = run_of(&wiring, &old.path).iter().filter(|row| row.kind.is_of_code()).cloned().collect();
            let top_level = old.path.top_level();
            let own = symbols[symbols.partition_point(|symbol| symbol.id < top_level)..].iter();
            for symbol in own.take_while(|s| s.id.starts_with(top_level.as_str())).filter(|s| s.path == old.path) {
                let id = SymbolId::new(&file.path, &symbol.id[top_level.len()..]);
                parsed.cards.push(CardRow { id: id.clone(), ..find(&cards, &symbol.id)?.clone() });
                parsed.hashes.push(CardHashRow { id: id.clone(), ..find(&hashes, &symbol.id)?.clone() });
                parsed.symbols.push(SymbolRow { id, path: file.path.clone(), ..symbol.clone() });
            }
            Some((old.language.as_deref()?, parsed))
        };
        Some(files.iter().map(moved).collect())
    }
}
