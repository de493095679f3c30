//! The file of one memory: YAML front matter, and then Markdown.
//!
//! Invariant: reading never fails. Whatever a file holds is kept as a memory, and `problem` says what could not be
//! read.

use std::collections::BTreeMap;

use serde_json::json;

use super::front_matter::{self, Document, Field};
use crate::base::kinds::MemoryType;
use crate::base::{paths, text};

pub const MAX_TITLE_CHARS: usize = 120;
/// It applies to symbols and to files separately.
pub const MAX_LINKS: usize = 100;
const DEFAULT_CONFIDENCE: f64 = 0.8;

pub struct Note {
    pub id: String,
    pub kind: MemoryType,
    pub title: String,
    pub tags: Vec<String>,
    pub confidence: f64,
    pub symbols: Vec<String>,
    pub files: Vec<String>,
    pub created: Option<String>,
    /// What the entries of `symbols` and `files` were like: an `Anchor` for a symbol, and a blob id for a file.
    pub anchors: BTreeMap<String, String>,
    pub content: String,
    pub is_deleted: bool,
    /// The front matter as it was read. A rewrite keeps the keys that it does not change, with their comments.
    front_matter: String,
    /// If several things are wrong, this is the last one that was found.
    pub problem: Option<String>,
}

impl Note {
    pub fn parse(path: &str, text: &str) -> Self {
        let mut problem = None;
        let mut document = match Document::parse(text) {
            Ok(document) => document,
            Err(reason) => {
                problem = Some(reason);
                Document::without_front_matter(text)
            }
        };
        let file_stem = paths::without_extension(paths::file_name(path));
        let folder_name = paths::file_name(paths::parent(path));

        let kind = take_type(&mut document, &mut problem).or_else(|| type_named(folder_name));
        let confidence = take_confidence(&mut document, &mut problem);
        let symbols = take_targets(&mut document, "symbols", &mut problem);
        let files = take_targets(&mut document, "files", &mut problem);
        Self {
            id: take_id(&mut document, file_stem),
            kind: kind.unwrap_or(MemoryType::Convention),
            title: take_title(&mut document, file_stem),
            tags: document.take_list("tags"),
            confidence: confidence.unwrap_or(DEFAULT_CONFIDENCE),
            symbols,
            files,
            created: document.take_text("createdAt"),
            anchors: serde_json::from_value(document.take("anchors")).unwrap_or_default(),
            content: document.body.trim().to_owned(),
            is_deleted: document.take("deleted") == true,
            front_matter: document.front_matter.into(),
            problem,
        }
    }

    pub fn anchor_of(&self, target: &str) -> Option<&str> {
        self.anchors.get(target).map(String::as_str)
    }

    /// The text of the note's file at `path`. It is `None` if the front matter has a form that cannot be edited line
    /// by line.
    pub fn render(&self, path: &str) -> Option<String> {
        let is_new = self.front_matter.is_empty();
        let as_read = Self::parse(path, &self.text_with(&self.front_matter));
        let mut changed = Vec::new();
        for (now, before) in self.fields().into_iter().zip(as_read.fields()) {
            if is_new || now != before {
                changed.push(now);
            }
        }
        let text = self.text_with(&front_matter::with_fields(&self.front_matter, &changed));
        let reads_back = Self::parse(path, &text).fields() == self.fields();
        if reads_back { Some(text) } else { None }
    }

    fn text_with(&self, front_matter: &str) -> String {
        format!("---\n{front_matter}---\n\n{}\n", self.content)
    }

    fn fields(&self) -> [Field; 9] {
        [
            Field { key: "memoryId", value: json!(self.id) },
            Field { key: "type", value: json!(self.kind) },
            Field { key: "title", value: json!(self.title) },
            Field { key: "tags", value: json!(self.tags) },
            Field { key: "confidence", value: json!(self.confidence) },
            Field { key: "symbols", value: json!(self.symbols) },
            Field { key: "files", value: json!(self.files) },
            Field { key: "createdAt", value: json!(self.created) },
            Field { key: "anchors", value: json!(self.anchors) },
        ]
    }
}

/// The name of the folder for new memories of this type.
pub fn folder_for(kind: MemoryType) -> String {
    match kind {
        MemoryType::Bugfix => "bugfixes".into(),
        MemoryType::Decision | MemoryType::Convention | MemoryType::Pattern => format!("{kind}s"),
        _ => kind.to_string(),
    }
}

/// The name may be in the plural, as that of a folder is.
fn type_named(name: &str) -> Option<MemoryType> {
    let name = name.trim().to_lowercase().replace([' ', '-'], "_");
    match name.as_str() {
        "bug" | "bugs" | "bug_fix" | "bugfixes" => Some(MemoryType::Bugfix),
        _ => name.trim_end_matches('s').parse().ok(),
    }
}

/// Only a string counts. YAML takes an id such as `12e4` for a number, while the file's name still has it as written.
fn take_id(document: &mut Document, file_stem: &str) -> String {
    let given = document.take("memoryId").as_str().map(text::collapse).unwrap_or_default();
    let id = if given.is_empty() { file_stem.to_owned() } else { given };
    text::clip(id, MAX_TITLE_CHARS)
}

/// A note without a title goes by its first heading, or else by the name of its file.
fn take_title(document: &mut Document, file_stem: &str) -> String {
    let given = document.take_text("title");
    let heading = document.body.lines().find_map(|line| line.strip_prefix("# "));
    let title = given.as_deref().or(heading).unwrap_or(file_stem);
    text::clip(text::collapse(title), MAX_TITLE_CHARS)
}

fn take_type(document: &mut Document, problem: &mut Option<String>) -> Option<MemoryType> {
    let kind = type_named(&document.take_text("type")?);
    if kind.is_none() {
        let known = <MemoryType as strum::VariantNames>::VARIANTS.join(", ");
        *problem = Some(format!("its type is none of {known}"));
    }
    kind
}

fn take_confidence(document: &mut Document, problem: &mut Option<String>) -> Option<f64> {
    match document.take_text("confidence")?.parse() {
        Ok(confidence) if (0.0..=1.0).contains(&confidence) => Some(confidence),
        _ => {
            *problem = Some("its confidence is not a number from 0 to 1".into());
            None
        }
    }
}

fn take_targets(document: &mut Document, key: &str, problem: &mut Option<String>) -> Vec<String> {
    let mut targets = document.take_list(key);
    if targets.len() > MAX_LINKS {
        targets.truncate(MAX_LINKS);
        *problem = Some(format!("it has over {MAX_LINKS} {key}, and the rest are not linked; split it"));
    }
    targets
}
