//! Reads what Python's packaging and test tools say about a project: where its modules are, and what it depends on.
//!
//! Invariant: nothing is run, so a `setup.py` says only what it spells out as literals.

mod ini;
mod pyproject;
mod requirements;
mod setup;

use super::distributions::normalize;
use crate::base::paths;

/// What the files in a folder called `requirements` are usually called.
const REQUIREMENT_SETS: &str = "all base build ci common core default dev develop development doc docs extras lint \
    local main optional prod production runtime staging test testing tests typing";

/// The classifier that makes PyPI refuse an upload starts like this.
const PRIVATE_CLASSIFIER: &str = "Private ::";

/// What one file says. Its paths are relative to its folder.
#[derive(Default)]
pub struct Manifest {
    /// The normalized name of the distribution that the project builds.
    pub name: Option<String>,
    pub version: Option<String>,
    /// Whether it says that the project is not to be built or uploaded.
    pub is_private: bool,
    /// The folders that are put on `sys.path`.
    pub roots: Vec<String>,
    pub placements: Vec<Placement>,
    /// The normalized names of the distributions that it needs.
    pub dependencies: Vec<String>,
    /// Those of the dependencies that come from a folder, and not from a registry.
    pub local: Vec<String>,
}

/// A folder that is installed under a name of the project's choice.
pub struct Placement {
    /// The package's name, with slashes for dots.
    pub package: String,
    pub folder: String,
}

impl Manifest {
    /// Notes that `folder` is installed as `package`. The package without a name is a root.
    fn place(&mut self, package: &str, folder: &str) {
        let package = package.replace('.', "/").trim_matches('/').to_owned();
        if package.is_empty() {
            self.roots.push(folder.to_owned());
        } else {
            self.placements.push(Placement { package, folder: folder.to_owned() });
        }
    }

    /// Notes a requirement such as `requests[socks] >= 2`.
    fn require(&mut self, requirement: &str) {
        let requirement = requirement.trim();
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_' | '.');
        let rest = requirement.trim_start_matches(is_in_name);
        let name = &requirement[..requirement.len() - rest.len()];
        // A path or an address does not say which distribution it holds.
        if !name.starts_with(char::is_alphanumeric) || rest.starts_with(['/', '\\', ':', '+']) {
            return;
        }
        let source = rest.split_once('@').map_or("", |(_, source)| source.trim_start());
        if source.starts_with(['.', '{']) || source.starts_with("file:") {
            self.local.push(normalize(name));
        }
        self.dependencies.push(normalize(name));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Pyproject,
    Pytest,
    Pipfile,
    PipfileLock,
    Lock,
    Ini,
    Setup,
    Requirements,
    /// A name such as `base.txt`, which lists requirements only inside a folder of that name.
    RequirementSet,
    Conda,
}

fn format_of(file_name: &str) -> Option<Format> {
    let stem = paths::without_extension(file_name);
    let is_list = matches!(paths::extension(file_name), "txt" | "in" | "pip" | "lock");
    match file_name {
        "pyproject.toml" => Some(Format::Pyproject),
        "pytest.toml" | ".pytest.toml" => Some(Format::Pytest),
        "Pipfile" => Some(Format::Pipfile),
        "Pipfile.lock" => Some(Format::PipfileLock),
        "uv.lock" | "poetry.lock" | "pdm.lock" => Some(Format::Lock),
        "setup.cfg" | "tox.ini" | "pytest.ini" | ".pytest.ini" | "mypy.ini" => Some(Format::Ini),
        "setup.py" => Some(Format::Setup),
        "environment.yml" | "environment.yaml" => Some(Format::Conda),
        _ if file_name.starts_with("pylock.") && file_name.ends_with(".toml") => Some(Format::Lock),
        _ if is_list && stem.contains("requirements") => Some(Format::Requirements),
        _ if is_list && REQUIREMENT_SETS.split(' ').any(|set| set == stem) => Some(Format::RequirementSet),
        _ => None,
    }
}

pub fn is_project_file(file_name: &str) -> bool {
    format_of(file_name).is_some()
}

/// Says why a manifest cannot be understood.
pub fn check(file_name: &str, text: &str) -> Result<(), String> {
    match format_of(file_name) {
        // Its syntax errors are listed like those of any other source file.
        Some(Format::Setup) | None => Ok(()),
        Some(format) => parse(format, text).map(drop),
    }
}

/// What the file at `path` says, if it is a manifest that can be understood.
pub fn read(path: &str, text: &str) -> Option<Manifest> {
    let format = format_of(paths::file_name(path))?;
    if format == Format::RequirementSet && !is_in_requirements_folder(path) {
        return None;
    }
    parse(format, text).ok()
}

/// The folder of the project that the manifest at `path` speaks for.
pub fn project_folder(path: &str) -> &str {
    let folder = paths::parent(path);
    if is_in_requirements_folder(path) { paths::parent(folder) } else { folder }
}

fn is_in_requirements_folder(path: &str) -> bool {
    let folder = paths::file_name(paths::parent(path));
    folder.starts_with("requirements") || folder == "reqs"
}

fn parse(format: Format, text: &str) -> Result<Manifest, String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut manifest = Manifest::default();
    match format {
        Format::Pyproject => pyproject::read(&parse_toml(text)?, &mut manifest),
        Format::Pytest => pyproject::read_pytest(&parse_toml(text)?, &mut manifest),
        Format::Pipfile => pyproject::read_pipfile(&parse_toml(text)?, &mut manifest),
        Format::Lock => pyproject::read_lock(&parse_toml(text)?, &mut manifest),
        Format::PipfileLock => requirements::read_pipfile_lock(text, &mut manifest)?,
        Format::Ini => ini::read(text, &mut manifest)?,
        Format::Setup => setup::read(text, &mut manifest),
        Format::Requirements | Format::RequirementSet => requirements::read(text, &mut manifest),
        Format::Conda => requirements::read_conda(text, &mut manifest),
    }
    Ok(manifest)
}

fn parse_toml(text: &str) -> Result<toml::Value, String> {
    match text.parse::<toml::Table>() {
        Ok(table) => Ok(toml::Value::Table(table)),
        Err(error) => {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            Err(format!("line {line}: {}", error.message()))
        }
    }
}
