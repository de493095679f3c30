//! The work tree as `git add --all` would commit it.
//!
//! Unmodified files are taken from git's objects, not the disk. That is what makes a clean work
//! tree equal `HEAD` under line-end conversion, LFS and sparse checkouts.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Entry, Repository, folder, objects};
use crate::base::error::Result;

/// The entries, the commit they are based on, and whether they differ from it.
pub(super) fn list(repository: &Repository, store: &Path) -> Result<(Vec<Entry>, Option<String>, bool)> {
    let (staged, status) = rayon::join(
        || repository.bytes(&["ls-files", "-z", "--stage"], &[]),
        || {
            let status = "status -z --porcelain=v2 --branch --no-ahead-behind --no-renames \
                          --untracked-files=all --ignore-submodules=dirty";
            repository.bytes(&status.split(' ').collect::<Vec<_>>(), &[])
        },
    );
    let mut entries = BTreeMap::new();
    let staged = String::from_utf8_lossy(&staged?).into_owned();
    for (fields, path) in staged.split('\0').filter_map(|record| record.split_once('\t')) {
        if let [mode, blob, _stage] = fields.split(' ').collect::<Vec<_>>()[..] {
            entries.insert(path.to_owned(), objects::entry(mode.as_bytes(), blob.into(), path.into()));
        }
    }

    let (mut head, mut dirty) = (None, false);
    for record in status?.split(|&byte| byte == 0) {
        let fields_before_path = match record.first() {
            Some(b'1') => 8,
            Some(b'u') => 10,
            Some(b'?') => 1,
            _ => {
                let commit = record.strip_prefix(b"# branch.oid ").filter(|id| *id != b"(initial)");
                head = head.or(commit.map(|id| String::from_utf8_lossy(id).into_owned()));
                continue;
            }
        };
        let fields: Vec<&[u8]> = record.splitn(fields_before_path + 1, |&b| b == b' ').collect();
        let Some(name) = fields.get(fields_before_path) else { continue };
        let file = repository.root.join(os_path(name));
        if file.starts_with(store) && store != repository.root {
            continue;
        }
        dirty = true;
        let same_as_staged = record[0] == b'1' && fields[1].ends_with(b".");
        let is_submodule = record[0] != b'?' && fields[2].starts_with(b"S");
        if !same_as_staged && !is_submodule {
            let path = String::from_utf8_lossy(name).trim_end_matches('/').to_owned();
            match folder::entry(path.clone(), &file)? {
                Some(entry) => entries.insert(path, entry),
                None => entries.remove(&path),
            };
        }
    }
    Ok((entries.into_values().collect(), head, dirty))
}

#[cfg(unix)]
fn os_path(name: &[u8]) -> &Path {
    Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name))
}

#[cfg(not(unix))]
fn os_path(name: &[u8]) -> std::path::PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}
