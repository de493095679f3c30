//! Sets or removes one server in the text of a settings file.
//!
//! An entry is a JSON object, and each of its fields is a string, a list of strings or a boolean.
//!
//! Invariant: comments, layout, other servers and the server's other keys stay as they are.

use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use crate::base::error::Cause;

#[derive(Clone, Copy)]
pub enum Format {
    /// JSON, which may have comments.
    Json,
    Toml,
}

impl Format {
    pub fn of(file: &Path) -> Self {
        if file.extension().is_some_and(|extension| extension == "toml") { Self::Toml } else { Self::Json }
    }

    /// The text, with the fields of `entry` set in the server `section.name`.
    pub fn set_server(self, text: &str, section: &str, name: &str, entry: &Value) -> Result<String, Cause> {
        match self {
            Self::Json => set_json_server(text, section, name, entry),
            Self::Toml => set_toml_server(text, section, name, entry),
        }
    }

    /// The text without the server `section.name`.
    pub fn remove_server(self, text: &str, section: &str, name: &str) -> Result<String, Cause> {
        match self {
            Self::Json => remove_json_server(text, section, name),
            Self::Toml => remove_toml_server(text, section, name),
        }
    }
}

fn fields(entry: &Value) -> impl Iterator<Item = (&String, &Value)> {
    entry.as_object().into_iter().flatten()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The new value of a field. A command line keeps the flags that the user put after `serve`, such as the policy's.
fn with_users_flags<'a>(new: &'a Value, old_words: impl Iterator<Item = &'a str>) -> Value {
    if !new.is_array() {
        return new.clone();
    }
    let users_flags: Vec<&str> = old_words.skip_while(|word| *word != "serve").skip(1).collect();
    // The server takes `--live` only once, and not together with an index that the user has chosen.
    let has_chosen = users_flags.iter().any(|flag| *flag == "--live" || flag.starts_with("--index"));
    let mut words: Vec<&str> = strings(new).collect();
    if has_chosen {
        words.retain(|word| *word != "--live");
    }
    words.into_iter().chain(users_flags).collect()
}

fn set_json_server(text: &str, section: &str, name: &str, entry: &Value) -> Result<String, Cause> {
    let root = CstRootNode::parse(text, &Default::default())?;
    let Some(server) = json_server_or_create(&root, section, name) else {
        return Err(format!("`{section}.{name}` or what holds it is not an object").into());
    };
    for (key, value) in fields(entry) {
        let Some(property) = server.get(key) else {
            server.append(key, to_json_input(value));
            continue;
        };
        let old = property.to_serde_value().unwrap_or_default();
        let new = with_users_flags(value, strings(&old));
        // A switch that the user has turned off stays off.
        if new != old && !old.is_boolean() {
            property.set_value(to_json_input(&new));
        }
    }
    Ok(root.to_string())
}

fn json_server_or_create(root: &CstRootNode, section: &str, name: &str) -> Option<CstObject> {
    root.object_value_or_create()?.object_value_or_create(section)?.object_value_or_create(name)
}

fn to_json_input(value: &Value) -> CstInputValue {
    match value {
        Value::String(text) => text.as_str().into(),
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        _ => CstInputValue::Array(strings(value).map(Into::into).collect()),
    }
}

fn remove_json_server(text: &str, section: &str, name: &str) -> Result<String, Cause> {
    let root = CstRootNode::parse(text, &Default::default())?;
    if let Some(top) = root.object_value()
        && let Some(servers) = top.object_value(section)
        && let Some(server) = servers.get(name)
    {
        server.remove();
    }
    Ok(root.to_string())
}

fn set_toml_server(text: &str, section: &str, name: &str, entry: &Value) -> Result<String, Cause> {
    let original: DocumentMut = text.parse()?;
    let mut document = original.clone();
    let Some(server) = toml_server_or_create(&mut document, section, name) else {
        return Err(format!("`{section}.{name}` or what holds it is not a table").into());
    };
    for (key, value) in fields(entry) {
        let old = server.get(key);
        let old_words = old.and_then(Item::as_array).into_iter().flatten().filter_map(toml_edit::Value::as_str);
        let mut new = to_toml_value(&with_users_flags(value, old_words));
        if let Some(old) = old.and_then(Item::as_value) {
            // The decor is the space and the comment around a value.
            *new.decor_mut() = old.decor().clone();
        }
        *server.entry(key).or_insert(Item::None) = Item::Value(new);
    }
    Ok(edited_toml_text(text, &original, &document))
}

fn toml_server_or_create<'d>(
    document: &'d mut DocumentMut,
    section: &str,
    name: &str,
) -> Option<&'d mut dyn TableLike> {
    // An implicit table gets no header of its own, so only `[section.name]` is written.
    let mut new_section = Table::new();
    new_section.set_implicit(true);
    let servers = document.entry(section).or_insert(Item::Table(new_section));
    // An inline table can hold only inline tables.
    let new_server = if servers.is_table() { toml_edit::table() } else { toml_edit::value(InlineTable::new()) };
    servers.as_table_like_mut()?.entry(name).or_insert(new_server).as_table_like_mut()
}

fn to_toml_value(value: &Value) -> toml_edit::Value {
    match value.as_str() {
        Some(text) => text.into(),
        None => strings(value).collect(),
    }
}

fn remove_toml_server(text: &str, section: &str, name: &str) -> Result<String, Cause> {
    let original: DocumentMut = text.parse()?;
    let mut document = original.clone();
    if let Some(servers) = document.get_mut(section).and_then(Item::as_table_like_mut) {
        servers.remove(name);
    }
    Ok(edited_toml_text(text, &original, &document))
}

/// The text of `edited`, with the line ends of `original_text`. The library writes `\n` whatever it read.
fn edited_toml_text(original_text: &str, original: &DocumentMut, edited: &DocumentMut) -> String {
    let edited_text = edited.to_string();
    if edited_text == original.to_string() {
        original_text.to_owned()
    } else if original_text.contains("\r\n") {
        edited_text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited_text
    }
}
