//! Gathers the shards of the index being built, whether they are new or kept from the cache.
//!
//! Invariant: threads add shards in any order, and each table is sorted at the end, so that order never reaches the
//! manifest.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use xxhash_rust::xxh3::xxh3_128;

use super::cache::Cache;
use crate::base::error::Result;
use crate::store::Writer;
use crate::store::manifest::ShardEntry;
use crate::store::tables::{Row, each_table, is_always_written};

/// How many hex digits of a digest the manifest keeps.
const INPUTS_DIGITS: usize = 24;
/// UTF-8 never holds this byte.
const END_OF_TEXT: u8 = 0xFF;

/// Makes the digest of what a shard is made from.
#[derive(Default)]
pub struct Inputs(Vec<u8>);

impl Inputs {
    pub fn text(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
        self.0.push(END_OF_TEXT);
    }

    pub fn number(&mut self, number: u64) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    pub fn finish(&self) -> String {
        blake3::hash(&self.0).to_hex()[..INPUTS_DIGITS].to_owned()
    }
}

/// Like [`Inputs`], for pairs of numbers that come in any order. It sums their hashes.
#[derive(Default)]
pub struct UnorderedInputs(u128);

impl UnorderedInputs {
    pub fn add(&mut self, first: u64, second: u64) {
        let hash = xxh3_128([first.to_le_bytes(), second.to_le_bytes()].as_flattened());
        self.0 = self.0.wrapping_add(hash);
    }

    pub fn finish(&self) -> String {
        format!("{:032x}", self.0)[..INPUTS_DIGITS].to_owned()
    }
}

/// A shard of the earlier index that the new one lists too.
pub struct KeptShard<'c> {
    pub table: &'static str,
    pub entry: &'c ShardEntry,
}

type Tables = BTreeMap<String, Vec<ShardEntry>>;

pub struct Shards<'a> {
    writer: &'a Writer<'a>,
    cache: &'a Cache,
    tables: Mutex<Tables>,
}

impl<'a> Shards<'a> {
    pub fn new(writer: &'a Writer<'a>, cache: &'a Cache) -> Self {
        Self { writer, cache, tables: Mutex::default() }
    }

    /// A copy with the shards so far, which goes on by itself.
    pub fn fork(&self) -> Self {
        Self { writer: self.writer, cache: self.cache, tables: Mutex::new(self.tables().clone()) }
    }

    /// The caller has checked that their files are intact.
    pub fn keep_all(&self, kept: &[KeptShard]) {
        for shard in kept {
            self.add(shard.table, shard.entry.clone());
        }
    }

    /// Adds the shard for these inputs. `make_rows` is called only if the cache does not have it.
    pub fn put<R: Row>(&self, inputs: &str, make_rows: impl FnOnce() -> Vec<R>) -> Result<()> {
        if let Some(entry) = self.cache.intact_shard(R::TABLE, inputs) {
            self.add(R::TABLE, entry.clone());
            return Ok(());
        }
        self.write(make_rows(), inputs)
    }

    /// Adds a shard without asking the cache, for rows that are quicker to encode than to digest.
    pub fn put_anew<R: Row>(&self, rows: Vec<R>) -> Result<()> {
        self.write(rows, "")
    }

    /// Gives the shards of each table, as the manifest lists them.
    pub fn finish(self) -> Result<Tables> {
        for written in each_table!(write_if_missing(&self)) {
            written?;
        }
        let mut tables = self.tables.into_inner().expect("no holder panics");
        for shards in tables.values_mut() {
            shards.sort_by(|a, b| (&a.min, &a.max, &a.inputs).cmp(&(&b.min, &b.max, &b.inputs)));
        }
        Ok(tables)
    }

    /// No rows make no shard.
    fn write<R: Row>(&self, rows: Vec<R>, inputs: &str) -> Result<()> {
        if !rows.is_empty() {
            self.add(R::TABLE, self.writer.put_shard(rows, inputs)?);
        }
        Ok(())
    }

    fn add(&self, table: &str, entry: ShardEntry) {
        self.tables().entry(table.into()).or_default().push(entry);
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().expect("no holder panics")
    }
}

/// A table without rows still has a file, from which other programs learn its columns.
fn write_if_missing<R: Row>(shards: &Shards) -> Result<()> {
    let has_shard = shards.tables().contains_key(R::TABLE);
    if !has_shard && is_always_written(R::TABLE) {
        shards.add(R::TABLE, shards.writer.put_shard::<R>(Vec::new(), "")?);
    }
    Ok(())
}
