//! The short way to link, after edits that no other file can see, such as those inside the body of a function.
//!
//! Only the ranges that hold an edited file are linked again. They are called stale. The tables then follow:
//!
//! - `names`, `exports`, `public_names` and `packages` are kept whole, since no symbol or member has come or gone.
//! - `edges`, and the tables of what has no edge, are written anew for the stale ranges, and kept for the others.
//! - `reverse_edges` is patched for each range that gains or loses an incoming edge, and kept for the others.
//! - `unresolved` is made from the earlier rows of the other ranges and the new rows of the stale ones.
//!
//! After any other edit, the same steps give a *draft*, from which a live server answers until everything is linked.
//!
//! Invariant: but for a draft, the shards are those that linking everything would give. In any doubt there is no plan,
//! and everything is linked. That is what `None` means throughout this file.

mod edits;
mod stored_ids;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::cache::Cache;
use super::edges::{LinkStage, LinkedRange, PlainEdge, count_for};
use super::files::ParsedRange;
use super::names::{self, UnresolvedName};
use super::shards::KeptShard;
use super::unlinked;
use crate::base::error::Result;
use crate::store::manifest::{Manifest, ShardEntry, Totals};
use crate::store::tables::{
    EdgeRow, ExportRow, FileRow, ImportRow, NameRow, PackageRow, PublicNameRow, ReverseEdgeRow, Row, UnresolvedRow,
};
use edits::privately_edited_files;
use stored_ids::StoredIds;

/// A draft is worth its time only if it links no more than one range in this many.
const RANGES_PER_DRAFTED_RANGE: usize = 3;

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
        let relinked = link_ranges(stage, &stale);

        let mut planner = Planner { stage, cache, earlier, ids, stale, kept_shards: Vec::new() };
        planner.keep_whole(NameRow::TABLE);
        planner.keep_whole(ExportRow::TABLE);
        planner.keep_whole(PublicNameRow::TABLE);
        planner.keep_whole(PackageRow::TABLE);
        if !planner.has_same_imports(&relinked)? {
            return None;
        }
        planner.finish(relinked, BTreeSet::new())
    }

    /// Links the edited ranges, and those that use a symbol that is gone. Every other file keeps its edges, although a
    /// new or changed declaration may give it others. The caller writes `names` and the tables of exports.
    pub fn draft(stage: &LinkStage, ranges: &[ParsedRange], cache: &'c Cache) -> Option<Self> {
        let earlier = cache.manifest()?;
        let mut edited = BTreeSet::new();
        for (position, range) in ranges.iter().filter(|range| !range.facts.is_empty()).enumerate() {
            if cache.listed_shard(FileRow::TABLE, &range.inputs).is_none() {
                edited.insert(position);
            }
        }
        let max_stale = stage.ranges.len() / RANGES_PER_DRAFTED_RANGE;
        if max_stale == 0 || edited.len() > max_stale {
            return None;
        }
        let ids = StoredIds::new(stage);
        let mut planner = Planner { stage, cache, earlier, ids, stale: edited.clone(), kept_shards: Vec::new() };
        let users = planner.ranges_that_use_what_is_gone()?;
        planner.stale.extend(users);
        if planner.stale.len() > max_stale {
            return None;
        }
        let relinked = link_ranges(stage, &planner.stale);
        // The cuts between edited ranges may have moved, so none of their shards is kept.
        planner.finish(relinked, edited)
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

/// The earlier edges out of the stale ranges, and out of files that are gone.
struct Replaced {
    /// Those whose ends are both still there.
    edges: Vec<PlainEdge>,
    /// The ranges that the others led into.
    bereft_ranges: BTreeSet<usize>,
    /// The earlier counts, without any of them.
    totals: Totals,
}

impl<'c> Planner<'_, 'c> {
    /// `patched` has the ranges whose incoming edges are written anew even if they are the same.
    fn finish(mut self, relinked: Vec<LinkedRange>, mut patched: BTreeSet<usize>) -> Option<Plan<'c>> {
        let Replaced { edges: replaced, bereft_ranges, mut totals } = self.keep_or_read_edges()?;
        for edge in new_edges(&relinked) {
            *edge.count_in(&mut totals) += 1;
        }
        patched.extend(bereft_ranges);
        patched.extend(self.ranges_with_changed_incoming(&replaced, &relinked));
        let patched_incoming = self.keep_or_patch_reverse_edges(patched, &relinked)?;
        self.keep_unlinked();
        let kept_unresolved = self.read_kept_unresolved()?;

        let Self { cache, kept_shards, .. } = self;
        if !kept_shards.par_iter().all(|shard| cache.is_intact(shard.table, shard.entry)) {
            return None;
        }
        Some(Plan { relinked, patched_incoming, kept_unresolved, kept_shards, totals })
    }

    fn keep_whole(&mut self, table: &'static str) {
        for entry in shards_with_rows(self.earlier, table) {
            self.kept_shards.push(KeptShard { table, entry });
        }
    }

    /// The ranges with an edge to a symbol that the stale ranges no longer have.
    fn ranges_that_use_what_is_gone(&mut self) -> Option<BTreeSet<usize>> {
        let mut users = BTreeSet::new();
        for entry in shards_with_rows(self.earlier, ReverseEdgeRow::TABLE) {
            if self.is_kept(self.ids.range_of_shard(entry)) {
                continue;
            }
            for row in self.cache.read::<ReverseEdgeRow>(entry)? {
                if !self.ids.has(row.dst) {
                    users.extend(self.ids.range_of(row.src));
                }
            }
        }
        Some(users)
    }

    /// Reads the edges that are to be replaced, and keeps the other shards.
    fn keep_or_read_edges(&mut self) -> Option<Replaced> {
        let Totals { symbols, edges, candidate_edges, .. } = self.earlier.totals;
        let imports = self.earlier.totals.imports.clone();
        let totals = Totals { symbols, edges, candidate_edges, imports, ..Totals::default() };
        let mut replaced = Replaced { edges: Vec::new(), bereft_ranges: BTreeSet::new(), totals };
        for entry in shards_with_rows(self.earlier, EdgeRow::TABLE) {
            if self.is_kept(self.ids.range_of_shard(entry)) {
                self.kept_shards.push(KeptShard { table: EdgeRow::TABLE, entry });
                continue;
            }
            for row in self.cache.read::<EdgeRow>(entry)? {
                let count = count_for(row.confidence, &mut replaced.totals);
                *count = count.checked_sub(1)?;
                match self.ids.edge(row.src, row.dst.clone(), row.kind, row.confidence) {
                    Some(edge) => replaced.edges.push(edge),
                    None => replaced.bereft_ranges.extend(self.ids.range_of(row.dst)),
                }
            }
        }
        Some(replaced)
    }

    /// Gives all the edges into each of the `patched` ranges, and keeps the shards of the other ranges.
    fn keep_or_patch_reverse_edges(
        &mut self,
        patched: BTreeSet<usize>,
        relinked: &[LinkedRange],
    ) -> Option<Vec<Vec<PlainEdge>>> {
        let mut edges = Vec::new();
        // Edges from the other ranges are as they were.
        for entry in shards_with_rows(self.earlier, ReverseEdgeRow::TABLE) {
            if self.ids.range_of_shard(entry).is_some_and(|range| !patched.contains(&range)) {
                self.kept_shards.push(KeptShard { table: ReverseEdgeRow::TABLE, entry });
                continue;
            }
            for row in self.cache.read::<ReverseEdgeRow>(entry)? {
                if let Some(edge) = self.ids.edge(row.src, row.dst, row.kind, row.confidence)
                    && !self.stale.contains(&self.stage.range_of(edge.src.file))
                {
                    edges.push(edge);
                }
            }
        }
        // Edges from the stale ranges are those that were just found.
        let mut incoming: BTreeMap<usize, Vec<PlainEdge>> =
            patched.into_iter().map(|range| (range, Vec::new())).collect();
        for edge in edges.iter().chain(new_edges(relinked)) {
            if let Some(of_range) = incoming.get_mut(&self.stage.range_of(edge.dst.file)) {
                of_range.push(*edge);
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

    /// The totals of imports are kept, so the stale ranges must import what they did before.
    fn has_same_imports(&self, relinked: &[LinkedRange]) -> Option<bool> {
        let mut earlier_imports = Vec::new();
        for entry in shards_with_rows(self.earlier, ImportRow::TABLE) {
            if !self.is_kept(self.ids.range_of_file(&entry.min)) {
                earlier_imports.extend(self.cache.read::<ImportRow>(entry)?);
            }
        }
        let without_line = |row: ImportRow| ImportRow { line: 0, ..row };
        let imports = relinked.iter().flat_map(|range| self.stage.imports(range));
        Some(imports.map(without_line).eq(earlier_imports.into_iter().map(without_line)))
    }

    /// Keeps what the other ranges use without an edge.
    fn keep_unlinked(&mut self) {
        for table in unlinked::TABLES {
            for entry in shards_with_rows(self.earlier, table) {
                if self.is_kept(self.ids.range_of_file(&entry.min)) {
                    self.kept_shards.push(KeptShard { table, entry });
                }
            }
        }
    }

    /// `unresolved` is sorted by name, so any of its shards can hold rows of a stale range, and all are read.
    fn read_kept_unresolved(&self) -> Option<Vec<UnresolvedName>> {
        let mut kept = Vec::new();
        for entry in shards_with_rows(self.earlier, UnresolvedRow::TABLE) {
            for row in self.cache.read::<UnresolvedRow>(entry)? {
                if let Some(&file) = self.ids.files.get(row.path.as_str())
                    && !self.stale.contains(&self.stage.range_of(file))
                {
                    kept.push(UnresolvedName { name: row.name, file, why: row.why, calls: row.calls, uses: row.uses });
                }
            }
        }
        Some(kept)
    }

    /// Whether the earlier links of a range hold. `None` stands for a file that is gone.
    fn is_kept(&self, range: Option<usize>) -> bool {
        range.is_some_and(|range| !self.stale.contains(&range))
    }
}

fn link_ranges(stage: &LinkStage, ranges: &BTreeSet<usize>) -> Vec<LinkedRange> {
    ranges.par_iter().map(|&range| stage.link(&stage.ranges[range])).collect()
}

/// Leaves out the empty shard of a table without rows, which is added again at the end if it is still needed.
fn shards_with_rows<'m>(manifest: &'m Manifest, table: &'static str) -> impl Iterator<Item = &'m ShardEntry> {
    manifest.shards(table).iter().filter(|shard| shard.rows > 0)
}

fn new_edges(relinked: &[LinkedRange]) -> impl Iterator<Item = &PlainEdge> {
    relinked.iter().flat_map(|range| &range.edges)
}
