//! Refs tie a commit, or "the latest build", to an index. They are the only files that change.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manifest::{is_hash, is_hex};
use super::{Store, damaged};
use crate::error::{Error, Result};
use crate::text::short_id;

/// Git's own least abbreviation.
const SHORTEST_PREFIX: usize = 4;

/// An index, and the commit that it describes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ref {
    /// The index id.
    pub index: String,
    /// Null for a plain folder, or where the index was named by an id that no commit has.
    pub commit: Option<String>,
    /// Whether the index holds uncommitted edits on top of `commit`.
    pub dirty: bool,
    /// By name, the ids of the layers over the index.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub layers: BTreeMap<String, String>,
}

impl Ref {
    /// How replies and reports name what they describe.
    pub fn label(&self) -> String {
        match &self.commit {
            Some(commit) if self.dirty => format!("commit {} with uncommitted edits", short_id(commit)),
            Some(commit) => format!("commit {}", short_id(commit)),
            None => format!("index {}", short_id(&self.index)),
        }
    }
}

impl Store {
    pub(super) fn latest_path(&self) -> PathBuf {
        self.root.join("refs").join("latest.json")
    }

    pub(super) fn commits_folder(&self) -> PathBuf {
        self.root.join("refs").join("commits")
    }

    pub fn latest(&self) -> Result<Option<Ref>> {
        read_ref(&self.latest_path())
    }

    pub fn commit_ref(&self, commit: &str) -> Result<Option<Ref>> {
        read_ref(&self.commits_folder().join(format!("{commit}.json")))
    }

    /// The index, or indexed commit, whose id starts with `prefix`. Needs no repository.
    pub fn find(&self, prefix: &str) -> Result<Option<Ref>> {
        let prefix = prefix.to_lowercase();
        if prefix.len() < SHORTEST_PREFIX || !is_hex(&prefix) {
            return Ok(None);
        }
        let commits = ids_in(&self.commits_folder(), &prefix);
        let indexes = ids_in(&self.root.join("manifests"), &prefix);
        match (&commits[..], &indexes[..]) {
            ([], []) => Ok(None),
            ([commit], []) => self.commit_ref(commit),
            ([], [index]) => Ok(Some(self.ref_to(index))),
            _ => Err(Error::new(format!("`{prefix}` starts the id of several indexes or commits"))
                .hint("give more of the id")),
        }
    }

    fn ref_to(&self, index: &str) -> Ref {
        let commits = ids_in(&self.commits_folder(), "");
        std::iter::once(self.latest())
            .chain(commits.iter().map(|commit| self.commit_ref(commit)))
            .filter_map(|found| found.ok().flatten())
            .find(|found| found.index == index)
            .unwrap_or_else(|| Ref { index: index.to_owned(), commit: None, dirty: false, layers: BTreeMap::new() })
    }
}

fn ids_in(folder: &Path, prefix: &str) -> Vec<String> {
    let names = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut ids: Vec<String> = names
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()))
        .filter(|id| id.starts_with(prefix))
        .collect();
    ids.sort();
    ids
}

fn read_ref(path: &Path) -> Result<Option<Ref>> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(damaged(path, cause)),
    };
    let found: Ref = serde_json::from_slice(&bytes).map_err(|cause| damaged(path, cause))?;
    if !found.layers.values().chain([&found.index]).all(|id| is_hash(id)) || !found.commit.as_deref().is_none_or(is_hex)
    {
        return Err(damaged(path, "it does not hold an index id"));
    }
    Ok(Some(found))
}
