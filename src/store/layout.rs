//! The names of a store's files. A folder, an archive and a remote all use them.

use crate::base::ids::{ContentHash, IndexId};
pub const SHARDS: &str = "shards";
pub const MANIFESTS: &str = "manifests";
pub const REFS: &str = "refs";
pub const COMMITS: &str = "refs/commits";
pub const LATEST: &str = "refs/latest.json";
pub const LOCK: &str = "lock";
/// Starts the name of a file that is still being written.
pub const DRAFT_PREFIX: &str = ".tmp";

pub fn shard(table: &str, hash: &ContentHash) -> String {
    format!("{SHARDS}/{table}/{hash}.parquet")
}

pub fn manifest(id: &IndexId) -> String {
    format!("{MANIFESTS}/{id}.json")
}

pub fn commit_ref(commit: &str) -> String {
    format!("{COMMITS}/{commit}.json")
}
