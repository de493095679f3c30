//! Lists the Python modules, packages and folders of a tree.
//!
//! Invariant: a module is named by its path, without `.py` or `/__init__.py`.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::paths;
use crate::semantics::facts::{NameHash, TOP_LEVEL};
use crate::semantics::link::{FileId, Layout, Target, Unit};

/// The variable with which a package says that it has parts in other folders.
pub const PACKAGE_PATH: &str = "__path__";

#[derive(Default)]
pub struct ModuleFiles<'a> {
    /// The file of each module.
    pub modules: FxHashMap<&'a str, FileId>,
    /// The folders that have an `__init__.py`.
    pub packages: FxHashSet<&'a str>,
    /// The packages that are whole, whereas a namespace package can have more parts elsewhere.
    pub closed_packages: FxHashSet<&'a str>,
    /// The folders that have Python files anywhere below them.
    pub folders: FxHashSet<&'a str>,
}

impl<'a> ModuleFiles<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let mut files = Self::default();
        // A notebook can import modules, but nothing can import it.
        for (_, file) in layout.paths().filter(|(path, _)| paths::extension(path) != "ipynb") {
            files.add(&layout.units[file.index()], file);
        }
        files
    }

    /// A package wins over a module of its name. Otherwise the first file wins, and `x.py` sorts before `x.pyi`.
    fn add(&mut self, unit: &Unit<'a>, file: FileId) {
        let module = module_path(unit.path);
        let is_package = module == paths::parent(unit.path);
        if is_package && self.packages.insert(module) {
            self.modules.insert(module, file);
            // Python itself does not see a stub.
            let extends_path = !unit.facts.members_named(TOP_LEVEL, NameHash::of(PACKAGE_PATH)).is_empty();
            if !extends_path && paths::extension(unit.path) != "pyi" {
                self.closed_packages.insert(module);
            }
        } else {
            self.modules.entry(module).or_insert(file);
        }
        self.folders.extend(paths::folders_above(unit.path));
    }

    /// Finds the module at `relative` inside `folder`. A folder without an `__init__.py` is a namespace package.
    pub fn module_in(&self, folder: &str, relative: &str) -> Option<Target> {
        let path = paths::join(folder, relative)?;
        if let Some(&file) = self.modules.get(path.as_str()) {
            return Some(Target::File(file));
        }
        if self.folders.contains(path.as_str()) { Some(Target::Package(path)) } else { None }
    }

    pub fn has_module(&self, folder: &str, name: &str) -> bool {
        matches!(self.module_in(folder, name), Some(Target::File(_)))
    }

    pub fn is_inside_package(&self, path: &str) -> bool {
        paths::folders_above(path).any(|folder| self.packages.contains(folder))
    }

    /// The path of every module and of every folder but the tree's root, in no particular order.
    pub fn all(&self) -> impl Iterator<Item = &'a str> {
        let plain_folders = self.folders.iter().filter(|folder| !self.modules.contains_key(**folder));
        self.modules.keys().chain(plain_folders).copied().filter(|path| !path.is_empty())
    }
}

/// Returns `a/b` for both `a/b.py` and `a/b/__init__.py`.
pub fn module_path(path: &str) -> &str {
    let stem = paths::without_extension(path);
    if paths::file_name(stem) == "__init__" { paths::parent(stem) } else { stem }
}
