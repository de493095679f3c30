//! Finds the package that a name means in some file: one in the tree, or one that is installed from outside.
//!
//! Invariant: a dependency that is declared with a version leads into the tree only if a package manager would link
//! it there, which is to a member of the same workspace whose version fits.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::project_files::{DENO, Documents, LERNA, MANIFEST, PNPM_WORKSPACE, strings};
use super::{patterns, versions};
use crate::base::paths;

/// A peer dependency is only a range, so it comes after the fields that say what is installed.
const DEPENDENCY_FIELDS: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
/// Each of these starts a dependency that is given by its path.
const PATH_PROTOCOLS: [&str; 4] = ["link:", "file:", "portal:", "workspace:"];
const FIXTURE_FOLDERS: [&str; 4] = ["fixtures", "__fixtures__", "fixture", "__mocks__"];

pub enum Package {
    /// It holds the package's folder.
    InTree(String),
    /// It comes from a registry, a URL or an archive.
    Outside,
    Unknown,
}

/// A specifier such as `@scope/name/sub/path`.
pub struct PackagePath<'s> {
    pub name: &'s str,
    /// It is empty or starts with a slash.
    pub subpath: &'s str,
}

impl<'s> PackagePath<'s> {
    pub fn of(specifier: &'s str) -> Self {
        let slashes_in_name = usize::from(specifier.starts_with('@'));
        let name_end = specifier.match_indices('/').nth(slashes_in_name).map_or(specifier.len(), |(at, _)| at);
        Self { name: &specifier[..name_end], subpath: &specifier[name_end..] }
    }
}

/// Packages that are installed together, and that can depend on each other.
#[derive(Default)]
struct Workspace {
    /// Globs for the folders of its members, from the root of the tree.
    included: Vec<String>,
    excluded: Vec<String>,
    /// Whether only the `workspace:` protocol links a member, and never a plain range.
    needs_protocol: bool,
    /// What the workspace installs for a name, whatever its members ask for.
    overrides: FxHashMap<String, String>,
    /// Its `pnpm-workspace.yaml`, whose catalogs hold the versions that the members share.
    pnpm_settings: Arc<Value>,
}

pub struct Packages<'a> {
    /// The manifest in each folder that has one.
    manifests: BTreeMap<&'a str, Arc<Value>>,
    /// For each name, the folders of the packages that have it.
    by_name: FxHashMap<String, Vec<&'a str>>,
    /// The workspace that each folder is the root of.
    workspaces: FxHashMap<&'a str, Workspace>,
}

impl<'a> Packages<'a> {
    pub fn new(documents: &Documents<'a>, tree: &[&str]) -> Self {
        let mut packages =
            Self { manifests: BTreeMap::new(), by_name: FxHashMap::default(), workspaces: FxHashMap::default() };
        for (&path, document) in documents {
            let folder = paths::parent(path);
            match paths::file_name(path) {
                // This comes after a `deno.json` of the same folder, and takes its place.
                MANIFEST => {
                    packages.manifests.insert(folder, Arc::clone(document));
                    packages.add_members(folder, &document["workspaces"]);
                    packages.add_members(folder, &document["workspaces"]["packages"]);
                    for overrides in [&document["overrides"], &document["resolutions"], &document["pnpm"]["overrides"]]
                    {
                        packages.add_overrides(folder, overrides);
                    }
                }
                PNPM_WORKSPACE => {
                    packages.add_members(folder, &document["packages"]);
                    packages.add_overrides(folder, &document["overrides"]);
                    let needs_protocol = pnpm_needs_protocol(folder, document, packages.manifest(folder), tree);
                    let workspace = packages.workspaces.entry(folder).or_default();
                    workspace.needs_protocol = needs_protocol;
                    workspace.pnpm_settings = Arc::clone(document);
                }
                LERNA => packages.add_members(folder, document.get("packages").unwrap_or(&Value::from("packages/*"))),
                name if DENO.contains(&name) => {
                    packages.manifests.insert(folder, Arc::clone(document));
                    packages.add_members(folder, &document["workspace"]);
                    packages.add_members(folder, &document["workspace"]["members"]);
                }
                _ => {}
            }
        }
        for (&folder, manifest) in &packages.manifests {
            if let Some(name) = manifest["name"].as_str() {
                packages.by_name.entry(name.to_owned()).or_default().push(folder);
            }
        }
        packages
    }

    fn add_members(&mut self, root: &'a str, globs: &Value) {
        for glob in strings(globs) {
            let workspace = self.workspaces.entry(root).or_default();
            match glob.strip_prefix('!') {
                Some(negated) => workspace.excluded.extend(paths::join(root, negated)),
                None => workspace.included.extend(alternatives(glob).iter().filter_map(|glob| paths::join(root, glob))),
            }
        }
    }

    /// Only an override that leads into the tree matters here.
    fn add_overrides(&mut self, root: &'a str, overrides: &Value) {
        for (name, wanted) in overrides.as_object().into_iter().flatten() {
            if let Some(wanted) = wanted.as_str()
                && PATH_PROTOCOLS.iter().any(|protocol| wanted.starts_with(protocol))
            {
                self.workspaces.entry(root).or_default().overrides.insert(name.clone(), wanted.to_owned());
            }
        }
    }

    pub fn manifest(&self, folder: &str) -> Option<&Value> {
        self.manifests.get(folder).map(Arc::as_ref)
    }

    /// The folder and the manifest of each package.
    pub fn all(&self) -> impl Iterator<Item = (&'a str, &Value)> {
        self.manifests.iter().map(|(&folder, manifest)| (folder, manifest.as_ref()))
    }

    /// The folder of the package that a file is in.
    pub fn folder_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::folders_above(path).find(|&folder| self.manifests.contains_key(folder))
    }

    /// Whether some manifest above the file `from` depends on `name`.
    pub fn is_declared(&self, from: &str, name: &str) -> bool {
        let mut manifests = paths::folders_above(from).filter_map(|folder| self.manifest(folder));
        manifests.any(|manifest| dependency(manifest, name).is_some())
    }

    /// What the nearest manifest above the file `from` that mentions `name` makes of it.
    pub fn declared(&self, from: &str, name: &str) -> Option<Package> {
        // A package that has `exports` can import itself by its name.
        let own_folder = self.folder_of(from)?;
        let own = self.manifest(own_folder)?;
        if own["name"] == name && own.get("exports").is_some() {
            return Some(Package::InTree(own_folder.to_owned()));
        }
        for folder in paths::folders_above(from) {
            let Some(wanted) = self.manifest(folder).and_then(|manifest| dependency(manifest, name)) else { continue };
            for root in patterns::folder_and_above(folder) {
                if let Some(forced) = self.workspaces.get(root).and_then(|workspace| workspace.overrides.get(name)) {
                    return Some(self.installed(root, name, forced));
                }
            }
            return Some(self.installed(folder, name, wanted));
        }
        None
    }

    /// What is installed for the dependency `"name": "wanted"` of the package in `folder`.
    fn installed(&self, folder: &str, name: &str, wanted: &str) -> Package {
        let wanted =
            self.workspaces_above(folder).find_map(|workspace| workspace.in_catalog(name, wanted)).unwrap_or(wanted);
        if let Some(rest) = wanted.strip_prefix("workspace:")
            && !patterns::is_relative(rest)
        {
            // `workspace:other@*` installs the member `other` under this name.
            let other = rest.rsplit_once('@').map(|(other, _)| other).filter(|other| !other.is_empty());
            let name = other.unwrap_or(name);
            let found = self.member(folder, name).or_else(|| self.nearest_namesake(folder, name));
            return found.map_or(Package::Unknown, |found| Package::InTree(found.to_owned()));
        }
        let path = PATH_PROTOCOLS.iter().find_map(|protocol| wanted.strip_prefix(protocol));
        if path.is_some() || patterns::is_relative(wanted) {
            let path = path.unwrap_or(wanted);
            let is_archive = matches!(paths::extension(path), "tgz" | "gz" | "tar");
            return match paths::join(folder, path) {
                Some(target) if !is_archive && !path.starts_with(['/', '~']) => Package::InTree(target),
                _ => Package::Outside,
            };
        }
        // A range has no protocol and no path. Anything else, such as `npm:other@1` or a URL, leads outside.
        let is_range = !wanted.contains([':', '/']);
        let needs_protocol = self.workspaces_above(folder).any(|workspace| workspace.needs_protocol);
        if is_range
            && !needs_protocol
            && let Some(member) = self.member(folder, name).filter(|&member| member != folder)
            && versions::satisfies(self.manifests[member]["version"].as_str().unwrap_or_default(), wanted)
        {
            return Package::InTree(member.to_owned());
        }
        Package::Outside
    }

    /// What a name means in the file `from` if no manifest declares it. A workspace installs its members for all.
    pub fn undeclared(&self, from: &str, name: &str) -> Package {
        let folder = paths::parent(from);
        if let Some(member) = self.member(folder, name) {
            return Package::InTree(member.to_owned());
        }
        // The types of `@scope/name` are in `@types/scope__name`.
        if self.is_declared(from, &format!("@types/{}", name.trim_start_matches('@').replace('/', "__"))) {
            return Package::Outside;
        }
        // Without a workspace, some other tool may join the packages. With one, what it leaves out is not installed.
        let has_workspace = self.workspaces_above(folder).any(|workspace| !workspace.included.is_empty());
        match self.nearest_namesake(folder, name) {
            Some(found) if !has_workspace || patterns::inside(found, folder).is_some() => {
                Package::InTree(found.to_owned())
            }
            _ => Package::Unknown,
        }
    }

    fn workspaces_above(&self, folder: &str) -> impl Iterator<Item = &Workspace> {
        patterns::folder_and_above(folder).filter_map(|root| self.workspaces.get(root))
    }

    /// The folder of the package called `name` in the nearest workspace around `folder` that has one.
    fn member(&self, folder: &str, name: &str) -> Option<&'a str> {
        let namesakes = self.by_name.get(name)?;
        let mut workspaces = self.workspaces_above(folder);
        workspaces.find_map(|workspace| namesakes.iter().copied().find(|namesake| workspace.has_member(namesake)))
    }

    /// The nearest package called `name`, and the first of those that are equally near. A fixture does not count,
    /// except for the code in it.
    fn nearest_namesake(&self, folder: &str, name: &str) -> Option<&'a str> {
        let namesakes = self.by_name.get(name)?.iter().copied();
        let usable = namesakes.filter(|namesake| !is_fixture(namesake) || patterns::inside(namesake, folder).is_some());
        usable.rev().max_by_key(|namesake| paths::shared_depth(namesake, folder))
    }
}

impl Workspace {
    /// The version that `catalog:` or `catalog:NAME` stands for.
    fn in_catalog(&self, name: &str, wanted: &str) -> Option<&str> {
        let settings = &self.pnpm_settings;
        match wanted.strip_prefix("catalog:")? {
            "" | "default" => settings["catalog"][name].as_str().or(settings["catalogs"]["default"][name].as_str()),
            catalog => settings["catalogs"][catalog][name].as_str(),
        }
    }

    fn has_member(&self, folder: &str) -> bool {
        let matches = |glob: &String| patterns::matches_glob(glob, folder);
        self.included.iter().any(matches) && !self.excluded.iter().any(matches)
    }
}

/// Since version 9, pnpm links a member for a plain range only if it is told to. It may be told in an `.npmrc`, which is
/// never read since it can hold tokens.
fn pnpm_needs_protocol(root: &str, settings: &Value, manifest: Option<&Value>, tree: &[&str]) -> bool {
    if let Some(links) = settings.get("linkWorkspacePackages") {
        return *links == false;
    }
    let version = manifest.and_then(|manifest| manifest["packageManager"].as_str()?.strip_prefix("pnpm@"));
    let has_npmrc = paths::join(root, ".npmrc").is_some_and(|path| tree.binary_search(&path.as_str()).is_ok());
    !has_npmrc && version.is_some_and(|version| versions::satisfies(version, ">=9"))
}

/// The version or the place that a manifest asks for.
pub fn dependency<'m>(manifest: &'m Value, name: &str) -> Option<&'m str> {
    DEPENDENCY_FIELDS.iter().find_map(|&field| manifest[field][name].as_str())
}

fn is_fixture(folder: &str) -> bool {
    paths::is_test(&format!("{folder}/{MANIFEST}")) || folder.split('/').any(|name| FIXTURE_FOLDERS.contains(&name))
}

/// Gives `apps/*` and `libs/*` for `{apps,libs}/*`.
fn alternatives(glob: &str) -> Vec<String> {
    if let Some((before, rest)) = glob.split_once('{')
        && let Some((choices, after)) = rest.split_once('}')
    {
        return choices.split(',').map(|choice| [before, choice, after].concat()).collect();
    }
    vec![glob.to_owned()]
}
