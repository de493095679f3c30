//! The phase that writes the tables of memories.
//!
//! Invariant: a tree without memories gets no such tables, and its build does not wait for the disk here.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::kinds::FileStatus;
use crate::base::{paths, text};
use crate::features::memories::{self, Memory};
use crate::source::{Entry, Snapshot};
use crate::store::index::{Index, layers};
use crate::store::manifest::Manifest;
use crate::store::tables::FileRow;
use crate::store::{Store, Writer};

/// What a build reports of the memories.
#[derive(Default, Serialize)]
pub struct Tally {
    pub total: usize,
    pub stale: usize,
    /// Each gives a path and says what is wrong there.
    pub problems: Vec<String>,
}

pub struct Added {
    pub manifest: Manifest,
    pub tally: Tally,
}

/// Adds the memories to a manifest that is otherwise complete, since their links are looked up in its tables.
pub fn add(
    manifest: Manifest,
    snapshot: &Snapshot,
    files: &[&FileRow],
    store: &Store,
    writer: &Writer,
) -> Result<Added> {
    let _phase = tracing::info_span!("memories").entered();
    let mut tally = Tally::default();
    let mut readable = Vec::new();
    for file in files.iter().filter(|file| paths::is_memory(&file.path)) {
        if file.status != FileStatus::Skipped {
            readable.push(file);
        } else if let Some(reason) = file.reason {
            tally.problems.push(format!("{}: it is skipped as {reason}", file.path));
        }
    }
    if readable.is_empty() {
        return Ok(Added { manifest, tally });
    }
    let entries: Vec<&Entry> = readable.iter().filter_map(|file| snapshot.find(&file.path)).collect();
    let notes = snapshot.read_texts(&entries)?;

    // Shards can be read only once they are in place.
    writer.sync()?;
    let index = Index::unpublished(store, manifest);
    let memories = memories::resolve(&index, &notes, &|path| text_or_empty(snapshot, path))?;
    tally.count(&memories);

    let mut manifest = index.manifest;
    write_tables(memories, writer, &mut manifest)?;
    Ok(Added { manifest, tally })
}

impl Tally {
    fn count(&mut self, memories: &[Memory]) {
        self.total = memories.len();
        self.stale = memories.iter().filter(|memory| memory.is_stale()).count();
        for memory in memories {
            if let Some(problem) = &memory.row.problem {
                self.problems.push(format!("{}: {problem}", memory.row.path));
            }
        }
    }
}

fn text_or_empty(snapshot: &Snapshot, path: &str) -> Result<String> {
    let Some(entry) = snapshot.find(path) else { return Ok(String::new()) };
    let bytes = snapshot.read(&[entry])?.pop().unwrap_or_default();
    Ok(text::decode(&bytes))
}

/// A table without rows is left out.
fn write_tables(memories: Vec<Memory>, writer: &Writer, manifest: &mut Manifest) -> Result<()> {
    let mut rows = Vec::new();
    let mut links = Vec::new();
    for memory in memories {
        rows.push(memory.row);
        links.extend(memory.links);
    }
    if !rows.is_empty() {
        let (name, shards) = layers::table(writer, rows)?;
        manifest.tables.insert(name, shards);
    }
    if !links.is_empty() {
        let (name, shards) = layers::table(writer, links)?;
        manifest.tables.insert(name, shards);
    }
    Ok(())
}
