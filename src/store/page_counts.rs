//! Checks the counts inside a page. The Parquet reader allocates by them, and a failed allocation cannot be caught.
//!
//! Invariant: a page passes only if it has an encoding that sdl writes, and claims no more than [`MAX_VALUES`] values.

use parquet::basic::Encoding;
use parquet::column::page::Page;

const MAX_VALUES: u32 = 1 << 24;

/// `level_kinds` is how many of repetition levels and definition levels the column has.
pub fn are_likely(page: &Page, level_kinds: usize) -> bool {
    use Encoding::{DELTA_BINARY_PACKED, DELTA_BYTE_ARRAY, PLAIN, RLE, RLE_DICTIONARY};

    if page.num_values() > MAX_VALUES {
        return false;
    }
    match page {
        Page::DataPage { encoding: DELTA_BYTE_ARRAY, def_level_encoding: RLE, rep_level_encoding: RLE, .. } => {
            skip_to_suffixes(page, level_kinds).is_some()
        }
        _ => matches!(page.encoding(), PLAIN | RLE | RLE_DICTIONARY | DELTA_BINARY_PACKED),
    }
}

/// A `DELTA_BYTE_ARRAY` page has its levels, the lengths of its prefixes, those of its suffixes, and then the
/// suffixes. Each list of lengths has a count of its own, and this gives `None` if one is too high.
fn skip_to_suffixes(page: &Page, level_kinds: usize) -> Option<&[u8]> {
    let max_count = page.num_values() as usize;
    let mut rest: &[u8] = page.buffer();
    for _ in 0..level_kinds {
        rest = skip_levels(rest)?;
    }
    let after_prefix_lengths = skip_deltas(rest, max_count)?;
    skip_deltas(after_prefix_lengths, max_count)
}

/// Levels start with their size, in four bytes.
fn skip_levels(bytes: &[u8]) -> Option<&[u8]> {
    let (size, rest) = bytes.split_first_chunk()?;
    rest.get(u32::from_le_bytes(*size) as usize..)
}

/// Skips `DELTA_BINARY_PACKED` numbers, unless there are more than `max_count`.
///
/// A header holds the first number, and blocks hold the differences to the others. A block has its least difference,
/// the width in bits of each of its miniblocks, and those miniblocks that are in use. Postcard happens to read the
/// same variable-length integers as Parquet writes.
fn skip_deltas(bytes: &[u8], max_count: usize) -> Option<&[u8]> {
    let (header, mut rest) = postcard::take_from_bytes::<(u32, u32, usize, i64)>(bytes).ok()?;
    let (values_per_block, miniblocks_per_block, count, _first_value) = header;
    let values_per_miniblock = values_per_block.checked_div(miniblocks_per_block)? as usize;
    if values_per_miniblock == 0 || count > max_count {
        return None;
    }
    let mut values_left = count.saturating_sub(1);
    while values_left > 0 {
        let (_least_difference, block) = postcard::take_from_bytes::<i64>(rest).ok()?;
        let (bit_widths, miniblocks) = block.split_at_checked(miniblocks_per_block as usize)?;
        let widths_in_use = bit_widths.iter().take(values_left.div_ceil(values_per_miniblock));
        let packed_bytes: usize = widths_in_use.map(|&width| usize::from(width) * values_per_miniblock / 8).sum();
        rest = miniblocks.get(packed_bytes..)?;
        values_left = values_left.saturating_sub(values_per_miniblock * bit_widths.len());
    }
    Some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(bytes: &[u8], num_values: u32, encoding: Encoding) -> Page {
        let def_level_encoding = Encoding::RLE;
        let rep_level_encoding = Encoding::RLE;
        let buf = bytes.to_vec().into();
        Page::DataPage { buf, num_values, encoding, def_level_encoding, rep_level_encoding, statistics: None }
    }

    /// Encodes `count` zeros, in one block of one miniblock.
    fn zeros(count: u32) -> Vec<u8> {
        postcard::to_stdvec(&(1u32 << 31, 1u8, count, [0u8; 3])).unwrap()
    }

    #[test]
    fn a_page_cannot_claim_more_values_than_it_has_or_than_the_limit() {
        for (prefixes, suffixes, expected) in [(3, 3, true), (1 << 30, 3, false), (3, 1 << 30, false)] {
            let bytes = [vec![2, 0, 0, 0, 6, 1], zeros(prefixes), zeros(suffixes)].concat();
            assert_eq!(are_likely(&page(&bytes, 3, Encoding::DELTA_BYTE_ARRAY), 1), expected);
        }
        assert!(!are_likely(&page(&zeros(1 << 30), 3, Encoding::DELTA_LENGTH_BYTE_ARRAY), 0));
        assert!(!are_likely(&page(&[], MAX_VALUES + 1, Encoding::RLE_DICTIONARY), 0));
    }
}
