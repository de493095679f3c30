//! Finds the file behind an import, without knowing `sys.path`.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

/// Standard modules whose names projects also give to packages and folders of their own.
const STANDARD: &str = "abc argparse array ast asyncio base64 builtins calendar cmd code codecs collections \
    concurrent configparser contextlib copy csv ctypes dataclasses datetime dbm decimal email encodings enum \
    functools gettext glob gzip hashlib html http importlib inspect io itertools json locale logging math \
    mimetypes multiprocessing numbers operator os pathlib pickle platform profile queue random re resource \
    secrets select shutil signal site socket sqlite3 ssl stat statistics string struct subprocess sys tempfile \
    threading time token tokenize trace traceback types typing unittest urllib uuid venv warnings xml zipfile";

/// Starts the specifier of the `conftest.py` that is a given number of them above a file.
pub const CONFTEST: &str = "conftest ";

struct Python<'a> {
    units: &'a [Unit<'a>],
    /// By path, without `.py` or `/__init__.py`.
    modules: FxHashMap<&'a str, FileId>,
    /// Folders with an `__init__.py`.
    packages: FxHashSet<&'a str>,
    /// Folders with Python files anywhere below them.
    folders: FxHashSet<&'a str>,
    /// By name, the packages that are inside no other, and the modules in a `src` folder.
    top_level: FxHashMap<&'a str, Vec<&'a str>>,
}

fn module_path(path: &str) -> &str {
    let stem = paths::without_extension(path);
    if paths::file_name(stem) == "__init__" { paths::parent(stem) } else { stem }
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let (mut modules, mut packages, mut folders) = (FxHashMap::default(), FxHashSet::default(), FxHashSet::default());
    let importable = || layout.paths().filter(|(path, _)| paths::extension(path) != "ipynb");
    for (path, file) in importable() {
        // `x.py` sorts before `x.pyi`, and a package wins over a module of its name.
        let is_package = module_path(path) == paths::parent(path);
        if is_package && packages.insert(paths::parent(path)) {
            modules.insert(module_path(path), file);
        }
        modules.entry(module_path(path)).or_insert(file);
        folders.extend(paths::folders_above(path));
    }
    let mut top_level = FxHashMap::<_, Vec<_>>::default();
    for module in importable().map(|(path, _)| module_path(path)) {
        let is_root = packages.contains(module) || paths::file_name(paths::parent(module)) == "src";
        if is_root && !paths::folders_above(module).any(|folder| packages.contains(folder)) {
            top_level.entry(paths::file_name(module)).or_default().push(module);
        }
    }
    Box::new(Python { units: layout.units, modules, packages, folders, top_level })
}

impl Python<'_> {
    fn at(&self, path: String) -> Option<Target> {
        match self.modules.get(path.as_str()) {
            Some(&file) => Some(Target::File(file)),
            None => self.folders.contains(path.as_str()).then_some(Target::Package(path)),
        }
    }

    fn absolute(&self, from: &str, module: &str) -> Option<Target> {
        let top = module.split('/').next()?;
        let is_standard = || STANDARD.split(' ').any(|name| name == top);
        let roots = paths::folders_above(from).filter(|folder| folder.is_empty() || !self.packages.contains(folder));
        let mut namespace = None;
        for root in roots {
            for folder in ["", "src", "lib"] {
                match self.at(paths::join(&paths::join(root, folder)?, module)?) {
                    Some(Target::File(file)) if self.units[file.index()].path != from => {
                        return Some(Target::File(file));
                    }
                    Some(package @ Target::Package(_)) => namespace = namespace.or(Some(package)),
                    _ => {}
                }
            }
        }
        if is_standard() {
            return None;
        }
        let elsewhere = self.top_level.get(top).into_iter().flatten().rev();
        let found = elsewhere
            .filter(|package| !paths::is_test(package) || paths::is_test(from))
            .filter_map(|package| Some((package, self.at(paths::join(paths::parent(package), module)?)?)))
            .max_by_key(|(package, _)| paths::shared_depth(package, from));
        // A checkout of a package alone is imported under a name that is not in the tree.
        let own = || self.at(module.split_once('/').filter(|_| self.packages.contains(""))?.1.to_owned());
        found.map(|(_, target)| target).or(namespace).or_else(|| own().filter(|t| matches!(t, Target::File(_))))
    }
}

impl Modules for Python<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let (from, name) = (self.units[from.index()].path, specifier.trim_start_matches('.'));
        let found = match specifier.len() - name.len() {
            0 if let Some(level) = name.strip_prefix(CONFTEST) => paths::folders_above(from)
                .filter_map(|folder| self.modules.get(paths::join(folder, "conftest")?.as_str()))
                .filter(|conftest| self.units[conftest.index()].path != from)
                .nth(level.parse().unwrap_or(0))
                .map(|&conftest| Target::File(conftest)),
            0 => self.absolute(from, &name.replace('.', "/")),
            dots => paths::folders_above(from)
                .nth(dots - 1)
                .and_then(|folder| self.at(paths::join(folder, &name.replace('.', "/"))?)),
        };
        found.unwrap_or(Target::Outside)
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        let folder = match parent {
            Target::File(file) => module_path(self.units[file.index()].path),
            Target::Package(folder) => folder,
            Target::Outside => return None,
        };
        self.at(paths::join(folder, name)?)
    }
}
