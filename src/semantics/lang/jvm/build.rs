//! Joins the Maven, Gradle and sbt files of a repository into its modules, with what each depends on.
//!
//! Invariant: a module is a folder. An artifact that a module of the repository builds is a dependency on that
//! module, and never one on a registry.

use rustc_hash::FxHashMap;

use super::gradle::{self, Script, is_build_script};
use super::maven::{self, Pom};
use super::sbt;
use crate::base::paths;

/// The name of a library in a registry.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Artifact {
    pub group: String,
    pub name: String,
}

impl Artifact {
    /// Reads `group:name`, with any version after it.
    pub fn from_coordinates(text: &str) -> Option<Self> {
        let is_name = |part: &&str| {
            part.starts_with(char::is_alphabetic)
                && part.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '.' | '-' | '_'))
        };
        let mut parts = text.split(':');
        let group = parts.next().filter(is_name)?;
        let name = parts.next().filter(is_name)?;
        Some(Self { group: group.to_owned(), name: name.to_owned() })
    }
}

#[derive(Default)]
pub struct Module {
    /// The positions of the modules that it depends on directly.
    pub needs: Vec<usize>,
    /// The libraries that it takes from a registry.
    pub libraries: Vec<Artifact>,
}

#[derive(Default)]
pub struct Build {
    pub modules: Vec<Module>,
    by_folder: FxHashMap<String, usize>,
    /// Every library and plugin that any file names.
    pub artifacts: Vec<Artifact>,
}

/// A project file that has been read.
struct Placed<'a, T> {
    path: &'a str,
    content: T,
}

/// For the folder of each Gradle build, its modules by the keys of their paths.
type Projects<'a> = FxHashMap<&'a str, FxHashMap<String, usize>>;

impl Build {
    /// A file that does not parse is left out here. The build lists it with its cause.
    pub fn read(project_files: &[(&str, &str)]) -> Self {
        let mut build = Self::default();
        let mut poms = Vec::new();
        let mut scripts = Vec::new();
        let mut by_alias = FxHashMap::default();
        for &(path, text) in project_files {
            let name = paths::file_name(path);
            if name == maven::FILE_NAME {
                poms.extend(maven::read(text).map(|content| Placed { path, content }));
            } else if sbt::is_build_file(name) {
                build.artifacts.extend(sbt::libraries(text));
            } else if gradle::is_script(name) {
                scripts.push(Placed { path, content: gradle::read_script(name, text) });
            } else if gradle::is_catalog(name)
                && let Ok(catalog) = gradle::read_catalog(text)
            {
                build.add_plugins(&catalog.plugins);
                for library in catalog.libraries {
                    by_alias.insert(library.key, library.artifact.clone());
                    build.artifacts.push(library.artifact);
                }
            }
        }
        build.add_poms(&poms);
        build.add_scripts(&scripts, &by_alias);
        build
    }

    /// The module in the nearest folder above a file.
    pub fn module_of(&self, path: &str) -> Option<usize> {
        paths::folders_above(path).find_map(|folder| self.by_folder.get(folder).copied())
    }

    /// The module in `folder`, which is added if it is new.
    fn module_in(&mut self, folder: &str) -> usize {
        let module = *self.by_folder.entry(folder.to_owned()).or_insert(self.modules.len());
        if module == self.modules.len() {
            self.modules.push(Module::default());
        }
        module
    }

    fn add_plugins(&mut self, ids: &[String]) {
        self.artifacts.extend(ids.iter().map(|id| Artifact { group: id.clone(), name: String::new() }));
    }

    fn add_poms(&mut self, poms: &[Placed<Pom>]) {
        let mut by_artifact = FxHashMap::default();
        let mut by_name = FxHashMap::default();
        for Placed { path, content: pom } in poms {
            let module = self.module_in(paths::parent(path));
            by_artifact.entry(&pom.own).or_insert(module);
            by_name.entry(pom.own.name.as_str()).or_insert(module);
        }
        let own_module = |artifact: &Artifact| {
            // A group that is a property of another file is most likely the repository's own.
            let found = if artifact.group.contains('$') {
                by_name.get(artifact.name.as_str())
            } else {
                by_artifact.get(artifact)
            };
            found.copied()
        };
        for Placed { path, content: pom } in poms {
            let module = self.module_in(paths::parent(path));
            // A module has the dependencies of its parent too.
            for artifact in pom.dependencies.iter().chain([&pom.parent]) {
                self.modules[module].needs.extend(own_module(artifact));
            }
            for artifact in pom.dependencies.iter().filter(|artifact| own_module(artifact).is_none()) {
                self.modules[module].libraries.push(artifact.clone());
                self.artifacts.push(artifact.clone());
            }
            self.artifacts.extend(pom.managed.iter().filter(|artifact| own_module(artifact).is_none()).cloned());
        }
    }

    fn add_scripts(&mut self, scripts: &[Placed<Script>], by_alias: &FxHashMap<String, Artifact>) {
        let projects = self.find_projects(scripts);
        for Placed { path, content: script } in scripts {
            self.add_plugins(&script.plugins);
            self.artifacts.extend_from_slice(&script.artifacts);
            // The scripts themselves are written against Gradle's own library.
            self.artifacts.push(Artifact { group: "org.gradle".to_owned(), name: String::new() });
            if !is_build_script(path) {
                continue;
            }
            let own = self.module_in(paths::parent(path));
            let libraries = &mut self.modules[own].libraries;
            libraries.extend_from_slice(&script.artifacts);
            libraries.extend(script.aliases.iter().filter_map(|alias| by_alias.get(alias)).cloned());

            let Some(by_key) = paths::folders_above(path).find_map(|folder| projects.get(folder)) else { continue };
            for need in &script.needs {
                let user = need.user.as_ref().map_or(Some(&own), |user| by_key.get(&gradle::key(user)));
                if let Some(&user) = user {
                    self.modules[user].needs.extend(by_key.get(&gradle::key(&need.project)));
                }
            }
        }
    }

    /// Adds the modules that settings include or that have a script, and says by which paths they are known.
    fn find_projects<'a>(&mut self, scripts: &[Placed<'a, Script>]) -> Projects<'a> {
        let mut projects = Projects::default();
        projects.entry("").or_default();
        for settings in scripts.iter().filter(|script| paths::file_name(script.path).starts_with("settings.")) {
            let root = paths::parent(settings.path);
            let included = settings.content.included.iter().map(|project| (project, project.replace(':', "/")));
            let moved = settings.content.moved.iter().map(|moved| (&moved.project, moved.folder.clone()));
            let by_key = projects.entry(root).or_default();
            for (project, relative) in included.chain(moved) {
                if let Some(folder) = paths::join(root, &relative) {
                    by_key.insert(gradle::key(project), self.module_in(&folder));
                }
            }
        }
        // Settings may compute what they include, so any folder with a script counts.
        for script in scripts.iter().filter(|script| is_build_script(script.path)) {
            let folder = paths::parent(script.path);
            let module = self.module_in(folder);
            let root = paths::folders_above(script.path).find(|above| projects.contains_key(above)).unwrap_or("");
            projects.entry(root).or_default().entry(gradle::key(&folder[root.len()..])).or_insert(module);
        }
        projects
    }
}
