//! Reads `go.mod` and `go.work` files, and works out where each module gets the modules that it uses.
//!
//! Invariant: a required module is one of the tree only if a `replace` or a workspace's `use` leads to its folder.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::paths;

/// What a `go.mod` file declares.
pub struct Module<'a> {
    /// The import path of `folder`, such as `github.com/gin-gonic/gin`.
    pub path: &'a str,
    pub folder: &'a str,
    /// The modules that it can import from, itself among them, by their paths. A workspace shares them.
    pub sources: Arc<FxHashMap<&'a str, Source>>,
}

/// The modules that one `go.work` file builds together.
struct Workspace<'a> {
    folders: FxHashSet<&'a str>,
    sources: Arc<FxHashMap<&'a str, Source>>,
}

#[derive(Clone)]
pub enum Source {
    Folder(String),
    /// The module is downloaded, or lies outside the tree.
    Outside,
}

/// The directives of a `go.mod` or `go.work` file that say where modules are.
#[derive(Default)]
struct Manifest<'a> {
    folder: &'a str,
    module: Option<&'a str>,
    /// The version of each required module.
    required: FxHashMap<&'a str, &'a str>,
    replacements: Vec<Replacement<'a>>,
    /// The folders of a workspace's modules.
    used: Vec<String>,
    /// The first thing that is wrong with the file. The other lines still count.
    fault: Option<String>,
}

struct Replacement<'a> {
    module: &'a str,
    /// If there is one, only this version is replaced.
    version: Option<&'a str>,
    source: Source,
}

pub fn check(file_name: &str, text: &str) -> Result<(), String> {
    let manifest = Manifest::parse("", text);
    if let Some(fault) = manifest.fault {
        return Err(fault);
    }
    // An empty `go.mod` is a common way to keep a folder out of the module around it.
    if file_name == "go.mod" && manifest.module.is_none() && !manifest.required.is_empty() {
        return Err("it has no module line".to_owned());
    }
    Ok(())
}

/// The modules of the tree, in the order of `files`.
pub fn modules<'a>(files: &[(&'a str, &'a str)]) -> Vec<Module<'a>> {
    let mut go_mods = FxHashMap::default();
    for &(path, text) in files.iter().filter(|(path, _)| paths::file_name(path) == "go.mod") {
        go_mods.insert(paths::parent(path), Manifest::parse(paths::parent(path), text));
    }
    let mut workspaces = FxHashMap::default();
    for &(path, text) in files.iter().filter(|(path, _)| paths::file_name(path) == "go.work") {
        let go_work = Manifest::parse(paths::parent(path), text);
        let members: Vec<&Manifest> = go_work.used.iter().filter_map(|folder| go_mods.get(folder.as_str())).collect();
        let folders = members.iter().map(|member| member.folder).collect();
        workspaces.insert(go_work.folder, Workspace { folders, sources: Arc::new(sources(&members, Some(&go_work))) });
    }

    let mut modules = Vec::new();
    for &(file, _) in files.iter().filter(|(file, _)| paths::file_name(file) == "go.mod") {
        let own = &go_mods[paths::parent(file)];
        let Some(path) = own.module else { continue };
        let sources = match paths::folders_above(file).find_map(|folder| workspaces.get(folder)) {
            Some(workspace) if workspace.folders.contains(own.folder) => Arc::clone(&workspace.sources),
            _ => Arc::new(sources(&[own], None)),
        };
        modules.push(Module { path, folder: own.folder, sources });
    }
    modules
}

/// Where each module comes from, for modules that are built together. Each step overrules those before it.
fn sources<'a>(members: &[&Manifest<'a>], workspace: Option<&Manifest<'a>>) -> FxHashMap<&'a str, Source> {
    let mut sources = FxHashMap::default();
    for member in members {
        sources.extend(member.required.keys().map(|&module| (module, Source::Outside)));
    }
    for replacement in members.iter().copied().chain(workspace).flat_map(|manifest| &manifest.replacements) {
        let is_required =
            |version| members.iter().any(|member| member.required.get(replacement.module) == Some(&version));
        if replacement.version.is_none_or(is_required) {
            sources.insert(replacement.module, replacement.source.clone());
        }
    }
    for member in members {
        if let Some(path) = member.module {
            sources.insert(path, Source::Folder(member.folder.to_owned()));
        }
    }
    sources
}

impl<'a> Manifest<'a> {
    fn parse(folder: &'a str, text: &'a str) -> Self {
        let mut manifest = Self { folder, ..Self::default() };
        // This is `require` on the lines between `require (` and `)`.
        let mut open_block = None;
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            let words = words(line);
            let mut is_valid = true;
            match (open_block, &words[..]) {
                (_, []) | (None, [_, "(", ")"]) => {}
                (Some(_), [")"]) => open_block = None,
                (None, &[verb, "("]) => open_block = Some(verb),
                (Some(verb), arguments) => is_valid = manifest.add(verb, arguments),
                (None, [verb, arguments @ ..]) => is_valid = manifest.add(verb, arguments),
            }
            if !is_valid && manifest.fault.is_none() {
                manifest.fault = Some(format!("line {}: this is no valid directive", index + 1));
            }
        }
        if let Some(verb) = open_block {
            manifest.fault.get_or_insert_with(|| format!("the block of `{verb}` is not closed"));
        }
        manifest
    }

    /// Takes in one directive, and returns whether it is well formed.
    fn add(&mut self, verb: &str, arguments: &[&'a str]) -> bool {
        match (verb, arguments) {
            ("module", &[path]) => self.module = Some(path),
            ("require", &[module, version]) => {
                self.required.insert(module, version);
            }
            ("use", &[relative]) => self.used.extend(self.folder_at(relative)),
            ("replace", &[module, "=>", target] | &[module, "=>", target, _]) => self.replace(module, None, target),
            ("replace", &[module, version, "=>", target] | &[module, version, "=>", target, _]) => {
                self.replace(module, Some(version), target);
            }
            ("module" | "require" | "use" | "replace", _) => return false,
            // Later versions of Go may add directives.
            _ => return !arguments.is_empty() && verb.bytes().all(|byte| byte.is_ascii_lowercase()),
        }
        true
    }

    fn replace(&mut self, module: &'a str, version: Option<&'a str>, target: &str) {
        let folder = if target.starts_with('.') { self.folder_at(target) } else { None };
        self.replacements.push(Replacement { module, version, source: folder.map_or(Source::Outside, Source::Folder) });
    }

    fn folder_at(&self, relative: &str) -> Option<String> {
        if relative.starts_with('/') { None } else { paths::join(self.folder, &relative.replace('\\', "/")) }
    }
}

/// The words of a line up to its comment, without their quotes. A round bracket is a word by itself.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() && !rest.starts_with("//") {
        let length = if let Some(quoted) = rest.strip_prefix(['"', '`']) {
            quoted.find(['"', '`']).map_or(rest.len(), |end| end + 2)
        } else if rest.starts_with(['(', ')']) {
            1
        } else {
            let end = rest.find(|next: char| next.is_whitespace() || matches!(next, '(' | ')')).unwrap_or(rest.len());
            rest[..end].find("//").unwrap_or(end)
        };
        words.push(rest[..length].trim_matches(['"', '`']));
        rest = rest[length..].trim_start();
    }
    words
}
