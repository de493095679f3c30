//! A folder or archive of content-addressed shards, the manifests that list them, and refs to those.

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
pub mod manifest;
mod page_counts;
mod pages;
mod refs;
#[cfg(feature = "remote")]
pub mod remote;
#[cfg(test)]
mod schema_docs;
mod shard;
pub mod tables;
mod writer;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;

pub use bundle::Bundle;
pub use column::Binary;
pub use keys::Keys;
pub use refs::{Listed, Ref};
pub use shard::Shard;
pub use writer::Writer;

use crate::base::error::{Error, Result};
use crate::base::ids::{ContentHash, IndexId};
use archive::Archive;
use manifest::{MAX_MANIFEST_BYTES, Manifest, ShardEntry};
use tables::Row;

pub const DEFAULT_FOLDER: &str = ".sdl";

/// Reading takes no lock and writes nothing, so a store may be read-only.
#[derive(Clone)]
pub struct Store {
    /// The folder, or the archive's file.
    pub root: PathBuf,
    archive: Option<Arc<Archive>>,
}

/// Differs once a file has been written to.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp(u64, Option<SystemTime>);

impl From<fs::Metadata> for Stamp {
    fn from(file: fs::Metadata) -> Self {
        Self(file.len(), file.modified().ok())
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
        let name = layout::manifest(id);
        Manifest::parse(&self.manifest_bytes(id)?, id, |cause| self.damaged(&name, cause))
    }

    /// Not yet checked.
    fn manifest_bytes(&self, id: &IndexId) -> Result<Bytes> {
        let name = layout::manifest(id);
        self.bytes(&name, MAX_MANIFEST_BYTES).map_err(|cause| self.damaged(&name, cause))
    }

    /// Maps a shard and checks its hash, so that damage is an error and never a wrong answer.
    pub fn map(&self, table: &str, entry: &ShardEntry) -> Result<Bytes> {
        let name = layout::shard(table, &entry.hash);
        let mapped = match &self.archive {
            Some(archive) => archive.member(&name),
            None => File::open(self.root.join(&name)).and_then(|file| map(&file)),
        };
        self.checked(table, entry, mapped)
    }

    /// Like [`Self::map`], but cheaper for a shard that is gone through once.
    pub fn load(&self, table: &str, entry: &ShardEntry) -> Result<Bytes> {
        self.checked(table, entry, self.bytes(&layout::shard(table, &entry.hash), entry.bytes))
    }

    /// All the rows of a shard that is needed only once.
    pub fn read<R: Row>(&self, entry: &ShardEntry) -> Result<Vec<R>> {
        let rows = Shard::open::<R>(self.load(R::TABLE, entry)?, entry.rows).and_then(|shard| shard.read(Keys::All));
        rows.map_err(|cause| self.damaged_shard(R::TABLE, &entry.hash, cause))
    }

    pub fn is_intact(&self, table: &str, entry: &ShardEntry) -> bool {
        let mut hasher = blake3::Hasher::new();
        let hash = |file: File| hasher.update_reader(file.take(entry.bytes + 1)).map(drop);
        File::open(self.shard_path(table, &entry.hash)).and_then(hash).is_ok()
            && ContentHash::from(hasher.finalize()) == entry.hash
    }

    /// Of the file that holds a shard. `None` if it has been deleted, which leaves a mapping as it is.
    pub fn stamp(&self, table: &str, entry: &ShardEntry) -> Option<Stamp> {
        match &self.archive {
            Some(archive) => archive.stamp(),
            None => fs::metadata(self.shard_path(table, &entry.hash)).ok().map(Stamp::from),
        }
    }

    /// Keeps `gc` out until it is dropped. A store without a lock file needs none.
    pub fn hold(&self) -> Option<File> {
        File::open(self.root.join(layout::LOCK)).ok().filter(|lock| lock.lock_shared().is_ok())
    }

    pub fn damaged_shard(&self, table: &str, hash: &ContentHash, cause: impl Display) -> Error {
        self.damaged(&layout::shard(table, hash), cause)
    }

    fn damaged(&self, name: &str, cause: impl Display) -> Error {
        match self.archive {
            Some(_) => archive::damaged(&self.root, format!("{name}: {cause}")),
            None => Error::file("read", &self.root.join(name), cause.to_string())
                .hint("run `sdl build` (or `sdl build REV`) to write it again; `sdl verify` checks the rest"),
        }
    }

    fn checked(&self, table: &str, entry: &ShardEntry, read: io::Result<Bytes>) -> Result<Bytes> {
        let damaged = |cause: &dyn Display| self.damaged_shard(table, &entry.hash, cause);
        let bytes = read.map_err(|cause| damaged(&cause))?;
        entry.check(&bytes).map(|()| bytes).map_err(|cause| damaged(&cause))
    }

    fn bytes(&self, name: &str, limit: u64) -> io::Result<Bytes> {
        let within = |size: u64| if size > limit { Err(too_large(limit)) } else { Ok(size as usize) };
        if let Some(archive) = &self.archive {
            return archive.member(name).and_then(|bytes| within(bytes.len() as u64).map(|_| bytes));
        }
        let file = File::open(self.root.join(name))?;
        let mut bytes = Vec::with_capacity(within(file.metadata()?.len())?);
        file.take(limit).read_to_end(&mut bytes).map(|_| bytes.into())
    }

    /// The ids that name the JSON files of one of the store's folders, sorted.
    fn ids_in(&self, folder: &str) -> Vec<String> {
        let names = match &self.archive {
            Some(archive) => archive.names_in(folder),
            None => names_in(&self.root.join(folder)),
        };
        let ids = names.iter().filter_map(|name| name.strip_suffix(".json")).filter(|id| manifest::is_object_id(id));
        let mut ids: Vec<String> = ids.map(str::to_owned).collect();
        ids.sort();
        ids
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(|file| file.file_name().into_string().ok()).collect()
}

pub fn map(file: &File) -> io::Result<Bytes> {
    // SAFETY: sdl never writes to a file in place; it renames a new one over it, which leaves this mapping as it
    // is. Against other programs, readers compare a `Stamp` before each use.
    unsafe { memmap2::Mmap::map(file) }.map(Bytes::from_owner)
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is damaged: it has more than {limit} bytes"))
}
