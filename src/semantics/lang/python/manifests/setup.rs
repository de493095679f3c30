//! Reads the literal arguments of the `setup(…)` call in a `setup.py`.
//!
//! Invariant: each variable is followed at most once for each argument, so variables that hold each other end.

use rustc_hash::FxHashMap;

use super::super::{PYTHON, last_name, string_text};
use super::{Manifest, PRIVATE_CLASSIFIER, normalize};
use crate::semantics::extract::{Node, children};

/// A script has a handful of these. The limit keeps the work linear in one that has thousands.
const MAX_SETTINGS: usize = 64;
const SETTINGS: [&str; 9] = [
    "name",
    "version",
    "classifiers",
    "package_dir",
    "packages",
    "install_requires",
    "extras_require",
    "tests_require",
    "setup_requires",
];

/// The values that each variable is given.
type Variables<'t> = FxHashMap<&'t str, Vec<Node<'t>>>;

pub fn read(text: &str, manifest: &mut Manifest) {
    let Some(tree) = PYTHON.parse(text) else { return };
    let mut variables = Variables::default();
    let mut settings = Vec::new();
    for node in tree.root().descendants() {
        match node.kind() {
            "assignment" | "augmented_assignment" => {
                variables.entry(node.text_of("left")).or_default().extend(node.field("right"));
            }
            // The arguments are often gathered in a `dict(…)` first.
            "call" if matches!(last_name(node), "setup" | "dict") => {
                let arguments = children(node.field("arguments"));
                settings.extend(arguments.filter(|argument| SETTINGS.contains(&argument.text_of("name"))));
            }
            _ => {}
        }
    }
    for setting in settings.into_iter().take(MAX_SETTINGS) {
        let Some(value) = setting.field("value") else { continue };
        for part in parts(value, variables.clone()) {
            read_part(setting.text_of("name"), part, manifest);
        }
    }
}

/// The strings, pairs and calls that a value is made of.
fn parts<'t>(value: Node<'t>, mut variables: Variables<'t>) -> Vec<Node<'t>> {
    let mut parts = Vec::new();
    let mut pending = vec![value];
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" => pending.extend(variables.remove(node.text()).unwrap_or_default()),
            "string" | "call" => parts.push(node),
            "pair" => {
                parts.push(node);
                pending.extend(node.field("value"));
            }
            // The keys of `about["name"]` are no values.
            "subscript" => {}
            _ => pending.extend(node.children()),
        }
    }
    parts
}

fn read_part(setting: &str, part: Node, manifest: &mut Manifest) {
    match setting {
        "name" => {
            if let Some(name) = string_text(part) {
                manifest.name = Some(normalize(name));
            }
        }
        "version" => manifest.version = string_text(part).map(str::to_owned),
        "classifiers" => {
            manifest.is_private |= string_text(part).is_some_and(|text| text.starts_with(PRIVATE_CLASSIFIER))
        }
        "package_dir" => {
            if let Some(package) = part.field("key").and_then(string_text)
                && let Some(folder) = part.field("value").and_then(string_text)
            {
                manifest.place(package, folder);
            }
        }
        // This is `find_packages("src")` or `find_packages(where="src")`.
        "packages" => {
            for (position, argument) in children(part.field("arguments")).enumerate() {
                let is_where = argument.text_of("name") == "where" || (position == 0 && argument.kind() == "string");
                if is_where && let Some(root) = string_text(argument.field("value").unwrap_or(argument)) {
                    manifest.place("", root);
                }
            }
        }
        _ => {
            for requirement in string_text(part).unwrap_or("").lines() {
                manifest.require(requirement);
            }
        }
    }
}
