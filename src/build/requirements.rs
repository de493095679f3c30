//! The tables of specifications. A tree without any gets none, and its code is not read for them.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::shards::Shards;
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{FileStatus, Reason};
use crate::base::{config, text};
use crate::features::requirements::read::{self, Conventions, FileFacts};
use crate::semantics::lang;
use crate::source::{Entry, Snapshot};
use crate::store::Binary;
use crate::store::boundaries;
use crate::store::tables::{FileRow, ItemRow, RequirementFactsRow, Row};

/// Each batch may start git, and is in memory whole.
const FILES_AT_ONCE: usize = 128;

/// Gives the artifacts, by type and ID.
pub fn write(
    snapshot: &Snapshot,
    conventions: &Conventions,
    files: &[&FileRow],
    cache: &Cache,
    shards: &Shards,
) -> Result<Vec<ItemRow>> {
    let (documents, mut code): (Vec<&FileRow>, Vec<_>) = files.iter().partition(|file| read::is_document(&file.path));
    if documents.is_empty() {
        return Ok(Vec::new());
    }
    let earlier = earlier_facts(snapshot, cache);
    let is_known = |file: &FileRow| earlier.is_some() && cache.has_file(file);
    // An index without specifications kept no facts, but shows that its documents define nothing.
    let is_complete = earlier.as_ref().is_some_and(|facts| !facts.is_empty());
    let (known, unread): (Vec<&FileRow>, Vec<_>) = documents.into_iter().partition(|file| is_known(file));
    let mut found = read(snapshot, conventions, &unread)?;
    if !is_complete && !found.iter().any(|(_, facts)| facts.specifies()) {
        return Ok(Vec::new());
    }
    code.retain(|file| file.has_facts());
    let known: Vec<&FileRow> = known.into_iter().chain(code).collect();
    let (kept, changed): (Vec<&FileRow>, Vec<_>) = known.into_iter().partition(|file| is_complete && is_known(file));
    found.extend(read(snapshot, conventions, &changed)?);
    let mut earlier = earlier.unwrap_or_default();
    found.extend(kept.iter().filter_map(|file| Some((file.path.as_str(), earlier.remove(&file.path)?))));
    if !found.iter().any(|(_, facts)| facts.specifies()) {
        return Ok(Vec::new());
    }
    found.sort_by_key(|(path, _)| *path);

    let resolved = read::resolve(conventions, &found);
    let pack = |(path, facts): &(&str, FileFacts)| RequirementFactsRow {
        path: (*path).into(),
        facts: Binary(postcard::to_stdvec(facts).expect("facts are plain data")),
    };
    put(shards, found.iter().map(pack).collect())?;
    put(shards, resolved.artifacts.clone())?;
    put(shards, resolved.links)?;
    put(shards, resolved.refs)?;
    put(shards, resolved.problems)?;
    put(shards, resolved.test_lines)?;
    Ok(resolved.artifacts)
}

/// `None` if the earlier index read files by other settings, or cannot be read.
fn earlier_facts(snapshot: &Snapshot, cache: &Cache) -> Option<FxHashMap<FilePath, FileFacts>> {
    let manifest = cache.manifest().filter(|manifest| manifest.config == snapshot.config.digest)?;
    let rows =
        manifest.shards(RequirementFactsRow::TABLE).par_iter().map(|shard| cache.read::<RequirementFactsRow>(shard));
    let rows = rows.collect::<Option<Vec<_>>>()?.into_iter().flatten();
    rows.map(|row| Some((row.path, postcard::from_bytes(&row.facts.0).ok()?))).collect()
}

/// The files that say anything.
fn read<'f>(
    snapshot: &Snapshot,
    conventions: &Conventions,
    files: &[&'f FileRow],
) -> Result<Vec<(&'f str, FileFacts)>> {
    let (skipped, readable): (Vec<&FileRow>, Vec<_>) =
        files.iter().partition(|file| file.status == FileStatus::Skipped);
    let batch = |files: &[&'f FileRow]| {
        let entries: Vec<&Entry> = files.iter().filter_map(|file| snapshot.find(&file.path)).collect();
        let facts = files.par_iter().zip(snapshot.read(&entries)?).map(|(file, bytes)| {
            let (path, text) = (file.path.as_str(), text::decode(&bytes));
            match file.language.as_deref().and_then(lang::named).filter(|_| !read::is_document(path)) {
                Some(language) => (path, read::read_code(conventions, path, language, &text)),
                None => (path, read::read_document(conventions, path, &text)),
            }
        });
        Ok(facts.filter(|(_, facts)| *facts != FileFacts::default()).collect())
    };
    let batches: Vec<Vec<_>> = readable.par_chunks(FILES_AT_ONCE).map(batch).collect::<Result<_>>()?;
    let unreadable = |file: &'f FileRow| {
        let cause = match file.reason? {
            Reason::Oversized => format!("it is too large to read; raise max_file_bytes in {}", config::FILE_NAME),
            Reason::Binary => "it has a NUL character; remove that".into(),
            _ => return None,
        };
        Some((file.path.as_str(), FileFacts::unreadable(cause)))
    };
    Ok(batches.into_iter().flatten().chain(skipped.into_iter().filter_map(unreadable)).collect())
}

fn put<R: Row + Clone + Sync>(shards: &Shards, mut rows: Vec<R>) -> Result<()> {
    rows.sort_by(|a, b| a.key().cmp(b.key()));
    let ranges = boundaries::of_keys(rows.iter().map(Row::key));
    ranges.into_par_iter().try_for_each(|range| shards.put_anew(rows[range].to_vec()))
}
