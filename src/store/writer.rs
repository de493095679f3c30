//! Adds an index to a store.
//!
//! Invariant: a manifest names only shards that are already durable, and a ref only a durable
//! manifest. A crash can leave stray files, but never an index with a hole in it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::NamedTempFile;

use super::manifest::{Manifest, ShardEntry};
use super::tables::{Row, each_table};
use super::{Ref, Store, shard};
use crate::error::{Error, Result};

pub struct Writer<'a> {
    store: &'a Store,
    bytes_written: AtomicU64,
    /// Shard folders with renames that are not yet durable.
    unsynced: Mutex<Vec<PathBuf>>,
    /// Shared with other builds. Whatever deletes shards must hold it alone.
    _lock: File,
}

impl<'a> Writer<'a> {
    pub fn open(store: &'a Store) -> Result<Self> {
        fn table_name<R: Row>() -> &'static str {
            R::TABLE
        }
        let root = &store.root;
        let prepare = || {
            fs::create_dir_all(root)?;
            // A folder that holds other things is not ours to hide from git.
            if fs::read_dir(root)?.next().is_none() {
                fs::write(root.join(".gitignore"), "*\n")?;
            }
            let tables = each_table!(table_name()).map(|table| root.join("shards").join(table));
            for folder in tables.into_iter().chain([root.join("manifests"), store.commits_folder()]) {
                fs::create_dir_all(folder)?;
            }
            let lock = File::options().create(true).append(true).read(true).open(root.join("lock"))?;
            lock.lock_shared()?;
            Ok(lock)
        };
        let lock = prepare().map_err(|cause| unwritable(root, cause))?;
        Ok(Self { store, bytes_written: 0.into(), unsynced: Mutex::default(), _lock: lock })
    }

    pub fn bytes_written(&self) -> u64 {
        self.bytes_written.load(Ordering::Relaxed)
    }

    /// Rows with equal keys keep their order.
    pub fn put_shard<R: Row>(&self, mut rows: Vec<R>, inputs: &str) -> Result<ShardEntry> {
        rows.sort_by(|a, b| a.key().cmp(b.key()));
        let bytes =
            shard::encode(&rows).map_err(|cause| Error::new(format!("cannot encode table {}: {cause}", R::TABLE)))?;
        let hash = blake3::hash(&bytes).to_hex().to_string();
        self.put(&self.store.shard_path(R::TABLE, &hash), &bytes)?;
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

    /// Returns the index id and the manifest's size.
    pub fn put_manifest(&self, manifest: &Manifest) -> Result<(String, u64)> {
        self.sync_folders()?;
        let bytes = to_json(manifest)?;
        let id = blake3::hash(&bytes).to_hex().to_string();
        self.put(&self.store.manifest_path(&id), &bytes)?;
        self.sync_folders()?;
        Ok((id, bytes.len() as u64))
    }

    /// Records the index under its commit, unless it holds uncommitted edits.
    pub fn put_ref(&self, new: &Ref, make_latest: bool) -> Result<()> {
        let of_commit = new.commit.as_ref().filter(|_| !new.dirty);
        let of_commit = of_commit.map(|id| self.store.commits_folder().join(format!("{id}.json")));
        for path in of_commit.into_iter().chain(make_latest.then(|| self.store.latest_path())) {
            self.replace(&path, &to_json(new)?)?;
        }
        self.sync_folders()
    }

    fn put(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        if self.replace(path, bytes)? {
            self.bytes_written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Returns whether it had to write. Comparing bytes, not names, is what heals a damaged file.
    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<bool> {
        if fs::read(path).is_ok_and(|existing| existing == bytes) {
            return Ok(false);
        }
        let folder = path.parent().unwrap_or(path);
        let write = || {
            // `File::create` follows the umask, so that other users can read a shared store.
            let mut file: NamedTempFile = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
            file.write_all(bytes)?;
            file.as_file().sync_data()?;
            file.persist(path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|cause| unwritable(path, cause))?;
        self.unsynced.lock().expect("no holder panics").push(folder.to_owned());
        Ok(true)
    }

    fn sync_folders(&self) -> Result<()> {
        let mut folders = std::mem::take(&mut *self.unsynced.lock().expect("no holder panics"));
        folders.sort();
        folders.dedup();
        // Windows cannot open a folder as a file.
        for folder in folders.iter().filter(|_| cfg!(unix)) {
            File::open(folder).and_then(|f| f.sync_all()).map_err(|e| unwritable(folder, e))?;
        }
        Ok(())
    }
}

fn to_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(value).map_err(|cause| Error::new(cause.to_string()))?;
    bytes.push(b'\n');
    Ok(bytes)
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::file("write", path, cause)
        .hint("check its permissions and the free space, or choose another folder with `--store DIR`")
}
