//! Lists and reads files on disk.
//!
//! Invariant: a file gets the blob id that git would give it, so equal trees index equally with or without git.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use rayon::prelude::*;
use sha1::{Digest, Sha1};
use sha2::Sha256;

use super::git::ObjectFormat;
use super::{Entry, names};
use crate::base::error::{Cause, Error, Result};
use crate::base::kinds::Reason;
use crate::base::text;

const SHA256_HEX_DIGITS: usize = 64;
const BUFFER_BYTES: usize = 32 << 10;

/// The files under `root`, less the `store` folder. Only the `.gitignore` files inside `root` count, since the index
/// depends on the tree alone.
pub(super) fn list(root: &Path, store: &Path) -> Result<Vec<Entry>> {
    let store = store.to_owned();
    let everything = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(move |found| found.file_name() != ".git" && found.path() != store)
        .build();
    let mut entries = Vec::new();
    for found in everything {
        let found = found.map_err(|cause| unreadable(root, cause))?;
        if found.file_type().is_none_or(|kind| kind.is_dir()) {
            continue;
        }
        let relative = found.path().strip_prefix(root).unwrap_or(found.path());
        let parts: Vec<_> = relative.iter().map(|part| names::decode(part.as_encoded_bytes())).collect();
        if let Some(entry) = entry(parts.join("/"), found.path())? {
            entries.push(entry);
        }
    }
    Ok(entries)
}

/// The entry for `file`, whose path in the tree is `path`. It is `None` for what git would not track: a missing file,
/// a socket, a folder that is no repository.
pub(super) fn entry(path: String, file: &Path) -> Result<Option<Entry>> {
    let metadata = match fs::symlink_metadata(file) {
        Ok(metadata) => metadata,
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        Err(cause) => return Err(unreadable(file, cause)),
    };
    if metadata.is_symlink() {
        Ok(Some(Entry::skipped(path, Reason::Symlink)))
    } else if metadata.is_file() {
        let on_disk = Some(file.to_owned());
        Ok(Some(Entry { path: path.into(), blob: String::new(), size: metadata.len(), skip: None, on_disk }))
    } else if file.join(".git").exists() {
        Ok(Some(Entry::skipped(path, Reason::Submodule)))
    } else {
        Ok(None)
    }
}

/// Computes the blob id of each entry on disk.
pub(super) fn identify(entries: &mut [Entry], format: ObjectFormat) -> Result<()> {
    entries.par_iter_mut().try_for_each(|entry| {
        if let Some(file) = &entry.on_disk {
            let content = File::open(file).map_err(|cause| unreadable(file, cause))?;
            entry.blob = blob_id(content, entry.size, format).map_err(|cause| unreadable(file, cause))?;
        }
        Ok(())
    })
}

/// Reads a file, and checks it against `blob` if that is known: facts stored under the wrong id would be reused by
/// every later build.
pub(super) fn read(file: &Path, blob: &str) -> Result<Vec<u8>> {
    let bytes = fs::read(file).map_err(|cause| unreadable(file, cause))?;
    if !blob.is_empty() && !has_id(&bytes, blob) {
        let message = format!("{} changed while it was being indexed", file.display());
        return Err(Error::input(message).hint("run the command again"));
    }
    Ok(bytes)
}

/// Whether `blob` is git's id for these bytes, or for their text with plain line ends.
pub(super) fn has_id_but_for_line_ends(bytes: &[u8], blob: &str) -> bool {
    has_id(bytes, blob) || has_id(text::decode(bytes).as_bytes(), blob)
}

/// Whether `blob` is git's id for these bytes.
fn has_id(bytes: &[u8], blob: &str) -> bool {
    let format = if blob.len() == SHA256_HEX_DIGITS { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
    blob_id(bytes, bytes.len() as u64, format).is_ok_and(|id| id == blob)
}

/// Whether `id` is git's object id of `content`, in either object format.
pub fn is_blob_of(id: &str, content: &[u8]) -> bool {
    let format = if id.len() == 2 * Sha1::output_size() { ObjectFormat::Sha1 } else { ObjectFormat::Sha256 };
    blob_id(content, content.len() as u64, format).is_ok_and(|actual| actual == id)
}

fn blob_id(content: impl Read, size: u64, format: ObjectFormat) -> io::Result<String> {
    match format {
        ObjectFormat::Sha1 => hash_blob::<Sha1>(content, size),
        ObjectFormat::Sha256 => hash_blob::<Sha256>(content, size),
    }
}

fn hash_blob<D: Digest>(mut content: impl Read, size: u64) -> io::Result<String> {
    let mut hasher = D::new_with_prefix(format!("blob {size}\0"));
    let mut buffer = [0; BUFFER_BYTES];
    loop {
        match content.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}

fn unreadable(path: &Path, cause: impl Into<Cause>) -> Error {
    Error::file("read", path, cause).hint("make it readable, or list it in .gitignore")
}
