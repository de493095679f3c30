//! Makes the rows for the layer of the commits that name items of the requirements.
//!
//! Invariant: a commit's files are listed only where the clone really knows them, and are otherwise left empty.

use std::collections::BTreeMap;

use super::requirements::Tree;
use crate::base::text;
use crate::features::requirements::read::{Names, read_commit};
use crate::source::{Message, Repository};
use crate::store::tables::{ItemCommitRow, ItemRow};

pub const LAYER: &str = "spec_history";
/// A commit of more files says nothing of which of them implement an item.
const MAX_FILES: usize = 50;
const SUBJECT_CHARS: usize = 300;

/// A commit whose message names items or tasks.
struct NamingCommit<'a> {
    message: &'a Message,
    items: Vec<String>,
    tasks: Vec<String>,
}

/// One row for each commit that names an item or a task, the oldest first.
pub fn rows(repository: &Repository, tree: &Tree, items: &[ItemRow]) -> Vec<ItemCommitRow> {
    if items.is_empty() {
        return Vec::new();
    }
    let Some(head) = &tree.snapshot.commit else { return Vec::new() };
    let Some(messages) = repository.messages(head) else { return Vec::new() };
    let commits = naming_commits(&messages, tree, items);
    if commits.is_empty() {
        return Vec::new();
    }
    let mut paths_by_commit = changed_paths(repository, &commits);
    let mut rows = Vec::new();
    for (position, commit) in (0..).zip(commits) {
        let paths = paths_by_commit.remove(&commit.message.commit).unwrap_or_default();
        rows.push(row(commit, position, paths, tree));
    }
    rows
}

fn naming_commits<'m>(newest_first: &'m [Message], tree: &Tree, items: &[ItemRow]) -> Vec<NamingCommit<'m>> {
    let names = Names::new(items);
    let mut commits = Vec::new();
    for message in newest_first.iter().rev() {
        let (items, tasks) = read_commit(tree.conventions, &names, &message.text);
        if !items.is_empty() || !tasks.is_empty() {
            commits.push(NamingCommit { message, items, tasks });
        }
    }
    commits
}

/// By commit id, the paths that it changed.
fn changed_paths(repository: &Repository, commits: &[NamingCommit]) -> BTreeMap<String, Vec<String>> {
    let knows_changes = repository.knows_changes();
    let known = commits.iter().filter(|commit| knows_changes(commit.message));
    let changes = repository.changed_paths(known.map(|commit| &commit.message.commit).collect()).unwrap_or_default();
    changes.into_iter().map(|change| (change.commit, change.paths)).collect()
}

fn row(commit: NamingCommit, position: u32, mut paths: Vec<String>, tree: &Tree) -> ItemCommitRow {
    let NamingCommit { message, items, tasks } = commit;
    let file_count = paths.len();
    let code_paths = if file_count > MAX_FILES {
        Vec::new()
    } else {
        paths.iter().filter(|path| is_indexed_code(tree, path)).cloned().collect()
    };
    paths.truncate(MAX_FILES);
    let subject = message.text.lines().next().unwrap_or("").trim();
    ItemCommitRow {
        commit: message.commit.clone(),
        position,
        subject: text::clip(subject.into(), SUBJECT_CHARS),
        author: message.author.clone(),
        date: message.date.clone(),
        artifacts: items,
        tasks,
        files: file_count as u32,
        paths,
        code_paths,
    }
}

fn is_indexed_code(tree: &Tree, path: &str) -> bool {
    let found = tree.files.binary_search_by(|file| file.path.as_str().cmp(path));
    found.is_ok_and(|position| tree.files[position].has_facts())
}
