//! Finds the file behind a `require` or a `require_relative`.
//!
//! Invariant: all Ruby files are one package, because constants are global. A `require` gives an import edge, and does
//! not change what any name means.

use rustc_hash::FxHashMap;

use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

struct LoadPath<'a> {
    units: &'a [Unit<'a>],
    /// Maps each path, without its extension, to its file.
    files: FxHashMap<&'a str, FileId>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let files = layout.paths().map(|(path, file)| (paths::without_extension(path), file)).collect();
    Box::new(LoadPath { units: layout.units, files })
}

impl LoadPath<'_> {
    fn file_in(&self, folder: &str, specifier: &str) -> Option<FileId> {
        let path = paths::join(folder, specifier.trim_end_matches(".rb"))?;
        self.files.get(path.as_str()).copied()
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
            // A gem puts its `lib` folder on the load path, so the nearest such folders are tried first.
            paths::folders_above(importer).find_map(|folder| self.file_in(&paths::join(folder, "lib")?, specifier))
        };
        found.map_or(Target::Outside, Target::File)
    }

    fn package(&self, _file: FileId) -> Option<&str> {
        Some("")
    }
}
