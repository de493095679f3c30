//! Keeps the shards that an index has open, so that each is mapped and checked only once.
//!
//! Invariant: a file that was written to since it was mapped is mapped and checked again before it is used, because
//! reading past its new end would crash.

use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::ids::ContentHash;
use crate::store::manifest::ShardEntry;
use crate::store::tables::Row;
use crate::store::{Shard, Stamp, Store};

/// A parsed footer takes tens of kilobytes, and parsing it again takes far less than checking its file did.
const MAX_PARSED: usize = 512;

#[derive(Default)]
pub struct Mapped(Mutex<OpenShards>);

#[derive(Default)]
struct OpenShards {
    checked: FxHashMap<ShardName, CheckedFile>,
    /// Those of `checked` whose footers are parsed.
    parsed: FxHashMap<ShardName, Arc<Shard>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct ShardName {
    table: &'static str,
    hash: ContentHash,
}

/// A mapping whose bytes matched their hash.
#[derive(Clone)]
struct CheckedFile {
    bytes: Bytes,
    stamp_when_mapped: Option<Stamp>,
}

/// How far a shard is open already.
enum Known {
    Parsed(Arc<Shard>),
    Checked(CheckedFile),
    Nothing,
}

impl Mapped {
    /// Checking and parsing happen outside the lock, so that threads open their shards side by side.
    pub fn shard<R: Row>(&self, store: &Store, entry: &ShardEntry) -> Result<Arc<Shard>> {
        let name = ShardName { table: R::TABLE, hash: entry.hash.clone() };
        let stamp = store.stamp(R::TABLE, entry);
        let known = self.lock().look_up(&name, stamp);
        let file = match known {
            Known::Parsed(shard) => return Ok(shard),
            Known::Checked(file) => file,
            Known::Nothing => CheckedFile { bytes: store.map(R::TABLE, entry)?, stamp_when_mapped: stamp },
        };
        let shard = Shard::open::<R>(file.bytes.clone(), entry.rows)
            .map_err(|cause| store.damaged_shard(R::TABLE, &entry.hash, cause))?;
        let shard = Arc::new(shard);
        self.lock().remember(name, file, Arc::clone(&shard));
        Ok(shard)
    }

    fn lock(&self) -> MutexGuard<'_, OpenShards> {
        self.0.lock().expect("no holder panics")
    }
}

impl OpenShards {
    /// Forgets the shard if its file has another `stamp` than when it was mapped.
    fn look_up(&mut self, name: &ShardName, stamp: Option<Stamp>) -> Known {
        let Some(file) = self.checked.get(name) else { return Known::Nothing };
        // A deleted file has no stamp, and its mapping stays good.
        if stamp.is_some() && stamp != file.stamp_when_mapped {
            self.checked.remove(name);
            self.parsed.remove(name);
            return Known::Nothing;
        }
        match self.parsed.get(name) {
            Some(shard) => Known::Parsed(Arc::clone(shard)),
            None => Known::Checked(file.clone()),
        }
    }

    fn remember(&mut self, name: ShardName, file: CheckedFile, shard: Arc<Shard>) {
        if self.parsed.len() >= MAX_PARSED {
            self.parsed.clear();
        }
        self.parsed.insert(name.clone(), shard);
        self.checked.insert(name, file);
    }
}
