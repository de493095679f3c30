//! Refs tie a commit, or "the latest build", to an index. They are the only files of a store that change.
//!
//! Invariant: a ref that has been parsed matches its own checksum, and belongs in the file that it was read from.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::time::SystemTime;
use std::{fs, iter};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::manifest::{is_object_id, is_plain_name};
use super::{Store, layout};
use crate::base::error::{Error, Result};
use crate::base::ids::{ContentHash, IndexId, is_hex};
use crate::base::text::short_id;

/// Git abbreviates an id to no fewer digits.
const SHORTEST_PREFIX: usize = 4;
pub(super) const MAX_REF_BYTES: u64 = 64 << 10;
/// No file name vouches for a ref's bytes, so this field holds the hash of the others.
const CHECK: &str = "check";
/// This field marks a ref that a live server wrote, and so may replace or prune.
const LIVE: &str = "live";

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

/// Whether writing a ref also makes it the store's latest build.
#[derive(Clone, Copy, PartialEq)]
pub enum Latest {
    Replace,
    Leave,
}

/// One ref file of a store.
pub struct Listed {
    /// The name of the file in the store.
    pub name: String,
    /// When it was last built, pulled or imported. An archive does not say.
    pub written: Option<SystemTime>,
    pub at: Result<Ref>,
}

impl Listed {
    pub(super) fn is_latest(&self) -> bool {
        self.name == layout::LATEST
    }
}

impl Ref {
    /// A ref to an index alone, without a commit or layers.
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

    /// The id of the index, and then those of its layers.
    pub fn manifest_ids(&self) -> impl Iterator<Item = &IndexId> {
        iter::once(&self.index).chain(self.layers.values())
    }

    /// The commit whose very tree was indexed. An index with uncommitted edits is not that of its commit.
    pub(super) fn exact_commit(&self) -> Option<&str> {
        if self.dirty { None } else { self.commit.as_deref() }
    }

    /// The names of the files that record it.
    pub(super) fn file_names(&self, latest: Latest) -> Vec<String> {
        let mut names = Vec::new();
        if let Some(commit) = self.exact_commit() {
            names.push(layout::commit_ref(commit));
        }
        if latest == Latest::Replace {
            names.push(layout::LATEST.into());
        }
        names
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        with_check(serde_json::to_value(self).expect("a ref is plain data"))
    }

    /// Like [`Self::to_bytes`], with the mark of a live server.
    pub(super) fn to_live_bytes(&self) -> Vec<u8> {
        let mut fields = serde_json::to_value(self).expect("a ref is plain data");
        fields[LIVE] = true.into();
        with_check(fields)
    }

    /// Reads the bytes of the file `name`, which anyone may have written. The error says what is wrong with them.
    pub(super) fn parse(bytes: &[u8], name: &str) -> Result<Self, String> {
        let damaged = |cause: serde_json::Error| format!("it is damaged: {cause}");
        let mut fields: Map<String, Value> = serde_json::from_slice(bytes).map_err(damaged)?;
        let check = fields.shift_remove(CHECK).unwrap_or_default();
        let check: Option<ContentHash> = check.as_str().and_then(|hash| hash.parse().ok());
        let fields = Value::Object(fields);
        if !check.is_some_and(|hash| hash.matches(fields.to_string().as_bytes())) {
            return Err("it is damaged: its fields do not match their `check`".into());
        }
        let at: Self = serde_json::from_value(fields).map_err(damaged)?;
        let has_plain_layers = at.layers.keys().all(|layer| is_plain_name(layer));
        if !has_plain_layers || !at.commit.as_deref().is_none_or(is_object_id) {
            return Err("it is damaged: it does not hold an index id".into());
        }
        if !at.file_names(Latest::Replace).iter().any(|allowed| allowed == name) {
            return Err(format!("it is damaged: it is the ref of {}", at.label()));
        }
        Ok(at)
    }
}

fn with_check(mut fields: Value) -> Vec<u8> {
    let check = ContentHash::of(fields.to_string().as_bytes());
    fields[CHECK] = check.as_str().into();
    format!("{fields}\n").into_bytes()
}

fn has_live_mark(bytes: &[u8]) -> bool {
    serde_json::from_slice::<Value>(bytes).is_ok_and(|fields| fields[LIVE] == true)
}

impl Store {
    pub fn latest(&self) -> Result<Option<Ref>> {
        self.read_ref(layout::LATEST)
    }

    /// The latest build, unless it is damaged or a live server made it.
    pub fn users_latest(&self) -> Option<Ref> {
        let bytes = self.read_file(layout::LATEST, MAX_REF_BYTES).ok()?;
        if has_live_mark(&bytes) { None } else { Ref::parse(&bytes, layout::LATEST).ok() }
    }

    /// Whether a live server wrote the ref in the file `name`.
    pub(super) fn is_live_ref(&self, name: &str) -> bool {
        self.read_file(name, MAX_REF_BYTES).is_ok_and(|bytes| has_live_mark(&bytes))
    }

    pub fn commit_ref(&self, commit: &str) -> Result<Option<Ref>> {
        self.read_ref(&layout::commit_ref(commit))
    }

    /// Every ref: `latest`, then the most recently written first.
    pub fn refs(&self) -> Vec<Listed> {
        let mut names: Vec<String> =
            self.ids_in(layout::COMMITS).iter().map(|commit| layout::commit_ref(commit)).collect();
        names.push(layout::LATEST.into());
        let mut refs: Vec<Listed> = names.into_iter().filter_map(|name| self.list_ref(name)).collect();
        refs.sort_by_key(|listed| {
            let committed = listed.at.as_ref().ok().and_then(|at| at.commit_time);
            Reverse((listed.is_latest(), listed.written, committed))
        });
        refs
    }

    /// Like [`Self::refs`], without the ref of a commit that only repeats `latest`.
    pub fn distinct_refs(&self) -> Vec<Listed> {
        let Ok(Some(latest)) = self.latest() else { return self.refs() };
        let mut refs = self.refs();
        refs.retain(|listed| listed.is_latest() || !listed.at.as_ref().is_ok_and(|at| *at == latest));
        refs
    }

    /// The index, or indexed commit, whose id starts with `prefix`. This needs no repository.
    pub fn find(&self, prefix: &str) -> Result<Option<Ref>> {
        let Some(prefix) = id_prefix(prefix) else { return Ok(None) };
        let commits = self.ids_starting_with(layout::COMMITS, &prefix);
        let indexes = self.ids_starting_with(layout::MANIFESTS, &prefix);
        match (commits.as_slice(), indexes.as_slice()) {
            ([], []) => Ok(None),
            ([commit], []) => self.commit_ref(commit),
            ([], [index]) => Ok(index.parse().ok().map(|index| self.ref_of_index(index))),
            _ => Err(ambiguous(&prefix)),
        }
    }

    fn ids_starting_with(&self, folder: &str, prefix: &str) -> Vec<String> {
        self.ids_in(folder).into_iter().filter(|id| id.starts_with(prefix)).collect()
    }

    /// The newest ref that names the index, since that knows its commit and layers, or else a bare one.
    fn ref_of_index(&self, index: IndexId) -> Ref {
        let mut readable = self.refs().into_iter().filter_map(|listed| listed.at.ok());
        readable.find(|at| at.index == index).unwrap_or_else(|| Ref::to(index))
    }

    /// Gives `None` if there is no such file. A damaged one is listed with its error.
    fn list_ref(&self, name: String) -> Option<Listed> {
        let written = fs::metadata(self.root.join(&name)).and_then(|file| file.modified()).ok();
        let at = match self.read_ref(&name) {
            Ok(None) => return None,
            Ok(Some(at)) => Ok(at),
            Err(error) => Err(error),
        };
        Some(Listed { name, written, at })
    }

    fn read_ref(&self, name: &str) -> Result<Option<Ref>> {
        match self.read_file(name, MAX_REF_BYTES) {
            Ok(bytes) => Ref::parse(&bytes, name).map(Some).map_err(|cause| self.damaged(name, cause)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(self.damaged(name, cause)),
        }
    }
}

/// Gives `text` in lower case, if it can be the start of an id.
pub(super) fn id_prefix(text: &str) -> Option<String> {
    let prefix = text.to_lowercase();
    if prefix.len() >= SHORTEST_PREFIX && is_hex(&prefix) { Some(prefix) } else { None }
}

pub(super) fn ambiguous(prefix: &str) -> Error {
    Error::usage(format!("`{prefix}` starts the id of several indexes or commits")).hint("give more of the id")
}
