//! Memories: Markdown notes in the repository, each linked to the symbols and files that it is about.
//!
//! `note` reads and writes one memory's file, `links` finds its targets in an index with the help of `anchor`, `find`
//! ranks memories, and `edit` changes those of a work tree. This file reads them back from an index.
//!
//! Invariant: a memory's file records what its symbols were like. So whether it is stale, and where a renamed symbol
//! went, follow from the tree alone.

mod anchor;
pub mod edit;
pub mod find;
mod front_matter;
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

/// All that a reply says of a memory. A [`Mention`] is the short form.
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
    /// Where the symbol or file is now.
    target: &'m str,
    /// How the memory's file names it.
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
        let links =
            self.links.iter().map(|link| Link { target: &link.target, written: &link.written, state: link.state });
        Whole {
            mention: self.mention(),
            content: &self.row.content,
            confidence: self.row.confidence,
            tags: &self.row.tags,
            created_at: self.row.created.as_deref(),
            path: &self.row.path,
            linked_symbols: self.linked_symbols().collect(),
            linked_files: self.linked_files().collect(),
            links: links.collect(),
            problem: self.row.problem.as_deref(),
        }
    }

    fn linked_symbols(&self) -> impl Iterator<Item = &str> {
        self.links.iter().filter(|link| link.is_symbol).map(|link| link.target.as_str())
    }

    fn linked_files(&self) -> impl Iterator<Item = &str> {
        self.links.iter().filter(|link| !link.is_symbol).map(|link| link.target.as_str())
    }
}

/// Every memory of the index, sorted by id.
pub fn all(index: &Index) -> Result<Vec<Memory>> {
    with_links(index, index.rows(Keys::All)?)
}

/// The memories that are linked to any of `targets`, which must be sorted. The most confident come first.
pub fn about(index: &Index, targets: &[&str]) -> Result<Vec<Memory>> {
    let links = index.rows::<MemoryLinkRow>(Keys::AnyOf(targets))?;
    if links.is_empty() {
        return Ok(Vec::new());
    }
    let mut ids: Vec<&str> = links.iter().map(|link| link.memory.as_str()).collect();
    ids.sort_unstable();
    let mut memories = with_links(index, index.rows(Keys::AnyOf(&ids))?)?;
    memories.sort_by(find::by_confidence);
    Ok(memories)
}

/// The table of links is sorted by target, so all of it is read to find those of a memory.
fn with_links(index: &Index, rows: Vec<MemoryRow>) -> Result<Vec<Memory>> {
    let mut links_by_memory = BTreeMap::<String, Vec<MemoryLinkRow>>::new();
    for link in index.rows::<MemoryLinkRow>(Keys::All)? {
        if !run_of(&rows, &link.memory).is_empty() {
            links_by_memory.entry(link.memory.clone()).or_default().push(link);
        }
    }
    let mut memories = Vec::with_capacity(rows.len());
    for row in rows {
        let links = links_by_memory.remove(&row.id).unwrap_or_default();
        memories.push(Memory { row, links });
    }
    Ok(memories)
}
