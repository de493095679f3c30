//! Searches the text of the indexed files, and groups the matching lines by the symbol that they are in.
//!
//! Invariant: every matching file is listed, summed up as bulk, or left out with [`Found::is_cut`] set.

mod bulk;
mod hits;
mod need;
mod pattern;
mod scan;
mod scope;
mod secrets;

use std::collections::BTreeMap;

pub use bulk::Bulk;
pub use hits::Hit;
pub use pattern::{Pattern, Sought};
pub use scan::{MatchingFile, Reach, Scan, scan};
pub use scope::Scope;

use crate::base::error::{Error, Result};
use crate::base::paths::is_secondary;
use crate::store::index::Index;
use scan::MAX_FILES;

/// So few lines of one kind of bulk take little more room than a sum of them, and are listed.
const MAX_LISTED_BULK_LINES: usize = 10;

/// The matches of a scan, as they are listed.
pub struct Found<'s> {
    pub hits: Vec<Hit>,
    /// The files that have no hits because they are bulk.
    pub summed: BTreeMap<Bulk, Vec<&'s MatchingFile>>,
    /// Whether `hits` leaves out other files too.
    pub is_cut: bool,
}

/// Refuses an index that does not hold the text of its files.
pub fn require_sources(index: &Index) -> Result<()> {
    if index.manifest.has_sources {
        return Ok(());
    }
    Err(Error::usage("this reads the files' text, and the index was built with `--no-source`")
        .hint("run `sdl build` without it"))
}

impl Scan {
    pub fn line_count(&self) -> usize {
        self.files.iter().map(|file| file.lines.len()).sum()
    }

    /// The matching files, with tests and then bulk last.
    pub fn ranked_files(&self) -> Vec<&MatchingFile> {
        let mut files: Vec<&MatchingFile> = self.files.iter().collect();
        files.sort_by_cached_key(|file| (file.bulk.is_some(), is_secondary(&file.path)));
        files
    }

    /// Bulk is listed if `lists_bulk` says so, or if nothing else matches. No hit has more than `max_lines`.
    pub fn found(&self, index: &Index, pattern: &Pattern, lists_bulk: bool, max_lines: usize) -> Result<Found<'_>> {
        let mut files = self.ranked_files();
        let mut summed: BTreeMap<Bulk, Vec<&MatchingFile>> = BTreeMap::new();
        if !lists_bulk && files.iter().any(|file| file.bulk.is_none()) {
            for file in &files {
                if let Some(bulk) = file.bulk {
                    summed.entry(bulk).or_default().push(file);
                }
            }
            summed.retain(|_, files| files.iter().map(|file| file.lines.len()).sum::<usize>() > MAX_LISTED_BULK_LINES);
            files.retain(|file| file.bulk.is_none_or(|bulk| !summed.contains_key(&bulk)));
        }
        let is_cut = files.len() > MAX_FILES;
        files.truncate(MAX_FILES);
        Ok(Found { hits: hits::grouped(index, pattern, &files, max_lines)?, summed, is_cut })
    }
}
