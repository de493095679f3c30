//! A bit set that tells which texts a block of files cannot hold. A *gram* is a run of three or four bytes, or of seven
//! with an underscore in the middle. Each gram of the block sets one bit.
//!
//! Invariant: [`may_hold`] is true for every text that the block has, in any letter case that [`fold`] evens out.

use xxhash_rust::xxh3::xxh3_64;

/// With more bits, a search reads more of them than it saves in reading text.
const TEXT_BYTES_PER_BYTE: usize = 16;
const MIN_BYTES: usize = 32;
/// A shorter text has no gram, so any block may hold it.
pub const MIN_GRAM_BYTES: usize = 3;
/// The Kelvin sign and the long s. Without regard to case they are `k` and `s`, as no other letters beyond ASCII are.
pub const ASCII_TWINS: [char; 2] = ['\u{212a}', '\u{17f}'];

const CASE_BIT: u8 = 0x20;
/// It is 2³² divided by the golden ratio, which spreads similar grams far apart.
const MULTIPLIER: u32 = 0x9e37_79b1;

/// Gives both cases of an ASCII letter the same value. Some other bytes fall together too, which does no harm.
pub fn fold(byte: u8) -> u8 {
    byte | CASE_BIT
}

/// The bit set of a block of texts.
pub fn bits_of(texts: &[&str]) -> Vec<u8> {
    // A pattern's `k` or `s` may match a twin, whose bytes are others. No bits at all rule nothing out.
    if texts.iter().any(|text| !text.is_ascii() && ASCII_TWINS.iter().any(|&twin| text.contains(twin))) {
        return Vec::new();
    }
    let text_bytes: usize = texts.iter().map(|text| text.len()).sum();
    let mut bits = vec![0; MIN_BYTES.max(text_bytes / TEXT_BYTES_PER_BYTE)];
    let length = bits.len();
    for text in texts {
        for_each_gram(text.as_bytes(), |gram| {
            let (position, mask) = place_of(gram, length);
            bits[position] |= mask;
        });
    }
    bits
}

/// Whether the block that `bits` were made of may hold `text`.
pub fn may_hold(bits: &[u8], text: &[u8]) -> bool {
    let mut has_all = true;
    if !bits.is_empty() {
        for_each_gram(text, |gram| {
            let (position, mask) = place_of(gram, bits.len());
            has_all = has_all && bits[position] & mask != 0;
        });
    }
    has_all
}

/// A short gram is its folded bytes as a number, with the first one highest.
fn for_each_gram(text: &[u8], mut visit: impl FnMut(u32)) {
    let mut last_eight = 0u64;
    for (position, &byte) in text.iter().enumerate() {
        last_eight = last_eight << 8 | u64::from(fold(byte));
        if position >= MIN_GRAM_BYTES - 1 {
            visit(last_eight as u32 & 0x00ff_ffff);
        }
        if position >= MIN_GRAM_BYTES {
            visit(last_eight as u32);
        }
        // A name such as `set_device_state` is made of common words, and only where they join is it rare.
        let [_, joint @ ..] = last_eight.to_be_bytes();
        if position >= joint.len() - 1 && joint[joint.len() / 2] == fold(b'_') {
            let hash = xxh3_64(&joint);
            // Such grams are few, so each can afford two bits.
            visit(hash as u32);
            visit((hash >> 32) as u32);
        }
    }
}

/// The byte, and the bit in it, that stand for a gram in a set of `length` bytes.
fn place_of(gram: u32, length: usize) -> (usize, u8) {
    let bit = (u64::from(gram.wrapping_mul(MULTIPLIER)) * (length as u64 * 8)) >> 32;
    (bit as usize / 8, 1 << (bit % 8))
}
