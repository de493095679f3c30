//! Stands in for a long task's text in a handle, by naming what the text was found to be about in a few bytes each.
//!
//! Invariant: a pin is made of hashes of a symbol's path and id, so it finds the symbol in any index that has it.

use xxhash_rust::xxh3::xxh3_64;

use crate::base::error::Result;
use crate::query::walk::slice::Seed;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, SymbolRow};

/// Two bytes for the path, three for the id, and one for the score.
pub type Pin = [u8; 6];

/// A pin keeps a score to this many steps below 1.
const SCORE_STEPS: f64 = 250.0;

pub fn pin(seed: &Seed) -> Pin {
    let [path_0, path_1] = hash(seed.id.path());
    let [id_0, id_1, id_2] = hash(&seed.id);
    [path_0, path_1, id_0, id_1, id_2, (seed.score * SCORE_STEPS).round() as u8]
}

pub fn score(&[.., steps]: &Pin) -> f64 {
    f64::from(steps) / SCORE_STEPS
}

/// The seeds of those pins whose symbols the index has.
pub fn seeds(index: &Index, pins: &[Pin]) -> Result<Vec<Seed>> {
    let is_pinned = |path: &str| pins.iter().any(|pin| pin.starts_with(&hash::<2>(path)));
    let files = index.rows::<FileRow>(Keys::Where(&is_pinned))?;
    let symbols = index.rows_in_files::<SymbolRow>(files.iter().map(|file| file.path.as_str()))?;

    let mut seeds = Vec::new();
    for pin @ &[path_0, path_1, id_0, id_1, id_2, _] in pins {
        let is_meant =
            |symbol: &&SymbolRow| hash(&symbol.id) == [id_0, id_1, id_2] && hash(&symbol.path) == [path_0, path_1];
        if let Some(symbol) = symbols.iter().find(is_meant) {
            seeds.push(Seed::new(symbol.id.clone(), score(pin)));
        }
    }
    Ok(seeds)
}

fn hash<const BYTES: usize>(text: &str) -> [u8; BYTES] {
    let bytes = xxh3_64(text.as_bytes()).to_le_bytes();
    std::array::from_fn(|position| bytes[position])
}
