//! Searches the text of the indexed files, and groups the lines by the symbol that they are in.

use regex::Regex;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::ids::{FilePath, SymbolId};
use crate::base::paths::is_secondary;
use crate::base::redact::redact;
use crate::base::text;
use crate::query::code::excerpt::LINE_CHARS;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{SourceRow, SymbolRow};

/// Past this many files, the lines are counted and not listed.
const MAX_FILES: usize = 1000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    /// The file's path, if it has no symbols.
    pub symbol_id: SymbolId,
    pub file: FilePath,
    pub lines: Vec<u32>,
    #[serde(skip)]
    rank: (bool, bool, bool),
}

pub struct Hits {
    /// Definitions first, then other code, other text, and tests.
    pub hits: Vec<Hit>,
    pub total_lines: usize,
    /// Every file with a match and its number of matching lines, with tests last.
    pub files: Vec<(FilePath, usize)>,
    pub is_cut: bool,
}

pub fn require_sources(index: &Index) -> Result<()> {
    let refusal = || {
        Error::new("this reads the files' text, and the index was built with `--no-source`")
            .hint("run `sdl build` without it")
    };
    index.manifest.has_sources.then_some(()).ok_or_else(refusal)
}

/// Secrets are hidden first, so that a pattern cannot be used to guess one.
fn matching_lines(pattern: &Regex, text: &str) -> Vec<(u32, String)> {
    if !pattern.is_match(text) {
        return Vec::new();
    }
    let shown = redact(text);
    let lines = (1..).zip(shown.lines()).filter(|(_, line)| pattern.is_match(line));
    lines.map(|(number, line)| (number, text::clip(line.trim().into(), LINE_CHARS))).collect()
}

/// The text of some lines of a file, by number.
pub fn lines_of(index: &Index, pattern: &Regex, path: &str) -> Result<Vec<(u32, String)>> {
    Ok(index.row::<SourceRow>(path)?.map(|source| matching_lines(pattern, &source.text)).unwrap_or_default())
}

pub fn search(index: &Index, pattern: &Regex, takes_path: impl Fn(&str) -> bool + Sync) -> Result<Hits> {
    require_sources(index)?;
    let found = index.map_shards(Keys::All, |sources: Vec<SourceRow>| {
        let numbers =
            |text: &str| matching_lines(pattern, text).into_iter().map(|(number, _)| number).collect::<Vec<_>>();
        let found = sources
            .into_iter()
            .filter(|source| takes_path(&source.path))
            .map(|source| (numbers(&source.text), source.path));
        found.filter(|(lines, _)| !lines.is_empty()).collect::<Vec<_>>()
    })?;
    let mut found: Vec<(Vec<u32>, FilePath)> = found.into_iter().flatten().collect();
    found.sort_by_cached_key(|(_, path)| is_secondary(path));
    let files: Vec<_> = found.iter().map(|(lines, path)| (path.clone(), lines.len())).collect();
    found.truncate(MAX_FILES);

    let mut top_levels: Vec<SymbolId> = found.iter().map(|(_, path)| path.top_level()).collect();
    top_levels.sort_unstable();
    let mut symbols =
        index.rows::<SymbolRow>(Keys::InFiles(&top_levels.iter().map(SymbolId::as_str).collect::<Vec<_>>()))?;
    symbols
        .sort_by(|a, b| (&a.path, a.start_line, !a.name.is_empty()).cmp(&(&b.path, b.start_line, !b.name.is_empty())));
    let mut hits = Vec::new();
    for (lines, path) in found {
        let own = &symbols[symbols.partition_point(|symbol| symbol.path < path)
            ..symbols.partition_point(|symbol| symbol.path <= path)];
        let around = |line: u32| {
            own[..own.partition_point(|symbol| symbol.start_line <= line)]
                .iter()
                .rposition(|symbol| line <= symbol.end_line || symbol.name.is_empty())
        };
        let mut placed: Vec<_> = lines.into_iter().map(|line| (around(line), line)).collect();
        placed.sort_unstable();
        for run in placed.chunk_by(|a, b| a.0 == b.0) {
            let symbol = run[0].0.map(|at| &own[at]);
            let is_definition = symbol.is_some_and(|symbol| !symbol.name.is_empty() && pattern.is_match(&symbol.name));
            hits.push(Hit {
                symbol_id: symbol.map_or_else(|| SymbolId::without_key(&path), |symbol| symbol.id.clone()),
                file: path.clone(),
                lines: run.iter().map(|(_, line)| *line).collect(),
                rank: (is_secondary(&path), symbol.is_none(), !is_definition),
            });
        }
    }
    hits.sort_by_key(|hit| hit.rank);
    Ok(Hits { hits, total_lines: files.iter().map(|(_, lines)| lines).sum(), is_cut: files.len() > MAX_FILES, files })
}
