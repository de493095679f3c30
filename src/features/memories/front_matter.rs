//! Reads and edits the YAML front matter of a Markdown file. It is lenient, because people write these files too.
//!
//! Invariant: an edit keeps every comment at the start of a line, and all the lines of the keys that it does not set.

use serde_json::{Map, Value};

use crate::base::text;

/// A file that is divided at the end of its front matter.
pub struct Document<'t> {
    /// The YAML as it was written. It is empty if the file has none.
    pub front_matter: &'t str,
    pub body: &'t str,
    values: Map<String, Value>,
}

impl<'t> Document<'t> {
    /// The error says what is wrong, in words for the file's author.
    pub fn parse(text: &'t str) -> Result<Self, String> {
        let mut document = Self::split(text).ok_or("its front matter has no closing `---`")?;
        match serde_saphyr::from_str::<Option<Map<String, Value>>>(document.front_matter) {
            Ok(values) => {
                document.values = values.unwrap_or_default();
                Ok(document)
            }
            Err(cause) => {
                let first_line = cause.to_string().lines().next().unwrap_or_default().to_owned();
                let cause = text::clip(first_line, 200);
                Err(format!("its front matter is not valid YAML ({cause}); quote values that have a colon"))
            }
        }
    }

    pub fn without_front_matter(body: &'t str) -> Self {
        Self { front_matter: "", body, values: Map::new() }
    }

    /// Gives `None` if the front matter has no end.
    fn split(text: &'t str) -> Option<Self> {
        let text = text.trim_start();
        let mut lines = text.split_inclusive('\n');
        let opening = lines.next().unwrap_or_default();
        if opening.trim_end() != "---" {
            return Some(Self::without_front_matter(text));
        }
        let mut end = opening.len();
        for line in lines {
            if matches!(line.trim_end(), "---" | "...") {
                let front_matter = &text[opening.len()..end];
                return Some(Self { front_matter, body: &text[end + line.len()..], values: Map::new() });
            }
            end += line.len();
        }
        None
    }

    /// Removes the value of a key and gives it. It is null if there is no such key.
    pub fn take(&mut self, key: &str) -> Value {
        let Some(written) = self.values.keys().find(|written| is_same_key(written, key)).cloned() else {
            return Value::Null;
        };
        self.values.shift_remove(&written).unwrap_or_default()
    }

    pub fn take_text(&mut self, key: &str) -> Option<String> {
        as_text(self.take(key))
    }

    /// A list may also be written as a single value, or as one text with commas in it.
    pub fn take_list(&mut self, key: &str) -> Vec<String> {
        let items = match self.take(key) {
            Value::Array(items) => items,
            // Commas inside brackets are those of an overload's id.
            Value::String(text) if !text.contains('(') => text.split(',').map(Value::from).collect(),
            other => vec![other],
        };
        let texts = items.into_iter().filter_map(as_text);
        texts.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect()
    }
}

fn as_text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

/// Keys match whatever their letter case, separators and quotes, and in the singular too.
fn is_same_key(a: &str, b: &str) -> bool {
    let plain = |key: &str| key.replace(['_', '-', '"', '\'', ' '], "").to_lowercase().trim_end_matches('s').to_owned();
    plain(a) == plain(b)
}

#[derive(PartialEq)]
pub struct Field {
    pub key: &'static str,
    pub value: Value,
}

/// Removes the lines of these fields from the front matter, and writes the fields anew at its end.
pub fn with_fields(front_matter: &str, fields: &[Field]) -> String {
    let mut edited = String::new();
    let mut is_in_replaced_field = false;
    for line in front_matter.split_inclusive('\n') {
        if let Some(key) = key_opened_by(line) {
            is_in_replaced_field = fields.iter().any(|field| is_same_key(key, field.key));
        }
        if !is_in_replaced_field || line.starts_with('#') {
            edited += line;
        }
    }
    for field in fields {
        push_field(&mut edited, field);
    }
    edited
}

/// Gives `None` for a comment, and for a line that continues the value of an earlier key.
fn key_opened_by(line: &str) -> Option<&str> {
    if line.starts_with([' ', '\t', '-', '#']) {
        return None;
    }
    let (key, _) = line.split_once(':')?;
    Some(key)
}

/// A map gets a line for each of its entries, and is left out if it has none.
fn push_field(yaml: &mut String, Field { key, value }: &Field) {
    let Some(map) = value.as_object() else {
        *yaml += &format!("{key}: {}\n", quoted(value));
        return;
    };
    if map.is_empty() {
        return;
    }
    *yaml += &format!("{key}:\n");
    for (entry_key, entry_value) in map {
        *yaml += &format!("  {}: {}\n", quoted(&entry_key.as_str().into()), quoted(entry_value));
    }
}

/// Writes the value as JSON, which is YAML too. In that form no text can end the front matter or add a key.
fn quoted(value: &Value) -> String {
    let mut quoted = String::new();
    for c in value.to_string().chars() {
        // JSON allows these characters unescaped, but YAML refuses them or takes them for line breaks.
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') {
            quoted += &format!("\\u{:04x}", u32::from(c));
        } else {
            quoted.push(c);
        }
    }
    quoted
}
