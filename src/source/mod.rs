//! The files of a git revision, a work tree or a plain folder.

mod activity;
mod database;
mod folder;
mod git;
mod history;
mod ignore_rules;
mod loose;
mod messages;
mod objects;
pub mod screen;
mod work_tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub use activity::History;
pub use git::Repository;
pub use ignore_rules::compile as compile_patterns;

use crate::base::config::{self, Config};
use crate::base::error::{Error, Result};
use crate::base::ids::FilePath;
use crate::base::kinds::Reason;
use crate::base::text;

/// One file of a snapshot.
#[derive(Debug, Clone)]
pub struct Entry {
    pub path: FilePath,
    /// Git's id of the content; empty where the content is never looked at.
    pub blob: String,
    pub size: u64,
    /// Set when the name, type or size alone rules the file out.
    pub skip: Option<Reason>,
    /// Where the bytes are, if not in git's object database.
    on_disk: Option<PathBuf>,
}

impl Entry {
    fn skipped(path: impl Into<FilePath>, reason: Reason) -> Self {
        Self { path: path.into(), blob: String::new(), size: 0, skip: Some(reason), on_disk: None }
    }
}

/// What is being indexed: a repository, or else a plain folder.
pub struct Project {
    pub root: PathBuf,
    pub repository: Option<Arc<Repository>>,
}

impl Project {
    pub fn discover(folder: &Path) -> Result<Self> {
        let repository = Repository::discover(folder)?.map(Arc::new);
        let root = repository.as_ref().map_or(folder, |repository| &repository.root).to_owned();
        Ok(Self { root, repository })
    }

    /// For reading and writing files, without asking git.
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), repository: None }
    }

    /// The commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        self.repository_for(revision)?.commit(revision)
    }

    /// Whether the file on disk is gone or differs from `blob`, line ends aside.
    pub fn has_edited(&self, path: &str, blob: &str) -> bool {
        let Some(file) = crate::base::paths::join("", path).map(|path| self.root.join(path)) else { return false };
        match std::fs::read(&file) {
            Ok(bytes) => !folder::has_id(&bytes, blob) && !folder::has_id(text::decode(&bytes).as_bytes(), blob),
            // A sparse checkout lacks whole folders.
            Err(_) => file.parent().is_some_and(Path::exists),
        }
    }

    pub fn repository_for(&self, revision: &str) -> Result<&Repository> {
        self.repository.as_deref().ok_or_else(|| {
            let root = self.root.display();
            Error::new(format!("cannot look up `{revision}`: {root} is not in a git repository"))
                .hint("point `-C DIR` at a repository; `sdl build` alone indexes a plain folder")
        })
    }
}

/// The files to index, sorted by path, with the ignore rules applied.
pub struct Snapshot {
    pub entries: Vec<Entry>,
    pub config: Config,
    pub commit: Option<String>,
    /// Whether the files differ from those of `commit`.
    pub dirty: bool,
    /// How many files `.sdlignore` and `sdl.toml` left out.
    pub ignored: usize,
    repository: Option<Arc<Repository>>,
}

impl Snapshot {
    /// `commit`, or without one the work tree or plain folder, less the `store` folder.
    /// It is complete after [`Self::measure`].
    pub fn list(project: &Project, commit: Option<&str>, store: &Path) -> Result<Self> {
        let repository = project.repository.clone();
        let (entries, commit, dirty) = match (&repository, commit) {
            (None, _) => (folder::list(&project.root, store)?, None, false),
            (Some(repository), Some(commit)) => (repository.list(commit)?, Some(commit.to_owned()), false),
            (Some(repository), None) if !repository.has_work_tree => {
                let head = repository.commit("HEAD")?;
                (repository.list(&head)?, Some(head), false)
            }
            (Some(repository), None) => work_tree::list(repository, store)?,
        };
        let config = Config::default();
        let mut snapshot = Self { entries, config, commit, dirty, ignored: 0, repository };
        snapshot.entries.par_sort_by(|a, b| a.path.cmp(&b.path));
        snapshot.entries.dedup_by(|a, b| a.path == b.path);
        snapshot.apply_rules()?;
        Ok(snapshot)
    }

    fn apply_rules(&mut self) -> Result<()> {
        let is_rule_file = |entry: &&Entry| {
            let name = crate::base::paths::file_name(&entry.path);
            entry.skip.is_none() && (entry.path == config::FILE_NAME || name == ignore_rules::FILE_NAME)
        };
        let rule_files: Vec<&Entry> = self.entries.iter().filter(is_rule_file).collect();
        let mut ignore_files = Vec::new();
        for (entry, bytes) in rule_files.iter().zip(self.read(&rule_files)?) {
            if entry.path == config::FILE_NAME {
                self.config = Config::parse(&text::decode(&bytes))?;
            } else {
                ignore_files.push((entry.path.to_string(), text::decode(&bytes)));
            }
        }
        let rules = ignore_rules::Rules::new(&self.config, &ignore_files)?;
        let before = self.entries.len();
        self.entries.retain(|entry| rules.keep(&entry.path));
        self.ignored = before - self.entries.len();
        Ok(())
    }

    /// Fills in sizes and the ids of files on disk, and rules out secrets and oversized files.
    /// Git is asked only about blobs whose size is not `known`.
    pub fn measure(&mut self, known: &dyn Fn(&str) -> Option<u64>) -> Result<()> {
        let mut unmeasured = Vec::new();
        for entry in self.entries.iter_mut().filter(|entry| entry.skip.is_none()) {
            if screen::is_secret(&entry.path) {
                // Even the hash of a short secret can be guessed.
                *entry = Entry::skipped(std::mem::take(&mut entry.path), Reason::Secret);
            } else if entry.on_disk.is_none() {
                match known(&entry.blob) {
                    Some(size) => entry.size = size,
                    None => unmeasured.push(entry),
                }
            }
        }
        if let Some(repository) = &self.repository {
            repository.measure(unmeasured, self.commit.as_deref())?;
        }
        let sha256 = self.repository.as_ref().is_some_and(|repository| repository.sha256);
        folder::identify(&mut self.entries, sha256)?;
        for entry in &mut self.entries {
            if entry.skip.is_none() && entry.size > self.config.max_file_bytes {
                entry.skip = Some(Reason::Oversized);
            }
        }
        Ok(())
    }

    pub fn find(&self, path: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|at| &self.entries[at])
    }

    /// The bytes of each entry, in order. A call may start git, so ask in batches.
    pub fn read(&self, entries: &[&Entry]) -> Result<Vec<Vec<u8>>> {
        let in_git = entries.iter().filter(|entry| entry.on_disk.is_none());
        let blobs: Vec<&str> = in_git.map(|entry| entry.blob.as_str()).collect();
        let mut from_git = match &self.repository {
            Some(repository) => repository.read_blobs(&blobs)?.into_iter(),
            None => Vec::new().into_iter(),
        };
        let read = |entry: &&Entry| match &entry.on_disk {
            Some(file) => folder::read(file, &entry.blob),
            None => from_git.next().ok_or_else(|| Error::new("git returned too few objects")),
        };
        entries.iter().map(read).collect()
    }
}
