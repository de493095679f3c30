//! Finds functions that are nearly the same, whatever their variables are called.
//!
//! Invariant: a function is the set of its runs of five tokens. MinHash only finds the pairs that are worth comparing,
//! and the sets themselves decide, so a pair can be missed but a reported similarity is no estimate.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::scope::symbols_under;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::paths::is_secondary;
use crate::base::stop;
use crate::query::relations::{LinkKind, Tie, Ties};
use crate::query::search::code::require_sources;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{SourceRow, SymbolRow};

pub const USUAL_SIMILARITY: f64 = 0.8;
const TOKENS_PER_RUN: usize = 5;
/// Shorter functions are alike by chance.
const MIN_RUNS: usize = 50;
/// Two functions are compared if they agree in all the MinHashes of any one band. These numbers find a pair that is
/// 80% alike 9,998 times in 10,000, and one that is 60% alike 89 times in 100.
const BANDS: u64 = 16;
const HASHES_PER_BAND: u64 = 4;
/// Of many copies, each is compared with only this many.
const MAX_COMPARED: usize = 16;

const KEYWORDS: &str = "if else elif for while return try catch except raise throw switch match case break continue \
    not and or in is new await yield with";
const COMMENT_STARTS: [&str; 5] = ["# ", "//", "/*", "* ", "-- "];
/// The one token that stands for any stretch of variables and other words that do not count.
const ANY_WORDS: u64 = 0;

/// Functions that are joined by pairs of near copies.
#[derive(Serialize)]
pub struct Group {
    pub symbols: Vec<SymbolId>,
    /// The lowest similarity among the pairs that hold it together.
    pub similarity: f64,
    /// The length of its shortest function.
    pub lines: u32,
}

struct SimilarPair<'s> {
    symbols: [&'s SymbolRow; 2],
    similarity: f64,
}

/// The groups of duplicates under `prefix`, those with the most repeated lines first.
pub fn groups(index: &Index, prefix: &str, min_similarity: f64, include_tests: bool) -> Result<Arc<Vec<Group>>> {
    let key = format!("{min_similarity} {include_tests} {prefix}");
    index.kept(&key, || find_groups(index, prefix, min_similarity, include_tests))
}

fn find_groups(index: &Index, prefix: &str, min_similarity: f64, include_tests: bool) -> Result<Vec<Group>> {
    let mut symbols = symbols_under(index, prefix)?;
    if !include_tests {
        symbols.retain(|symbol| !is_secondary(&symbol.path));
    }
    let pairs = similar_pairs(index, prefix, &symbols, min_similarity)?;
    let mut groups = connected_groups(&pairs, &symbols);
    groups.sort_by_cached_key(|group| {
        let repeated_lines = group.lines as usize * (group.symbols.len() - 1);
        (Reverse(repeated_lines), group.symbols[0].clone())
    });
    Ok(groups)
}

/// The similar pairs of the whole index as ties, with the similarity as their confidence.
pub fn ties(index: &Index) -> Result<Ties> {
    let symbols = symbols_under(index, "")?;
    let mut ties = Vec::new();
    for pair in similar_pairs(index, "", &symbols, USUAL_SIMILARITY)? {
        let [first, second] = pair.symbols.map(|symbol| symbol.id.clone());
        ties.push(Tie { confidence: pair.similarity, ..Tie::new(first, LinkKind::SimilarTo, second) });
    }
    Ok(Ties::new(ties))
}

/// Joins the pairs that share a function. `symbols` are sorted by id.
fn connected_groups(pairs: &[SimilarPair], symbols: &[SymbolRow]) -> Vec<Group> {
    let position_of = |symbol: &SymbolRow| symbols.partition_point(|other| other.id < symbol.id);
    let mut sets = UnionFind::new(symbols.len());
    for pair in pairs {
        let [first, second] = pair.symbols.map(position_of);
        sets.union(first, second);
    }

    let mut groups_by_set = BTreeMap::<usize, Group>::new();
    for pair in pairs {
        let set = sets.find(position_of(pair.symbols[0]));
        let empty = Group { symbols: Vec::new(), similarity: pair.similarity, lines: u32::MAX };
        let group = groups_by_set.entry(set).or_insert(empty);
        group.similarity = group.similarity.min(pair.similarity);
        for symbol in pair.symbols {
            group.symbols.push(symbol.id.clone());
            group.lines = group.lines.min(symbol.end_line - symbol.start_line + 1);
        }
    }

    let mut groups: Vec<Group> = groups_by_set.into_values().collect();
    for group in &mut groups {
        group.symbols.sort_unstable();
        group.symbols.dedup();
    }
    groups
}

fn similar_pairs<'s>(
    index: &Index,
    prefix: &str,
    symbols: &'s [SymbolRow],
    min_similarity: f64,
) -> Result<Vec<SimilarPair<'s>>> {
    require_sources(index)?;
    let _phase = tracing::info_span!("duplicates", symbols = symbols.len()).entered();
    let functions = read_functions(index, prefix, symbols)?;
    stop::check()?;
    let pairs = pairs_worth_comparing(&functions);
    stop::check()?;
    let compared = pairs.into_par_iter().map(|positions| {
        let [first, second] = positions.map(|position| &functions[position]);
        SimilarPair { symbols: [first.symbol, second.symbol], similarity: first.similarity(second) }
    });
    Ok(compared.filter(|pair| pair.similarity >= min_similarity).collect())
}

/// Reads the text of the functions among `symbols`, and keeps those that are long enough to compare.
fn read_functions<'s>(index: &Index, prefix: &str, symbols: &'s [SymbolRow]) -> Result<Vec<Function<'s>>> {
    let mut callables_by_file = BTreeMap::<&FilePath, Vec<&SymbolRow>>::new();
    for symbol in symbols.iter().filter(|symbol| symbol.kind.is_callable()) {
        callables_by_file.entry(&symbol.path).or_default().push(symbol);
    }
    let by_shard = index.map_shards(Keys::Prefix(prefix), |sources: Vec<SourceRow>| {
        let mut functions = Vec::new();
        for source in &sources {
            let Some(callables) = callables_by_file.get(&source.path) else { continue };
            let lines: Vec<&str> = source.text.lines().collect();
            functions.extend(callables.iter().filter_map(|symbol| Function::new(symbol, &lines)));
        }
        functions
    })?;
    Ok(by_shard.into_iter().flatten().collect())
}

/// The positions of the functions that agree in some band, with the earlier one first in each pair.
fn pairs_worth_comparing(functions: &[Function]) -> BTreeSet<[usize; 2]> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Banded {
        hash: u64,
        position: usize,
    }

    let mut banded: Vec<Banded> = functions
        .par_iter()
        .enumerate()
        .flat_map_iter(|(position, function)| {
            (0..BANDS).map(move |band| Banded { hash: function.band_hash(band), position })
        })
        .collect();
    banded.par_sort_unstable();

    let mut pairs = BTreeSet::new();
    for bucket in banded.chunk_by(|left, right| left.hash == right.hash) {
        for (rank, later) in bucket.iter().enumerate() {
            for earlier in &bucket[rank.saturating_sub(MAX_COMPARED)..rank] {
                pairs.insert([earlier.position, later.position]);
            }
        }
    }
    pairs
}

struct Function<'s> {
    symbol: &'s SymbolRow,
    /// The hashes of its distinct runs of tokens, sorted.
    runs: Vec<u64>,
}

impl<'s> Function<'s> {
    /// It is `None` for a function that is too short to compare.
    fn new(symbol: &'s SymbolRow, file_lines: &[&str]) -> Option<Self> {
        let lines_before = symbol.start_line.checked_sub(1)? as usize;
        let mut tokens = tokens(file_lines.get(lines_before..symbol.end_line as usize)?);
        // A copy usually has another name.
        let name_token = xxh3_64(symbol.name.as_bytes());
        tokens.retain(|token| *token != name_token);

        let runs: BTreeSet<u64> = tokens.windows(TOKENS_PER_RUN).map(|run| run.iter().copied().fold(0, mix)).collect();
        if runs.len() < MIN_RUNS {
            return None;
        }
        Some(Self { symbol, runs: runs.into_iter().collect() })
    }

    /// Combines the MinHashes of one band. Each is the least hash of any run, under a seed of its own.
    fn band_hash(&self, band: u64) -> u64 {
        let seeds = band * HASHES_PER_BAND..(band + 1) * HASHES_PER_BAND;
        let min_hashes = seeds.filter_map(|seed| self.runs.iter().map(|&run| mix(seed, run)).min());
        min_hashes.fold(band, mix)
    }

    /// The share of their runs that both functions have, in whole percents. It is 0 for a function and one inside it.
    fn similarity(&self, other: &Self) -> f64 {
        if overlap(self.symbol, other.symbol) {
            return 0.0;
        }
        let shared = self.runs.iter().filter(|run| other.runs.binary_search(run).is_ok()).count();
        let in_either = self.runs.len() + other.runs.len() - shared;
        (100 * shared / in_either) as f64 / 100.0
    }
}

fn overlap(first: &SymbolRow, second: &SymbolRow) -> bool {
    first.path == second.path && first.start_line <= second.end_line && second.start_line <= first.end_line
}

/// Hashes a value under a seed, which may be the hash of the values before it.
fn mix(seed: u64, value: u64) -> u64 {
    xxh3_64_with_seed(&value.to_le_bytes(), seed)
}

/// The hashes of the tokens in some lines of any language, without the lines that are comments.
fn tokens(lines: &[&str]) -> Vec<u64> {
    let mut tokens = Vec::new();
    for line in lines {
        let line = line.trim_start();
        if COMMENT_STARTS.iter().any(|start| line.starts_with(start)) {
            continue;
        }
        // A piece is a whole word, or else a single byte.
        let pieces: Vec<&[u8]> =
            line.as_bytes().chunk_by(|&left, &right| is_word_byte(left) && is_word_byte(right)).collect();
        for (position, piece) in pieces.iter().enumerate() {
            if piece[0].is_ascii_whitespace() {
                continue;
            }
            if is_significant(&pieces, position) {
                tokens.push(xxh3_64(piece));
            } else if tokens.last() != Some(&ANY_WORDS) {
                tokens.push(ANY_WORDS);
            }
        }
    }
    tokens
}

/// Marks, keywords, and the names of calls and members count. The names of variables do not.
fn is_significant(pieces: &[&[u8]], position: usize) -> bool {
    let piece = pieces[position];
    let is_mark = !is_word_byte(piece[0]);
    let is_called = pieces.get(position + 1).is_some_and(|next| *next == b"(");
    let is_member = position > 0 && matches!(pieces[position - 1], b"." | b">");
    is_mark || is_called || is_member || KEYWORDS.split_whitespace().any(|keyword| keyword.as_bytes() == piece)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
