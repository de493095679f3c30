//! Groups matching lines by the symbol that they are in, and puts the groups in the order in which to read them.
//!
//! Invariant: every line is in exactly one hit, and the hits of a file stand together, so its path is said once.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::pattern::Pattern;
use super::scan::MatchingFile;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::paths::is_secondary;
use crate::query::lookup::keeps_line_from_fields;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

/// The matching lines of one symbol, or the next few of them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    /// In a file that has no symbols, it is the path alone.
    pub symbol_id: SymbolId,
    pub file: FilePath,
    pub lines: Vec<u32>,
}

/// Sorts files, the best first. An earlier field decides before a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FileOrder {
    is_bulk: bool,
    is_secondary: bool,
    is_plain_text: bool,
    /// Whether the pattern matches only in lines, and not the name of a symbol around one of them.
    has_only_mentions: bool,
}

/// Definitions come first, then other code, other text, and tests. No hit has more than `max_lines`.
pub fn grouped(index: &Index, pattern: &Pattern, files: &[&MatchingFile], max_lines: usize) -> Result<Vec<Hit>> {
    let _phase = tracing::info_span!("place", files = files.len()).entered();
    let of_file = |file: &&MatchingFile| hits_in(index, pattern, file, max_lines);
    let mut by_file: Vec<_> = files.par_iter().map(of_file).collect::<Result<_>>()?;
    by_file.sort_by_key(|(order, _)| *order);
    Ok(by_file.into_iter().flat_map(|(_, hits)| hits).collect())
}

/// In a file, definitions come first, and the rest in the order of the source.
fn hits_in(index: &Index, pattern: &Pattern, file: &MatchingFile, max_lines: usize) -> Result<(FileOrder, Vec<Hit>)> {
    let mut symbols = index.rows::<SymbolRow>(Keys::Prefix(&file.path.top_level()))?;
    symbols.retain(|symbol| symbol.path == file.path);
    symbols.sort_by_key(|symbol| (!symbol.name.is_empty(), symbol.start_line, std::cmp::Reverse(symbol.end_line)));

    let is_definition = |position: Option<usize>| {
        position.is_some_and(|position| !symbols[position].name.is_empty() && pattern.is_match(&symbols[position].name))
    };
    let mut groups = Vec::from_iter(by_enclosing_symbol(&symbols, &file.lines));
    groups.sort_by_cached_key(|(position, _)| !is_definition(*position));

    let mut hits = Vec::new();
    for (position, lines) in &groups {
        let symbol_id = match position {
            Some(position) => symbols[*position].id.clone(),
            None => SymbolId::without_key(&file.path),
        };
        for part in lines.chunks(max_lines) {
            hits.push(Hit { symbol_id: symbol_id.clone(), file: file.path.clone(), lines: part.to_vec() });
        }
    }
    let order = FileOrder {
        is_bulk: file.bulk.is_some(),
        is_secondary: is_secondary(&file.path),
        is_plain_text: symbols.is_empty(),
        has_only_mentions: !groups.first().is_some_and(|(position, _)| is_definition(*position)),
    };
    Ok((order, hits))
}

/// Files each line under the position of the innermost symbol around it. Both lists are in the order of the source.
fn by_enclosing_symbol(symbols: &[SymbolRow], lines: &[u32]) -> BTreeMap<Option<usize>, Vec<u32>> {
    let mut groups: BTreeMap<Option<usize>, Vec<u32>> = BTreeMap::new();
    let mut around: Vec<usize> = Vec::new();
    let mut started = 0;
    for &line in lines {
        while symbols.get(started).is_some_and(|symbol| symbol.start_line <= line || symbol.name.is_empty()) {
            around.push(started);
            started += 1;
        }
        around.retain(|&position| line <= symbols[position].end_line || symbols[position].name.is_empty());
        let outer = around.iter().copied().rfind(|&position| !symbols[position].kind.is_field_or_variant());
        let is_outer = outer.is_some_and(|outer| keeps_line_from_fields(&symbols[outer], line));
        let innermost = if is_outer { outer } else { around.last().copied() };
        groups.entry(innermost).or_default().push(line);
    }
    groups
}
