//! Reads a `pubspec.yaml`, the manifest of a Dart package.

use rustc_hash::FxHashSet;
use serde_json::Value;

pub const FILE_NAME: &str = "pubspec.yaml";
const SECTIONS: [&str; 3] = ["dependencies", "dev_dependencies", "dependency_overrides"];

pub struct Pubspec {
    pub name: String,
    pub version: Option<String>,
    pub is_published: bool,
    pub dependencies: FxHashSet<String>,
}

pub fn read(text: &str) -> Result<Pubspec, String> {
    let first_line = |cause: serde_saphyr::Error| cause.to_string().lines().next().unwrap_or_default().to_owned();
    let manifest = serde_saphyr::from_str::<Value>(text).map_err(first_line)?;
    let sections = SECTIONS.iter().filter_map(|section| manifest[section].as_object());
    Ok(Pubspec {
        name: manifest["name"].as_str().ok_or("it has no `name`")?.to_owned(),
        version: manifest["version"].as_str().map(str::to_owned),
        is_published: manifest["publish_to"] != "none",
        dependencies: sections.flat_map(|section| section.keys().cloned()).collect(),
    })
}
