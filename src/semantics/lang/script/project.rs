//! What `tsconfig.json` and `package.json` files say about where modules are.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::paths;

const MAX_EXTENDS: usize = 16;

pub fn is_project_file(name: &str) -> bool {
    name == "package.json" || (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

pub struct Project<'a> {
    files: FxHashMap<&'a str, Value>,
    /// By name, the folders of the packages in the tree.
    packages: FxHashMap<String, Vec<&'a str>>,
    /// By folder, the configs that govern its files.
    configs: FxHashMap<&'a str, Vec<&'a str>>,
}

/// What `*` stands for if `specifier` matches `pattern`.
fn wildcard<'s>(pattern: &str, specifier: &'s str) -> Option<&'s str> {
    match pattern.split_once('*') {
        Some((prefix, suffix)) => specifier.strip_prefix(prefix)?.strip_suffix(suffix),
        None => (pattern == specifier).then_some(""),
    }
}

/// Every path under the most specific key of `map` that matches, whatever its condition.
fn mapped(map: &Value, specifier: &str) -> Vec<String> {
    let matches = map.as_object().into_iter().flatten().filter_map(|(key, to)| Some((wildcard(key, specifier)?, to)));
    let best = matches.min_by_key(|(rest, _)| rest.len());
    best.map_or(Vec::new(), |(rest, to)| strings(to).into_iter().map(|path| path.replace('*', rest)).collect())
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(conditions) => conditions.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

impl<'a> Project<'a> {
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

    /// The paths, without or with an extension, that a specifier that is not relative may mean.
    pub fn candidates(&self, from: &str, specifier: &str) -> Vec<String> {
        let mut candidates = Vec::new();
        let configs = paths::folders_above(from).find_map(|folder| self.configs.get(folder));
        for config in configs.into_iter().flatten() {
            let base_url = self.option(config, "baseUrl", MAX_EXTENDS);
            let base = base_url.and_then(|(folder, url)| paths::join(folder, url.as_str()?));
            if let Some((folder, aliases)) = self.option(config, "paths", MAX_EXTENDS) {
                let folder = base.as_deref().unwrap_or(folder);
                candidates.extend(mapped(aliases, specifier).iter().filter_map(|path| paths::join(folder, path)));
            }
            candidates.extend(base.and_then(|base| paths::join(&base, specifier)));
        }
        let (folder, entries) = match specifier.starts_with('#') {
            true => paths::folders_above(from)
                .find_map(|folder| Some((folder, mapped(&self.manifest(folder)?["imports"], specifier))))
                .unwrap_or_default(),
            false => {
                self.package(from, specifier).map(|(f, subpath)| (f, self.entries(f, subpath))).unwrap_or_default()
            }
        };
        candidates.extend(entries.iter().filter_map(|entry| paths::join(folder, entry)));
        candidates
    }

    fn manifest(&self, folder: &str) -> Option<&Value> {
        self.files.get(paths::join(folder, "package.json")?.as_str())
    }

    /// The folder of the package that `specifier` starts with, and the rest of the specifier.
    fn package<'s>(&self, from: &str, specifier: &'s str) -> Option<(&'a str, &'s str)> {
        let slashes = usize::from(specifier.starts_with('@'));
        let end = specifier.match_indices('/').nth(slashes).map_or(specifier.len(), |(at, _)| at);
        let folders = self.packages.get(&specifier[..end])?.iter().rev();
        Some((folders.max_by_key(|folder| paths::shared_depth(folder, from))?, &specifier[end..]))
    }

    /// Paths inside the package at `folder`. Its manifest often names built files, which are not
    /// in the tree, so the sources that they are usually built from follow.
    pub fn entries(&self, folder: &str, subpath: &str) -> Vec<String> {
        let Some(manifest) = self.manifest(folder) else { return Vec::new() };
        let mut named = mapped(&manifest["exports"], &format!(".{subpath}"));
        if subpath.is_empty() && named.is_empty() {
            let fields = ["source", "exports", "module", "main", "types"];
            named.extend(fields.iter().flat_map(|field| strings(&manifest[field])).map(str::to_owned));
        }
        let in_sources = |path: &String| {
            let (_, inside) = path.trim_start_matches("./").split_once('/')?;
            Some(format!("src/{}", inside.replace(".d.ts", "")))
        };
        let sources: Vec<String> = named.iter().filter_map(in_sources).collect();
        sources.into_iter().chain(named).chain([format!(".{subpath}"), format!("src{subpath}")]).collect()
    }

    /// A compiler option, and the folder of the config in the `extends` chain that sets it.
    fn option(&self, config: &str, name: &str, depth: usize) -> Option<(&'a str, &Value)> {
        let (&path, json) = self.files.get_key_value(config)?;
        if let Some(value) = json["compilerOptions"].get(name) {
            return Some((paths::parent(path), value));
        }
        let bases = strings(&json["extends"]);
        let depth = depth.checked_sub(1)? / bases.len().max(1);
        bases.into_iter().rev().find_map(|base| {
            let (folder, base) =
                if base.starts_with('.') { (paths::parent(path), base) } else { self.package(path, base)? };
            let base = paths::join(folder, base)?;
            ["", ".json", "/tsconfig.json"].iter().find_map(|end| self.option(&format!("{base}{end}"), name, depth))
        })
    }
}
