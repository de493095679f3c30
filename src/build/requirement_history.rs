//! The layer of the commits that name artifacts.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::ids::IndexId;
use crate::base::text;
use crate::features::requirements::read::{Conventions, Names, read_commit};
use crate::source::{Repository, Snapshot};
use crate::store::Writer;
use crate::store::index::layers::{put_layer, table};
use crate::store::manifest::Totals;
use crate::store::tables::{FileRow, ItemCommitRow, ItemRow};

pub const LAYER: &str = "spec_history";
/// A commit of more files says nothing of which implement it.
const MAX_FILES: usize = 50;
const SUBJECT_CHARS: usize = 300;

pub struct Tree<'a> {
    pub snapshot: &'a Snapshot,
    pub conventions: &'a Conventions,
    /// Sorted by path.
    pub files: &'a [&'a FileRow],
    pub artifacts: &'a [ItemRow],
}

/// Gives the layer's id, or `None` if no commit names an artifact.
pub fn write(
    repository: &Repository,
    tree: Tree,
    index: &IndexId,
    totals: &Totals,
    writer: &Writer,
) -> Result<Option<IndexId>> {
    let commit = tree.snapshot.commit.as_deref().filter(|_| !tree.artifacts.is_empty());
    let Some(messages) = commit.and_then(|commit| repository.messages(commit)) else { return Ok(None) };
    let names = Names::new(tree.artifacts);
    let read = messages.iter().rev().map(|each| (each, read_commit(tree.conventions, &names, &each.text)));
    let naming: Vec<_> = read.filter(|(_, (artifacts, tasks))| !artifacts.is_empty() || !tasks.is_empty()).collect();
    if naming.is_empty() {
        return Ok(None);
    }
    let knows_changes = repository.knows_changes();
    let wanted = naming.iter().filter(|(message, _)| knows_changes(message)).map(|(message, _)| &message.commit);
    let mut changed: BTreeMap<_, _> = repository.changed_paths(wanted.collect()).into_iter().flatten().collect();
    let is_code = |path: &&String| {
        tree.files.binary_search_by(|file| file.path.as_str().cmp(path)).is_ok_and(|at| tree.files[at].has_facts())
    };
    let rows = naming.into_iter().zip(0..).map(|((message, (artifacts, tasks)), position)| {
        let mut paths = changed.remove(&message.commit).unwrap_or_default();
        let (files, code) = (paths.len(), paths.iter().filter(is_code).cloned().collect());
        paths.truncate(MAX_FILES);
        ItemCommitRow {
            commit: message.commit.clone(),
            position,
            subject: text::clip(message.text.lines().next().unwrap_or("").trim().into(), SUBJECT_CHARS),
            author: message.author.clone(),
            date: message.date.clone(),
            artifacts,
            tasks,
            files: files as u32,
            paths,
            code_paths: if files > MAX_FILES { Vec::new() } else { code },
        }
    });
    Ok(Some(put_layer(index, totals.clone(), writer, [table(writer, rows.collect())?].into())))
}
