//! Cuts the files of a tree into the ranges that are parsed, stored and reused together.

use std::ops::Range;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::config::Config;
use crate::semantics::lang;
use crate::source::Entry;
use crate::store::boundaries::split;

/// How a tree of some weight is stored.
#[derive(Clone, Copy)]
pub struct Scale {
    max_range_weight: u64,
    pub zstd_level: i32,
}

/// Each holds up to the weight before it. A commit writes one range again, and the manifest that lists them all,
/// so ranges grow with the tree. The largest trees are worth more time to compress.
const SCALES: [(u64, Scale); 3] = [
    (128 << 20, Scale { max_range_weight: 1 << 20, zstd_level: 1 }),
    (512 << 20, Scale { max_range_weight: 2 << 20, zstd_level: 1 }),
    (u64::MAX, Scale { max_range_weight: 4 << 20, zstd_level: 6 }),
];
/// What a file's rows weigh apart from its text.
const BYTES_PER_FILE: u64 = 256;
/// Text that is not code has rows in one table only.
const CODE_TO_TEXT: u64 = 2;
pub fn of_files(entries: &[Entry], config: &Config) -> (Vec<Range<usize>>, Scale) {
    let weight = |entry: &Entry| match lang::configured(config, &entry.path) {
        _ if entry.skip.is_some() => BYTES_PER_FILE,
        Some(_) => BYTES_PER_FILE + entry.size,
        None => BYTES_PER_FILE + entry.size / CODE_TO_TEXT,
    };
    let items: Vec<(u64, u64)> =
        entries.par_iter().map(|entry| (xxh3_64(entry.path.as_bytes()), weight(entry))).collect();
    let total: u64 = items.iter().map(|(_, weight)| weight).sum();
    let (_, scale) = SCALES.into_iter().find(|(limit, _)| total <= *limit).expect("the last has no limit");
    (split(items.into_iter(), scale.max_range_weight), scale)
}
