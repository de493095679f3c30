//! Functions that are nearly the same, whatever their variables are called.
//!
//! A function is the set of its runs of five tokens. MinHash finds pairs worth comparing, and the sets decide.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::scope::symbols_under;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::paths::is_secondary;
use crate::query::relations::{LinkKind, Tie, Ties};
use crate::query::search::code::require_sources;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{SourceRow, SymbolRow};

pub const USUAL_SIMILARITY: f64 = 0.8;
const RUN: usize = 5;
/// Shorter functions are alike by chance.
const MIN_RUNS: usize = 50;
/// These find a pair that is 80% alike 9,998 times in 10,000, and one that is 60% alike 89 times in 100.
const BANDS: u64 = 16;
const ROWS: u64 = 4;
/// Of many copies, each is compared with this many.
const COMPARED: usize = 16;
const KEYWORDS: &str = "if else elif for while return try catch except raise throw switch match case break continue \
    not and or in is new await yield with";

struct Function<'s> {
    symbol: &'s SymbolRow,
    /// Sorted.
    runs: Vec<u64>,
}

#[derive(Serialize)]
pub struct Group {
    pub symbols: Vec<SymbolId>,
    /// The lowest among the pairs that hold it together.
    pub similarity: f64,
    /// Of its shortest function.
    pub lines: u32,
}

/// Marks, keywords, and the names of calls and members count. Any stretch of other words is one token.
fn tokens(lines: &[&str]) -> Vec<u64> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let is_comment = |line: &&str| ["# ", "//", "/*", "* ", "-- "].iter().any(|mark| line.starts_with(mark));
    let mut tokens = Vec::new();
    for line in lines.iter().map(|line| line.trim_start()).filter(|line| !is_comment(line)) {
        let pieces: Vec<&[u8]> = line.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect();
        for (at, piece) in pieces.iter().enumerate().filter(|(_, piece)| !piece[0].is_ascii_whitespace()) {
            let counts = !is_word(&piece[0])
                || pieces.get(at + 1).is_some_and(|next| *next == b"(")
                || at > 0 && matches!(pieces[at - 1], b"." | b">")
                || KEYWORDS.split_whitespace().any(|word| word.as_bytes() == *piece);
            tokens.extend((counts || tokens.last() != Some(&0)).then(|| if counts { xxh3_64(piece) } else { 0 }));
        }
    }
    tokens
}

impl<'s> Function<'s> {
    fn new(symbol: &'s SymbolRow, file: &[&str]) -> Option<Self> {
        let mut tokens = tokens(file.get(symbol.start_line.checked_sub(1)? as usize..symbol.end_line as usize)?);
        let own_name = xxh3_64(symbol.name.as_bytes());
        tokens.retain(|token| *token != own_name);
        let hash = |run: &[u64]| run.iter().fold(0, |hash, token| xxh3_64_with_seed(&token.to_le_bytes(), hash));
        let runs: BTreeSet<u64> = tokens.windows(RUN).map(hash).collect();
        (runs.len() >= MIN_RUNS).then(|| Self { symbol, runs: runs.into_iter().collect() })
    }

    fn band(&self, band: u64) -> u64 {
        let least = |row| self.runs.iter().map(|run| xxh3_64_with_seed(&run.to_le_bytes(), band * ROWS + row)).min();
        (0..ROWS).filter_map(least).fold(band, |hash, least| xxh3_64_with_seed(&least.to_le_bytes(), hash))
    }

    /// 0 for a function and one inside it.
    fn similarity(&self, other: &Self) -> f64 {
        let (a, b) = (self.symbol, other.symbol);
        if a.path == b.path && a.start_line <= b.end_line && b.start_line <= a.end_line {
            return 0.0;
        }
        let shared = self.runs.iter().filter(|run| other.runs.binary_search(run).is_ok()).count();
        (100 * shared / (self.runs.len() + other.runs.len() - shared)) as f64 / 100.0
    }
}

fn pairs<'s>(
    index: &Index,
    prefix: &str,
    symbols: &'s [SymbolRow],
    least: f64,
) -> Result<Vec<([&'s SymbolRow; 2], f64)>> {
    require_sources(index)?;
    let mut by_file = BTreeMap::<&str, Vec<&SymbolRow>>::new();
    symbols
        .iter()
        .filter(|symbol| symbol.kind.is_callable())
        .for_each(|symbol| by_file.entry(&symbol.path).or_default().push(symbol));
    let of_file = |source: &SourceRow| {
        let lines: Vec<&str> = source.text.lines().collect();
        by_file
            .get(&*source.path)
            .into_iter()
            .flatten()
            .filter_map(|symbol| Function::new(symbol, &lines))
            .collect::<Vec<_>>()
    };
    let functions = index.map_shards(Keys::Prefix(prefix), |sources: Vec<SourceRow>| {
        sources.iter().flat_map(of_file).collect::<Vec<_>>()
    })?;
    let functions: Vec<Function> = functions.into_iter().flatten().collect();
    let bands = functions
        .par_iter()
        .enumerate()
        .flat_map_iter(|(at, function)| (0..BANDS).map(move |band| (function.band(band), at)));
    let mut bands: Vec<(u64, usize)> = bands.collect();
    bands.par_sort_unstable();
    let mut candidates = BTreeSet::new();
    for bucket in bands.chunk_by(|a, b| a.0 == b.0) {
        for (position, (_, second)) in bucket.iter().enumerate() {
            candidates
                .extend(bucket[position.saturating_sub(COMPARED)..position].iter().map(|(_, first)| (*first, *second)));
        }
    }
    let compare =
        |(a, b): (usize, usize)| ([functions[a].symbol, functions[b].symbol], functions[a].similarity(&functions[b]));
    Ok(candidates.into_par_iter().map(compare).filter(|(_, similarity)| *similarity >= least).collect())
}

/// Those with the most repeated lines first.
pub fn groups(index: &Index, prefix: &str, least: f64, include_tests: bool) -> Result<Vec<Group>> {
    let mut symbols = symbols_under(index, prefix)?;
    symbols.retain(|symbol| include_tests || !is_secondary(&symbol.path));
    let pairs = pairs(index, prefix, &symbols, least)?;
    let position = |symbol: &SymbolRow| symbols.partition_point(|other| other.id < symbol.id);
    let mut sets = UnionFind::new(symbols.len());
    pairs.iter().for_each(|([a, b], _)| _ = sets.union(position(a), position(b)));
    let mut groups = BTreeMap::<usize, Group>::new();
    for (symbol, similarity) in pairs.iter().flat_map(|(pair, similarity)| pair.map(|symbol| (symbol, *similarity))) {
        let group = groups.entry(sets.find(position(symbol))).or_insert(Group {
            symbols: Vec::new(),
            similarity,
            lines: u32::MAX,
        });
        group.symbols.push(symbol.id.clone());
        group.similarity = group.similarity.min(similarity);
        group.lines = group.lines.min(symbol.end_line - symbol.start_line + 1);
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    for group in &mut groups {
        group.symbols.sort_unstable();
        group.symbols.dedup();
    }
    groups.sort_by_cached_key(|group| {
        (std::cmp::Reverse(group.lines as usize * (group.symbols.len() - 1)), group.symbols[0].clone())
    });
    Ok(groups)
}

pub fn ties(index: &Index) -> Result<Ties> {
    let symbols = symbols_under(index, "")?;
    let tie = |([a, b], confidence): ([&SymbolRow; 2], f64)| Tie {
        confidence,
        ..Tie::new(a.id.clone(), LinkKind::SimilarTo, b.id.clone())
    };
    Ok(Ties::new(pairs(index, "", &symbols, USUAL_SIMILARITY)?.into_iter().map(tie).collect()))
}
