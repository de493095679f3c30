//! Finds out whether the edits since an earlier index are ones that no other file can see.
//!
//! Invariant: in any doubt they are taken to be visible, and the answer is `None`.

use crate::build::cache::Cache;
use crate::build::files::ParsedRange;
use crate::semantics::link::Surroundings;
use crate::store::manifest::Manifest;
use crate::store::tables::{FileRow, Row};

/// The paths of the parsed files that were edited, provided that the ranges hold the same files as before, and that
/// no edit changed what other files see.
pub fn privately_edited_files<'r>(
    ranges: &'r [ParsedRange],
    cache: &Cache,
    earlier: &Manifest,
    surroundings: &Surroundings,
) -> Option<Vec<&'r str>> {
    let listings = earlier.shards(FileRow::TABLE);
    if listings.len() != ranges.len() {
        return None;
    }
    let mut edited = Vec::new();
    for (range, listing) in ranges.iter().zip(listings) {
        if range.inputs != listing.inputs {
            let earlier_files = cache.read::<FileRow>(listing)?;
            edited.extend(privately_edited_in_range(range, &earlier_files, cache, surroundings)?);
        }
    }
    Some(edited)
}

fn privately_edited_in_range<'r>(
    range: &'r ParsedRange,
    earlier_files: &[FileRow],
    cache: &Cache,
    surroundings: &Surroundings,
) -> Option<Vec<&'r str>> {
    let pairs = || earlier_files.iter().zip(&range.files);
    if earlier_files.len() != range.files.len() || !pairs().all(|(old, new)| has_same_role(old, new, surroundings)) {
        return None;
    }
    let mut edited = Vec::new();
    let parsed_pairs = pairs().filter(|(_, new)| new.has_facts());
    for ((old, new), facts) in parsed_pairs.zip(&range.facts) {
        if old.blob == new.blob {
            continue;
        }
        if cache.facts(&new.path)?.interface() != facts.interface() {
            return None;
        }
        edited.push(new.path.as_str());
    }
    Some(edited)
}

/// Whether the linker finds the same file in the same place. A project file must not change at all, since it can
/// redirect any import.
fn has_same_role(old: &FileRow, new: &FileRow, surroundings: &Surroundings) -> bool {
    let is_same_file = old.path == new.path && old.language == new.language && old.has_facts() == new.has_facts();
    let is_unchanged = old.blob == new.blob && old.status == new.status;
    is_same_file && (is_unchanged || !surroundings.is_project_file(&new.path))
}
