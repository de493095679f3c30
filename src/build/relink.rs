//! After edits that no other file can see, links only their ranges and patches the earlier graph.
//!
//! Invariant: the shards are those that linking everything would give. In any doubt there is no plan,
//! and everything is linked.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::edges::{End, Graph, Incoming};
use super::files::Indexed;
use super::names;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::semantics::facts::{Name, NameHash};
use crate::semantics::link::{FileId, FileLinks};
use crate::store::manifest::{Manifest, ShardEntry, Totals};
use crate::store::tables::{EdgeRow, FileRow, NameRow, ReverseEdgeRow, Row, UnresolvedRow};

/// Everything that is needed of the cache, read before anything is written.
pub struct Plan<'a> {
    /// By range.
    linked: BTreeMap<usize, (Vec<FileLinks>, Vec<Incoming>)>,
    /// All the edges into each range whose reverse edges change.
    incoming: Vec<Vec<Incoming>>,
    other_unresolved: Vec<(String, FileId, u32)>,
    kept: Vec<(&'static str, &'a ShardEntry)>,
    totals: Totals,
}

/// The parsed files that changed, if the ranges are the same and the changes are inside functions.
fn edited<'r>(ranges: &'r [Indexed], cache: &Cache, old: &Manifest) -> Option<Vec<&'r str>> {
    let listings = old.shards(FileRow::TABLE);
    (listings.len() == ranges.len()).then_some(())?;
    let mut edited = Vec::new();
    for (range, listing) in ranges.iter().zip(listings).filter(|(range, listing)| range.inputs != listing.inputs) {
        let before = cache.read::<FileRow>(listing)?;
        let is_alike = |(old, new): (&FileRow, &FileRow)| {
            (&old.path, &old.language, old.has_facts()) == (&new.path, &new.language, new.has_facts())
                && ((&old.blob, old.status) == (&new.blob, new.status) || !super::is_project_file(&new.path))
        };
        (before.len() == range.files.len() && before.iter().zip(&range.files).all(is_alike)).then_some(())?;
        let parsed = before.iter().zip(&range.files).filter(|(_, new)| new.has_facts());
        for ((old, new), (path, facts)) in parsed.zip(&range.facts) {
            if old.blob != new.blob {
                (cache.facts(path)?.interface() == facts.interface()).then(|| edited.push(path.as_str()))?;
            }
        }
    }
    Some(edited)
}

/// Turns the ids of stored rows back into what the linker uses.
struct Ids<'a> {
    graph: &'a Graph<'a>,
    files: FxHashMap<&'a str, FileId>,
    keys: FxHashMap<FileId, FxHashMap<NameHash, Name>>,
}

impl Ids<'_> {
    fn end(&mut self, id: &SymbolId) -> Option<End> {
        let id = self.settled(id.clone());
        let path = id.path();
        let key = id.key();
        let file = *self.files.get(path)?;
        let facts = self.graph.program.facts(file);
        let keys = || facts.symbols.iter().map(|symbol| (facts.names.hash(symbol.key), symbol.key)).collect();
        Some((file, *self.keys.entry(file).or_insert_with(keys).get(&NameHash::of(key))?))
    }

    fn range(&self, shard: &ShardEntry) -> Option<usize> {
        let first = self.settled(SymbolId::parse(&shard.min));
        self.files.get(first.path()).map(|file| self.graph.range_of(*file))
    }

    fn settled(&self, mut id: SymbolId) -> SymbolId {
        id.settle(|path| self.files.contains_key(path));
        id
    }
}

impl<'a> Plan<'a> {
    pub fn make(graph: &Graph, ranges: &[Indexed], cache: &'a Cache) -> Option<Self> {
        let old = cache.manifest()?;
        let edited = edited(ranges, cache, old)?;
        let files = (0..graph.ranges.last()?.end).map(|file| (graph.program.path(FileId(file)), FileId(file)));
        let mut ids = Ids { graph, files: files.collect(), keys: FxHashMap::default() };
        let stale: BTreeSet<usize> = edited.iter().map(|path| graph.range_of(ids.files[path])).collect();
        let is_stale = |file: FileId| stale.contains(&graph.range_of(file));
        let link = |&range: &usize| {
            let links = graph.link(&graph.ranges[range]);
            let edges = graph.plain_edges(&graph.ranges[range], &links);
            (range, (links, edges))
        };
        let linked: BTreeMap<_, _> = stale.par_iter().map(link).collect();
        let new_edges = || linked.values().flat_map(|(_, edges)| edges);

        let with_rows = |table| old.shards(table).iter().filter(|shard| shard.rows > 0);
        let mut kept: Vec<_> = with_rows(NameRow::TABLE).map(|shard| (NameRow::TABLE, shard)).collect();
        let mut old_edges = Vec::new();
        for shard in with_rows(EdgeRow::TABLE) {
            if !stale.contains(&ids.range(shard)?) {
                kept.push((EdgeRow::TABLE, shard));
                continue;
            }
            for row in cache.read::<EdgeRow>(shard)? {
                old_edges.push(graph.plain_edge(ids.end(&row.src)?, ids.end(&row.dst)?, row.kind, row.confidence));
            }
        }
        let target = |edge: &Incoming| (graph.range_of(edge.dst.0), edge.hash);
        let (before, after): (BTreeSet<_>, BTreeSet<_>) =
            (old_edges.iter().map(target).collect(), new_edges().map(target).collect());
        let mut incoming: BTreeMap<usize, Vec<Incoming>> =
            before.symmetric_difference(&after).map(|(range, _)| (*range, Vec::new())).collect();
        for shard in with_rows(ReverseEdgeRow::TABLE) {
            let Some(edges) = incoming.get_mut(&ids.range(shard)?) else {
                kept.push((ReverseEdgeRow::TABLE, shard));
                continue;
            };
            for row in cache.read::<ReverseEdgeRow>(shard)? {
                let edge = graph.plain_edge(ids.end(&row.src)?, ids.end(&row.dst)?, row.kind, row.confidence);
                edges.extend((!is_stale(edge.src.0)).then_some(edge));
            }
        }
        for edge in new_edges() {
            incoming.entry(graph.range_of(edge.dst.0)).and_modify(|edges| edges.push(*edge));
        }

        let mut other_unresolved = Vec::new();
        for shard in with_rows(UnresolvedRow::TABLE) {
            for row in cache.read::<UnresolvedRow>(shard)? {
                let file = *ids.files.get(row.path.as_str())?;
                other_unresolved.extend((!is_stale(file)).then_some((row.name, file, row.calls)));
            }
        }
        let count = |earlier: usize, is_sure: bool| {
            let is_counted = |edge: &&Incoming| edge.is_sure() == is_sure;
            (earlier + new_edges().filter(is_counted).count()).checked_sub(old_edges.iter().filter(is_counted).count())
        };
        let totals = Totals {
            symbols: old.totals.symbols,
            edges: count(old.totals.edges, true)?,
            candidate_edges: count(old.totals.candidate_edges, false)?,
            ..Totals::default()
        };
        kept.par_iter().all(|(table, shard)| cache.is_intact(table, shard)).then_some(())?;
        Some(Self { linked, incoming: incoming.into_values().collect(), other_unresolved, kept, totals })
    }

    pub fn files_linked(&self) -> usize {
        self.linked.values().map(|(links, _)| links.len()).sum()
    }

    /// Gives the totals of symbols, edges and unresolved calls.
    pub fn write(self, graph: &Graph) -> Result<Totals> {
        self.kept.into_iter().for_each(|(table, shard)| graph.shards.keep(table, shard.clone()));
        let mut unresolved: Vec<_> =
            self.other_unresolved.iter().map(|(name, file, calls)| (name.as_str(), *file, *calls)).collect();
        unresolved
            .extend(self.linked.iter().flat_map(|(range, (links, _))| graph.unresolved(&graph.ranges[*range], links)));
        let outgoing = self
            .linked
            .par_iter()
            .map(|(range, (links, edges))| graph.write_edges(&graph.ranges[*range], links, edges));
        let edges = outgoing.chain(self.incoming.into_par_iter().map(|edges| graph.write_reverse_edges(edges)));
        let (edges, unresolved) = rayon::join(
            || edges.collect::<Result<()>>(),
            || names::write_unresolved(graph.program, unresolved, graph.shards),
        );
        edges?;
        Ok(Totals { unresolved_calls: unresolved?, ..self.totals })
    }
}
