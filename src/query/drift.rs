//! Finds the work tree that an index describes, and how far that has drifted from the index.
//!
//! Invariant: nothing is written, not even git's own index. A work tree that holds exactly the indexed files at the
//! indexed commit has no drift, whether or not it has uncommitted edits.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::text::{clip, count, printable, short_id};
use crate::source::{Difference, Entry, Project, Snapshot};
use crate::store::index::Index;
use crate::store::tables::{FileRow, Row};
use crate::store::{DEFAULT_FOLDER, Keys};

const FILES_NAMED: usize = 3;
const FILES_LISTED_IN_JSON: usize = 20;
const PATH_CHARS: usize = 120;
/// How many of an index's files are looked for in a folder that may have nothing to do with it.
const FILES_SAMPLED: usize = 32;

pub struct Drift {
    /// The commit of `HEAD`, if it is not the indexed one.
    moved_head: Option<String>,
    files: Difference,
}

/// The project that `index` describes: the one around `folder`, or else the one that holds the store.
pub fn checkout_of(index: &Index, folder: &Path) -> Result<Option<Project>> {
    let here = Project::discover(folder)?;
    if describes(index, &here)? {
        return Ok(Some(here));
    }
    let store = &index.store.root;
    if store.ends_with(DEFAULT_FOLDER)
        && let Some(parent) = store.parent()
    {
        let around_store = Project::discover(parent)?;
        if describes(index, &around_store)? {
            return Ok(Some(around_store));
        }
    }
    Ok(None)
}

/// An index does not record where it was built, so this goes by its store, its commit and its files.
fn describes(index: &Index, project: &Project) -> Result<bool> {
    let holds_store = index.store.root == project.root.join(DEFAULT_FOLDER);
    let is_certain = match (&project.repository, &index.at.commit) {
        (Some(repository), _) if !repository.has_work_tree => return Ok(false),
        (Some(repository), Some(commit)) => holds_store || repository.find_commit(commit)?.is_some(),
        (_, None) => holds_store,
        // The index of a commit may have been pulled into a folder that has nothing else.
        (None, Some(_)) => false,
    };
    if is_certain {
        return Ok(true);
    }
    let shards = index.manifest.shards(FileRow::TABLE);
    let Some(middle) = shards.get(shards.len() / 2) else { return Ok(false) };
    let files = index.store.read::<FileRow>(middle)?;
    let sample: Vec<&FileRow> = files.iter().step_by(files.len() / FILES_SAMPLED + 1).collect();
    let present = sample.iter().filter(|file| project.root.join(file.path.as_str()).exists()).count();
    Ok(present > 0 && present * 2 >= sample.len())
}

impl Drift {
    /// Gives `None` if the work tree is what was indexed.
    pub fn find(index: &Index, project: &Project) -> Result<Option<Self>> {
        let _phase = tracing::info_span!("compare_work_tree").entered();
        let now = Snapshot::list(project, None, &index.store.root)?;
        let has_moved = now.commit != index.at.commit;
        let is_same_commit = !has_moved && now.commit.is_some() && !now.dirty && !index.at.dirty;
        if is_same_commit {
            return Ok(None);
        }
        let rows = index.map_shards::<FileRow, _>(Keys::All, |rows| rows)?.into_iter().flatten();
        let mut recorded: Vec<Entry> =
            rows.map(|file| Entry::recorded(file.path, file.blob, file.size, file.reason)).collect();
        recorded.sort_by(|a, b| a.path.cmp(&b.path));
        let files = Difference::between(&recorded, &now, project);
        let moved_head = if has_moved { now.commit } else { None };
        Ok(if moved_head.is_none() && files.files() == 0 { None } else { Some(Self { moved_head, files }) })
    }

    /// What has drifted, as a sentence without its full stop.
    pub fn describe(&self) -> String {
        let Difference { changed, added, deleted } = &self.files;
        let mut news = Vec::new();
        for (paths, state) in [(changed, "has changed"), (added, "is new"), (deleted, "is gone")] {
            for path in paths.iter().take(FILES_NAMED - news.len()) {
                news.push(format!("{} {state}", clip(printable(path).into_owned(), PATH_CHARS)));
            }
        }
        let unnamed = self.files.files() - news.len();
        if unnamed > 0 {
            news.push(format!("and {}", count(unnamed, "more file")));
        }
        let news = news.join(", ");
        match self.moved_head.as_deref().map(short_id) {
            Some(head) if news.is_empty() => format!("The checkout is at {head} now, with the indexed files"),
            Some(head) => format!("The checkout is at {head} now, and its work tree differs from the index: {news}"),
            None => format!("The work tree differs from the index: {news}"),
        }
    }

    pub fn to_json(&self) -> Value {
        let first = |paths: &[FilePath]| json!(paths[..paths.len().min(FILES_LISTED_IN_JSON)]);
        let Difference { changed, added, deleted } = &self.files;
        json!({
            "head": self.moved_head,
            "files": self.files.files(),
            "changed": first(changed),
            "added": first(added),
            "deleted": first(deleted),
        })
    }
}

/// What to tell the reader of an index that only `sdl build` updates. `found` is the result of [`Drift::find`].
pub fn warning(found: &Result<Option<Drift>>) -> Option<String> {
    match found {
        Ok(None) => None,
        Ok(Some(drift)) => Some(format!("{}; `sdl build` updates the index.", drift.describe())),
        Err(error) => Some(format!("The work tree may differ from the index: {}", error.message)),
    }
}
