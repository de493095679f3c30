//! Reads what manifests declare for people: a description, commands, scripts and tools.
//!
//! Invariant: a manifest that does not parse declares nothing here. The build reports it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Tree, pattern};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::paths;

const NAMES: &str = "package.json composer.json deno.json Cargo.toml pyproject.toml pubspec.yaml setup.py setup.cfg \
    pom.xml build.gradle build.gradle.kts build.sbt Package.swift go.mod Gemfile";
const EXTENSIONS: [&str; 2] = ["gemspec", "csproj"];

/// A description in a manifest that is code or XML. A parent's or a plugin's comes later than the project's own.
static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| {
    let in_xml = r"<[Dd]escription>([^<$]+)</";
    let in_code = r#"(?m)^\s*(?:\w+\.)?(?:description|summary)\s*:?=\s*["']([^"'\n]+)["']"#;
    pattern(&format!("{in_xml}|{in_code}"))
});
/// A command of setuptools, as in `http = httpie.__main__:main`.
static CONSOLE_SCRIPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"([\w-]+) ?= ?([\w.]+:[\w.]+)"));

#[derive(Default)]
pub(super) struct Manifest {
    pub path: FilePath,
    pub text: String,
    pub description: String,
    /// The commands that it installs, each with what it runs.
    pub commands: Vec<(String, String)>,
    /// The scripts that its package manager runs, each with its command.
    pub scripts: Vec<(String, String)>,
}

/// The product's manifests, those nearest to the top first.
pub(super) fn read(tree: &Tree) -> Result<Vec<Manifest>> {
    let is_manifest = |path: &str| {
        let is_named = NAMES.split_whitespace().any(|name| name == paths::file_name(path));
        (is_named || EXTENSIONS.contains(&paths::extension(path))) && !paths::is_in_auxiliary_folder(path)
    };
    tree.nearest(is_manifest).into_iter().map(|path| Ok(Manifest::new(path, tree.text(path)?))).collect()
}

impl Manifest {
    fn new(path: &FilePath, text: String) -> Self {
        let fields: Option<Value> = match paths::extension(path) {
            "json" => serde_json::from_str(&text).ok(),
            "toml" => toml::from_str(&text).ok(),
            "yaml" => serde_saphyr::from_str(&text).ok(),
            _ => return Self::of_code(path, text),
        };
        let fields = fields.unwrap_or_default();
        let at = |pointer: &str| fields.pointer(pointer).unwrap_or(&Value::Null);
        let owners = ["", "/package", "/project", "/tool/poetry", "/workspace/package"];
        let description = owners.iter().find_map(|owner| at(&format!("{owner}/description")).as_str());

        let mut commands = Vec::new();
        for pointer in ["/project/scripts", "/tool/poetry/scripts", "/bin", "/executables"] {
            commands.extend(named_texts(at(pointer)));
        }
        // npm names a single command after its package, and Composer after its file. Cargo has a table for each.
        if let (Some(name), Some(file)) = (at("/name").as_str(), at("/bin").as_str()) {
            commands.push((paths::file_name(name).to_owned(), file.to_owned()));
        }
        for command in at("/bin").as_array().into_iter().flatten() {
            let file = command.as_str().or(command["path"].as_str()).unwrap_or_default();
            let name = command["name"].as_str().unwrap_or(paths::file_name(file));
            commands.push((name.to_owned(), file.to_owned()));
        }
        let scripts = [at("/scripts"), at("/tasks")].into_iter().flat_map(named_texts).collect();
        let description = description.unwrap_or_default().to_owned();
        Self { path: path.clone(), text, description, commands, scripts }
    }

    fn of_code(path: &FilePath, text: String) -> Self {
        let found = DESCRIPTION.captures(&text).and_then(|found| found.get(1).or(found.get(2)));
        let description = found.map_or("", |found| found.as_str()).to_owned();
        let after_key = text.split_once("console_scripts").map_or("", |(_, after)| after);
        let list = after_key.split_once("\n\n").map_or(after_key, |(list, _)| list);
        let commands = CONSOLE_SCRIPT.captures_iter(list).map(|it| (it[1].to_owned(), it[2].to_owned())).collect();
        Self { path: path.clone(), text, description, commands, scripts: Vec::new() }
    }
}

/// The entries of an object whose values are texts. A list of texts is a run of commands.
fn named_texts(object: &Value) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for (name, value) in object.as_object().into_iter().flatten() {
        let steps: Vec<&str> = match value {
            Value::Array(steps) => steps.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().into_iter().collect(),
        };
        entries.push((name.clone(), steps.join(" && ")));
    }
    entries
}
