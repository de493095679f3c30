//! Cuts sorted items into shards at places that the keys themselves choose.
//!
//! A stretch that is too heavy is cut at its key with the smallest hash. An added or changed item
//! rarely beats that hash, so the cuts elsewhere stay where they were.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

pub const MAX_ROWS: u64 = 16 << 10;
/// No cut leaves less than this part of the greatest weight on either side.
const LEAST_SHARE: u64 = 4;

/// `files` gives the hash of each one's path, and its number of rows.
pub fn of_rows_by_file(files: impl Iterator<Item = (u64, usize)>) -> Vec<Range<usize>> {
    split(files.map(|(hash, rows)| (hash, rows as u64)), MAX_ROWS)
}

pub fn of_keys<'a>(keys: impl Iterator<Item = &'a str>) -> Vec<Range<usize>> {
    of_rows(keys.map(|key| xxh3_64(key.as_bytes())))
}

pub fn of_rows(hashes: impl Iterator<Item = u64>) -> Vec<Range<usize>> {
    split(hashes.map(|hash| (hash, 1)), MAX_ROWS)
}

/// `items` gives each one's hash and weight.
pub fn split(items: impl Iterator<Item = (u64, u64)>, max_weight: u64) -> Vec<Range<usize>> {
    let (mut hashes, mut before) = (Vec::new(), vec![0]);
    for (hash, weight) in items {
        before.push(before[hashes.len()] + weight);
        hashes.push(hash);
    }
    let least = max_weight / LEAST_SHARE;
    let (mut ranges, mut pending) = (Vec::new(), Vec::from_iter(std::iter::once(0..hashes.len())));
    while let Some(Range { start, end }) = pending.pop() {
        let is_balanced = |&at: &usize| before[at] - before[start] >= least && before[end] - before[at] >= least;
        let is_heavy = before[end] - before[start] > max_weight;
        match is_heavy.then(|| (start + 1..end).filter(is_balanced).min_by_key(|&at| hashes[at])).flatten() {
            Some(cut) => pending.extend([cut..end, start..cut]),
            None => ranges.push(start..end),
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_added_key_changes_one_range() {
        let cut = |keys: &[String]| -> Vec<Vec<String>> {
            let ranges = split(keys.iter().map(|key| (xxh3_64(key.as_bytes()), 1)), 64);
            ranges.into_iter().map(|range| keys[range].to_vec()).collect()
        };
        let mut keys: Vec<String> = (0..2000).map(|n| format!("{n:05}")).collect();
        let before = cut(&keys);
        assert_eq!(before.concat(), keys);
        assert!(before.iter().all(|range| (8..=64).contains(&range.len())));
        keys.insert(3, "00002a".into());
        assert_eq!(cut(&keys).iter().filter(|range| !before.contains(range)).count(), 1);
    }
}
