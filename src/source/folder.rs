//! Files on disk. They get the blob id that git would give them, so equal trees index equally.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use rayon::prelude::*;
use sha1::{Digest, Sha1};
use sha2::Sha256;

use super::Entry;
use crate::base::error::{Error, Result};
use crate::base::kinds::Reason;

const SHA256_HEX_DIGITS: usize = 64;

/// Only ignore files inside `root` count: the index depends on the tree alone.
pub(super) fn list(root: &Path, store: &Path) -> Result<Vec<Entry>> {
    let store = store.to_owned();
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(move |found| found.file_name() != ".git" && found.path() != store)
        .build();
    let mut entries = Vec::new();
    for found in walk {
        let found = found.map_err(|cause| unreadable(root, cause))?;
        if found.file_type().is_some_and(|kind| !kind.is_dir()) {
            let relative = found.path().strip_prefix(root).unwrap_or(found.path());
            let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
            entries.extend(entry(parts.join("/"), found.path())?);
        }
    }
    Ok(entries)
}

/// `None` for what git would not track: a missing file, a socket, a folder.
pub(super) fn entry(path: String, file: &Path) -> Result<Option<Entry>> {
    let metadata = match fs::symlink_metadata(file) {
        Ok(metadata) => metadata,
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        Err(cause) => return Err(unreadable(file, cause)),
    };
    Ok(if metadata.is_symlink() {
        Some(Entry::skipped(path, Reason::Symlink))
    } else if metadata.is_file() {
        let on_disk = Some(file.to_owned());
        Some(Entry { path: path.into(), blob: String::new(), size: metadata.len(), skip: None, on_disk })
    } else {
        file.join(".git").exists().then(|| Entry::skipped(path, Reason::Submodule))
    })
}

/// Computes the blob id of each entry on disk.
pub(super) fn identify(entries: &mut [Entry], sha256: bool) -> Result<()> {
    entries.par_iter_mut().try_for_each(|entry| {
        if let Some(file) = &entry.on_disk {
            entry.blob = File::open(file)
                .and_then(|content| blob_id(content, entry.size, sha256))
                .map_err(|cause| unreadable(file, cause))?;
        }
        Ok(())
    })
}

/// Checks the bytes against `blob`, if known: facts stored under the wrong id would be reused
/// by every later build.
pub(super) fn read(file: &Path, blob: &str) -> Result<Vec<u8>> {
    let bytes = fs::read(file).map_err(|cause| unreadable(file, cause))?;
    if !blob.is_empty() && !has_id(&bytes, blob) {
        let cause = format!("{} changed while it was being indexed", file.display());
        return Err(Error::new(cause).hint("run the command again"));
    }
    Ok(bytes)
}

pub(super) fn has_id(bytes: &[u8], blob: &str) -> bool {
    blob_id(bytes, bytes.len() as u64, blob.len() == SHA256_HEX_DIGITS).is_ok_and(|id| id == blob)
}

fn blob_id(content: impl Read, size: u64, sha256: bool) -> io::Result<String> {
    fn digest<D: Digest>(mut content: impl Read, size: u64) -> io::Result<String> {
        let mut hasher = D::new_with_prefix(format!("blob {size}\0"));
        let mut buffer = [0; 32 << 10];
        loop {
            match content.read(&mut buffer)? {
                0 => return Ok(hex::encode(hasher.finalize())),
                length => hasher.update(&buffer[..length]),
            }
        }
    }
    if sha256 { digest::<Sha256>(content, size) } else { digest::<Sha1>(content, size) }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file("read", path, cause.to_string()).hint("make it readable, or list it in .gitignore")
}
