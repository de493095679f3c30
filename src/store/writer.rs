//! Adds an index to a store.
//!
//! Invariant: a manifest names only shards that are already durable, and a ref only a durable
//! manifest. A crash can leave stray files, but never an index with a hole in it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, RwLock};
use std::time::SystemTime;

use super::durable::{self, Batch, folder_of, unwritable};
use super::manifest::{Manifest, ShardEntry};
use super::tables::{Row, TABLES, is_always_written};
use super::{Ref, Store, encode, layout};
use crate::base::error::{Error, Result};
use crate::base::ids::{ContentHash, IndexId};

pub struct Writer<'a> {
    pub(super) store: &'a Store,
    pub zstd_level: i32,
    bytes_written: AtomicU64,
    /// The shards that are not yet durable.
    pending: RwLock<Option<Batch>>,
    /// They wait for the shards, and are then written together, so that a build waits for the disk only three times.
    manifests: Mutex<Vec<(PathBuf, Vec<u8>)>>,
    /// Folders with entries that may not be durable: new ones, and files that another build left or is just writing.
    unsynced: Mutex<BTreeSet<PathBuf>>,
    /// Shared with other builds. Whatever deletes shards must hold it alone.
    _lock: File,
}

impl Store {
    /// Makes it if there is none.
    pub(super) fn lock_file(&self) -> io::Result<File> {
        File::options().create(true).append(true).read(true).open(self.root.join(layout::LOCK))
    }
}

impl<'a> Writer<'a> {
    pub fn open(store: &'a Store, zstd_level: i32) -> Result<Self> {
        let root = &store.root;
        let prepare = || {
            fs::create_dir_all(root)?;
            // A folder that holds other things is not ours to hide from git. A crash can leave the file empty.
            let ignore = root.join(".gitignore");
            if fs::read_dir(root)?.flatten().all(|file| file.path() == ignore)
                && fs::read(&ignore).unwrap_or_default().is_empty()
            {
                fs::write(ignore, "*\n")?;
            }
            let tables = TABLES
                .iter()
                .filter(|table| is_always_written(table))
                .map(|table| root.join(layout::SHARDS).join(table));
            tables
                .chain([layout::MANIFESTS, layout::COMMITS].map(|name| root.join(name)))
                .try_for_each(fs::create_dir_all)?;
            let lock = store.lock_file()?;
            lock.lock_shared().map(|()| lock)
        };
        let lock = prepare().map_err(|cause| unwritable(root, cause))?;
        let is_new = !root.join(layout::LATEST).exists();
        let outer = [root.clone(), root.join(layout::SHARDS), root.join(layout::REFS)];
        let unsynced = Mutex::new(outer.into_iter().filter(|_| is_new).collect());
        Ok(Self {
            store,
            zstd_level,
            bytes_written: 0.into(),
            pending: RwLock::default(),
            manifests: Mutex::default(),
            unsynced,
            _lock: lock,
        })
    }

    pub fn bytes_written(&self) -> u64 {
        self.bytes_written.load(Ordering::Relaxed)
    }

    /// Rows with equal keys keep their order.
    pub fn put_shard<R: Row>(&self, mut rows: Vec<R>, inputs: &str) -> Result<ShardEntry> {
        rows.sort_by(|a, b| a.key().cmp(b.key()));
        let bytes = encode::encode(&rows, self.zstd_level)
            .map_err(|cause| Error::new(format!("cannot encode table {}: {cause}", R::TABLE)))?;
        let hash = ContentHash::of(&bytes);
        self.put_shard_bytes(R::TABLE, &hash, &bytes)?;
        let key = |row: Option<&R>| row.map_or("", Row::key).to_owned();
        Ok(ShardEntry {
            hash,
            bytes: bytes.len() as u64,
            rows: rows.len(),
            min: key(rows.first()),
            max: key(rows.last()),
            inputs: inputs.to_owned(),
        })
    }

    /// Whether the store has this shard already.
    #[cfg(feature = "remote")]
    pub(super) fn has_shard(&self, table: &str, entry: &ShardEntry) -> bool {
        self.store.is_intact(table, entry).then(|| self.rely_on(&self.store.shard_path(table, &entry.hash))).is_some()
    }

    pub(super) fn put_shard_bytes(&self, table: &str, hash: &ContentHash, bytes: &[u8]) -> Result<()> {
        let path = self.store.shard_path(table, hash);
        if self.holds(&path, bytes) {
            return Ok(());
        }
        // This includes a later version's tables, in its layers.
        if !is_always_written(table) {
            fs::create_dir_all(folder_of(&path)).map_err(|cause| unwritable(&path, cause))?;
            self.rely_on(folder_of(&path));
        }
        self.bytes_written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        loop {
            if let Some(batch) = &*self.pending.read().expect("no holder panics") {
                return batch.add(&path, bytes);
            }
            self.pending.write().expect("no holder panics").get_or_insert_with(Batch::start);
        }
    }

    /// Returns the index id and the manifest's size.
    pub fn put_manifest(&self, manifest: &Manifest) -> (IndexId, u64) {
        let mut bytes = serde_json::to_vec(manifest).expect("a manifest is plain data");
        bytes.push(b'\n');
        (self.put_manifest_bytes(&bytes), bytes.len() as u64)
    }

    pub(super) fn put_manifest_bytes(&self, bytes: &[u8]) -> IndexId {
        let id = IndexId::of_manifest(bytes);
        let path = self.store.root.join(layout::manifest(&id));
        if !self.holds(&path, bytes) {
            self.manifests.lock().expect("no holder panics").push((path, bytes.to_vec()));
            self.bytes_written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        }
        id
    }

    pub fn put_ref(&self, new: &Ref, make_latest: bool) -> Result<()> {
        self.sync()?;
        let bytes = new.to_bytes();
        // `gc` goes by the date.
        let touch = |path: &Path| File::options().append(true).open(path)?.set_modified(SystemTime::now());
        let paths = new.names(make_latest).map(|name| self.store.root.join(name));
        let stale = paths.filter(|path| !self.holds(path, &bytes) || touch(path).is_err());
        durable::write_all(&stale.map(|path| (path, bytes.clone())).collect::<Vec<_>>())
    }

    /// Makes everything so far durable, and so readable.
    pub fn sync(&self) -> Result<()> {
        let mut folders = std::mem::take(&mut *self.unsynced.lock().expect("no holder panics"));
        let batch = self.pending.write().expect("no holder panics").take();
        folders.extend(batch.map(Batch::finish).transpose()?.into_iter().flatten());
        durable::sync_folders(&folders)?;
        durable::write_all(&std::mem::take(&mut *self.manifests.lock().expect("no holder panics")))
    }

    /// Comparing bytes, not names, is what heals a damaged file.
    fn holds(&self, path: &Path, bytes: &[u8]) -> bool {
        let mut existing = Vec::new();
        let read = File::open(path).and_then(|file| file.take(bytes.len() as u64 + 1).read_to_end(&mut existing));
        let is_there = read.is_ok() && existing == bytes;
        if is_there {
            self.rely_on(path);
        }
        is_there
    }

    fn rely_on(&self, path: &Path) {
        self.unsynced.lock().expect("no holder panics").insert(folder_of(path).to_owned());
    }
}

impl Drop for Writer<'_> {
    /// After a failure, this leaves no temporary files.
    fn drop(&mut self) {
        _ = self.pending.get_mut().ok().and_then(Option::take).map(Batch::finish);
    }
}
