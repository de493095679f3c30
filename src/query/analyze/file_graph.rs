//! Sums up the edges between symbols into links between files.
//!
//! Invariant: files and links are sorted, there is at most one link from one file to another, and no file is linked
//! to itself.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, ReverseEdgeRow};

/// The position of a file in [`FileGraph::files`], that of a file it uses, and the number of pairs of symbols that edges
/// join between them.
pub type FileLink = (u32, u32, u32);

pub struct FileGraph {
    pub files: Vec<FilePath>,
    pub links: Vec<FileLink>,
}

impl FileGraph {
    /// Links the parsed files under `prefix`, which is empty or a folder with its `/`. Candidate edges do not count.
    pub fn of(index: &Index, prefix: &str) -> Result<Arc<Self>> {
        index.kept(prefix, || Self::read(index, prefix))
    }

    fn read(index: &Index, prefix: &str) -> Result<Self> {
        let _phase = tracing::info_span!("file_links").entered();
        let files = parsed_files(index, prefix)?;
        let positions: FxHashMap<&str, u32> = files.iter().map(FilePath::as_str).zip(0..).collect();
        // The reverse table has no lines, and so is the cheaper one to read.
        let by_shard =
            index.map_shards(Keys::Prefix(prefix), |edges: Vec<ReverseEdgeRow>| links_of(&edges, &positions))?;
        let links = summed(by_shard.into_iter().flatten().collect());
        Ok(Self { files, links })
    }
}

fn parsed_files(index: &Index, prefix: &str) -> Result<Vec<FilePath>> {
    let by_shard = index.map_shards(Keys::Prefix(prefix), |rows: Vec<FileRow>| {
        rows.into_iter().filter(FileRow::has_facts).map(|row| row.path).collect::<Vec<_>>()
    })?;
    let mut files: Vec<FilePath> = by_shard.into_iter().flatten().collect();
    files.sort_unstable();
    Ok(files)
}

fn links_of(edges: &[ReverseEdgeRow], positions: &FxHashMap<&str, u32>) -> Vec<FileLink> {
    let mut links = Vec::new();
    let mut counted = FxHashSet::default();
    for edge in edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE) {
        if let Some(&user) = positions.get(edge.src.path())
            && let Some(&used) = positions.get(edge.dst.path())
            && user != used
            && counted.insert((edge.src.as_str(), used_whole(edge)))
        {
            links.push((user, used, 1));
        }
    }
    summed(links)
}

/// The id of what an edge leads to, or for a field that of its type. Reading ten fields of a type is then one use of
/// it, and does not outweigh nine calls.
fn used_whole(edge: &ReverseEdgeRow) -> &str {
    match edge.dst.key().rsplit_once('.') {
        Some((_, member)) if edge.kind.is_use_of_member() => &edge.dst[..edge.dst.len() - member.len() - ".".len()],
        _ => &edge.dst,
    }
}

/// Sorts links, and merges those with the same ends.
fn summed(mut links: Vec<FileLink>) -> Vec<FileLink> {
    links.sort_unstable();
    let mut merged: Vec<FileLink> = Vec::new();
    for (user, used, edge_count) in links {
        match merged.last_mut() {
            Some((last_user, last_used, sum)) if *last_user == user && *last_used == used => *sum += edge_count,
            _ => merged.push((user, used, edge_count)),
        }
    }
    merged
}
