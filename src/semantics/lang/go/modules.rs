//! Packages, and the import paths that `go.mod` files give them.

use rustc_hash::FxHashMap;

use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

struct Go<'a> {
    units: &'a [Unit<'a>],
    /// Module path and folder.
    modules: Vec<(&'a str, &'a str)>,
    /// `folder:name`, since a folder can hold a package, its tests and a `main`.
    packages: FxHashMap<FileId, String>,
    /// By folder, the package that importing it gives.
    importable: FxHashMap<&'a str, String>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let module = |&(path, text): &(&'a str, &'a str)| {
        let name = text.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
        Some((name.trim_matches('"'), paths::parent(path)))
    };
    let modules = layout.project_files.iter().filter_map(module).collect();
    let (mut packages, mut importable) = (FxHashMap::default(), FxHashMap::default());
    for (path, file) in layout.paths() {
        let facts = layout.units[file.index()].facts;
        let name = facts.package.map_or("", |name| facts.names.text(name));
        let package = format!("{}:{name}", paths::parent(path));
        if name != "main" && !path.ends_with("_test.go") {
            importable.entry(paths::parent(path)).or_insert_with(|| package.clone());
        }
        packages.insert(file, package);
    }
    Box::new(Go { units: layout.units, modules, packages, importable })
}

impl Go<'_> {
    fn package_at(&self, from: FileId, import: &str) -> Option<&String> {
        let from = self.units[from.index()].path;
        let at = |folder: &str, relative: &str| self.importable.get(paths::join(folder, relative)?.as_str());
        let in_module = |(module, folder): &(&str, &str)| {
            let rest = import.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(((module.len(), paths::shared_depth(folder, from)), at(folder, rest)?))
        };
        let vendored = || paths::folders_above(from).find_map(|folder| at(folder, &format!("vendor/{import}")));
        // Without a `go.mod`, only the end of an import path can say that it is this tree's.
        let by_suffix = || {
            let is_hosted = import.split('/').next().is_some_and(|host| host.contains('.'));
            import
                .match_indices('/')
                .filter(|_| is_hosted && self.modules.is_empty())
                .find_map(|(cut, _)| at("", &import[cut..]))
        };
        // The standard library's own module is imported without its name.
        let standard =
            || self.modules.iter().find(|(module, _)| *module == "std").and_then(|(_, folder)| at(folder, import));
        self.modules
            .iter()
            .filter_map(in_module)
            .max()
            .map(|(_, package)| package)
            .or_else(vendored)
            .or_else(by_suffix)
            .or_else(standard)
    }
}

impl Modules for Go<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        self.package_at(from, specifier).map_or(Target::Outside, |package| Target::Package(package.clone()))
    }

    /// An imported package whose name is not the end of its path.
    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        let mut imported = self.units[from.index()].facts.imports().filter_map(|import| self.package_at(from, import));
        imported.find(|package| package.rsplit(':').next() == Some(name)).cloned().map(Target::Package)
    }

    fn package(&self, file: FileId) -> Option<&str> {
        self.packages.get(&file).map(String::as_str)
    }
}
