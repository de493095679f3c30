//! Adds an index to a store.
//!
//! Invariant: a manifest names only shards that are already durable, and a ref only a durable manifest. A crash can
//! leave stray files, but never an index with a hole in it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::mem;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, RwLock};
use std::time::SystemTime;

use super::durable::{self, Batch, Folders, NewFile, folder_of, unwritable};
use super::manifest::{Manifest, ShardEntry};
use super::tables::{Row, TABLES, is_always_written};
use super::{Latest, Ref, Store, encode, layout};
use crate::base::error::{Error, Result};
use crate::base::ids::{ContentHash, IndexId};

pub struct Writer<'a> {
    pub(super) store: &'a Store,
    pub zstd_level: i32,
    bytes_written: AtomicU64,
    /// The shards that are not yet durable.
    pending_shards: RwLock<Option<Batch>>,
    /// They wait for the shards, and are then written together, so that a build waits for the disk only three times.
    pending_manifests: Mutex<Vec<NewFile>>,
    /// The folders whose entries may not be durable: new folders, and those with a file that another build left or is
    /// just writing.
    unsynced_folders: Mutex<Folders>,
    /// The store's lock, which is shared with other builds. Whatever deletes shards must hold it alone.
    _lock: File,
}

/// A manifest that a writer has been given.
pub struct StoredManifest {
    pub id: IndexId,
    /// The size of its file.
    pub bytes: u64,
}

impl<'a> Writer<'a> {
    /// Makes the store if there is none, and waits while `gc` runs.
    pub fn open(store: &'a Store, zstd_level: i32) -> Result<Self> {
        let root = &store.root;
        let lock = prepare_and_lock(store).map_err(|cause| unwritable(root, cause))?;
        let mut unsynced_folders = Folders::new();
        let is_new = !root.join(layout::LATEST).exists();
        if is_new {
            unsynced_folders.extend([root.clone(), root.join(layout::SHARDS), root.join(layout::REFS)]);
        }
        Ok(Self {
            store,
            zstd_level,
            bytes_written: AtomicU64::new(0),
            pending_shards: RwLock::default(),
            pending_manifests: Mutex::default(),
            unsynced_folders: Mutex::new(unsynced_folders),
            _lock: lock,
        })
    }

    /// Opens a writer that is given only finished shards, so that its level of compression does not matter.
    pub(super) fn open_for_copies(store: &'a Store) -> Result<Self> {
        Self::open(store, 0)
    }

    pub fn bytes_written(&self) -> u64 {
        self.bytes_written.load(Ordering::Relaxed)
    }

    /// Sorts the rows and writes them as one shard. Rows with equal keys keep their order.
    pub fn put_shard<R: Row>(&self, mut rows: Vec<R>, inputs: &str) -> Result<ShardEntry> {
        rows.sort_by(|a, b| a.key().cmp(b.key()));
        let bytes = encode::encode(&rows, self.zstd_level)
            .map_err(|cause| Error::internal(format!("cannot encode table {}: {cause}", R::TABLE)).caused_by(cause))?;
        let hash = ContentHash::of(&bytes);
        self.put_shard_bytes(R::TABLE, &hash, &bytes)?;
        Ok(ShardEntry {
            hash,
            bytes: bytes.len() as u64,
            rows: rows.len(),
            min: rows.first().map_or("", Row::key).to_owned(),
            max: rows.last().map_or("", Row::key).to_owned(),
            inputs: inputs.to_owned(),
        })
    }

    /// Whether the store has this shard already. If so, it becomes durable with the others.
    #[cfg(feature = "remote")]
    pub(super) fn has_shard(&self, table: &str, entry: &ShardEntry) -> bool {
        let is_there = self.store.is_intact(table, entry);
        if is_there {
            self.rely_on(&self.store.shard_path(table, &entry.hash));
        }
        is_there
    }

    pub(super) fn put_shard_bytes(&self, table: &str, hash: &ContentHash, bytes: &[u8]) -> Result<()> {
        let path = self.store.shard_path(table, hash);
        if self.already_has(&path, bytes) {
            return Ok(());
        }
        // Other tables get their folder on first use. That includes a later version's tables, in its layers.
        if !is_always_written(table) {
            fs::create_dir_all(folder_of(&path)).map_err(|cause| unwritable(&path, cause))?;
            self.rely_on(folder_of(&path));
        }
        self.bytes_written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        // The first shard starts the batch. Threads then add to it side by side, under the read lock.
        loop {
            if let Some(batch) = &*self.pending_shards.read().expect("no holder panics") {
                return batch.add(&path, bytes);
            }
            self.pending_shards.write().expect("no holder panics").get_or_insert_with(Batch::start);
        }
    }

    /// The manifest is written by the next [`Self::sync`], after the shards.
    pub fn put_manifest(&self, manifest: &Manifest) -> StoredManifest {
        let mut bytes = serde_json::to_vec(manifest).expect("a manifest is plain data");
        bytes.push(b'\n');
        StoredManifest { id: self.put_manifest_bytes(&bytes), bytes: bytes.len() as u64 }
    }

    pub(super) fn put_manifest_bytes(&self, bytes: &[u8]) -> IndexId {
        let id = IndexId::of_manifest(bytes);
        let path = self.store.root.join(layout::manifest(&id));
        if !self.already_has(&path, bytes) {
            self.pending_manifests.lock().expect("no holder panics").push(NewFile { path, bytes: bytes.to_vec() });
            self.bytes_written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        }
        id
    }

    /// Makes everything so far durable, and then writes the files of a ref.
    pub fn put_ref(&self, at: &Ref, latest: Latest) -> Result<()> {
        self.sync()?;
        let bytes = at.to_bytes();
        let mut files = Vec::new();
        for name in at.file_names(latest) {
            let path = self.store.root.join(name);
            // An unchanged ref needs only a new date, which `gc` goes by.
            let is_up_to_date = self.already_has(&path, &bytes) && touch(&path).is_ok();
            if !is_up_to_date {
                files.push(NewFile { path, bytes: bytes.clone() });
            }
        }
        durable::write_all(&files)
    }

    /// Makes everything so far durable, and so readable: first the shards, then their folders, then the manifests.
    pub fn sync(&self) -> Result<()> {
        let mut folders = mem::take(&mut *self.unsynced_folders.lock().expect("no holder panics"));
        let shards = self.pending_shards.write().expect("no holder panics").take();
        if let Some(batch) = shards {
            folders.extend(batch.finish()?);
        }
        durable::sync_folders(&folders)?;
        let manifests = mem::take(&mut *self.pending_manifests.lock().expect("no holder panics"));
        durable::write_all(&manifests)
    }

    /// Whether the file is there with these very bytes. Comparing bytes, not names, is what heals a damaged file.
    fn already_has(&self, path: &Path, bytes: &[u8]) -> bool {
        let Ok(file) = File::open(path) else { return false };
        let mut existing = Vec::new();
        // One byte more shows a file that is too long.
        let is_there = file.take(bytes.len() as u64 + 1).read_to_end(&mut existing).is_ok() && existing == bytes;
        if is_there {
            self.rely_on(path);
        }
        is_there
    }

    /// Notes that the index needs `path`, whose name may not be durable yet, so that the next sync covers its folder.
    fn rely_on(&self, path: &Path) {
        self.unsynced_folders.lock().expect("no holder panics").insert(folder_of(path).to_owned());
    }
}

impl Drop for Writer<'_> {
    /// Waits for the shards under way, so that a failed build leaves no temporary files.
    fn drop(&mut self) {
        if let Ok(pending) = self.pending_shards.get_mut()
            && let Some(batch) = pending.take()
        {
            _ = batch.finish();
        }
    }
}

/// Makes the folders that every index needs, and takes the shared lock.
fn prepare_and_lock(store: &Store) -> io::Result<File> {
    let root = &store.root;
    fs::create_dir_all(root)?;
    hide_from_git(root)?;
    for table in TABLES.iter().filter(|table| is_always_written(table)) {
        fs::create_dir_all(root.join(layout::SHARDS).join(table))?;
    }
    fs::create_dir_all(root.join(layout::MANIFESTS))?;
    fs::create_dir_all(root.join(layout::COMMITS))?;
    let lock = store.lock_file()?;
    lock.lock_shared()?;
    Ok(lock)
}

/// Gives a new store a `.gitignore` for all its files. A folder that holds other things is not ours to hide.
fn hide_from_git(root: &Path) -> io::Result<()> {
    let gitignore = root.join(".gitignore");
    let holds_nothing_else = fs::read_dir(root)?.flatten().all(|file| file.path() == gitignore);
    // A crash can leave the file there, but empty.
    if holds_nothing_else && fs::read(&gitignore).unwrap_or_default().is_empty() {
        fs::write(gitignore, "*\n")?;
    }
    Ok(())
}

pub(super) fn touch(path: &Path) -> io::Result<()> {
    File::options().append(true).open(path)?.set_modified(SystemTime::now())
}
