//! An archive is one index as one file: a tar of a store, uncompressed so that its shards are mapped where they lie.
//!
//! Invariant: members are only ever looked up by the names of [`layout`], so a name inside an archive never becomes a
//! path on this machine.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Cursor, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

use super::{Bundle, Latest, Ref, Stamp, Store, durable, layout};
use crate::base::error::{Cause, Error, ErrorKind, Result};

const MAX_MEMBERS: usize = 1 << 20;
const MEMBER_MODE: u32 = 0o644;

/// By name, where each member lies in the archive's bytes.
type Members = BTreeMap<String, Range<usize>>;

pub(super) struct Archive {
    bytes: Bytes,
    members: Members,
    /// There is none if the bytes did not come from a file.
    file: Option<MappedFile>,
}

/// The file behind an archive's bytes.
pub struct MappedFile {
    file: File,
    stamp_when_mapped: Stamp,
}

impl Archive {
    pub(super) fn member(&self, name: &str) -> io::Result<Bytes> {
        if let Some(mapped) = &self.file
            && self.stamp() != Some(mapped.stamp_when_mapped)
        {
            return Err(io::Error::other("the archive was overwritten while it was in use"));
        }
        let range = self.members.get(name).ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it is missing"))?;
        Ok(self.bytes.slice(range.clone()))
    }

    pub(super) fn names_in(&self, folder: &str) -> Vec<String> {
        let names = self.members.keys().filter_map(|name| name.strip_prefix(folder)?.strip_prefix('/'));
        names.map(str::to_owned).collect()
    }

    /// The stamp that the archive's file has at this moment.
    pub(super) fn stamp(&self) -> Option<Stamp> {
        let metadata = self.file.as_ref()?.file.metadata().ok()?;
        Some(metadata.into())
    }
}

impl Store {
    /// Opens an archive as a store, and gives it with the ref of its index.
    pub fn archive(path: &Path) -> Result<(Self, Ref)> {
        let unopened = |cause: io::Error| {
            Error { kind: ErrorKind::Input, ..Error::file("open", path, cause) }
                .hint("name a file that `sdl export FILE` wrote")
        };
        let file = File::open(path).map_err(unopened)?;
        let metadata = file.metadata().map_err(unopened)?;
        if !metadata.is_file() {
            return Err(unopened(io::Error::other("it is not a file")));
        }
        let bytes = super::map(&file).map_err(unopened)?;
        Self::of_archive_bytes(path, bytes, Some(MappedFile { file, stamp_when_mapped: metadata.into() }))
    }

    /// Like [`Self::archive`], for bytes that are already at hand. `path` only names them in messages.
    pub fn of_archive_bytes(path: &Path, bytes: Bytes, file: Option<MappedFile>) -> Result<(Self, Ref)> {
        let members = find_members(&bytes).map_err(|cause| damaged(path, cause))?;
        let root = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let store = Self { root, archive: Some(Arc::new(Archive { bytes, members, file })) };
        let at = store.latest()?.ok_or_else(|| damaged(path, "it holds no index"))?;
        Ok((store, at))
    }

    /// Writes `bundle` as an archive, and gives its size. Equal bundles give equal bytes. After a failure, `path` is
    /// as it was.
    pub fn export(&self, bundle: &Bundle, path: &Path) -> Result<u64> {
        let _phase = tracing::info_span!("export").entered();
        let unwritable = |cause| Error::file("write", path, cause).hint("check its folder and the free space");
        let destination = std::path::absolute(path).map_err(unwritable)?;
        let mut draft = durable::empty_draft(&destination).map_err(unwritable)?;

        let mut tar = tar::Builder::new(BufWriter::new(draft.as_file_mut()));
        for name in bundle.at.file_names(Latest::Replace) {
            append(&mut tar, &name, &bundle.at.to_bytes()).map_err(unwritable)?;
        }
        for (name, bytes) in bundle.manifest_files() {
            append(&mut tar, &name, bytes).map_err(unwritable)?;
        }
        for shard in bundle.shards() {
            let bytes = self.load(shard.table, shard.entry)?;
            append(&mut tar, &shard.file_name(), &bytes).map_err(unwritable)?;
        }
        tar.into_inner().and_then(|mut file| file.flush()).map_err(unwritable)?;

        let size = draft.as_file().metadata().map_err(unwritable)?.len();
        durable::put_in_place(draft, &destination).map_err(unwritable)?;
        Ok(size)
    }
}

/// Adds a member whose header tells nothing of the owner or the time.
fn append(tar: &mut tar::Builder<impl Write>, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut header = tar::Header::new_ustar();
    header.set_size(bytes.len() as u64);
    header.set_mode(MEMBER_MODE);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    tar.append_data(&mut header, name, bytes)
}

/// Reads the headers of a tar that anyone may have written.
fn find_members(bytes: &[u8]) -> Result<Members, &'static str> {
    const UNREADABLE: &str = "it is damaged or cut short, or is not a file that `sdl export` wrote";
    let mut tar = tar::Archive::new(Cursor::new(bytes));
    // Raw entries leave out tar's extensions, whose sizes have no bound.
    let entries = tar.entries_with_seek().map_err(|_| UNREADABLE)?.raw(true);
    let mut members = Members::new();
    for (count, entry) in entries.enumerate() {
        let entry = entry.map_err(|_| UNREADABLE)?;
        let start = entry.raw_file_position();
        let end = start.checked_add(entry.size()).ok_or(UNREADABLE)?;
        if end > bytes.len() as u64 {
            return Err(UNREADABLE);
        }
        if count >= MAX_MEMBERS {
            return Err("it has over a million files");
        }
        if entry.header().entry_type().is_file() {
            let name = String::from_utf8_lossy(&entry.header().path_bytes()).trim_start_matches("./").to_owned();
            members.insert(name, start as usize..end as usize);
        }
    }
    if !members.contains_key(layout::LATEST) {
        return Err(UNREADABLE);
    }
    Ok(members)
}

pub(super) fn damaged(archive: &Path, cause: impl Into<Cause>) -> Error {
    Error { kind: ErrorKind::DamagedStore, ..Error::file("read the archive", archive, cause) }
        .hint("download it again, or write it again with `sdl export`")
}
