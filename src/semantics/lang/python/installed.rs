//! Works out which packages and modules could be imported from anywhere, if the tree's projects were installed.
//!
//! Invariant: the places of one name are sorted by path, so the choice among them never depends on a hash map.

use rustc_hash::FxHashMap;

use super::module_files::ModuleFiles;
use super::projects::Projects;
use crate::base::paths;

/// What stands beside a project's manifest without being installed, unless it is a package.
const NOT_INSTALLED: &str = "benchmarks bin build ci conftest dist doc docs example examples lib manage noxfile \
    scripts setup src tasks test tests tools";

/// A place in the tree that is imported under a name of its own.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: String,
    /// What it is imported as, with slashes for dots.
    pub module: String,
    /// The distribution that it is a part of.
    pub distribution: Option<String>,
}

impl Place {
    /// The rest of `module` after this place's name, if the module is this place or lies inside it.
    pub fn rest_of<'m>(&self, module: &'m str) -> Option<&'m str> {
        let rest = module.strip_prefix(&self.module)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}

#[derive(Default)]
pub struct Installed {
    /// The places under the first name of their modules.
    by_top_name: FxHashMap<String, Vec<Place>>,
    /// What each of those paths is imported as.
    modules_by_path: FxHashMap<String, String>,
}

impl Installed {
    pub fn new(files: &ModuleFiles, projects: &Projects) -> Self {
        let mut installed = Self::default();
        // Each root has the name of the distribution that it belongs to, if there is one.
        let mut roots: FxHashMap<&str, Option<&str>> = FxHashMap::default();
        for project in projects.by_folder.values() {
            for root in &project.roots {
                roots.entry(root).or_insert(project.name.as_deref());
            }
        }
        let distribution_of = |path: &str| {
            let nearest = paths::folders_above(path).find_map(|folder| projects.by_folder.get(folder));
            nearest?.name.clone()
        };

        for path in files.all() {
            let folder = paths::parent(path);
            let name = paths::file_name(path);
            let is_source = files.packages.contains(path) || paths::file_name(folder) == "src";
            let is_beside_manifest = projects.by_folder.get(folder).is_some_and(|project| project.name.is_some())
                && !files.packages.contains(folder)
                && !NOT_INSTALLED.split(' ').any(|other| other == name);
            if roots.contains_key(folder) || is_beside_manifest || (is_source && !files.is_inside_package(path)) {
                let declared = roots.get(folder).copied().flatten().map(str::to_owned);
                let distribution = distribution_of(path).or(declared);
                installed.add(Place { path: path.to_owned(), module: name.to_owned(), distribution });
            }
        }
        for project in projects.by_folder.values() {
            for placement in &project.placements {
                let distribution = project.name.clone();
                installed.add(Place {
                    path: placement.folder.clone(),
                    module: placement.package.clone(),
                    distribution,
                });
            }
        }
        for places in installed.by_top_name.values_mut() {
            places.sort();
        }
        installed
    }

    fn add(&mut self, place: Place) {
        self.modules_by_path.insert(place.path.clone(), place.module.clone());
        self.by_top_name.entry(top_name(&place.module).to_owned()).or_default().push(place);
    }

    pub fn places(&self, top_name: &str) -> &[Place] {
        self.by_top_name.get(top_name).map_or(&[], Vec::as_slice)
    }

    /// What the folder at `path` is imported as, by the nearest place that holds it.
    pub fn module_of(&self, path: &str) -> Option<String> {
        let mut holders = [path].into_iter().chain(paths::folders_above(path));
        holders.find_map(|holder| paths::join(self.modules_by_path.get(holder)?, &path[holder.len()..]))
    }
}

/// Gives `a` for `a/b/c` and for `a.b.c`.
pub fn top_name(module: &str) -> &str {
    module.split(['/', '.']).next().unwrap_or(module)
}
