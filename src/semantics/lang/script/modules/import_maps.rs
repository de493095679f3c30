//! Reads import maps: those of Deno, those in web pages, and the pins from which Rails makes one.
//!
//! Invariant: of the keys that fit a specifier the longest is tried first, and a scope comes before the whole map.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::aliases::{Alias, Aliases, Pattern, Precedence, VIRTUAL};
use super::packages::Packages;
use super::project_files::{self, DENO, Documents};
use super::{files, patterns};
use crate::base::paths;

pub const RAILS: &str = "importmap.rb";
/// A folder with more pages is a generated site, and its first pages have the same map as the rest.
const MAX_PAGES_IN_FOLDER: usize = 4;

static MAP_IN_PAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)<script[^>]*type\s*=\s*["']?importmap[^>]*>(.*?)</script"#).expect("the pattern is valid")
});

pub fn is_page(name: &str) -> bool {
    paths::extension(name) == "html"
}

/// Lists the files that a `deno.json` names as its map, and the pages that have scripts beside or below them.
pub fn named_files(documents: &Documents, tree: &[&str]) -> Vec<String> {
    let mut folders_with_scripts = FxHashSet::default();
    let mut pages: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for &path in tree {
        if is_page(path) {
            pages.entry(paths::parent(path)).or_default().push(path);
        } else if files::without_code_ending(path) != path {
            for folder in paths::folders_above(path) {
                if !folders_with_scripts.insert(folder) {
                    break;
                }
            }
        }
    }
    let mut named: Vec<String> = documents.iter().filter_map(|(path, document)| map_file(path, document)).collect();
    for (folder, mut in_folder) in pages {
        if folders_with_scripts.contains(folder) || paths::file_name(folder) == "public" {
            in_folder.sort_by_key(|page| paths::file_name(page) != "index.html");
            named.extend(in_folder.into_iter().take(MAX_PAGES_IN_FOLDER).map(str::to_owned));
        }
    }
    named
}

/// The file that a `deno.json` keeps its map in.
fn map_file(path: &str, document: &Value) -> Option<String> {
    if !DENO.contains(&paths::file_name(path)) {
        return None;
    }
    paths::join(paths::parent(path), document["importMap"].as_str()?)
}

pub fn add(aliases: &mut Aliases, project_files: &[(&str, &str)], documents: &Documents, packages: &Packages) {
    for &(path, text) in project_files {
        let name = paths::file_name(path);
        let folder = paths::parent(path);
        if name == RAILS {
            add_pins(aliases, paths::parent(folder), text);
        } else if is_page(name) && text.contains("importmap") {
            for found in MAP_IN_PAGE.captures_iter(text) {
                let Ok(map) = project_files::parse_json(&found[1]) else { continue };
                add_scopes(aliases, &map, folder);
                for alias in entries(&map["imports"], folder) {
                    aliases.add_from(path, alias, packages);
                }
            }
        } else if DENO.contains(&name)
            && let Some(document) = documents.get(path)
        {
            let map_path = map_file(path, document).unwrap_or_else(|| path.to_owned());
            let Some(map) = documents.get(map_path.as_str()) else { continue };
            add_scopes(aliases, map, paths::parent(&map_path));
            for alias in entries(&map["imports"], paths::parent(&map_path)) {
                aliases.add(folder, alias);
            }
        }
    }
}

/// Adds the parts of a map that hold only for the modules in some folder.
fn add_scopes(aliases: &mut Aliases, map: &Value, base: &str) {
    for (scope, imports) in map["scopes"].as_object().into_iter().flatten() {
        let Some(folder) = paths::join(base, scope) else { continue };
        for alias in entries(imports, base) {
            aliases.add(&folder, alias);
        }
    }
}

fn entries(imports: &Value, base: &str) -> Vec<Alias> {
    let mut written: Vec<(&String, &Value)> = imports.as_object().into_iter().flatten().collect();
    written.sort_by_key(|(key, _)| Reverse(key.len()));
    let mut entries = Vec::new();
    for (key, target) in written {
        let Some(target) = target.as_str() else { continue };
        // A page can load an installed package by its path.
        let target = if target.contains("node_modules/") { VIRTUAL } else { target };
        // Deno lets the name of a package stand for its subpaths too.
        let is_path = patterns::is_relative(target) || target.starts_with('/');
        let pattern = if key.ends_with('/') || !is_path {
            Pattern::Start(key.trim_end_matches('/').to_owned())
        } else {
            Pattern::Exact(key.clone())
        };
        entries.push(Alias {
            pattern,
            target: target.to_owned(),
            base: base.to_owned(),
            precedence: Precedence::First,
        });
    }
    entries
}

/// Reads the `pin` and `pin_all_from` lines of the Rails application in `root`.
fn add_pins(aliases: &mut Aliases, root: &str, text: &str) {
    let mut add = |pattern: Pattern, target: String| {
        aliases.add(root, Alias { pattern, target, base: root.to_owned(), precedence: Precedence::First });
    };
    for line in text.lines().map(str::trim) {
        let Some(first) = first_string(line) else { continue };
        let option = |name: &str| line.split_once(name).and_then(|(_, rest)| first_string(rest));
        if line.starts_with("pin_all_from") {
            let Some(name) = option("under:") else { continue };
            add(Pattern::Start(name.to_owned()), format!("./{first}"));
        } else if line.starts_with("pin") {
            // What the application does not have itself comes from a gem, a copy or a URL.
            add(Pattern::Exact(first.to_owned()), format!("./app/javascript/{}", option("to:").unwrap_or(first)));
            add(Pattern::Exact(first.to_owned()), VIRTUAL.to_owned());
        }
    }
}

fn first_string(code: &str) -> Option<&str> {
    code.split(['"', '\'']).nth(1)
}
