//! The symbols and files that differ. Shards that both sides share are never opened.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use crate::error::Result;
use crate::index::{Index, find};
use crate::model::{FileStatus, Kind, Reason};
use crate::store::Keys;
use crate::store::tables::{CardHashRow, CardRow, FileRow, Row, SymbolRow};

#[derive(Clone, Copy, PartialEq, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Modified,
}

#[derive(Clone, Copy, PartialEq, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Aspect {
    Signature,
    Body,
    Doc,
    Visibility,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// The symbol's id.
    pub symbol: String,
    pub change: ChangeKind,
    /// What is different in a modified symbol.
    pub aspects: Vec<Aspect>,
    pub kind: Kind,
    pub file: String,
    /// Where it starts at head; for a removed symbol, at base.
    pub line: u32,
    /// Null for an added symbol.
    pub signature_before: Option<String>,
    /// Null for a removed symbol.
    pub signature_after: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct FileChange {
    pub path: String,
    pub change: ChangeKind,
    /// At head; for a file that is removed, or was skipped, at base. Only `parsed` files have all their symbols compared.
    pub status: FileStatus,
    pub reason: Option<Reason>,
}

/// Each row that differs, as it is at base and at head, sorted by key.
fn differing<R: Row + Clone + PartialEq>(base: &Index, head: &Index) -> Result<Vec<(Option<R>, Option<R>)>> {
    let (old, new) = (base.rows_not_shared::<R>(head)?, head.rows_not_shared::<R>(base)?);
    let mut keys: Vec<&str> = old.iter().chain(&new).map(Row::key).collect();
    keys.sort_unstable();
    keys.dedup();
    let pairs = keys.into_iter().map(|key| (find(&old, key), find(&new, key))).filter(|(old, new)| old != new);
    Ok(pairs.map(|(old, new)| (old.cloned(), new.cloned())).collect())
}

fn kind_of<R>(pair: &(Option<R>, Option<R>)) -> ChangeKind {
    match pair {
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Removed,
        _ => ChangeKind::Modified,
    }
}

pub fn files(base: &Index, head: &Index) -> Result<Vec<FileChange>> {
    let change = |pair: (Option<FileRow>, Option<FileRow>)| {
        let change = kind_of(&pair);
        // A file that is skipped on either side has no symbols to compare.
        let skipped = pair.0.clone().filter(|old| old.status == FileStatus::Skipped && pair.1.is_some());
        skipped.or(pair.1).or(pair.0).map(|FileRow { path, status, reason, .. }| FileChange {
            path,
            change,
            status,
            reason,
        })
    };
    Ok(differing(base, head)?.into_iter().filter_map(change).collect())
}

fn aspects(old: &CardHashRow, new: &CardHashRow, kind: Kind) -> Vec<Aspect> {
    let differences = [
        // A module's interface hash covers its imports.
        (Aspect::Signature, old.interface != new.interface && kind != Kind::Module),
        (Aspect::Body, old.body != new.body),
        (Aspect::Doc, old.doc != new.doc),
        (Aspect::Visibility, old.visibility != new.visibility),
    ];
    differences.into_iter().filter(|(_, differs)| *differs).map(|(aspect, _)| aspect).collect()
}

pub fn symbols(base: &Index, head: &Index, files: &[FileChange]) -> Result<Vec<Change>> {
    let pairs = differing::<CardHashRow>(base, head)?;
    let ids: Vec<&str> = pairs.iter().filter_map(|(old, new)| old.as_ref().or(new.as_ref())).map(Row::key).collect();
    let describe = |index: &Index| -> Result<(Vec<SymbolRow>, Vec<CardRow>)> {
        Ok((index.rows(Keys::AnyOf(&ids))?, index.rows(Keys::AnyOf(&ids))?))
    };
    let (old, new) = rayon::join(|| describe(base), || describe(head));
    let ((old_symbols, old_cards), (new_symbols, new_cards)) = (old?, new?);
    let is_skipped = |path: &str| {
        files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .is_ok_and(|at| files[at].status == FileStatus::Skipped)
    };
    let change = |(pair, id): (&(Option<CardHashRow>, Option<CardHashRow>), &&str)| {
        let symbol = find(&new_symbols, id).or(find(&old_symbols, id))?;
        let aspects = match pair {
            _ if is_skipped(&symbol.path) => return None,
            (Some(old), Some(new)) => aspects(old, new, symbol.kind),
            // That a file came or went is in the list of files.
            _ if symbol.qualified.is_empty() => return None,
            _ => Vec::new(),
        };
        Some(Change {
            symbol: symbol.id.clone(),
            change: kind_of(pair),
            aspects,
            kind: symbol.kind,
            file: symbol.path.clone(),
            line: symbol.start_line,
            signature_before: find(&old_cards, id).map(|card| card.signature.clone()),
            signature_after: find(&new_cards, id).map(|card| card.signature.clone()),
        })
    };
    let mut changes: Vec<Change> = pairs.iter().zip(&ids).filter_map(change).collect();
    changes.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    // Imports change along with the code that needs them, and are news only on their own.
    let only_imports = |change: &Change| change.change == ChangeKind::Modified && change.aspects.is_empty();
    let explained: FxHashSet<String> = changes.iter().filter(|c| !only_imports(c)).map(|c| c.file.clone()).collect();
    changes.retain(|change| !only_imports(change) || !explained.contains(&change.file));
    changes.iter_mut().filter(|change| only_imports(change)).for_each(|change| change.aspects.push(Aspect::Body));
    Ok(changes)
}
