//! Finds the file behind a JavaScript or TypeScript import specifier.
//!
//! Invariant: a specifier leads either to a parsed file of the tree or outside it, never to a folder.

use rustc_hash::FxHashMap;

use super::project::Project;
use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

/// The extensions that a specifier may leave out, in the order in which they are tried.
const EXTENSIONS: [&str; 9] = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];
/// What a specifier may leave out of the path of a Vue component.
const COMPONENT_ENDINGS: [&str; 2] = [".vue", "/index.vue"];

struct Script<'a> {
    units: &'a [Unit<'a>],
    files: FxHashMap<&'a str, FileId>,
    project: Project<'a>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    Box::new(Script {
        units: layout.units,
        files: layout.paths().collect(),
        project: Project::new(&layout.project_files),
    })
}

impl Script<'_> {
    /// Finds the file that `path` means. The path may lack its extension, or name a folder with an index file.
    fn file(&self, path: &str) -> Option<FileId> {
        if let Some(&exact) = self.files.get(path) {
            return Some(exact);
        }
        self.with_ending(path, &EXTENSIONS)
            .or_else(|| self.source_of(path))
            .or_else(|| self.with_ending(&paths::join(path, "index")?, &EXTENSIONS))
            .or_else(|| self.with_ending(path, &COMPONENT_ENDINGS))
    }

    /// Finds the first file whose path is `stem` followed by one of `endings`.
    fn with_ending(&self, stem: &str, endings: &[&str]) -> Option<FileId> {
        endings.iter().find_map(|ending| self.files.get([stem, ending].concat().as_str()).copied())
    }

    /// Finds `a.ts` for `a.js`, since TypeScript imports name the JavaScript file that the source will become.
    fn source_of(&self, path: &str) -> Option<FileId> {
        EXTENSIONS.iter().find_map(|extension| self.with_ending(path.strip_suffix(extension)?, &EXTENSIONS))
    }

    fn relative(&self, from: &str, specifier: &str) -> Option<FileId> {
        let path = paths::join(paths::parent(from), specifier)?;
        self.file(&path).or_else(|| self.main_file(&path))
    }

    /// Finds the entry point of the package in `folder`.
    fn main_file(&self, folder: &str) -> Option<FileId> {
        let entries = self.project.entries(folder, "");
        entries.iter().find_map(|entry| self.file(&paths::join(folder, entry)?))
    }
}

impl Modules for Script<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let from = self.units[from.index()].path;
        let found = if specifier.starts_with('.') {
            self.relative(from, specifier)
        } else {
            self.project.candidates(from, specifier).iter().find_map(|path| self.file(path))
        };
        found.map_or(Target::Outside, Target::File)
    }

    fn at_path(&self, _from: FileId, path: &str) -> Option<Target> {
        self.file(path).map(Target::File)
    }
}
