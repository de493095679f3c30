//! Finds the packages that a tree publishes to npm, and the name by which each of their modules is imported.
//!
//! Invariant: a package whose entry points are in the tree offers only those. One whose entry points cannot be found
//! offers every module, unless it is a program.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Resolver, files};
use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::semantics::link::{Package, Publication};

/// A manifest that has none of these, such as `{ "type": "module" }`, only sets an option for its folder.
const FIELDS_OF_A_PACKAGE: [&str; 5] = ["name", "private", "exports", "main", "workspaces"];
const ENTRY_FIELDS: [&str; 5] = ["exports", "main", "module", "types", "typings"];

impl Resolver<'_> {
    pub fn published(&self) -> Publication {
        let mut publication = Publication::default();
        // For the folder of each package, its manifest and name if it offers every module.
        let mut open_packages: FxHashMap<&str, Option<(String, &str)>> = FxHashMap::default();
        for (folder, manifest) in self.packages.all() {
            if FIELDS_OF_A_PACKAGE.iter().all(|&field| manifest[field].is_null()) {
                continue;
            }
            let path = paths::join(folder, "package.json").unwrap_or_default();
            let name = manifest["name"].as_str().unwrap_or(paths::file_name(folder));
            let entry_points = self.entry_points_of(folder, manifest);
            let is_published = publication.add_package(Package {
                manifest: path.clone(),
                ecosystem: Ecosystem::Npm,
                name: name.to_owned(),
                version: manifest["version"].as_str().map(str::to_owned),
                is_published: is_library(manifest),
            });
            open_packages.insert(folder, None);
            if is_published && entry_points.is_empty() {
                open_packages.insert(folder, Some((path, name)));
            } else if is_published {
                for (subpath, file) in entry_points {
                    publication.add_module(file, &path, Some(format!("{name}{subpath}")));
                }
            }
        }

        for &file in self.governing.keys() {
            let path = self.units[file.index()].path;
            match paths::folders_above(path).find_map(|folder| Some((folder, open_packages.get(folder)?))) {
                Some((folder, Some((manifest, name)))) => {
                    let inside = path[folder.len()..].trim_start_matches('/');
                    if is_product(inside) {
                        publication.add_module(file, manifest, Some(format!("{name}/{}", module_path(inside))));
                    }
                }
                None if is_product(path) => publication.add_module(file, "", Some(module_path(path).to_owned())),
                _ => {}
            }
        }
        publication
    }
}

fn is_library(manifest: &Value) -> bool {
    let is_private = manifest["private"] == true || manifest["private"] == "true";
    // The `main` of an editor's extension is for the editor alone.
    let is_extension = !manifest["engines"]["vscode"].is_null();
    let names_entry_point = ENTRY_FIELDS.iter().any(|&field| !manifest[field].is_null());
    let is_program = ["start", "dev", "serve"].iter().any(|&script| !manifest["scripts"][script].is_null());
    let is_something_else = is_program || !manifest["bin"].is_null() || !manifest["workspaces"].is_null();
    !is_private && !is_extension && (names_entry_point || !is_something_else)
}

/// Whether a file is neither a test, an example nor the configuration of a tool.
fn is_product(path: &str) -> bool {
    let name = paths::file_name(files::without_code_ending(path));
    let is_for_tool = name.starts_with('.')
        || matches!(paths::extension(name), "config" | "conf" | "stories" | "story" | "bench" | "cy" | "e2e")
        || matches!(name, "gulpfile" | "Gruntfile");
    !is_for_tool && !paths::is_auxiliary(path)
}

/// Gives `shop/cart` for `shop/cart.ts`, `shop/cart.d.ts` and `shop/cart/index.ts`.
fn module_path(path: &str) -> &str {
    let stem = files::without_code_ending(path);
    stem.strip_suffix("/index").unwrap_or(stem)
}
