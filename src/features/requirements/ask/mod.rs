//! Answers questions about the items of an index. [`Requirements`] loads their tables, and each public module makes
//! the reply to one question.
//!
//! Invariant: an item is known by its position in the list of all items, which is sorted by type and then by ID. So
//! sorting positions puts items into the order in which replies list them.

mod annotation;
mod calls;
mod chain;
pub mod context;
pub mod coverage;
mod evidence;
pub mod impact;
pub mod levels;
mod lookup;
pub mod matrix;
pub mod query;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

pub use calls::Calls;
pub use chain::{CRITERIA, Chain};
pub use evidence::{Citation, CodeRef, CommitRef, TestRef};

use super::links::{Link, Links};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{ItemType, Problem};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ItemCommitRow, ItemLinkRow, ItemRefRow, ItemRow, ProblemRow};

/// All that an index says about its items.
pub struct Requirements<'i> {
    pub index: &'i Index,
    /// The items, sorted by type and then by ID.
    pub artifacts: Vec<ItemRow>,
    pub links: Links,
    /// The symbols that name items, sorted by file and then by line.
    pub refs: Vec<ItemRefRow>,
    /// The commits that name items, the newest first.
    pub commits: Vec<ItemCommitRow>,
    /// The problems, sorted by file and then by line.
    pub problems: Vec<ProblemRow>,
    by_id: FxHashMap<String, usize>,
    /// For each item, what names it.
    named_by: Vec<NamedBy>,
}

/// The positions in [`Requirements::refs`] and [`Requirements::commits`] of the rows that name one item.
#[derive(Clone, Default)]
struct NamedBy {
    refs: Vec<usize>,
    commits: Vec<usize>,
}

// An item as replies show it. A doc comment here would become part of the published schemas.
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
#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dangling {
    pub r#ref: String,
    pub referenced_in: FilePath,
    pub line: u32,
}

impl<'i> Requirements<'i> {
    pub fn of(index: &'i Index) -> Result<Self> {
        let mut items = index.rows::<ItemRow>(Keys::All)?;
        items.sort_by_key(|row| row.kind);
        let by_id: FxHashMap<String, usize> = items.iter().map(|row| row.id.clone()).zip(0..).collect();

        let link_rows = index.rows::<ItemLinkRow>(Keys::All)?;
        let link_of =
            |row: &ItemLinkRow| Some(Link { source: *by_id.get(&row.source)?, target: *by_id.get(&row.target)? });
        let links = Links::new(items.iter().map(|row| row.kind).collect(), link_rows.iter().filter_map(link_of));

        let mut refs = index.rows::<ItemRefRow>(Keys::All)?;
        refs.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        let mut commits = index.rows::<ItemCommitRow>(Keys::All)?;
        commits.sort_by_key(|commit| Reverse(commit.position));

        let mut named_by = vec![NamedBy::default(); items.len()];
        for (at, row) in refs.iter().enumerate() {
            for &item in row.artifacts.iter().filter_map(|id| by_id.get(id)) {
                named_by[item].refs.push(at);
            }
        }
        for (at, row) in commits.iter().enumerate() {
            for &item in row.artifacts.iter().chain(&row.tasks).filter_map(|id| by_id.get(id)) {
                named_by[item].commits.push(at);
            }
        }
        let problems = index.rows(Keys::All)?;
        Ok(Self { index, artifacts: items, links, refs, commits, problems, by_id, named_by })
    }

    /// The item that has exactly this ID. [`Self::find`] is for what a person types.
    pub fn exact(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// The items that have these IDs. An ID that nothing defines is left out.
    pub fn all_of<'s>(&'s self, ids: impl IntoIterator<Item = &'s String>) -> impl Iterator<Item = usize> {
        ids.into_iter().filter_map(|id| self.exact(id))
    }

    /// Describes an item for a reply.
    pub fn artifact(&self, item: usize) -> Item {
        let row = &self.artifacts[item];
        Item { id: row.id.clone(), kind: row.kind, title: row.title.clone(), file: row.path.clone(), line: row.line }
    }

    /// The dangling references that `is_wanted` accepts. An ID is listed once for each line that uses it.
    pub fn dangling(&self, is_wanted: impl Fn(&ProblemRow) -> bool) -> Vec<Dangling> {
        let mut uses: Vec<Dangling> = self
            .problems
            .iter()
            .filter(|row| row.kind == Problem::Dangling && is_wanted(row))
            .map(|row| Dangling { r#ref: row.id.clone(), referenced_in: row.path.clone(), line: row.line })
            .collect();
        uses.dedup();
        uses
    }

    /// The references from code and tests that name the item itself, and not just a supporter.
    fn refs_naming(&self, item: usize) -> impl Iterator<Item = &ItemRefRow> {
        self.named_by[item].refs.iter().map(|&at| &self.refs[at])
    }
}

/// Whether `filter` is part of the name of a domain or layer, in any letter case. Without a filter, anything passes.
fn passes_filter(name: Option<&str>, filter: Option<&str>) -> bool {
    let Some(filter) = filter else { return true };
    name.is_some_and(|name| name.to_lowercase().contains(&filter.to_lowercase()))
}
