//! Finds the libraries that a tree publishes with Composer, and the files that they load for their users.
//!
//! Invariant: a package without a name, or of the type `project`, is an application.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::semantics::link::{FileId, Package, Publication};

/// A package that others can require.
struct Library<'a> {
    manifest: &'a str,
    /// The files and folders under `autoload`. If there are none, any file counts.
    loaded: Vec<String>,
}

pub fn find(project_files: &[(&str, &str)], sources: &[(&str, FileId)]) -> Publication {
    let mut publication = Publication::default();
    let mut libraries: FxHashMap<&str, Option<Library>> = FxHashMap::default();
    for &(path, text) in project_files.iter().filter(|(path, _)| paths::extension(path) == "json") {
        let Ok(manifest) = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')) else { continue };
        let folder = paths::parent(path);
        let is_published = publication.add_package(Package {
            manifest: path.to_owned(),
            ecosystem: Ecosystem::Composer,
            name: manifest["name"].as_str().unwrap_or(folder).to_owned(),
            version: manifest["version"].as_str().map(str::to_owned),
            is_published: manifest["name"].is_string() && manifest["type"] != "project",
        });
        let ways = ["psr-4", "psr-0", "classmap", "files"].map(|way| &manifest["autoload"][way]);
        let loaded = ways.into_iter().flat_map(strings).filter_map(|relative| paths::join(folder, relative)).collect();
        libraries.insert(folder, if is_published { Some(Library { manifest: path, loaded }) } else { None });
    }

    for &(path, file) in sources.iter().filter(|(path, _)| !paths::is_auxiliary(path)) {
        match paths::folders_above(path).find_map(|folder| libraries.get(folder)) {
            Some(Some(Library { manifest, loaded })) => {
                let mut holders = [path].into_iter().chain(paths::folders_above(path));
                if loaded.is_empty() || holders.any(|holder| loaded.iter().any(|named| named == holder)) {
                    publication.add_module(file, manifest, None);
                }
            }
            Some(None) => {}
            None => publication.add_module(file, "", None),
        }
    }
    publication
}

/// The strings in a value, however they are nested.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
