//! Memories: Markdown notes in the repository, each linked to the symbols and files that it is about.
//!
//! A note's file records what its symbols were like. So whether it is stale, and where a renamed symbol went,
//! follow from the tree alone.

mod anchor;
pub mod edit;
pub mod find;
mod links;
pub mod note;

use std::collections::BTreeMap;

use serde::Serialize;

pub use links::resolve;

use crate::base::error::Result;
use crate::base::kinds::LinkState;
pub use crate::query::cards::card::Mention;
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{MemoryLinkRow, MemoryRow};

pub struct Memory {
    pub row: MemoryRow,
    pub links: Vec<MemoryLinkRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Whole<'m> {
    #[serde(flatten)]
    mention: Mention,
    content: &'m str,
    confidence: f64,
    tags: &'m [String],
    created_at: Option<&'m str>,
    path: &'m str,
    linked_symbols: Vec<&'m str>,
    linked_files: Vec<&'m str>,
    links: Vec<Link<'m>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<&'m str>,
}

#[derive(Serialize)]
struct Link<'m> {
    target: &'m str,
    written: &'m str,
    state: LinkState,
}

impl Memory {
    pub fn is_stale(&self) -> bool {
        self.links.iter().any(|link| link.state.is_stale())
    }

    pub fn mention(&self) -> Mention {
        let MemoryRow { id, kind, title, .. } = &self.row;
        Mention { memory_id: id.clone(), kind: *kind, title: title.clone(), stale: self.is_stale() }
    }

    pub fn whole(&self) -> Whole<'_> {
        let targets = |is_symbol| self.links.iter().filter(move |link| link.is_symbol == is_symbol);
        Whole {
            mention: self.mention(),
            content: &self.row.content,
            confidence: self.row.confidence,
            tags: &self.row.tags,
            created_at: self.row.created.as_deref(),
            path: &self.row.path,
            linked_symbols: targets(true).map(|link| &*link.target).collect(),
            linked_files: targets(false).map(|link| &*link.target).collect(),
            links: self.links.iter().map(|l| Link { target: &l.target, written: &l.written, state: l.state }).collect(),
            problem: self.row.problem.as_deref(),
        }
    }
}

/// By id.
pub fn all(index: &Index) -> Result<Vec<Memory>> {
    with_links(index, index.rows(Keys::All)?)
}

/// Those that are linked to any of `targets`, which are sorted. The surest come first.
pub fn about(index: &Index, targets: &[&str]) -> Result<Vec<Memory>> {
    let links = index.rows::<MemoryLinkRow>(Keys::AnyOf(targets))?;
    let mut ids: Vec<&str> = links.iter().map(|link| link.memory.as_str()).collect();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    ids.sort_unstable();
    let mut found = with_links(index, index.rows(Keys::AnyOf(&ids))?)?;
    found.sort_by(find::by_confidence);
    Ok(found)
}

fn with_links(index: &Index, rows: Vec<MemoryRow>) -> Result<Vec<Memory>> {
    let mut links = BTreeMap::<String, Vec<MemoryLinkRow>>::new();
    for link in index.rows::<MemoryLinkRow>(Keys::All)? {
        if !run_of(&rows, &link.memory).is_empty() {
            links.entry(link.memory.clone()).or_default().push(link);
        }
    }
    Ok(rows.into_iter().map(|row| Memory { links: links.remove(&row.id).unwrap_or_default(), row }).collect())
}
