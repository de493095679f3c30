//! Reads the aliases in the config files of bundlers, frameworks and test runners.
//!
//! These tools wrap their settings in many ways, but call them much the same. So a file is searched for the keys that
//! matter, wherever they stand.
//!
//! Invariant: a setting whose value cannot be told without running the file gives no alias.

use serde_json::{Map, Value};

use super::aliases::{self, Alias, Aliases, Pattern, Precedence, ROOT};
use super::constants::{Constants, REGEX};
use super::packages::Packages;
use super::project_files::{Documents, MANIFEST, strings};
use crate::base::paths;
use crate::semantics::extract::{Node, children};
use crate::semantics::lang::script::TYPESCRIPT;

/// The tools whose config is called `TOOL.config.js`, or `TOOL.config.dev.ts` and the like.
const TOOLS: &str = "vite vitest rollup rolldown rspack rsbuild next nuxt astro svelte vue quasar craco metro babel \
    jest electron wxt";
/// The keys of the settings that are read.
const KEYS: [&str; 12] = [
    "alias",
    "resolveAlias",
    "extraNodeModules",
    "entries",
    "moduleNameMapper",
    "modules",
    "modulePaths",
    "moduleDirectories",
    "root",
    "rootDir",
    "srcDir",
    "lib",
];

pub fn is_config(name: &str) -> bool {
    let tool = tool_of(name);
    let has_config_name = match tool {
        "webpack" | "config-overrides" => true,
        "babelrc" => return name == ".babelrc" || is_code(name) || name.ends_with(".json"),
        _ => name.contains(".config.") && TOOLS.split(' ').any(|known| known == tool),
    };
    has_config_name && (is_code(name) || matches!(name, "jest.config.json" | "babel.config.json"))
}

/// Gives `vite` for `vite.config.ts`.
pub fn tool_of(name: &str) -> &str {
    name.trim_start_matches('.').split('.').next().unwrap_or_default()
}

pub fn is_code(name: &str) -> bool {
    matches!(paths::extension(name), "js" | "cjs" | "mjs" | "ts" | "cts" | "mts")
}

/// One of the [`KEYS`] with its value.
struct Setting {
    key: String,
    /// The key of the object that has it, such as `resolve`.
    parent: String,
    value: Value,
}

/// One config file, or one tool's part of a manifest.
struct ToolConfig<'c> {
    path: &'c str,
    tool: &'c str,
    /// The folder that its relative paths start from.
    base: String,
    packages: &'c Packages<'c>,
}

pub fn add(aliases: &mut Aliases, project_files: &[(&str, &str)], documents: &Documents, packages: &Packages) {
    for &(path, text) in project_files {
        let name = paths::file_name(path);
        let config = |tool| ToolConfig { path, tool, base: paths::parent(path).to_owned(), packages };
        let document = documents.get(path);
        if name == MANIFEST
            && let Some(manifest) = document
        {
            for tool in ["babel", "jest"] {
                config(tool).add(aliases, &settings_in_data(&manifest[tool], ""));
            }
            // These are the fields of Parcel and of the package `module-alias`.
            for field in ["alias", "_moduleAliases"] {
                config(field).add_map(aliases, &manifest[field], Precedence::First);
            }
        } else if is_config(name) {
            let settings = match document {
                Some(document) => settings_in_data(document, ""),
                None => settings_in_code(path, text, working_folder(path, packages)),
            };
            config(tool_of(name)).add(aliases, &settings);
        }
    }
}

/// Webpack's configs often lie in a folder of their own. Other tools are run where their config is.
fn working_folder<'p>(path: &'p str, packages: &Packages) -> &'p str {
    let folder = paths::parent(path);
    if tool_of(paths::file_name(path)) == "webpack" { packages.folder_of(path).unwrap_or(folder) } else { folder }
}

fn settings_in_data(value: &Value, parent: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    for item in value.as_array().into_iter().flatten() {
        settings.extend(settings_in_data(item, parent));
    }
    for (key, value) in value.as_object().into_iter().flatten() {
        if KEYS.contains(&key.as_str()) {
            settings.push(Setting { key: key.clone(), parent: parent.to_owned(), value: value.clone() });
        } else {
            settings.extend(settings_in_data(value, key));
        }
    }
    settings
}

fn settings_in_code(path: &str, text: &str, working_folder: &str) -> Vec<Setting> {
    let Some(tree) = TYPESCRIPT.parse(text) else { return Vec::new() };
    let root = tree.root();
    let mut constants = Constants::new(root, path, working_folder);
    let setting = |node| setting_at(node, &mut constants);
    root.descendants().filter_map(setting).collect()
}

fn setting_at<'t>(node: Node<'t>, constants: &mut Constants<'t>) -> Option<Setting> {
    match node.kind() {
        "pair" | "shorthand_property_identifier" => {
            let key = unquoted(node.field("key").unwrap_or(node));
            if !KEYS.contains(&key) {
                return None;
            }
            let parent = node.parent()?.parent()?.field("key").map_or("", unquoted);
            let value = constants.value(node.field("value").or(Some(node)));
            Some(Setting { key: key.to_owned(), parent: parent.to_owned(), value })
        }
        "assignment_expression" => assigned_setting(node, constants),
        "call_expression" => setting_by_call(node, constants),
        _ => None,
    }
}

/// Reads `config.resolve.alias = { … }` and `config.resolve.alias["@"] = …`.
fn assigned_setting<'t>(assignment: Node<'t>, constants: &mut Constants<'t>) -> Option<Setting> {
    let left = assignment.field("left")?;
    let holder = left.field("object")?.text_of("property");
    let key = left.text_of("property");
    if holder == "alias" {
        let name = if key.is_empty() { constants.text(left.field("index"))? } else { key.to_owned() };
        return Some(one_alias(name, constants.value(assignment.field("right"))));
    }
    if !KEYS.contains(&key) {
        return None;
    }
    Some(Setting { key: key.to_owned(), parent: holder.to_owned(), value: constants.value(assignment.field("right")) })
}

/// Reads `config.resolve.alias.set("@", …)`, which may be chained, and the calls that add a map of aliases.
fn setting_by_call<'t>(call: Node<'t>, constants: &mut Constants<'t>) -> Option<Setting> {
    let function = call.field("function")?;
    let mut arguments = children(call.field("arguments"));
    if function.text_of("property") == "set" && function.text_of("object").contains(".alias") {
        let name = constants.text(arguments.next())?;
        return Some(one_alias(name, constants.value(arguments.next())));
    }
    let adds_map = match function.text() {
        "addWebpackAlias" => true,
        "Object.assign" => arguments.next()?.text_of("property") == "alias",
        _ => false,
    };
    if !adds_map {
        return None;
    }
    Some(Setting { key: "alias".into(), parent: String::new(), value: constants.value(arguments.next()) })
}

fn one_alias(name: String, target: Value) -> Setting {
    Setting { key: "alias".into(), parent: String::new(), value: Value::Object(Map::from_iter([(name, target)])) }
}

fn unquoted<'t>(key: Node<'t>) -> &'t str {
    key.text().trim_matches(['"', '\''])
}

impl ToolConfig<'_> {
    fn add(mut self, aliases: &mut Aliases, settings: &[Setting]) {
        if self.tool == "jest"
            && let Some(root) = settings.iter().find(|setting| setting.key == "rootDir")
            && let Some(folder) = root.value.as_str().and_then(|root| self.path_in_tree(root))
        {
            self.base = folder;
        }
        for Setting { key, parent, value } in settings {
            let is_for_tests = matches!(self.tool, "jest" | "vitest") || parent == "test";
            let precedence = if is_for_tests { Precedence::Last } else { Precedence::First };
            match (self.tool, key.as_str()) {
                (_, "alias" | "resolveAlias" | "extraNodeModules" | "moduleNameMapper")
                | ("rollup" | "rolldown", "entries") => self.add_map(aliases, value, precedence),
                ("jest", "modulePaths" | "moduleDirectories") => {
                    self.add_folders(aliases, &Pattern::Any, value, precedence);
                }
                ("babel" | "babelrc", "root") => self.add_folders(aliases, &Pattern::Any, value, Precedence::AsRoot),
                (_, "modules") if parent == "resolve" => {
                    self.add_folders(aliases, &Pattern::Any, value, Precedence::AsRoot);
                }
                ("svelte", "lib") if parent == "files" => {
                    self.add_folders(aliases, &Pattern::Start("$lib".into()), value, precedence);
                }
                ("nuxt" | "wxt", "srcDir") => {
                    for name in ["~", "@"] {
                        self.add_folders(aliases, &Pattern::Start(name.into()), value, precedence);
                    }
                }
                _ => {}
            }
        }
    }

    /// Adds `{ "@": "./src" }`, or Vite's list of `{ find, replacement }`.
    fn add_map(&self, aliases: &mut Aliases, map: &Value, precedence: Precedence) {
        for (key, targets) in map.as_object().into_iter().flatten() {
            self.add_targets(aliases, self.pattern(key), targets, precedence);
        }
        for entry in map.as_array().into_iter().flatten() {
            let pattern = match entry["find"][REGEX].as_str() {
                Some(source) => aliases::regex(source).map(Pattern::Part),
                None => entry["find"].as_str().and_then(|name| self.pattern(name)),
            };
            self.add_targets(aliases, pattern, &entry["replacement"], precedence);
        }
    }

    fn pattern(&self, key: &str) -> Option<Pattern> {
        if self.tool == "jest" || key.starts_with('^') {
            return aliases::regex(key).map(Pattern::Whole);
        }
        // Webpack ends a name with `$` to match it alone.
        if let Some(name) = key.strip_suffix('$').filter(|name| !name.is_empty()) {
            return Some(Pattern::Exact(name.to_owned()));
        }
        Some(Pattern::Start(key.trim_end_matches("/*").trim_end_matches('/').to_owned()))
    }

    fn add_targets(&self, aliases: &mut Aliases, pattern: Option<Pattern>, targets: &Value, precedence: Precedence) {
        let Some(pattern) = pattern else { return };
        for target in strings(targets) {
            let target = target.trim_end_matches("/*");
            // These tools take every target for a path, even without a dot before it.
            let is_path = matches!(self.tool, "svelte" | "_moduleAliases") || target.starts_with("<rootDir>");
            let target = match self.path_in_tree(target) {
                Some(path) if is_path => format!("{ROOT}/{path}"),
                _ => target.to_owned(),
            };
            let alias = Alias { pattern: pattern.clone(), target, base: self.base.clone(), precedence };
            aliases.add_from(self.path, alias, self.packages);
        }
    }

    fn add_folders(&self, aliases: &mut Aliases, pattern: &Pattern, folders: &Value, precedence: Precedence) {
        for folder in strings(folders).into_iter().filter(|folder| !folder.ends_with("node_modules")) {
            let target = self.path_in_tree(folder).map(|path| format!("{ROOT}/{path}"));
            self.add_targets(aliases, Some(pattern.clone()), &target.into(), precedence);
        }
    }

    fn path_in_tree(&self, written: &str) -> Option<String> {
        match written.strip_prefix(ROOT) {
            Some(from_root) => paths::join("", from_root),
            None => paths::join(&self.base, written.trim_start_matches("<rootDir>")),
        }
    }
}
