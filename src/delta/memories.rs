//! Finds the memories that a change touches: those about changed symbols or files, and those whose own words changed.
//!
//! Invariant: a link that was already dead at base is no news, and is never reported.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{Change, ChangeKind};
use super::{Comparison, files};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{LinkState, MemoryType};
use crate::features::memories::{self, Memory};
use crate::store::tables::MemoryLinkRow;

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
    pub target: SymbolId,
    pub change: ChangeKind,
    /// At base, where that is another.
    pub from: Option<SymbolId>,
}

/// The memories that the change touches, the stale ones first.
pub fn compare(comparison: &Comparison) -> Result<Vec<MemoryChange>> {
    let at_base = memories::all(comparison.base)?;
    let at_head = memories::all(comparison.head)?;
    let ids: BTreeSet<&str> = at_base.iter().chain(&at_head).map(|memory| memory.row.id.as_str()).collect();
    let mut changes: Vec<MemoryChange> =
        ids.into_iter().filter_map(|id| memory_change(comparison, find(&at_base, id), find(&at_head, id))).collect();
    changes.sort_by_key(|change| !change.stale);
    Ok(changes)
}

/// The memory with this id, among memories sorted by id.
fn find<'m>(memories: &'m [Memory], id: &str) -> Option<&'m Memory> {
    let position = memories.binary_search_by(|memory| memory.row.id.as_str().cmp(id)).ok()?;
    Some(&memories[position])
}

/// What became of one memory, or `None` if the change leaves it alone.
fn memory_change(comparison: &Comparison, before: Option<&Memory>, after: Option<&Memory>) -> Option<MemoryChange> {
    let mut change = Some(ChangeKind::between(before, after));
    let mut targets = Vec::new();
    if let (Some(before), Some(after)) = (before, after) {
        let live_links = before.links.iter().filter(|link| link.state != LinkState::Gone);
        targets = live_links.filter_map(|link| target_change(comparison, link, after)).collect();
        if has_same_words(before, after) {
            change = None;
        }
    }
    if change.is_none() && targets.is_empty() {
        return None;
    }
    let row = &after.or(before)?.row;
    Some(MemoryChange {
        memory_id: row.id.clone(),
        kind: row.kind,
        title: row.title.clone(),
        file: row.path.clone(),
        change,
        stale: after.is_some_and(Memory::is_stale),
        targets,
    })
}

fn has_same_words(before: &Memory, after: &Memory) -> bool {
    before.row.kind == after.row.kind && before.row.title == after.row.title && before.row.content == after.row.content
}

/// What became of the target of a link that a memory had at base. `after` is the same memory at head.
fn target_change(comparison: &Comparison, link: &MemoryLinkRow, after: &Memory) -> Option<TargetChange> {
    let Comparison { diff, files, .. } = comparison;
    let is_of_target = |change: &&Change| change.before.is_some() && *change.old_id() == link.target;
    if let Some(change) = diff.changes.iter().find(is_of_target)
        && change.affects_users()
    {
        return Some(TargetChange { target: change.symbol.clone(), change: change.change, from: change.from.clone() });
    }

    let target_at_head = diff.new_ids.get(link.target.as_str()).map_or(link.target.as_str(), SymbolId::as_str);
    let mut types_with_changed_fields = diff.affecting_users().filter_map(|change| change.lasting_type.as_ref());
    if let Some(target) = types_with_changed_fields.find(|id| id.as_str() == target_at_head) {
        return Some(TargetChange { target: target.clone(), change: ChangeKind::Modified, from: None });
    }

    // What is left is a file, or a member that went along with its type.
    let link_at_head = after.links.iter().find(|other| other.written == link.written)?;
    let (old_id, new_id) = match diff.new_ids.get_key_value(link.target.as_str()) {
        Some((old_id, new_id)) => (old_id.clone(), new_id.clone()),
        None if link_at_head.state == LinkState::Gone => {
            let change = files::find(files, &link.target).map_or(ChangeKind::Removed, |file| file.change);
            return Some(TargetChange { target: target_id(link), change, from: None });
        }
        None => (target_id(link), target_id(link_at_head)),
    };
    if old_id == new_id {
        return None;
    }
    Some(TargetChange { target: new_id, change: ChangeKind::Moved, from: Some(old_id) })
}

/// A link holds its target as plain text, which is a symbol id or a path.
fn target_id(link: &MemoryLinkRow) -> SymbolId {
    if link.is_symbol { SymbolId::parse(&link.target) } else { SymbolId::without_key(&link.target) }
}
