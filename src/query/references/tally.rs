//! Counts a symbol's candidates for cards, callers and traces.
//!
//! Invariant: the count is that of the candidates which the index stores, unless the name is in doubt in more than
//! [`MAX_FILES_READ`] files. A line may then count although it is also a reference, or count twice.

use std::collections::BTreeSet;

use super::{ByName, candidates_through_bases, references_to, same_symbols};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::Kind;
use crate::store::index::Index;
use crate::store::tables::{ReverseEdgeRow, Row, SymbolRow, UnresolvedUseRow};

/// A card cannot afford to read the doubted lines of more files than this.
const MAX_FILES_READ: usize = 25;

/// How many candidates a symbol has, and where.
#[derive(Default)]
pub struct Tally {
    pub lines: usize,
    /// How many calls of the name have no known target.
    pub calls: usize,
    pub files: BTreeSet<FilePath>,
}

impl Tally {
    pub fn of(index: &Index, symbol: &SymbolRow) -> Result<Self> {
        let by_name = ByName::of(index, symbol)?;
        let calls = by_name.calls();
        let mut files: BTreeSet<FilePath> = by_name.files().into_iter().map(FilePath::from).collect();
        let has_lines = !index.manifest.shards(UnresolvedUseRow::TABLE).is_empty();
        if !has_lines || files.len() > MAX_FILES_READ {
            return Ok(Self { lines: by_name.count(), calls, files });
        }

        let mut places = BTreeSet::new();
        for doubted in by_name.lines(index)? {
            places.extend(doubted.lines.iter().map(|&line| (doubted.file.clone(), line)));
        }
        if matches!(symbol.kind, Kind::Method | Kind::Field) {
            for candidate in candidates_through_bases(index, symbol)? {
                files.insert(candidate.file.clone());
                places.insert((candidate.file, candidate.line));
            }
        }
        if !places.is_empty() {
            let paths: BTreeSet<&str> = files.iter().map(FilePath::as_str).collect();
            let is_in_those_files = |edge: &ReverseEdgeRow| paths.contains(edge.src.path());
            for reference in references_to(index, &same_symbols(index, symbol)?, is_in_those_files)? {
                places.remove(&(reference.file, reference.line));
            }
        }
        Ok(Self { lines: places.len(), calls, files: places.into_iter().map(|(file, _)| file).collect() })
    }
}
