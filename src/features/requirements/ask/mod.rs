//! Questions about specifications. `docs/traceability.md` has the rules.

mod calls;
mod chain;
pub mod context;
pub mod coverage;
mod evidence;
pub mod impact;
pub mod levels;
pub mod matrix;
pub mod query;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::links::Links;
use crate::base::ids::FilePath;
pub use calls::Calls;
pub use chain::{CRITERIA, Chain};
pub use evidence::{Citation, CodeRef, CommitRef, TestRef};

use crate::base::error::Result;
use crate::base::kinds::{ItemType, Problem};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ItemCommitRow, ItemLinkRow, ItemRefRow, ItemRow, ProblemRow};

const NEAR_MATCHES: usize = 5;

/// All that an index says of specifications. An artifact is known by its place in `artifacts`.
pub struct Requirements<'i> {
    pub index: &'i Index,
    /// By type, then ID.
    pub artifacts: Vec<ItemRow>,
    pub links: Links,
    /// By file, then line.
    pub refs: Vec<ItemRefRow>,
    /// The newest first.
    pub commits: Vec<ItemCommitRow>,
    /// By file, then line.
    pub problems: Vec<ProblemRow>,
    by_id: FxHashMap<String, usize>,
    /// For each artifact, the `refs` and the `commits` that name it.
    naming: Vec<(Vec<usize>, Vec<usize>)>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Artifact")]
pub struct Item {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: ItemType,
    pub title: String,
    pub file: FilePath,
    pub line: u32,
}

/// A use of an ID that nothing defines.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dangling {
    pub r#ref: String,
    pub referenced_in: FilePath,
    pub line: u32,
}

impl<'i> Requirements<'i> {
    pub fn of(index: &'i Index) -> Result<Self> {
        let mut artifacts = index.rows::<ItemRow>(Keys::All)?;
        artifacts.sort_by_key(|artifact| artifact.kind);
        let by_id: FxHashMap<_, _> = artifacts.iter().map(|artifact| artifact.id.clone()).zip(0..).collect();
        let links = index.rows::<ItemLinkRow>(Keys::All)?;
        let pairs = links.iter().filter_map(|link| Some((*by_id.get(&link.source)?, *by_id.get(&link.target)?)));
        let links = Links::new(artifacts.iter().map(|artifact| artifact.kind).collect(), pairs);
        let mut refs = index.rows::<ItemRefRow>(Keys::All)?;
        refs.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        let mut commits = index.rows::<ItemCommitRow>(Keys::All)?;
        commits.sort_by_key(|commit| std::cmp::Reverse(commit.position));
        let mut naming = vec![(Vec::new(), Vec::new()); artifacts.len()];
        for (at, row) in refs.iter().enumerate() {
            row.artifacts.iter().filter_map(|id| by_id.get(id)).for_each(|&named| naming[named].0.push(at));
        }
        for (at, row) in commits.iter().enumerate() {
            row.artifacts
                .iter()
                .chain(&row.tasks)
                .filter_map(|id| by_id.get(id))
                .for_each(|&named| naming[named].1.push(at));
        }
        Ok(Self { index, artifacts, links, refs, commits, problems: index.rows(Keys::All)?, by_id, naming })
    }

    pub fn exact(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// In any letter case, with any dashes, and without its folder if that leaves no doubt.
    pub fn find(&self, id: &str) -> Option<usize> {
        let wanted = plain(id);
        let only = |is_match: &dyn Fn(&str) -> bool| {
            let mut found = (0..self.artifacts.len()).filter(|&at| is_match(&self.artifacts[at].id.to_lowercase()));
            found.next().filter(|_| found.next().is_none())
        };
        let without_folder = || only(&|id| id.split_once('/').is_some_and(|(_, bare)| bare == wanted));
        self.exact(id).or_else(|| only(&|id| id == wanted)).or_else(without_folder)
    }

    /// The IDs that `id` may be a slip for, the likeliest first.
    pub fn near(&self, id: &str) -> Vec<&str> {
        let bare = |id: &str| {
            let parts = id.rsplit('/').next().unwrap_or(id).split(['-', '_', ' ']);
            parts.map(|part| part.trim_start_matches('0')).collect::<String>().to_lowercase()
        };
        let (wanted, core) = (plain(id), bare(&plain(id)));
        let scored = self.artifacts.iter().filter_map(|artifact| {
            let (own, own_core) = (artifact.id.to_lowercase(), bare(&artifact.id));
            let distance = if own_core == core { 0 } else { strsim::osa_distance(&wanted, &own) };
            (distance <= wanted.len().div_ceil(3) || own.contains(&wanted)).then_some((distance, artifact.id.as_str()))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by_key(|(distance, _)| *distance);
        scored.into_iter().take(NEAR_MATCHES).map(|(_, id)| id).collect()
    }

    pub fn artifact(&self, at: usize) -> Item {
        let ItemRow { id, kind, title, path, line, .. } = self.artifacts[at].clone();
        Item { id, kind, title, file: path, line }
    }

    pub fn dangling(&self, is_wanted: impl Fn(&ProblemRow) -> bool) -> Vec<Dangling> {
        let rows = self.problems.iter().filter(|row| row.kind == Problem::Dangling && is_wanted(row));
        let mut found: Vec<_> = rows
            .map(|row| Dangling { r#ref: row.id.clone(), referenced_in: row.path.clone(), line: row.line })
            .collect();
        found.dedup_by(|a, b| (&a.r#ref, &a.referenced_in, a.line) == (&b.r#ref, &b.referenced_in, b.line));
        found
    }

    /// The artifacts of those IDs that exist.
    pub fn all_of<'s>(&'s self, ids: impl IntoIterator<Item = &'s String>) -> impl Iterator<Item = usize> {
        ids.into_iter().filter_map(|id| self.exact(id))
    }
}

fn plain(id: &str) -> String {
    id.trim().trim_matches(['`', '*']).to_lowercase().replace(['\u{2010}', '\u{2011}', '\u{2012}', '–', '—'], "-")
}

/// Whether a filter's value is part of a name, in any letter case.
fn passes(name: Option<&str>, filter: Option<&str>) -> bool {
    filter.is_none_or(|filter| name.is_some_and(|name| name.to_lowercase().contains(&filter.to_lowercase())))
}
