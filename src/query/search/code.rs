//! Searches the text of the indexed files, and groups the matching lines by the symbol that they are in.
//!
//! Invariant: a line matches only as it is shown, with its secrets hidden, so a pattern cannot be used to guess one.

use regex::Regex;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::ids::{FilePath, SymbolId};
use crate::base::paths::is_secondary;
use crate::base::redact::redact;
use crate::base::text;
use crate::query::code::excerpt::LINE_CHARS;
use crate::query::lookup::keeps_line_from_fields;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{SourceRow, SymbolRow};

/// Past this many files, the lines are counted and not listed.
const MAX_FILES: usize = 1000;

/// The matching lines of one symbol.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    /// In a file that has no symbols, it is the path alone.
    pub symbol_id: SymbolId,
    pub file: FilePath,
    pub lines: Vec<u32>,
    #[serde(skip)]
    order: HitOrder,
}

/// Sorts hits, the best first. An earlier field decides before a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HitOrder {
    is_secondary: bool,
    is_plain_text: bool,
    /// Whether the pattern matches only in the symbol's lines, and not its name.
    is_mere_mention: bool,
}

pub struct Hits {
    /// Definitions come first, then other code, other text, and tests.
    pub hits: Vec<Hit>,
    pub total_lines: usize,
    /// Every file with a match and its number of matching lines, with tests last.
    pub files: Vec<(FilePath, usize)>,
    /// Whether `hits` leaves some of `files` out.
    pub is_cut: bool,
}

struct MatchingFile {
    path: FilePath,
    lines: Vec<u32>,
}

/// Refuses an index that does not hold the text of its files.
pub fn require_sources(index: &Index) -> Result<()> {
    if index.manifest.has_sources {
        return Ok(());
    }
    Err(Error::usage("this reads the files' text, and the index was built with `--no-source`")
        .hint("run `sdl build` without it"))
}

/// The number and text of each matching line of one file.
pub fn lines_of(index: &Index, pattern: &Regex, path: &str) -> Result<Vec<(u32, String)>> {
    let Some(source) = index.row::<SourceRow>(path)? else { return Ok(Vec::new()) };
    Ok(matching_lines(pattern, &source.text))
}

/// Searches every file whose path `takes_path` accepts.
pub fn search(index: &Index, pattern: &Regex, takes_path: impl Fn(&str) -> bool + Sync) -> Result<Hits> {
    require_sources(index)?;
    let _phase = tracing::info_span!("grep").entered();
    let mut found = matching_files(index, pattern, takes_path)?;
    found.sort_by_cached_key(|file| is_secondary(&file.path));

    let files = found.iter().map(|file| (file.path.clone(), file.lines.len())).collect();
    let total_lines = found.iter().map(|file| file.lines.len()).sum();
    let is_cut = found.len() > MAX_FILES;
    found.truncate(MAX_FILES);

    let symbols = symbols_in_source_order(index, &found)?;
    let mut hits = Vec::new();
    for file in &found {
        let start = symbols.partition_point(|symbol| symbol.path < file.path);
        let end = symbols.partition_point(|symbol| symbol.path <= file.path);
        add_hits(file, &symbols[start..end], pattern, &mut hits);
    }
    hits.sort_by_key(|hit| hit.order);
    Ok(Hits { hits, total_lines, files, is_cut })
}

fn matching_files(
    index: &Index,
    pattern: &Regex,
    takes_path: impl Fn(&str) -> bool + Sync,
) -> Result<Vec<MatchingFile>> {
    let by_shard = index.map_shards(Keys::All, |sources: Vec<SourceRow>| {
        let mut found = Vec::new();
        for source in sources.into_iter().filter(|source| takes_path(&source.path)) {
            let lines: Vec<u32> = matching_lines(pattern, &source.text).iter().map(|(number, _)| *number).collect();
            if !lines.is_empty() {
                found.push(MatchingFile { path: source.path, lines });
            }
        }
        found
    })?;
    Ok(by_shard.into_iter().flatten().collect())
}

fn matching_lines(pattern: &Regex, source_text: &str) -> Vec<(u32, String)> {
    // Hiding secrets is slow, and most files have no match at all.
    if !pattern.is_match(source_text) {
        return Vec::new();
    }
    let shown = redact(source_text);
    let lines = (1..).zip(shown.lines()).filter(|(_, line)| pattern.is_match(line));
    lines.map(|(number, line)| (number, text::clip(line.trim().into(), LINE_CHARS))).collect()
}

/// The symbols of some files, by path and then by first line. A top level comes before a symbol on its first line.
fn symbols_in_source_order(index: &Index, files: &[MatchingFile]) -> Result<Vec<SymbolRow>> {
    fn position(symbol: &SymbolRow) -> (&FilePath, u32, bool) {
        (&symbol.path, symbol.start_line, !symbol.name.is_empty())
    }

    let mut top_levels: Vec<SymbolId> = files.iter().map(|file| file.path.top_level()).collect();
    top_levels.sort_unstable();
    let top_levels: Vec<&str> = top_levels.iter().map(SymbolId::as_str).collect();
    let mut symbols = index.rows::<SymbolRow>(Keys::InFiles(&top_levels))?;
    symbols.sort_by(|left, right| position(left).cmp(&position(right)));
    Ok(symbols)
}

/// Adds one hit for each of a file's `symbols` that has matching lines.
fn add_hits(file: &MatchingFile, symbols: &[SymbolRow], pattern: &Regex, hits: &mut Vec<Hit>) {
    let mut placed_lines: Vec<_> = file.lines.iter().map(|&line| (enclosing_symbol(symbols, line), line)).collect();
    placed_lines.sort_unstable();
    for of_one_symbol in placed_lines.chunk_by(|(left, _), (right, _)| left == right) {
        let (position, _) = of_one_symbol[0];
        let symbol = position.map(|position| &symbols[position]);
        let symbol_id = match symbol {
            Some(symbol) => symbol.id.clone(),
            None => SymbolId::without_key(&file.path),
        };
        let is_definition = symbol.is_some_and(|symbol| !symbol.name.is_empty() && pattern.is_match(&symbol.name));
        hits.push(Hit {
            symbol_id,
            file: file.path.clone(),
            lines: of_one_symbol.iter().map(|(_, line)| *line).collect(),
            order: HitOrder {
                is_secondary: is_secondary(&file.path),
                is_plain_text: symbol.is_none(),
                is_mere_mention: !is_definition,
            },
        });
    }
}

/// The position of the innermost symbol around a line, among one file's symbols in source order.
fn enclosing_symbol(symbols: &[SymbolRow], line: u32) -> Option<usize> {
    let started = &symbols[..symbols.partition_point(|symbol| symbol.start_line <= line)];
    let holds_line = |symbol: &SymbolRow| line <= symbol.end_line || symbol.name.is_empty();
    let outer = started.iter().rposition(|symbol| holds_line(symbol) && !symbol.kind.is_field_or_variant());
    if outer.is_some_and(|outer| keeps_line_from_fields(&symbols[outer], line)) {
        return outer;
    }
    started.iter().rposition(holds_line)
}
