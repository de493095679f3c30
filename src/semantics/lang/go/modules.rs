//! Finds the Go package behind an import path, with the help of the tree's `go.mod` and `go.work` files.
//!
//! Invariant: a package is known as `folder:name`, because one folder can hold a package, its external tests and a
//! `main`. An import never leads to the last two, nor to a namesake of a module that is required from elsewhere.

use std::iter;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constraints::Constraint;
use super::manifests::{self, Module, Source};
use crate::base::kinds::{Ecosystem, Provenance};
use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Package, Publication, Target, Unit};

/// The first elements of the standard library's import paths, and cgo's `C`.
const STANDARD_ROOTS: &str = "C archive bufio builtin bytes cmp compress container context crypto database debug embed \
    encoding errors expvar flag fmt go hash html image index io iter log maps math mime net os path plugin reflect \
    regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode unique unsafe uuid \
    weak";

struct Go<'a> {
    units: &'a [Unit<'a>],
    modules_by_folder: FxHashMap<&'a str, Module<'a>>,
    /// The folders of the modules that declare each module path.
    folders_by_path: FxHashMap<&'a str, Vec<&'a str>>,
    files: FxHashMap<FileId, File>,
    /// For each folder, the package that importing it gives.
    importable: FxHashMap<&'a str, String>,
}

struct File {
    package: String,
    /// It is `None` for a file that every build takes.
    constraint: Option<Constraint>,
    is_ignored: bool,
    is_test: bool,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut go = Go {
        units: layout.units,
        modules_by_folder: FxHashMap::default(),
        folders_by_path: FxHashMap::default(),
        files: FxHashMap::default(),
        importable: FxHashMap::default(),
    };
    for module in manifests::modules(&layout.project_files) {
        go.folders_by_path.entry(module.path).or_default().push(module.folder);
        go.modules_by_folder.insert(module.folder, module);
    }

    // A folder's package is named by the files that every build takes, if it has any.
    let mut constrained = Vec::new();
    for (path, id) in layout.paths() {
        let facts = layout.units[id.index()].facts;
        let name = facts.package.map_or("", |name| facts.names.text(name));
        let folder = paths::parent(path);
        let constraint = Constraint::of_file(path, facts);
        let is_hidden = paths::file_name(path).starts_with(['_', '.']);
        let file = File {
            package: format!("{folder}:{name}"),
            is_ignored: is_hidden || constraint.as_ref().is_some_and(Constraint::is_ignore),
            is_test: path.ends_with("_test.go"),
            constraint,
        };
        let is_importable = name != "main" && !file.is_test && !file.is_ignored;
        if is_importable && file.constraint.is_some() {
            constrained.push((folder, file.package.clone()));
        } else if is_importable {
            go.importable.entry(folder).or_insert_with(|| file.package.clone());
        }
        go.files.insert(id, file);
    }
    for (folder, package) in constrained {
        go.importable.entry(folder).or_insert(package);
    }
    Box::new(go)
}

/// The module paths that could provide a package, longest first: `a/b/c`, `a/b` and `a`.
fn module_paths(import: &str) -> impl Iterator<Item = &str> {
    iter::successors(Some(import), |path| path.rsplit_once('/').map(|(shorter, _)| shorter))
}

/// Whether other modules can import a file, given its path inside its own. Only its own may import from `internal`.
fn is_public_path(path: &str) -> bool {
    let is_closed = paths::parent(path).split('/').any(|folder| folder == "internal" || folder.starts_with('_'));
    !is_closed && !paths::is_auxiliary(path)
}

/// Gives `2` for `example.com/shop/v2`. No other part of a version is written in a module.
fn major_version(module_path: &str) -> Option<String> {
    let number: u32 = module_path.rsplit(['/', '.']).next()?.strip_prefix('v')?.parse().ok()?;
    Some(number.to_string())
}

impl Go<'_> {
    fn path(&self, file: FileId) -> &str {
        self.units[file.index()].path
    }

    fn module_of(&self, file: &str) -> Option<&Module<'_>> {
        paths::folders_above(file).find_map(|folder| self.modules_by_folder.get(folder))
    }

    /// The package of this tree that the file `from` gets by importing the path `import`.
    fn imported_package(&self, from: FileId, import: &str) -> Option<&str> {
        let from = self.path(from);
        if import.starts_with('.') {
            return self.package_at(paths::parent(from), import);
        }
        self.in_module(from, import)
            .or_else(|| self.vendored(from, import))
            .or_else(|| self.by_suffix(import))
            .or_else(|| self.in_standard_library(import))
    }

    fn package_at(&self, folder: &str, relative: &str) -> Option<&str> {
        let folder = paths::join(folder, relative)?;
        self.importable.get(folder.as_str()).map(String::as_str)
    }

    /// Looks in the modules whose path starts `import`. The longest path wins.
    fn in_module(&self, from: &str, import: &str) -> Option<&str> {
        let user = self.module_of(from);
        for path in module_paths(import) {
            let inside = &import[path.len()..];
            let package = match user.and_then(|user| user.sources.get(path)) {
                Some(Source::Outside) => return None,
                Some(Source::Folder(folder)) => self.package_at(folder, inside),
                None => self.in_undeclared_module(from, path, inside),
            };
            if package.is_some() {
                return package;
            }
        }
        None
    }

    /// A module that nothing requires may still be in a workspace, since `go.work` is often not committed. Of several
    /// with one path, the nearest wins.
    fn in_undeclared_module(&self, from: &str, module_path: &str, inside: &str) -> Option<&str> {
        let folders = self.folders_by_path.get(module_path)?.iter();
        let found =
            folders.filter_map(|folder| Some((paths::shared_depth(folder, from), self.package_at(folder, inside)?)));
        found.max().map(|(_, package)| package)
    }

    fn vendored(&self, from: &str, import: &str) -> Option<&str> {
        paths::folders_above(from).find_map(|folder| self.package_at(folder, &format!("vendor/{import}")))
    }

    /// Without a `go.mod`, only the end of an import path can say that it belongs to this tree.
    fn by_suffix(&self, import: &str) -> Option<&str> {
        let starts_with_host = import.split('/').next().is_some_and(|host| host.contains('.'));
        if !starts_with_host || !self.modules_by_folder.is_empty() {
            return None;
        }
        import.match_indices('/').find_map(|(slash, _)| self.package_at("", &import[slash..]))
    }

    /// The standard library's own module, `std`, is imported without its name.
    fn in_standard_library(&self, import: &str) -> Option<&str> {
        let standard = self.folders_by_path.get("std")?.first()?;
        self.package_at(standard, import)
    }
}

impl Modules for Go<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        match self.imported_package(from, specifier) {
            Some(package) => Target::Package(package.to_owned()),
            None => Target::Outside,
        }
    }

    fn at_path(&self, _from: FileId, path: &str) -> Option<Target> {
        Some(Target::Package(self.package_at("", path)?.to_owned()))
    }

    fn provenance(&self, from: FileId, import: &str) -> Provenance {
        let first = import.split('/').next().unwrap_or(import);
        let user = self.module_of(self.path(from));
        match module_paths(import).find_map(|path| user?.sources.get(path)) {
            Some(Source::Outside) => Provenance::Dependency,
            _ if STANDARD_ROOTS.split(' ').any(|root| root == first) => Provenance::Standard,
            _ => Provenance::Unresolved,
        }
    }

    /// Finds an imported package whose name is not the end of its path, and which the reader thus could not bind.
    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        let imports = self.units[from.index()].facts.imports();
        let mut packages = imports.filter_map(|import| self.imported_package(from, import));
        let package = packages.find(|package| package.rsplit(':').next() == Some(name))?;
        Some(Target::Package(package.to_owned()))
    }

    fn publication(&self) -> Publication {
        let mut publication = Publication::default();
        let manifest_of = |module: &Module| paths::join(module.folder, "go.mod").unwrap_or_default();
        let mut libraries = FxHashSet::default();
        for (&id, file) in &self.files {
            let path = self.path(id);
            if file.is_ignored || self.importable.get(paths::parent(path)) != Some(&file.package) {
                continue;
            }
            match self.module_of(path) {
                Some(module) => {
                    let inside = path[module.folder.len()..].trim_start_matches('/');
                    let manifest = manifest_of(module);
                    if is_public_path(inside) && is_public_path(&manifest) {
                        libraries.insert(module.folder);
                        publication.add_module(id, &manifest, paths::join(module.path, paths::parent(inside)));
                    }
                }
                None if is_public_path(path) => publication.add_module(id, "", Some(paths::parent(path).to_owned())),
                None => {}
            }
        }
        for module in self.modules_by_folder.values() {
            publication.add_package(Package {
                manifest: manifest_of(module),
                ecosystem: Ecosystem::Go,
                name: module.path.to_owned(),
                version: major_version(module.path),
                is_published: libraries.contains(module.folder),
            });
        }
        publication
    }

    fn package(&self, file: FileId) -> Option<&str> {
        self.files.get(&file).map(|file| file.package.as_str())
    }

    fn builds_with(&self, user_id: FileId, other_id: FileId) -> bool {
        let (Some(user), Some(other)) = (self.files.get(&user_id), self.files.get(&other_id)) else { return true };
        if other.is_test || other.is_ignored {
            // Only their like beside them see these, as in `go test` or in `go run gen.go tables.go`.
            let is_alike = (user.is_test || !other.is_test) && (user.is_ignored || !other.is_ignored);
            if !is_alike || paths::parent(self.path(user_id)) != paths::parent(self.path(other_id)) {
                return false;
            }
        }
        match (&user.constraint, &other.constraint) {
            (Some(ours), Some(theirs)) => user_id == other_id || ours.can_hold_with(theirs),
            _ => true,
        }
    }
}
