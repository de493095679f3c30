//! The shards that an index has open.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::ids::ContentHash;
use crate::store::manifest::ShardEntry;
use crate::store::tables::Row;
use crate::store::{Shard, Stamp, Store};

/// A parsed footer takes tens of kilobytes, and parsing it again takes far less than checking its file did.
const MAX_PARSED: usize = 512;

/// A table and a hash.
type Key = (&'static str, ContentHash);

#[derive(Default)]
pub struct Mapped(Mutex<Open>);

#[derive(Default)]
struct Open {
    checked: FxHashMap<Key, (Bytes, Option<Stamp>)>,
    parsed: FxHashMap<Key, Arc<Shard>>,
}

impl Mapped {
    /// A file that was written to since it was mapped is checked again: reading past its new end would crash.
    pub fn shard<R: Row>(&self, store: &Store, entry: &ShardEntry) -> Result<Arc<Shard>> {
        let lock = || self.0.lock().expect("no holder panics");
        let (key, stamp) = ((R::TABLE, entry.hash.clone()), store.stamp(R::TABLE, entry));
        let mut open = lock();
        let known = open.checked.get(&key).filter(|(_, then)| stamp.is_none() || *then == stamp).cloned();
        match (&known, open.parsed.get(&key)) {
            (Some(_), Some(shard)) => return Ok(shard.clone()),
            (Some(_), None) => {}
            (None, _) => _ = (open.checked.remove(&key), open.parsed.remove(&key)),
        }
        drop(open);
        let checked = known.map_or_else(|| store.map(R::TABLE, entry).map(|bytes| (bytes, stamp)), Ok)?;
        let shard = Shard::open::<R>(checked.0.clone(), entry.rows);
        let shard = Arc::new(shard.map_err(|cause| store.damaged_shard(R::TABLE, &entry.hash, cause))?);
        let mut open = lock();
        if open.parsed.len() >= MAX_PARSED {
            open.parsed.clear();
        }
        open.parsed.insert(key.clone(), shard.clone());
        open.checked.insert(key, checked);
        Ok(shard)
    }
}
