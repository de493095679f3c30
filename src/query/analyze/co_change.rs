//! Files that change in the same commits.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::query::relations::{LinkKind, Tie, Ties};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::manifest::HISTORY_LAYER;
use crate::store::tables::{CommitRow, FileRow};

const MIN_COMMITS: usize = 3;
const MIN_COUPLING: f64 = 0.3;

#[derive(Serialize)]
pub struct Pair {
    pub files: [String; 2],
    pub commits: usize,
    /// The share of the less often changed file's commits that also changed the other.
    pub coupling: f64,
}

/// Of files that still exist, with the most commits first.
pub fn pairs(index: &Index) -> Result<Vec<Pair>> {
    if !index.at.layers.contains_key(HISTORY_LAYER) {
        return Err(Error::new("the index has no history, as in a shallow clone or a plain folder")
            .hint("run `sdl build` in a full clone (with actions/checkout, set `fetch-depth: 0`)"));
    }
    let commits = index.rows::<CommitRow>(Keys::All)?;
    let mut paths: Vec<&str> = commits.iter().flat_map(|commit| &commit.paths).map(String::as_str).collect();
    paths.sort_unstable();
    let existing = index.rows::<FileRow>(Keys::AnyOf(&paths))?;
    let (mut alone, mut together) = (BTreeMap::<&str, usize>::new(), BTreeMap::<[&str; 2], usize>::new());
    for commit in &commits {
        let paths = || commit.paths.iter().filter(|path| crate::store::index::find(&existing, path).is_some());
        for path in paths() {
            *alone.entry(path).or_default() += 1;
            paths().filter(|other| *other > path).for_each(|other| *together.entry([path, other]).or_default() += 1);
        }
    }
    let pair = |(files, commits): ([&str; 2], usize)| {
        let coupling = (100 * commits / alone[files[0]].min(alone[files[1]])) as f64 / 100.0;
        Pair { files: files.map(str::to_owned), commits, coupling }
    };
    let mut pairs: Vec<Pair> = together.into_iter().filter(|(_, commits)| *commits >= MIN_COMMITS).map(pair).collect();
    pairs.retain(|pair| pair.coupling >= MIN_COUPLING);
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.commits));
    Ok(pairs)
}

pub fn ties(index: &Index) -> Result<Ties> {
    let tie = |Pair { files: [a, b], coupling, .. }| Tie {
        confidence: coupling,
        ..Tie::new(SymbolId::new(&a, ""), LinkKind::FileChangesWith, SymbolId::new(&b, ""))
    };
    Ok(Ties::new(pairs(index)?.into_iter().map(tie).collect()))
}
