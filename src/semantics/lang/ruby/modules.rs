//! Finds the file behind a `require` or a `require_relative`.
//!
//! Invariant: all Ruby files are one package, because constants are global. A `require` gives an import edge, and does
//! not change what any name means.

use rustc_hash::FxHashMap;

use super::gems::{Gems, is_standard};
use crate::base::kinds::Provenance;
use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

/// A gem puts its `lib` folder on the load path, and RSpec and Minitest add the folders of their tests.
const LOAD_FOLDERS: [&str; 3] = ["lib", "spec", "test"];

struct LoadPath<'a> {
    units: &'a [Unit<'a>],
    /// Maps each path, without its extension, to its file.
    files: FxHashMap<&'a str, FileId>,
    /// The files of the tree's own gems, by the name that each is required by.
    in_gems: FxHashMap<&'a str, FileId>,
    gems: Gems,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let files = layout.paths().map(|(path, file)| (paths::without_extension(path), file)).collect();
    let gems = Gems::new(&layout.project_files);
    Box::new(LoadPath { units: layout.units, files, in_gems: files_in_gems(layout, &gems), gems })
}

/// Of several files with one name, that of the first folder on the load path is kept.
fn files_in_gems<'a>(layout: &Layout<'a>, gems: &Gems) -> FxHashMap<&'a str, FileId> {
    let mut by_folder: FxHashMap<&str, Vec<FileId>> =
        gems.load_path.iter().map(|folder| (folder.as_str(), Vec::new())).collect();
    for (path, file) in layout.paths() {
        for folder in paths::folders_above(path) {
            if let Some(files) = by_folder.get_mut(folder) {
                files.push(file);
            }
        }
    }
    let mut by_name = FxHashMap::default();
    for folder in gems.load_path.iter().rev() {
        for &file in &by_folder[folder.as_str()] {
            let path = layout.units[file.index()].path;
            by_name.insert(paths::without_extension(path[folder.len()..].trim_start_matches('/')), file);
        }
    }
    by_name
}

impl LoadPath<'_> {
    fn file_in(&self, folder: &str, specifier: &str) -> Option<FileId> {
        let path = paths::join(folder, specifier.trim_end_matches(".rb"))?;
        self.files.get(path.as_str()).copied()
    }

    /// The folders above the importer are tried first, nearest first, and then those of the tree's other gems.
    fn on_load_path(&self, importer: &str, specifier: &str) -> Option<FileId> {
        let is_outside = is_standard(specifier) || self.gems.is_dependency(specifier);
        for folder in paths::folders_above(importer) {
            // `spec/json.rb` is more likely to be about `json` than to replace it.
            let load_folders = if is_outside { &LOAD_FOLDERS[..1] } else { &LOAD_FOLDERS[..] };
            for load_folder in load_folders {
                let found = self.file_in(&paths::join(folder, load_folder)?, specifier);
                if found.is_some_and(|file| self.units[file.index()].path != importer) {
                    return found;
                }
            }
        }
        if self.gems.is_dependency(specifier) {
            return None;
        }
        self.in_gems.get(paths::join("", specifier.trim_end_matches(".rb"))?.as_str()).copied()
    }
}

impl Modules for LoadPath<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        // The reader asks for the package of all files to look up `::Name`.
        if specifier.is_empty() {
            return Target::Package(String::new());
        }
        let importer = self.units[from.index()].path;
        let found = if specifier.starts_with('.') {
            self.file_in(paths::parent(importer), specifier)
        } else {
            self.on_load_path(importer, specifier)
        };
        found.map_or(Target::Outside, Target::File)
    }

    fn provenance(&self, _from: FileId, module: &str) -> Provenance {
        if module.starts_with('.') {
            Provenance::Unresolved
        } else if is_standard(module) {
            Provenance::Standard
        } else if self.gems.is_dependency(module) {
            Provenance::Dependency
        } else {
            Provenance::Unresolved
        }
    }

    fn package(&self, _file: FileId) -> Option<&str> {
        Some("")
    }
}
