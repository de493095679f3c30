//! Gathers the shards of the index being built, whether they are new or kept.

use std::collections::BTreeMap;
use std::sync::Mutex;

use xxhash_rust::xxh3::xxh3_128;

use super::cache::Cache;
use crate::base::error::Result;
use crate::store::Writer;
use crate::store::manifest::ShardEntry;
use crate::store::tables::{Row, each_table, is_always_written};

const INPUTS_DIGITS: usize = 24;

/// A digest of what a shard is made from.
#[derive(Default)]
pub struct Inputs(Vec<u8>);

impl Inputs {
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        // UTF-8 never holds this byte.
        self.0.push(0xFF);
        self
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend_from_slice(&number.to_le_bytes());
        self
    }

    pub fn finish(&self) -> String {
        blake3::hash(&self.0).to_hex()[..INPUTS_DIGITS].to_owned()
    }
}

/// Like [`Inputs`], for a set of pairs in any order.
#[derive(Default)]
pub struct Tally(u128);

impl Tally {
    pub fn add(&mut self, first: u64, second: u64) {
        self.0 = self.0.wrapping_add(xxh3_128([first.to_le_bytes(), second.to_le_bytes()].as_flattened()));
    }

    pub fn finish(&self) -> String {
        format!("{:032x}", self.0)[..INPUTS_DIGITS].to_owned()
    }
}

pub struct Shards<'a> {
    writer: &'a Writer<'a>,
    cache: &'a Cache,
    tables: Mutex<BTreeMap<String, Vec<ShardEntry>>>,
}

impl<'a> Shards<'a> {
    pub fn new(writer: &'a Writer<'a>, cache: &'a Cache) -> Self {
        Self { writer, cache, tables: Mutex::default() }
    }

    pub fn keep(&self, table: &str, entry: ShardEntry) {
        self.tables.lock().expect("no holder panics").entry(table.into()).or_default().push(entry);
    }

    /// `rows` is called only if the cache has no shard from these inputs. No rows make no shard.
    pub fn put<R: Row>(&self, inputs: &str, rows: impl FnOnce() -> Vec<R>) -> Result<()> {
        let entry = match self.cache.shard(R::TABLE, inputs) {
            Some(entry) => entry.clone(),
            None => match rows() {
                rows if rows.is_empty() => return Ok(()),
                rows => self.writer.put_shard(rows, inputs)?,
            },
        };
        self.keep(R::TABLE, entry);
        Ok(())
    }

    /// For rows that are quicker to encode than to digest.
    pub fn put_anew<R: Row>(&self, rows: Vec<R>) -> Result<()> {
        if !rows.is_empty() {
            self.keep(R::TABLE, self.writer.put_shard(rows, "")?);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<BTreeMap<String, Vec<ShardEntry>>> {
        /// A table without rows still has a file, from which other programs learn its columns.
        fn ensure<R: Row>(shards: &Shards) -> Result<()> {
            let exists = shards.tables.lock().expect("no holder panics").contains_key(R::TABLE);
            if !exists && is_always_written(R::TABLE) {
                shards.keep(R::TABLE, shards.writer.put_shard::<R>(Vec::new(), "")?);
            }
            Ok(())
        }
        each_table!(ensure(&self)).into_iter().collect::<Result<()>>()?;
        let mut tables = self.tables.into_inner().expect("no holder panics");
        for shards in tables.values_mut() {
            shards.sort_by(|a, b| (&a.min, &a.max, &a.inputs).cmp(&(&b.min, &b.max, &b.inputs)));
        }
        Ok(tables)
    }
}
