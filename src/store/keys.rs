//! Says which rows of a table a read wants, and finds them among sorted keys.
//!
//! Invariant: [`Keys::may_lie_between`] is true for every shard or page that holds a wanted key. It may also be true
//! for one that holds none.

use std::ops::Range;

use arrow::array::{Array, StringArray};

/// The keys that a read can match. Shards and pages outside them are never touched.
#[derive(Clone, Copy)]
pub enum Keys<'a> {
    All,
    Exact(&'a str),
    Prefix(&'a str),
    /// The keys must be sorted.
    AnyOf(&'a [&'a str]),
    /// The ids of the symbols in some files, given as the sorted ids of their top levels (`path:`).
    InFiles(&'a [&'a str]),
    Where(&'a (dyn Fn(&str) -> bool + Sync)),
}

/// How much of a key must equal a wanted text.
#[derive(Clone, Copy)]
enum Extent {
    Whole,
    Start,
}

impl Keys<'_> {
    /// Whether a shard or page whose keys run from `min` to `max` can hold a wanted one.
    pub fn may_lie_between(self, min: &[u8], max: &[u8]) -> bool {
        match self {
            Self::All | Self::Where(_) => true,
            Self::Exact(key) => (min..=max).contains(&key.as_bytes()),
            Self::Prefix(prefix) => {
                let prefix = prefix.as_bytes();
                prefix <= max && (min <= prefix || min.starts_with(prefix))
            }
            Self::AnyOf(keys) => any_lies_between(keys, min, max),
            Self::InFiles(top_levels) => any_lies_between(top_levels, min, max) || is_in_any_file(min, top_levels),
        }
    }

    /// The stretches of a sorted column that match, in order.
    pub(super) fn stretches(self, column: &StringArray) -> Vec<Range<usize>> {
        match self {
            Self::All => {
                let every_row = 0..column.len();
                vec![every_row]
            }
            Self::Exact(key) => search(column, &[key], Extent::Whole),
            Self::Prefix(prefix) => search(column, &[prefix], Extent::Start),
            Self::AnyOf(keys) => search(column, keys, Extent::Whole),
            Self::InFiles(top_levels) => search(column, top_levels, Extent::Start),
            Self::Where(is_wanted) => {
                (0..column.len()).filter(|&row| is_wanted(column.value(row))).map(|row| row..row + 1).collect()
            }
        }
    }
}

fn any_lies_between(sorted_keys: &[&str], min: &[u8], max: &[u8]) -> bool {
    let first = sorted_keys.partition_point(|key| key.as_bytes() < min);
    sorted_keys.get(first).is_some_and(|key| key.as_bytes() <= max)
}

/// Whether `id` starts with one of the sorted `top_levels`. Any of its colons may be the one that ends its path.
fn is_in_any_file(id: &[u8], top_levels: &[&str]) -> bool {
    memchr::memchr_iter(b':', id).any(|colon| {
        let start = &id[..=colon];
        top_levels.binary_search_by(|top_level| top_level.as_bytes().cmp(start)).is_ok()
    })
}

/// The rows for each of the sorted `wanted` texts that has any.
fn search(column: &StringArray, wanted: &[&str], extent: Extent) -> Vec<Range<usize>> {
    if column.is_empty() {
        return Vec::new();
    }
    let first_key = column.value(0);
    let last_key = column.value(column.len() - 1);
    let too_small = match extent {
        Extent::Whole => wanted.partition_point(|&text| text < first_key),
        // A prefix of the first key sorts before it, and still matches.
        Extent::Start => 0,
    };
    let mut stretches = Vec::new();
    let mut end = 0;
    for &text in wanted[too_small..].iter().take_while(|&&text| text <= last_key) {
        let start = partition_point(column, end, |key| key < text);
        end = partition_point(column, start, |key| match extent {
            Extent::Whole => key == text,
            Extent::Start => key.starts_with(text),
        });
        if start < end {
            stretches.push(start..end);
        }
    }
    stretches
}

/// Like [`slice::partition_point`], for the rows of a column from the row `from` on.
fn partition_point(column: &StringArray, from: usize, is_before: impl Fn(&str) -> bool) -> usize {
    let mut low = from;
    let mut high = column.len();
    while low < high {
        let middle = low + (high - low) / 2;
        if is_before(column.value(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
