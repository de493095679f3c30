//! Reads `tsconfig.json` and `jsconfig.json` files with all that they extend, and finds those that apply to a file.
//!
//! Invariant: every path in a [`Config`] is from the root of the tree. As written, it is relative to the file that sets
//! it, or with `${configDir}` to the config that inherits it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::packages::{Package, PackagePath, Packages};
use super::project_files::{Documents, is_project_file, strings};
use super::{entry_points, files, patterns};
use crate::base::paths;

/// Limits how many files one config inherits from.
const MAX_BASES: usize = 32;
/// What the path in an `extends` or a reference may leave out.
const CONFIG_ENDINGS: [&str; 3] = ["", ".json", "/tsconfig.json"];
const CONFIG_DIR: &str = "${configDir}";

pub fn is_config(name: &str) -> bool {
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

/// The options of one config, with those that it inherits.
pub struct Config {
    folder: String,
    base_url: Option<String>,
    /// The document that has the `paths` option.
    with_paths: Option<Arc<Value>>,
    /// The folder that the targets in `paths` are relative to.
    paths_base: String,
    root_dirs: Vec<String>,
    /// `outDir` and `declarationDir`.
    output_folders: Vec<String>,
    /// The folders whose layout the output may mirror, the likeliest first.
    source_folders: Vec<String>,
    pub module_suffixes: Vec<String>,
    pub custom_conditions: Vec<String>,
    /// Globs for `include` and `files`, and for all below what they name.
    included: Vec<String>,
    excluded: Vec<String>,
}

pub struct Configs<'a> {
    all: Vec<Config>,
    /// For each folder, the positions of its own configs, and then of those that they refer to.
    by_folder: FxHashMap<&'a str, Vec<usize>>,
}

/// The configs that apply to one file.
#[derive(Default)]
pub struct Governing<'a> {
    /// The nearest folder above the file that has a config.
    pub folder: &'a str,
    /// Their positions, the likeliest first.
    pub configs: Vec<usize>,
}

/// Lists every path that some config may mean as a base or a reference.
pub fn named_files(documents: &Documents, packages: &Packages) -> Vec<String> {
    let mut named = Vec::new();
    for (path, document) in documents {
        let name = paths::file_name(path);
        if is_config(name) || !is_project_file(name) {
            named.extend(strings(&document["extends"]).into_iter().flat_map(|base| base_paths(path, base, packages)));
            named.extend(references(document).flat_map(|reference| relative_paths(path, reference)));
        }
    }
    named
}

fn references(document: &Value) -> impl Iterator<Item = &str> {
    document["references"].as_array().into_iter().flatten().filter_map(|reference| reference["path"].as_str())
}

fn with_endings(stem: &str) -> impl Iterator<Item = String> {
    CONFIG_ENDINGS.iter().filter_map(move |ending| paths::join("", &[stem, ending].concat()))
}

fn relative_paths(config: &str, written: &str) -> Vec<String> {
    let Some(stem) = paths::join(paths::parent(config), &written.replace('\\', "/")) else { return Vec::new() };
    with_endings(&stem).collect()
}

/// The paths that `config` may mean by extending `base`, which is relative or starts with the name of a package.
fn base_paths(config: &str, base: &str, packages: &Packages) -> Vec<String> {
    // A path into `node_modules` may lead back to a package of the workspace.
    let in_package = base.rsplit_once("node_modules/").map_or(base, |(_, rest)| rest);
    if in_package.starts_with('.') {
        return relative_paths(config, base);
    }
    let PackagePath { name, subpath } = PackagePath::of(in_package);
    let package = packages.declared(config, name).unwrap_or_else(|| packages.undeclared(config, name));
    let Package::InTree(folder) = package else { return Vec::new() };
    let mut in_folder = Vec::new();
    if let Some(manifest) = packages.manifest(&folder) {
        in_folder = entry_points::exported_paths(manifest, subpath, &[]);
        if subpath.is_empty() {
            in_folder.extend(manifest["tsconfig"].as_str().map(str::to_owned));
        }
    }
    in_folder.retain(|path| path.ends_with(".json"));
    in_folder.push(subpath.to_owned());
    let stems: Vec<String> = in_folder.iter().filter_map(|path| paths::join(&folder, path)).collect();
    stems.iter().flat_map(|stem| with_endings(stem)).collect()
}

/// One file among a config and its bases.
#[derive(Clone, Copy)]
struct Layer<'d> {
    path: &'d str,
    document: &'d Arc<Value>,
}

/// A config, and then its bases in the order in which they override each other.
struct Layers<'d>(Vec<Layer<'d>>);

/// The first of `candidates` that is a document.
fn first_document<'d>(documents: &'d Documents, candidates: &[String]) -> Option<Layer<'d>> {
    let (path, document) = candidates.iter().find_map(|path| documents.get_key_value(path.as_str()))?;
    Some(Layer { path, document })
}

impl<'d> Layers<'d> {
    fn of(config: Layer<'d>, documents: &'d Documents, packages: &Packages) -> Self {
        let mut layers: Vec<Layer> = Vec::new();
        let mut pending = vec![config];
        while layers.len() < MAX_BASES
            && let Some(layer) = pending.pop()
        {
            if layers.iter().any(|earlier| earlier.path == layer.path) {
                continue;
            }
            layers.push(layer);
            for base in strings(&layer.document["extends"]) {
                pending.extend(first_document(documents, &base_paths(layer.path, base, packages)));
            }
        }
        Self(layers)
    }

    /// The layer that decides a setting, which is named by a JSON pointer.
    fn setting(&self, pointer: &str) -> Option<Layer<'d>> {
        self.0.iter().copied().find(|layer| layer.document.pointer(pointer).is_some())
    }

    fn texts(&self, pointer: &str) -> Vec<String> {
        let value = self.setting(pointer).and_then(|layer| layer.document.pointer(pointer));
        value.map(strings).unwrap_or_default().into_iter().map(str::to_owned).collect()
    }

    fn paths(&self, pointer: &str) -> Vec<String> {
        let Some(layer) = self.setting(pointer) else { return Vec::new() };
        let config_folder = paths::parent(self.0[0].path);
        let written = self.texts(pointer);
        written.iter().filter_map(|path| join_option(config_folder, paths::parent(layer.path), path)).collect()
    }

    fn config(&self) -> Config {
        let folder = paths::parent(self.0[0].path);
        let base_url = self.paths("/compilerOptions/baseUrl").pop();
        let with_paths = self.setting("/compilerOptions/paths");
        let paths_folder = with_paths.map_or(folder, |layer| paths::parent(layer.path));
        let mut included = [self.paths("/include"), self.paths("/files")].concat();
        if self.setting("/include").is_none() && self.setting("/files").is_none() {
            included.push(folder.to_owned());
        }
        Config {
            folder: folder.to_owned(),
            paths_base: base_url.clone().unwrap_or_else(|| paths_folder.to_owned()),
            base_url,
            with_paths: with_paths.map(|layer| Arc::clone(layer.document)),
            root_dirs: self.paths("/compilerOptions/rootDirs"),
            output_folders: [self.paths("/compilerOptions/outDir"), self.paths("/compilerOptions/declarationDir")]
                .concat(),
            source_folders: self.source_folders(&included),
            module_suffixes: self.texts("/compilerOptions/moduleSuffixes"),
            custom_conditions: self.texts("/compilerOptions/customConditions"),
            included: with_all_below(&included),
            excluded: with_all_below(&self.paths("/exclude")),
        }
    }

    /// Without a `rootDir`, the output mirrors the folder that holds all inputs, or the config's own.
    fn source_folders(&self, included: &[String]) -> Vec<String> {
        let mut folders = self.paths("/compilerOptions/rootDir");
        if !folders.is_empty() {
            return folders;
        }
        for glob in included {
            let fixed_part = patterns::folder_and_above(glob).find(|start| !start.contains(['*', '?']));
            let fixed_part = fixed_part.unwrap_or_default();
            let is_file = files::without_code_ending(fixed_part) != fixed_part;
            folders.push(if is_file { paths::parent(fixed_part) } else { fixed_part }.to_owned());
        }
        folders.push(paths::parent(self.0[0].path).to_owned());
        folders.dedup();
        folders
    }
}

/// Follows a path that is written in an option.
fn join_option(config_folder: &str, base: &str, written: &str) -> Option<String> {
    let written = written.replace('\\', "/");
    match written.strip_prefix(CONFIG_DIR) {
        Some(rest) => paths::join(config_folder, rest),
        None => paths::join(base, &written),
    }
}

fn with_all_below(globs: &[String]) -> Vec<String> {
    globs.iter().filter_map(|glob| paths::join(glob, "**")).collect()
}

impl<'a> Configs<'a> {
    pub fn new(documents: &Documents<'a>, packages: &Packages) -> Self {
        let mut configs = Self { all: Vec::new(), by_folder: FxHashMap::default() };
        let mut positions: FxHashMap<&str, usize> = FxHashMap::default();
        let mut named: Vec<&'a str> =
            documents.keys().copied().filter(|path| is_config(paths::file_name(path))).collect();
        // An editor looks at `tsconfig.json` first, and then at what that refers to.
        named.sort_by_key(|path| paths::file_name(path).len());
        for path in named {
            let own = Layer { path, document: &documents[path] };
            let referred = references(own.document)
                .filter_map(|reference| first_document(documents, &relative_paths(path, reference)));
            for layer in std::iter::once(own).chain(referred) {
                let position = *positions.entry(layer.path).or_insert_with(|| {
                    configs.all.push(Layers::of(layer, documents, packages).config());
                    configs.all.len() - 1
                });
                let listed = configs.by_folder.entry(paths::parent(path)).or_default();
                if !listed.contains(&position) {
                    listed.push(position);
                }
            }
        }
        configs
    }

    pub fn get(&self, position: usize) -> &Config {
        &self.all[position]
    }

    /// The configs that include a file come first. The others of the nearest folder follow, since bundlers and test
    /// runners apply them to files that the compiler leaves out.
    pub fn governing(&self, path: &'a str) -> Governing<'a> {
        let mut listings = paths::folders_above(path).filter_map(|folder| self.by_folder.get_key_value(folder));
        let Some((&folder, nearest)) = listings.next() else { return Governing::default() };
        let including = |listed: &[usize]| -> Vec<usize> {
            listed.iter().copied().filter(|&position| self.all[position].includes(path)).collect()
        };
        let mut configs = including(nearest);
        let is_included = !configs.is_empty();
        for &position in nearest {
            if self.all[position].folder == folder && !configs.contains(&position) {
                configs.push(position);
            }
        }
        if !is_included {
            configs.extend(listings.flat_map(|(_, listed)| including(listed)));
        }
        Governing { folder, configs }
    }

    /// The paths that a built file may have been compiled from, without their extension.
    pub fn sources_of(&self, built: &str) -> Vec<String> {
        let mut sources = Vec::new();
        let listings = paths::folders_above(built).filter_map(|folder| self.by_folder.get(folder));
        for config in listings.flatten().map(|&position| &self.all[position]) {
            for output in &config.output_folders {
                let Some(rest) = patterns::inside(output, built) else { continue };
                let rest = files::without_built_ending(rest);
                sources.extend(config.source_folders.iter().filter_map(|folder| paths::join(folder, rest)));
            }
        }
        sources
    }
}

impl Config {
    fn includes(&self, path: &str) -> bool {
        let matches = |glob: &String| {
            let fixed_part = glob.split(['*', '?']).next().unwrap_or_default().trim_end_matches('/');
            path.starts_with(fixed_part) && patterns::matches_glob(glob, path)
        };
        self.included.iter().any(matches) && !self.excluded.iter().any(matches)
    }

    fn paths_option(&self) -> Option<&Value> {
        Some(&self.with_paths.as_ref()?["compilerOptions"]["paths"])
    }

    /// What `paths` makes of a specifier, if it has a pattern for it other than `*`.
    pub fn mapped_paths(&self, specifier: &str) -> Option<Vec<String>> {
        let matched = patterns::best_match(self.paths_option()?, specifier)?;
        if matched.pattern == "*" { None } else { Some(self.filled_in(matched.targets, matched.starred)) }
    }

    /// What the pattern `*` and `baseUrl` make of a specifier.
    pub fn under_roots(&self, specifier: &str) -> Vec<String> {
        let mut candidates =
            self.paths_option().map(|paths| self.filled_in(&paths["*"], specifier)).unwrap_or_default();
        candidates.extend(self.base_url.as_ref().and_then(|base| paths::join(base, specifier)));
        candidates
    }

    fn filled_in(&self, targets: &Value, starred: &str) -> Vec<String> {
        let targets = strings(targets).into_iter();
        targets.filter_map(|path| join_option(&self.folder, &self.paths_base, &path.replace('*', starred))).collect()
    }

    /// The same place as `path` in each of the `rootDirs`, which a build merges into one folder.
    pub fn in_other_roots(&self, path: &str) -> Vec<String> {
        let rests = self.root_dirs.iter().filter_map(|root| patterns::inside(root, path));
        let Some(rest) = rests.min_by_key(|rest| rest.len()) else { return Vec::new() };
        self.root_dirs.iter().filter_map(|root| paths::join(root, rest)).collect()
    }
}
