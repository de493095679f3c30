//! Reads the symbols for an analysis that needs all of them at once.
//!
//! Invariant: a request that is too large for RAM is refused from the manifest's counts, before any shard is read.

use crate::base::error::{Error, Result};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{Row, SymbolRow};

const MAX_SYMBOLS: usize = 500_000;

/// The symbols under `prefix`, which is empty or a folder with its `/`. They are sorted by id.
pub fn symbols_under(index: &Index, prefix: &str) -> Result<Vec<SymbolRow>> {
    let keys = Keys::Prefix(prefix);
    let shards = index.manifest.shards(SymbolRow::TABLE);
    let needed_shards = shards.iter().filter(|shard| keys.may_lie_between(shard.min.as_bytes(), shard.max.as_bytes()));
    let row_count: usize = needed_shards.map(|shard| shard.rows).sum();
    if row_count > MAX_SYMBOLS {
        return Err(Error::usage(format!("this analysis takes up to {MAX_SYMBOLS} symbols at a time"))
            .hint("name a folder as `path`"));
    }
    index.rows(keys)
}
