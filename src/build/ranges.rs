//! Cuts the files of a tree into the ranges that are parsed, stored and reused together.
//!
//! Invariant: the cuts and the level of compression follow from the files' paths and sizes and from the
//! configuration, never from an earlier index.

use std::ops::Range;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::config::Config;
use crate::semantics::lang;
use crate::source::Entry;
use crate::store::boundaries::{self, Weighted};

/// How trees of up to some weight are stored. A weight is roughly a number of bytes of code.
pub struct Scale {
    pub max_tree_weight: u64,
    pub max_range_weight: u64,
    pub zstd_level: i32,
    /// Whether the tree is too large to search all of its text for each pattern.
    pub has_text_filters: bool,
}

/// A commit writes one range again, and the manifest that lists them all, so ranges grow with the tree. The largest
/// trees are worth more time to compress.
pub const SCALES: [Scale; 3] = [
    Scale { max_tree_weight: 128 << 20, max_range_weight: 1 << 20, zstd_level: 1, has_text_filters: false },
    Scale { max_tree_weight: 512 << 20, max_range_weight: 2 << 20, zstd_level: 1, has_text_filters: true },
    Scale { max_tree_weight: u64::MAX, max_range_weight: 4 << 20, zstd_level: 6, has_text_filters: true },
];
/// What a file's rows weigh apart from its text.
const BYTES_PER_FILE: u64 = 256;
/// Code weighs this many times as much as other text, which has rows in one table only.
const CODE_TO_TEXT: u64 = 2;

pub struct Division {
    /// Each is a run of positions among the tree's entries.
    pub ranges: Vec<Range<usize>>,
    pub zstd_level: i32,
    pub has_text_filters: bool,
}

/// Divides a tree by the first of `scales` that is large enough for it.
pub fn divide(entries: &[Entry], config: &Config, scales: &[Scale]) -> Division {
    let files: Vec<Weighted> = entries
        .par_iter()
        .map(|entry| Weighted { hash: xxh3_64(entry.path.as_bytes()), weight: weight(entry, config) })
        .collect();
    let tree_weight: u64 = files.iter().map(|file| file.weight).sum();
    let scale = scales.iter().find(|scale| tree_weight <= scale.max_tree_weight).expect("the last has no limit");
    Division {
        ranges: boundaries::split(files.into_iter(), scale.max_range_weight),
        zstd_level: scale.zstd_level,
        has_text_filters: scale.has_text_filters,
    }
}

fn weight(entry: &Entry, config: &Config) -> u64 {
    if entry.skip.is_some() {
        BYTES_PER_FILE
    } else if lang::configured(config, &entry.path).is_some() {
        BYTES_PER_FILE + entry.size
    } else {
        BYTES_PER_FILE + entry.size / CODE_TO_TEXT
    }
}
