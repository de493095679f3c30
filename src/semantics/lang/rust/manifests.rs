//! Reads the `Cargo.toml` files of a tree, and works out which crate each name means in each package.
//!
//! Invariant: a declared dependency is a package of the tree only if a path leads to it, in its own entry, in its
//! workspace's or in a patch. Its name alone never makes it one.

use rustc_hash::FxHashMap;
use toml::{Table, Value};

use crate::base::paths;

const DEPENDENCY_TABLES: [&str; 5] =
    ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];
const TARGET_TABLES: [&str; 4] = ["bin", "test", "example", "bench"];

/// What one manifest says of its package.
pub struct Package {
    /// It is `None` for a manifest that only gathers a workspace.
    pub name: Option<String>,
    pub version: Option<String>,
    /// Whether it may go to a registry.
    pub may_be_published: bool,
    /// Whether it has a `[[bin]]`.
    pub names_a_program: bool,
    pub library: Option<Library>,
    /// The root files that the manifest names for its other targets.
    pub roots: Vec<String>,
    /// The dependencies, under the names that code uses for them.
    pub dependencies: FxHashMap<String, Source>,
    /// In the 2015 edition, which is the default, `use` paths start at the crate root.
    pub is_2015_edition: bool,
}

pub struct Library {
    /// The name that code uses for it, unless a manifest renames it.
    pub name: String,
    /// The path of its root file, which need not exist.
    pub root: String,
}

/// Where a dependency comes from.
pub enum Source {
    /// It is the library of the tree whose root file should be at this path.
    Tree(String),
    /// It is in a registry, another repository or a folder outside the tree.
    Outside,
}

/// A manifest, and the folder that its paths start from.
#[derive(Clone, Copy)]
struct Manifest<'m> {
    folder: &'m str,
    table: &'m Table,
}

struct Manifests<'a> {
    by_folder: FxHashMap<&'a str, Table>,
}

pub fn check(_file_name: &str, text: &str) -> Result<(), String> {
    parse(text).map(drop)
}

pub fn parse(text: &str) -> Result<Table, String> {
    let text = text.trim_start_matches('\u{feff}');
    text.parse().map_err(|error: toml::de::Error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        format!("line {line}: {}", error.message().trim_end())
    })
}

/// The packages of the manifests that parse, each with its folder, in the order of `files`.
pub fn packages<'a>(files: &[(&'a str, &'a str)]) -> Vec<(&'a str, Package)> {
    let parsed = files.iter().filter_map(|&(path, text)| Some((paths::parent(path), parse(text).ok()?)));
    let manifests = Manifests { by_folder: parsed.collect() };
    let folders = files.iter().map(|&(path, _)| paths::parent(path));
    folders.filter_map(|folder| Some((folder, manifests.package(manifests.at(folder)?)))).collect()
}

/// How code spells a package's name: `serde_json` for `serde-json`.
fn crate_name(package: &str) -> String {
    package.replace('-', "_")
}

fn text_of<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    value.get(key)?.as_str()
}

impl<'m> Manifest<'m> {
    fn setting(self, table: &str, key: &str) -> Option<&'m Value> {
        self.table.get(table)?.get(key)
    }

    fn text(self, table: &str, key: &str) -> Option<&'m str> {
        self.setting(table, key)?.as_str()
    }

    fn path(self, relative: &str) -> Option<String> {
        if relative.starts_with('/') { None } else { paths::join(self.folder, &relative.replace('\\', "/")) }
    }

    fn library(self) -> Option<Library> {
        let name = self.text("lib", "name").or(self.text("package", "name"))?;
        Some(Library { name: crate_name(name), root: self.path(self.text("lib", "path").unwrap_or("src/lib.rs"))? })
    }

    /// Every table of dependencies, with those for one platform such as `[target.'cfg(unix)'.dependencies]`.
    fn dependency_tables(self) -> impl Iterator<Item = &'m Table> {
        let platforms = self.table.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
        let holders = [self.table].into_iter().chain(platforms.filter_map(Value::as_table));
        holders.flat_map(|holder| DEPENDENCY_TABLES.into_iter().filter_map(move |name| holder.get(name)?.as_table()))
    }

    /// The entry of `[patch]` or `[replace]` that takes the place of `dependency`, which asks for `package`.
    fn patch(self, package: &str, dependency: &Value) -> Option<&'m Value> {
        let source = text_of(dependency, "git").or(text_of(dependency, "registry")).unwrap_or("crates-io");
        let is_source = |url: &str| without_git_suffix(url) == without_git_suffix(source);
        let patches = self.table.get("patch").and_then(Value::as_table).into_iter().flatten();
        let mut entries = patches.filter(|(url, _)| is_source(url)).filter_map(|(_, list)| list.as_table()).flatten();
        if let Some((_, patch)) = entries.find(|(key, patch)| text_of(patch, "package").unwrap_or(key) == package) {
            return Some(patch);
        }
        let mut replacements = self.table.get("replace")?.as_table()?.iter();
        let (_, replacement) = replacements.find(|(key, _)| key.split([':', '@']).next() == Some(package))?;
        Some(replacement)
    }
}

fn without_git_suffix(url: &str) -> &str {
    url.trim_end_matches('/').trim_end_matches(".git")
}

impl Manifests<'_> {
    fn at(&self, folder: &str) -> Option<Manifest<'_>> {
        let (&folder, table) = self.by_folder.get_key_value(folder)?;
        Some(Manifest { folder, table })
    }

    /// The manifest of a package's workspace, which is its own if it is in none.
    fn workspace_of<'m>(&'m self, member: Manifest<'m>) -> Manifest<'m> {
        if let Some(folder) = member.text("package", "workspace").and_then(|relative| member.path(relative)) {
            return self.at(&folder).unwrap_or(member);
        }
        let folders = [member.folder].into_iter().chain(paths::folders_above(member.folder));
        let mut above = folders.filter_map(|folder| self.at(folder));
        above.find(|manifest| manifest.table.contains_key("workspace")).unwrap_or(member)
    }

    fn package(&self, manifest: Manifest) -> Package {
        let workspace = self.workspace_of(manifest);
        let mut dependencies = FxHashMap::default();
        for (key, entry) in manifest.dependency_tables().flatten() {
            let (name, source) = self.dependency(manifest, workspace, key, entry);
            dependencies.entry(name).or_insert(source);
        }
        let targets = TARGET_TABLES.into_iter().filter_map(|name| manifest.table.get(name)?.as_array()).flatten();
        let roots = targets.filter_map(|target| text_of(target, "path")).chain(manifest.text("package", "build"));
        let setting = |key: &str| match manifest.setting("package", key) {
            Some(Value::Table(_)) => workspace.setting("workspace", "package").and_then(|shared| shared.get(key)),
            own => own,
        };
        let edition = setting("edition");
        let may_be_published = match setting("publish") {
            Some(Value::Boolean(is_allowed)) => *is_allowed,
            Some(Value::Array(registries)) => !registries.is_empty(),
            _ => true,
        };
        Package {
            name: manifest.text("package", "name").map(str::to_owned),
            version: setting("version").and_then(Value::as_str).map(str::to_owned),
            may_be_published,
            names_a_program: manifest.table.contains_key("bin"),
            library: manifest.library(),
            roots: roots.filter_map(|root| manifest.path(root)).collect(),
            dependencies,
            is_2015_edition: edition.is_none_or(|edition| edition.as_str() == Some("2015")),
        }
    }

    /// The name that code uses for the dependency `key = entry`, and where that comes from.
    fn dependency(&self, manifest: Manifest, workspace: Manifest, key: &str, entry: &Value) -> (String, Source) {
        let shared = workspace.setting("workspace", "dependencies").and_then(|shared| shared.get(key));
        let inherited = if entry.get("workspace").is_some() { shared } else { None };
        let declarer = if inherited.is_some() { workspace } else { manifest };
        let entry = inherited.unwrap_or(entry);

        let renamed_from = text_of(entry, "package");
        let folder = match text_of(entry, "path") {
            Some(path) => declarer.path(path),
            None => {
                let patch = workspace.patch(renamed_from.unwrap_or(key), entry);
                patch.and_then(|patch| workspace.path(text_of(patch, "path")?))
            }
        };
        let Some(folder) = folder else { return (crate_name(key), Source::Outside) };
        match self.at(&folder).and_then(Manifest::library) {
            Some(library) if renamed_from.is_none() => (library.name, Source::Tree(library.root)),
            Some(library) => (crate_name(key), Source::Tree(library.root)),
            // A package whose manifest is broken most likely has the usual layout.
            None => (crate_name(key), Source::Tree(paths::join(&folder, "src/lib.rs").unwrap_or_default())),
        }
    }
}
