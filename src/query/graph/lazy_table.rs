//! Reads a table shard by shard, as a query first asks for a key in each.
//!
//! Invariant: a decoded shard is kept for as long as the table, so values can borrow from its rows. [`MAX_ROWS`] bounds
//! the memory that this takes. The shards of a table that is not too large also stay with the index, for all queries.

use std::cell::{Cell, OnceCell};
use std::sync::{Arc, Mutex};

use crate::base::error::{Error, Result};
use crate::base::stop;
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::manifest::ShardEntry;
use crate::store::tables::Row;

/// A query may read this many rows of each table. A row takes about 250 bytes.
const MAX_ROWS: usize = 1_000_000;
/// A table with more rows than this is decoded again for each query, so that an idle server does not hold it.
const MAX_SHARED_ROWS: usize = 400_000;

pub struct LazyTable<'i, R> {
    index: &'i Index,
    shards: Vec<LazyShard<'i, R>>,
    rows_read: Cell<usize>,
}

struct LazyShard<'i, R> {
    /// Its place among the shards of the table.
    position: usize,
    entry: &'i ShardEntry,
    rows: OnceCell<Arc<Vec<R>>>,
}

/// For each shard of a table, its rows once any query has decoded them.
struct SharedShards<R>(Vec<Mutex<Option<Arc<Vec<R>>>>>);

impl<R> LazyShard<'_, R> {
    fn may_hold(&self, keys: Keys) -> bool {
        keys.may_lie_between(self.entry.min.as_bytes(), self.entry.max.as_bytes())
    }
}

impl<'i, R: Row + Sync + 'static> LazyTable<'i, R> {
    pub fn new(index: &'i Index) -> Self {
        let entries = index.manifest.shards(R::TABLE).iter().enumerate();
        let shards = entries.map(|(position, entry)| LazyShard { position, entry, rows: OnceCell::new() }).collect();
        Self { index, shards, rows_read: Cell::new(0) }
    }

    pub fn with_key(&self, key: &str) -> Result<&[R]> {
        for shard in &self.shards {
            if !shard.may_hold(Keys::Exact(key)) {
                continue;
            }
            // The rows of one key are all in one shard, so the first that has any ends the search.
            let rows = run_of(self.rows_of(shard)?, key);
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        Ok(&[])
    }

    /// The rows whose keys start with `prefix`. They come a shard at a time, so a caller that stops early has read few.
    pub fn with_prefix(&self, prefix: &str) -> impl Iterator<Item = Result<&[R]>> {
        let shards = self.shards.iter().filter(move |shard| shard.may_hold(Keys::Prefix(prefix)));
        shards.map(move |shard| Ok(run_with_prefix(self.rows_of(shard)?, prefix)))
    }

    fn rows_of<'s>(&self, shard: &'s LazyShard<'i, R>) -> Result<&'s [R]> {
        if let Some(rows) = shard.rows.get() {
            return Ok(rows);
        }
        self.rows_read.set(self.rows_read.get() + shard.entry.rows);
        if self.rows_read.get() > MAX_ROWS {
            return Err(Error::usage(format!("the query reads over {MAX_ROWS} rows of `{}`", R::TABLE)).hint(
                "start from a node with a given name or file_path, or query the shards with DuckDB (`sdl tables`)",
            ));
        }
        let rows = self.decode(shard)?;
        Ok(shard.rows.get_or_init(|| rows).as_slice())
    }

    fn decode(&self, shard: &LazyShard<'i, R>) -> Result<Arc<Vec<R>>> {
        stop::check()?;
        let rows_of_table: usize = self.shards.iter().map(|shard| shard.entry.rows).sum();
        if rows_of_table > MAX_SHARED_ROWS {
            return Ok(Arc::new(self.index.store.read(shard.entry)?));
        }
        let none_decoded = || Ok(SharedShards::<R>(self.shards.iter().map(|_| Mutex::default()).collect()));
        let shared = self.index.kept("", none_decoded)?;
        let mut decoded = shared.0[shard.position].lock().expect("no holder panics");
        if let Some(rows) = &*decoded {
            return Ok(rows.clone());
        }
        Ok(decoded.insert(Arc::new(self.index.store.read(shard.entry)?)).clone())
    }
}

fn run_with_prefix<'r, R: Row>(sorted_rows: &'r [R], prefix: &str) -> &'r [R] {
    let start = sorted_rows.partition_point(|row| row.key() < prefix);
    let rest = &sorted_rows[start..];
    let length = rest.partition_point(|row| row.key().starts_with(prefix));
    &rest[..length]
}
