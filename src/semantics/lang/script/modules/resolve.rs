//! Tries the rules that can explain a specifier, in the order in which the tools apply them.
//!
//! Invariant: only an alias that names a declared dependency can lead it into the tree. A file or a package that merely
//! has its name never does.

use super::aliases::{Precedence, Replacement};
use super::packages::{Package, PackagePath};
use super::tsconfig::Config;
use super::{Found, Resolver, frameworks, patterns, standard};
use crate::base::paths;
use crate::semantics::link::FileId;

/// The file that holds an import.
pub struct Importer<'r> {
    pub path: &'r str,
    /// The configs that apply to it, the likeliest first.
    pub configs: Vec<&'r Config>,
    /// The nearest folder above it that has a config.
    pub config_folder: &'r str,
}

impl Importer<'_> {
    /// The `moduleSuffixes` of its config.
    pub fn suffixes(&self) -> &[String] {
        self.configs.first().map_or(&[], |config| &config.module_suffixes)
    }
}

impl Resolver<'_> {
    /// It is `None` for the library, which imports nothing.
    pub fn importer(&self, file: FileId) -> Option<Importer<'_>> {
        let governing = self.governing.get(&file)?;
        let configs = governing.configs.iter().map(|&position| self.configs.get(position)).collect();
        Some(Importer { path: self.units[file.index()].path, configs, config_folder: governing.folder })
    }

    /// What `specifier` leads to in the file `from`, or `None` if nothing explains it.
    pub fn resolve(&self, from: FileId, specifier: &str) -> Option<Found> {
        let importer = self.importer(from)?;
        // A loader or a query, as in `raw-loader!./a.js` and `./a.js?raw`, gives something else than the file's exports.
        let without_loaders = specifier.rsplit('!').next().unwrap_or(specifier);
        let plain = without_loaders.split('?').next().unwrap_or(without_loaders);
        let found = if patterns::is_relative(plain) {
            self.relative(&importer, plain)?
        } else {
            self.by_name(&importer, plain)?
        };
        match found {
            Found::Module(_) if plain != specifier && !is_cache_breaker(specifier) => Some(Found::Asset),
            _ => Some(found),
        }
    }

    /// What is at a path that may lack its extension, name a folder, or name a file that a build makes.
    pub fn at(&self, importer: &Importer, path: &str) -> Option<Found> {
        if let Some(file) = self.files.module(path, importer.suffixes()) {
            return Some(Found::Module(file));
        }
        self.in_folder(importer, path).or_else(|| self.files.asset(path)).or_else(|| {
            self.configs.sources_of(path).iter().find_map(|source| self.files.find(source, importer.suffixes()))
        })
    }

    /// The entry point of the package in `folder`, or else its index file.
    fn in_folder(&self, importer: &Importer, folder: &str) -> Option<Found> {
        self.in_package(importer, folder, "")
            .or_else(|| self.files.index(folder, importer.suffixes()).map(Found::Module))
    }

    fn relative(&self, importer: &Importer, specifier: &str) -> Option<Found> {
        let path = paths::join(paths::parent(importer.path), specifier)?;
        if matches!(paths::file_name(specifier), "" | "." | "..") {
            return self.in_folder(importer, &path);
        }
        if let Some(found) = self.at(importer, &path) {
            return Some(found);
        }
        let mut in_other_roots = importer.configs.iter().flat_map(|config| config.in_other_roots(&path));
        if let Some(found) = in_other_roots.find_map(|other| self.at(importer, &other)) {
            return Some(found);
        }
        if frameworks::is_generated_types(specifier) { Some(Found::Dependency) } else { None }
    }

    fn by_name(&self, importer: &Importer, specifier: &str) -> Option<Found> {
        // What is configured nearest to the file wins.
        for folder in paths::folders_above(importer.path) {
            if folder == importer.config_folder
                && let Some(found) = self.by_paths_option(importer, specifier)
            {
                return Some(found);
            }
            if let Some(found) = self.by_alias(importer, folder, specifier, Precedence::First) {
                return Some(found);
            }
        }
        if specifier.starts_with('/') {
            return self.under_server_root(importer, paths::parent(importer.path), specifier);
        }
        if let Some(found) = standard::by_scheme(specifier) {
            return Some(found);
        }
        self.by_imports_field(importer, specifier)
            .or_else(|| self.under_roots(importer, specifier))
            .or_else(|| self.by_package_name(importer, specifier))
            .or_else(|| self.by_last_resort(importer, specifier))
    }

    /// Applies the `paths` of the first config that has a pattern for `specifier`, other than one for everything.
    fn by_paths_option(&self, importer: &Importer, specifier: &str) -> Option<Found> {
        let mapped = importer.configs.iter().find_map(|config| config.mapped_paths(specifier))?;
        mapped.iter().find_map(|path| self.at(importer, path))
    }

    fn by_alias(&self, importer: &Importer, folder: &str, specifier: &str, precedence: Precedence) -> Option<Found> {
        let mut aliases = self.aliases.of(folder).iter().filter(|alias| alias.precedence == precedence);
        aliases.find_map(|alias| match alias.apply(specifier)? {
            Replacement::Path(path) => self.at(importer, &path),
            Replacement::FromServerRoot(path) => self.under_server_root(importer, &alias.base, &path),
            Replacement::Name(name) => standard::by_scheme(&name)
                .or_else(|| self.by_package_name(importer, &name))
                .or_else(|| self.at(importer, &paths::join(&alias.base, &name)?)),
        })
    }

    fn by_any_alias(&self, importer: &Importer, specifier: &str, precedence: Precedence) -> Option<Found> {
        paths::folders_above(importer.path).find_map(|folder| self.by_alias(importer, folder, specifier, precedence))
    }

    /// A test runner also maps style sheets and images to a stub, which is not what the import means.
    fn by_last_resort(&self, importer: &Importer, specifier: &str) -> Option<Found> {
        let found = self.by_any_alias(importer, specifier, Precedence::Last)?;
        let Found::Module(file) = found else { return Some(found) };
        let is_stand_in = |path: &str| ["mock", "stub"].iter().any(|word| path.to_lowercase().contains(word));
        if is_stand_in(self.units[file.index()].path) && !is_stand_in(specifier) { None } else { Some(found) }
    }

    /// Finds `/src/main.js`. The folder that is served is `folder` or one above it, inside the same package.
    fn under_server_root(&self, importer: &Importer, folder: &str, path: &str) -> Option<Found> {
        for root in patterns::folder_and_above(folder) {
            let served = [paths::join(root, path)?, paths::join(root, &format!("public{path}"))?];
            if let Some(found) = served.iter().find_map(|path| self.at(importer, path)) {
                return Some(found);
            }
            if self.packages.manifest(root).is_some() {
                break;
            }
        }
        None
    }

    /// Looks in the folders that any name may lie in, such as a config's `baseUrl`.
    fn under_roots(&self, importer: &Importer, specifier: &str) -> Option<Found> {
        let mut candidates = importer.configs.iter().flat_map(|config| config.under_roots(specifier));
        let found = candidates
            .find_map(|path| self.at(importer, &path))
            .or_else(|| self.by_any_alias(importer, specifier, Precedence::AsRoot))?;
        // With `src` as a root, `redux/cart` is the project's own, but `redux` is still the dependency.
        let is_dependency = self.packages.is_declared(importer.path, specifier);
        let is_importer = matches!(found, Found::Module(file) if self.units[file.index()].path == importer.path);
        if is_dependency || is_importer { None } else { Some(found) }
    }

    /// Resolves a specifier that starts with the name of a package or of a built-in module.
    pub fn by_package_name(&self, importer: &Importer, specifier: &str) -> Option<Found> {
        let PackagePath { name, subpath } = PackagePath::of(specifier);
        let package = match self.packages.declared(importer.path, name) {
            Some(package) => package,
            None if standard::is_built_in(name, subpath) => return Some(Found::Standard),
            None => self.packages.undeclared(importer.path, name),
        };
        match package {
            Package::InTree(folder) if self.packages.manifest(&folder).is_none() => {
                self.at(importer, &paths::join(&folder, subpath)?)
            }
            Package::InTree(folder) => self.in_package(importer, &folder, subpath),
            Package::Outside => Some(Found::Dependency),
            Package::Unknown => None,
        }
    }
}

/// Whether a query such as `?v=2` only keeps a browser from using an old copy of the module.
fn is_cache_breaker(specifier: &str) -> bool {
    specifier.split_once('?').is_some_and(|(_, query)| query.starts_with("v=") || query.starts_with("version="))
}
