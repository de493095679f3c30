//! Finds the Go package behind an import path, with the help of the tree's `go.mod` files.
//!
//! Invariant: a package is known as `folder:name`, because one folder can hold a package, its external tests and a
//! `main`. An import never leads to the last two.

use rustc_hash::FxHashMap;

use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

struct Go<'a> {
    units: &'a [Unit<'a>],
    modules: Vec<Module<'a>>,
    /// The package that each file is in.
    packages: FxHashMap<FileId, String>,
    /// For each folder, the package that importing it gives.
    importable: FxHashMap<&'a str, String>,
}

/// What a `go.mod` file declares.
struct Module<'a> {
    /// The import path of `folder`, such as `github.com/gin-gonic/gin`.
    path: &'a str,
    folder: &'a str,
}

/// A package that an import may mean. The greatest is the best, and the fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'p> {
    module_path_length: usize,
    /// How many folders the module shares with the importing file.
    nearness: usize,
    package: &'p str,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut modules = Vec::new();
    for &(go_mod, text) in &layout.project_files {
        if let Some(path) = module_path(text) {
            modules.push(Module { path, folder: paths::parent(go_mod) });
        }
    }

    let mut packages = FxHashMap::default();
    let mut importable = FxHashMap::default();
    for (path, file) in layout.paths() {
        let facts = layout.units[file.index()].facts;
        let name = facts.package.map_or("", |name| facts.names.text(name));
        let folder = paths::parent(path);
        let package = format!("{folder}:{name}");
        if name != "main" && !path.ends_with("_test.go") {
            importable.entry(folder).or_insert_with(|| package.clone());
        }
        packages.insert(file, package);
    }
    Box::new(Go { units: layout.units, modules, packages, importable })
}

/// The path on the `module` line of a `go.mod` file.
fn module_path(go_mod: &str) -> Option<&str> {
    let path = go_mod.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
    Some(path.trim_matches('"'))
}

impl Go<'_> {
    /// The package of this tree that the file `from` gets by importing the path `import`.
    fn imported_package(&self, from: FileId, import: &str) -> Option<&str> {
        let from = self.units[from.index()].path;
        self.in_module(from, import)
            .or_else(|| self.vendored(from, import))
            .or_else(|| self.by_suffix(import))
            .or_else(|| self.in_standard_library(import))
    }

    fn package_at(&self, folder: &str, relative: &str) -> Option<&str> {
        let folder = paths::join(folder, relative)?;
        self.importable.get(folder.as_str()).map(String::as_str)
    }

    /// Looks in the modules whose path starts `import`. The longest path wins, and then the nearest module.
    fn in_module(&self, from: &str, import: &str) -> Option<&str> {
        let best = self.modules.iter().filter_map(|module| self.candidate(module, from, import)).max()?;
        Some(best.package)
    }

    fn candidate(&self, module: &Module, from: &str, import: &str) -> Option<Candidate<'_>> {
        let inside = import.strip_prefix(module.path)?;
        if !inside.is_empty() && !inside.starts_with('/') {
            return None;
        }
        Some(Candidate {
            module_path_length: module.path.len(),
            nearness: paths::shared_depth(module.folder, from),
            package: self.package_at(module.folder, inside)?,
        })
    }

    fn vendored(&self, from: &str, import: &str) -> Option<&str> {
        paths::folders_above(from).find_map(|folder| self.package_at(folder, &format!("vendor/{import}")))
    }

    /// Without a `go.mod`, only the end of an import path can say that it belongs to this tree.
    fn by_suffix(&self, import: &str) -> Option<&str> {
        let starts_with_host = import.split('/').next().is_some_and(|host| host.contains('.'));
        if !starts_with_host || !self.modules.is_empty() {
            return None;
        }
        import.match_indices('/').find_map(|(slash, _)| self.package_at("", &import[slash..]))
    }

    /// The standard library's own module, `std`, is imported without its name.
    fn in_standard_library(&self, import: &str) -> Option<&str> {
        let standard = self.modules.iter().find(|module| module.path == "std")?;
        self.package_at(standard.folder, import)
    }
}

impl Modules for Go<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        match self.imported_package(from, specifier) {
            Some(package) => Target::Package(package.to_owned()),
            None => Target::Outside,
        }
    }

    /// Finds an imported package whose name is not the end of its path, and which the reader thus could not bind.
    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        let imports = self.units[from.index()].facts.imports();
        let mut packages = imports.filter_map(|import| self.imported_package(from, import));
        let package = packages.find(|package| package.rsplit(':').next() == Some(name))?;
        Some(Target::Package(package.to_owned()))
    }

    fn package(&self, file: FileId) -> Option<&str> {
        self.packages.get(&file).map(String::as_str)
    }
}
