//! Links every file, and writes the tables of edges.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::Progress;
use super::names::{self, Unresolved};
use super::shards::{Shards, Tally};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::semantics::facts::Name;
use crate::semantics::link::{Edge, FileId, FileLinks, Program, link_file};
use crate::store::boundaries;
use crate::store::manifest::Totals;
use crate::store::tables::{EdgeRow, ReverseEdgeRow};

/// A symbol, by its file and its key there.
pub type End = (FileId, Name);

/// An edge without its lines.
#[derive(Clone, Copy)]
pub struct Incoming {
    pub src: End,
    pub dst: End,
    kind: EdgeKind,
    confidence: f64,
    /// Of all the above, by text and not by number, so it is the same in every build.
    pub hash: u64,
}

pub struct Graph<'a> {
    pub program: &'a Program<'a>,
    pub shards: &'a Shards<'a>,
    /// The parsed files of each range.
    pub ranges: Vec<Range<u32>>,
    path_hashes: Vec<u64>,
}

impl Incoming {
    /// Whether it counts as an edge, and not as a candidate.
    pub fn is_sure(&self) -> bool {
        self.confidence >= DEFAULT_MIN_CONFIDENCE
    }
}

impl<'a> Graph<'a> {
    /// Edge shards follow the ranges of files, whose lengths are in `units_per_range`.
    pub fn new(program: &'a Program<'a>, units_per_range: impl Iterator<Item = usize>, shards: &'a Shards<'a>) -> Self {
        let mut ranges: Vec<Range<u32>> = Vec::new();
        for length in units_per_range.filter(|&length| length > 0) {
            let start = ranges.last().map_or(0, |range| range.end);
            ranges.push(start..start + length as u32);
        }
        let files = 0..ranges.last().map_or(0, |range| range.end);
        let path_hashes = files.map(|file| xxh3_64(program.path(FileId(file)).as_bytes())).collect();
        Self { program, shards, ranges, path_hashes }
    }

    pub fn range_of(&self, file: FileId) -> usize {
        self.ranges.partition_point(|range| range.end <= file.0)
    }

    pub fn link(&self, files: &Range<u32>) -> Vec<FileLinks> {
        files.clone().into_par_iter().with_max_len(4).map(|file| link_file(self.program, FileId(file))).collect()
    }

    /// Gives the totals of symbols, edges and unresolved calls.
    pub fn write_all(&self, progress: &dyn Progress) -> Result<Totals> {
        // With fewer ranges than threads, edges wait to be written beside the reverse ones. Otherwise that only takes memory.
        let is_small = self.ranges.len() < rayon::current_num_threads();
        let waiting = Mutex::new(Vec::new());
        let link = |files: &Range<u32>| {
            let links = self.link(files);
            progress.advance(links.len());
            let (edges, unresolved) = (self.plain_edges(files, &links), self.unresolved(files, &links));
            match is_small {
                true => waiting.lock().expect("no holder panics").push((files.clone(), links, edges.clone())),
                false => self.write_edges(files, &links, &edges)?,
            }
            Ok((edges, unresolved))
        };
        let (linked, symbols) = rayon::join(
            || self.ranges.par_iter().with_max_len(1).map(link).collect::<Result<(Vec<_>, Vec<_>)>>(),
            || names::write_names(self.program, 0..self.path_hashes.len() as u32, self.shards),
        );
        let (edges, unresolved) = linked?;

        let mut incoming: Vec<Vec<Incoming>> = vec![Vec::new(); self.ranges.len()];
        let mut totals = Totals { symbols: symbols?, ..Totals::default() };
        for edge in edges.into_iter().flatten() {
            *if edge.is_sure() { &mut totals.edges } else { &mut totals.candidate_edges } += 1;
            incoming[self.range_of(edge.dst.0)].push(edge);
        }
        let (reversed, unresolved) = rayon::join(
            || incoming.into_par_iter().with_max_len(1).try_for_each(|edges| self.write_reverse_edges(edges)),
            || {
                let waiting = waiting.into_inner().expect("no holder panics");
                waiting
                    .into_par_iter()
                    .try_for_each(|(files, links, edges)| self.write_edges(&files, &links, &edges))?;
                names::write_unresolved(self.program, unresolved.concat(), self.shards)
            },
        );
        reversed?;
        Ok(Totals { unresolved_calls: unresolved?, ..totals })
    }

    pub fn unresolved(&self, files: &Range<u32>, links: &[FileLinks]) -> Vec<Unresolved<'a>> {
        let of_file = |(file, links): (FileId, &FileLinks)| {
            let names = &self.program.facts(file).names;
            links.unresolved.iter().map(|(&name, &calls)| (names.text(name), file, calls)).collect::<Vec<_>>()
        };
        files.clone().map(FileId).zip(links).flat_map(of_file).collect()
    }

    fn key(&self, (file, key): End) -> &str {
        self.program.facts(file).names.text(key)
    }

    fn id(&self, end: End) -> SymbolId {
        SymbolId::new(self.program.path(end.0), self.key(end))
    }

    pub fn plain_edge(&self, src: End, dst: End, kind: EdgeKind, confidence: f64) -> Incoming {
        let of = |(file, key): End| [self.path_hashes[file.index()], self.program.facts(file).names.hash(key).bits()];
        let numbers = [of(src), of(dst), [kind as u64, confidence.to_bits()]].map(|pair| pair.map(u64::to_le_bytes));
        Incoming { src, dst, kind, confidence, hash: xxh3_64(numbers.as_flattened().as_flattened()) }
    }

    pub fn plain_edges(&self, files: &Range<u32>, links: &[FileLinks]) -> Vec<Incoming> {
        let plain = |(file, edge): (FileId, &Edge)| {
            self.plain_edge((file, edge.src), (edge.dst_file, edge.dst), edge.kind, edge.evidence.confidence())
        };
        edges_of(files, links).map(plain).collect()
    }

    /// A point read unpacks its shard's whole dictionary of targets, so many edges make several shards.
    pub fn write_edges(&self, files: &Range<u32>, links: &[FileLinks], mut plain: &[Incoming]) -> Result<()> {
        let sizes = files.clone().zip(links).map(|(file, links)| (self.path_hashes[file as usize], links.edges.len()));
        for part in boundaries::of_rows_by_file(sizes) {
            let (files, links) = (files.start + part.start as u32..files.start + part.end as u32, &links[part]);
            let own;
            (own, plain) = plain.split_at(links.iter().map(|links| links.edges.len()).sum());
            self.write_edge_shard(&files, links, own)?;
        }
        Ok(())
    }

    fn write_edge_shard(&self, files: &Range<u32>, links: &[FileLinks], plain: &[Incoming]) -> Result<()> {
        let edges = || edges_of(files, links);
        let mut inputs = Tally::default();
        for ((_, edge), plain) in edges().zip(plain) {
            inputs.add(plain.hash, !(edge.evidence as u64));
            edge.lines.iter().for_each(|&line| inputs.add(plain.hash, line.into()));
        }
        let row = |(file, edge): (FileId, &Edge)| EdgeRow {
            src: self.id((file, edge.src)),
            dst: self.id((edge.dst_file, edge.dst)),
            kind: edge.kind,
            confidence: edge.evidence.confidence(),
            evidence: edge.evidence,
            lines: edge.lines.to_vec(),
        };
        self.shards.put(&inputs.finish(), || {
            let mut rows: Vec<EdgeRow> = edges().map(row).collect();
            for from_one in rows.chunk_by_mut(|a, b| a.src == b.src) {
                from_one.sort_unstable_by(|a, b| (&a.dst, a.kind).cmp(&(&b.dst, b.kind)));
            }
            rows
        })
    }

    /// A few headers can be the target of most edges, so a range's edges are cut again by their number.
    pub fn write_reverse_edges(&self, mut edges: Vec<Incoming>) -> Result<()> {
        let sort = |edges: &mut [Incoming]| {
            edges.sort_unstable_by(|a, b| {
                let order = |a: End, b: End| match a.0.cmp(&b.0) {
                    Ordering::Equal if a.1 != b.1 => self.key(a).cmp(self.key(b)),
                    by_file => by_file,
                };
                order(a.dst, b.dst).then_with(|| order(a.src, b.src)).then(a.kind.cmp(&b.kind))
            });
        };
        // Most ranges are one shard, which needs no order unless it has changed.
        let is_cut = edges.len() as u64 > boundaries::MAX_ROWS;
        if is_cut {
            sort(&mut edges);
        }
        boundaries::of_rows(edges.iter().map(|edge| edge.hash)).into_par_iter().try_for_each(|range| {
            let mut inputs = Tally::default();
            edges[range.clone()].iter().for_each(|edge| inputs.add(edge.hash, 0));
            let row = |edge: &Incoming| ReverseEdgeRow {
                dst: self.id(edge.dst),
                src: self.id(edge.src),
                kind: edge.kind,
                confidence: edge.confidence,
            };
            self.shards.put(&inputs.finish(), || {
                let mut edges = edges[range].to_vec();
                sort(&mut edges);
                edges.iter().map(row).collect()
            })
        })
    }
}

fn edges_of<'l>(files: &Range<u32>, links: &'l [FileLinks]) -> impl Iterator<Item = (FileId, &'l Edge)> + use<'l> {
    files.clone().zip(links).flat_map(|(file, links)| links.edges.iter().map(move |edge| (FileId(file), edge)))
}
