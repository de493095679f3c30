//! Finds the file behind a Python import, without knowing `sys.path`.
//!
//! Here a module is named by its path, without `.py` or `/__init__.py`.
//!
//! Invariant: the name of a standard module leads into the tree only if a file of that name lies under a root above
//! the importing file. A namesake elsewhere in the tree never stands in for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::exports;
use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

/// The standard modules whose names projects also give to packages and folders of their own.
const STANDARD: &str = "abc argparse array ast asyncio base64 builtins calendar cmd code codecs collections \
    concurrent configparser contextlib copy csv ctypes dataclasses datetime dbm decimal email encodings enum \
    functools gettext glob gzip hashlib html http importlib inspect io itertools json locale logging math \
    mimetypes multiprocessing numbers operator os pathlib pickle platform profile queue random re resource \
    secrets select shutil signal site socket sqlite3 ssl stat statistics string struct subprocess sys tempfile \
    threading time token tokenize trace traceback types typing unittest urllib uuid venv warnings xml zipfile";

/// The folders inside a root that are likely to be on `sys.path`, starting with the root itself.
const SOURCE_FOLDERS: [&str; 3] = ["", "src", "lib"];

/// Starts a specifier that no program can write. `conftest 0` means the nearest `conftest.py` above the importing
/// file, `conftest 1` the next, and so on.
pub const CONFTEST: &str = "conftest ";

struct Python<'a> {
    units: &'a [Unit<'a>],
    /// The file of each module.
    modules: FxHashMap<&'a str, FileId>,
    /// The folders that have an `__init__.py`.
    packages: FxHashSet<&'a str>,
    /// The folders that have Python files anywhere below them.
    folders: FxHashSet<&'a str>,
    /// For each name, the paths of the outermost packages and of the modules in a `src` folder that are so called.
    top_level: FxHashMap<&'a str, Vec<&'a str>>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut python = Python {
        units: layout.units,
        modules: FxHashMap::default(),
        packages: FxHashSet::default(),
        folders: FxHashSet::default(),
        top_level: FxHashMap::default(),
    };
    for (path, file) in layout.paths().filter(|(path, _)| is_importable(path)) {
        python.add_file(path, file);
    }
    // Which modules are outermost can only be told once all packages are known.
    for (path, _) in layout.paths().filter(|(path, _)| is_importable(path)) {
        let module = module_path(path);
        if python.is_top_level(module) {
            python.top_level.entry(paths::file_name(module)).or_default().push(module);
        }
    }
    Box::new(python)
}

/// A notebook can import modules, but nothing can import it.
fn is_importable(path: &str) -> bool {
    paths::extension(path) != "ipynb"
}

/// Returns `a/b` for both `a/b.py` and `a/b/__init__.py`.
fn module_path(path: &str) -> &str {
    let stem = paths::without_extension(path);
    if paths::file_name(stem) == "__init__" { paths::parent(stem) } else { stem }
}

fn is_standard(name: &str) -> bool {
    STANDARD.split(' ').any(|standard| standard == name)
}

impl<'a> Python<'a> {
    /// A package wins over a module of its name. Otherwise the first file wins, and `x.py` sorts before `x.pyi`.
    fn add_file(&mut self, path: &'a str, file: FileId) {
        let module = module_path(path);
        let is_package = module == paths::parent(path);
        if is_package && !self.packages.contains(module) {
            self.packages.insert(module);
            self.modules.insert(module, file);
        } else {
            self.modules.entry(module).or_insert(file);
        }
        self.folders.extend(paths::folders_above(path));
    }

    fn is_top_level(&self, module: &str) -> bool {
        let is_package_or_source = self.packages.contains(module) || paths::file_name(paths::parent(module)) == "src";
        is_package_or_source && !paths::folders_above(module).any(|folder| self.packages.contains(folder))
    }

    /// Finds the module at `relative` inside `folder`. A folder without an `__init__.py` is a namespace package.
    fn module_in(&self, folder: &str, relative: &str) -> Option<Target> {
        let path = paths::join(folder, relative)?;
        if let Some(&file) = self.modules.get(path.as_str()) {
            return Some(Target::File(file));
        }
        if self.folders.contains(path.as_str()) { Some(Target::Package(path)) } else { None }
    }

    /// Resolves an import without leading dots. `module` is its name with slashes for dots.
    fn absolute(&self, from: &str, module: &str) -> Option<Target> {
        let nearby = self.under_roots_above(from, module);
        if matches!(nearby, Some(Target::File(_))) {
            return nearby;
        }
        let top_name = module.split('/').next()?;
        if is_standard(top_name) {
            return None;
        }
        self.under_top_level(from, top_name, module).or(nearby).or_else(|| self.under_root_package(module))
    }

    /// Looks in the roots above `from`, which are the tree's root and the folders that are not packages. It returns
    /// the nearest file other than `from`, or else the nearest namespace package.
    fn under_roots_above(&self, from: &str, module: &str) -> Option<Target> {
        let roots = paths::folders_above(from).filter(|folder| folder.is_empty() || !self.packages.contains(folder));
        let mut namespace = None;
        for root in roots {
            for source_folder in SOURCE_FOLDERS {
                let found = self.module_in(&paths::join(root, source_folder)?, module);
                match found {
                    Some(Target::File(file)) if self.units[file.index()].path != from => return found,
                    Some(Target::Package(_)) if namespace.is_none() => namespace = found,
                    _ => {}
                }
            }
        }
        namespace
    }

    /// Looks anywhere in the tree, under the top-level packages called `top_name`. The one nearest to `from` wins,
    /// or the first of those that are equally near. Only tests can import from test code.
    fn under_top_level(&self, from: &str, top_name: &str, module: &str) -> Option<Target> {
        let mut best = None;
        let mut best_nearness = 0;
        for package in self.top_level.get(top_name)? {
            if paths::is_test(package) && !paths::is_test(from) {
                continue;
            }
            let Some(target) = self.module_in(paths::parent(package), module) else { continue };
            let nearness = paths::shared_depth(package, from);
            if best.is_none() || nearness > best_nearness {
                best = Some(target);
                best_nearness = nearness;
            }
        }
        best
    }

    /// When the tree's root is itself a package, its files import it under a name that is not in the tree.
    fn under_root_package(&self, module: &str) -> Option<Target> {
        if !self.packages.contains("") {
            return None;
        }
        let (_, inside) = module.split_once('/')?;
        self.modules.get(inside).copied().map(Target::File)
    }

    /// Resolves `from ..a.b import c`, where `dots` is 2 and `module` is `a/b`.
    fn relative(&self, from: &str, dots: usize, module: &str) -> Option<Target> {
        let folder = paths::folders_above(from).nth(dots - 1)?;
        self.module_in(folder, module)
    }

    /// Finds a `conftest.py` above `from`, other than `from` itself. The nearest has level 0.
    fn conftest(&self, from: &str, level: usize) -> Option<Target> {
        paths::folders_above(from)
            .filter_map(|folder| self.modules.get(paths::join(folder, "conftest")?.as_str()))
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

    fn at_path(&self, _from: FileId, path: &str) -> Option<Target> {
        self.module_in("", path.strip_suffix(".py").unwrap_or(path))
    }

    fn is_entry_point(&self, file: FileId) -> bool {
        exports::is_public_module(self.units[file.index()].path)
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
        self.module_in(folder, name)
    }
}
