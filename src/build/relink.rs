//! The short way to link, after edits that no other file can see, such as those inside the body of a function.
//!
//! Only the ranges that hold an edited file are linked again. They are called stale. The tables then follow:
//!
//! - `names`, `exports`, `public_names` and `packages` are kept whole, since no symbol or member has come or gone.
//! - `edges`, and the tables of what has no edge, are written anew for the stale ranges, and kept for the others.
//! - `reverse_edges` is patched for each range that gains or loses an incoming edge, and kept for the others.
//! - `unresolved` is made from the earlier rows of the other ranges and the new rows of the stale ones.
//!
//! Invariant: the shards are those that linking everything would give. In any doubt there is no plan, and everything
//! is linked. That is what `None` means throughout this file.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::edges::{End, LinkStage, LinkedRange, PlainEdge};
use super::files::ParsedRange;
use super::names::{self, UnresolvedName};
use super::shards::KeptShard;
use super::unlinked;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::semantics::facts::{Name, NameHash};
use crate::semantics::link::{FileId, Surroundings};
use crate::store::manifest::{Manifest, ShardEntry, Totals};
use crate::store::tables::{
    EdgeRow, ExportRow, FileRow, ImportRow, NameRow, PackageRow, PublicNameRow, ReverseEdgeRow, Row, UnresolvedRow,
};

/// Holds everything that is needed of the cache. It is all read before anything is written, so that a damaged shard
/// still leaves the long way open.
pub struct Plan<'c> {
    /// The stale ranges, linked again.
    relinked: Vec<LinkedRange>,
    /// For each range whose incoming edges change, all the edges into it.
    patched_incoming: Vec<Vec<PlainEdge>>,
    /// The earlier rows of `unresolved` for the files that are not linked again.
    kept_unresolved: Vec<UnresolvedName>,
    kept_shards: Vec<KeptShard<'c>>,
    /// The counts of symbols, edges and imports.
    totals: Totals,
}

impl<'c> Plan<'c> {
    pub fn make(stage: &LinkStage, ranges: &[ParsedRange], cache: &'c Cache) -> Option<Self> {
        let earlier = cache.manifest()?;
        let surroundings = stage.program.surroundings;
        let edited = privately_edited_files(ranges, cache, earlier, surroundings)?;
        if stage.ranges.is_empty() || earlier.aliases != *surroundings.aliases() {
            return None;
        }
        let ids = StoredIds::new(stage);
        let stale: BTreeSet<usize> = edited.iter().map(|path| stage.range_of(ids.files[path])).collect();
        let relinked: Vec<LinkedRange> = stale.par_iter().map(|&range| stage.link(&stage.ranges[range])).collect();

        let mut planner = Planner { stage, cache, earlier, ids, stale, kept_shards: Vec::new() };
        planner.keep_whole(NameRow::TABLE);
        planner.keep_whole(ExportRow::TABLE);
        planner.keep_whole(PublicNameRow::TABLE);
        planner.keep_whole(PackageRow::TABLE);
        let replaced = planner.keep_or_read_edges()?;
        let patched_incoming = planner.keep_or_patch_reverse_edges(&replaced, &relinked)?;
        planner.keep_unlinked(&relinked)?;
        let kept_unresolved = planner.read_kept_unresolved()?;
        let totals = adjusted_totals(&earlier.totals, &replaced, &relinked)?;

        let kept_shards = planner.kept_shards;
        if !kept_shards.par_iter().all(|shard| cache.is_intact(shard.table, shard.entry)) {
            return None;
        }
        Some(Self { relinked, patched_incoming, kept_unresolved, kept_shards, totals })
    }

    pub fn files_linked(&self) -> usize {
        self.relinked.iter().map(|range| range.files.len()).sum()
    }

    /// Carries out the plan, and gives the totals of symbols, edges and unresolved calls.
    pub fn write(self, stage: &LinkStage) -> Result<Totals> {
        stage.shards.keep_all(&self.kept_shards);

        let mut unresolved = self.kept_unresolved;
        for range in &self.relinked {
            unresolved.extend(stage.unresolved(range));
        }

        let outgoing = self.relinked.par_iter().map(|range| stage.write_edges(range));
        let incoming = self.patched_incoming.into_par_iter().map(|edges| stage.write_reverse_edges(edges));
        let (edges_written, unresolved_calls) = rayon::join(
            || outgoing.chain(incoming).collect::<Result<()>>(),
            || names::write_unresolved(stage.program, unresolved, stage.shards),
        );
        edges_written?;
        Ok(Totals { unresolved_calls: unresolved_calls?, ..self.totals })
    }
}

/// The paths of the parsed files that were edited, provided that the ranges hold the same files as before, and that
/// no edit changed what other files see.
fn privately_edited_files<'r>(
    ranges: &'r [ParsedRange],
    cache: &Cache,
    earlier: &Manifest,
    surroundings: &Surroundings,
) -> Option<Vec<&'r str>> {
    let listings = earlier.shards(FileRow::TABLE);
    if listings.len() != ranges.len() {
        return None;
    }
    let mut edited = Vec::new();
    for (range, listing) in ranges.iter().zip(listings) {
        if range.inputs != listing.inputs {
            let earlier_files = cache.read::<FileRow>(listing)?;
            edited.extend(privately_edited_in_range(range, &earlier_files, cache, surroundings)?);
        }
    }
    Some(edited)
}

fn privately_edited_in_range<'r>(
    range: &'r ParsedRange,
    earlier_files: &[FileRow],
    cache: &Cache,
    surroundings: &Surroundings,
) -> Option<Vec<&'r str>> {
    let pairs = || earlier_files.iter().zip(&range.files);
    if earlier_files.len() != range.files.len() || !pairs().all(|(old, new)| has_same_role(old, new, surroundings)) {
        return None;
    }
    let mut edited = Vec::new();
    let parsed_pairs = pairs().filter(|(_, new)| new.has_facts());
    for ((old, new), facts) in parsed_pairs.zip(&range.facts) {
        if old.blob == new.blob {
            continue;
        }
        if cache.facts(&new.path)?.interface() != facts.interface() {
            return None;
        }
        edited.push(new.path.as_str());
    }
    Some(edited)
}

/// Whether the linker finds the same file in the same place. A project file must not change at all, since it can
/// redirect any import.
fn has_same_role(old: &FileRow, new: &FileRow, surroundings: &Surroundings) -> bool {
    let is_same_file = old.path == new.path && old.language == new.language && old.has_facts() == new.has_facts();
    let is_unchanged = old.blob == new.blob && old.status == new.status;
    is_same_file && (is_unchanged || !surroundings.is_project_file(&new.path))
}

/// Goes through the earlier index table by table, and decides for each shard whether it is kept or read.
struct Planner<'s, 'c> {
    stage: &'s LinkStage<'s>,
    cache: &'c Cache,
    earlier: &'c Manifest,
    ids: StoredIds<'s>,
    /// The positions of the stale ranges among those of `stage`.
    stale: BTreeSet<usize>,
    kept_shards: Vec<KeptShard<'c>>,
}

impl Planner<'_, '_> {
    fn keep_whole(&mut self, table: &'static str) {
        for entry in shards_with_rows(self.earlier, table) {
            self.kept_shards.push(KeptShard { table, entry });
        }
    }

    /// Gives the earlier edges out of the stale ranges, which are to be replaced, and keeps the other shards.
    fn keep_or_read_edges(&mut self) -> Option<Vec<PlainEdge>> {
        let mut replaced = Vec::new();
        for entry in shards_with_rows(self.earlier, EdgeRow::TABLE) {
            if !self.stale.contains(&self.ids.range_of_shard(entry)?) {
                self.kept_shards.push(KeptShard { table: EdgeRow::TABLE, entry });
                continue;
            }
            for row in self.cache.read::<EdgeRow>(entry)? {
                replaced.push(self.ids.edge(row.src, row.dst, row.kind, row.confidence)?);
            }
        }
        Some(replaced)
    }

    /// Gives all the edges into each range that gains or loses one, and keeps the shards of the other ranges.
    fn keep_or_patch_reverse_edges(
        &mut self,
        replaced: &[PlainEdge],
        relinked: &[LinkedRange],
    ) -> Option<Vec<Vec<PlainEdge>>> {
        let changed_ranges = self.ranges_with_changed_incoming(replaced, relinked);
        let mut incoming: BTreeMap<usize, Vec<PlainEdge>> =
            changed_ranges.into_iter().map(|range| (range, Vec::new())).collect();

        // Edges from the other ranges are as they were.
        for entry in shards_with_rows(self.earlier, ReverseEdgeRow::TABLE) {
            let Some(edges) = incoming.get_mut(&self.ids.range_of_shard(entry)?) else {
                self.kept_shards.push(KeptShard { table: ReverseEdgeRow::TABLE, entry });
                continue;
            };
            for row in self.cache.read::<ReverseEdgeRow>(entry)? {
                let edge = self.ids.edge(row.src, row.dst, row.kind, row.confidence)?;
                if !self.is_stale(edge.src.file) {
                    edges.push(edge);
                }
            }
        }
        // Edges from the stale ranges are those that were just found.
        for edge in new_edges(relinked) {
            if let Some(edges) = incoming.get_mut(&self.stage.range_of(edge.dst.file)) {
                edges.push(*edge);
            }
        }
        Some(incoming.into_values().collect())
    }

    /// The ranges that are the target of an edge that has come or gone.
    fn ranges_with_changed_incoming(&self, replaced: &[PlainEdge], relinked: &[LinkedRange]) -> BTreeSet<usize> {
        let range_and_hash = |edge: &PlainEdge| (self.stage.range_of(edge.dst.file), edge.hash);
        let before: BTreeSet<_> = replaced.iter().map(range_and_hash).collect();
        let after: BTreeSet<_> = new_edges(relinked).map(range_and_hash).collect();
        before.symmetric_difference(&after).map(|&(range, _)| range).collect()
    }

    /// Keeps what the other ranges use without an edge. The totals of imports are kept too, so the stale ranges must
    /// import what they did before.
    fn keep_unlinked(&mut self, relinked: &[LinkedRange]) -> Option<()> {
        let mut earlier_imports = Vec::new();
        for table in unlinked::TABLES {
            for entry in shards_with_rows(self.earlier, table) {
                if !self.is_stale(*self.ids.files.get(entry.min.as_str())?) {
                    self.kept_shards.push(KeptShard { table, entry });
                } else if table == ImportRow::TABLE {
                    earlier_imports.extend(self.cache.read::<ImportRow>(entry)?);
                }
            }
        }
        let without_line = |row: ImportRow| ImportRow { line: 0, ..row };
        let imports = relinked.iter().flat_map(|range| self.stage.imports(range));
        if imports.map(without_line).eq(earlier_imports.into_iter().map(without_line)) { Some(()) } else { None }
    }

    /// `unresolved` is sorted by name, so any of its shards can hold rows of a stale range, and all are read.
    fn read_kept_unresolved(&self) -> Option<Vec<UnresolvedName>> {
        let mut kept = Vec::new();
        for entry in shards_with_rows(self.earlier, UnresolvedRow::TABLE) {
            for row in self.cache.read::<UnresolvedRow>(entry)? {
                let file = *self.ids.files.get(row.path.as_str())?;
                if !self.is_stale(file) {
                    kept.push(UnresolvedName { name: row.name, file, why: row.why, calls: row.calls, uses: row.uses });
                }
            }
        }
        Some(kept)
    }

    fn is_stale(&self, file: FileId) -> bool {
        self.stale.contains(&self.stage.range_of(file))
    }
}

/// Leaves out the empty shard of a table without rows, which is added again at the end if it is still needed.
fn shards_with_rows<'m>(manifest: &'m Manifest, table: &'static str) -> impl Iterator<Item = &'m ShardEntry> {
    manifest.shards(table).iter().filter(|shard| shard.rows > 0)
}

fn new_edges(relinked: &[LinkedRange]) -> impl Iterator<Item = &PlainEdge> {
    relinked.iter().flat_map(|range| &range.edges)
}

/// The earlier counts of symbols, edges and imports, with the new edges in place of the replaced ones.
fn adjusted_totals(earlier: &Totals, replaced: &[PlainEdge], relinked: &[LinkedRange]) -> Option<Totals> {
    let mut totals = Totals {
        symbols: earlier.symbols,
        edges: earlier.edges,
        candidate_edges: earlier.candidate_edges,
        imports: earlier.imports.clone(),
        ..Totals::default()
    };
    for edge in new_edges(relinked) {
        *edge.count_in(&mut totals) += 1;
    }
    for edge in replaced {
        let count = edge.count_in(&mut totals);
        *count = count.checked_sub(1)?;
    }
    Some(totals)
}

/// Turns the symbol ids of stored rows back into the numbers that the linker uses.
struct StoredIds<'s> {
    stage: &'s LinkStage<'s>,
    /// Each parsed file, by its path.
    files: FxHashMap<&'s str, FileId>,
    /// The keys of a file's symbols, by their hash. A file is added when it is first needed.
    keys: FxHashMap<FileId, FxHashMap<NameHash, Name>>,
}

impl<'s> StoredIds<'s> {
    fn new(stage: &'s LinkStage<'s>) -> Self {
        let files = stage.files().map(FileId).map(|file| (stage.program.path(file), file)).collect();
        Self { stage, files, keys: FxHashMap::default() }
    }

    fn edge(&mut self, src: SymbolId, dst: SymbolId, kind: EdgeKind, confidence: f64) -> Option<PlainEdge> {
        let src = self.end(src)?;
        let dst = self.end(dst)?;
        Some(self.stage.plain_edge(src, dst, kind, confidence))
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
    fn range_of_shard(&self, shard: &ShardEntry) -> Option<usize> {
        let file = self.settle(&mut SymbolId::parse(&shard.min))?;
        Some(self.stage.range_of(file))
    }

    /// Finds where the path ends in an id from the cache, which matters if it has several colons, and gives that file.
    fn settle(&self, id: &mut SymbolId) -> Option<FileId> {
        id.settle(|path| self.files.contains_key(path));
        self.files.get(id.path()).copied()
    }
}
