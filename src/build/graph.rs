//! Links every file, and writes the tables that depend on more than one.

use std::ops::Range;

use rayon::prelude::*;

use super::shards::{Inputs, Shards};
use super::{Progress, ranges};
use crate::error::Result;
use crate::facts::Name;
use crate::link::{Edge, FileId, FileLinks, Program, link_file};
use crate::model::{DEFAULT_MIN_CONFIDENCE, Kind, symbol_id};
use crate::store::manifest::Totals;
use crate::store::tables::{EdgeRow, NameRow, ReverseEdgeRow, UnresolvedRow};

struct Graph<'a> {
    program: &'a Program<'a>,
    shards: &'a Shards<'a>,
}

/// An edge, with the file that it starts in.
type FromFile<'a> = (FileId, &'a Edge);

/// Edge shards follow the ranges of files, whose lengths are in `units_per_range`.
/// Gives the totals of symbols, edges and unresolved calls.
pub fn write(program: &Program, units_per_range: &[usize], shards: &Shards, progress: &dyn Progress) -> Result<Totals> {
    let graph = Graph { program, shards };
    let mut ranges: Vec<Range<u32>> = Vec::new();
    for &length in units_per_range.iter().filter(|&&length| length > 0) {
        let start = ranges.last().map_or(0, |range| range.end);
        ranges.push(start..start + length as u32);
    }
    let files = 0..ranges.last().map_or(0, |range| range.end);
    let link = |file| {
        let links = link_file(program, FileId(file));
        progress.advance(1);
        links
    };
    let (links, symbols): (Vec<FileLinks>, _) = rayon::join(
        || files.clone().into_par_iter().with_max_len(4).map(link).collect(),
        || graph.names(files.clone()),
    );

    let edges_from = |files: Range<u32>| {
        files.flat_map(|file| links[file as usize].edges.iter().map(move |edge| (FileId(file), edge)))
    };
    let mut incoming: Vec<Vec<FromFile>> = vec![Vec::new(); ranges.len()];
    let mut totals = Totals { symbols: symbols?, ..Totals::default() };
    for (file, edge) in edges_from(files) {
        incoming[ranges.partition_point(|range| range.end <= edge.dst_file.0)].push((file, edge));
        match edge.evidence.confidence() >= DEFAULT_MIN_CONFIDENCE {
            true => totals.edges += 1,
            false => totals.candidate_edges += 1,
        }
    }
    let outgoing = ranges.into_par_iter().map(|range| graph.edges(edges_from(range).collect()));
    let edges = outgoing.chain(incoming.into_par_iter().map(|edges| graph.reverse_edges(edges)));
    let (edges, unresolved) =
        rayon::join(|| edges.with_max_len(1).collect::<Result<()>>(), || graph.unresolved(&links));
    edges?;
    Ok(Totals { unresolved_calls: unresolved?, ..totals })
}

impl Graph<'_> {
    fn text(&self, file: FileId, name: Name) -> &str {
        self.program.facts(file).names.text(name)
    }

    fn id(&self, file: FileId, key: Name) -> String {
        symbol_id(self.program.path(file), self.text(file, key))
    }

    fn digest(&self, inputs: &mut Inputs, (file, edge): FromFile) {
        inputs.text(self.program.path(file)).text(self.text(file, edge.src));
        inputs.text(self.program.path(edge.dst_file)).text(self.text(edge.dst_file, edge.dst));
        inputs.number(edge.kind as u64).number(edge.evidence as u64);
    }

    fn edges(&self, edges: Vec<FromFile>) -> Result<()> {
        let mut inputs = Inputs::default();
        for &(file, edge) in &edges {
            self.digest(&mut inputs, (file, edge));
            inputs.number(edge.lines.len() as u64);
            edge.lines.iter().for_each(|&line| _ = inputs.number(line.into()));
        }
        let row = |(file, edge): FromFile| EdgeRow {
            src: self.id(file, edge.src),
            dst: self.id(edge.dst_file, edge.dst),
            kind: edge.kind,
            confidence: edge.evidence.confidence(),
            evidence: edge.evidence,
            lines: edge.lines.clone(),
        };
        self.shards.put(&inputs.finish(), || edges.into_iter().map(row).collect())
    }

    fn reverse_edges(&self, edges: Vec<FromFile>) -> Result<()> {
        let mut inputs = Inputs::default();
        edges.iter().for_each(|&edge| self.digest(&mut inputs, edge));
        let row = |(file, edge): FromFile| ReverseEdgeRow {
            dst: self.id(edge.dst_file, edge.dst),
            src: self.id(file, edge.src),
            kind: edge.kind,
            confidence: edge.evidence.confidence(),
        };
        self.shards.put(&inputs.finish(), || {
            let mut rows: Vec<ReverseEdgeRow> = edges.into_iter().map(row).collect();
            rows.sort_unstable_by(|a, b| (&a.dst, &a.src, a.kind).cmp(&(&b.dst, &b.src, b.kind)));
            rows
        })
    }

    /// Gives the number of symbols.
    fn names(&self, files: Range<u32>) -> Result<usize> {
        let of_file = |file| {
            let symbols = self.program.facts(FileId(file)).symbols[1..].iter().filter(|symbol| symbol.has_row());
            symbols.map(move |s| {
                (self.text(FileId(file), s.name).to_lowercase(), FileId(file), self.text(FileId(file), s.key), s.kind)
            })
        };
        let mut names: Vec<(String, FileId, &str, Kind)> = files.into_par_iter().flat_map_iter(of_file).collect();
        names.par_sort_unstable();
        // Overload signatures share the key of their implementation.
        names.dedup_by_key(|(_, file, key, _)| (*file, *key));
        ranges::of_keys(names.iter().map(|(term, ..)| term.as_str())).into_par_iter().try_for_each(|range| {
            let (names, mut inputs) = (&names[range], Inputs::default());
            for (term, file, key, kind) in names {
                inputs.text(term).text(self.program.path(*file)).text(key).number(*kind as u64);
            }
            let row = |(term, file, key, kind): &(String, FileId, &str, Kind)| NameRow {
                term: term.clone(),
                id: symbol_id(self.program.path(*file), key),
                kind: *kind,
            };
            self.shards.put(&inputs.finish(), || names.iter().map(row).collect())
        })?;
        Ok(names.len())
    }

    /// Gives the number of unresolved calls.
    fn unresolved(&self, links: &[FileLinks]) -> Result<usize> {
        let mut all: Vec<(&str, &str, u32)> = Vec::new();
        for (file, links) in (0..).map(FileId).zip(links) {
            all.extend(
                links.unresolved.iter().map(|(&name, &calls)| (self.text(file, name), self.program.path(file), calls)),
            );
        }
        all.par_sort_unstable();
        ranges::of_keys(all.iter().map(|(name, ..)| *name)).into_par_iter().try_for_each(|range| {
            let (part, mut inputs) = (&all[range], Inputs::default());
            part.iter().for_each(|&(name, path, calls)| _ = inputs.text(name).text(path).number(calls.into()));
            let row = |&(name, path, calls): &(&str, &str, u32)| UnresolvedRow {
                name: name.into(),
                path: path.into(),
                calls,
            };
            self.shards.put(&inputs.finish(), || part.iter().map(row).collect())
        })?;
        Ok(all.iter().map(|&(.., calls)| calls as usize).sum())
    }
}
