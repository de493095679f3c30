//! Finds the file behind an import specifier.

use rustc_hash::FxHashMap;

use super::project::Project;
use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

const EXTENSIONS: [&str; 9] = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];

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
    fn file(&self, path: &str) -> Option<FileId> {
        let with_extension =
            |stem: &str| EXTENSIONS.iter().find_map(|end| self.files.get([stem, end].concat().as_str()));
        // TypeScript imports name the JavaScript file that the source will become.
        let source = || EXTENSIONS.iter().find_map(|end| with_extension(path.strip_suffix(end)?));
        let index = || with_extension(&paths::join(path, "index")?);
        let component = || [".vue", "/index.vue"].iter().find_map(|end| self.files.get([path, end].concat().as_str()));
        self.files.get(path).or_else(|| with_extension(path)).or_else(source).or_else(index).or_else(component).copied()
    }

    fn relative(&self, from: &str, specifier: &str) -> Option<FileId> {
        let path = paths::join(paths::parent(from), specifier)?;
        let main = || self.project.entries(&path, "").iter().find_map(|entry| self.file(&paths::join(&path, entry)?));
        self.file(&path).or_else(main)
    }
}

impl Modules for Script<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let from = self.units[from.index()].path;
        let found = match specifier.starts_with('.') {
            true => self.relative(from, specifier),
            false => self.project.candidates(from, specifier).iter().find_map(|path| self.file(path)),
        };
        found.map_or(Target::Outside, Target::File)
    }
}
