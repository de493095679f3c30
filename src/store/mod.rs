//! A store is a folder or an archive that holds shards, the manifests that list them, and refs to those.
//!
//! Invariant: shards and manifests are named by the hash of their bytes, and are checked against it when they are
//! read, so damage gives an error and never a wrong answer. Reading takes no lock and writes nothing, so a store may
//! be read-only.

mod archive;
pub mod boundaries;
mod bundle;
mod column;
pub mod durable;
mod encode;
pub mod gc;
pub mod index;
mod inherit;
mod keys;
pub mod layout;
mod lease;
pub mod manifest;
mod page_counts;
mod pages;
mod prune;
mod refs;
#[cfg(feature = "remote")]
pub mod remote;
mod row;
#[cfg(test)]
mod schema_docs;
mod shard;
pub mod tables;
mod writer;

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;

pub use bundle::Bundle;
pub use column::Binary;
pub use encode::SOURCE_PAGE_BYTES;
pub use keys::Keys;
pub use lease::{Building, Lease};
pub use prune::prune;
pub use refs::{Latest, Listed, Ref};
pub use shard::Shard;
pub use writer::Writer;

use crate::base::error::{Cause, Error, ErrorKind, Result};
use crate::base::ids::{ContentHash, IndexId};
use archive::Archive;
use bundle::ManifestFile;
use manifest::{MAX_MANIFEST_BYTES, Manifest, ShardEntry};
use tables::Row;

pub const DEFAULT_FOLDER: &str = ".sdl";

#[derive(Clone)]
pub struct Store {
    /// The folder, or the archive's file.
    pub root: PathBuf,
    archive: Option<Arc<Archive>>,
}

/// The state of a file, which differs once the file has been written to.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
}

impl From<fs::Metadata> for Stamp {
    fn from(file: fs::Metadata) -> Self {
        Self { size: file.len(), modified: file.modified().ok() }
    }
}

impl Store {
    pub fn at(root: PathBuf) -> Self {
        Self { root, archive: None }
    }

    pub fn is_archive(&self) -> bool {
        self.archive.is_some()
    }

    pub fn shard_path(&self, table: &str, hash: &ContentHash) -> PathBuf {
        self.root.join(layout::shard(table, hash))
    }

    pub fn manifest(&self, id: &IndexId) -> Result<Manifest> {
        Ok(self.manifest_file(id)?.manifest)
    }

    fn manifest_file(&self, id: &IndexId) -> Result<ManifestFile> {
        let name = layout::manifest(id);
        let bytes = self.read_file(&name, MAX_MANIFEST_BYTES).map_err(|cause| self.damaged(&name, cause))?;
        let manifest = Manifest::parse(&bytes, id, |cause| self.damaged(&name, cause))?;
        Ok(ManifestFile { manifest, bytes })
    }

    /// Maps a shard into the address space, and checks its hash.
    pub fn map(&self, table: &str, entry: &ShardEntry) -> Result<Bytes> {
        let name = layout::shard(table, &entry.hash);
        let mapped = match &self.archive {
            Some(archive) => archive.member(&name),
            None => File::open(self.root.join(&name)).and_then(|file| map(&file)),
        };
        self.checked(&name, entry, mapped)
    }

    /// Like [`Self::map`], but cheaper for a shard that is gone through once.
    pub fn load(&self, table: &str, entry: &ShardEntry) -> Result<Bytes> {
        let name = layout::shard(table, &entry.hash);
        self.checked(&name, entry, self.read_file(&name, entry.bytes))
    }

    /// All the rows of a shard that is needed only once.
    ///
    /// A store does not know the files of an index, so it can only guess where the path ends in a symbol id with
    /// several colons. A caller that takes ids apart settles them first, as [`index::Index::settled`] does.
    pub fn read<R: Row>(&self, entry: &ShardEntry) -> Result<Vec<R>> {
        let bytes = self.load(R::TABLE, entry)?;
        let rows = Shard::open::<R>(bytes, entry.rows).and_then(|shard| shard.read(Keys::All));
        rows.map_err(|cause| self.damaged_shard(R::TABLE, &entry.hash, cause))
    }

    /// Whether the store's folder has this shard, undamaged.
    pub fn is_intact(&self, table: &str, entry: &ShardEntry) -> bool {
        let Ok(file) = File::open(self.shard_path(table, &entry.hash)) else { return false };
        let mut hasher = blake3::Hasher::new();
        // One byte more shows a file that is too long.
        let is_read = hasher.update_reader(file.take(entry.bytes + 1)).is_ok();
        is_read && ContentHash::from(hasher.finalize()) == entry.hash
    }

    /// The stamp of the file that holds a shard. `None` if it has been deleted, which leaves a mapping as it is.
    pub fn stamp(&self, table: &str, entry: &ShardEntry) -> Option<Stamp> {
        match &self.archive {
            Some(archive) => archive.stamp(),
            None => fs::metadata(self.shard_path(table, &entry.hash)).ok().map(Stamp::from),
        }
    }

    /// Keeps `gc` out until the result is dropped. A store without a lock file needs no lock.
    pub fn hold(&self) -> Option<File> {
        let lock = File::open(self.root.join(layout::LOCK)).ok()?;
        lock.lock_shared().ok()?;
        Some(lock)
    }

    /// Keeps builds out until the result is dropped. Gives `None` if the store is in use.
    fn try_hold_alone(&self) -> Result<Option<File>> {
        let lock = self.lock_file().map_err(|cause| durable::unwritable(&self.root, cause))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(durable::unwritable(&self.root, cause)),
        }
    }

    /// Opens the lock file without locking it, and makes it if there is none.
    fn lock_file(&self) -> io::Result<File> {
        File::options().create(true).append(true).read(true).open(self.root.join(layout::LOCK))
    }

    pub fn damaged_shard(&self, table: &str, hash: &ContentHash, cause: impl Into<Cause>) -> Error {
        self.damaged(&layout::shard(table, hash), cause)
    }

    /// The error for a file of the store that is missing, unreadable or not what its name says.
    fn damaged(&self, name: &str, cause: impl Into<Cause>) -> Error {
        let cause = cause.into();
        if self.is_archive() {
            return archive::damaged(&self.root, format!("{name}: {cause}")).caused_by(cause);
        }
        Error { kind: ErrorKind::DamagedStore, ..Error::file("read", &self.root.join(name), cause) }
            .hint("run `sdl build` (or `sdl build REV`) to write it again; `sdl verify` checks the rest")
    }

    /// Passes on the bytes that were read from the file `name`, if they are those of `entry`.
    fn checked(&self, name: &str, entry: &ShardEntry, read: io::Result<Bytes>) -> Result<Bytes> {
        let bytes = read.map_err(|cause| self.damaged(name, cause))?;
        entry.check(&bytes).map_err(|cause| self.damaged(name, cause))?;
        Ok(bytes)
    }

    /// The bytes of a file, unchecked. One of more than `limit` bytes is refused unread.
    fn read_file(&self, name: &str, limit: u64) -> io::Result<Bytes> {
        if let Some(archive) = &self.archive {
            let bytes = archive.member(name)?;
            check_size(bytes.len() as u64, limit)?;
            return Ok(bytes);
        }
        let file = File::open(self.root.join(name))?;
        let size = file.metadata()?.len();
        check_size(size, limit)?;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    /// The ids that name the JSON files of one of the store's folders, sorted.
    fn ids_in(&self, folder: &str) -> Vec<String> {
        let names = match &self.archive {
            Some(archive) => archive.names_in(folder),
            None => names_in(&self.root.join(folder)),
        };
        let mut ids: Vec<String> = names.iter().filter_map(|name| layout::id_of(name)).map(str::to_owned).collect();
        ids.sort();
        ids
    }
}

/// The names of the files in a folder. A folder that cannot be read has none.
fn names_in(folder: &Path) -> Vec<String> {
    let Ok(files) = fs::read_dir(folder) else { return Vec::new() };
    files.filter_map(|file| file.ok()?.file_name().into_string().ok()).collect()
}

/// Maps a whole file into the address space.
pub fn map(file: &File) -> io::Result<Bytes> {
    // SAFETY: sdl never writes to a file in place; it renames a new one over it, which leaves this mapping as it
    // is. Against other programs, readers compare a `Stamp` before each use.
    let mapping = unsafe { memmap2::Mmap::map(file) }?;
    Ok(Bytes::from_owner(mapping))
}

fn check_size(size: u64, limit: u64) -> io::Result<()> {
    if size > limit {
        return Err(io::Error::other(format!("it is damaged: it has more than {limit} bytes")));
    }
    Ok(())
}
