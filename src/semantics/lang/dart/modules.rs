//! Resolves Dart's URIs, and knows which files make up a library and which libraries a file sees.
//!
//! Invariant: `package:shop/cart.dart` is `lib/cart.dart` beside the nearest `pubspec.yaml` that is named `shop`.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::directives::{IMPORTED, PART, PASSED_ON};
use super::pubspec::{self, Pubspec};
use crate::base::kinds::{Ecosystem, Provenance};
use crate::base::paths;
use crate::semantics::facts::{Expr, NameHash, TOP_LEVEL};
use crate::semantics::link::{FileId, Layout, Modules, Package, Publication, Target, Unit};

struct Libraries<'a> {
    units: &'a [Unit<'a>],
    files: FxHashMap<&'a str, FileId>,
    /// The manifests by their folders.
    packages: FxHashMap<&'a str, Pubspec>,
    /// The folders of the packages that have each name.
    folders: FxHashMap<String, Vec<&'a str>>,
    library_of_part: FxHashMap<FileId, FileId>,
    /// For each file, those whose declarations it sees. It is filled on first use.
    seen: FxHashMap<FileId, OnceLock<FxHashSet<FileId>>>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut libraries = Libraries {
        units: layout.units,
        files: layout.paths().collect(),
        packages: FxHashMap::default(),
        folders: FxHashMap::default(),
        library_of_part: FxHashMap::default(),
        seen: layout.files.iter().map(|&file| (file, OnceLock::new())).collect(),
    };
    for &(path, text) in &layout.project_files {
        if let Ok(manifest) = pubspec::read(text) {
            libraries.folders.entry(manifest.name.clone()).or_default().push(paths::parent(path));
            libraries.packages.insert(paths::parent(path), manifest);
        }
    }
    for &file in &layout.files {
        for part in libraries.named_by(file, PART) {
            libraries.library_of_part.entry(part).or_insert(file);
        }
    }
    Box::new(libraries)
}

impl<'a> Libraries<'a> {
    fn path(&self, file: FileId) -> &'a str {
        self.units[file.index()].path
    }

    /// The folder and the manifest of the package that a path is in.
    fn package_at<'p>(&self, path: &'p str) -> Option<(&'p str, &Pubspec)> {
        paths::folders_above(path).find_map(|folder| Some((folder, self.packages.get(folder)?)))
    }

    fn file(&self, from: FileId, uri: &str) -> Option<FileId> {
        let user = self.path(from);
        let in_folder = |folder: &str, path: &str| self.files.get(paths::join(folder, path)?.as_str()).copied();
        let Some((package, path)) = package_and_path(uri) else {
            // A path from the root starts at the folder that stands for the package.
            if let Some(path) = uri.strip_prefix('/') {
                return in_folder(paths::folders_above(user).find(|folder| paths::file_name(folder) == "lib")?, path);
            }
            return in_folder(paths::parent(user), uri);
        };
        let path = format!("lib/{path}");
        match self.folders.get(package) {
            Some(folders) => {
                let nearness = |folder: &&&str| (paths::shared_depth(user, folder), user.starts_with(**folder));
                in_folder(folders.iter().max_by_key(nearness)?, &path)
            }
            // Without a manifest, nothing says what the importer's own package is called.
            None if self.package_at(user).is_none() => {
                paths::folders_above(user).find_map(|folder| in_folder(folder, &path))
            }
            None => None,
        }
    }

    /// The files that the directives of one sort lead to.
    fn named_by(&self, file: FileId, role: &str) -> Vec<FileId> {
        let facts = self.units[file.index()].facts;
        let mut files = Vec::new();
        for member in facts.members_named(TOP_LEVEL, NameHash::of(role)) {
            if let Expr::Import(uri) = *facts.expr(member.value) {
                files.extend(self.file(file, facts.names.text(uri)));
            }
        }
        files
    }

    fn seen_by(&self, library: FileId) -> FxHashSet<FileId> {
        let mut seen = FxHashSet::from_iter([library]);
        let mut pending = [self.named_by(library, IMPORTED), self.named_by(library, PART)].concat();
        while let Some(file) = pending.pop() {
            if seen.insert(file) {
                pending.extend(self.named_by(file, PASSED_ON));
                pending.extend(self.named_by(file, PART));
            }
        }
        seen
    }
}

impl Modules for Libraries<'_> {
    fn import(&self, from: FileId, uri: &str) -> Target {
        self.file(from, uri).map_or(Target::Outside, Target::File)
    }

    fn provenance(&self, from: FileId, uri: &str) -> Provenance {
        if uri.starts_with("dart:") {
            return Provenance::Standard;
        }
        match (package_and_path(uri), self.package_at(self.path(from))) {
            (Some((package, _)), Some((_, own)))
                if own.dependencies.contains(package) && !self.folders.contains_key(package) =>
            {
                Provenance::Dependency
            }
            _ => Provenance::Unresolved,
        }
    }

    fn whole_of_part(&self, file: FileId) -> Option<FileId> {
        self.library_of_part.get(&file).copied()
    }

    /// An extension applies only where its library is imported.
    fn builds_with(&self, user: FileId, other: FileId) -> bool {
        let library = self.whole_of_part(user).unwrap_or(user);
        self.seen.get(&library).is_some_and(|seen| seen.get_or_init(|| self.seen_by(library)).contains(&other))
    }

    fn is_entry_point(&self, file: FileId) -> bool {
        let path = self.path(file);
        let folder = self.package_at(path).map_or("", |(folder, _)| folder);
        public_path(folder, path).is_some() && self.whole_of_part(file).is_none()
    }

    fn publication(&self) -> Publication {
        let mut publication = Publication::default();
        let mut published = FxHashMap::default();
        for (&folder, package) in &self.packages {
            let in_folder = |name: &str| paths::join(folder, name).unwrap_or_default();
            let manifest = in_folder(pubspec::FILE_NAME);
            let is_application = self.files.contains_key(in_folder("lib/main.dart").as_str());
            if publication.add_package(Package {
                manifest: manifest.clone(),
                ecosystem: Ecosystem::Pub,
                name: package.name.clone(),
                version: package.version.clone(),
                is_published: package.is_published && !is_application,
            }) {
                published.insert(folder, manifest);
            }
        }
        for (&path, &file) in self.files.iter().filter(|(_, file)| self.is_entry_point(**file)) {
            match self.package_at(path) {
                Some((folder, package)) => {
                    if let (Some(manifest), Some(inside)) = (published.get(folder), public_path(folder, path)) {
                        publication.add_module(file, manifest, Some(format!("package:{}/{inside}", package.name)));
                    }
                }
                None => publication.add_module(file, "", Some(path.to_owned())),
            }
        }
        publication.modules.sort_by_key(|module| module.file.index());
        publication
    }
}

/// Gives `shop` and `cart.dart` for `package:shop/cart.dart`.
fn package_and_path(uri: &str) -> Option<(&str, &str)> {
    uri.strip_prefix("package:")?.split_once('/')
}

/// The path by which other packages import a file of the package in `folder`. By convention, `lib/src` is not for them.
fn public_path<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let inside = path.strip_prefix(folder)?.trim_start_matches('/').strip_prefix("lib/")?;
    if inside.starts_with("src/") { None } else { Some(inside) }
}
