//! Reads the manifests that only list dependencies: pip's requirements, `Pipfile.lock` and conda's environments.
//!
//! Invariant: a file that another one includes with `-r` is not followed. It is read under its own name.

use serde_json::Value;

use super::Manifest;

pub fn read(text: &str, manifest: &mut Manifest) {
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        // An address names its distribution at the end.
        manifest.require(line.split_once("#egg=").map_or(line, |(_, name)| name));
    }
}

pub fn read_pipfile_lock(text: &str, manifest: &mut Manifest) -> Result<(), String> {
    let file: serde_json::Map<String, Value> = serde_json::from_str(text).map_err(|error| error.to_string())?;
    for (category, packages) in &file {
        if category != "_meta"
            && let Some(packages) = packages.as_object()
        {
            for name in packages.keys() {
                manifest.require(name);
            }
        }
    }
    Ok(())
}

/// Reads the list under `dependencies`, with the one for pip inside it.
pub fn read_conda(text: &str, manifest: &mut Manifest) {
    let mut is_in_dependencies = false;
    for line in text.lines() {
        if line.starts_with(char::is_alphabetic) {
            is_in_dependencies = line.starts_with("dependencies:");
        } else if is_in_dependencies && let Some(item) = line.trim_start().strip_prefix("- ") {
            let without_channel = item.rsplit("::").next().unwrap_or(item);
            manifest.require(without_channel.trim_start_matches(['"', '\'']));
        }
    }
}
