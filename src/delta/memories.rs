//! The memories that a change touches: those about changed symbols, and those whose own files changed.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{Change, ChangeKind, Diff};
use super::files::{self, FileChange};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{LinkState, MemoryType};
use crate::features::memories::{self, Memory};
use crate::store::index::Index;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemoryChange {
    pub memory_id: String,
    #[serde(rename = "type")]
    pub kind: MemoryType,
    pub title: String,
    pub file: FilePath,
    /// `added`, `removed` or `modified`; null if its own words are the same.
    pub change: Option<ChangeKind>,
    /// At head.
    pub stale: bool,
    /// What happened to the symbols and files that it is about.
    pub targets: Vec<TargetChange>,
}

#[derive(Serialize, JsonSchema)]
pub struct TargetChange {
    /// At head; if it was removed, at base.
    pub target: String,
    pub change: ChangeKind,
    /// At base, where that is another.
    pub from: Option<String>,
}

/// The stale ones first.
pub fn compare(base: &Index, head: &Index, diff: &Diff, files: &[FileChange]) -> Result<Vec<MemoryChange>> {
    let (old, new) = (memories::all(base)?, memories::all(head)?);
    let ids: BTreeSet<&str> = old.iter().chain(&new).map(|memory| memory.row.id.as_str()).collect();
    let describe = |id: &str| {
        let [before, after] = [&old, &new].map(|all| Some(&all[all.binary_search_by(|m| (*m.row.id).cmp(id)).ok()?]));
        let shown = after.or(before)?;
        let words = |memory: &Memory| (memory.row.kind, memory.row.title.clone(), memory.row.content.clone());
        let change =
            (before.map(words) != after.map(words)).then(|| ChangeKind::between(before.is_some(), after.is_some()));
        let targets = before.zip(after).map_or(Vec::new(), |(before, after)| targets(before, after, diff, files));
        (change.is_some() || !targets.is_empty()).then(|| MemoryChange {
            memory_id: id.into(),
            kind: shown.row.kind,
            title: shown.row.title.clone(),
            file: shown.row.path.clone(),
            change,
            stale: after.is_some_and(Memory::is_stale),
            targets,
        })
    };
    let mut changes: Vec<MemoryChange> = ids.into_iter().filter_map(describe).collect();
    changes.sort_by_key(|change| !change.stale);
    Ok(changes)
}

fn targets(before: &Memory, after: &Memory, diff: &Diff, files: &[FileChange]) -> Vec<TargetChange> {
    let live = before.links.iter().filter(|link| link.state != LinkState::Gone);
    let changed = live.filter_map(|link| {
        let is_about = |change: &&Change| change.before.as_ref().is_some_and(|was| was.symbol.id == link.target);
        if let Some(change) = diff.changes.iter().find(is_about).filter(|change| change.affects_users()) {
            return Some(TargetChange {
                target: change.symbol.to_string(),
                change: change.change,
                from: change.from.as_deref().map(str::to_owned),
            });
        }
        // A file, or a member that went along with its type.
        let now = after.links.iter().find(|now| now.written == link.written)?;
        match diff
            .new_ids
            .get(link.target.as_str())
            .map(SymbolId::as_str)
            .or(Some(now.target.as_str()).filter(|_| now.state != LinkState::Gone))
        {
            None => {
                let change = files::find(files, &link.target).map_or(ChangeKind::Removed, |file| file.change);
                Some(TargetChange { target: link.target.clone(), change, from: None })
            }
            Some(target) if target == link.target => None,
            Some(target) => Some(TargetChange {
                target: target.to_owned(),
                change: ChangeKind::Moved,
                from: Some(link.target.clone()),
            }),
        }
    });
    changed.collect()
}
