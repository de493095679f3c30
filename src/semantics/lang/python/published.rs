//! Finds the distributions that a tree builds, and the name by which each of their public modules is imported.
//!
//! Invariant: a module's name starts where it is installed, so a move into `src/` changes no name.

use super::exports::is_public_module;
use super::installed::Installed;
use super::module_files::{ModuleFiles, module_path};
use super::projects::{Project, Projects};
use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::semantics::link::{Package, Publication, Unit};

/// Packages of these names are not meant for users, though they have no underscore.
const PRIVATE_PACKAGES: [&str; 2] = ["internal", "internals"];

pub fn find(units: &[Unit], files: &ModuleFiles, projects: &Projects, installed: &Installed) -> Publication {
    let mut publication = Publication::default();
    let mut published_folders = Vec::new();
    for (folder, project) in &projects.by_folder {
        let Some(manifest) = &project.manifest else { continue };
        let is_published = publication.add_package(Package {
            manifest: manifest.clone(),
            ecosystem: Ecosystem::Pypi,
            name: project.name.clone().unwrap_or_else(|| paths::file_name(folder).to_owned()),
            version: project.version.clone(),
            is_published: !project.is_private,
        });
        if is_published {
            published_folders.push(*folder);
        }
    }

    // What lists its requirements, or has Django's `manage.py`, but builds no distribution, is only ever run.
    let is_application = |folder: &str| {
        files.has_module(folder, "manage") || projects.by_folder.get(folder).is_some_and(Project::has_dependencies)
    };
    for &file in files.modules.values() {
        let path = units[file.index()].path;
        let built = paths::folders_above(path)
            .find_map(|folder| Some((folder, projects.by_folder.get(folder)?.manifest.as_deref()?)));
        let (manifest, name) = match built {
            Some((folder, _)) if published_folders.binary_search(&folder).is_err() => continue,
            Some((folder, manifest)) => {
                let inside = path[folder.len()..].trim_start_matches('/');
                if paths::is_auxiliary(inside) {
                    continue;
                }
                (manifest, installed.module_of(module_path(path)))
            }
            None if paths::folders_above(path).any(is_application) => continue,
            None if paths::is_auxiliary(path) => continue,
            None => ("", installed.module_of(module_path(path)).or(Some(module_path(path).to_owned()))),
        };
        if let Some(name) = name.filter(|name| is_public_name(name)) {
            publication.add_module(file, manifest, Some(name.replace('/', ".")));
        }
    }
    publication
}

/// Whether users are meant to import the module, whose name has slashes for dots.
fn is_public_name(module: &str) -> bool {
    let is_importable = |part: &str| !part.contains(['-', '.', ' ']) && !part.starts_with(char::is_numeric);
    is_public_module(&format!("{module}.py"))
        && module.split('/').all(|part| is_importable(part) && !PRIVATE_PACKAGES.contains(&part))
}
