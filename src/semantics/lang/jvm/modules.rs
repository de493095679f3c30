//! Resolves the imports of Java and Kotlin: packages as their files declare them, weighed by the modules of the build.
//!
//! Invariant: a module that the build does not connect to the user is only further away, and not out of sight, since a
//! plugin can add dependencies that no script spells out. It is passed over only for a declared library.

use std::collections::VecDeque;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Build;
use super::provenance::{self, Declared};
use super::published::{self, Source};
use crate::base::kinds::Provenance;
use crate::semantics::lang::packages::Packages;
use crate::semantics::link::{FileId, Layout, Modules, Publication, Target};

const OWN_MODULE: u8 = u8::MAX;
const UNRELATED: u8 = 0;

struct JvmModules<'a> {
    packages: Packages<'a>,
    project_files: Vec<(&'a str, &'a str)>,
    sources: Vec<(&'a str, FileId)>,
    /// The packages that have files, unlike those that only hold other packages.
    with_files: FxHashSet<String>,
    build: Build,
    declared: Declared,
    module_of: FxHashMap<FileId, usize>,
    /// For each module, how close each module is that it depends on. It is filled on first use.
    reached: Vec<OnceLock<FxHashMap<usize, u8>>>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let packages = Packages::new(layout);
    let build = Build::read(&layout.project_files);
    let with_files = layout.files.iter().filter_map(|&file| packages.package(file)).map(str::to_owned).collect();
    let module_of = layout.paths().filter_map(|(path, file)| Some((file, build.module_of(path)?))).collect();
    let reached = build.modules.iter().map(|_| OnceLock::new()).collect();
    let declared = Declared::new(&build.artifacts);
    Box::new(JvmModules {
        packages,
        project_files: layout.project_files.clone(),
        sources: layout.paths().collect(),
        with_files,
        build,
        declared,
        module_of,
        reached,
    })
}

impl JvmModules<'_> {
    /// Each step along dependencies makes a module less close.
    fn reach_from(&self, start: usize) -> FxHashMap<usize, u8> {
        let mut reached = FxHashMap::from_iter([(start, OWN_MODULE)]);
        let mut pending = VecDeque::from([start]);
        while let Some(module) = pending.pop_front() {
            let closeness = (reached[&module] - 1).max(UNRELATED + 1);
            for &needed in &self.build.modules[module].needs {
                reached.entry(needed).or_insert_with(|| {
                    pending.push_back(needed);
                    closeness
                });
            }
        }
        reached
    }

    /// Whether the module of `user` takes `package`, which is another publisher's, from a registry.
    fn takes_from_registry(&self, module: usize, user: FileId, package: &str) -> bool {
        let own = self.package(user).unwrap_or("");
        let mut libraries = self.build.modules[module].libraries.iter();
        libraries.any(|library| provenance::is_package_of(package, library))
            && provenance::publisher(own) != provenance::publisher(package)
    }
}

impl Modules for JvmModules<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        self.packages.import(from, specifier)
    }

    fn provenance(&self, from: FileId, module: &str) -> Provenance {
        if provenance::is_standard(module) {
            return Provenance::Standard;
        }
        let has_library = self.module_of.get(&from).is_some_and(|&own| self.takes_from_registry(own, from, module));
        if has_library {
            return Provenance::Dependency;
        }
        for package in provenance::prefixes(module) {
            if self.declared.has_group(package) {
                return Provenance::Dependency;
            }
            // What a package of the repository lacks is generated or gone, as `R` and `BuildConfig` are on Android.
            if self.with_files.contains(package) {
                return Provenance::Unresolved;
            }
        }
        if self.declared.suggests(module) { Provenance::Dependency } else { Provenance::Unresolved }
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        self.packages.submodule(parent, name)
    }

    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        self.packages.root(from, name)
    }

    fn package(&self, file: FileId) -> Option<&str> {
        self.packages.package(file)
    }

    fn publication(&self) -> Publication {
        let source = |&(path, file)| Source { file, path, package: self.package(file).unwrap_or_default() };
        published::find(&self.project_files, self.sources.iter().map(source))
    }

    fn closeness(&self, user: FileId, definer: FileId) -> Option<u8> {
        let Some(&module) = self.module_of.get(&user) else { return Some(UNRELATED) };
        let reached = self.reached[module].get_or_init(|| self.reach_from(module));
        if let Some(&closeness) = self.module_of.get(&definer).and_then(|other| reached.get(other)) {
            return Some(closeness);
        }
        let package = self.package(definer).unwrap_or("");
        if self.takes_from_registry(module, user, package) { None } else { Some(UNRELATED) }
    }
}
