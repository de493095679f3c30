//! Refs tie a commit, or "the latest build", to an index. They are the only files that change.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::manifest::{is_object_id, is_plain};
use super::{Store, layout};
use crate::base::error::{Error, Result};
use crate::base::ids::{ContentHash, IndexId, is_hex};
use crate::base::text::short_id;

/// Git's own least abbreviation.
const SHORTEST_PREFIX: usize = 4;
pub(super) const MAX_REF_BYTES: u64 = 64 << 10;
/// No file name vouches for a ref's bytes, so this field holds the hash of the others.
const CHECK: &str = "check";

/// An index, and the commit that it describes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ref {
    /// The index id.
    pub index: IndexId,
    /// Null for a plain folder, or where the index was named by an id that no commit has.
    pub commit: Option<String>,
    /// The committer's date, in seconds since 1970.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit_time: Option<u64>,
    /// Whether the index holds uncommitted edits on top of `commit`.
    pub dirty: bool,
    /// By name, the ids of the layers over the index.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub layers: BTreeMap<String, IndexId>,
}

/// One ref file of a store.
pub struct Listed {
    pub name: String,
    /// When it was last built, pulled or imported. An archive does not say.
    pub written: Option<SystemTime>,
    pub at: Result<Ref>,
}

impl Ref {
    pub fn to(index: IndexId) -> Self {
        Self { index, commit: None, commit_time: None, dirty: false, layers: BTreeMap::new() }
    }

    /// How replies and reports name what they describe.
    pub fn label(&self) -> String {
        match &self.commit {
            Some(commit) if self.dirty => format!("commit {} with uncommitted edits", short_id(commit)),
            Some(commit) => format!("commit {}", short_id(commit)),
            None => format!("index {}", short_id(&self.index)),
        }
    }

    /// The index's, then its layers'.
    pub fn manifest_ids(&self) -> impl Iterator<Item = &IndexId> {
        [&self.index].into_iter().chain(self.layers.values())
    }

    /// The files that record it. An index with uncommitted edits is not that of its commit.
    pub(super) fn names(&self, as_latest: bool) -> impl Iterator<Item = String> + use<> {
        let of_commit = self.commit.as_deref().filter(|_| !self.dirty).map(layout::commit_ref);
        of_commit.into_iter().chain(as_latest.then(|| layout::LATEST.into()))
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut fields = serde_json::to_value(self).expect("a ref is plain data");
        fields[CHECK] = blake3::hash(fields.to_string().as_bytes()).to_hex().as_str().into();
        format!("{fields}\n").into_bytes()
    }

    /// Anyone may have written `bytes`, which are those of the file `name`.
    pub(super) fn parse(bytes: &[u8], name: &str) -> Result<Self, String> {
        let damaged = |cause: serde_json::Error| format!("it is damaged: {cause}");
        let mut fields: Map<String, Value> = serde_json::from_slice(bytes).map_err(damaged)?;
        let check = fields.shift_remove(CHECK).unwrap_or_default();
        let fields = Value::Object(fields);
        let check: Option<ContentHash> = check.as_str().and_then(|hash| hash.parse().ok());
        if !check.is_some_and(|hash| hash.matches(fields.to_string().as_bytes())) {
            return Err("it is damaged: its fields do not match their `check`".into());
        }
        let found: Self = serde_json::from_value(fields).map_err(damaged)?;
        let is_sound =
            found.layers.keys().all(|layer| is_plain(layer)) && found.commit.as_deref().is_none_or(is_object_id);
        if !is_sound {
            return Err("it is damaged: it does not hold an index id".into());
        }
        match found.names(true).any(|own| own == name) {
            true => Ok(found),
            false => Err(format!("it is damaged: it is the ref of {}", found.label())),
        }
    }
}

impl Store {
    /// Without the ref of a commit that only repeats `latest`.
    pub fn distinct_refs(&self) -> Vec<Listed> {
        let latest = self.latest().ok().flatten();
        let mut refs = self.refs();
        refs.retain(|listed| {
            listed.name == layout::LATEST || listed.at.is_err() || listed.at.as_ref().ok() != latest.as_ref()
        });
        refs
    }

    pub fn latest(&self) -> Result<Option<Ref>> {
        self.read_ref(layout::LATEST)
    }

    pub fn commit_ref(&self, commit: &str) -> Result<Option<Ref>> {
        self.read_ref(&layout::commit_ref(commit))
    }

    /// Every ref: `latest`, then the most recently written first.
    pub fn refs(&self) -> Vec<Listed> {
        let of_commits = self.ids_in(layout::COMMITS).into_iter().map(|commit| layout::commit_ref(&commit));
        let list = |name: String| {
            let written = fs::metadata(self.root.join(&name)).and_then(|file| file.modified()).ok();
            Some(Listed { at: self.read_ref(&name).transpose()?, written, name })
        };
        let mut refs: Vec<Listed> = of_commits.chain([layout::LATEST.into()]).filter_map(list).collect();
        refs.sort_by_key(|listed| {
            let committed = listed.at.as_ref().ok().and_then(|at| at.commit_time);
            Reverse((listed.name == layout::LATEST, listed.written, committed))
        });
        refs
    }

    /// The index, or indexed commit, whose id starts with `prefix`. Needs no repository.
    pub fn find(&self, prefix: &str) -> Result<Option<Ref>> {
        let Some(prefix) = id_prefix(prefix) else { return Ok(None) };
        let starting =
            |folder| self.ids_in(folder).into_iter().filter(|id| id.starts_with(&prefix)).collect::<Vec<_>>();
        match (&starting(layout::COMMITS)[..], &starting(layout::MANIFESTS)[..]) {
            ([], []) => Ok(None),
            ([commit], []) => self.commit_ref(commit),
            ([], [index]) => {
                let Ok(index) = index.parse::<IndexId>() else { return Ok(None) };
                let found = self.refs().into_iter().filter_map(|listed| listed.at.ok()).find(|at| at.index == index);
                Ok(Some(found.unwrap_or_else(|| Ref::to(index))))
            }
            _ => Err(ambiguous(&prefix)),
        }
    }

    fn read_ref(&self, name: &str) -> Result<Option<Ref>> {
        match self.bytes(name, MAX_REF_BYTES) {
            Ok(bytes) => Ref::parse(&bytes, name).map(Some).map_err(|cause| self.damaged(name, cause)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(self.damaged(name, cause)),
        }
    }
}

/// In lower case, if `text` can be the start of an id.
pub(super) fn id_prefix(text: &str) -> Option<String> {
    Some(text.to_lowercase()).filter(|prefix| prefix.len() >= SHORTEST_PREFIX && is_hex(prefix))
}

pub(super) fn ambiguous(prefix: &str) -> Error {
    Error::new(format!("`{prefix}` starts the id of several indexes or commits")).hint("give more of the id")
}
