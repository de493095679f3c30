//! Reads Composer's files, to tell whether a name that the repository lacks is PHP's own or a dependency's.
//!
//! Invariant: a lock file says exactly which namespaces its packages have. Only without one are they guessed from the
//! names of the required packages. A namespace that the project itself autoloads is never a dependency's.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::builtins::is_built_in;
use super::{dotted, published};
use crate::base::kinds::Provenance;
use crate::base::paths;
use crate::semantics::lang::packages::Packages;
use crate::semantics::link::{FileId, Layout, Modules, Publication, Target, Unit};

/// The first names of the namespaces that well-known vendors bring besides their own.
const BROUGHT_ALONG: [(&str, &str); 4] = [
    ("laravel", "illuminate symfony carbon monolog psr"),
    ("illuminate", "symfony carbon psr"),
    ("symfony", "psr"),
    ("guzzlehttp", "psr"),
];

/// A JSON object of which only the keys matter. PHP writes an empty one as a list.
#[derive(Deserialize)]
#[serde(untagged)]
enum Keys {
    Object(BTreeMap<String, IgnoredAny>),
    Other(IgnoredAny),
}

/// A `composer.json`, a `composer.lock`, or one package in the latter.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Package {
    name: String,
    require: Option<Keys>,
    require_dev: Option<Keys>,
    autoload: Autoload,
    autoload_dev: Autoload,
    packages: Option<Vec<Package>>,
    packages_dev: Option<Vec<Package>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Autoload {
    #[serde(rename = "psr-4")]
    psr_4: Option<Keys>,
    #[serde(rename = "psr-0")]
    psr_0: Option<Keys>,
}

fn keys(object: Option<&Keys>) -> impl Iterator<Item = &String> {
    let map = match object {
        Some(Keys::Object(map)) => Some(map),
        _ => None,
    };
    map.into_iter().flat_map(BTreeMap::keys)
}

impl Autoload {
    /// The dotted namespaces that are autoloaded.
    fn namespaces(&self) -> impl Iterator<Item = String> {
        let prefixes = keys(self.psr_4.as_ref()).chain(keys(self.psr_0.as_ref()));
        prefixes.map(|prefix| dotted(prefix.trim_matches('\\'))).filter(|namespace| !namespace.is_empty())
    }
}

pub fn is_project_file(name: &str) -> bool {
    matches!(name, "composer.json" | "composer.lock")
}

/// Says why one of Composer's files does not parse.
pub fn check(_file_name: &str, text: &str) -> Result<(), String> {
    parse(text).map(drop)
}

fn parse(text: &str) -> Result<Package, String> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())
}

/// What the Composer files in one folder say.
#[derive(Default)]
struct Project {
    /// Whose each autoloaded namespace is. The project's own are unresolved, since only missing names are asked about.
    namespaces: FxHashMap<String, Provenance>,
    /// The first names, in lower case, that the namespaces of the other packages are likely to have.
    likely_roots: FxHashSet<String>,
}

impl Project {
    fn add_manifest(&mut self, manifest: &Package, is_locked: bool) {
        for namespace in manifest.autoload.namespaces().chain(manifest.autoload_dev.namespaces()) {
            self.namespaces.insert(namespace, Provenance::Unresolved);
        }
        if !is_locked {
            for name in keys(manifest.require.as_ref()).chain(keys(manifest.require_dev.as_ref())) {
                self.guess_roots(name);
            }
        }
        for package in manifest.packages.iter().chain(&manifest.packages_dev).flatten() {
            let mut namespaces = package.autoload.namespaces().peekable();
            // A package that lists its classes by folder names no namespace.
            if namespaces.peek().is_none() {
                self.guess_roots(&package.name);
            }
            for namespace in namespaces {
                self.namespaces.entry(namespace).or_insert(Provenance::Dependency);
            }
        }
    }

    /// The namespace of `nesbot/carbon` starts with either of its two names.
    fn guess_roots(&mut self, package: &str) {
        let Some((vendor, name)) = package.split_once('/') else { return };
        let brought =
            BROUGHT_ALONG.iter().filter(|(known, _)| *known == vendor).flat_map(|(_, roots)| roots.split(' '));
        for root in [vendor, name].into_iter().chain(name.split('-')).chain(brought) {
            self.likely_roots.insert(root.replace(['-', '_'], "").to_lowercase());
        }
    }

    fn provenance(&self, path: &str) -> Option<Provenance> {
        let mut namespaces = std::iter::successors(Some(path), |inner| Some(inner.rsplit_once('.')?.0));
        if let Some(provenance) = namespaces.find_map(|namespace| self.namespaces.get(namespace)) {
            return Some(*provenance);
        }
        // Old packages have no namespaces, and start their names as in `Twig_Environment`.
        let root = path.split(['.', '_']).next().unwrap_or(path);
        let is_declared =
            self.likely_roots.contains(&root.to_lowercase()) || self.namespaces.contains_key(&format!("{root}_"));
        if is_declared { Some(Provenance::Dependency) } else { None }
    }
}

struct Namespaces<'a> {
    packages: Packages<'a>,
    units: &'a [Unit<'a>],
    project_files: Vec<(&'a str, &'a str)>,
    sources: Vec<(&'a str, FileId)>,
    /// The projects by their folders.
    projects: FxHashMap<&'a str, Project>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let parsed: Vec<(&str, Package)> =
        layout.project_files.iter().filter_map(|&(path, text)| Some((path, parse(text).ok()?))).collect();
    let locks = parsed.iter().filter(|(path, _)| path.ends_with(".lock"));
    let locked_folders: FxHashSet<&str> = locks.map(|(path, _)| paths::parent(path)).collect();
    let mut projects: FxHashMap<&str, Project> = FxHashMap::default();
    for (path, manifest) in &parsed {
        let folder = paths::parent(path);
        projects.entry(folder).or_default().add_manifest(manifest, locked_folders.contains(folder));
    }
    Box::new(Namespaces {
        packages: Packages::new(layout),
        units: layout.units,
        project_files: layout.project_files.clone(),
        sources: layout.paths().collect(),
        projects,
    })
}

impl Modules for Namespaces<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        self.packages.import(from, specifier)
    }

    fn provenance(&self, from: FileId, module: &str) -> Provenance {
        if is_built_in(module) {
            return Provenance::Standard;
        }
        let mut projects =
            paths::folders_above(self.units[from.index()].path).filter_map(|folder| self.projects.get(folder));
        projects.find_map(|project| project.provenance(module)).unwrap_or(Provenance::Unresolved)
    }

    fn publication(&self) -> Publication {
        published::find(&self.project_files, &self.sources)
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        self.packages.submodule(parent, name)
    }

    fn package(&self, file: FileId) -> Option<&str> {
        self.packages.package(file)
    }
}
