//! The BLAKE3 hashes that name shards, models and indexes.
//!
//! Invariant: a value of these types is always 64 lower-case hex digits. So it is safe as a file name, even when it
//! comes from a manifest that a stranger wrote.

use std::str::FromStr;

use super::reads_as_text;

/// The hash of a file's bytes.
#[derive(Clone)]
pub struct ContentHash(String);

/// The hash of a manifest, which names an index or one of its layers.
#[derive(Clone)]
pub struct IndexId(ContentHash);

reads_as_text!(ContentHash);
reads_as_text!(IndexId);

impl ContentHash {
    pub fn of(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether these are the bytes that the hash names.
    pub fn matches(&self, bytes: &[u8]) -> bool {
        // A fuzzer cannot guess hashes, and should reach the code that lies behind them.
        cfg!(fuzzing) || blake3::hash(bytes).to_hex().as_str() == self.0
    }
}

impl From<blake3::Hash> for ContentHash {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.to_hex().to_string())
    }
}

impl FromStr for ContentHash {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() == 2 * blake3::OUT_LEN && is_hex(text) {
            Ok(Self(text.to_owned()))
        } else {
            Err("it names a file that cannot exist, since a hash has 64 hex digits")
        }
    }
}

impl IndexId {
    pub fn of_manifest(bytes: &[u8]) -> Self {
        Self(ContentHash::of(bytes))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// Whether these are the bytes of the manifest that the id names.
    pub fn matches(&self, manifest: &[u8]) -> bool {
        self.0.matches(manifest)
    }
}

impl FromStr for IndexId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

/// Whether `text` has only lower-case hex digits.
pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
