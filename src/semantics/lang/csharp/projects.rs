//! Works out which project each C# file is in, what that project imports into all its files, and what it refers to.
//!
//! Invariant: a project is cut off from another only if all of its references are understood. Code outside any
//! project can use everything, and everything can use it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::msbuild::{self, Element};
use super::provenance::{Outsiders, is_platform_name};
use super::published::Packaging;
use super::razor::scopes::{self, OfProject, Scope};
use crate::base::kinds::Provenance;
use crate::base::paths;
use crate::semantics::lang::packages::Packages;
use crate::semantics::link::{FileId, Layout, Modules, ProjectImport, Publication, Target, Unit};

/// What `ImplicitUsings` imports with any SDK, and then with each of the others.
const IMPLICIT_USINGS: [(&str, &str); 4] = [
    (
        "",
        "System System.Collections.Generic System.IO System.Linq System.Net.Http \
        System.Threading System.Threading.Tasks",
    ),
    (
        "Microsoft.NET.Sdk.Web",
        "System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting \
        Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing",
    ),
    ("Microsoft.NET.Sdk.Web", HOSTING_USINGS),
    ("Microsoft.NET.Sdk.Worker", HOSTING_USINGS),
];
const HOSTING_USINGS: &str = "Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection \
    Microsoft.Extensions.Hosting Microsoft.Extensions.Logging";

/// A project imports no more files than this, which bounds the recursion.
const MAX_IMPORTED_FILES: usize = 64;

/// The elements of each project file that parses, by its path.
type Documents<'a> = BTreeMap<&'a str, Vec<Element>>;

/// What the project files in one folder say.
#[derive(Default)]
struct Project<'a> {
    folder: &'a str,
    /// The path of its project file, or of the first of several.
    path: &'a str,
    packaging: Packaging,
    /// What `RootNamespace` says, if anything.
    root_namespace: String,
    imports: Vec<ProjectImport>,
    has_implicit_usings: bool,
    outsiders: Outsiders,
    /// The folders of the projects that it refers to. Once all projects are read, it has theirs too.
    references: BTreeSet<String>,
    /// How the paths start of the files that it compiles from other folders.
    linked_paths: Vec<String>,
    has_unknown_reference: bool,
}

struct Projects<'a> {
    packages: Packages<'a>,
    units: &'a [Unit<'a>],
    files: Vec<FileId>,
    projects: Vec<Project<'a>>,
    /// The position in `projects` of the project of each file that has one.
    project_of: FxHashMap<FileId, usize>,
    razor_scopes: FxHashMap<FileId, Scope>,
    /// What any project depends on, which is the best guess for a file that has none.
    all_outsiders: Outsiders,
    /// Whether the repository builds libraries of .NET, and so owns their namespaces.
    is_platform_itself: bool,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let documents: Documents =
        layout.project_files.iter().filter_map(|&(path, text)| Some((path, msbuild::parse(text).ok()?))).collect();
    let project_paths = layout.project_files.iter().map(|&(path, _)| path).filter(|path| path.ends_with(".csproj"));
    let folders_by_name: FxHashMap<&str, &str> =
        project_paths.clone().map(|path| (stem(path), paths::parent(path))).collect();

    let mut by_folder: BTreeMap<&str, Project> = BTreeMap::new();
    for path in project_paths {
        let folder = paths::parent(path);
        let project = by_folder.entry(folder).or_insert_with(|| Project { folder, path, ..Project::default() });
        Loader {
            documents: &documents,
            folders_by_name: &folders_by_name,
            project,
            loaded: FxHashSet::default(),
            removed: FxHashSet::default(),
        }
        .load_project(path);
    }
    let positions: FxHashMap<&str, usize> = by_folder.keys().copied().zip(0..).collect();
    let mut projects: Vec<Project> = by_folder.into_values().collect();
    inherit_references(&mut projects, &positions);

    let nearest = |path| paths::folders_above(path).find_map(|folder| positions.get(folder).copied());
    let project_of: FxHashMap<FileId, usize> =
        layout.paths().filter_map(|(path, file)| Some((file, nearest(path)?))).collect();
    let razor_scopes = scopes::find(layout, |file| {
        let project = &projects[*project_of.get(&file)?];
        let root_namespace =
            if project.root_namespace.is_empty() { stem(project.path) } else { &project.root_namespace };
        Some(OfProject { folder: project.folder, root_namespace, imports: &project.imports })
    });
    let mut all_outsiders = Outsiders::default();
    for project in &projects {
        all_outsiders.add_all(&project.outsiders);
    }
    let is_platform_itself = folders_by_name.keys().any(|name| is_platform_name(name));
    Box::new(Projects {
        packages: Packages::new(layout),
        units: layout.units,
        files: layout.files.clone(),
        projects,
        project_of,
        razor_scopes,
        all_outsiders,
        is_platform_itself,
    })
}

fn stem(path: &str) -> &str {
    paths::without_extension(paths::file_name(path))
}

/// Gives each project the references and packages of those that it refers to, directly or not.
fn inherit_references(projects: &mut [Project], positions: &FxHashMap<&str, usize>) {
    for position in 0..projects.len() {
        let mut project = std::mem::take(&mut projects[position]);
        let mut pending: Vec<String> = project.references.iter().cloned().collect();
        while let Some(folder) = pending.pop() {
            let Some(&referred) = positions.get(folder.as_str()) else { continue };
            let other = &projects[referred];
            project.outsiders.add_all(&other.outsiders);
            project.has_unknown_reference |= other.has_unknown_reference;
            for further in &other.references {
                // An earlier project is complete, so its references bring nothing more.
                if project.references.insert(further.clone()) && referred > position {
                    pending.push(further.clone());
                }
            }
            let mut linked_paths = other.linked_paths.clone();
            linked_paths.retain(|path| !project.linked_paths.contains(path));
            project.linked_paths.append(&mut linked_paths);
        }
        projects[position] = project;
    }
}

/// Reads one project file, with the files that it imports.
struct Loader<'l, 'a> {
    documents: &'l Documents<'a>,
    /// The folder of each project, by the name of its file.
    folders_by_name: &'l FxHashMap<&'a str, &'a str>,
    project: &'l mut Project<'a>,
    loaded: FxHashSet<String>,
    /// What a `<Using Remove="…">` has named.
    removed: FxHashSet<String>,
}

impl Loader<'_, '_> {
    fn load_project(mut self, path: &str) {
        let folder = self.project.folder;
        let Some(elements) = self.documents.get(path) else {
            self.project.has_unknown_reference = true;
            return;
        };
        let sdk = elements[0].get("Sdk").unwrap_or("");
        let implicit = IMPLICIT_USINGS.iter().filter(|(only_with, _)| only_with.is_empty() || *only_with == sdk);
        let implicit: Vec<&str> = implicit.flat_map(|(_, names)| names.split_whitespace()).collect();
        self.load_nearest(folder, "Directory.Build.props");
        self.load_nearest(folder, "Directory.Packages.props");
        self.load(path);
        self.load_nearest(folder, "Directory.Build.targets");
        if let Some(old_style) = paths::join(folder, "packages.config") {
            self.load(&old_style);
        }
        if self.project.has_implicit_usings {
            let kept = implicit.into_iter().filter(|name| !self.removed.contains(*name));
            self.project.imports.extend(kept.map(|name| ProjectImport {
                path: name.to_owned(),
                alias: None,
                is_type: false,
            }));
        }
    }

    /// Loads the file of this name in `folder`, or else in the nearest folder above it.
    fn load_nearest(&mut self, folder: &str, name: &str) {
        let folders = std::iter::once(folder).chain(paths::folders_above(folder));
        let mut candidates = folders.filter_map(|folder| paths::join(folder, name));
        if let Some(path) = candidates.find(|path| self.documents.contains_key(path.as_str())) {
            self.load(&path);
        }
    }

    fn load(&mut self, path: &str) {
        let Some(elements) = self.documents.get(path) else { return };
        if self.loaded.len() < MAX_IMPORTED_FILES && self.loaded.insert(path.to_owned()) {
            for element in elements {
                self.apply(element, paths::parent(path));
            }
        }
    }

    /// Takes in one element of a file in the folder `here`.
    fn apply(&mut self, element: &Element, here: &str) {
        let project_folder = self.project.folder;
        self.project.packaging.add(element);
        match element.name.as_str() {
            "ImplicitUsings" => self.project.has_implicit_usings = is_on(&element.text),
            "RootNamespace" if !element.text.contains('$') => {
                self.project.root_namespace = element.text.trim().to_owned()
            }
            "Using" => self.using(element),
            "Import" => self.import(element.get("Project").unwrap_or(""), here),
            "ProjectReference" => element.list("Include").for_each(|path| self.refer_to_project(path)),
            "Compile" => {
                for written in element.list("Include") {
                    let fixed_part = written.split('*').next().unwrap_or(written);
                    match resolve(fixed_part, project_folder, here) {
                        Some(path) if path.starts_with(&format!("{project_folder}/")) => {}
                        Some(path) => self.project.linked_paths.push(path),
                        None => self.project.has_unknown_reference = true,
                    }
                }
            }
            "Reference" => {
                let assembly = element.get("Include").and_then(|name| name.split(',').next()).unwrap_or("");
                match self.folders_by_name.get(assembly) {
                    Some(&folder) => self.project.references.extend([folder.to_owned()]),
                    None => self.project.outsiders.add_assembly(assembly),
                }
            }
            _ => self.project.outsiders.add_element(element),
        }
    }

    fn using(&mut self, element: &Element) {
        let is_type = element.get("Static").is_some_and(is_on);
        for path in element.list("Include") {
            let alias = element.get("Alias").filter(|alias| !alias.is_empty()).map(str::to_owned);
            let path = path.trim_start_matches("global::").to_owned();
            self.project.imports.push(ProjectImport { path, alias, is_type });
        }
        for path in element.list("Remove") {
            self.project.imports.retain(|import| import.path != path);
            self.removed.insert(path.to_owned());
        }
    }

    fn import(&mut self, written: &str, here: &str) {
        // A nested `Directory.Build.props` reaches the one above it through a function of MSBuild.
        if written.contains("FileAbove") {
            let mut words = written.split(|letter: char| "'\"(),/\\ ".contains(letter));
            let name = words.find(|word| msbuild::is_project_file(word)).unwrap_or("Directory.Build.props");
            self.load_nearest(paths::parent(here), name);
        } else if let Some(path) = resolve(written, here, here) {
            self.load(&path);
        }
    }

    /// A path often starts with a property, so the name of the file tells which project it means.
    fn refer_to_project(&mut self, written: &str) {
        let path = written.replace('\\', "/");
        let exact = paths::join(self.project.folder, &path).filter(|path| self.documents.contains_key(path.as_str()));
        let folder = match &exact {
            Some(path) => Some(paths::parent(path)),
            None => self.folders_by_name.get(stem(&path)).copied(),
        };
        match folder {
            Some(folder) => self.project.references.extend([folder.to_owned()]),
            None => self.project.has_unknown_reference = true,
        }
    }
}

fn is_on(value: &str) -> bool {
    value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("enable")
}

/// The path that a file in the folder `here` means by `written`, which is relative to `base`. It is `None` if it
/// depends on another property than the file's own folder.
fn resolve(written: &str, base: &str, here: &str) -> Option<String> {
    let written = written.replace('\\', "/");
    match written.strip_prefix("$(MSBuildThisFileDirectory)") {
        Some(rest) if !rest.contains('$') => paths::join(here, rest),
        None if !written.contains(['$', '@', '%']) => paths::join(base, &written),
        _ => None,
    }
}

impl Projects<'_> {
    fn project_with(&self, file: FileId) -> Option<&Project<'_>> {
        Some(&self.projects[*self.project_of.get(&file)?])
    }
}

impl Modules for Projects<'_> {
    fn import(&self, from: FileId, specifier: &str) -> Target {
        self.packages.import(from, specifier)
    }

    fn provenance(&self, from: FileId, module: &str) -> Provenance {
        let outsiders = self.project_with(from).map_or(&self.all_outsiders, |project| &project.outsiders);
        let root = module.split('.').next().unwrap_or(module);
        outsiders.provenance(module, self.packages.root(from, root).is_some())
    }

    fn submodule(&self, parent: &Target, name: &str) -> Option<Target> {
        self.packages.submodule(parent, name)
    }

    fn root(&self, from: FileId, name: &str) -> Option<Target> {
        self.packages.root(from, name)
    }

    fn package(&self, file: FileId) -> Option<&str> {
        match self.razor_scopes.get(&file) {
            Some(scope) => Some(&scope.namespace),
            None => self.packages.package(file),
        }
    }

    fn publication(&self) -> Publication {
        let mut publication = Publication::default();
        let packages = self.projects.iter().map(|project| project.packaging.package(project.path));
        let are_published: Vec<bool> = packages.map(|package| publication.add_package(package)).collect();
        for &file in &self.files {
            match self.project_of.get(&file) {
                Some(&project) if are_published[project] => {
                    publication.add_module(file, self.projects[project].path, None)
                }
                None if !paths::is_auxiliary(self.units[file.index()].path) => publication.add_module(file, "", None),
                _ => {}
            }
        }
        publication
    }

    fn project(&self, file: FileId) -> &str {
        self.project_with(file).map_or("", |project| project.folder)
    }

    fn project_imports(&self, file: FileId) -> &[ProjectImport] {
        if let Some(scope) = self.razor_scopes.get(&file) {
            return &scope.imports;
        }
        self.project_with(file).map_or(&[], |project| &project.imports)
    }

    fn builds_with(&self, user: FileId, definer: FileId) -> bool {
        let (Some(own), Some(other)) = (self.project_with(user), self.project_with(definer)) else { return true };
        own.folder == other.folder
            || own.has_unknown_reference
            || own.references.contains(other.folder)
            || own.linked_paths.iter().any(|start| self.units[definer.index()].path.starts_with(start))
    }

    fn is_borrowed(&self, from: FileId, package: &str) -> bool {
        is_platform_name(package)
            && !self.is_platform_itself
            && self.provenance(from, package) != Provenance::Unresolved
    }
}
