//! Lists the work tree as `git add --all` would commit it, or the staged files as they are.
//!
//! Invariant: unmodified files are taken from git's objects, not from the disk. That is what makes a clean work tree
//! equal `HEAD` under line-end conversion, LFS and sparse checkouts.

use std::collections::BTreeMap;
use std::path::Path;

use super::snapshot::Listing;
use super::{Entry, Repository, folder, names, objects};
use crate::base::error::{Error, Result};
use crate::base::kinds::Reason;

const STATUS: [&str; 8] = [
    "status",
    "-z",
    "--porcelain=v2",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=dirty",
];

/// Starts from the staged files, and takes from the disk those that `git status` says differ.
pub(super) fn list(repository: &Repository, store: &Path) -> Result<Listing> {
    let (staged, status) =
        rayon::join(|| repository.bytes(&["ls-files", "-z", "--stage"], &[]), || repository.bytes(&STATUS, &[]));
    let mut entries = staged_entries(&staged?);
    let status = status?;
    let records = || status.split(|&byte| byte == 0);

    let mut dirty = false;
    for change in records().filter_map(ChangedFile::parse) {
        let file = repository.root.join(os_path(change.name));
        if file.starts_with(store) && store != repository.root {
            continue;
        }
        dirty = true;
        if change.is_as_staged {
            continue;
        }
        // An untracked repository inside this one is listed as a folder.
        let path = names::decode(change.name).trim_end_matches('/').to_owned();
        match folder::entry(path.clone(), &file)? {
            Some(entry) if entry.skip == Some(Reason::Submodule) => {
                entries.insert(path, Entry { blob: checked_out_commit(&file), ..entry });
            }
            Some(entry) => _ = entries.insert(path, entry),
            // A submodule that is not checked out is an empty folder, and keeps its staged commit.
            None if change.is_submodule && file.is_dir() => {}
            None => _ = entries.remove(&path),
        }
    }
    Ok(Listing { entries: entries.into_values().collect(), commit: records().find_map(head_commit), dirty })
}

/// Lists what `git commit` would record now.
pub(super) fn list_staged(repository: &Repository) -> Result<Listing> {
    let mut entries = staged_entries(&repository.bytes(&["ls-files", "-z", "--stage"], &[])?);
    let status = repository.bytes(&STATUS, &[])?;
    let records = || status.split(|&byte| byte == 0);
    let mut dirty = false;
    for change in records().filter_map(ChangedFile::parse) {
        let path = names::decode(change.name);
        match change.stage {
            Stage::AsInHead => {}
            Stage::Changed => dirty = true,
            Stage::OnlyIntended => _ = entries.remove(&*path),
            Stage::Unmerged => {
                return Err(Error::usage(format!("{path} has a conflict, so nothing is staged for it"))
                    .hint("resolve the conflict and `git add` the file"));
            }
        }
    }
    Ok(Listing { entries: entries.into_values().collect(), commit: records().find_map(head_commit), dirty })
}

/// The commit that `git add` would record for the repository in `folder`. It is empty if there is none.
fn checked_out_commit(folder: &Path) -> String {
    match Repository::discover(folder) {
        Ok(Some(submodule)) => submodule.commit("HEAD").unwrap_or_default(),
        _ => String::new(),
    }
}

/// `ls-files --stage` prints a file as `MODE ID STAGE`, a tab, and the path. The entries are given by path.
fn staged_entries(listing: &[u8]) -> BTreeMap<String, Entry> {
    let mut entries = BTreeMap::new();
    for record in names::decode(listing).split('\0') {
        let Some((fields, path)) = record.split_once('\t') else { continue };
        if let [mode, blob, _stage] = fields.split(' ').collect::<Vec<_>>()[..] {
            entries.insert(path.to_owned(), objects::entry(mode.as_bytes(), blob.into(), path.into()));
        }
    }
    entries
}

/// The commit of `HEAD`, if this record of `git status` is the one that names it.
fn head_commit(record: &[u8]) -> Option<String> {
    match record.strip_prefix(b"# branch.oid ")? {
        b"(initial)" => None,
        id => Some(String::from_utf8_lossy(id).into_owned()),
    }
}

/// A file that `git status` lists.
struct ChangedFile<'a> {
    /// The path, in whatever bytes the file system has.
    name: &'a [u8],
    /// Whether its only change is staged, so that git already has its content.
    is_as_staged: bool,
    is_submodule: bool,
    stage: Stage,
}

/// What is staged for a file.
enum Stage {
    AsInHead,
    Changed,
    /// `git add --intent-to-add` has staged its name alone, which a commit leaves out.
    OnlyIntended,
    Unmerged,
}

impl<'a> ChangedFile<'a> {
    /// Reads a record such as `1 .M N... 100644 100644 100644 ID ID src/a.py` or `? new.py`. The second field says
    /// what changed in the stage and on disk, and the third whether it is a submodule.
    fn parse(record: &'a [u8]) -> Option<Self> {
        const CHANGED: u8 = b'1';
        const UNMERGED: u8 = b'u';
        const UNTRACKED: u8 = b'?';

        let kind = *record.first()?;
        let fields_before_path = match kind {
            CHANGED => 8,
            UNMERGED => 10,
            UNTRACKED => 1,
            _ => return None,
        };
        let fields: Vec<&[u8]> = record.splitn(fields_before_path + 1, |&byte| byte == b' ').collect();
        let name = *fields.get(fields_before_path)?;
        let stage = match (kind, fields[1]) {
            (UNMERGED, _) => Stage::Unmerged,
            (CHANGED, b".A") => Stage::OnlyIntended,
            (CHANGED, [staged, _]) if *staged != b'.' => Stage::Changed,
            _ => Stage::AsInHead,
        };
        Some(Self {
            name,
            stage,
            is_as_staged: kind == CHANGED && fields[1].ends_with(b"."),
            is_submodule: kind != UNTRACKED && fields[2].starts_with(b"S"),
        })
    }
}

#[cfg(unix)]
pub(super) fn os_path(name: &[u8]) -> &Path {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    Path::new(OsStr::from_bytes(name))
}

#[cfg(not(unix))]
fn os_path(name: &[u8]) -> std::path::PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}
