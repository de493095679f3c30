//! Works out which packages and modules could be imported from anywhere, if the tree's projects were installed.
//!
//! Invariant: the places that hold one module are sorted by path, so the choice among them never depends on a hash map.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::module_files::ModuleFiles;
use super::projects::Projects;
use crate::base::paths;
use crate::semantics::link::Target;

/// What stands beside a project's manifest without being installed, unless it is a package.
const NOT_INSTALLED: &str = "benchmarks bin build ci conftest dist doc docs example examples lib manage noxfile \
    scripts setup src tasks test tests tools";

/// A place in the tree that is imported under a name of its own.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: String,
    /// What it is imported as, with slashes for dots.
    module: String,
    /// The distribution that it is a part of.
    pub distribution: Option<String>,
    pub is_test: bool,
    /// Whether a manifest has it imported under another name than its own.
    pub is_renamed: bool,
}

impl Place {
    fn new(path: &str, module: &str, distribution: Option<String>) -> Self {
        Self {
            path: path.to_owned(),
            module: module.to_owned(),
            distribution,
            is_test: paths::is_test(path),
            is_renamed: paths::file_name(path) != module,
        }
    }
}

/// What one place has under the name of a module.
pub struct Offer {
    pub place: Arc<Place>,
    pub target: Target,
}

#[derive(Default)]
pub struct Installed {
    /// Hundreds of projects can share a namespace package, so an import must not ask each of them.
    offers_by_module: FxHashMap<String, Vec<Offer>>,
    /// The places at each path, in the order in which they were found.
    places_by_path: FxHashMap<String, Vec<Arc<Place>>>,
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
                installed.add(Place::new(path, name, distribution));
            }
        }
        for project in projects.by_folder.values() {
            for placement in &project.placements {
                installed.add(Place::new(&placement.folder, &placement.package, project.name.clone()));
            }
        }
        // A manifest can make a package of the tree's root.
        for path in files.all().chain([""]) {
            installed.add_offers(files, path);
        }
        for offers in installed.offers_by_module.values_mut() {
            offers.sort_by(|a, b| a.place.cmp(&b.place));
        }
        installed
    }

    fn add(&mut self, place: Place) {
        self.places_by_path.entry(place.path.clone()).or_default().push(Arc::new(place));
    }

    /// Lists the module or folder at `path` under the name that each place around it gives it.
    fn add_offers(&mut self, files: &ModuleFiles, path: &str) {
        for holder in [path].into_iter().chain(paths::folders_above(path)) {
            let Some(places) = self.places_by_path.get(holder) else { continue };
            for place in places.iter().filter(|place| !place.module.is_empty()) {
                if let Some(module) = paths::join(&place.module, &path[holder.len()..])
                    && let Some(target) = files.module_in(path, "")
                {
                    self.offers_by_module.entry(module).or_default().push(Offer { place: Arc::clone(place), target });
                }
            }
        }
    }

    pub fn offers(&self, module: &str) -> &[Offer] {
        self.offers_by_module.get(module).map_or(&[], Vec::as_slice)
    }

    /// What the folder at `path` is imported as, by the nearest place that holds it.
    pub fn module_of(&self, path: &str) -> Option<String> {
        let mut holders = [path].into_iter().chain(paths::folders_above(path));
        holders.find_map(|holder| paths::join(&self.places_by_path.get(holder)?.last()?.module, &path[holder.len()..]))
    }
}

/// Gives `a` for `a/b/c` and for `a.b.c`.
pub fn top_name(module: &str) -> &str {
    module.split(['/', '.']).next().unwrap_or(module)
}
