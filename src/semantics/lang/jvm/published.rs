//! Finds the modules of a Maven or Gradle build that are libraries, and the files of theirs that outsiders can use.
//!
//! Invariant: a module is a library unless its build file shows that it is not. With a `module-info.java`, it offers
//! only the packages that it exports to everyone.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{Dialect, Tokens};
use super::{gradle, maven};
use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::semantics::link::{FileId, Package, Publication};

pub const MODULE_INFO: &str = "module-info.java";
/// The plugins that make a program of a module, as Gradle's scripts and catalogs spell them.
const APPLICATION_PLUGINS: [&str; 7] = [
    "application",
    "war",
    "orgspringframeworkboot",
    "springboot",
    "ioquarkus",
    "comandroidapplication",
    "androidapplication",
];

/// A source file, with the package that it declares.
pub struct Source<'a> {
    pub file: FileId,
    pub path: &'a str,
    pub package: &'a str,
}

pub fn find<'a>(project_files: &[(&str, &str)], sources: impl Iterator<Item = Source<'a>>) -> Publication {
    let mut publication = Publication::default();
    // For the folder of each module, its manifest if it is published.
    let mut modules: FxHashMap<&str, Option<String>> = FxHashMap::default();
    for (folder, mut package) in packages(project_files) {
        package.is_published &= !is_named_as_a_trial(paths::file_name(folder));
        let manifest = package.manifest.clone();
        modules.insert(folder, if publication.add_package(package) { Some(manifest) } else { None });
    }
    let module_of = |path: &str| paths::folders_above(path).find_map(|folder| modules.get_key_value(folder));

    let mut exported: FxHashMap<&str, FxHashSet<String>> = FxHashMap::default();
    for &(path, text) in project_files.iter().filter(|(path, _)| paths::file_name(path) == MODULE_INFO) {
        if !paths::is_test(path) {
            exported.entry(module_of(path).map_or("", |(folder, _)| *folder)).or_default().extend(exports(text));
        }
    }
    for Source { file, path, package } in sources {
        let (folder, manifest) = match module_of(path) {
            Some((folder, Some(manifest))) => (*folder, manifest.as_str()),
            Some((_, None)) => continue,
            None => ("", ""),
        };
        let is_exported = exported.get(folder).is_none_or(|packages| packages.contains(package));
        if is_exported && is_product(path[folder.len()..].trim_start_matches('/')) {
            publication.add_module(file, manifest, None);
        }
    }
    publication
}

/// Holds for `test-jpms` and `shop-examples`, but not for `shop-test`, which helps users to test their own code.
fn is_named_as_a_trial(module: &str) -> bool {
    let is_trial =
        |word: &str| matches!(word, "tests" | "example" | "examples" | "sample" | "samples" | "benchmarks" | "demo");
    module.starts_with("test-") || module.split(['-', '_']).any(is_trial)
}

/// Whether a file is compiled into its module's artifact, given its path inside the module.
fn is_product(path: &str) -> bool {
    if paths::extension(path) == "kts" {
        return false;
    }
    match path.split('/').collect::<Vec<_>>()[..] {
        // Below a source set, the folders are those of packages, which may have any name.
        ["src", set, "java" | "kotlin", ..] => set == "main" || set.ends_with("Main"),
        _ => !paths::is_auxiliary(path),
    }
}

/// The packages that a `module-info.java` exports without a `to`.
fn exports(text: &str) -> Vec<String> {
    let tokens = Tokens::of(text, Dialect::Java);
    let mut packages = Vec::new();
    for position in (0..tokens.count()).filter(|&position| matches!(tokens.before(position, 1), "{" | ";")) {
        if tokens.text(position) == "exports" {
            let end = tokens.skip_dotted_name(position + 1);
            if tokens.text(end) == ";" {
                packages.push((position + 1..end).map(|part| tokens.text(part)).collect());
            }
        }
    }
    packages
}

/// The package that each folder builds. Where there is a `pom.xml`, that describes it.
fn packages<'a>(project_files: &[(&'a str, &'a str)]) -> BTreeMap<&'a str, Package> {
    let mut packages = BTreeMap::new();
    let scripts: Vec<(&str, Script)> = project_files
        .iter()
        .filter(|(path, _)| gradle::is_script(path) && gradle::is_build_script(path))
        .map(|&(path, text)| (path, Script::read(path, text)))
        .collect();
    let root = scripts.iter().find(|(path, _)| paths::parent(path).is_empty()).map(|(_, script)| script);
    // Where modules say for themselves that they are published, the others are not.
    let modules_decide = !root.is_some_and(|root| root.publishes) && scripts.iter().any(|(_, script)| script.publishes);
    for (path, script) in &scripts {
        let folder = paths::parent(path);
        let package = Package {
            manifest: (*path).to_owned(),
            ecosystem: Ecosystem::Maven,
            name: if folder.is_empty() { root_name(project_files) } else { folder.replace('/', ":") },
            version: script.version.clone().or_else(|| root?.version.clone()),
            is_published: !script.is_application && (script.publishes || !modules_decide),
        };
        packages.insert(folder, package);
    }
    for &(path, text) in project_files.iter().filter(|(path, _)| paths::file_name(path) == maven::FILE_NAME) {
        let Ok(pom) = maven::read(text) else { continue };
        let package = Package {
            manifest: path.to_owned(),
            ecosystem: Ecosystem::Maven,
            name: format!("{}:{}", pom.own.group, pom.own.name),
            version: pom.version,
            is_published: !pom.is_no_library,
        };
        packages.insert(paths::parent(path), package);
    }
    packages
}

/// What `rootProject.name = "shop"` says in the settings at the top of the tree.
fn root_name(project_files: &[(&str, &str)]) -> String {
    let settings = project_files.iter().find(|(path, _)| path.starts_with("settings.gradle"));
    let tokens = Tokens::of(settings.map_or("", |(_, text)| text), Dialect::Java);
    let start = (0..tokens.count()).find(|&at| tokens.text(at) == "rootProject" && tokens.text(at + 2) == "name");
    start.and_then(|at| gradle::string_at(&tokens, at + 4)).unwrap_or(":").to_owned()
}

/// What a Gradle script says of the artifact that it builds.
#[derive(Default)]
struct Script {
    version: Option<String>,
    is_application: bool,
    publishes: bool,
}

impl Script {
    fn read(path: &str, text: &str) -> Self {
        let tokens = Tokens::of(text, if path.ends_with(".kts") { Dialect::Kotlin } else { Dialect::Java });
        let mut script = Self::default();
        for position in 0..tokens.count() {
            let token = tokens.at(position);
            let block = tokens.before(token.holder, 1);
            script.publishes |= token.text.to_ascii_lowercase().contains("publish");
            if token.starts_line && token.text == "version" && matches!(block, "" | "allprojects" | "subprojects") {
                let value = position + if tokens.text(position + 1) == "=" { 2 } else { 1 };
                script.version =
                    gradle::string_at(&tokens, value).filter(|text| !text.contains('$')).map(str::to_owned);
            }
            let starts_statement = token.starts_line || tokens.before(position, 1) == "{";
            if starts_statement && (block == "plugins" || (token.text == "apply" && block.is_empty())) {
                script.is_application |= applies_application_plugin(&tokens, position);
            }
        }
        script
    }
}

/// Reads a line such as `id("application")`, `apply plugin: "war"` or `alias(libs.plugins.android.application)`.
fn applies_application_plugin(tokens: &Tokens, start: usize) -> bool {
    let rest = (start + 1..tokens.count()).take_while(|&at| !tokens.at(at).starts_line && tokens.text(at) != "{");
    let line: Vec<&str> = [start].into_iter().chain(rest).map(|at| tokens.text(at)).collect();
    let is_name = |word: &&str| !matches!(*word, "id" | "alias" | "libs" | "plugins" | "apply" | "plugin");
    let name: String = line.iter().copied().take_while(|word| *word != "version").filter(is_name).collect();
    !line.contains(&"false") && APPLICATION_PLUGINS.contains(&gradle::key(&name).as_str())
}
