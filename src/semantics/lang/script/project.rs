//! Works out which paths an import may mean, from the tree's `tsconfig.json` and `package.json` files.
//!
//! Here a config is a `tsconfig` or `jsconfig` file, and a manifest is a `package.json`.
//!
//! Invariant: this module only proposes paths, the likeliest first. It does not know which source files exist.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::paths;

/// Limits how far `extends` is followed. A config shares what is left among its bases, so even a cycle ends soon.
const MAX_EXTENDS: usize = 16;
/// What the path in an `extends` may leave out.
const CONFIG_ENDINGS: [&str; 3] = ["", ".json", "/tsconfig.json"];
/// The fields of a manifest that can name the package's entry point, in the order in which they are tried.
const ENTRY_FIELDS: [&str; 5] = ["source", "exports", "module", "main", "types"];

pub fn is_project_file(name: &str) -> bool {
    let is_config = (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json");
    name == "package.json" || is_config
}

pub struct Project<'a> {
    /// The contents of each config and manifest that parsed, by its path.
    files: FxHashMap<&'a str, Value>,
    /// For each package name, the folders of the tree that hold a package of that name.
    packages: FxHashMap<String, Vec<&'a str>>,
    /// For each folder, the paths of the configs in it. They govern the files below it.
    configs: FxHashMap<&'a str, Vec<&'a str>>,
}

/// The value of a compiler option.
struct CompilerOption<'p> {
    value: &'p Value,
    /// The folder of the config that sets the option. Paths in the value are relative to it.
    folder: &'p str,
}

/// A specifier such as `@scope/name/sub/path`, once its package has been found in the tree.
struct PackagePath<'a, 's> {
    folder: &'a str,
    /// This is what follows the package's name. It is empty or starts with a slash.
    subpath: &'s str,
}

impl<'a> Project<'a> {
    /// Takes the path and text of each project file.
    pub fn new(project_files: &[(&'a str, &'a str)]) -> Self {
        let mut project =
            Self { files: FxHashMap::default(), packages: FxHashMap::default(), configs: FxHashMap::default() };
        for &(path, text) in project_files {
            let Ok(json) = json5::from_str::<Value>(text) else { continue };
            if paths::file_name(path) != "package.json" {
                project.configs.entry(paths::parent(path)).or_default().push(path);
            } else if let Some(name) = json["name"].as_str() {
                project.packages.entry(name.to_owned()).or_default().push(paths::parent(path));
            }
            project.files.insert(path, json);
        }
        project
    }

    /// Lists the paths that a specifier that is not relative may mean in the file `from`. They may lack an extension.
    pub fn candidates(&self, from: &str, specifier: &str) -> Vec<String> {
        let mut candidates = Vec::new();
        if let Some(nearest_configs) = paths::folders_above(from).find_map(|folder| self.configs.get(folder)) {
            for config in nearest_configs {
                self.add_config_candidates(config, specifier, &mut candidates);
            }
        }
        if specifier.starts_with('#') {
            self.add_private_candidates(from, specifier, &mut candidates);
        } else if let Some(package) = self.package(from, specifier) {
            add_joined(package.folder, &self.entries(package.folder, package.subpath), &mut candidates);
        }
        candidates
    }

    /// Adds what the `paths` and `baseUrl` options of a config make of `specifier`.
    fn add_config_candidates(&self, config: &str, specifier: &str, candidates: &mut Vec<String>) {
        let base_url = self.compiler_option(config, "baseUrl", MAX_EXTENDS);
        let base = base_url.and_then(|url| paths::join(url.folder, url.value.as_str()?));
        if let Some(aliases) = self.compiler_option(config, "paths", MAX_EXTENDS) {
            let folder = base.as_deref().unwrap_or(aliases.folder);
            add_joined(folder, &mapped_paths(aliases.value, specifier), candidates);
        }
        if let Some(base) = base
            && let Some(path) = paths::join(&base, specifier)
        {
            candidates.push(path);
        }
    }

    /// Adds what the `imports` of the nearest manifest make of a specifier such as `#internal/log`.
    fn add_private_candidates(&self, from: &str, specifier: &str, candidates: &mut Vec<String>) {
        for folder in paths::folders_above(from) {
            if let Some(manifest) = self.manifest(folder) {
                add_joined(folder, &mapped_paths(&manifest["imports"], specifier), candidates);
                return;
            }
        }
    }

    fn manifest(&self, folder: &str) -> Option<&Value> {
        self.files.get(paths::join(folder, "package.json")?.as_str())
    }

    /// Finds the package that `specifier` starts with. Of several with that name, the one nearest to `from` wins.
    fn package<'s>(&self, from: &str, specifier: &'s str) -> Option<PackagePath<'a, 's>> {
        let slashes_in_name = if specifier.starts_with('@') { 1 } else { 0 };
        let name_end = specifier.match_indices('/').nth(slashes_in_name).map_or(specifier.len(), |(at, _)| at);
        let (name, subpath) = specifier.split_at(name_end);
        // `max_by_key` keeps the last of equals, so going backwards lets the first package win a tie.
        let folder = self.packages.get(name)?.iter().rev().max_by_key(|folder| paths::shared_depth(folder, from))?;
        Some(PackagePath { folder, subpath })
    }

    /// Lists the paths, relative to the package in `folder`, that importing its `subpath` may mean.
    ///
    /// A manifest often names built files, which are not in the tree. So the sources that such files are usually built
    /// from come first.
    pub fn entries(&self, folder: &str, subpath: &str) -> Vec<String> {
        let Some(manifest) = self.manifest(folder) else { return Vec::new() };
        let relative = format!(".{subpath}");
        let mut named = mapped_paths(&manifest["exports"], &relative);
        if subpath.is_empty() && named.is_empty() {
            for field in ENTRY_FIELDS {
                named.extend(strings(&manifest[field]).into_iter().map(str::to_owned));
            }
        }
        let mut entries: Vec<String> = named.iter().filter_map(|built| likely_source(built)).collect();
        entries.extend(named);
        entries.push(relative);
        entries.push(format!("src{subpath}"));
        entries
    }

    /// Looks up a compiler option in `config`, and then in the configs that it extends, last first. `budget` limits
    /// how many more of those are followed.
    fn compiler_option(&self, config: &str, name: &str, budget: usize) -> Option<CompilerOption<'_>> {
        let (&path, json) = self.files.get_key_value(config)?;
        if let Some(value) = json["compilerOptions"].get(name) {
            return Some(CompilerOption { value, folder: paths::parent(path) });
        }
        let bases = strings(&json["extends"]);
        let budget_per_base = budget.checked_sub(1)? / bases.len().max(1);
        for base in bases.into_iter().rev() {
            let Some(stem) = self.base_config(path, base) else { continue };
            for ending in CONFIG_ENDINGS {
                if let Some(option) = self.compiler_option(&format!("{stem}{ending}"), name, budget_per_base) {
                    return Some(option);
                }
            }
        }
        None
    }

    /// The path that `config` means by extending `base`, which is relative or starts with the name of a package.
    fn base_config(&self, config: &str, base: &str) -> Option<String> {
        if base.starts_with('.') {
            return paths::join(paths::parent(config), base);
        }
        let package = self.package(config, base)?;
        paths::join(package.folder, package.subpath)
    }
}

/// Adds each of the `relative` paths as seen from `folder`, unless it leaves the tree.
fn add_joined(folder: &str, relative: &[String], candidates: &mut Vec<String>) {
    candidates.extend(relative.iter().filter_map(|path| paths::join(folder, path)));
}

/// Guesses the source of a built file: `src/index.js` for `./dist/index.js`, and `src/index` for `dist/index.d.ts`.
fn likely_source(built: &str) -> Option<String> {
    let (_, inside) = built.trim_start_matches("./").split_once('/')?;
    Some(format!("src/{}", inside.replace(".d.ts", "")))
}

/// Looks `specifier` up in a map of patterns such as `{ "@/*": ["src/*"] }`. It returns every path under the most
/// specific pattern that matches, whatever condition the path is listed for.
fn mapped_paths(map: &Value, specifier: &str) -> Vec<String> {
    let Some(map) = map.as_object() else { return Vec::new() };
    let matching = map.iter().filter_map(|(pattern, targets)| Some((match_pattern(pattern, specifier)?, targets)));
    let Some((starred, targets)) = matching.min_by_key(|(starred, _)| starred.len()) else { return Vec::new() };
    strings(targets).into_iter().map(|target| target.replace('*', starred)).collect()
}

/// If `specifier` matches `pattern`, returns the part that the `*` stands for. It is empty if the pattern has no `*`.
fn match_pattern<'s>(pattern: &str, specifier: &'s str) -> Option<&'s str> {
    match pattern.split_once('*') {
        Some((prefix, suffix)) => specifier.strip_prefix(prefix)?.strip_suffix(suffix),
        None if pattern == specifier => Some(""),
        None => None,
    }
}

/// Lists all the strings in `value`, however deep they lie in lists and maps of conditions.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(conditions) => conditions.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
