//! One index as one file: a tar of a store, uncompressed so that its shards are mapped where they lie.
//!
//! Members are only ever looked up by the names of [`layout`], so a name inside an archive never becomes a path.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Cursor, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

use super::{Bundle, Ref, Stamp, Store, durable, layout};
use crate::base::error::{Error, Result};

const MAX_MEMBERS: usize = 1 << 20;

pub(super) struct Archive {
    bytes: Bytes,
    members: BTreeMap<String, Range<usize>>,
    /// With its stamp when it was mapped.
    file: Option<(File, Stamp)>,
}

impl Archive {
    pub(super) fn member(&self, name: &str) -> io::Result<Bytes> {
        if self.stamp() != self.file.as_ref().map(|(_, stamp)| *stamp) {
            return Err(io::Error::other("the archive was overwritten while it was in use"));
        }
        let range = self.members.get(name).ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it is missing"))?;
        Ok(self.bytes.slice(range.clone()))
    }

    pub(super) fn names_in(&self, folder: &str) -> Vec<String> {
        self.members.keys().filter_map(|name| Some(name.strip_prefix(folder)?.strip_prefix('/')?.to_owned())).collect()
    }

    pub(super) fn stamp(&self) -> Option<Stamp> {
        self.file.as_ref()?.0.metadata().ok().map(Stamp::from)
    }
}

fn members(bytes: &[u8]) -> Result<BTreeMap<String, Range<usize>>, &'static str> {
    const UNREADABLE: &str = "it is damaged or cut short, or is not a file that `sdl export` wrote";
    let mut tar = tar::Archive::new(Cursor::new(bytes));
    let mut members = BTreeMap::new();
    // Raw entries leave out tar's extensions, whose sizes have no bound.
    for (count, entry) in tar.entries_with_seek().map_err(|_| UNREADABLE)?.raw(true).enumerate() {
        let entry = entry.map_err(|_| UNREADABLE)?;
        let start = entry.raw_file_position();
        let end = start.checked_add(entry.size()).filter(|&end| end <= bytes.len() as u64).ok_or(UNREADABLE)?;
        if count >= MAX_MEMBERS {
            return Err("it has over a million files");
        }
        if entry.header().entry_type().is_file() {
            let name = String::from_utf8_lossy(&entry.header().path_bytes()).trim_start_matches("./").to_owned();
            members.insert(name, start as usize..end as usize);
        }
    }
    if members.contains_key(layout::LATEST) { Ok(members) } else { Err(UNREADABLE) }
}

pub(super) fn damaged(archive: &Path, cause: impl Display) -> Error {
    Error::file("read the archive", archive, cause.to_string())
        .hint("download it again, or write it again with `sdl export`")
}

impl Store {
    /// Gives the archive as a store, with the ref of its index.
    pub fn archive(path: &Path) -> Result<(Self, Ref)> {
        let open = || {
            let file = File::open(path)?;
            let about = file.metadata()?;
            let bytes = if about.is_file() { super::map(&file)? } else { Err(io::Error::other("it is not a file"))? };
            io::Result::Ok((bytes, (file, about.into())))
        };
        let (bytes, file) = open()
            .map_err(|cause| Error::file("open", path, cause).hint("name a file that `sdl export FILE` wrote"))?;
        Self::of_archive_bytes(path, bytes, Some(file))
    }

    pub fn of_archive_bytes(path: &Path, bytes: Bytes, file: Option<(File, Stamp)>) -> Result<(Self, Ref)> {
        let members = members(&bytes).map_err(|cause| damaged(path, cause))?;
        let root = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let store = Self { root, archive: Some(Arc::new(Archive { bytes, members, file })) };
        let at = store.latest()?.ok_or_else(|| damaged(path, "it holds no index"))?;
        Ok((store, at))
    }

    /// Equal bundles give equal bytes. `path` is whole or as it was. Gives its size.
    pub fn export(&self, bundle: &Bundle, path: &Path) -> Result<u64> {
        let unwritable = |cause| Error::file("write", path, cause).hint("check its folder and the free space");
        let path = &std::path::absolute(path).map_err(unwritable)?;
        let mut draft = durable::empty_draft(path).map_err(unwritable)?;
        let mut tar = tar::Builder::new(BufWriter::new(draft.as_file_mut()));
        let mut add = |name: &str, bytes: &[u8]| {
            let mut header = tar::Header::new_ustar();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            header.set_uid(0);
            header.set_gid(0);
            header.set_mtime(0);
            tar.append_data(&mut header, name, bytes).map_err(unwritable)
        };
        bundle.at.names(true).try_for_each(|name| add(&name, &bundle.at.to_bytes()))?;
        bundle.manifest_files().try_for_each(|(name, bytes)| add(&name, bytes))?;
        for (table, shard) in bundle.shards() {
            add(&layout::shard(table, &shard.hash), &self.load(table, shard)?)?;
        }
        tar.into_inner().and_then(|mut file| file.flush()).map_err(unwritable)?;
        let size = draft.as_file().metadata().map_err(unwritable)?.len();
        durable::put_in_place(draft, path).map_err(unwritable)?;
        Ok(size)
    }
}
