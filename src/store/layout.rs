//! Names the files of a store.
//!
//! Invariant: a folder, an archive and a remote all use these names, which are relative and have `/` on every platform.

use super::manifest::is_object_id;
use crate::base::ids::{ContentHash, IndexId};

pub const SHARDS: &str = "shards";
pub const MANIFESTS: &str = "manifests";
pub const REFS: &str = "refs";
pub const COMMITS: &str = "refs/commits";
pub const LATEST: &str = "refs/latest.json";
pub const LOCK: &str = "lock";
/// Each running live server has a lock file here, and a list of the indexes that it serves.
pub const LIVE_SERVERS: &str = "live/servers";
/// Each manifest that a live server made has an empty file here, which is named by its id.
pub const LIVE_MADE: &str = "live/made";
/// The name of a file that is still being written starts with this.
pub const DRAFT_PREFIX: &str = ".tmp";
pub const SHARD_SUFFIX: &str = ".parquet";
/// The names of manifests and refs end with this.
pub const JSON_SUFFIX: &str = ".json";

pub fn shard(table: &str, hash: &ContentHash) -> String {
    format!("{SHARDS}/{table}/{hash}{SHARD_SUFFIX}")
}

pub fn manifest(id: &IndexId) -> String {
    format!("{MANIFESTS}/{id}{JSON_SUFFIX}")
}

pub fn commit_ref(commit: &str) -> String {
    format!("{COMMITS}/{commit}{JSON_SUFFIX}")
}

/// The inverse of [`commit_ref`]. It gives `None` for the name of any other file.
pub fn commit_of_ref(name: &str) -> Option<&str> {
    name.strip_prefix(COMMITS)?.strip_prefix('/')?.strip_suffix(JSON_SUFFIX)
}

/// The id in the file name of a manifest or of a commit's ref. `None` for any other file.
pub(super) fn id_of(file_name: &str) -> Option<&str> {
    file_name.strip_suffix(JSON_SUFFIX).filter(|id| is_object_id(id))
}
