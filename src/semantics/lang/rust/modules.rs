//! The module tree of each crate, and the crates of the workspace.

use rustc_hash::FxHashMap;
use toml::{Table, Value};

use crate::base::paths;
use crate::semantics::facts::Space;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

/// Starts the specifier of `mod name;`.
pub const DECLARED: &str = "mod ";
/// Starts the specifier of a `mod` line with a `#[path]`.
pub const EXPLICIT: &str = "path ";

struct Rust<'a> {
    units: &'a [Unit<'a>],
    files: FxHashMap<&'a str, FileId>,
    parents: FxHashMap<FileId, FileId>,
    /// By the name that code uses, the roots of the library crates.
    libraries: FxHashMap<String, Vec<FileId>>,
    /// By folder.
    manifests: FxHashMap<&'a str, Table>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let parse = |&(path, text): &(&'a str, &str)| Some((paths::parent(path), text.parse::<Table>().ok()?));
    let manifests: Vec<(&str, Table)> = layout.project_files.iter().filter_map(parse).collect();
    let files: FxHashMap<_, _> = layout.paths().collect();
    let mut libraries = FxHashMap::<_, Vec<_>>::default();
    for (folder, manifest) in &manifests {
        let setting = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let root = paths::join(folder, setting("lib", "path").unwrap_or("src/lib.rs"));
        let root = root.and_then(|root| files.get(root.as_str()));
        if let (Some(name), Some(&root)) = (setting("lib", "name").or(setting("package", "name")), root) {
            libraries.entry(name.replace('-', "_")).or_default().push(root);
        }
    }
    let manifests = manifests.into_iter().collect();
    let mut rust = Rust { units: layout.units, files, parents: FxHashMap::default(), libraries, manifests };
    for &file in &layout.files {
        for specifier in layout.units[file.index()].facts.imports() {
            // Modules that declare each other must not make a loop of parents.
            if let Some(child) =
                rust.declared(file, specifier).filter(|&child| rust.ancestors(file).all(|a| a != child))
            {
                rust.parents.entry(child).or_insert(file);
            }
        }
    }
    Box::new(rust)
}

impl Rust<'_> {
    fn path(&self, file: FileId) -> &str {
        self.units[file.index()].path
    }

    fn ancestors(&self, file: FileId) -> impl Iterator<Item = FileId> {
        std::iter::successors(Some(file), |file| self.parents.get(file).copied())
    }

    fn crate_root(&self, file: FileId) -> FileId {
        self.ancestors(file).last().unwrap_or(file)
    }

    fn declared(&self, from: FileId, specifier: &str) -> Option<FileId> {
        let at = |folder: &str, relative: &str| self.files.get(paths::join(folder, relative)?.as_str()).copied();
        let path = self.path(from);
        if let Some(relative) = specifier.strip_prefix(EXPLICIT) {
            return at(paths::parent(path), relative);
        }
        let name = specifier.strip_prefix(DECLARED)?;
        // Children lie in a folder named after the file, or beside a `mod.rs` or a crate root.
        [paths::without_extension(path), paths::parent(path)]
            .into_iter()
            .find_map(|folder| at(folder, &format!("{name}.rs")).or_else(|| at(folder, &format!("{name}/mod.rs"))))
    }

    fn manifest(&self, file: FileId) -> Option<&Table> {
        paths::folders_above(self.path(file)).find_map(|folder| self.manifests.get(folder))
    }

    fn library(&self, from: FileId, name: &str) -> Option<FileId> {
        let tables = ["dependencies", "dev-dependencies", "build-dependencies"];
        let dependencies = tables.iter().filter_map(|table| self.manifest(from)?.get(*table)?.as_table()).flatten();
        let dependency = dependencies.into_iter().find(|(key, _)| key.replace('-', "_") == name).map(|(_, d)| d);
        let renamed = dependency.and_then(|d| d.get("package")?.as_str()).map(|package| package.replace('-', "_"));
        let roots = self.libraries.get(renamed.as_deref().unwrap_or(name))?.iter().rev();
        roots.copied().max_by_key(|&root| paths::shared_depth(self.path(root), self.path(from)))
    }
}

impl Modules for Rust<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let found = match specifier.split("::").next() {
            Some("crate") => Some(self.crate_root(from)),
            Some("super") => self.ancestors(from).nth(specifier.split("::").count()),
            _ => self.declared(from, specifier).or_else(|| self.library(from, specifier)),
        };
        found.map_or(Target::Outside, Target::File)
    }

    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        // In the 2015 edition, `use` paths start at the crate root.
        let top_module = || {
            let edition = self.manifest(from)?.get("package")?.get("edition");
            edition.is_none_or(|edition| *edition == Value::from("2015")).then_some(())?;
            self.declared(self.crate_root(from), &format!("{DECLARED}{name}"))
        };
        if name.starts_with(char::is_uppercase) {
            None
        } else {
            self.library(from, name).or_else(top_module).map(Target::File)
        }
    }

    fn package(&self, file: FileId) -> Option<&str> {
        Some(self.path(self.crate_root(file)))
    }

    fn package_space(&self) -> Space {
        Space::MACRO
    }
}
