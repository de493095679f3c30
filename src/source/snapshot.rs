//! Lists the files that one build indexes, and reads them.
//!
//! Invariant: the entries are sorted by path, no path occurs twice, and the ignore rules come from the listed tree
//! itself. A file that is named like a secret keeps neither its size nor its hash.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::git::ObjectFormat;
use super::ignore_rules::{self, IgnoreFile, Rules};
use super::{Entry, Project, Repository, folder, screen, work_tree};
use crate::base::config::accepted::{self, Acceptance};
use crate::base::config::{self, Config};
use crate::base::error::{Error, Result};
use crate::base::kinds::Reason;
use crate::base::{paths, text};

pub struct Snapshot {
    pub entries: Vec<Entry>,
    pub config: Config,
    /// The findings that `sdl-accept.toml` accepts.
    pub accepted: Vec<Acceptance>,
    pub commit: Option<String>,
    /// Whether the files differ from those of `commit`.
    pub dirty: bool,
    /// How many files `.sdlignore` and `sdl.toml` left out.
    pub ignored: usize,
    repository: Option<Arc<Repository>>,
    /// With this, no file is read from git or from a disk.
    read_stored: Option<ReadStored>,
}

/// Gives the bytes of each entry, in order.
type ReadStored = Box<dyn Fn(&[&Entry]) -> Result<Vec<Vec<u8>>> + Send + Sync>;

/// Where the contents of the files are that an earlier index lists.
pub enum Contents {
    Stored(ReadStored),
    InGit(Arc<Repository>),
}

/// The files of a tree in any order, before the ignore rules.
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    /// The commit that the files are based on.
    pub commit: Option<String>,
    /// Whether the files differ from those of `commit`.
    pub dirty: bool,
}

impl Listing {
    fn of(project: &Project, commit: Option<&str>, store: &Path) -> Result<Self> {
        let Some(repository) = &project.repository else {
            return Ok(Self { entries: folder::list(&project.root, store)?, commit: None, dirty: false });
        };
        let commit = match commit {
            Some(commit) => commit.to_owned(),
            None if project.reads_stage => return work_tree::list_staged(repository),
            None if repository.has_work_tree => return work_tree::list(repository, store),
            None => repository.commit("HEAD")?,
        };
        Ok(Self { entries: repository.list(&commit)?, commit: Some(commit), dirty: false })
    }
}

impl Snapshot {
    /// Lists `commit`, or without one the work tree or plain folder, less the `store` folder.
    /// The entries are complete only after [`Self::measure`].
    pub fn list(project: &Project, commit: Option<&str>, store: &Path) -> Result<Self> {
        let Listing { mut entries, commit, dirty } = Listing::of(project, commit, store)?;
        entries.par_sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        let repository = project.repository.clone();
        let mut snapshot = Self {
            entries,
            config: Config::default(),
            accepted: Vec::new(),
            commit,
            dirty,
            ignored: 0,
            repository,
            read_stored: None,
        };
        snapshot.apply_rules()?;
        Ok(snapshot)
    }

    /// The files that an earlier index lists, sorted by path. They are measured and past the ignore rules already.
    pub fn recorded(entries: Vec<Entry>, contents: Contents) -> Result<Self> {
        let config = Config::default();
        let mut snapshot = Self {
            entries,
            config,
            accepted: Vec::new(),
            commit: None,
            dirty: false,
            ignored: 0,
            repository: None,
            read_stored: None,
        };
        match contents {
            Contents::Stored(read) => snapshot.read_stored = Some(read),
            Contents::InGit(repository) => snapshot.repository = Some(repository),
        }
        snapshot.apply_rules()?;
        Ok(snapshot)
    }

    /// Reads `sdl.toml`, `sdl-accept.toml` and the `.sdlignore` files, and drops the entries that they leave out.
    fn apply_rules(&mut self) -> Result<()> {
        let rule_files: Vec<&Entry> = self.entries.iter().filter(|entry| is_rule_file(entry)).collect();
        let mut ignore_files = Vec::new();
        for (path, text) in self.read_texts(&rule_files)? {
            if path == config::FILE_NAME {
                self.config = Config::parse(&text)?;
            } else if path == accepted::FILE_NAME {
                self.accepted = accepted::parse_file(&text)?;
            } else {
                ignore_files.push(IgnoreFile { path, text });
            }
        }
        let rules = Rules::new(&self.config, &ignore_files)?;
        let listed = self.entries.len();
        self.entries.retain(|entry| rules.keep(&entry.path));
        self.ignored = listed - self.entries.len();
        Ok(())
    }

    /// Fills in sizes and the blob ids of files on disk, and rules out secrets and oversized files.
    /// Git is asked only about the blobs for which `known_size` has no answer.
    pub fn measure(&mut self, known_size: &dyn Fn(&str) -> Option<u64>) -> Result<()> {
        let mut unmeasured = Vec::new();
        for entry in self.entries.iter_mut().filter(|entry| entry.skip.is_none()) {
            if screen::is_secret(&entry.path) {
                // Even the hash of a short secret can be guessed.
                *entry = Entry::skipped(std::mem::take(&mut entry.path), Reason::Secret);
            } else if entry.on_disk.is_none() {
                match known_size(&entry.blob) {
                    Some(size) => entry.size = size,
                    None => unmeasured.push(entry),
                }
            }
        }
        if let Some(repository) = &self.repository {
            repository.measure(unmeasured, self.commit.as_deref())?;
        }
        let format = self.repository.as_ref().map_or(ObjectFormat::Sha1, |repository| repository.object_format);
        folder::identify(&mut self.entries, format)?;
        for entry in &mut self.entries {
            if entry.skip.is_none() && entry.size > self.config.max_file_bytes {
                entry.skip = Some(Reason::Oversized);
            }
        }
        Ok(())
    }

    /// How many of the files git does not have.
    pub fn files_on_disk(&self) -> usize {
        self.entries.iter().filter(|entry| entry.on_disk.is_some()).count()
    }

    pub fn find(&self, path: &str) -> Option<&Entry> {
        let position = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()?;
        Some(&self.entries[position])
    }

    /// The bytes of each entry, in order. A call may start git, so ask in batches.
    pub fn read(&self, entries: &[&Entry]) -> Result<Vec<Vec<u8>>> {
        if let Some(read_stored) = &self.read_stored {
            return read_stored(entries);
        }
        let in_git = entries.iter().filter(|entry| entry.on_disk.is_none());
        let blobs: Vec<&str> = in_git.map(|entry| entry.blob.as_str()).collect();
        let mut from_git = match &self.repository {
            Some(repository) => repository.read_blobs(&blobs)?.into_iter(),
            None => Vec::new().into_iter(),
        };
        let mut contents = Vec::with_capacity(entries.len());
        for entry in entries {
            contents.push(match &entry.on_disk {
                Some(file) => folder::read(file, &entry.blob)?,
                None => from_git.next().ok_or_else(|| Error::system("git returned too few objects"))?,
            });
        }
        Ok(contents)
    }

    /// Like [`Self::read`], but gives each entry's path and decoded text.
    pub fn read_texts(&self, entries: &[&Entry]) -> Result<Vec<(String, String)>> {
        let contents = self.read(entries)?;
        Ok(entries.iter().zip(contents).map(|(entry, bytes)| (entry.path.to_string(), text::decode(&bytes))).collect())
    }
}

fn is_rule_file(entry: &Entry) -> bool {
    let has_rule_name = [config::FILE_NAME, accepted::FILE_NAME].contains(&entry.path.as_str())
        || paths::file_name(&entry.path) == ignore_rules::FILE_NAME;
    entry.skip.is_none() && has_rule_name
}
