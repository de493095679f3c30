//! Reads and changes the memories of a work tree, which may be ahead of its index.
//!
//! Invariant: nothing outside the folder of memories is ever written.

mod draft;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;

pub use draft::Draft;

use super::Memory;
use super::anchor::Surveyor;
use super::links::{self, NoteFile, NoteFiles};
use super::note::{self, MAX_TITLE_CHARS, Note};
use crate::base::config::Config;
use crate::base::error::{Error, Result};
use crate::base::kinds::{LinkState, MemoryType};
use crate::base::paths::{self, MEMORY_FOLDER};
use crate::base::text::{self, printable};
use crate::query::code::source::text_of;
use crate::query::lookup::Wanted;
use crate::source::Project;
use crate::store::durable;
use crate::store::index::Index;
use crate::store::tables::FileRow;

const ID_DIGITS: usize = 16;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    pub memory_id: String,
    pub path: String,
    pub created: bool,
    /// A memory with this type, title and content was there already, and has gained any new links and tags.
    pub deduplicated: bool,
}

/// The files of a work tree's memories, as they were when it was opened.
pub struct Shelf<'a> {
    project: &'a Project,
    /// The path and the text of each file, sorted.
    files: Vec<(String, String)>,
}

impl<'a> Shelf<'a> {
    pub fn open(project: &'a Project) -> Result<Self> {
        let folder = project.root.join(MEMORY_FOLDER);
        refuse_symbolic_link(&folder)?;
        let mut files = Vec::new();
        if !folder.exists() {
            return Ok(Self { project, files });
        }
        let max_bytes = Config::default().max_file_bytes;
        for entry in ignore::WalkBuilder::new(&folder).standard_filters(false).max_filesize(Some(max_bytes)).build() {
            let entry = entry.map_err(|cause| Error::file("read", &folder, cause).hint("check its permissions"))?;
            let path = path_in_tree(&project.root, entry.path());
            if paths::is_memory(&path) && entry.file_type().is_some_and(|kind| kind.is_file()) {
                let bytes = fs::read(entry.path()).map_err(|cause| Error::file("read", entry.path(), cause))?;
                files.push((path, text::decode(&bytes)));
            }
        }
        files.sort();
        Ok(Self { project, files })
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn memories(&self, index: &Index) -> Result<Vec<Memory>> {
        links::resolve(index, &self.files, &|path| self.source_text(index, path))
    }

    /// Updates the memory that the draft names, or else one that says the same, or else writes a new one.
    pub fn store(&self, index: &Index, draft: &Draft) -> Result<Saved> {
        draft.check()?;
        let title = draft.redacted_title();
        let content = draft.redacted_content();
        let notes = links::parse_notes(&self.files);
        let path_if_new = self.unused_path(&notes, draft.kind, &title, &content);

        let says_the_same = |note: &Note| note.kind == draft.kind && note.title == title && note.content == content;
        let earlier = match &draft.memory_id {
            Some(id) => Some(self.named(id)?),
            None => notes.into_values().find(|file| says_the_same(&file.note)),
        };
        let created = earlier.is_none();
        let deduplicated = earlier.is_some() && draft.memory_id.is_none();
        let NoteFile { path, mut note } = match earlier {
            Some(file) => check_rewritable(file)?,
            None => NoteFile { path: &path_if_new, note: Note::parse(&path_if_new, "") },
        };

        note.kind = draft.kind;
        note.title = title;
        note.content = content;
        // What the draft leaves out stays as it was.
        let update_list = if deduplicated { add_to_list } else { replace_list };
        if let Some(names) = &draft.symbol_ids {
            let ids = self.anchor_symbols(index, names, &mut note.anchors)?;
            update_list(&mut note.symbols, ids);
        }
        if let Some(given) = &draft.file_rel_paths {
            let paths = anchor_files(index, given, &mut note.anchors)?;
            update_list(&mut note.files, paths);
        }
        if let Some(tags) = draft.redacted_tags() {
            update_list(&mut note.tags, tags);
        }
        if let Some(confidence) = draft.confidence {
            note.confidence = confidence;
        }
        if note.created.is_none() {
            note.created = Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
        }

        let memory_id = note.id.clone();
        self.write(path, note)?;
        Ok(Saved { memory_id, path: path.into(), created, deduplicated })
    }

    /// Anchors a memory to its targets as they are now, so that it is no longer stale. Gives the path of its file.
    pub fn confirm(&self, index: &Index, id: &str) -> Result<&str> {
        let NoteFile { path, mut note } = check_rewritable(self.named(id)?)?;
        let own_file: Vec<_> = self.files.iter().filter(|(other, _)| other == path).cloned().collect();
        let memory = links::resolve(index, &own_file, &|path| self.source_text(index, path))?.remove(0);
        if let Some(gone) = memory.links.iter().find(|link| link.state == LinkState::Gone) {
            return Err(Error::input(format!("`{}` is gone, or names several symbols", printable(&gone.written)))
                .hint(format!("correct or delete it in {}, then confirm the memory again", printable(path))));
        }
        let symbols: Vec<String> = memory.linked_symbols().map(String::from).collect();
        let files: Vec<String> = memory.linked_files().map(String::from).collect();
        note.symbols = self.anchor_symbols(index, &symbols, &mut note.anchors)?;
        note.files = anchor_files(index, &files, &mut note.anchors)?;
        self.write(path, note)?;
        Ok(path)
    }

    /// Deletes a memory, and gives the path that its file had.
    pub fn remove(&self, id: &str) -> Result<&str> {
        let path = self.named(id)?.path;
        let file = self.project.root.join(path);
        fs::remove_file(&file).map_err(|cause| Error::file("delete", &file, cause).hint("check its permissions"))?;
        Ok(path)
    }

    /// Finds a memory by its id or its path, or else by its id in another letter case.
    fn named(&self, name: &str) -> Result<NoteFile<'_>> {
        let mut files: Vec<NoteFile> = links::parse_notes(&self.files).into_values().collect();
        let exact = files.iter().position(|file| file.note.id == name || file.path == name);
        let loose = || files.iter().position(|file| file.note.id.eq_ignore_ascii_case(name.trim()));
        let Some(position) = exact.or_else(loose) else {
            let name = text::clip(printable(name).into_owned(), MAX_TITLE_CHARS);
            return Err(Error::usage(format!("no memory has the id `{name}`"))
                .hint("`sdl memory list` and memory.query give the ids"));
        };
        Ok(files.swap_remove(position))
    }

    /// The path for a new memory. The file's name is the memory's id, which is a hash of what it says.
    fn unused_path(&self, notes: &NoteFiles, kind: MemoryType, title: &str, content: &str) -> String {
        let mut hash = blake3::hash(format!("{kind}\0{title}\0{content}").as_bytes()).to_hex();
        loop {
            let id = &hash[..ID_DIGITS];
            let path = format!("{MEMORY_FOLDER}/{}/{id}.md", note::folder_for(kind));
            if !notes.contains_key(id) && !self.project.root.join(&path).exists() {
                return path;
            }
            // The id can be taken by a memory that once said the same, since an edit does not change an id.
            hash = blake3::hash(hash.as_bytes()).to_hex();
        }
    }

    /// Adds the anchors of the symbols `names` to `anchors`, and gives their ids.
    fn anchor_symbols(
        &self,
        index: &Index,
        names: &[String],
        anchors: &mut BTreeMap<String, String>,
    ) -> Result<Vec<String>> {
        let read_text = |path: &str| self.source_text(index, path);
        let mut surveyor = Surveyor::new(index, &read_text);
        let mut described = BTreeMap::new();
        for name in names {
            let symbol = index.symbol(&Wanted::named(name))?;
            if let Some(file) = index.row::<FileRow>(&symbol.path)?
                && self.project.has_edited(&file.path, &file.blob)
            {
                return Err(Error::usage(format!("{} has changed since it was indexed", printable(&symbol.path)))
                    .hint("run `sdl build` first, or the memory would be stale at once"));
            }
            described.insert(symbol.id.clone(), surveyor.describe(&symbol)?);
        }
        surveyor.find_copies(&described.values().map(|anchor| anchor.hashes).collect())?;
        for (id, anchor) in &described {
            anchors.insert(id.to_string(), surveyor.with_rival(id, *anchor)?.to_string());
        }
        Ok(described.into_keys().map(String::from).collect())
    }

    /// Falls back on the work tree's file, because an index without sources may hold edits that git has not seen.
    fn source_text(&self, index: &Index, path: &str) -> Result<String> {
        let indexed = text_of(index, path);
        if indexed.is_err()
            && let Some(path) = paths::join("", path)
            && let Ok(bytes) = fs::read(self.project.root.join(path))
        {
            return Ok(text::decode(&bytes));
        }
        indexed
    }

    fn write(&self, path: &str, mut note: Note) -> Result<()> {
        note.anchors.retain(|target, _| note.symbols.contains(target) || note.files.contains(target));
        let file = self.project.root.join(path);
        refuse_symbolic_link(durable::folder_of(&file))?;
        let Some(text) = note.render(path) else {
            return Err(Error::input(format!(
                "cannot edit {}: its front matter is in an unusual form",
                file.display()
            ))
            .hint("give each key a line of its own"));
        };
        durable::write_anywhere(&file, text.as_bytes())
            .map_err(|cause| Error::file("write", &file, cause).hint("check its permissions and the free space"))
    }
}

/// Adds the blob ids of the files `given` to `anchors`, and gives their paths. A folder has no anchor.
fn anchor_files(index: &Index, given: &[String], anchors: &mut BTreeMap<String, String>) -> Result<Vec<String>> {
    let mut paths = Vec::with_capacity(given.len());
    for written in given {
        let found = links::find_file(index, written, None)?;
        if found.state == LinkState::Gone {
            let path = text::clip(printable(written).into_owned(), 200);
            return Err(Error::usage(format!("the index has no file or folder `{path}`"))
                .hint("give its path from the repository's root; a new file needs `sdl build` first"));
        }
        if let Some(file) = index.row::<FileRow>(&found.target)? {
            anchors.insert(file.path.into(), file.blob);
        }
        paths.push(found.target);
    }
    Ok(paths)
}

fn add_to_list(list: &mut Vec<String>, given: Vec<String>) {
    list.retain(|item| !given.contains(item));
    list.extend(given);
}

fn replace_list(list: &mut Vec<String>, given: Vec<String>) {
    *list = given;
}

/// Refuses a note with a problem, because writing it again would lose what could not be read.
fn check_rewritable(file: NoteFile) -> Result<NoteFile> {
    if let Some(problem) = &file.note.problem {
        return Err(Error::input(format!("{}: {problem}", printable(file.path))).hint("correct the file first"));
    }
    Ok(file)
}

/// A symbolic link in a repository can lead anywhere.
fn refuse_symbolic_link(folder: &Path) -> Result<()> {
    if folder.is_symlink() {
        return Err(Error::input(format!("{} is a symbolic link", folder.display())).hint("make it a plain folder"));
    }
    Ok(())
}

/// The path from `root`, with `/` between folders on every system.
fn path_in_tree(root: &Path, file: &Path) -> String {
    let relative = file.strip_prefix(root).unwrap_or(file);
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}
