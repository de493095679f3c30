//! The phase that writes the tables of requirements.
//!
//! Invariant: a tree whose documents define no item gets no such tables. Documents are read first, so that the code
//! of a tree that never had requirements is not read for them.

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
use crate::store::tables::{FileRow, ItemRow, RequirementFactsRow, Row};
use crate::store::{Binary, boundaries};

/// Each batch may start git, and is in RAM whole.
const FILES_AT_ONCE: usize = 128;

/// The files being indexed, and how they write requirements.
pub struct Tree<'a> {
    pub snapshot: &'a Snapshot,
    pub conventions: &'a Conventions,
    /// They are sorted by path.
    pub files: &'a [&'a FileRow],
}

/// The path and the facts of each file that says anything about requirements.
type Found<'a> = Vec<(&'a str, FileFacts)>;

/// Writes the tables, and gives the items in the order of their types and IDs.
pub fn write(tree: &Tree, cache: &Cache, shards: &Shards) -> Result<Vec<ItemRow>> {
    let _phase = tracing::info_span!("requirements").entered();
    let mut found = gather(tree, cache)?;
    if !defines_items(&found) {
        return Ok(Vec::new());
    }
    found.sort_by_key(|(path, _)| *path);

    let resolved = read::resolve(tree.conventions, &found);
    write_table(shards, found.iter().map(|(path, facts)| facts_row(path, facts)).collect())?;
    write_table(shards, resolved.artifacts.clone())?;
    write_table(shards, resolved.links)?;
    write_table(shards, resolved.refs)?;
    write_table(shards, resolved.problems)?;
    write_table(shards, resolved.test_lines)?;
    Ok(resolved.artifacts)
}

/// Takes each file's facts from the cache or reads them. It stops as soon as it is clear that there are no items.
fn gather<'a>(tree: &Tree<'a>, cache: &Cache) -> Result<Found<'a>> {
    let (documents, others): (Vec<&FileRow>, Vec<&FileRow>) =
        tree.files.iter().partition(|file| read::is_document(&file.path));
    if documents.is_empty() {
        return Ok(Vec::new());
    }
    let earlier = earlier_facts(tree.snapshot, cache);
    let (unchanged_documents, changed_documents): (Vec<&FileRow>, Vec<&FileRow>) =
        documents.into_iter().partition(|file| earlier.is_some() && cache.has_file(file));
    let mut found = read_files(tree, &changed_documents)?;

    // An index without requirements kept no facts, but it shows that its documents define nothing.
    let mut earlier = earlier.unwrap_or_default();
    let had_requirements = !earlier.is_empty();
    if !had_requirements && !defines_items(&found) {
        return Ok(Vec::new());
    }

    let code = others.into_iter().filter(|file| file.has_facts());
    let remaining = unchanged_documents.into_iter().chain(code);
    let (cached, unread): (Vec<&FileRow>, Vec<&FileRow>) =
        remaining.partition(|file| had_requirements && cache.has_file(file));
    found.extend(read_files(tree, &unread)?);
    for file in cached {
        if let Some(facts) = earlier.remove(&file.path) {
            found.push((file.path.as_str(), facts));
        }
    }
    Ok(found)
}

fn defines_items(found: &Found) -> bool {
    found.iter().any(|(_, facts)| facts.specifies())
}

/// The facts that the earlier index kept. `None` if it read files by other settings, or cannot be read.
fn earlier_facts(snapshot: &Snapshot, cache: &Cache) -> Option<FxHashMap<FilePath, FileFacts>> {
    let manifest = cache.manifest()?;
    if manifest.config != snapshot.config.digest {
        return None;
    }
    let shards = manifest.shards(RequirementFactsRow::TABLE).par_iter();
    let rows_by_shard: Vec<Vec<RequirementFactsRow>> = shards.map(|shard| cache.read(shard)).collect::<Option<_>>()?;
    let mut facts = FxHashMap::default();
    for row in rows_by_shard.into_iter().flatten() {
        facts.insert(row.path, postcard::from_bytes(&row.facts.0).ok()?);
    }
    Some(facts)
}

fn read_files<'f>(tree: &Tree, files: &[&'f FileRow]) -> Result<Found<'f>> {
    let (skipped, readable): (Vec<&FileRow>, Vec<&FileRow>) =
        files.iter().partition(|file| file.status == FileStatus::Skipped);
    let batches: Vec<Found> =
        readable.par_chunks(FILES_AT_ONCE).map(|batch| read_batch(tree, batch)).collect::<Result<_>>()?;
    let mut found: Found = batches.into_iter().flatten().collect();
    for file in skipped {
        if let Some(cause) = file.reason.and_then(why_unreadable) {
            found.push((file.path.as_str(), FileFacts::unreadable(cause)));
        }
    }
    Ok(found)
}

fn read_batch<'f>(tree: &Tree, files: &[&'f FileRow]) -> Result<Found<'f>> {
    let entries: Vec<&Entry> = files.iter().filter_map(|file| tree.snapshot.find(&file.path)).collect();
    let contents = tree.snapshot.read(&entries)?;
    let found = files.par_iter().zip(contents).map(|(&file, bytes)| {
        let facts = read_file(tree.conventions, file, &text::decode(&bytes));
        (file.path.as_str(), facts)
    });
    Ok(found.filter(|(_, facts)| *facts != FileFacts::default()).collect())
}

fn read_file(conventions: &Conventions, file: &FileRow, text: &str) -> FileFacts {
    match file.language.as_deref().and_then(lang::named) {
        Some(language) if !read::is_document(&file.path) => read::read_code(conventions, &file.path, language, text),
        _ => read::read_document(conventions, &file.path, text),
    }
}

/// What to tell the author of a skipped document, if it is something that they can mend.
fn why_unreadable(reason: Reason) -> Option<String> {
    match reason {
        Reason::Oversized => Some(format!("it is too large to read; raise max_file_bytes in {}", config::FILE_NAME)),
        Reason::Binary => Some("it has a NUL character; remove that".into()),
        _ => None,
    }
}

fn facts_row(path: &str, facts: &FileFacts) -> RequirementFactsRow {
    let packed = postcard::to_stdvec(facts).expect("facts are plain data");
    RequirementFactsRow { path: path.into(), facts: Binary(packed) }
}

fn write_table<R: Row + Clone + Sync>(shards: &Shards, mut rows: Vec<R>) -> Result<()> {
    rows.sort_by(|a, b| a.key().cmp(b.key()));
    let parts = boundaries::of_keys(rows.iter().map(Row::key));
    parts.into_par_iter().try_for_each(|part| shards.put_anew(rows[part].to_vec()))
}
