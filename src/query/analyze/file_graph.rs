//! Which files use which.

use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, ReverseEdgeRow};

pub struct FileGraph {
    /// Sorted.
    pub files: Vec<FilePath>,
    /// The user's position in `files`, that of the file it uses, and the number of edges. Sorted, without self links.
    pub links: Vec<(u32, u32, u32)>,
}

impl FileGraph {
    /// The parsed files under `prefix`, which is empty or a folder with its `/`. Candidate edges do not count.
    pub fn of(index: &Index, prefix: &str) -> Result<Self> {
        let parsed = index.map_shards(Keys::Prefix(prefix), |rows: Vec<FileRow>| {
            rows.into_iter().filter(FileRow::has_facts).map(|row| row.path).collect::<Vec<_>>()
        })?;
        let mut files: Vec<FilePath> = parsed.into_iter().flatten().collect();
        files.sort_unstable();
        let positions: FxHashMap<&str, u32> = files.iter().map(FilePath::as_str).zip(0..).collect();
        // The reverse table has no lines, and so is the cheaper one to read.
        let links = index.map_shards(Keys::Prefix(prefix), |edges: Vec<ReverseEdgeRow>| {
            let file_of = |id: &SymbolId| positions.get(id.path()).copied();
            let sure = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
            let links = sure.filter_map(|edge| Some((file_of(&edge.src)?, file_of(&edge.dst)?, 1)));
            summed(links.filter(|(from, to, _)| from != to).collect())
        })?;
        Ok(Self { files, links: summed(links.into_iter().flatten().collect()) })
    }
}

fn summed(mut links: Vec<(u32, u32, u32)>) -> Vec<(u32, u32, u32)> {
    links.sort_unstable();
    let pairs = links.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
    pairs.map(|run| (run[0].0, run[0].1, run.iter().map(|link| link.2).sum())).collect()
}
