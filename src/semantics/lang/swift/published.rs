//! Finds the Swift packages of a tree that have a library, and the module that each of their files is in.
//!
//! Invariant: a `Package.swift` is not run. A file is in the target that its folder in `Sources` is named for.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::modules::{compile, module_name};
use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::semantics::link::{FileId, Package, Publication};

const MANIFEST: &str = "Package.swift";

static NAME: LazyLock<Regex> = LazyLock::new(|| compile(r#"\bPackage\s*\(\s*name:\s*"([^"]+)""#));
static PROGRAMS: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"\.(?:executableTarget|testTarget|macro|plugin)\s*\(\s*name:\s*"([^"]+)""#));

/// A package that has a library among its products.
struct Library<'a> {
    manifest: &'a str,
    /// The targets that nothing can import.
    programs: FxHashSet<String>,
}

pub fn find(project_files: &[(&str, &str)], sources: &[(&str, FileId)]) -> Publication {
    let mut publication = Publication::default();
    let mut libraries: FxHashMap<&str, Option<Library>> = FxHashMap::default();
    for &(path, text) in project_files.iter().filter(|(path, _)| paths::file_name(path) == MANIFEST) {
        let is_published = publication.add_package(Package {
            manifest: path.to_owned(),
            ecosystem: Ecosystem::Swift,
            name: NAME.captures(text).map_or_else(|| paths::parent(path).to_owned(), |found| found[1].to_owned()),
            version: None,
            is_published: text.contains(".library"),
        });
        let programs = PROGRAMS.captures_iter(text).map(|found| found[1].to_owned()).collect();
        let library = if is_published { Some(Library { manifest: path, programs }) } else { None };
        libraries.insert(paths::parent(path), library);
    }

    for &(path, file) in sources.iter().filter(|(path, _)| !paths::is_auxiliary(path)) {
        let folder = paths::folders_above(path).find(|folder| paths::file_name(paths::parent(folder)) == "Sources");
        let target = folder.map_or("", paths::file_name);
        match paths::folders_above(path).find_map(|folder| libraries.get(folder)) {
            Some(Some(library)) if !library.programs.contains(target) => {
                publication.add_module(file, library.manifest, Some(module_name(target)));
            }
            Some(_) => {}
            None => publication.add_module(file, "", Some(module_name(target))),
        }
    }
    publication
}
