//! Links memories to an index: finds where each symbol or file that a memory names is now, and whether it has changed.
//!
//! Invariant: a target that cannot be found, or that could be one of several, is kept as it was written and is marked
//! as gone.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Memory;
use super::anchor::{Anchor, CodeHashes, Described, ReadText, Surveyor};
use super::note::Note;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::LinkState;
use crate::base::{paths, text};
use crate::query::lookup::Wanted;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, MemoryLinkRow, MemoryRow, SymbolRow};

pub(super) struct NoteFile<'f> {
    pub path: &'f str,
    pub note: Note,
}

/// By the id of the memory.
pub(super) type NoteFiles<'f> = BTreeMap<String, NoteFile<'f>>;

/// Where a link leads now.
pub(super) struct Found {
    pub target: String,
    pub state: LinkState,
}

impl Found {
    fn fresh(target: String) -> Self {
        Self { target, state: LinkState::Fresh }
    }

    fn gone(written: &str) -> Self {
        Self { target: written.into(), state: LinkState::Gone }
    }

    fn into_row(self, note: &Note, written: &str, is_symbol: bool) -> MemoryLinkRow {
        let Self { target, state } = self;
        MemoryLinkRow { target, memory: note.id.clone(), written: written.into(), is_symbol, state }
    }
}

/// `files` has the path and the text of each memory's file, and is sorted. The result is sorted by id.
pub fn resolve(index: &Index, files: &[(String, String)], read_text: ReadText) -> Result<Vec<Memory>> {
    let notes = parse_notes(files);
    let mut surveyor = Surveyor::new(index, read_text);
    surveyor.find_copies(&hashes_of_lost_symbols(index, &notes)?)?;

    let mut memories = Vec::with_capacity(notes.len());
    for NoteFile { path, note } in notes.into_values() {
        let links = links_of(index, &surveyor, &note)?;
        let Note { id, kind, title, content, tags, confidence, created, problem, .. } = note;
        let row = MemoryRow { id, path: path.into(), kind, title, content, tags, confidence, created, problem };
        memories.push(Memory { row, links });
    }
    Ok(memories)
}

/// Leaves out the notes that are marked as deleted. If two have the same id, the later one gets its path as its id.
pub(super) fn parse_notes(files: &[(String, String)]) -> NoteFiles<'_> {
    let mut notes = NoteFiles::new();
    for (path, text) in files {
        let mut note = Note::parse(path, text);
        if let Some(first) = notes.get(&note.id) {
            note.problem = Some(format!("{} has its id too; give it another memoryId", text::printable(first.path)));
            note.id.clone_from(path);
        }
        if !note.is_deleted {
            notes.insert(note.id.clone(), NoteFile { path, note });
        }
    }
    notes
}

/// The hashes of the anchored symbols whose ids the index no longer has.
fn hashes_of_lost_symbols(index: &Index, notes: &NoteFiles) -> Result<FxHashSet<CodeHashes>> {
    let mut hashes = FxHashSet::default();
    for NoteFile { note, .. } in notes.values() {
        for id in &note.symbols {
            if index.row::<SymbolRow>(id)?.is_none()
                && let Some(anchor) = note.anchor_of(id).and_then(Anchor::parse)
            {
                hashes.insert(anchor.hashes);
            }
        }
    }
    Ok(hashes)
}

/// Gives one link for each target, sorted by target.
fn links_of(index: &Index, surveyor: &Surveyor, note: &Note) -> Result<Vec<MemoryLinkRow>> {
    let mut links = Vec::new();
    for written in &note.symbols {
        let found = match note.anchor_of(written).and_then(Anchor::parse) {
            Some(anchor) => find_anchored_symbol(index, surveyor, written, &anchor)?,
            None => find_symbol_by_name(index, written)?,
        };
        links.push(found.into_row(note, written, true));
    }
    for written in &note.files {
        let found = find_file(index, written, note.anchor_of(written))?;
        links.push(found.into_row(note, written, false));
    }
    links.sort_by(|a, b| a.target.cmp(&b.target));
    links.dedup_by(|a, b| a.target == b.target);
    Ok(links)
}

fn find_anchored_symbol(index: &Index, surveyor: &Surveyor, id: &str, anchor: &Anchor) -> Result<Found> {
    let now = match index.row::<SymbolRow>(id)? {
        Some(symbol) => Some(Described { anchor: surveyor.describe(&symbol)?, symbol }),
        None => surveyor.follow(&SymbolId::parse(id), anchor)?,
    };
    let Some(now) = now else { return Ok(Found::gone(id)) };
    let state = if anchor.is_same_code(&now.anchor) { LinkState::Fresh } else { LinkState::Changed };
    Ok(Found { target: now.symbol.id.into(), state })
}

/// Without an anchor, as in a memory that was written by hand, nothing shows whether the symbol has changed.
fn find_symbol_by_name(index: &Index, name: &str) -> Result<Found> {
    match &index.candidates(&Wanted::named(name))?[..] {
        [only] => Ok(Found { target: only.id.to_string(), state: LinkState::Unchecked }),
        _ => Ok(Found::gone(name)),
    }
}

/// Finds a file or a folder. Files change too often for an edit to make a memory stale, so the `blob` id that a file
/// had serves only to find it if it has moved unchanged.
pub(super) fn find_file(index: &Index, written: &str, blob: Option<&str>) -> Result<Found> {
    let path = paths::join("", &written.replace('\\', "/")).unwrap_or_default();
    if index.row::<FileRow>(&path)?.is_some() {
        return Ok(Found::fresh(path));
    }
    if !path.is_empty() && index.has_folder(&path)? {
        return Ok(Found::fresh(path + "/"));
    }
    let Some(blob) = blob.filter(|blob| !blob.is_empty()) else { return Ok(Found::gone(written)) };
    let with_blob = |files: Vec<FileRow>| files.into_iter().filter(|file| file.blob == blob).collect::<Vec<_>>();
    match &index.map_shards(Keys::All, with_blob)?.concat()[..] {
        [only] => Ok(Found::fresh(only.path.to_string())),
        _ => Ok(Found::gone(written)),
    }
}
