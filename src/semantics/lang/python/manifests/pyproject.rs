//! Reads the manifests that are written in TOML: `pyproject.toml` with each tool's table, `Pipfile` and lock files.
//!
//! Invariant: a setting of an unexpected type is passed over, and the rest of the file still counts.

use toml::Value;

use super::{Manifest, PRIVATE_CLASSIFIER, normalize};
use crate::base::paths;

/// The settings that hold requirements: as a list, or as a table of lists.
const REQUIREMENT_LISTS: [&str; 7] = [
    "project.dependencies",
    "project.optional-dependencies",
    "dependency-groups",
    "build-system.requires",
    "tool.uv.dev-dependencies",
    "tool.pdm.dev-dependencies",
    "tool.rye.dev-dependencies",
];

/// The settings that hold a table with an entry for each dependency.
const DEPENDENCY_TABLES: [&str; 5] = [
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.uv.sources",
    "tool.pixi.dependencies",
    "tool.pixi.pypi-dependencies",
];

/// The settings that name one or several folders from which modules are imported.
const ROOTS: [&str; 12] = [
    "tool.setuptools.packages.find.where",
    "tool.pdm.build.package-dir",
    "tool.pdm.package-dir",
    "tool.uv.build-backend.module-root",
    "tool.maturin.python-source",
    "tool.hatch.build.dev-mode-dirs",
    "tool.pytest.pythonpath",
    "tool.mypy.mypy_path",
    "tool.pyright.extraPaths",
    "tool.basedpyright.extraPaths",
    "tool.ty.environment.root",
    "tool.ty.environment.extra-paths",
];

pub fn read(file: &Value, manifest: &mut Manifest) {
    let metadata = |key: &str| {
        setting(file, "project").and_then(|project| project.get(key)).or_else(|| setting(file, "tool.poetry")?.get(key))
    };
    let name = metadata("name").or_else(|| setting(file, "tool.flit.metadata.module"));
    manifest.name = name.and_then(Value::as_str).map(normalize);
    manifest.version = metadata("version").and_then(Value::as_str).map(str::to_owned);
    let is_off = |key: &&str| setting(file, key).and_then(Value::as_bool) == Some(false);
    manifest.is_private = ["tool.poetry.package-mode", "tool.uv.package", "tool.pdm.distribution"].iter().any(is_off)
        || strings(metadata("classifiers")).any(|classifier| classifier.starts_with(PRIVATE_CLASSIFIER));
    read_dependencies(file, manifest);

    for key in ROOTS {
        manifest.roots.extend(strings(setting(file, key)).map(str::to_owned));
    }
    // These options are written as in an INI file, where white space divides a list.
    let pytest_paths = strings(setting(file, "tool.pytest.ini_options.pythonpath"));
    manifest.roots.extend(pytest_paths.flat_map(str::split_whitespace).map(str::to_owned));

    for (package, folder) in entries(setting(file, "tool.setuptools.package-dir")) {
        if let Some(folder) = folder.as_str() {
            manifest.place(package, folder);
        }
    }
    for package in items(setting(file, "tool.poetry.packages")) {
        read_poetry_package(package, manifest);
    }
    for key in ["tool.hatch.build", "tool.hatch.build.targets.wheel", "tool.scikit-build.wheel"] {
        if let Some(wheel) = setting(file, key) {
            read_wheel(wheel, manifest);
        }
    }
}

fn read_dependencies(file: &Value, manifest: &mut Manifest) {
    for key in REQUIREMENT_LISTS {
        let list = setting(file, key);
        let grouped = entries(list).flat_map(|(_, group)| strings(Some(group)));
        for requirement in strings(list).chain(grouped) {
            manifest.require(requirement);
        }
    }
    for (_, environment) in entries(setting(file, "tool.hatch.envs")) {
        let extra = strings(environment.get("extra-dependencies"));
        for requirement in strings(environment.get("dependencies")).chain(extra) {
            manifest.require(requirement);
        }
    }
    for key in DEPENDENCY_TABLES {
        read_dependency_table(setting(file, key), manifest);
    }
    for (_, group) in entries(setting(file, "tool.poetry.group")) {
        read_dependency_table(group.get("dependencies"), manifest);
    }
}

fn read_dependency_table(table: Option<&Value>, manifest: &mut Manifest) {
    for (name, source) in entries(table) {
        manifest.require(name);
        if source.get("path").is_some() || source.get("workspace").is_some() {
            manifest.local.push(normalize(name));
        }
    }
}

/// Reads `{ include = "cart", from = "lib", to = "shop" }`.
fn read_poetry_package(package: &Value, manifest: &mut Manifest) {
    let text_of = |key: &str| package.get(key).and_then(Value::as_str).unwrap_or("");
    let include = text_of("include");
    if text_of("to").is_empty() {
        manifest.place("", text_of("from"));
    } else {
        manifest.place(&format!("{}/{include}", text_of("to")), &format!("{}/{include}", text_of("from")));
    }
}

/// Reads the settings with which Hatch and scikit-build choose the folders of a wheel.
fn read_wheel(wheel: &Value, manifest: &mut Manifest) {
    // A listed package is installed under its last name alone.
    for package in strings(wheel.get("packages")) {
        manifest.place("", paths::parent(package.trim_end_matches('/')));
    }
    for root in strings(wheel.get("sources")) {
        manifest.place("", root);
    }
    for (folder, package) in entries(wheel.get("sources")).chain(entries(wheel.get("force-include"))) {
        if let Some(package) = package.as_str() {
            manifest.place(package.trim_end_matches(".py"), folder.trim_end_matches(".py"));
        }
    }
}

pub fn read_pytest(file: &Value, manifest: &mut Manifest) {
    manifest.roots.extend(strings(setting(file, "pytest.pythonpath")).map(str::to_owned));
}

/// Any table of a `Pipfile` but those of its settings is a category of packages.
pub fn read_pipfile(file: &Value, manifest: &mut Manifest) {
    for (category, packages) in entries(Some(file)) {
        if !matches!(category, "source" | "requires" | "scripts" | "pipenv") {
            read_dependency_table(Some(packages), manifest);
        }
    }
}

/// Reads the lock file of uv, Poetry or PDM, or a `pylock.toml`.
pub fn read_lock(file: &Value, manifest: &mut Manifest) {
    for package in items(file.get("package")).chain(items(file.get("packages"))) {
        let Some(name) = package.get("name").and_then(Value::as_str) else { continue };
        manifest.require(name);
        let folder_keys = ["source.editable", "source.virtual", "source.directory", "directory", "path"];
        let is_in_folder = folder_keys.iter().any(|key| setting(package, key).is_some())
            || setting(package, "source.type").and_then(Value::as_str) == Some("directory");
        if is_in_folder {
            manifest.local.push(normalize(name));
        }
    }
}

fn setting<'v>(table: &'v Value, dotted_key: &str) -> Option<&'v Value> {
    dotted_key.split('.').try_fold(table, |table, key| table.get(key))
}

fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&str, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// A string by itself, or those in a list.
fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    value.into_iter().chain(items(value)).filter_map(Value::as_str)
}
