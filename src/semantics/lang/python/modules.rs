//! Finds the file behind a Python import, without knowing `sys.path`.
//!
//! An absolute import is looked for in the roots above the importing file, nearest first, and then among what the
//! tree's projects install. Here the name of a module has slashes for dots.
//!
//! Invariant: a standard module or a registry dependency gives way only to a file that Python itself would find first.
//! A namesake elsewhere in the tree never stands in for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::distributions::is_standard;
use super::installed::{Installed, Offer, top_name};
use super::module_files::{ModuleFiles, module_path};
use super::projects::Projects;
use super::{exports, published};
use crate::base::kinds::Provenance;
use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Publication, Target, Unit};

/// The folders inside a root that are likely to be on `sys.path` too.
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];
/// The modules that an application is started by, which puts their folder on `sys.path`.
const ENTRY_SCRIPTS: [&str; 6] = ["main", "app", "run", "server", "wsgi", "asgi"];

/// Starts a specifier that no program can write. `conftest 0` means the nearest `conftest.py` above the importing
/// file, `conftest 1` the next, and so on.
pub const CONFTEST: &str = "conftest ";

/// Why a folder is taken to be on `sys.path`, weakest reason first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reason {
    /// It is no package, but imports go through its name, so it may well be a namespace package.
    NoPackage,
    /// Its files can be run as scripts, and nothing imports through its name.
    Scripts,
    /// It is where a project starts, or a manifest names it.
    Project,
}

struct Root<'a> {
    path: &'a str,
    reason: Reason,
}

struct Python<'a> {
    units: &'a [Unit<'a>],
    files: ModuleFiles<'a>,
    projects: Projects<'a>,
    installed: Installed,
    /// The roots that each folder gives to the files below it.
    roots: FxHashMap<&'a str, Vec<Root<'a>>>,
    /// The names of the modules and folders that some entry of `sys.path` could make top-level ones.
    possible_top_names: FxHashSet<&'a str>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let files = ModuleFiles::new(layout);
    let projects = Projects::new(&layout.project_files);
    let outside_packages = files.all().filter(|path| !files.packages.contains(paths::parent(path)));
    let mut python = Python {
        units: layout.units,
        installed: Installed::new(&files, &projects),
        roots: FxHashMap::default(),
        possible_top_names: outside_packages.map(paths::file_name).collect(),
        files,
        projects,
    };

    let specifiers = layout.files.iter().flat_map(|file| layout.units[file.index()].facts.imports());
    let imported_names: FxHashSet<&str> = specifiers.flat_map(|specifier| specifier.split('.')).collect();
    for folder in layout.paths().flat_map(|(path, _)| paths::folders_above(path)) {
        if !python.roots.contains_key(folder) {
            let is_imported = imported_names.contains(paths::file_name(folder));
            let roots = python.roots_of(folder, is_imported);
            python.roots.insert(folder, roots);
        }
    }
    Box::new(python)
}

impl<'a> Python<'a> {
    /// The folder itself if it is a root, those that its manifests name, and its usual source folders.
    fn roots_of(&self, folder: &'a str, is_imported: bool) -> Vec<Root<'a>> {
        let Some(reason) = self.reason_for_root(folder, is_imported) else { return Vec::new() };
        let inside = |relative: &str| self.files.folders.get(paths::join(folder, relative)?.as_str()).copied();
        let mut roots = vec![Root { path: folder, reason }];
        for root in self.projects.by_folder.get(folder).iter().flat_map(|project| &project.roots) {
            roots.extend(self.files.folders.get(root.as_str()).map(|&path| Root { path, reason: Reason::Project }));
        }
        for path in SOURCE_FOLDERS.into_iter().filter_map(inside) {
            // With an `__init__.py`, such a folder is more often imported as `src`.
            let reason = if self.files.packages.contains(path) { Reason::NoPackage } else { reason };
            roots.push(Root { path, reason });
        }
        roots
    }

    fn reason_for_root(&self, folder: &str, is_imported: bool) -> Option<Reason> {
        let files = &self.files;
        let starts_project =
            folder.is_empty() || self.projects.by_folder.contains_key(folder) || files.has_module(folder, "manage");
        if !files.packages.contains(folder) {
            if starts_project {
                return Some(Reason::Project);
            }
            return Some(if is_imported { Reason::NoPackage } else { Reason::Scripts });
        }
        // Applications often have an `__init__.py` in a folder that nothing imports as a package.
        let has_entry_script = ENTRY_SCRIPTS.iter().any(|script| files.has_module(folder, script));
        let starts_application = has_entry_script && !is_imported && !files.is_inside_package(folder);
        if starts_project || starts_application { Some(Reason::NoPackage) } else { None }
    }

    /// Resolves an import without leading dots.
    fn absolute(&self, from: &str, module: &str) -> Option<Target> {
        let top_name = top_name(module);
        let weakest = if is_standard(top_name) {
            Reason::Scripts
        } else if self.projects.is_from_registry(from, module) {
            Reason::Project
        } else {
            Reason::NoPackage
        };

        let mut namespace = None;
        let mut is_in_closed_package = false;
        let roots = paths::folders_above(from).filter_map(|folder| self.roots.get(folder)).flatten();
        for root in roots.filter(|root| root.reason >= weakest) {
            match self.files.module_in(root.path, module) {
                Some(Target::File(file)) if self.units[file.index()].path != from => return Some(Target::File(file)),
                Some(Target::File(_)) => {}
                Some(package) => namespace = namespace.or(Some(package)),
                None => {
                    let top = paths::join(root.path, top_name)?;
                    is_in_closed_package |= self.files.closed_packages.contains(top.as_str());
                }
            }
        }
        if weakest != Reason::NoPackage {
            return None;
        }
        match self.among_installed(from, module, is_in_closed_package) {
            Some(Target::File(file)) => Some(Target::File(file)),
            installed => namespace.or(installed).or_else(|| self.under_root_package(module)),
        }
    }

    /// Looks in what the tree's projects install. A file wins over a namespace package, then a distribution that
    /// `from` depends on, and then the place that is nearest to `from`, or the first of those that are equally near.
    ///
    /// If the importer has its own package of that name, only a declared dependency can add to it.
    fn among_installed(&self, from: &str, module: &str, must_be_declared: bool) -> Option<Target> {
        let project = self.projects.innermost(from);
        let is_from_test = paths::is_test(from);
        let mut best = None;
        let mut best_rank = None;
        for Offer { place, target } in self.installed.offers(module) {
            let is_declared = project.is_some_and(|project| project.depends_on(place.distribution.as_deref()));
            let is_for_tests = place.is_test && !is_from_test;
            // A folder that a manifest renames can be one part of the importer's own package.
            if !is_declared && !place.is_renamed && (must_be_declared || is_for_tests) {
                continue;
            }
            let rank = Some((matches!(target, Target::File(_)), is_declared, paths::shared_depth(&place.path, from)));
            if rank > best_rank {
                best = Some(target);
                best_rank = rank;
            }
        }
        best.cloned()
    }

    /// When the tree's root is itself a package, its files import it under a name that is not in the tree.
    fn under_root_package(&self, module: &str) -> Option<Target> {
        if !self.files.packages.contains("") {
            return None;
        }
        let (_, inside) = module.split_once('/')?;
        self.files.modules.get(inside).copied().map(Target::File)
    }

    /// Finds a module inside the package at `folder`, or inside another part of it if it is a namespace package.
    fn inside_package(&self, folder: &str, module: &str) -> Option<Target> {
        let own = self.files.module_in(folder, module);
        if matches!(own, Some(Target::File(_))) || !self.files.folders.contains(folder) {
            return own;
        }
        let Some(package) = self.installed.module_of(folder) else { return own };
        let is_closed = self.files.closed_packages.contains(folder);
        match self.among_installed(&format!("{folder}/"), &format!("{package}/{module}"), is_closed) {
            Some(Target::File(file)) => Some(Target::File(file)),
            elsewhere => own.or(elsewhere),
        }
    }

    /// Resolves `from ..a.b import c`, where `dots` is 2 and `module` is `a/b`.
    fn relative(&self, from: &str, dots: usize, module: &str) -> Option<Target> {
        let folder = paths::folders_above(from).nth(dots - 1)?;
        if module.is_empty() { self.files.module_in(folder, "") } else { self.inside_package(folder, module) }
    }

    /// Finds a `conftest.py` above `from`, other than `from` itself. The nearest has level 0.
    fn conftest(&self, from: &str, level: usize) -> Option<Target> {
        paths::folders_above(from)
            .filter_map(|folder| self.files.modules.get(paths::join(folder, "conftest")?.as_str()))
            .filter(|conftest| self.units[conftest.index()].path != from)
            .nth(level)
            .map(|&conftest| Target::File(conftest))
    }
}

impl Modules for Python<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let from = self.units[from.index()].path;
        let name = specifier.trim_start_matches('.');
        let dots = specifier.len() - name.len();
        let found = if dots > 0 {
            self.relative(from, dots, &name.replace('.', "/"))
        } else if let Some(level) = name.strip_prefix(CONFTEST) {
            self.conftest(from, level.parse().unwrap_or(0))
        } else {
            self.absolute(from, &name.replace('.', "/"))
        };
        found.unwrap_or(Target::Outside)
    }

    fn provenance(&self, _from: FileId, module: &str) -> Provenance {
        let top_name = top_name(module);
        let declared = &self.projects.from_registry;
        // A mere likeness of names must not hide an import of the tree's own code that did not resolve.
        let is_likely = || declared.may_have(top_name) && !self.possible_top_names.contains(top_name);
        if is_standard(top_name) {
            Provenance::Standard
        } else if !top_name.is_empty() && (declared.surely_has(module) || is_likely()) {
            Provenance::Dependency
        } else {
            Provenance::Unresolved
        }
    }

    fn at_path(&self, _from: FileId, path: &str) -> Option<Target> {
        self.files.module_in("", path.strip_suffix(".py").unwrap_or(path))
    }

    fn is_entry_point(&self, file: FileId) -> bool {
        exports::is_public_module(self.units[file.index()].path)
    }

    fn publication(&self) -> Publication {
        published::find(self.units, &self.files, &self.projects, &self.installed)
    }

    fn exports_its_imports(&self, file: FileId) -> bool {
        exports::is_package_file(self.units[file.index()].path)
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        let folder = match parent {
            Target::File(file) => module_path(self.units[file.index()].path),
            Target::Package(folder) => folder,
            Target::Outside => return None,
        };
        self.inside_package(folder, name)
    }
}
