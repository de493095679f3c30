//! Works out the module tree of each crate from its `mod` lines, and the crate that each name means.
//!
//! Invariant: a file has at most one parent module, and following parents always ends at a crate root.

use rustc_hash::{FxHashMap, FxHashSet};

use super::manifests::{self, Package, Source};
use crate::base::kinds::{Ecosystem, Provenance};
use crate::base::paths;
use crate::semantics::facts::{Expr, NameHash, Space, TOP_LEVEL};
use crate::semantics::link::{self, FileId, Layout, Modules, Publication, Target, Unit};

/// Starts the specifier of `mod name;`.
pub const DECLARED: &str = "mod ";
/// Starts the specifier of a `mod` line with a `#[path]`.
pub const EXPLICIT: &str = "path ";
/// Joins two specifiers, of which the second counts if the first has no file.
pub const OR_ELSE: &str = ", or else ";

/// The crates that come with the compiler.
const STANDARD_CRATES: [&str; 5] = ["std", "core", "alloc", "proc_macro", "test"];
/// These can start a path, but are primitive types or the tools that attributes speak to.
#[rustfmt::skip]
const NO_CRATES: [&str; 21] = [
    "bool", "char", "str", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128",
    "usize", "clippy", "rustfmt", "diagnostic", "rust_analyzer",
];
/// Cargo takes each file directly in one of these folders of a package for a crate root.
const FOLDERS_OF_ROOTS: [&str; 4] = ["src/bin", "tests", "examples", "benches"];

struct Workspace<'a> {
    units: &'a [Unit<'a>],
    files_by_path: FxHashMap<&'a str, FileId>,
    /// Maps a file to the file whose `mod` line declares it.
    parents: FxHashMap<FileId, FileId>,
    /// Maps the name of a library crate to the root files of the crates with that name.
    libraries: FxHashMap<String, Vec<FileId>>,
    packages_by_folder: FxHashMap<&'a str, Package>,
    /// The files that a manifest names as the root of a crate.
    named_roots: FxHashSet<FileId>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut workspace = Workspace {
        units: layout.units,
        files_by_path: layout.paths().collect(),
        parents: FxHashMap::default(),
        libraries: FxHashMap::default(),
        packages_by_folder: FxHashMap::default(),
        named_roots: FxHashSet::default(),
    };
    for (folder, package) in manifests::packages(&layout.project_files) {
        workspace.add_package(folder, package);
    }
    for &file in &layout.files {
        workspace.adopt_children(file);
    }
    Box::new(workspace)
}

/// Whether the package `declared` may call its library `name`, as `md-5` does `md5` and `xml-rs` does `xml`. Only the
/// manifest of the package could tell for sure.
fn may_name_library(declared: &str, name: &str) -> bool {
    let lower_case = declared.to_ascii_lowercase();
    let bare = lower_case.trim_start_matches("rust_").trim_end_matches("_rs").trim_end_matches("_rust");
    bare.bytes().filter(|&byte| byte != b'_').eq(name.bytes().filter(|&byte| byte != b'_'))
}

impl<'a> Workspace<'a> {
    fn add_package(&mut self, folder: &'a str, package: Package) {
        if let Some(library) = &package.library
            && let Some(root) = self.file_at("", &library.root)
        {
            self.libraries.entry(library.name.clone()).or_default().push(root);
            self.named_roots.insert(root);
        }
        self.named_roots.extend(package.roots.iter().filter_map(|root| self.files_by_path.get(root.as_str()).copied()));
        self.packages_by_folder.insert(folder, package);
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
        if let Some((first, second)) = specifier.split_once(OR_ELSE) {
            return self.declared(from, first).or_else(|| self.declared(from, second));
        }
        let path = self.path(from);
        let beside = paths::parent(path);
        let below = paths::without_extension(path);
        if let Some(relative) = specifier.strip_prefix(EXPLICIT) {
            // Inside an inline module, the path starts from the folder of the file's children.
            return self.file_at(beside, relative).or_else(|| self.file_at(below, relative));
        }
        let name = specifier.strip_prefix(DECLARED)?;
        // Both are tried, because a file that is reached through `#[path]` counts as a `mod.rs`.
        let folders = if self.has_children_beside(from) { [beside, below] } else { [below, beside] };
        folders.into_iter().find_map(|folder| self.module_in(folder, name))
    }

    /// The children of a crate root or a `mod.rs` lie beside it. Those of any other file are in a folder of its name.
    fn has_children_beside(&self, file: FileId) -> bool {
        let path = self.path(file);
        let is_package = |folder: &str| self.packages_by_folder.contains_key(folder.trim_end_matches('/'));
        let is_found_by_cargo = |folder: &&str| paths::parent(path).strip_suffix(*folder).is_some_and(is_package);
        matches!(paths::file_name(path), "mod.rs" | "lib.rs" | "main.rs")
            || self.named_roots.contains(&file)
            || FOLDERS_OF_ROOTS.iter().any(is_found_by_cargo)
    }

    fn module_in(&self, folder: &str, name: &str) -> Option<FileId> {
        self.file_at(folder, &format!("{name}.rs")).or_else(|| self.file_at(folder, &format!("{name}/mod.rs")))
    }

    fn has_program(&self, folder: &str, package: &Package) -> bool {
        let programs = paths::join(folder, "src/bin").unwrap_or_default();
        package.names_a_program
            || self.file_at(folder, "src/main.rs").is_some()
            || self.files_by_path.keys().any(|path| paths::folders_above(path).any(|above| above == programs))
    }

    /// The package that a file is compiled in.
    fn package_of(&self, file: FileId) -> Option<&Package> {
        let root = self.path(self.crate_root(file));
        paths::folders_above(root).find_map(|folder| self.packages_by_folder.get(folder))
    }

    /// The root of the library crate that `from` calls `name`, if the tree has it.
    fn library(&self, from: FileId, name: &str) -> Option<FileId> {
        match self.package_of(from).and_then(|package| package.dependencies.get(name)) {
            Some(Source::Tree(root)) => self.files_by_path.get(root.as_str()).copied(),
            Some(Source::Outside) => None,
            None if STANDARD_CRATES.contains(&name) => None,
            // This is the package's own library, or one that another build system supplies. The nearest wins.
            None => {
                let roots = self.libraries.get(name)?;
                roots.iter().rev().copied().max_by_key(|&root| paths::shared_depth(self.path(root), self.path(from)))
            }
        }
    }

    /// The specifier behind a name that the crate root gives to all its modules: that of an `extern crate` line, or in
    /// the 2015 edition that of a `mod` line too.
    fn shared_by_root(&self, from: FileId, name: &str) -> Option<&'a str> {
        let facts = self.units[self.crate_root(from).index()].facts;
        let member = facts.members_named(TOP_LEVEL, NameHash::of(name)).first()?;
        let &Expr::Import(specifier) = facts.expr(member.value) else { return None };
        let specifier = facts.names.text(specifier);
        let is_module = specifier.starts_with(DECLARED) || specifier.starts_with(EXPLICIT);
        if is_module && !self.package_of(from)?.is_2015_edition { None } else { Some(specifier) }
    }

    /// What a path means that starts with `name`, if no scope binds that.
    fn first_segment(&self, from: FileId, name: &str) -> Option<FileId> {
        match self.shared_by_root(from, name) {
            Some("crate") => Some(self.crate_root(from)),
            Some(shared) => self.declared(self.crate_root(from), shared).or_else(|| self.library(from, shared)),
            None => self.library(from, name),
        }
    }
}

impl Modules for Workspace<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        let found = match specifier.split("::").next() {
            Some("crate") => Some(self.crate_root(from)),
            Some("super") => self.ancestors(from).nth(specifier.split("::").count()),
            _ => self.declared(from, specifier).or_else(|| self.first_segment(from, specifier)),
        };
        found.map_or(Target::Outside, Target::File)
    }

    fn provenance(&self, from: FileId, module: &str) -> Provenance {
        let first = module.split('.').next().unwrap_or(module);
        let name = self.shared_by_root(from, first).unwrap_or(first);
        // The crate is there, even if a macro makes the name that is taken from it.
        if self.first_segment(from, first).is_some() {
            return Provenance::Repository;
        }
        if STANDARD_CRATES.contains(&name) {
            return Provenance::Standard;
        }
        let Some(package) = self.package_of(from) else { return Provenance::Unresolved };
        let source = package.dependencies.get(name).or_else(|| {
            let mut outside = package.dependencies.iter().filter(|(_, source)| matches!(source, Source::Outside));
            outside.find(|(declared, _)| may_name_library(declared, name)).map(|(_, source)| source)
        });
        if matches!(source, Some(Source::Outside)) { Provenance::Dependency } else { Provenance::Unresolved }
    }

    /// A name in lower case that starts a path, and that no scope binds, can only be a crate.
    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        if name.starts_with(char::is_uppercase) || NO_CRATES.contains(&name) {
            return None;
        }
        Some(self.first_segment(from, name).map_or(Target::Outside, Target::File))
    }

    fn is_entry_point(&self, file: FileId) -> bool {
        self.libraries.values().any(|roots| roots.contains(&file))
    }

    fn publication(&self) -> Publication {
        let mut publication = Publication::default();
        for (folder, package) in &self.packages_by_folder {
            let (Some(name), Some(library)) = (&package.name, &package.library) else { continue };
            let manifest = paths::join(folder, "Cargo.toml").unwrap_or_default();
            let root = self.file_at("", &library.root);
            // A library that is alone in its tree, and has no program, can only be there for others to depend on.
            let is_only_for_others = self.packages_by_folder.len() == 1 && !self.has_program(folder, package);
            let is_published = publication.add_package(link::Package {
                manifest: manifest.clone(),
                ecosystem: Ecosystem::Cargo,
                name: name.clone(),
                version: package.version.clone(),
                is_published: (package.may_be_published || is_only_for_others) && root.is_some(),
            });
            if is_published && let Some(root) = root {
                publication.add_module(root, &manifest, Some(library.name.clone()));
            }
        }
        // Without a manifest, any file that no other declares may be the root of a library.
        for (path, &file) in &self.files_by_path {
            let is_program = matches!(paths::file_name(path), "main.rs" | "build.rs") || path.contains("src/bin/");
            let is_loose_root = !self.parents.contains_key(&file) && self.package_of(file).is_none();
            if is_loose_root && !is_program && !paths::is_auxiliary(path) {
                publication.add_module(file, "", Some(paths::without_extension(path).to_owned()));
            }
        }
        publication
    }

    fn package(&self, file: FileId) -> Option<&str> {
        Some(self.path(self.crate_root(file)))
    }

    /// Only macros are seen all over a crate without an import.
    fn package_space(&self) -> Space {
        Space::MACRO
    }
}
