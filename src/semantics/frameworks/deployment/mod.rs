//! The resources and variables that Dockerfiles, Compose, Kubernetes and Kustomize files declare.

mod compose;
mod dockerfile;
mod kubernetes;

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::row;
use crate::base::kinds::Wire;
use crate::base::{paths, text};
use crate::semantics::facts::Wiring;

/// What a resource can need besides another resource by its kind and name.
pub mod needed {
    /// By its path from the needing file's folder.
    pub const FILE: &str = "file";
    pub const IMAGE: &str = "image";
    /// The workloads that have all of these, written as `a=1,b=2`.
    pub const LABELS: &str = "labels";
}

/// The rows of one resource.
struct Resource<'a> {
    rows: &'a mut Vec<Wiring>,
    own: Wiring,
}

impl<'a> Resource<'a> {
    /// `content` is hashed, so that a delta sees a change.
    fn new(rows: &'a mut Vec<Wiring>, line: u32, kind: &str, namespace: &str, name: &str, content: &str) -> Self {
        let symbol = [kind, namespace, name].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
        let own = Wiring { symbol, owner: namespace.into(), ..row(Wire::Resource, line, kind, name) };
        rows.push(Wiring { target: format!("{:08x}", xxh3_64(content.as_bytes()) as u32), ..own.clone() });
        Self { rows, own }
    }

    fn add(&mut self, kind: Wire, verb: &str, name: &str, how: &str) {
        let (verb, name, target) = (verb.into(), text::clip(name.into(), 500), how.into());
        let row = Wiring { kind, verb, name, target, ..self.own.clone() };
        self.rows.extend((!row.name.is_empty()).then_some(row));
    }

    fn needs(&mut self, how: &str, kind: &str, name: &str) {
        self.add(Wire::Needs, kind, if kind == needed::IMAGE { untagged(name) } else { name }, how);
    }

    /// Takes `NAME` or `NAME=value`, and keeps only the name.
    fn declares(&mut self, variable: &str) {
        self.add(Wire::DeclaresVariable, "", variable_name(variable).unwrap_or_default(), "");
    }
}

fn variable_name(text: &str) -> Option<&str> {
    let is_name =
        |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    text.split('=').next().map(str::trim).filter(is_name)
}

fn untagged(image: &str) -> &str {
    let name = paths::file_name(image);
    &image[..image.len() - name.len() + name.find([':', '@']).unwrap_or(name.len())]
}

/// The strings of a list, the keys of a mapping, or a lone string.
fn names(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => fields.keys().map(String::as_str).collect(),
        Value::Array(items) => items.iter().filter_map(|item| item.as_str().or(item["path"].as_str())).collect(),
        _ => value.as_str().into_iter().collect(),
    }
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Without their path. A file of any other kind has none.
pub fn rows(path: &str, text: &str) -> Vec<Wiring> {
    let name = paths::file_name(path).to_lowercase();
    let is_image = |part| matches!(part, "dockerfile" | "containerfile");
    let has_key = |key: &str| text.starts_with(key) || text.contains(&format!("\n{key}"));
    let is_kustomization = paths::without_extension(&name) == "kustomization";
    let mut rows = Vec::new();
    match paths::extension(&name) {
        "yaml" | "yml" if name.contains("compose") && has_key("services:") => {
            documents(text, &mut rows, |document, _, rows| compose::read(document, text, rows))
        }
        "yaml" | "yml" if has_key("apiVersion:") && has_key("kind:") || is_kustomization => {
            documents(text, &mut rows, |document, line, rows| kubernetes::read(document, line, is_kustomization, rows))
        }
        "md" | "dockerignore" => {}
        extension if is_image(extension) || name.split('.').next().is_some_and(is_image) => {
            dockerfile::read(text, &mut rows)
        }
        // Only templates come this far; the others are secrets.
        _ if name.starts_with(".env.") => {
            let assignments = text.lines().zip(1..).filter(|(line, _)| line.contains('='));
            let mut file = Resource::new(&mut rows, 1, "EnvFile", "", "", "");
            for (line, number) in assignments {
                file.own.line = number;
                file.declares(line.trim_start_matches("export "));
            }
        }
        _ => {}
    }
    rows
}

/// Reads each YAML document by itself, so that a template among them spoils only itself.
fn documents(text: &str, rows: &mut Vec<Wiring>, mut read: impl FnMut(&Value, u32, &mut Vec<Wiring>)) {
    let lines: Vec<&str> = text.lines().collect();
    let mut first_line = 1;
    for document in lines.chunk_by(|_, next| !next.starts_with("---")) {
        let is_content = |line: &&str| !line.trim().is_empty() && !line.starts_with(['#', '-']);
        if let Some(start) = document.iter().position(is_content) {
            let line = first_line + start as u32;
            match serde_saphyr::from_str::<Value>(&(document.join("\n") + "\n")) {
                Ok(value) => read(&value, line, rows),
                // The parser's message would quote the text, which may be a secret.
                Err(_) => rows.push(row(Wire::Unreadable, line, "", "not plain YAML")),
            }
        }
        first_line += document.len() as u32;
    }
}
