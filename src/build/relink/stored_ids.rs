//! Reads the symbol ids of an earlier index against the program that is being linked.
//!
//! Invariant: an id whose symbol or file the program lacks gives `None`.

use rustc_hash::FxHashMap;

use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::build::edges::{End, LinkStage, PlainEdge};
use crate::semantics::facts::{Name, NameHash};
use crate::semantics::link::FileId;
use crate::store::manifest::ShardEntry;

/// Turns the symbol ids of stored rows back into the numbers that the linker uses.
pub struct StoredIds<'s> {
    stage: &'s LinkStage<'s>,
    /// Each parsed file, by its path.
    pub files: FxHashMap<&'s str, FileId>,
    /// The keys of a file's symbols, by their hash. A file is added when it is first needed.
    keys: FxHashMap<FileId, FxHashMap<NameHash, Name>>,
}

impl<'s> StoredIds<'s> {
    pub fn new(stage: &'s LinkStage<'s>) -> Self {
        let files = stage.files().map(FileId).map(|file| (stage.program.path(file), file)).collect();
        Self { stage, files, keys: FxHashMap::default() }
    }

    pub fn edge(&mut self, src: SymbolId, dst: SymbolId, kind: EdgeKind, confidence: f64) -> Option<PlainEdge> {
        let src = self.end(src)?;
        let dst = self.end(dst)?;
        Some(self.stage.plain_edge(src, dst, kind, confidence))
    }

    /// Whether the program has this symbol.
    pub fn has(&mut self, id: SymbolId) -> bool {
        self.end(id).is_some()
    }

    /// The range of a symbol's file. `None` if the file is gone.
    pub fn range_of(&self, mut id: SymbolId) -> Option<usize> {
        Some(self.stage.range_of(self.settle(&mut id)?))
    }

    /// Like [`Self::range_of`], for a path.
    pub fn range_of_file(&self, path: &str) -> Option<usize> {
        Some(self.stage.range_of(*self.files.get(path)?))
    }

    fn end(&mut self, mut id: SymbolId) -> Option<End> {
        let file = self.settle(&mut id)?;
        let facts = self.stage.program.facts(file);
        let keys = self
            .keys
            .entry(file)
            .or_insert_with(|| facts.symbols.iter().map(|symbol| (facts.names.hash(symbol.key), symbol.key)).collect());
        Some(End { file, key: *keys.get(&NameHash::of(id.key()))? })
    }

    /// The range that a shard of `edges` or `reverse_edges` belongs to. Its first key tells, since all lie in one.
    pub fn range_of_shard(&self, shard: &ShardEntry) -> Option<usize> {
        self.range_of(SymbolId::parse(&shard.min))
    }

    /// Finds where the path ends in an id from the cache, which matters if it has several colons, and gives that file.
    fn settle(&self, id: &mut SymbolId) -> Option<FileId> {
        id.settle(|path| self.files.contains_key(path));
        self.files.get(id.path()).copied()
    }
}
