//! Finds the file behind a JavaScript or TypeScript import specifier, or else what lies there outside the tree.
//!
//! | Job | Files |
//! |---|---|
//! | The order in which the rules are tried (start here) | `resolve` |
//! | Extensions, index files and platform suffixes | `files` |
//! | Which files configure a project, and their JSON | `project_files` |
//! | `tsconfig.json` and `jsconfig.json`, here called configs | `tsconfig` |
//! | Which package a name means, by `package.json`, here called a manifest | `packages`, `versions` |
//! | Which file of a package an import means | `entry_points` |
//! | What outsiders can import | `published` |
//! | Aliases, and where they come from | `aliases`, `bundlers`, `constants`, `frameworks`, `import_maps` |
//! | What Nuxt imports by itself | `auto_imports` |
//! | The modules of Node, Bun and Deno | `standard` |
//! | Globs, and patterns with one `*` | `patterns` |
//!
//! Invariant: configuration is only read, and never run. A specifier leads to a file of the tree or outside it, never
//! to a folder.

mod aliases;
mod auto_imports;
mod bundlers;
mod constants;
mod entry_points;
mod files;
mod frameworks;
mod import_maps;
mod packages;
mod patterns;
mod project_files;
mod published;
mod resolve;
mod standard;
mod tsconfig;
mod versions;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::kinds::Provenance;
use crate::semantics::link::{AutoImport, FileId, Layout, Modules, Publication, Target, Unit};
use aliases::Aliases;
use auto_imports::AutoImports;
use files::Files;
use packages::Packages;
pub use project_files::{check, is_project_file, looks_like_project_file, named_project_files};
use tsconfig::{Configs, Governing};

/// What a specifier leads to.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Module(FileId),
    /// A file of the tree that is not linked as code, such as a style sheet or a minified script.
    Asset,
    Standard,
    /// A declared dependency, or a module that a framework makes up.
    Dependency,
}

struct Resolver<'a> {
    units: &'a [Unit<'a>],
    files: Files<'a>,
    packages: Packages<'a>,
    configs: Configs<'a>,
    aliases: Aliases,
    auto_imports: AutoImports<'a>,
    /// The configs that apply to each file.
    governing: FxHashMap<FileId, Governing<'a>>,
    /// It is filled on first use, since only the table of exports needs it.
    entry_points: OnceLock<FxHashSet<FileId>>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let documents = project_files::documents(&layout.project_files);
    let packages = Packages::new(&documents, layout.tree);
    let configs = Configs::new(&documents, &packages);

    // Of two aliases for one folder the first wins, so a framework's defaults come last.
    let mut aliases = Aliases::default();
    import_maps::add(&mut aliases, &layout.project_files, &documents, &packages);
    bundlers::add(&mut aliases, &layout.project_files, &documents, &packages);
    frameworks::add(&mut aliases, &layout.project_files, &packages);

    Box::new(Resolver {
        units: layout.units,
        auto_imports: AutoImports::new(layout, &packages),
        files: Files::new(layout),
        governing: layout.paths().map(|(path, file)| (file, configs.governing(path))).collect(),
        packages,
        configs,
        aliases,
        entry_points: OnceLock::new(),
    })
}

impl Modules for Resolver<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        match self.resolve(from, specifier) {
            Some(Found::Module(file)) => Target::File(file),
            _ => Target::Outside,
        }
    }

    fn provenance(&self, from: FileId, specifier: &str) -> Provenance {
        match self.resolve(from, specifier) {
            Some(Found::Module(_) | Found::Asset) => Provenance::Repository,
            Some(Found::Standard) => Provenance::Standard,
            Some(Found::Dependency) => Provenance::Dependency,
            None => Provenance::Unresolved,
        }
    }

    fn at_path(&self, from: FileId, path: &str) -> Option<Target> {
        let Found::Module(file) = self.at(&self.importer(from)?, path)? else { return None };
        Some(Target::File(file))
    }

    fn platform_twins(&self, from: FileId, specifier: &str, found: FileId) -> Vec<FileId> {
        let twins = self.files.platform_twins(self.units[found.index()].path, found);
        // An import that names a platform, or a config that does, leaves no choice.
        if twins.is_empty()
            || files::names_platform(specifier)
            || self.importer(from).is_none_or(|importer| !importer.suffixes().is_empty())
        {
            return Vec::new();
        }
        let is_for_one_platform = files::names_platform(self.units[found.index()].path);
        let uses_metro = self.packages.is_declared(self.units[from.index()].path, "react-native");
        if is_for_one_platform || uses_metro { twins } else { Vec::new() }
    }

    fn auto_import(&self, from: FileId, name: &str) -> Option<AutoImport<'_>> {
        self.auto_imports.find(self.units.get(from.index())?.path, name)
    }

    fn publication(&self) -> Publication {
        self.published()
    }

    fn is_entry_point(&self, file: FileId) -> bool {
        self.entry_points.get_or_init(|| self.all_entry_points()).contains(&file)
    }
}
