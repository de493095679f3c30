//! A table whose shards are decoded when a key in them is first asked for, and then kept.

use std::cell::{Cell, OnceCell};

use crate::base::error::{Error, Result};
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::manifest::ShardEntry;
use crate::store::tables::Row;

/// For each table. A row takes about 250 bytes.
const MAX_ROWS: usize = 1_000_000;

pub struct Loaded<'i, R> {
    index: &'i Index,
    shards: Vec<(&'i ShardEntry, OnceCell<Vec<R>>)>,
    rows: Cell<usize>,
}

impl<'i, R: Row> Loaded<'i, R> {
    pub fn new(index: &'i Index) -> Self {
        let shards = index.manifest.shards(R::TABLE).iter().map(|entry| (entry, OnceCell::new())).collect();
        Self { index, shards, rows: Cell::new(0) }
    }

    fn shards(&self, keys: Keys) -> impl Iterator<Item = Result<&[R]>> {
        let near = self
            .shards
            .iter()
            .filter(move |(entry, _)| keys.may_lie_between(entry.min.as_bytes(), entry.max.as_bytes()));
        near.map(|(entry, rows)| {
            if let Some(rows) = rows.get() {
                return Ok(&rows[..]);
            }
            self.rows.set(self.rows.get() + entry.rows);
            if self.rows.get() > MAX_ROWS {
                return Err(Error::new(format!("the query reads over {MAX_ROWS} rows of `{}`", R::TABLE)).hint(
                    "start from a node with a given name or file_path, or query the shards with DuckDB (`sdl tables`)",
                ));
            }
            let read = self.index.store.read(entry)?;
            Ok(&rows.get_or_init(|| read)[..])
        })
    }

    /// The rows of one key are in one shard.
    pub fn of(&self, key: &str) -> Result<&[R]> {
        let mut runs = self.shards(Keys::Exact(key)).map(|rows| Ok(run_of(rows?, key)));
        runs.find(|run| !matches!(run, Ok([]))).unwrap_or(Ok(&[]))
    }

    /// A shard at a time, so that a caller who stops early has read few.
    pub fn starting(&self, prefix: &str) -> impl Iterator<Item = Result<&[R]>> {
        self.shards(Keys::Prefix(prefix)).map(move |rows| {
            let rest = rows.map(|rows| &rows[rows.partition_point(|row| row.key() < prefix)..])?;
            Ok(&rest[..rest.partition_point(|row| row.key().starts_with(prefix))])
        })
    }
}
