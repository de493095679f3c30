//! Counts the shape of a repository, of a folder or of one file from the index.
//!
//! Invariant: for a repository or folder, symbols and edges are reduced a shard at a time, so neither table is ever in
//! RAM whole.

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

/// The length of the lists of the most used symbols and the most changed files.
const TOP_ENTRIES: usize = 5;
/// Folders are opened until there are at least this many to show.
const WANTED_FOLDERS: usize = 12;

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
    /// The symbols that the most symbols of other files use. Tests do not count.
    pub top_by_fan_in: Vec<Counted<SymbolId>>,
}

pub struct Overview {
    /// The largest come first, and tests and vendored code last.
    pub directories: Vec<Directory>,
    pub most_changed: Vec<Counted>,
    pub entry_points: Vec<SymbolId>,
}

/// For each file, its number of symbols with the top level included.
type FileSizes = BTreeMap<FilePath, usize>;

/// Describes what lies under `prefix`, which is empty or a folder with its `/`.
pub fn overview(index: &Index, prefix: &str) -> Result<Overview> {
    let _phase = tracing::info_span!("overview").entered();
    let files = file_sizes(index, prefix)?;
    Ok(Overview {
        directories: directories(index, prefix, &files)?,
        most_changed: most_changed(index, prefix, &files)?,
        entry_points: main_functions(index, prefix)?,
    })
}

fn file_sizes(index: &Index, prefix: &str) -> Result<FileSizes> {
    let by_shard = index.map_shards(Keys::Prefix(prefix), |symbols: Vec<SymbolRow>| {
        let by_file = symbols.chunk_by(|left, right| left.path == right.path);
        by_file.map(|of_file| (of_file[0].path.clone(), of_file.len())).collect::<Vec<_>>()
    })?;
    let mut sizes = FileSizes::new();
    // The symbols of one file may lie in several shards.
    for (path, symbol_count) in by_shard.into_iter().flatten() {
        *sizes.entry(path).or_default() += symbol_count;
    }
    Ok(sizes)
}

fn directories(index: &Index, prefix: &str, files: &FileSizes) -> Result<Vec<Directory>> {
    let folders = ShownFolders::choose(prefix, files);
    let mut by_folder = BTreeMap::<&str, Directory>::new();
    for (path, symbol_count) in files {
        let directory = by_folder.entry(folders.holding(path)).or_default();
        directory.file_count += 1;
        // The file's top level is not counted.
        directory.symbol_count += symbol_count - 1;
    }
    for symbol in most_used_symbols(index, &folders)? {
        let directory = by_folder.entry(folders.holding(symbol.name.path())).or_default();
        if directory.top_by_fan_in.len() < TOP_ENTRIES {
            directory.top_by_fan_in.push(symbol);
        }
    }
    let mut directories: Vec<Directory> =
        by_folder.into_iter().map(|(path, directory)| Directory { path: path.into(), ..directory }).collect();
    directories.sort_by_key(|directory| (is_secondary_folder(&directory.path), Reverse(directory.symbol_count)));
    Ok(directories)
}

/// The symbols that other files use most, the most used first. Each shard gives only its best for each folder.
fn most_used_symbols(index: &Index, folders: &ShownFolders) -> Result<Vec<Counted<SymbolId>>> {
    let by_shard = index.map_shards(Keys::Prefix(folders.prefix), |edges: Vec<ReverseEdgeRow>| {
        let mut uses: Vec<&ReverseEdgeRow> = edges.iter().filter(|edge| is_outside_use(edge)).collect();
        uses.dedup_by(|later, earlier| later.dst == earlier.dst && later.src == earlier.src);
        let used = uses.iter().map(|edge| &edge.dst);
        let mut most_used = highest_first(tally(used));
        let mut seen_in_folder = BTreeMap::<&str, usize>::new();
        most_used.retain(|symbol| {
            let seen = seen_in_folder.entry(folders.holding(symbol.name.path())).or_default();
            *seen += 1;
            *seen <= TOP_ENTRIES
        });
        most_used
    })?;
    Ok(highest_first(by_shard.iter().flatten().map(|symbol| (&symbol.name, symbol.count))))
}

/// Whether the edge is a sure use of a symbol by the product's code in another file. Fields are left out, since
/// the much-read fields of one type would fill a list.
fn is_outside_use(edge: &ReverseEdgeRow) -> bool {
    edge.confidence >= DEFAULT_MIN_CONFIDENCE
        && edge.kind != EdgeKind::Import
        && !edge.kind.is_use_of_member()
        && edge.src.path() != edge.dst.path()
        && !edge.dst.is_top_level()
        && !is_secondary(edge.src.path())
}

fn most_changed(index: &Index, prefix: &str, files: &FileSizes) -> Result<Vec<Counted>> {
    let churn = index.rows::<ChurnRow>(Keys::Prefix(prefix))?;
    let changed = churn.iter().filter(|row| row.commits > 1 && files.contains_key(&row.path));
    let mut most_changed = highest_first(changed.map(|row| (row.path.as_str(), row.commits as usize)));
    most_changed.truncate(TOP_ENTRIES);
    Ok(most_changed)
}

fn main_functions(index: &Index, prefix: &str) -> Result<Vec<SymbolId>> {
    let mut mains = index.rows::<NameRow>(Keys::Exact("main"))?;
    mains.retain(|row| row.kind.is_callable() && row.id.path().starts_with(prefix) && !paths::is_test(row.id.path()));
    Ok(mains.into_iter().map(|row| row.id).collect())
}

/// The folders that an overview counts by, each with its `/`.
struct ShownFolders<'a> {
    prefix: &'a str,
    folders: BTreeSet<String>,
}

/// A folder that may yet be replaced by those inside it. The greatest is opened first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unopened<'a> {
    is_product: bool,
    symbol_count: usize,
    path: &'a str,
}

impl<'a> ShownFolders<'a> {
    /// Replaces the heaviest folder by those inside it, until there are enough.
    fn choose(prefix: &'a str, files: &FileSizes) -> Self {
        let mut folders = BTreeSet::new();
        let mut unopened = BinaryHeap::from([Unopened { is_product: true, symbol_count: 0, path: prefix }]);
        while folders.len() + unopened.len() < WANTED_FOLDERS
            && let Some(Unopened { path: opened, .. }) = unopened.pop()
        {
            let mut subfolders = BTreeMap::<&str, usize>::new();
            for (path, symbol_count) in files.iter().filter(|(path, _)| path.starts_with(opened)) {
                if let Some(slash) = path[opened.len()..].find('/') {
                    *subfolders.entry(&path[..=opened.len() + slash]).or_default() += symbol_count;
                } else {
                    // The opened folder stays, for the files that lie directly in it.
                    folders.insert(opened.to_owned());
                }
            }
            for (path, symbol_count) in subfolders {
                unopened.push(Unopened { is_product: !is_secondary_folder(path), symbol_count, path });
            }
        }
        folders.extend(unopened.into_iter().map(|folder| folder.path.to_owned()));
        Self { prefix, folders }
    }

    /// The innermost of the folders that holds a file.
    fn holding(&self, path: &str) -> &str {
        for folder in paths::folders_above(path) {
            let with_slash = if folder.is_empty() { "" } else { &path[..=folder.len()] };
            if let Some(shown) = self.folders.get(with_slash) {
                return shown;
            }
        }
        self.prefix
    }
}

/// Whether a plainly named file in this folder, which ends with its `/`, would be a test or vendored code.
fn is_secondary_folder(folder: &str) -> bool {
    is_secondary(&format!("{folder}a"))
}

/// The files that a file uses, and the files that use it, each by the number of pairs of symbols that edges join.
pub fn neighbouring_files(index: &Index, path: &str) -> Result<[Vec<Counted>; 2]> {
    let top_level = SymbolId::new(path, "");
    let mut outgoing = index.rows::<EdgeRow>(Keys::Prefix(&top_level))?;
    outgoing.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    outgoing.dedup_by(|later, earlier| later.src == earlier.src && later.dst == earlier.dst);
    let mut incoming = index.rows::<ReverseEdgeRow>(Keys::Prefix(&top_level))?;
    incoming.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    incoming.dedup_by(|later, earlier| later.src == earlier.src && later.dst == earlier.dst);
    let used = outgoing.iter().map(|edge| &edge.dst);
    let users = incoming.iter().map(|edge| &edge.src);
    Ok([count_other_files(used, path), count_other_files(users, path)])
}

fn count_other_files<'a>(ids: impl Iterator<Item = &'a SymbolId>, this_file: &str) -> Vec<Counted> {
    highest_first(tally(ids.map(SymbolId::path).filter(|path| *path != this_file)))
}

fn tally<T: Ord>(names: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// Sorts by count, and equal counts by name.
pub fn highest_first<'a, T: Ord + ToOwned + ?Sized + 'a>(
    counts: impl IntoIterator<Item = (&'a T, usize)>,
) -> Vec<Counted<T::Owned>> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(name, count)| (Reverse(count), name));
    counts.into_iter().map(|(name, count)| Counted { name: name.to_owned(), count }).collect()
}
