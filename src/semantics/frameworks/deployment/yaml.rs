//! Parses the documents of a YAML file, and reads values whose shape is not certain.
//!
//! Invariant: a value that is missing or has another shape reads as empty, and a document that does not parse spoils
//! only itself. It gets a row that says so, but never quotes it.

use serde_json::Value;

use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::row;

/// Calls `read` with each document and the line on which its content starts. Each is parsed by itself, because a
/// template may be among them.
pub fn read_documents(text: &str, rows: &mut Vec<Wiring>, mut read: impl FnMut(&Value, u32, &mut Vec<Wiring>)) {
    let lines: Vec<&str> = text.lines().collect();
    let mut first_line = 1;
    for document in lines.chunk_by(|_, next| !next.starts_with("---")) {
        if let Some(lines_before_content) = document.iter().position(|line| is_content(line)) {
            let line = first_line + lines_before_content as u32;
            match serde_saphyr::from_str::<Value>(&(document.join("\n") + "\n")) {
                Ok(value) => read(&value, line, rows),
                // The parser's message would quote the text, which may be a secret.
                Err(_) => rows.push(row(Wire::Unreadable, line, "", "not plain YAML")),
            }
        }
        first_line += document.len() as u32;
    }
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.starts_with(['#', '-'])
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The keys of a mapping, the strings of a list, or a lone string. An element such as `{ path: a.env }` counts as its
/// path.
pub fn names(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => fields.keys().map(String::as_str).collect(),
        Value::Array(list) => list.iter().filter_map(|element| element.as_str().or(element["path"].as_str())).collect(),
        Value::String(name) => vec![name],
        _ => Vec::new(),
    }
}
