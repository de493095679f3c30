//! Memories' files and an index → memories, each link with where its target is now and whether it changed.

use std::collections::BTreeMap;

use super::Memory;
use super::anchor::{Anchor, Surveyor, Texts};
use super::note::Note;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::LinkState;
use crate::base::{paths, text};
use crate::query::lookup::Wanted;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, MemoryLinkRow, MemoryRow, SymbolRow};

/// `files` gives each one's path and text, sorted. The result is sorted by id.
pub fn resolve(index: &Index, files: &[(String, String)], texts: Texts) -> Result<Vec<Memory>> {
    let notes = notes(files);
    let mut surveyor = Surveyor::new(index, texts);
    let mut lost = Vec::new();
    for (_, note) in notes.values() {
        for id in &note.symbols {
            if index.row::<SymbolRow>(id)?.is_none() {
                lost.extend(note.anchors.get(id).and_then(|was| Anchor::parse(was)));
            }
        }
    }
    surveyor.look_for(lost.iter().map(|anchor| anchor.hashes).collect())?;

    let resolve = |(id, (path, note)): (String, (&str, Note))| {
        let link = |written: &String, is_symbol, (target, state)| MemoryLinkRow {
            target,
            memory: id.clone(),
            written: written.clone(),
            is_symbol,
            state,
        };
        let was = |written: &String| note.anchors.get(written).map(String::as_str);
        let symbols = note.symbols.iter().map(|id| Ok(link(id, true, symbol(index, &surveyor, id, was(id))?)));
        let files = note.files.iter().map(|path| Ok(link(path, false, file(index, path, was(path))?)));
        let mut links = symbols.chain(files).collect::<Result<Vec<_>>>()?;
        links.sort_by(|a, b| a.target.cmp(&b.target));
        links.dedup_by(|a, b| a.target == b.target);
        let Note { kind, title, content, tags, confidence, created, problem, .. } = note;
        let row = MemoryRow { id, path: path.into(), kind, title, content, tags, confidence, created, problem };
        Ok(Memory { row, links })
    };
    notes.into_iter().map(resolve).collect()
}

/// By id, each with its path. Of two with one id, the later goes by its path.
pub(super) fn notes(files: &[(String, String)]) -> BTreeMap<String, (&str, Note)> {
    let mut notes = BTreeMap::<String, (&str, Note)>::new();
    for (path, text) in files {
        let mut note = Note::parse(path, text);
        if let Some((first, _)) = notes.get(&note.id) {
            note.problem = Some(format!("{} has its id too; give it another memoryId", text::printable(first)));
            note.id.clone_from(path);
        }
        if !note.is_deleted {
            notes.insert(note.id.clone(), (path, note));
        }
    }
    notes
}

fn symbol(index: &Index, surveyor: &Surveyor, id: &str, was: Option<&str>) -> Result<(String, LinkState)> {
    let Some(anchor) = was.and_then(Anchor::parse) else {
        return Ok(match &index.candidates(&Wanted::named(id))?[..] {
            [only] => (only.id.to_string(), LinkState::Unchecked),
            _ => (id.into(), LinkState::Gone),
        });
    };
    let found = match index.row::<SymbolRow>(id)? {
        Some(symbol) => Some(surveyor.describe(&symbol).map(|now| (symbol, now))?),
        None => surveyor.follow(&SymbolId::parse(id), &anchor)?,
    };
    Ok(match found {
        Some((symbol, now)) if anchor.is_same_code(&now) => (symbol.id.into(), LinkState::Fresh),
        Some((symbol, _)) => (symbol.id.into(), LinkState::Changed),
        None => (id.into(), LinkState::Gone),
    })
}

/// Files change too often for an edit to make a memory stale. One that moved unchanged is found by its blob id.
pub(super) fn file(index: &Index, written: &str, blob: Option<&str>) -> Result<(String, LinkState)> {
    let path = paths::join("", &written.replace('\\', "/")).unwrap_or_default();
    if index.row::<FileRow>(&path)?.is_some() {
        return Ok((path, LinkState::Fresh));
    }
    if !path.is_empty() && index.has_folder(&path)? {
        return Ok((path + "/", LinkState::Fresh));
    }
    let Some(blob) = blob.filter(|blob| !blob.is_empty()) else { return Ok((written.into(), LinkState::Gone)) };
    let same = |files: Vec<FileRow>| files.into_iter().filter(|file| file.blob == blob).collect::<Vec<_>>();
    Ok(match &index.map_shards(Keys::All, same)?.concat()[..] {
        [only] => (only.path.to_string(), LinkState::Fresh),
        _ => (written.into(), LinkState::Gone),
    })
}
