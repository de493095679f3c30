//! The tables of memories. A tree without any gets none.

use crate::base::error::Result;
use crate::base::kinds::FileStatus;
use crate::base::text;
use crate::features::memories;
use crate::source::{Entry, Snapshot};
use crate::store::index::Index;
use crate::store::index::layers::table;
use crate::store::manifest::Manifest;
use crate::store::tables::FileRow;
use crate::store::{Store, Writer};

#[derive(Default, serde::Serialize)]
pub struct Tally {
    pub total: usize,
    pub stale: usize,
    /// Each as a path and what is wrong there.
    pub problems: Vec<String>,
}

/// Adds them to a manifest that is otherwise complete, since links are looked up in its tables.
pub fn add(
    manifest: Manifest,
    snapshot: &Snapshot,
    files: &[&FileRow],
    store: &Store,
    writer: &Writer,
) -> Result<(Manifest, Tally)> {
    let (skipped, readable): (Vec<&FileRow>, Vec<_>) = files
        .iter()
        .filter(|file| crate::base::paths::is_memory(&file.path))
        .partition(|file| file.status == FileStatus::Skipped);
    let problem = |file: &&FileRow| Some(format!("{}: it is skipped as {}", file.path, file.reason?));
    let mut tally = Tally { problems: skipped.iter().filter_map(problem).collect(), ..Tally::default() };
    if readable.is_empty() {
        return Ok((manifest, tally));
    }
    let read = |entries: &[&Entry]| -> Result<Vec<(String, String)>> {
        let texts = snapshot.read(entries)?.into_iter().map(|bytes| text::decode(&bytes));
        Ok(entries.iter().map(|entry| entry.path.to_string()).zip(texts).collect())
    };
    let notes = read(&readable.iter().filter_map(|file| snapshot.find(&file.path)).collect::<Vec<_>>())?;
    let text_of = |path: &str| Ok(read(snapshot.find(path).as_slice())?.pop().unwrap_or_default().1);
    writer.sync()?;
    let index = Index::unpublished(store, manifest);
    let memories = memories::resolve(&index, &notes, &text_of)?;

    (tally.total, tally.stale) = (memories.len(), memories.iter().filter(|memory| memory.is_stale()).count());
    tally.problems.extend(memories.iter().filter_map(|m| Some(format!("{}: {}", m.row.path, m.row.problem.as_ref()?))));
    let (rows, links): (Vec<_>, Vec<_>) = memories.into_iter().map(|memory| (memory.row, memory.links)).unzip();
    let (links, mut manifest) = (links.concat(), index.manifest);
    manifest.tables.extend((!rows.is_empty()).then(|| table(writer, rows)).transpose()?);
    manifest.tables.extend((!links.is_empty()).then(|| table(writer, links)).transpose()?);
    Ok((manifest, tally))
}
