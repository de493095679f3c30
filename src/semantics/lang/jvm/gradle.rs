//! Reads Gradle's scripts, in Groovy or Kotlin, and its version catalogs.
//!
//! Invariant: only what a script spells out is seen, such as `project(":core")` or `"group:name:1.0"`.

use super::build::Artifact;
use super::tokens::{Dialect, Tokens};
use crate::base::paths;

#[derive(Default)]
pub struct Script {
    /// The paths of the projects that it includes, such as `:core:data`.
    pub included: Vec<String>,
    pub moved: Vec<Moved>,
    pub needs: Vec<Need>,
    pub artifacts: Vec<Artifact>,
    /// The keys of the catalog's libraries that it uses, as [`key`] gives them.
    pub aliases: Vec<String>,
    pub plugins: Vec<String>,
}

/// A project whose folder is not the one that its path spells.
pub struct Moved {
    pub project: String,
    pub folder: String,
}

/// A dependency of one project on another.
pub struct Need {
    /// The project whose block holds the dependency. It is `None` for the script's own.
    pub user: Option<String>,
    pub project: String,
}

#[derive(Default)]
pub struct Catalog {
    pub libraries: Vec<Library>,
    pub plugins: Vec<String>,
}

pub struct Library {
    pub key: String,
    pub artifact: Artifact,
}

pub fn is_script(name: &str) -> bool {
    name.ends_with(".gradle") || name.ends_with(".gradle.kts")
}

pub fn is_catalog(name: &str) -> bool {
    name.ends_with(".versions.toml")
}

/// What the spellings of one name have in common: `core-ui`, `core.ui` and `coreUi` all give `coreui`.
pub fn key(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn read_script(name: &str, text: &str) -> Script {
    let tokens = Tokens::of(text, if name.ends_with(".kts") { Dialect::Kotlin } else { Dialect::Java });
    let mut script = Script::default();
    for position in 0..tokens.count() {
        let is_member = tokens.before(position, 1) == ".";
        match tokens.text(position) {
            "include" if name.starts_with("settings.") => script.included.extend(strings_after(&tokens, position)),
            "project" if tokens.text(position + 1) == "(" => script.read_project(&tokens, position),
            "projects" if !is_member => {
                let project = names_after(&tokens, position).join(":");
                script.needs.push(Need { user: configured_project(&tokens, position), project });
            }
            "libs" if !is_member => script.aliases.push(key(&names_after(&tokens, position).concat())),
            "id" => script.plugins.extend(strings_after(&tokens, position)),
            "group" => script.artifacts.extend(artifact_in_parts(&tokens, position)),
            _ => script.artifacts.extend(string_at(&tokens, position).and_then(Artifact::from_coordinates)),
        }
    }
    script
}

impl Script {
    /// Reads `project(":core")`, which is a dependency unless a block or a `.projectDir` follows.
    fn read_project(&mut self, tokens: &Tokens, position: usize) {
        let Some(project) = project_path(tokens, position + 1) else { return };
        let after = tokens.skip(position + 1);
        if tokens.text(after) == "." && tokens.text(after + 1) == "projectDir" {
            let mut rest_of_line =
                (after + 2..).take(MAX_TOKENS_TO_STRING).take_while(|&at| !tokens.at(at).starts_line);
            if let Some(folder) = rest_of_line.find_map(|at| string_at(tokens, at)) {
                let in_root = folder.strip_prefix('$').and_then(|rest| rest.split_once('/'));
                self.moved.push(Moved { project, folder: in_root.map_or(folder, |(_, rest)| rest).to_owned() });
            }
        } else if tokens.text(after) != "{" {
            self.needs.push(Need { user: configured_project(tokens, position), project });
        }
    }
}

/// How far a string is looked for, as in `= new File(rootDir, "core")` or `(path = ":core")`.
const MAX_TOKENS_TO_STRING: usize = 8;
/// How many brackets may lie between a dependency and the block of its project.
const MAX_BLOCKS: usize = 8;

/// The path in the brackets that open at `bracket`.
fn project_path(tokens: &Tokens, bracket: usize) -> Option<String> {
    let mut inside = (bracket..tokens.skip(bracket)).take(MAX_TOKENS_TO_STRING);
    inside.find_map(|position| string_at(tokens, position).filter(|text| *text != "path")).map(str::to_owned)
}

/// The project of the block `project(":app") { … }` that a token is in.
fn configured_project(tokens: &Tokens, mut position: usize) -> Option<String> {
    for _ in 0..MAX_BLOCKS {
        position = tokens.at(position).holder;
        let bracket = tokens.at(position.wrapping_sub(1)).partner;
        if tokens.text(position) == "{" && tokens.before(position, 1) == ")" && tokens.before(bracket, 1) == "project" {
            return project_path(tokens, bracket);
        }
    }
    None
}

pub fn string_at<'s>(tokens: &Tokens<'s>, position: usize) -> Option<&'s str> {
    let token = tokens.at(position);
    if token.is_string() { Some(token.text.trim_matches(['"', '\''])) } else { None }
}

/// The arguments in `include 'a', 'b'` or `include("a", "b")`.
fn strings_after(tokens: &Tokens, position: usize) -> Vec<String> {
    let mut strings = Vec::new();
    let mut next = if tokens.text(position + 1) == "(" { position + 2 } else { position + 1 };
    while let Some(string) = string_at(tokens, next) {
        strings.push(string.to_owned());
        if tokens.text(next + 1) != "," {
            break;
        }
        next += 2;
    }
    strings
}

/// Gives `core` and `data` for `projects.core.data`.
fn names_after<'s>(tokens: &Tokens<'s>, position: usize) -> Vec<&'s str> {
    (position + 2..tokens.skip_dotted_name(position)).step_by(2).map(|name| tokens.text(name)).collect()
}

/// Reads `group: 'org.slf4j', name: 'slf4j-api'`, or the same with `=`.
fn artifact_in_parts(tokens: &Tokens, position: usize) -> Option<Artifact> {
    if tokens.text(position + 3) != "," || tokens.text(position + 4) != "name" {
        return None;
    }
    let group = string_at(tokens, position + 2)?.to_owned();
    Some(Artifact { group, name: string_at(tokens, position + 6)?.to_owned() })
}

pub fn read_catalog(text: &str) -> Result<Catalog, String> {
    let table: toml::Table =
        toml::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.message().to_owned())?;
    let section = |name: &str| table.get(name).and_then(toml::Value::as_table).into_iter().flatten();
    let mut catalog = Catalog::default();
    for (alias, entry) in section("libraries") {
        if let Some(artifact) = library(entry) {
            catalog.libraries.push(Library { key: key(alias), artifact });
        }
    }
    for (_, entry) in section("plugins") {
        if let Some(id) = entry.get("id").unwrap_or(entry).as_str() {
            catalog.plugins.push(id.split_once(':').map_or(id, |(id, _)| id).to_owned());
        }
    }
    Ok(catalog)
}

fn library(entry: &toml::Value) -> Option<Artifact> {
    if let Some(coordinates) = entry.get("module").unwrap_or(entry).as_str() {
        return Artifact::from_coordinates(coordinates);
    }
    let group = entry.get("group")?.as_str()?.to_owned();
    Some(Artifact { group, name: entry.get("name")?.as_str()?.to_owned() })
}

/// Whether a script is that of a module: `core/build.gradle`, or `core/core.gradle`.
pub fn is_build_script(path: &str) -> bool {
    let stem = paths::file_name(path).trim_end_matches(".kts").trim_end_matches(".gradle");
    stem == "build" || stem == paths::file_name(paths::parent(path))
}
