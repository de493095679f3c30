//! Finds the file of a package that an import means, by the `exports`, `imports` and `main` of its manifest.
//!
//! A manifest mostly names built files, which are not in the tree. They are traced back to their sources through a
//! config's `outDir`, or else through the usual layout.
//!
//! Invariant: a package that has `exports` offers nothing by its name but what they list.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::resolve::Importer;
use super::{Found, Resolver, files, patterns, standard};
use crate::base::paths;
use crate::semantics::link::FileId;

/// The fields that can name the entry point of a package without `exports`, in the order in which they are tried.
const MAIN_FIELDS: [&str; 6] = ["module", "main", "react-native", "browser", "types", "typings"];
/// The folders that a build writes to.
const BUILT_FOLDERS: &str = "dist build built lib out output compiled target es esm cjs mjs commonjs umd";
/// The further folders in which a build keeps its formats apart.
const FORMAT_FOLDERS: &str = "es5 es6 es2015 esnext module modern legacy types typings dts declarations";
/// What a bundler puts before the extension, as in `index.esm.js`.
const FORMAT_SUFFIXES: [&str; 7] = ["esm", "es", "cjs", "umd", "module", "modern", "min"];

/// The paths that `exports` gives for a subpath, which is empty or starts with a slash. The likeliest comes first.
pub fn exported_paths(manifest: &Value, subpath: &str, conditions: &[&str]) -> Vec<String> {
    let exports = &manifest["exports"];
    if has_subpaths(exports) {
        return mapped_paths(exports, &format!(".{subpath}"), conditions);
    }
    if subpath.is_empty() { targets(exports, conditions).into_iter().map(str::to_owned).collect() } else { Vec::new() }
}

/// Without subpaths, all of `exports` is about the package's name alone.
fn has_subpaths(exports: &Value) -> bool {
    exports.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('.')))
}

fn mapped_paths(map: &Value, specifier: &str, conditions: &[&str]) -> Vec<String> {
    let Some(matched) = patterns::best_match(map, specifier) else { return Vec::new() };
    targets(matched.targets, conditions).into_iter().map(|path| path.replace('*', matched.starred)).collect()
}

/// Lists the paths under all conditions, the likeliest first. `conditions` are known to hold for the importer.
fn targets<'v>(value: &'v Value, conditions: &[&str]) -> Vec<&'v str> {
    match value {
        Value::String(path) => vec![path],
        Value::Array(options) => options.iter().flat_map(|option| targets(option, conditions)).collect(),
        Value::Object(by_condition) => {
            let mut options: Vec<(&String, &Value)> = by_condition.iter().collect();
            options.sort_by_key(|(condition, _)| unlikelihood(condition, conditions));
            options.into_iter().flat_map(|(_, option)| targets(option, conditions)).collect()
        }
        _ => Vec::new(),
    }
}

/// Among the conditions that hold, the manifest's order decides. Declarations come after the code that they describe.
fn unlikelihood(condition: &str, holding: &[&str]) -> u8 {
    match condition {
        _ if condition.ends_with("source") || holding.contains(&condition) => 0,
        "development" | "node" | "module" | "default" => 0,
        "import" | "require" => 1,
        "types" => 2,
        _ => 3,
    }
}

impl Importer<'_> {
    fn conditions(&self) -> Vec<&str> {
        let is_common_js = matches!(paths::extension(self.path), "cjs" | "cts");
        let mut conditions = vec![if is_common_js { "require" } else { "import" }];
        if let Some(config) = self.configs.first() {
            conditions.extend(config.custom_conditions.iter().map(String::as_str));
        }
        conditions
    }
}

impl Resolver<'_> {
    /// What importing `subpath` of the package in `folder` gives. It is empty or starts with a slash.
    pub fn in_package(&self, importer: &Importer, folder: &str, subpath: &str) -> Option<Found> {
        let manifest = self.packages.manifest(folder)?;
        if manifest["exports"].is_null() && !subpath.is_empty() {
            return self.in_open_package(importer, folder, subpath);
        }
        let named = named_paths(manifest, subpath, &importer.conditions());
        let found = named.iter().find_map(|path| self.built_or_source(folder, path, importer.suffixes()));
        if found.is_some() || named.is_empty() {
            return found;
        }
        // A bundle may be called anything, as `dist/shop.js` is.
        self.files.find(&paths::join(folder, &format!("src{subpath}"))?, importer.suffixes())
    }

    /// Any file of a package without `exports` can be imported by its path.
    fn in_open_package(&self, importer: &Importer, folder: &str, subpath: &str) -> Option<Found> {
        let path = paths::join(folder, subpath)?;
        let written = self.files.find(&path, importer.suffixes());
        if let Some(Found::Module(file)) = written
            && is_source(self.units[file.index()].path)
        {
            return written;
        }
        self.built_or_source(folder, subpath, importer.suffixes()).or_else(|| self.in_package(importer, &path, ""))
    }

    /// Resolves `#internal/log` by the `imports` of the nearest manifest. They may name another package.
    pub fn by_imports_field(&self, importer: &Importer, specifier: &str) -> Option<Found> {
        if !specifier.starts_with('#') {
            return None;
        }
        let folder = self.packages.folder_of(importer.path)?;
        let mapped = mapped_paths(&self.packages.manifest(folder)?["imports"], specifier, &importer.conditions());
        mapped.iter().find_map(|target| {
            if patterns::is_relative(target) {
                return self.built_or_source(folder, target, importer.suffixes());
            }
            standard::by_scheme(target).or_else(|| self.by_package_name(importer, target))
        })
    }

    fn built_or_source(&self, folder: &str, named: &str, suffixes: &[String]) -> Option<Found> {
        self.candidates(folder, named).iter().find_map(|path| self.files.find(path, suffixes))
    }

    /// The paths of the tree that may stand for a path in the manifest of `folder`, the likeliest first.
    fn candidates(&self, folder: &str, named: &str) -> Vec<String> {
        let Some(path) = paths::join(folder, named) else { return Vec::new() };
        if is_source(&path) {
            return vec![path];
        }
        let mut candidates = self.configs.sources_of(&path);
        let mut rest = files::without_built_ending(patterns::inside(folder, &path).unwrap_or_default());
        if FORMAT_SUFFIXES.contains(&paths::extension(rest)) {
            rest = paths::without_extension(rest);
        }
        let mut later_guesses = vec![format!("src/{rest}")];
        let mut is_built = path.contains(".d.");
        while let Some((first, inner)) = rest.split_once('/')
            && (is_among(BUILT_FOLDERS, first) || (is_built && is_among(FORMAT_FOLDERS, first)))
        {
            is_built = true;
            // Even if the built file is in the tree, its source is what people read and change.
            candidates.extend(paths::join(folder, &format!("src/{inner}")));
            later_guesses.extend([format!("source/{inner}"), format!("lib/{inner}"), inner.to_owned()]);
            rest = inner;
        }
        candidates.push(path.clone());
        candidates.extend(later_guesses.iter().filter_map(|guess| paths::join(folder, guess)));
        candidates
    }

    /// The files that some manifest offers to other packages, under any condition.
    pub fn all_entry_points(&self) -> FxHashSet<FileId> {
        let mut entry_points = FxHashSet::default();
        for (folder, manifest) in self.packages.all() {
            // A manifest such as `{ "type": "module" }` only sets an option for its folder.
            if ["name", "exports", "main"].iter().all(|&field| manifest[field].is_null()) {
                continue;
            }
            entry_points.extend(self.entry_points_of(folder, manifest).into_iter().map(|(_, file)| file));
        }
        entry_points
    }

    /// The files that one manifest offers, each with the subpath that it is imported by.
    pub fn entry_points_of(&self, folder: &str, manifest: &Value) -> Vec<(String, FileId)> {
        let mut entry_points = Vec::new();
        let keys = manifest["exports"].as_object().into_iter().flat_map(|map| map.keys());
        let subpaths = keys.filter_map(|key| key.strip_prefix('.')).filter(|subpath| !subpath.is_empty());
        for subpath in subpaths.chain([""]) {
            if subpath.contains('*') {
                entry_points.extend(self.offered_by_pattern(folder, manifest, subpath));
            } else {
                let files = self.offered_at(folder, manifest, subpath);
                entry_points.extend(files.into_iter().map(|file| (subpath.to_owned(), file)));
            }
        }
        entry_points
    }

    fn offered_at(&self, folder: &str, manifest: &Value, subpath: &str) -> Vec<FileId> {
        let named = named_paths(manifest, subpath, &[]);
        let mut found: Vec<Found> = named.iter().filter_map(|path| self.built_or_source(folder, path, &[])).collect();
        if found.is_empty() {
            let importer = Importer { path: "", configs: Vec::new(), config_folder: "" };
            found.extend(self.in_package(&importer, folder, subpath));
        }
        found.into_iter().filter_map(|found| if let Found::Module(file) = found { Some(file) } else { None }).collect()
    }

    /// The files behind a subpath such as `/fees/*`, less those that a closer pattern hides.
    fn offered_by_pattern(&self, folder: &str, manifest: &Value, subpath: &str) -> Vec<(String, FileId)> {
        let exports = &manifest["exports"];
        let pattern = format!(".{subpath}");
        let mut offered = Vec::new();
        for target in targets(&exports[&pattern], &[]) {
            for candidate in self.candidates(folder, target) {
                let Some((prefix, _)) = candidate.split_once('*') else { continue };
                let earlier_count = offered.len();
                for (path, file) in self.files.starting_with(prefix) {
                    let stem = files::without_code_ending(path);
                    let Some(starred) = patterns::starred_part(files::without_code_ending(&candidate), stem) else {
                        continue;
                    };
                    let specifier = pattern.replace('*', starred);
                    let is_hidden =
                        patterns::best_match(exports, &specifier).is_some_and(|best| best.targets.is_null());
                    if !is_hidden && !paths::is_test(path) {
                        offered.push((subpath.replace('*', starred), file));
                    }
                }
                if offered.len() > earlier_count {
                    break;
                }
            }
        }
        offered
    }
}

/// Whether a file is one that no build makes.
fn is_source(path: &str) -> bool {
    let is_typescript = matches!(paths::extension(path), "ts" | "tsx" | "mts" | "cts");
    is_typescript && files::without_built_ending(path) == path
}

/// `dist-types` and `lib.esm` count as `dist` and `lib`.
fn is_among(names: &str, folder: &str) -> bool {
    names.split(' ').any(|name| folder.split(['-', '.']).next() == Some(name))
}

/// The paths that a manifest names for its entry point, or in `exports` for a subpath. The likeliest comes first.
fn named_paths(manifest: &Value, subpath: &str, conditions: &[&str]) -> Vec<String> {
    let field = |name: &str| manifest[name].as_str().map(str::to_owned);
    let mut named = Vec::new();
    if subpath.is_empty() {
        named.extend(field("source"));
    }
    if !manifest["exports"].is_null() {
        named.extend(exported_paths(manifest, subpath, conditions));
        return named;
    }
    named.extend(MAIN_FIELDS.into_iter().filter_map(field));
    if manifest["main"].is_null() {
        named.push("index".to_owned());
    }
    named
}
