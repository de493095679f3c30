//! Offers an earlier index as the cache for this build.
//!
//! Invariant: nothing here fails. Whatever the cache cannot give is made again, so a damaged or missing shard costs
//! time and nothing else.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::parsed::Parsed;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::FileStatus;
use crate::semantics::facts::Facts;
use crate::store::index::{Index, find, run_of};
use crate::store::manifest::{GENERATOR, Manifest, ShardEntry};
use crate::store::tables::{CardHashRow, CardRow, FactsRow, FileRow, Row, SymbolRow, WiringRow};
use crate::store::{Keys, Ref, Store};

#[derive(Default)]
pub struct Cache {
    index: Option<Index>,
    /// One file of the earlier index for each blob id.
    files_by_blob: FxHashMap<String, FileRow>,
    /// Whether the index is in another store than the one being written, which therefore cannot list its shards.
    is_borrowed: bool,
}

/// What the earlier build made of some content, under whatever path it had then.
pub struct Reusable<'a> {
    /// The name of the language that it was parsed in.
    pub language: &'a str,
    pub parsed: Parsed,
}

impl Cache {
    /// The cache is empty unless `at` names a readable index from the same generator.
    pub fn open(store: &Store, at: Option<Ref>) -> Self {
        let Some(at) = at else { return Self::default() };
        let without_layers = Ref { layers: Default::default(), ..at };
        match Index::open(store, without_layers) {
            Ok(index) if index.manifest.generator == GENERATOR => {
                Self { files_by_blob: files_by_blob(&index), index: Some(index), is_borrowed: false }
            }
            _ => Self::default(),
        }
    }

    /// A cache from another store. It saves parsing, but none of its shards is kept.
    pub fn borrowed(store: &Store, at: Ref) -> Self {
        Self { is_borrowed: true, ..Self::open(store, Some(at)) }
    }

    /// Gives up the earlier shards if they were compressed at another level, since a clean build would write others.
    pub fn for_level(self, zstd_level: i32) -> Self {
        Self { index: self.index.filter(|index| index.manifest.zstd_level == zstd_level), ..self }
    }

    pub fn size(&self, blob: &str) -> Option<u64> {
        self.files_by_blob.get(blob).map(|file| file.size)
    }

    /// Whether the same content was at the same path. It may miss one of two equal files.
    pub fn has_file(&self, file: &FileRow) -> bool {
        self.files_by_blob.get(&file.blob) == Some(file)
    }

    /// The shard that was made from the same inputs. Its file is not checked, since reading it does that.
    pub fn listed_shard(&self, table: &str, inputs: &str) -> Option<&ShardEntry> {
        self.manifest()?.shards(table).iter().find(|shard| shard.inputs == inputs)
    }

    /// Like [`Self::listed_shard`], but checks the file, for a shard that is kept unread.
    pub fn intact_shard(&self, table: &str, inputs: &str) -> Option<&ShardEntry> {
        self.listed_shard(table, inputs).filter(|shard| self.is_intact(table, shard))
    }

    pub fn is_intact(&self, table: &str, shard: &ShardEntry) -> bool {
        self.index.as_ref().is_some_and(|index| index.store.is_intact(table, shard))
    }

    /// The list of the shards that may be kept.
    pub fn manifest(&self) -> Option<&Manifest> {
        if self.is_borrowed {
            return None;
        }
        self.index.as_ref().map(|index| &index.manifest)
    }

    pub fn facts(&self, path: &str) -> Option<Facts> {
        let Ok(Some(row)) = self.index.as_ref()?.row::<FactsRow>(path) else { return None };
        Facts::unpack(&row.facts.0)
    }

    /// All the rows of a shard. Their symbol ids are not settled; see [`Store::read`].
    pub fn read<R: Row>(&self, shard: &ShardEntry) -> Option<Vec<R>> {
        self.index.as_ref()?.store.read(shard).ok()
    }

    /// For each of `files` in order, the result of parsing the same content earlier, if there is one.
    pub fn reusable(&self, files: &[FileRow]) -> Option<Vec<Option<Reusable<'_>>>> {
        let index = self.index.as_ref()?;
        let twins = files.iter().filter_map(|file| self.parsed_twin(file));
        let rows = EarlierRows::read(index, twins.map(|twin| twin.path.as_str()).collect())?;
        let reuse = |file: &FileRow| {
            let twin = self.parsed_twin(file)?;
            Some(Reusable { language: twin.language.as_deref()?, parsed: rows.moved(twin, &file.path)? })
        };
        Some(files.iter().map(reuse).collect())
    }

    /// The earlier file with the same content, if that was parsed and `file` is to be.
    fn parsed_twin(&self, file: &FileRow) -> Option<&FileRow> {
        let twin = self.files_by_blob.get(&file.blob)?;
        if file.language.is_some() && was_parsed(twin) { Some(twin) } else { None }
    }
}

fn was_parsed(file: &FileRow) -> bool {
    file.language.is_some() && file.status != FileStatus::Skipped
}

fn files_by_blob(index: &Index) -> FxHashMap<String, FileRow> {
    let shards = index.manifest.shards(FileRow::TABLE).par_iter();
    let mut files: Vec<FileRow> = shards.filter_map(|shard| index.store.read(shard).ok()).flatten_iter().collect();
    // Of the files with equal content the last one stays in the map, and that must be one that was parsed.
    files.sort_by_cached_key(was_parsed);
    let with_blob = files.into_iter().filter(|file| !file.blob.is_empty());
    with_blob.map(|file| (file.blob.clone(), file)).collect()
}

/// The rows that the earlier index has for some parsed files, each table sorted by its key.
struct EarlierRows {
    facts: Vec<FactsRow>,
    symbols: Vec<SymbolRow>,
    cards: Vec<CardRow>,
    hashes: Vec<CardHashRow>,
    wiring: Vec<WiringRow>,
}

impl EarlierRows {
    fn read(index: &Index, mut paths: Vec<&str>) -> Option<Self> {
        paths.sort_unstable();
        // The colon can change the order: `a.py:` sorts after `a.py.old:`.
        let top_levels: Vec<SymbolId> = paths.iter().map(|path| SymbolId::new(path, "")).collect();
        let mut top_levels: Vec<&str> = top_levels.iter().map(SymbolId::as_str).collect();
        top_levels.sort_unstable();
        Some(Self {
            facts: index.rows(Keys::AnyOf(&paths)).ok()?,
            symbols: index.rows(Keys::InFiles(&top_levels)).ok()?,
            cards: index.rows(Keys::InFiles(&top_levels)).ok()?,
            hashes: index.rows(Keys::InFiles(&top_levels)).ok()?,
            wiring: index.rows(Keys::AnyOf(&paths)).ok()?,
        })
    }

    /// The rows of the earlier file `twin`, as they are when its content lies at `path`.
    fn moved(&self, twin: &FileRow, path: &FilePath) -> Option<Parsed> {
        let packed_facts = find(&self.facts, &twin.path)?.facts.0.clone();
        let mut parsed = Parsed::from_packed_facts(packed_facts, twin.shortfall())?;
        // Some of a file's wiring depends on its path, so that part is read again.
        let wiring = run_of(&self.wiring, &twin.path);
        parsed.wiring = wiring.iter().filter(|row| !row.by_path).cloned().collect();

        let top_level = twin.path.top_level();
        let first = self.symbols.partition_point(|symbol| symbol.id < top_level);
        for symbol in &self.symbols[first..] {
            let Some(key) = symbol.id.strip_prefix(top_level.as_str()) else { break };
            // The ids of `a.py:old/b.py` start like those of `a.py`.
            if symbol.path != twin.path {
                continue;
            }
            let id = SymbolId::new(path, key);
            parsed.cards.push(CardRow { id: id.clone(), ..find(&self.cards, &symbol.id)?.clone() });
            parsed.hashes.push(CardHashRow { id: id.clone(), ..find(&self.hashes, &symbol.id)?.clone() });
            parsed.symbols.push(SymbolRow { id, path: path.clone(), ..symbol.clone() });
        }
        Some(parsed)
    }
}
