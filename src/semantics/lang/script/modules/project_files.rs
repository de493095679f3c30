//! Says which files configure a JavaScript or TypeScript project, and parses those that are data.
//!
//! Invariant: a JSON file of any other name is read only if a project file names it, so editing data never makes a
//! build link everything again.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::packages::Packages;
use super::{bundlers, import_maps, tsconfig};
use crate::base::paths;

pub const MANIFEST: &str = "package.json";
pub const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
pub const LERNA: &str = "lerna.json";
pub const DENO: [&str; 2] = ["deno.json", "deno.jsonc"];

/// The contents of each project file that is data and that parsed, by its path.
pub type Documents<'a> = BTreeMap<&'a str, Arc<Value>>;

pub fn is_project_file(name: &str) -> bool {
    [MANIFEST, PNPM_WORKSPACE, LERNA, import_maps::RAILS].contains(&name)
        || DENO.contains(&name)
        || tsconfig::is_config(name)
        || bundlers::is_config(name)
}

/// Recognises the base of a config and an import map, which may have any name.
pub fn looks_like_project_file(name: &str, text: &str) -> bool {
    let is_import_map = matches!(name, "import_map.json" | "importmap.json");
    is_import_map || (name.ends_with(".json") && text.contains("\"compilerOptions\""))
}

/// Says why a project file does not parse. One that is code has its syntax errors listed like any other code.
pub fn check(file_name: &str, text: &str) -> Result<(), String> {
    if is_data(file_name) { parse(file_name, text).map(drop) } else { Ok(()) }
}

/// Lists the bases and references of configs, and the files that may hold an import map.
pub fn named_project_files(project_files: &[(&str, &str)], tree: &[&str]) -> Vec<String> {
    let documents = documents(project_files);
    let mut named = tsconfig::named_files(&documents, &Packages::new(&documents, tree));
    named.extend(import_maps::named_files(&documents, tree));
    named
}

pub fn documents<'a>(project_files: &[(&'a str, &'a str)]) -> Documents<'a> {
    let mut documents = Documents::new();
    for &(path, text) in project_files {
        let name = paths::file_name(path);
        if is_data(name)
            && let Ok(document) = parse(name, text)
        {
            documents.insert(path, Arc::new(document));
        }
    }
    documents
}

fn is_data(name: &str) -> bool {
    !bundlers::is_code(name) && !import_maps::is_page(name) && name != import_maps::RAILS
}

fn parse(name: &str, text: &str) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}');
    if name == PNPM_WORKSPACE {
        let document = serde_saphyr::from_str::<Option<Value>>(text).map_err(|cause| first_line(&cause.to_string()))?;
        return Ok(document.unwrap_or_default());
    }
    // TypeScript takes a config with nothing in it as one without options.
    if name != MANIFEST && text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with("//")) {
        return Ok(Value::Null);
    }
    parse_json(text)
}

/// Parses JSON that may have comments and trailing commas.
pub fn parse_json(text: &str) -> Result<Value, String> {
    // Most files are strict JSON, whose parser is much faster.
    if let Ok(document) = serde_json::from_str(text) {
        return Ok(document);
    }
    // The parser that follows has no limit on nesting, so one that has goes first.
    jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).map_err(|cause| cause.to_string())?;
    json5::from_str(text).map_err(|cause| first_line(&cause.to_string()))
}

fn first_line(message: &str) -> String {
    message.lines().next().unwrap_or_default().to_owned()
}

/// Lists a string, or the strings of a list.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}
