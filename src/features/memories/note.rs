//! A memory's file: YAML front matter, then Markdown.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::base::kinds::MemoryType;
use crate::base::{paths, text};

pub const MAX_TITLE_CHARS: usize = 120;
pub const MAX_LINKS: usize = 100;
const USUAL_CONFIDENCE: f64 = 0.8;

pub struct Note {
    pub id: String,
    pub kind: MemoryType,
    pub title: String,
    pub tags: Vec<String>,
    pub confidence: f64,
    pub symbols: Vec<String>,
    pub files: Vec<String>,
    pub created: Option<String>,
    /// For entries of `symbols` and `files`, what they were like.
    pub anchors: BTreeMap<String, String>,
    pub content: String,
    pub is_deleted: bool,
    /// Its front matter as it was read. A rewrite keeps the keys that it does not change, with their comments.
    written: String,
    pub problem: Option<String>,
}

pub fn folder_for(kind: MemoryType) -> String {
    match kind {
        MemoryType::Bugfix => "bugfixes".into(),
        MemoryType::Decision | MemoryType::Convention | MemoryType::Pattern => format!("{kind}s"),
        _ => kind.to_string(),
    }
}

/// It may be in the plural, as a folder is.
fn type_named(name: &str) -> Option<MemoryType> {
    let name = name.trim().to_lowercase().replace([' ', '-'], "_");
    match name.as_str() {
        "bug" | "bugs" | "bug_fix" | "bugfixes" => Some(MemoryType::Bugfix),
        _ => name.trim_end_matches('s').parse().ok(),
    }
}

/// The front matter, if there is one, and the rest. `None` if the front matter has no end.
fn split(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else { return Some(("", text)) };
    let mut end = opening.len();
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&text[opening.len()..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

/// Keys are matched in any letter case, and in the singular too.
fn is_key(written: &str, name: &str) -> bool {
    let plain = |key: &str| key.replace(['_', '-', '"', '\'', ' '], "").to_lowercase().trim_end_matches('s').to_owned();
    plain(written) == plain(name)
}

fn scalar(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

fn list(value: Value) -> Vec<String> {
    let items = match value {
        Value::Array(items) => items,
        // Commas inside brackets are those of an overload's id.
        Value::String(text) if !text.contains('(') => text.split(',').map(Value::from).collect(),
        other => vec![other],
    };
    items.into_iter().filter_map(scalar).map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
}

impl Note {
    /// Whatever the file holds is kept as a memory; `problem` says what could not be read.
    pub fn parse(path: &str, text: &str) -> Self {
        let read = split(text).ok_or("its front matter has no closing `---`".to_owned()).and_then(|(front, body)| {
            let keys = serde_saphyr::from_str::<Option<Map<String, Value>>>(front).map_err(|cause| {
                let cause = text::clip(cause.to_string().lines().next().unwrap_or_default().to_owned(), 200);
                format!("its front matter is not valid YAML ({cause}); quote values that have a colon")
            })?;
            Ok((front, keys.unwrap_or_default(), body))
        });
        let mut problem = read.as_ref().err().cloned();
        let (front, mut keys, body) = read.unwrap_or(("", Map::new(), text));
        let mut take = |name: &str| {
            let key = keys.keys().find(|key| is_key(key, name)).cloned();
            key.and_then(|key| keys.shift_remove(&key)).unwrap_or_default()
        };
        let stem = paths::without_extension(paths::file_name(path));
        let heading = body.lines().find_map(|line| line.strip_prefix("# "));
        let title = scalar(take("title")).unwrap_or_else(|| heading.unwrap_or(stem).to_owned());
        let kind = scalar(take("type")).and_then(|name| {
            type_named(&name).or_else(|| {
                let known = <MemoryType as strum::VariantNames>::VARIANTS.join(", ");
                problem = Some(format!("its type is none of {known}"));
                None
            })
        });
        let confidence = scalar(take("confidence")).and_then(|given| {
            given.parse().ok().filter(|number| (0.0..=1.0).contains(number)).or_else(|| {
                problem = Some("its confidence is not a number from 0 to 1".into());
                None
            })
        });
        let [symbols, files] = ["symbols", "files"].map(|key| {
            let mut targets = list(take(key));
            if targets.len() > MAX_LINKS {
                targets.truncate(MAX_LINKS);
                problem = Some(format!("it has over {MAX_LINKS} {key}, and the rest are not linked; split it"));
            }
            targets
        });
        // YAML takes an id such as `12e4` for a number, where the file's name still has it as written.
        let id = take("memoryId").as_str().map(text::collapse).filter(|id| !id.is_empty());
        Self {
            id: text::clip(id.unwrap_or_else(|| stem.to_owned()), MAX_TITLE_CHARS),
            kind: kind.or_else(|| type_named(paths::file_name(paths::parent(path)))).unwrap_or(MemoryType::Convention),
            title: text::clip(text::collapse(&title), MAX_TITLE_CHARS),
            tags: list(take("tags")),
            confidence: confidence.unwrap_or(USUAL_CONFIDENCE),
            symbols,
            files,
            created: scalar(take("createdAt")),
            anchors: serde_json::from_value(take("anchors")).unwrap_or_default(),
            content: body.trim().to_owned(),
            is_deleted: take("deleted") == true,
            written: front.into(),
            problem,
        }
    }

    fn fields(&self) -> [(&'static str, Value); 9] {
        [
            ("memoryId", json!(self.id)),
            ("type", json!(self.kind)),
            ("title", json!(self.title)),
            ("tags", json!(self.tags)),
            ("confidence", json!(self.confidence)),
            ("symbols", json!(self.symbols)),
            ("files", json!(self.files)),
            ("createdAt", json!(self.created)),
            ("anchors", json!(self.anchors)),
        ]
    }

    /// The text of the file at `path`. `None` if its front matter is in a form that cannot be edited line by line.
    pub fn render(&self, path: &str) -> Option<String> {
        let whole = |front: &str| format!("---\n{front}---\n\n{}\n", self.content);
        let before = Self::parse(path, &whole(&self.written)).fields();
        let is_new = self.written.is_empty();
        let changed = self.fields().into_iter().zip(before).filter(|(now, before)| is_new || now != before);
        let changed: Vec<(&str, Value)> = changed.map(|(now, _)| now).collect();
        let mut is_kept = true;
        let kept = self.written.split_inclusive('\n').filter(|line| {
            if let Some((key, _)) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-', '#'])) {
                is_kept = !changed.iter().any(|(name, _)| is_key(key, name));
            }
            is_kept || line.starts_with('#')
        });
        let mut front: String = kept.collect();
        for (key, value) in &changed {
            front += &match value.as_object() {
                Some(map) if map.is_empty() => String::new(),
                Some(map) => map.iter().fold(format!("{key}:\n"), |lines, (key, value)| {
                    format!("{lines}  {}: {}\n", quoted(&json!(key)), quoted(value))
                }),
                None => format!("{key}: {}\n", quoted(value)),
            };
        }
        Some(whole(&front)).filter(|text| Self::parse(path, text).fields() == self.fields())
    }
}

/// JSON is YAML too, and in it no text can end the front matter or add a key.
fn quoted(value: &Value) -> String {
    let is_plain =
        |c: char| !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let escape = |c: char| if is_plain(c) { c.to_string() } else { format!("\\u{:04x}", u32::from(c)) };
    value.to_string().chars().map(escape).collect()
}
