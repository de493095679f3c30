//! Cuts sorted items into shards at places that the keys themselves choose.
//!
//! A stretch that is too heavy is cut before its item with the smallest hash, and so are its two parts in turn. An
//! added or changed item rarely beats that hash, so the cuts elsewhere stay where they were.
//!
//! Invariant: the ranges cover the items in order and without gaps, and follow from the hashes and weights alone.

#[cfg(test)]
mod tests;

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

/// A run of more rows than this is cut into several shards.
pub const MAX_ROWS: u64 = 16 << 10;
/// No cut leaves less than the greatest weight divided by this on either side.
const LEAST_SHARE: u64 = 4;

/// One item to be placed: a row, or a file with all its rows.
#[derive(Debug, Clone, Copy)]
pub struct Weighted {
    pub hash: u64,
    pub weight: u64,
}

/// Cuts rows, which are given by their keys.
pub fn of_keys<'a>(keys: impl Iterator<Item = &'a str>) -> Vec<Range<usize>> {
    of_hashes(keys.map(|key| xxh3_64(key.as_bytes())))
}

/// Cuts rows, which are given by their hashes.
pub fn of_hashes(hashes: impl Iterator<Item = u64>) -> Vec<Range<usize>> {
    split(hashes.map(|hash| Weighted { hash, weight: 1 }), MAX_ROWS)
}

/// Gives ranges of positions among `items`. A range stays over `max_weight` only if every cut would leave too little
/// on one side. No items give one empty range.
pub fn split(items: impl Iterator<Item = Weighted>, max_weight: u64) -> Vec<Range<usize>> {
    let items = Items::new(items);
    let mut ranges = Vec::new();
    let everything = 0..items.hashes.len();
    let mut pending = vec![everything];
    while let Some(range) = pending.pop() {
        match items.cut(&range, max_weight) {
            // The first part goes on top, so that the ranges come out in order.
            Some(cut) => pending.extend([cut..range.end, range.start..cut]),
            None => ranges.push(range),
        }
    }
    ranges
}

struct Items {
    hashes: Vec<u64>,
    /// For each position, and for the end, the weight of all the items before it.
    weight_before: Vec<u64>,
}

impl Items {
    fn new(items: impl Iterator<Item = Weighted>) -> Self {
        let mut hashes = Vec::new();
        let mut weight_before = vec![0];
        let mut total = 0;
        for item in items {
            total += item.weight;
            hashes.push(item.hash);
            weight_before.push(total);
        }
        Self { hashes, weight_before }
    }

    fn weight(&self, start: usize, end: usize) -> u64 {
        self.weight_before[end] - self.weight_before[start]
    }

    /// Where the second part of `range` starts, or `None` if it stays whole.
    fn cut(&self, range: &Range<usize>, max_weight: u64) -> Option<usize> {
        if self.weight(range.start, range.end) <= max_weight {
            return None;
        }
        let least = max_weight / LEAST_SHARE;
        let is_balanced = |&cut: &usize| self.weight(range.start, cut) >= least && self.weight(cut, range.end) >= least;
        (range.start + 1..range.end).filter(is_balanced).min_by_key(|&cut| self.hashes[cut])
    }
}
