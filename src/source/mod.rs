//! Gives the files of a git revision, a work tree or a plain folder, and the history of a repository.
//!
//! Invariant: equal trees give equal entries, wherever they are read from. Nothing here knows of any language.

mod activity;
mod database;
mod difference;
mod folder;
mod git;
mod ignore_rules;
mod loose;
mod messages;
mod names;
mod objects;
mod revisions;
pub mod screen;
mod snapshot;
mod watch;
mod work_tree;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use activity::{EarlierHistory, History};
pub use difference::Difference;
pub use folder::is_blob_of;
pub use git::Repository;
pub use ignore_rules::{compile as compile_patterns, compile_configured, lists};
pub use messages::Message;
pub use snapshot::{Contents, Snapshot};
pub use watch::Watch;

use crate::base::error::{Error, Result};
use crate::base::ids::FilePath;
use crate::base::kinds::Reason;
use crate::base::paths;

/// One file of a snapshot.
#[derive(Debug, Clone)]
pub struct Entry {
    pub path: FilePath,
    /// Git's id of the content. It is empty where the content is never looked at.
    pub blob: String,
    pub size: u64,
    /// It is set when the name, type or size alone rules the file out.
    pub skip: Option<Reason>,
    /// Where the bytes are, if not in git's object database.
    on_disk: Option<PathBuf>,
}

impl Entry {
    /// A file as an earlier index recorded it.
    pub fn recorded(path: FilePath, blob: String, size: u64, skip: Option<Reason>) -> Self {
        Self { path, blob, size, skip, on_disk: None }
    }

    fn skipped(path: impl Into<FilePath>, reason: Reason) -> Self {
        Self { path: path.into(), blob: String::new(), size: 0, skip: Some(reason), on_disk: None }
    }
}

/// What is being indexed: a repository, or else a plain folder.
pub struct Project {
    pub root: PathBuf,
    pub repository: Option<Arc<Repository>>,
    /// Whether a build without a commit takes the staged files, and not those of the work tree.
    pub reads_stage: bool,
}

impl Project {
    /// The repository that `folder` lies in, or else the folder itself.
    pub fn discover(folder: &Path) -> Result<Self> {
        match Repository::discover(folder)? {
            Some(repository) => {
                Ok(Self { root: repository.root.clone(), repository: Some(Arc::new(repository)), reads_stage: false })
            }
            None => Ok(Self::at(folder)),
        }
    }

    /// Takes `root` as a plain folder, without asking git.
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), repository: None, reads_stage: false }
    }

    /// The commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        self.repository_for(revision)?.commit(revision)
    }

    /// Whether the file on disk is gone or differs from `blob`, line ends aside.
    pub fn has_edited(&self, path: &str, blob: &str) -> bool {
        if names::may_be_respelled(path) {
            return false;
        }
        let Some(inside_root) = paths::join("", path) else { return false };
        let file = self.root.join(inside_root);
        match fs::read(&file) {
            Ok(bytes) => !folder::has_id_but_for_line_ends(&bytes, blob),
            // A sparse checkout lacks whole folders, and that is no edit.
            Err(_) => file.parent().is_some_and(Path::exists),
        }
    }

    /// The repository, or an error that says why `revision` cannot be looked up without one.
    pub fn repository_for(&self, revision: &str) -> Result<&Repository> {
        self.repository.as_deref().ok_or_else(|| {
            let root = self.root.display();
            Error::usage(format!("cannot look up `{revision}`: {root} is not in a git repository"))
                .hint("point `-C DIR` at a repository; `sdl build` alone indexes a plain folder")
        })
    }
}
