//! Deletes old refs, and every file that no other ref reaches.
//!
//! Invariant: refs go before manifests and manifests before shards, so a crash leaves no index with a hole in it.

use std::collections::BTreeSet;
use std::fs::{self, TryLockError};
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::durable::{self, folder_of, unwritable};
use super::{Listed, Ref, Store, layout, names_in};
use crate::base::error::{Error, Result};
use crate::base::ids::ContentHash;

/// A commit's index stays if either rule keeps it, or if there is no rule. The latest build always stays.
pub struct Retention {
    pub newest: Option<usize>,
    pub younger_than: Option<Duration>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Swept {
    pub dry_run: bool,
    pub commits_removed: Vec<String>,
    pub commits_kept: usize,
    pub files_removed: usize,
    pub bytes_removed: u64,
}

impl Retention {
    fn keeps(&self, rank: usize, listed: &Listed) -> bool {
        let age = listed.written.and_then(|time| time.elapsed().ok()).unwrap_or_default();
        let rules = [self.newest.map(|newest| rank < newest), self.younger_than.map(|limit| age < limit)];
        rules.contains(&Some(true)) || rules == [None, None]
    }
}

pub fn collect(store: &Store, retention: &Retention, dry_run: bool, on_wait: impl FnOnce()) -> Result<Swept> {
    let lock = || {
        let lock = store.lock_file()?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            on_wait();
        }
        lock.lock().map(|()| lock)
    };
    let _lock = if dry_run { store.hold() } else { Some(lock().map_err(|cause| unwritable(&store.root, cause))?) };

    let mut refs = store.refs();
    let latest = refs.first().is_some_and(|listed| listed.name == layout::LATEST).then(|| refs.remove(0));
    let of_latest = latest.as_ref().and_then(|latest| latest.at.as_ref().ok()).map(|at| at.names(false).collect());
    let of_latest: Vec<String> = of_latest.unwrap_or_default();
    let (kept, old): (Vec<_>, Vec<_>) = refs
        .into_iter()
        .enumerate()
        .partition(|(rank, listed)| retention.keeps(*rank, listed) || of_latest.contains(&listed.name));
    let commit = |listed: &Listed| Some(Path::new(&listed.name).file_stem()?.to_str()?.to_owned());
    let commits_removed = old.iter().filter_map(|(_, listed)| commit(listed)).collect();
    let mut swept = Swept { dry_run, commits_removed, commits_kept: kept.len(), ..Swept::default() };

    let mut reached = FxHashSet::default();
    for listed in latest.into_iter().chain(kept.into_iter().map(|(_, listed)| listed)) {
        listed.at.and_then(|at| reach(store, at, &mut reached)).map_err(|error| {
            let file = store.root.join(listed.name);
            Error::new(format!("nothing was deleted, since it is not known what an index needs: {}", error.message))
                .hint(format!("build that index again, or give it up by deleting {}", file.display()))
        })?;
    }
    let unreached = |folder: String, extension: &str| -> Vec<String> {
        let is_ours = |name: &String| {
            name.starts_with(layout::DRAFT_PREFIX)
                || name.strip_suffix(extension).is_some_and(|stem| stem.parse::<ContentHash>().is_ok())
        };
        let names = names_in(&store.root.join(&folder)).into_iter().filter(is_ours);
        names.map(|name| format!("{folder}/{name}")).filter(|name| !reached.contains(name)).collect()
    };
    let drafts = [layout::REFS, layout::COMMITS].into_iter().flat_map(|folder| unreached(folder.into(), "/"));
    let tables = fs::read_dir(store.root.join(layout::SHARDS)).into_iter().flatten().flatten();
    // A linked folder lies outside the store.
    let tables = tables.filter(|table| table.file_type().is_ok_and(|kind| kind.is_dir()));
    let shards =
        tables.flat_map(|table| unreached(format!("{}/{}", layout::SHARDS, table.file_name().display()), ".parquet"));
    let rounds: [Vec<String>; 3] = [
        old.into_iter().map(|(_, listed)| listed.name).chain(drafts).collect(),
        unreached(layout::MANIFESTS.into(), ".json"),
        shards.collect(),
    ];
    rounds.iter().try_for_each(|names| remove(store, names, &mut swept))?;
    Ok(swept)
}

fn reach(store: &Store, at: Ref, reached: &mut FxHashSet<String>) -> Result<()> {
    if !at.manifest_ids().all(|id| reached.contains(&layout::manifest(id))) {
        let bundle = store.bundle(at)?;
        reached.extend(bundle.manifest_files().map(|(name, _)| name));
        reached.extend(bundle.shards().into_iter().map(|(table, shard)| layout::shard(table, &shard.hash)));
    }
    Ok(())
}

fn remove(store: &Store, names: &[String], swept: &mut Swept) -> Result<()> {
    let mut folders = BTreeSet::new();
    for path in names.iter().map(|name| store.root.join(name)) {
        swept.files_removed += 1;
        swept.bytes_removed += fs::symlink_metadata(&path).map_or(0, |file| file.len());
        if !swept.dry_run {
            fs::remove_file(&path)
                .map_err(|cause| Error::file("delete", &path, cause).hint("check its permissions"))?;
            folders.insert(folder_of(&path).to_owned());
        }
    }
    durable::sync_folders(&folders)
}
