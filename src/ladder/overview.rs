//! The shape of a repository or of one file, counted from the index.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::search::is_secondary;
use crate::error::Result;
use crate::index::Index;
use crate::model::{DEFAULT_MIN_CONFIDENCE, EdgeKind, split_id};
use crate::paths;
use crate::store::Keys;
use crate::store::tables::{ChurnRow, EdgeRow, NameRow, ReverseEdgeRow, SymbolRow};

const TOP: usize = 5;

/// A name with how often it occurs.
#[derive(Serialize)]
pub struct Counted {
    pub name: String,
    pub count: usize,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Directory {
    pub path: String,
    pub file_count: usize,
    pub symbol_count: usize,
    /// Ids, by how many symbols of other files use them. Tests do not count.
    pub top_by_fan_in: Vec<Counted>,
}

pub struct Overview {
    /// The largest first, with tests and vendored code last.
    pub directories: Vec<Directory>,
    pub most_changed: Vec<Counted>,
    pub entry_points: Vec<String>,
}

fn most<'a>(counts: impl IntoIterator<Item = (&'a str, usize)>, limit: usize) -> Vec<Counted> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(name, count)| (Reverse(count), name));
    counts.into_iter().take(limit).map(|(name, count)| Counted { name: name.into(), count }).collect()
}

fn tally<'a>(names: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    names.fold(BTreeMap::new(), |mut counts, name| {
        *counts.entry(name).or_default() += 1;
        counts
    })
}

/// `prefix` is empty, or a folder with its `/`. What lies more than two folders below it is counted with those.
pub fn overview(index: &Index, prefix: &str) -> Result<Overview> {
    let folder = |path: &str| {
        let end = path.match_indices('/').map(|(at, _)| at + 1).filter(|&end| end > prefix.len()).take(2).last();
        path[..end.unwrap_or(prefix.len())].to_owned()
    };
    let mut directories = BTreeMap::<String, Directory>::new();
    for symbol in index.rows::<SymbolRow>(Keys::Prefix(prefix))? {
        let directory = directories.entry(folder(&symbol.path)).or_default();
        *if symbol.name.is_empty() { &mut directory.file_count } else { &mut directory.symbol_count } += 1;
    }
    let mut edges = index.rows::<ReverseEdgeRow>(Keys::Prefix(prefix))?;
    edges.retain(|edge| {
        let ((from, _), (to, name)) = (split_id(&edge.src), split_id(&edge.dst));
        edge.confidence >= DEFAULT_MIN_CONFIDENCE
            && edge.kind != EdgeKind::Import
            && from != to
            && !name.is_empty()
            && !is_secondary(from)
    });
    for used in most(tally(edges.iter().map(|edge| edge.dst.as_str())), usize::MAX) {
        let top = &mut directories.entry(folder(split_id(&used.name).0)).or_default().top_by_fan_in;
        top.extend((top.len() < TOP).then_some(used));
    }
    let mut directories: Vec<_> = directories.into_iter().map(|(path, rest)| Directory { path, ..rest }).collect();
    directories
        .sort_by_key(|directory| (is_secondary(&format!("{}a", directory.path)), Reverse(directory.symbol_count)));

    let churn = index.rows::<ChurnRow>(Keys::Prefix(prefix))?;
    let changed = churn.iter().filter(|row| row.commits > 1).map(|row| (row.path.as_str(), row.commits as usize));
    let mut mains = index.rows::<NameRow>(Keys::Exact("main"))?;
    mains.retain(|row| row.kind.is_callable() && row.id.starts_with(prefix) && !paths::is_test(split_id(&row.id).0));
    Ok(Overview {
        directories,
        most_changed: most(changed, TOP),
        entry_points: mains.into_iter().map(|row| row.id).collect(),
    })
}

/// The files that a file uses and those that use it, by number of edges.
pub fn neighbouring_files(index: &Index, path: &str) -> Result<[Vec<Counted>; 2]> {
    let prefix = format!("{path}:");
    let uses = index.rows::<EdgeRow>(Keys::Prefix(&prefix))?.into_iter().map(|edge| (edge.dst, edge.confidence));
    let users =
        index.rows::<ReverseEdgeRow>(Keys::Prefix(&prefix))?.into_iter().map(|edge| (edge.src, edge.confidence));
    Ok([uses.collect(), users.collect()].map(|ends: Vec<(String, f64)>| {
        let sure = ends.iter().filter(|(_, confidence)| *confidence >= DEFAULT_MIN_CONFIDENCE);
        most(tally(sure.map(|(id, _)| split_id(id).0).filter(|other| *other != path)), usize::MAX)
    }))
}
