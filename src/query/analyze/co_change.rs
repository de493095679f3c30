//! Finds files that change in the same commits.
//!
//! Invariant: only files that still exist are paired. An index without history is refused, so that an empty answer
//! always means that no files are coupled.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::query::relations::{LinkKind, Tie, Ties};
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::manifest::HISTORY_LAYER;
use crate::store::tables::{CommitRow, FileRow};

const MIN_COMMITS: usize = 3;
const MIN_COUPLING: f64 = 0.3;

#[derive(Serialize)]
pub struct Pair {
    pub files: [String; 2],
    /// How many commits changed both files.
    pub commits: usize,
    /// The share of the less often changed file's commits that also changed the other.
    pub coupling: f64,
}

/// How many commits changed each file, and each sorted pair of files.
#[derive(Default)]
struct CommitCounts<'c> {
    by_file: BTreeMap<&'c str, usize>,
    by_pair: BTreeMap<[&'c str; 2], usize>,
}

/// The coupled files, those with the most commits first.
pub fn pairs(index: &Index) -> Result<Arc<Vec<Pair>>> {
    index.kept("", || find_pairs(index))
}

fn find_pairs(index: &Index) -> Result<Vec<Pair>> {
    if !index.at.layers.contains_key(HISTORY_LAYER) {
        return Err(Error::usage("the index has no history, as in a shallow clone or a plain folder")
            .hint("run `sdl build` in a full clone (with actions/checkout, set `fetch-depth: 0`)"));
    }
    let commits = index.rows::<CommitRow>(Keys::All)?;
    let counts = count_commits(index, &commits)?;

    let mut pairs = Vec::new();
    for ([first, second], shared_commits) in counts.by_pair {
        if shared_commits < MIN_COMMITS {
            continue;
        }
        let percent = 100 * shared_commits / counts.by_file[first].min(counts.by_file[second]);
        let coupling = percent as f64 / 100.0;
        if coupling >= MIN_COUPLING {
            pairs.push(Pair { files: [first.to_owned(), second.to_owned()], commits: shared_commits, coupling });
        }
    }
    pairs.sort_by_key(|pair| Reverse(pair.commits));
    Ok(pairs)
}

fn count_commits<'c>(index: &Index, commits: &'c [CommitRow]) -> Result<CommitCounts<'c>> {
    let mut all_paths: Vec<&str> = commits.iter().flat_map(|commit| &commit.paths).map(String::as_str).collect();
    all_paths.sort_unstable();
    let existing_files = index.rows::<FileRow>(Keys::AnyOf(&all_paths))?;

    let mut counts = CommitCounts::default();
    for commit in commits {
        let changed: Vec<&str> =
            commit.paths.iter().map(String::as_str).filter(|path| find(&existing_files, path).is_some()).collect();
        for &path in &changed {
            *counts.by_file.entry(path).or_default() += 1;
            for &later_path in changed.iter().filter(|other| **other > path) {
                *counts.by_pair.entry([path, later_path]).or_default() += 1;
            }
        }
    }
    Ok(counts)
}

/// The pairs as ties between the files' top levels, with the coupling as their confidence.
pub fn ties(index: &Index) -> Result<Ties> {
    let mut ties = Vec::new();
    for pair in pairs(index)?.iter() {
        let [first, second] = pair.files.each_ref().map(|path| SymbolId::new(path, ""));
        ties.push(Tie { confidence: pair.coupling, ..Tie::new(first, LinkKind::FileChangesWith, second) });
    }
    Ok(Ties::new(ties))
}
