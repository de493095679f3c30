//! The memories of a work tree, which may be ahead of its index. Nothing outside their folder is ever written.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::anchor::Surveyor;
use super::note::{self, MAX_LINKS, MAX_TITLE_CHARS, Note};
use super::{Memory, links};
use crate::base::config::Config;
use crate::base::error::{Error, Result};
use crate::base::kinds::{LinkState, MemoryType};
use crate::base::paths::MEMORY_FOLDER;
use crate::base::redact::redact;
use crate::base::{paths, text};
use crate::query::code::source::text_of;
use crate::query::lookup::Wanted;
use crate::source::Project;
use crate::store::durable;
use crate::store::index::Index;
use crate::store::tables::FileRow;

const MAX_CONTENT_CHARS: usize = 50_000;
const MAX_TAGS: usize = 20;
const ID_DIGITS: usize = 16;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    #[serde(rename = "type")]
    pub kind: MemoryType,
    pub title: String,
    /// Markdown.
    pub content: String,
    pub tags: Option<Vec<String>>,
    /// 0 to 1. Default 0.8.
    pub confidence: Option<f64>,
    /// Ids or unambiguous names.
    pub symbol_ids: Option<Vec<String>>,
    /// Files or folders.
    pub file_rel_paths: Option<Vec<String>>,
    /// The memory to replace.
    pub memory_id: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    pub memory_id: String,
    pub path: String,
    pub created: bool,
    /// A memory with this type, title and content was there already, and has gained any new links and tags.
    pub deduplicated: bool,
}

pub struct Shelf<'a> {
    project: &'a Project,
    /// Each one's path and text, sorted.
    files: Vec<(String, String)>,
}

impl Draft {
    pub fn check(&self) -> Result<()> {
        let [tags, symbols, files] =
            [&self.tags, &self.symbol_ids, &self.file_rel_paths].map(|list| list.as_deref().unwrap_or_default());
        let limits = [
            ("characters in its title", self.title.trim().chars().count(), 1, MAX_TITLE_CHARS),
            ("characters of content", self.content.trim().chars().count(), 1, MAX_CONTENT_CHARS),
            ("tags", tags.len(), 0, MAX_TAGS),
            ("characters in a tag", tags.iter().map(|tag| tag.chars().count()).max().unwrap_or(0), 0, MAX_TITLE_CHARS),
            ("symbols", symbols.len(), 0, MAX_LINKS),
            ("files", files.len(), 0, MAX_LINKS),
        ];
        if let Some((what, count, least, most)) = limits.into_iter().find(|(_, n, least, most)| n < least || n > most) {
            return Err(
                Error::new(format!("the memory has {count} {what}")).hint(format!("it must have {least} to {most}"))
            );
        }
        if self.confidence.is_some_and(|confidence| !(0.0..=1.0).contains(&confidence)) {
            return Err(Error::new("the memory's confidence is out of range").hint("it must be 0 to 1"));
        }
        Ok(())
    }
}

impl<'a> Shelf<'a> {
    pub fn open(project: &'a Project) -> Result<Self> {
        let folder = project.root.join(MEMORY_FOLDER);
        refuse_link(&folder)?;
        let (mut files, limit) = (Vec::new(), Config::default().max_file_bytes);
        let walk = ignore::WalkBuilder::new(&folder).standard_filters(false).max_filesize(Some(limit)).build();
        for found in walk.take_while(|_| folder.exists()) {
            let found = found.map_err(|cause| Error::file("read", &folder, cause).hint("check its permissions"))?;
            let parts = found.path().strip_prefix(&project.root).unwrap_or(found.path()).iter();
            let path = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
            if paths::is_memory(&path) && found.file_type().is_some_and(|kind| kind.is_file()) {
                let bytes = fs::read(found.path()).map_err(|cause| Error::file("read", found.path(), cause))?;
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
        links::resolve(index, &self.files, &|path| self.text_of(index, path))
    }

    /// An index without sources may hold edits that git has not seen.
    fn text_of(&self, index: &Index, path: &str) -> Result<String> {
        text_of(index, path).or_else(|missing| {
            let file = paths::join("", path).map(|path| self.project.root.join(path));
            file.and_then(|file| fs::read(file).ok()).map(|bytes| text::decode(&bytes)).ok_or(missing)
        })
    }

    pub fn store(&self, index: &Index, draft: &Draft) -> Result<Saved> {
        draft.check()?;
        // The file is meant to be committed.
        let title = text::clip(text::collapse(&redact(&draft.title)), MAX_TITLE_CHARS);
        let content = redact(text::decode(draft.content.as_bytes()).trim()).into_owned();
        let is_same = |note: &Note| (note.kind, &note.title, &note.content) == (draft.kind, &title, &content);
        let notes = links::notes(&self.files);
        let mut id = blake3::hash(format!("{}\0{title}\0{content}", draft.kind).as_bytes()).to_hex().to_string();
        let path_for = |id: &str| format!("{MEMORY_FOLDER}/{}/{}.md", note::folder_for(draft.kind), &id[..ID_DIGITS]);
        // A memory that was edited keeps the id of its first words.
        while notes.contains_key(&id[..ID_DIGITS]) || self.project.root.join(path_for(&id)).exists() {
            id = blake3::hash(id.as_bytes()).to_hex().to_string();
        }
        let earlier = match &draft.memory_id {
            Some(id) => Some(self.named(id)?),
            None => notes.into_values().find(|(_, note)| is_same(note)),
        };
        let (created, deduplicated) = (earlier.is_none(), earlier.is_some() && draft.memory_id.is_none());
        let (path, mut note) = match earlier {
            Some((path, note)) => (path.to_owned(), rewritable(path, note)?),
            None => (path_for(&id), Note::parse(&path_for(&id), "")),
        };
        // What the draft leaves out stays as it was.
        let merge = |own: &mut Vec<String>, given: Option<Vec<String>>| {
            let Some(given) = given else { return };
            own.retain(|item| deduplicated && !given.contains(item));
            own.extend(given);
        };
        let symbols = draft.symbol_ids.as_ref().map(|names| self.anchor_symbols(index, names, &mut note.anchors));
        merge(&mut note.symbols, symbols.transpose()?);
        let files = draft.file_rel_paths.as_ref().map(|paths| self.anchor_files(index, paths, &mut note.anchors));
        merge(&mut note.files, files.transpose()?);
        let tag = |tag: &String| Some(text::collapse(&redact(tag))).filter(|tag| !tag.is_empty());
        merge(&mut note.tags, draft.tags.as_ref().map(|tags| tags.iter().filter_map(tag).collect()));
        note.created.get_or_insert_with(|| humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
        (note.kind, note.title, note.content) = (draft.kind, title, content);
        note.confidence = draft.confidence.unwrap_or(note.confidence);
        let memory_id = note.id.clone();
        self.write(&path, note)?;
        Ok(Saved { memory_id, path, created, deduplicated })
    }

    /// Records its targets as they are now. Gives its path.
    pub fn confirm(&self, index: &Index, id: &str) -> Result<&str> {
        let (path, note) = self.named(id)?;
        let mut note = rewritable(path, note)?;
        let own: Vec<_> = self.files.iter().filter(|(other, _)| other == path).cloned().collect();
        let links = links::resolve(index, &own, &|path| self.text_of(index, path))?.remove(0).links;
        if let Some(gone) = links.iter().find(|link| link.state == LinkState::Gone) {
            return Err(Error::new(format!("`{}` is gone, or names several symbols", text::printable(&gone.written)))
                .hint(format!("correct or delete it in {}, then confirm the memory again", text::printable(path))));
        }
        let targets = |is_symbol| -> Vec<String> {
            links.iter().filter(|link| link.is_symbol == is_symbol).map(|link| link.target.clone()).collect()
        };
        note.symbols = self.anchor_symbols(index, &targets(true), &mut note.anchors)?;
        note.files = self.anchor_files(index, &targets(false), &mut note.anchors)?;
        self.write(path, note).map(|()| path)
    }

    /// Gives its path.
    pub fn remove(&self, id: &str) -> Result<&str> {
        let (path, _) = self.named(id)?;
        let file = self.project.root.join(path);
        fs::remove_file(&file).map_err(|cause| Error::file("delete", &file, cause).hint("check its permissions"))?;
        Ok(path)
    }

    fn named(&self, id: &str) -> Result<(&str, Note)> {
        let mut notes = links::notes(&self.files);
        let key = notes.iter().find(|(own, (path, _))| *own == id || *path == id).map(|(own, _)| own);
        let key = key.or_else(|| notes.keys().find(|own| own.eq_ignore_ascii_case(id.trim()))).cloned();
        key.and_then(|key| notes.remove(&key)).ok_or_else(|| {
            let id = text::clip(text::printable(id).into_owned(), MAX_TITLE_CHARS);
            Error::new(format!("no memory has the id `{id}`")).hint("`sdl memory list` and memory.query give the ids")
        })
    }

    /// Gives their ids.
    fn anchor_symbols(
        &self,
        index: &Index,
        names: &[String],
        anchors: &mut BTreeMap<String, String>,
    ) -> Result<Vec<String>> {
        let texts = |path: &str| self.text_of(index, path);
        let mut surveyor = Surveyor::new(index, &texts);
        let mut described = BTreeMap::new();
        for name in names {
            let symbol = index.symbol(&Wanted::named(name))?;
            if index.row::<FileRow>(&symbol.path)?.is_some_and(|file| self.project.has_edited(&file.path, &file.blob)) {
                return Err(Error::new(format!("{} has changed since it was indexed", text::printable(&symbol.path)))
                    .hint("run `sdl build` first, or the memory would be stale at once"));
            }
            described.insert(symbol.id.clone(), surveyor.describe(&symbol)?);
        }
        surveyor.look_for(described.values().map(|anchor| anchor.hashes).collect())?;
        for (id, anchor) in &described {
            anchors.insert(id.to_string(), surveyor.with_rival(id, *anchor)?.to_string());
        }
        Ok(described.into_keys().map(String::from).collect())
    }

    /// Gives their paths.
    fn anchor_files(
        &self,
        index: &Index,
        given: &[String],
        anchors: &mut BTreeMap<String, String>,
    ) -> Result<Vec<String>> {
        let anchor = |written: &String| {
            let (path, state) = links::file(index, written, None)?;
            if state == LinkState::Gone {
                let path = text::clip(text::printable(written).into_owned(), 200);
                return Err(Error::new(format!("the index has no file or folder `{path}`"))
                    .hint("give its path from the repository's root; a new file needs `sdl build` first"));
            }
            anchors.extend(index.row::<FileRow>(&path)?.map(|file| (file.path.into(), file.blob)));
            Ok(path)
        };
        given.iter().map(anchor).collect()
    }

    fn write(&self, path: &str, mut note: Note) -> Result<()> {
        note.anchors.retain(|target, _| note.symbols.contains(target) || note.files.contains(target));
        let file = self.project.root.join(path);
        refuse_link(durable::folder_of(&file))?;
        let text = note.render(path).ok_or_else(|| {
            Error::file("edit", &file, "its front matter is in an unusual form").hint("give each key a line of its own")
        })?;
        durable::write_anywhere(&file, text.as_bytes())
            .map_err(|cause| Error::file("write", &file, cause).hint("check its permissions and the free space"))
    }
}

/// Writing it again would lose what could not be read.
fn rewritable(path: &str, note: Note) -> Result<Note> {
    match &note.problem {
        Some(problem) => {
            Err(Error::new(format!("{}: {problem}", text::printable(path))).hint("correct the file first"))
        }
        None => Ok(note),
    }
}

/// A link in a repository can lead anywhere.
fn refuse_link(folder: &Path) -> Result<()> {
    match folder.is_symlink() {
        true => Err(Error::new(format!("{} is a symbolic link", folder.display())).hint("make it a plain folder")),
        false => Ok(()),
    }
}
