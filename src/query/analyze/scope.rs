//! The symbols that an analysis of every symbol works on.

use crate::base::error::{Error, Result};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{Row, SymbolRow};

const MAX_SYMBOLS: usize = 500_000;

/// Sorted by id.
pub fn symbols_under(index: &Index, prefix: &str) -> Result<Vec<SymbolRow>> {
    let shards = index.manifest.shards(SymbolRow::TABLE).iter();
    let near = shards.filter(|shard| Keys::Prefix(prefix).may_lie_between(shard.min.as_bytes(), shard.max.as_bytes()));
    if near.map(|shard| shard.rows).sum::<usize>() > MAX_SYMBOLS {
        return Err(Error::new(format!("this analysis takes up to {MAX_SYMBOLS} symbols at a time"))
            .hint("name a folder as `path`"));
    }
    index.rows(Keys::Prefix(prefix))
}
