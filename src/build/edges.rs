//! Links one range of files at a time, and writes shards of `edges` and `reverse_edges`.
//!
//! Invariant: a shard of `edges` holds edges out of one range only, and a shard of `reverse_edges` holds edges into
//! one range only. Their digests go by text and never by a file's number, so they are the same in every build.

use std::cmp::Ordering;
use std::ops::Range;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::files::ParsedRange;
use super::shards::{Shards, UnorderedInputs};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::semantics::facts::Name;
use crate::semantics::link::{Edge, FileId, FileLinks, Program, Unlinked, link_file};
use crate::store::boundaries::{self, Weighted};
use crate::store::manifest::Totals;
use crate::store::tables::{EdgeRow, ReverseEdgeRow};

/// Files differ much in cost, so a thread takes few at a time.
const FILES_PER_TASK: usize = 4;

/// The symbol at one end of an edge.
#[derive(Clone, Copy)]
pub struct End {
    pub file: FileId,
    /// The symbol's key, among the names of that file.
    pub key: Name,
}

/// An edge without its lines and evidence, which is all that `reverse_edges` stores.
#[derive(Clone, Copy)]
pub struct PlainEdge {
    pub src: End,
    pub dst: End,
    kind: EdgeKind,
    confidence: f64,
    /// Covers the other fields, with the ends as their paths and keys.
    pub hash: u64,
}

impl PlainEdge {
    /// The one of `totals` that it belongs to: that of edges, or that of candidates.
    pub fn count_in<'t>(&self, totals: &'t mut Totals) -> &'t mut usize {
        count_for(self.confidence, totals)
    }
}

/// Like [`PlainEdge::count_in`], for any edge of this confidence.
pub fn count_for(confidence: f64, totals: &mut Totals) -> &mut usize {
    if confidence >= DEFAULT_MIN_CONFIDENCE { &mut totals.edges } else { &mut totals.candidate_edges }
}

/// What the linker found in one range.
pub struct LinkedRange {
    /// The numbers of its files.
    pub files: Range<u32>,
    /// One for each file.
    links: Vec<FileLinks>,
    /// The edges of `links` again, in the same order.
    pub edges: Vec<PlainEdge>,
}

impl LinkedRange {
    /// What each file uses without an edge to show for it.
    pub fn unlinked(&self) -> impl Iterator<Item = (FileId, &Unlinked)> {
        self.files.clone().map(FileId).zip(self.links.iter().map(|links| &links.unlinked))
    }
}

pub struct LinkStage<'a> {
    pub program: &'a Program<'a>,
    pub shards: &'a Shards<'a>,
    /// The numbers of the parsed files of each range. A range without any is left out.
    pub ranges: Vec<Range<u32>>,
    /// The hash of each file's path, by the file's number.
    path_hashes: Vec<u64>,
}

impl<'a> LinkStage<'a> {
    /// `program` holds the units of `parsed_ranges`, in their order.
    pub fn new(program: &'a Program<'a>, parsed_ranges: &[ParsedRange], shards: &'a Shards<'a>) -> Self {
        let mut ranges = Vec::new();
        let mut file_count = 0;
        for range in parsed_ranges.iter().filter(|range| !range.facts.is_empty()) {
            let start = file_count;
            file_count += range.facts.len() as u32;
            ranges.push(start..file_count);
        }
        let path_hashes = (0..file_count).map(|file| xxh3_64(program.path(FileId(file)).as_bytes())).collect();
        Self { program, shards, ranges, path_hashes }
    }

    /// The numbers of all parsed files.
    pub fn files(&self) -> Range<u32> {
        0..self.path_hashes.len() as u32
    }

    /// The position in `ranges` of the range that holds `file`.
    pub fn range_of(&self, file: FileId) -> usize {
        self.ranges.partition_point(|range| range.end <= file.0)
    }

    pub fn link(&self, files: &Range<u32>) -> LinkedRange {
        let numbers = files.clone().into_par_iter().with_max_len(FILES_PER_TASK);
        let links: Vec<FileLinks> = numbers.map(|file| link_file(self.program, FileId(file))).collect();
        let edges = edges_of(files.start, &links)
            .map(|(file, edge)| {
                let src = End { file, key: edge.src };
                let dst = End { file: edge.dst_file, key: edge.dst };
                self.plain_edge(src, dst, edge.kind, edge.evidence.confidence())
            })
            .collect();
        LinkedRange { files: files.clone(), links, edges }
    }

    pub fn plain_edge(&self, src: End, dst: End, kind: EdgeKind, confidence: f64) -> PlainEdge {
        let numbers = [
            self.path_hashes[src.file.index()],
            self.key_hash(src),
            self.path_hashes[dst.file.index()],
            self.key_hash(dst),
            kind as u64,
            confidence.to_bits(),
        ];
        let hash = xxh3_64(numbers.map(u64::to_le_bytes).as_flattened());
        PlainEdge { src, dst, kind, confidence, hash }
    }

    /// Writes the edges out of a range, and what it uses without one.
    ///
    /// A point read unpacks its shard's whole dictionary of targets, so a range with
    /// many edges is cut, between files, into several shards.
    pub fn write_edges(&self, range: &LinkedRange) -> Result<()> {
        let files = range.files.clone().zip(&range.links);
        let sizes = files
            .map(|(file, links)| Weighted { hash: self.path_hashes[file as usize], weight: links.edges.len() as u64 });
        let mut first_edge = 0;
        for part in boundaries::split(sizes, boundaries::MAX_ROWS) {
            let first_file = range.files.start + part.start as u32;
            let links = &range.links[part];
            let edge_count: usize = links.iter().map(|links| links.edges.len()).sum();
            let inputs = digest_with_lines(links, &range.edges[first_edge..first_edge + edge_count]);
            self.shards.put(&inputs, || self.edge_rows(first_file, links))?;
            first_edge += edge_count;
        }
        self.write_unlinked(range)
    }

    fn edge_rows(&self, first_file: u32, links: &[FileLinks]) -> Vec<EdgeRow> {
        let mut rows: Vec<EdgeRow> = edges_of(first_file, links)
            .map(|(file, edge)| EdgeRow {
                src: self.id(End { file, key: edge.src }),
                dst: self.id(End { file: edge.dst_file, key: edge.dst }),
                kind: edge.kind,
                confidence: edge.evidence.confidence(),
                evidence: edge.evidence,
                lines: edge.lines.to_vec(),
            })
            .collect();
        // The writer sorts by source only.
        for from_one_source in rows.chunk_by_mut(|a, b| a.src == b.src) {
            from_one_source.sort_unstable_by(|a, b| (&a.dst, a.kind).cmp(&(&b.dst, b.kind)));
        }
        rows
    }

    /// Writes all the edges into one range. A few headers can be the target of most edges, so a range's edges are cut
    /// again by their number.
    pub fn write_reverse_edges(&self, mut edges: Vec<PlainEdge>) -> Result<()> {
        // Most ranges are one shard, which needs no order unless it has changed.
        if edges.len() as u64 > boundaries::MAX_ROWS {
            self.sort_by_target(&mut edges);
        }
        let parts = boundaries::of_hashes(edges.iter().map(|edge| edge.hash));
        parts.into_par_iter().try_for_each(|part| self.write_reverse_shard(&edges[part]))
    }

    fn write_reverse_shard(&self, edges: &[PlainEdge]) -> Result<()> {
        let mut inputs = UnorderedInputs::default();
        for edge in edges {
            inputs.add(edge.hash, 0);
        }
        self.shards.put(&inputs.finish(), || {
            let mut edges = edges.to_vec();
            self.sort_by_target(&mut edges);
            edges.iter().map(|edge| self.reverse_row(edge)).collect()
        })
    }

    fn reverse_row(&self, edge: &PlainEdge) -> ReverseEdgeRow {
        ReverseEdgeRow { dst: self.id(edge.dst), src: self.id(edge.src), kind: edge.kind, confidence: edge.confidence }
    }

    fn sort_by_target(&self, edges: &mut [PlainEdge]) {
        edges.sort_unstable_by(|a, b| {
            self.compare(a.dst, b.dst).then_with(|| self.compare(a.src, b.src)).then(a.kind.cmp(&b.kind))
        });
    }

    /// Orders symbols by their file, and then by the text of their key.
    fn compare(&self, left: End, right: End) -> Ordering {
        match left.file.cmp(&right.file) {
            Ordering::Equal if left.key != right.key => self.key(left).cmp(self.key(right)),
            by_file => by_file,
        }
    }

    fn key(&self, end: End) -> &str {
        self.program.facts(end.file).names.text(end.key)
    }

    fn key_hash(&self, end: End) -> u64 {
        self.program.facts(end.file).names.hash(end.key).bits()
    }

    fn id(&self, end: End) -> SymbolId {
        SymbolId::new(self.program.path(end.file), self.key(end))
    }
}

/// Each edge of consecutive files, with the file that it starts in.
fn edges_of(first_file: u32, links: &[FileLinks]) -> impl Iterator<Item = (FileId, &Edge)> {
    (first_file..).zip(links).flat_map(|(file, links)| links.edges.iter().map(move |edge| (FileId(file), edge)))
}

/// The digest of a shard of `edges`. `plain_edges` are the edges of `links`, in the same order.
fn digest_with_lines(links: &[FileLinks], plain_edges: &[PlainEdge]) -> String {
    let mut inputs = UnorderedInputs::default();
    for (edge, plain) in links.iter().flat_map(|links| &links.edges).zip(plain_edges) {
        // With its bits inverted, the evidence cannot be taken for a line.
        inputs.add(plain.hash, !(edge.evidence as u64));
        for &line in &edge.lines {
            inputs.add(plain.hash, line.into());
        }
    }
    inputs.finish()
}
