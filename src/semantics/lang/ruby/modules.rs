//! Constants are global, so `require` only gives import edges.

use rustc_hash::FxHashMap;

use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

struct Ruby<'a> {
    units: &'a [Unit<'a>],
    /// By path, without the extension.
    files: FxHashMap<&'a str, FileId>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let files = layout.paths().map(|(path, file)| (paths::without_extension(path), file)).collect();
    Box::new(Ruby { units: layout.units, files })
}

impl Modules for Ruby<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        if specifier.is_empty() {
            return Target::Package(String::new());
        }
        let at = |folder: &str| self.files.get(paths::join(folder, specifier.trim_end_matches(".rb"))?.as_str());
        let mut folders = paths::folders_above(self.units[from.index()].path);
        let found = match specifier.starts_with('.') {
            true => folders.next().and_then(at),
            false => folders.find_map(|folder| at(&paths::join(folder, "lib")?)),
        };
        found.map_or(Target::Outside, |&file| Target::File(file))
    }

    fn package(&self, _file: FileId) -> Option<&str> {
        Some("")
    }
}
