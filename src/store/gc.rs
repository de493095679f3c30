//! Deletes old refs, and every file that no other ref and no running live server needs.
//!
//! Invariant: refs go before manifests and manifests before shards, so a crash leaves no index with a hole in it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::durable::{self, Folders, folder_of, unwritable};
use super::lease::Leases;
use super::{Latest, Listed, Ref, Store, layout, names_in};
use crate::base::error::{Error, Result};
use crate::base::ids::ContentHash;

/// A commit's index stays if either rule keeps it, or if there is no rule. The latest build always stays.
pub struct Retention {
    pub newest: Option<usize>,
    pub younger_than: Option<Duration>,
}

impl Retention {
    /// `rank` is 0 for the most recently written ref of a commit.
    fn keeps(&self, rank: usize, listed: &Listed) -> bool {
        if self.newest.is_none() && self.younger_than.is_none() {
            return true;
        }
        let age = listed.written.and_then(|time| time.elapsed().ok()).unwrap_or_default();
        self.newest.is_some_and(|newest| rank < newest) || self.younger_than.is_some_and(|limit| age < limit)
    }
}

/// What was deleted, or in a dry run what would be.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Swept {
    pub dry_run: bool,
    pub commits_removed: Vec<String>,
    pub commits_kept: usize,
    pub files_removed: usize,
    pub bytes_removed: u64,
}

/// `on_wait` is called if the store is in use, before waiting for it.
pub fn collect(store: &Store, retention: &Retention, dry_run: bool, on_wait: impl FnOnce()) -> Result<Swept> {
    let _phase = tracing::info_span!("gc").entered();
    let _lock = if dry_run {
        store.hold()
    } else {
        Some(lock_alone(store, on_wait).map_err(|cause| unwritable(&store.root, cause))?)
    };
    let SortedRefs { kept, expired } = sort_refs(store.refs(), retention);
    let mut swept = Swept {
        dry_run,
        commits_removed: expired.iter().filter_map(|name| commit_of(name)).collect(),
        commits_kept: kept.iter().filter(|listed| !listed.is_latest()).count(),
        ..Swept::default()
    };
    let mut reached = reached_files(store, kept)?;
    for at in Leases::read(store).claimed {
        // A live server builds again when it finds its index damaged.
        _ = reach(store, at, &mut reached);
    }
    sweep(store, expired, &reached, &mut swept)?;
    Ok(swept)
}

/// Deletes these refs, all drafts, and the manifests and shards whose names are not among `reached`.
pub(super) fn sweep(
    store: &Store,
    mut refs: Vec<String>,
    reached: &FxHashSet<String>,
    swept: &mut Swept,
) -> Result<()> {
    refs.extend(drafts_in(store, layout::REFS));
    refs.extend(drafts_in(store, layout::COMMITS));
    let manifests = unreached_in(store, layout::MANIFESTS, layout::JSON_SUFFIX, reached);
    let shards = unreached_shards(store, reached);
    for names in [refs, manifests, shards] {
        remove(store, &names, swept)?;
    }
    Ok(())
}

fn lock_alone(store: &Store, on_wait: impl FnOnce()) -> io::Result<File> {
    let lock = store.lock_file()?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        on_wait();
    }
    lock.lock()?;
    Ok(lock)
}

#[derive(Default)]
struct SortedRefs {
    kept: Vec<Listed>,
    /// The names of the files of the other refs.
    expired: Vec<String>,
}

/// `refs` are in the order of [`Store::refs`].
fn sort_refs(refs: Vec<Listed>, retention: &Retention) -> SortedRefs {
    let mut sorted = SortedRefs::default();
    let mut refs = refs.into_iter().peekable();
    // The commit of the latest build keeps its own ref too.
    let mut protected = Vec::new();
    if let Some(latest) = refs.next_if(Listed::is_latest) {
        if let Ok(at) = &latest.at {
            protected = at.file_names(Latest::Leave);
        }
        sorted.kept.push(latest);
    }
    for (rank, listed) in refs.enumerate() {
        if retention.keeps(rank, &listed) || protected.contains(&listed.name) {
            sorted.kept.push(listed);
        } else {
            sorted.expired.push(listed.name);
        }
    }
    sorted
}

fn commit_of(ref_name: &str) -> Option<String> {
    Some(Path::new(ref_name).file_stem()?.to_str()?.to_owned())
}

/// The names of the manifests and shards that these refs need. It fails if any ref or manifest cannot be read.
fn reached_files(store: &Store, refs: Vec<Listed>) -> Result<FxHashSet<String>> {
    let mut reached = FxHashSet::default();
    for Listed { name, at, .. } in refs {
        if let Err(error) = at.and_then(|at| reach(store, at, &mut reached)) {
            let message = format!("nothing was deleted, since it is not known what an index needs: {}", error.message);
            let hint = format!("build that index again, or give it up by deleting {}", store.root.join(name).display());
            return Err(Error::damaged_store(message).hint(hint).caused_by(error));
        }
    }
    Ok(reached)
}

fn reach(store: &Store, at: Ref, reached: &mut FxHashSet<String>) -> Result<()> {
    if at.manifest_ids().all(|id| reached.contains(&layout::manifest(id))) {
        return Ok(());
    }
    let bundle = store.bundle(at)?;
    reached.extend(bundle.manifest_files().map(|(name, _)| name));
    reached.extend(bundle.shards().iter().map(|shard| shard.file_name()));
    Ok(())
}

fn unreached_shards(store: &Store, reached: &FxHashSet<String>) -> Vec<String> {
    let Ok(tables) = fs::read_dir(store.root.join(layout::SHARDS)) else { return Vec::new() };
    let mut names = Vec::new();
    for table in tables.flatten() {
        // This leaves out a link to a folder, which lies outside the store.
        if table.file_type().is_ok_and(|kind| kind.is_dir()) {
            let folder = format!("{}/{}", layout::SHARDS, table.file_name().display());
            names.extend(unreached_in(store, &folder, layout::SHARD_SUFFIX, reached));
        }
    }
    names
}

/// The drafts in a folder, and its files of a hash and `suffix` that are not reached. Other files are not sdl's.
fn unreached_in(store: &Store, folder: &str, suffix: &str, reached: &FxHashSet<String>) -> Vec<String> {
    let is_hashed = |file: &str| file.strip_suffix(suffix).is_some_and(|stem| stem.parse::<ContentHash>().is_ok());
    let mut names = names_where(store, folder, |file| is_draft(file) || is_hashed(file));
    names.retain(|name| !reached.contains(name));
    names
}

fn drafts_in(store: &Store, folder: &str) -> Vec<String> {
    names_where(store, folder, is_draft)
}

fn is_draft(file: &str) -> bool {
    file.starts_with(layout::DRAFT_PREFIX)
}

/// The full names, within the store, of the wanted files of one folder.
fn names_where(store: &Store, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let files = names_in(&store.root.join(folder));
    files.iter().filter(|file| is_wanted(file)).map(|file| format!("{folder}/{file}")).collect()
}

/// Counts the files and, unless this is a dry run, deletes them durably.
pub(super) fn remove(store: &Store, names: &[String], swept: &mut Swept) -> Result<()> {
    let mut folders = Folders::new();
    for name in names {
        let path = store.root.join(name);
        swept.files_removed += 1;
        swept.bytes_removed += fs::symlink_metadata(&path).map_or(0, |file| file.len());
        if !swept.dry_run {
            // A live server that is ending deletes its own lock file.
            if let Err(cause) = fs::remove_file(&path)
                && cause.kind() != io::ErrorKind::NotFound
            {
                return Err(Error::file("delete", &path, cause).hint("check its permissions"));
            }
            folders.insert(folder_of(&path).to_owned());
        }
    }
    durable::sync_folders(&folders)
}
