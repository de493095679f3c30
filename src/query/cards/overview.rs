//! The shape of a repository or of one file, counted from the index.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use serde::Serialize;

use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind};
use crate::base::paths::{self, is_secondary};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ChurnRow, EdgeRow, NameRow, ReverseEdgeRow, SymbolRow};

const TOP: usize = 5;
const FOLDERS: usize = 12;

/// A name with how often it occurs.
#[derive(Serialize)]
pub struct Counted<Name = String> {
    pub name: Name,
    pub count: usize,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Directory {
    pub path: String,
    pub file_count: usize,
    pub symbol_count: usize,
    /// Ids, by how many symbols of other files use them. Tests do not count.
    pub top_by_fan_in: Vec<Counted<SymbolId>>,
}

pub struct Overview {
    /// The largest first, with tests and vendored code last.
    pub directories: Vec<Directory>,
    pub most_changed: Vec<Counted>,
    pub entry_points: Vec<SymbolId>,
}

fn most<'a, T: Ord + ToOwned + ?Sized + 'a>(
    counts: impl IntoIterator<Item = (&'a T, usize)>,
    limit: usize,
) -> Vec<Counted<T::Owned>> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(name, count)| (Reverse(count), name));
    counts.into_iter().take(limit).map(|(name, count)| Counted { name: name.to_owned(), count }).collect()
}

fn tally<T: Ord>(names: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    names.fold(BTreeMap::new(), |mut counts, name| {
        *counts.entry(name).or_default() += 1;
        counts
    })
}

/// `prefix` is empty, or a folder with its `/`. The tables are read a shard at a time, to bound memory.
pub fn overview(index: &Index, prefix: &str) -> Result<Overview> {
    let sizes = index.map_shards(Keys::Prefix(prefix), |symbols: Vec<SymbolRow>| {
        symbols.chunk_by(|a, b| a.path == b.path).map(|run| (run[0].path.clone(), run.len())).collect::<Vec<_>>()
    })?;
    let mut files = BTreeMap::<FilePath, usize>::new();
    sizes.into_iter().flatten().for_each(|(path, symbols)| *files.entry(path).or_default() += symbols);
    let folders = folders(prefix, &files);
    let folder = |path: &str| -> &str {
        let found = paths::folders_above(path)
            .find_map(|folder| folders.get(&path[..folder.len() + usize::from(!folder.is_empty())]));
        found.map_or(prefix, String::as_str)
    };
    let mut directories = BTreeMap::<&str, Directory>::new();
    for (path, symbols) in &files {
        let directory = directories.entry(folder(path)).or_default();
        directory.file_count += 1;
        directory.symbol_count += symbols - 1;
    }
    let most_used = index.map_shards(Keys::Prefix(prefix), |edges: Vec<ReverseEdgeRow>| {
        let mut taken = BTreeMap::<&str, usize>::new();
        let mut used = most(tally(edges.iter().filter(|edge| is_outside_use(edge)).map(|edge| &edge.dst)), usize::MAX);
        used.retain(|used| *taken.entry(folder(used.name.path())).and_modify(|n| *n += 1).or_insert(1) <= TOP);
        used
    })?;
    for used in most(most_used.iter().flatten().map(|used| (&used.name, used.count)), usize::MAX) {
        let top = &mut directories.entry(folder(used.name.path())).or_default().top_by_fan_in;
        top.extend((top.len() < TOP).then_some(used));
    }
    let mut directories: Vec<_> =
        directories.into_iter().map(|(path, rest)| Directory { path: path.into(), ..rest }).collect();
    directories
        .sort_by_key(|directory| (is_secondary(&format!("{}a", directory.path)), Reverse(directory.symbol_count)));

    let churn = index.rows::<ChurnRow>(Keys::Prefix(prefix))?;
    let changed = churn
        .iter()
        .filter(|row| row.commits > 1 && files.contains_key(&row.path))
        .map(|row| (row.path.as_str(), row.commits as usize));
    let mut mains = index.rows::<NameRow>(Keys::Exact("main"))?;
    mains.retain(|row| row.kind.is_callable() && row.id.starts_with(prefix) && !paths::is_test(row.id.path()));
    Ok(Overview {
        directories,
        most_changed: most(changed, TOP),
        entry_points: mains.into_iter().map(|row| row.id).collect(),
    })
}

fn is_outside_use(edge: &ReverseEdgeRow) -> bool {
    let from = edge.src.path();
    let to = edge.dst.path();
    let name = edge.dst.key();
    edge.confidence >= DEFAULT_MIN_CONFIDENCE
        && edge.kind != EdgeKind::Import
        && from != to
        && !name.is_empty()
        && !is_secondary(from)
}

/// The folders to count by, each with its `/`: the heaviest is replaced by those inside it until there are enough.
fn folders(prefix: &str, files: &BTreeMap<FilePath, usize>) -> BTreeSet<String> {
    let (mut folders, mut unopened) = (BTreeSet::new(), BinaryHeap::from([(true, 0, prefix)]));
    while folders.len() + unopened.len() < FOLDERS
        && let Some((_, _, opened)) = unopened.pop()
    {
        let mut inner = BTreeMap::<&str, usize>::new();
        for (path, symbols) in files.iter().filter(|(path, _)| path.starts_with(opened)) {
            match path[opened.len()..].find('/') {
                Some(slash) => *inner.entry(&path[..=opened.len() + slash]).or_default() += symbols,
                None => _ = folders.insert(opened.to_owned()),
            }
        }
        unopened
            .extend(inner.into_iter().map(|(folder, weight)| (!is_secondary(&format!("{folder}a")), weight, folder)));
    }
    folders.extend(unopened.into_iter().map(|(_, _, folder)| folder.to_owned()));
    folders
}

/// The files that a file uses and those that use it, by number of edges.
pub fn neighbouring_files(index: &Index, path: &str) -> Result<[Vec<Counted>; 2]> {
    let prefix = format!("{path}:");
    let uses = index.rows::<EdgeRow>(Keys::Prefix(&prefix))?.into_iter().map(|edge| (edge.dst, edge.confidence));
    let users =
        index.rows::<ReverseEdgeRow>(Keys::Prefix(&prefix))?.into_iter().map(|edge| (edge.src, edge.confidence));
    Ok([uses.collect(), users.collect()].map(|ends: Vec<(SymbolId, f64)>| {
        let sure = ends.iter().filter(|(_, confidence)| *confidence >= DEFAULT_MIN_CONFIDENCE);
        most(tally(sure.map(|(id, _)| id.path()).filter(|other| *other != path)), usize::MAX)
    }))
}
