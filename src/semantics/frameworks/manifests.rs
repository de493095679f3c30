//! Finds the frameworks that a manifest depends on.
//!
//! Invariant: a dependency is compared as a whole name, so `flask-cors` is not Flask and `next-auth` is not Next.js.

use std::collections::BTreeSet;

use super::framework::is_within;
use super::{catalog, row};
use crate::base::kinds::Wire;
use crate::base::paths;
use crate::semantics::facts::Wiring;

const JSON_SECTIONS: [&str; 5] = ["dependencies", "devDependencies", "peerDependencies", "require", "require-dev"];

/// A row for each framework, if the file is a manifest.
pub(super) fn rows(path: &str, text: &str) -> Vec<Wiring> {
    let Some((ecosystem, dependencies)) = dependencies(path, text) else { return Vec::new() };
    let mut rows = Vec::new();
    for framework in ecosystem.iter().flat_map(|frameworks| frameworks.all) {
        let mut packages = framework.dependencies.split_whitespace().map(str::to_lowercase);
        if packages.any(|package| dependencies.iter().any(|dependency| is_within(dependency, &package))) {
            rows.push(row(Wire::Framework, 1, framework.name, ""));
        }
    }
    rows
}

/// The frameworks that this kind of manifest can name, and the packages that it depends on, in lower case.
fn dependencies(path: &str, text: &str) -> Option<(catalog::Ecosystem, BTreeSet<String>)> {
    let name = paths::file_name(path).to_lowercase();
    let is_in_requirements = paths::file_name(paths::parent(path)) == "requirements";
    let (ecosystem, packages) = match (name.as_str(), paths::extension(&name)) {
        ("package.json", _) => (catalog::NPM, of_json(text)),
        ("composer.json", _) => (catalog::COMPOSER, of_json(text)),
        ("cargo.toml", _) => (catalog::CARGO, of_toml(text)),
        ("pyproject.toml" | "pipfile", _) => (catalog::PYPI, of_toml(text)),
        ("setup.py" | "setup.cfg", _) => (catalog::PYPI, of_lines(text)),
        (_, "txt" | "in") if name.contains("requirements") || is_in_requirements => (catalog::PYPI, of_lines(text)),
        ("go.mod", _) => (catalog::GO, of_lines(text)),
        ("gemfile", _) | (_, "gemspec") => (catalog::GEMS, of_lines(text)),
        ("pom.xml" | "build.gradle" | "build.gradle.kts" | "libs.versions.toml" | "build.sbt", _) => {
            (catalog::MAVEN, of_lines(text))
        }
        (_, "csproj") => (catalog::NUGET, of_lines(text)),
        ("pubspec.yaml", _) => (catalog::PUB, of_pubspec(text)),
        ("package.swift", _) => (catalog::SWIFT, of_lines(text)),
        ("mix.exs", _) => (catalog::HEX, of_lines(text)),
        _ => return None,
    };
    Some((ecosystem, packages.into_iter().map(|package| package.to_lowercase()).collect()))
}

/// A manifest that does not parse is reported where its language reads it.
fn of_json(text: &str) -> Vec<String> {
    let Ok(manifest) = serde_json::from_str::<serde_json::Value>(text) else { return Vec::new() };
    let sections = JSON_SECTIONS.iter().filter_map(|section| manifest[section].as_object());
    sections.flat_map(|section| section.keys().cloned()).collect()
}

fn of_pubspec(text: &str) -> Vec<String> {
    let Ok(manifest) = serde_saphyr::from_str::<serde_json::Value>(text) else { return Vec::new() };
    manifest["dependencies"].as_object().into_iter().flat_map(|section| section.keys().cloned()).collect()
}

fn of_toml(text: &str) -> Vec<String> {
    let mut packages = Vec::new();
    if let Ok(manifest) = text.parse::<toml::Table>() {
        add_from_table(&manifest, false, &mut packages);
    }
    packages
}

/// A section of dependencies has them as its keys, or as a list of requirements such as `"django>=5"`.
fn add_from_table(table: &toml::Table, is_section: bool, packages: &mut Vec<String>) {
    for (key, value) in table {
        let names_section = key.contains("dependenc") || key.ends_with("packages");
        match value {
            toml::Value::Array(requirements) if is_section || names_section => {
                let requirements = requirements.iter().filter_map(toml::Value::as_str);
                packages.extend(requirements.filter_map(|requirement| names_in(requirement).next()));
            }
            _ if is_section => packages.push(key.clone()),
            toml::Value::Table(inner) => add_from_table(inner, names_section, packages),
            _ => {}
        }
    }
}

/// Every name outside comments. Go marks what only a dependency needs as `// indirect`.
fn of_lines(text: &str) -> Vec<String> {
    let is_comment = |line: &str| ["#", "//", "<!--"].iter().any(|mark| line.starts_with(mark));
    let lines = text.lines().map(str::trim).filter(|line| !is_comment(line) && !line.ends_with("// indirect"));
    lines.flat_map(|line| names_in(line.split(" #").next().unwrap_or(line))).collect()
}

fn names_in(text: &str) -> impl Iterator<Item = String> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "._-/".contains(letter);
    text.split(move |letter| !is_in_name(letter)).filter(|name| !name.is_empty()).map(str::to_owned)
}
