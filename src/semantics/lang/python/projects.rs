//! Joins the manifests of a tree into projects, and tells the tree's own distributions from those of a registry.
//!
//! Invariant: a project that is only a test's fixture or a vendored copy never stands in for the distribution of its
//! name, unless a manifest says that this distribution comes from a folder.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::distributions::Provided;
use super::manifests::{self, Placement};
use crate::base::paths;

/// What the manifests of one folder say. Its paths are relative to the tree's root.
#[derive(Default)]
pub struct Project {
    /// The name of its distribution, if other projects of the tree can depend on that.
    pub name: Option<String>,
    /// The path of the manifest that builds it, if one does.
    pub manifest: Option<String>,
    pub version: Option<String>,
    pub is_private: bool,
    pub roots: Vec<String>,
    pub placements: Vec<Placement>,
    dependencies: FxHashSet<String>,
    from_registry: Provided,
}

impl Project {
    pub fn has_dependencies(&self) -> bool {
        !self.dependencies.is_empty()
    }

    pub fn depends_on(&self, distribution: Option<&str>) -> bool {
        distribution.is_some_and(|name| self.dependencies.contains(name))
    }
}

#[derive(Default)]
pub struct Projects<'a> {
    pub by_folder: BTreeMap<&'a str, Project>,
    /// What all projects together take from a registry.
    pub from_registry: Provided,
}

impl<'a> Projects<'a> {
    pub fn new(project_files: &[(&'a str, &'a str)]) -> Self {
        let mut projects = Self::default();
        let mut local = FxHashSet::default();
        for &(path, text) in project_files {
            let Some(manifest) = manifests::read(path, text) else { continue };
            // Many a `setup.py` is a module like any other, which says nothing about a project.
            if path.ends_with(".py") && !text.contains("setuptools") && !text.contains("distutils") {
                continue;
            }
            let folder = manifests::project_folder(path);
            let project = projects.by_folder.entry(folder).or_default();
            // A `setup.py` can compute its name.
            if project.name.is_none() && (manifest.name.is_some() || manifest.is_private || path.ends_with(".py")) {
                project.manifest = Some(path.to_owned());
            }
            project.version = project.version.take().or(manifest.version);
            project.is_private |= manifest.is_private;
            project.name = project.name.take().or(manifest.name);
            project.roots.extend(manifest.roots.iter().filter_map(|root| paths::join(folder, root)));
            for placement in manifest.placements {
                if let Some(folder) = paths::join(folder, &placement.folder) {
                    project.placements.push(Placement { folder, ..placement });
                }
            }
            project.dependencies.extend(manifest.dependencies);
            local.extend(manifest.local);
        }
        projects.sort_dependencies(&local);
        projects
    }

    /// Finds the dependencies that no project of the tree builds.
    fn sort_dependencies(&mut self, local: &FxHashSet<String>) {
        let mut ours = FxHashSet::default();
        for (folder, project) in &mut self.by_folder {
            if let Some(name) = &project.name {
                // A project asks for itself in order to get its own extras.
                project.dependencies.remove(name);
            }
            project.name.take_if(|name| is_sample(folder) && !local.contains(name.as_str()));
            ours.extend(project.name.clone());
        }
        for project in self.by_folder.values_mut() {
            for dependency in project.dependencies.difference(&ours) {
                project.from_registry.add(dependency);
                self.from_registry.add(dependency);
            }
        }
    }

    /// The projects that hold `path`, innermost first.
    fn above(&self, path: &str) -> impl Iterator<Item = &Project> {
        paths::folders_above(path).filter_map(|folder| self.by_folder.get(folder))
    }

    /// Whether a project that holds the file `from` takes `module` from a registry.
    pub fn is_from_registry(&self, from: &str, module: &str) -> bool {
        self.above(from).any(|project| project.from_registry.surely_has(module))
    }

    /// The innermost project that holds the file `from`.
    pub fn innermost(&self, from: &str) -> Option<&Project> {
        self.above(from).next()
    }
}

fn is_sample(folder: &str) -> bool {
    paths::is_secondary(&format!("{folder}/")) || folder.split('/').any(|name| name.ends_with("fixtures"))
}
