//! Module rules for languages whose files declare the packages or namespaces that they are in.

use rustc_hash::FxHashSet;

use crate::base::paths;
use crate::semantics::facts::Form;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

pub struct Packages<'a> {
    units: &'a [Unit<'a>],
    /// Every package, and each start of its name.
    prefixes: FxHashSet<&'a str>,
    /// Folders with a project file.
    projects: FxHashSet<&'a str>,
}

fn package<'a>(unit: &Unit<'a>) -> &'a str {
    unit.facts.package.map_or("", |name| unit.facts.names.text(name))
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    Box::new(Packages::new(layout))
}

impl<'a> Packages<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let names = layout.files.iter().map(|file| &layout.units[file.index()]).flat_map(|unit| {
            let namespaces = unit.facts.symbols.iter().filter(|symbol| symbol.form == Form::Namespace);
            namespaces.map(|namespace| unit.facts.names.text(namespace.name)).chain([package(unit)])
        });
        let prefixes =
            names.flat_map(|name| name.match_indices('.').map(|(at, _)| &name[..at]).chain([name])).collect();
        let projects = layout.project_files.iter().map(|(path, _)| paths::parent(path)).collect();
        Self { units: layout.units, prefixes, projects }
    }
}

impl Modules for Packages<'_> {
    /// Every import starts at the package without a name.
    fn import(&self, _from: FileId, _specifier: &str) -> Target {
        Target::Package(String::new())
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        let Target::Package(parent) = parent else { return None };
        let name = if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") };
        self.prefixes.contains(name.as_str()).then_some(Target::Package(name))
    }

    fn root(&self, _from: FileId, name: &str) -> Option<Target> {
        self.prefixes.contains(name).then(|| Target::Package(name.to_owned()))
    }

    fn package(&self, file: FileId) -> Option<&str> {
        Some(package(&self.units[file.index()]))
    }

    fn project(&self, file: FileId) -> &str {
        paths::folders_above(self.units[file.index()].path).find(|folder| self.projects.contains(folder)).unwrap_or("")
    }
}
