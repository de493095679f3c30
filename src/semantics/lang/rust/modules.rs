//! Works out the module tree of each crate from its `mod` lines, and the crates of the workspace from their manifests.
//!
//! Invariant: a file has at most one parent module, and following parents always ends at a crate root.

use rustc_hash::FxHashMap;
use toml::{Table, Value};

use crate::base::paths;
use crate::semantics::facts::Space;
use crate::semantics::link::{FileId, Layout, Modules, Target, Unit};

/// Starts the specifier of `mod name;`.
pub const DECLARED: &str = "mod ";
/// Starts the specifier of a `mod` line with a `#[path]`.
pub const EXPLICIT: &str = "path ";

const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

struct Workspace<'a> {
    units: &'a [Unit<'a>],
    files_by_path: FxHashMap<&'a str, FileId>,
    /// Maps a file to the file whose `mod` line declares it.
    parents: FxHashMap<FileId, FileId>,
    /// Maps the name that code uses for a library crate to the root files of the crates with that name.
    libraries: FxHashMap<String, Vec<FileId>>,
    manifests_by_folder: FxHashMap<&'a str, Table>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut workspace = Workspace {
        units: layout.units,
        files_by_path: layout.paths().collect(),
        parents: FxHashMap::default(),
        libraries: FxHashMap::default(),
        manifests_by_folder: FxHashMap::default(),
    };
    for &(path, text) in &layout.project_files {
        let Ok(manifest) = text.parse::<Table>() else { continue };
        let folder = paths::parent(path);
        workspace.add_library(folder, &manifest);
        workspace.manifests_by_folder.insert(folder, manifest);
    }
    for &file in &layout.files {
        workspace.adopt_children(file);
    }
    Box::new(workspace)
}

/// How code spells a package's name: `serde_json` for `serde-json`.
fn crate_name(package: &str) -> String {
    package.replace('-', "_")
}

impl Workspace<'_> {
    /// Records the library crate of the package in `folder`, if it has one.
    fn add_library(&mut self, folder: &str, manifest: &Table) {
        let setting = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let Some(name) = setting("lib", "name").or(setting("package", "name")) else { return };
        let Some(root) = self.file_at(folder, setting("lib", "path").unwrap_or("src/lib.rs")) else { return };
        self.libraries.entry(crate_name(name)).or_default().push(root);
    }

    /// Makes `file` the parent of each file that it declares and that has no parent yet.
    fn adopt_children(&mut self, file: FileId) {
        for specifier in self.units[file.index()].facts.imports() {
            let Some(child) = self.declared(file, specifier) else { continue };
            // Modules that declare each other must not make a loop of parents.
            let makes_loop = self.ancestors(file).any(|ancestor| ancestor == child);
            if !makes_loop {
                self.parents.entry(child).or_insert(file);
            }
        }
    }

    fn path(&self, file: FileId) -> &str {
        self.units[file.index()].path
    }

    fn file_at(&self, folder: &str, relative: &str) -> Option<FileId> {
        let path = paths::join(folder, relative)?;
        self.files_by_path.get(path.as_str()).copied()
    }

    /// The file itself, then its parent module, and so on up to the crate root.
    fn ancestors(&self, file: FileId) -> impl Iterator<Item = FileId> {
        std::iter::successors(Some(file), |file| self.parents.get(file).copied())
    }

    fn crate_root(&self, file: FileId) -> FileId {
        self.ancestors(file).last().unwrap_or(file)
    }

    /// The file that a `mod` line declares. A specifier of any other kind has none.
    fn declared(&self, from: FileId, specifier: &str) -> Option<FileId> {
        let path = self.path(from);
        if let Some(relative) = specifier.strip_prefix(EXPLICIT) {
            return self.file_at(paths::parent(path), relative);
        }
        let name = specifier.strip_prefix(DECLARED)?;
        // Children lie in a folder named after the file, or beside a `mod.rs` or a crate root.
        self.module_in(paths::without_extension(path), name).or_else(|| self.module_in(paths::parent(path), name))
    }

    fn module_in(&self, folder: &str, name: &str) -> Option<FileId> {
        self.file_at(folder, &format!("{name}.rs")).or_else(|| self.file_at(folder, &format!("{name}/mod.rs")))
    }

    /// The nearest manifest above a file.
    fn manifest(&self, file: FileId) -> Option<&Table> {
        paths::folders_above(self.path(file)).find_map(|folder| self.manifests_by_folder.get(folder))
    }

    /// The root of the library crate that `from` calls `name`. Of several, the nearest wins, and then the first.
    fn library(&self, from: FileId, name: &str) -> Option<FileId> {
        let original_name = self.renamed_package(from, name).map(crate_name);
        let roots = self.libraries.get(original_name.as_deref().unwrap_or(name))?;
        roots.iter().rev().copied().max_by_key(|&root| paths::shared_depth(self.path(root), self.path(from)))
    }

    /// The package behind a dependency that is renamed, as in `name = { package = "other" }`.
    fn renamed_package(&self, from: FileId, name: &str) -> Option<&str> {
        let manifest = self.manifest(from)?;
        for table in DEPENDENCY_TABLES {
            let Some(dependencies) = manifest.get(table).and_then(Value::as_table) else { continue };
            if let Some((_, dependency)) = dependencies.iter().find(|(key, _)| crate_name(key) == name) {
                return dependency.get("package")?.as_str();
            }
        }
        None
    }

    /// In the 2015 edition, which is the default, `use` paths start at the crate root.
    fn top_module_in_2015_edition(&self, from: FileId, name: &str) -> Option<FileId> {
        let edition = self.manifest(from)?.get("package")?.get("edition");
        if edition.is_some_and(|edition| edition.as_str() != Some("2015")) {
            return None;
        }
        self.declared(self.crate_root(from), &format!("{DECLARED}{name}"))
    }
}

impl Modules for Workspace<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let found = match specifier.split("::").next() {
            Some("crate") => Some(self.crate_root(from)),
            Some("super") => self.ancestors(from).nth(specifier.split("::").count()),
            _ => self.declared(from, specifier).or_else(|| self.library(from, specifier)),
        };
        found.map_or(Target::Outside, Target::File)
    }

    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        if name.starts_with(char::is_uppercase) {
            return None;
        }
        let file = self.library(from, name).or_else(|| self.top_module_in_2015_edition(from, name))?;
        Some(Target::File(file))
    }

    fn is_entry_point(&self, file: FileId) -> bool {
        self.libraries.values().any(|roots| roots.contains(&file))
    }

    fn package(&self, file: FileId) -> Option<&str> {
        Some(self.path(self.crate_root(file)))
    }

    /// Only macros are seen all over a crate without an import.
    fn package_space(&self) -> Space {
        Space::MACRO
    }
}
