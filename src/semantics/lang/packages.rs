//! Resolves imports for languages whose files declare the package or namespace that they are in, such as Java and C#.
//!
//! Invariant: a package exists only if some file declares it or a package inside it. Folders play no part in finding
//! one; they only say which project a file belongs to.

use rustc_hash::FxHashSet;

use crate::base::paths;
use crate::semantics::facts::Form;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

pub struct Packages<'a> {
    units: &'a [Unit<'a>],
    /// The name of every declared package and of those around it: `a.b.c` also adds `a` and `a.b`.
    names: FxHashSet<&'a str>,
    /// The folders that hold a project file.
    project_folders: FxHashSet<&'a str>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    Box::new(Packages::new(layout))
}

impl<'a> Packages<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let project_folders = layout.project_files.iter().map(|(path, _)| paths::parent(path)).collect();
        let mut packages = Self { units: layout.units, names: FxHashSet::default(), project_folders };
        for file in &layout.files {
            let unit = &layout.units[file.index()];
            for symbol in &unit.facts.symbols {
                if symbol.form == Form::Namespace {
                    packages.add(unit.facts.names.text(symbol.name));
                }
            }
            packages.add(declared_package(unit));
        }
        packages
    }

    /// Records a package, and the packages around it.
    fn add(&mut self, name: &'a str) {
        for (dot, _) in name.match_indices('.') {
            self.names.insert(&name[..dot]);
        }
        self.names.insert(name);
    }
}

/// The name in the file's package line, or the empty name if it has none.
fn declared_package<'a>(unit: &Unit<'a>) -> &'a str {
    unit.facts.package.map_or("", |name| unit.facts.names.text(name))
}

impl Modules for Packages<'_> {
    /// Every import starts at the package without a name, and goes on from there through [`Self::submodule`].
    fn import(&self, _from: FileId, _specifier: &str) -> Target {
        Target::Package(String::new())
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        let Target::Package(parent) = parent else { return None };
        let full_name = if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") };
        if self.names.contains(full_name.as_str()) { Some(Target::Package(full_name)) } else { None }
    }

    fn root(&self, _from: FileId, name: &str) -> Option<Target> {
        if self.names.contains(name) { Some(Target::Package(name.to_owned())) } else { None }
    }

    fn package(&self, file: FileId) -> Option<&str> {
        Some(declared_package(&self.units[file.index()]))
    }

    /// The nearest folder above `file` that holds a project file, or else the root.
    fn project(&self, file: FileId) -> &str {
        let path = self.units[file.index()].path;
        paths::folders_above(path).find(|folder| self.project_folders.contains(folder)).unwrap_or("")
    }
}
