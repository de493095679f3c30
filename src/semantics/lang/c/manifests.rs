//! Reads the packages that CMake, Meson, Autoconf, Bazel, vcpkg and Conan files declare, and says whether a header is
//! plausibly of one of them.
//!
//! Invariant: no manifest says which headers a package has, so a header counts as a dependency's only if its folder
//! or its own name is spelled like the package.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::base::paths;
use crate::semantics::link::Layout;

pub const COMPILE_COMMANDS: &str = "compile_commands.json";
const VCPKG: &str = "vcpkg.json";
const SCRIPTS: [&str; 6] =
    ["CMakeLists.txt", "meson.build", "configure.ac", "MODULE.bazel", "conanfile.txt", "conanfile.py"];

/// The start of a header's path, and a package that has it under another name. Both are as [`spelling`] gives them.
const OTHER_NAMES: [(&str, &str); 14] = [
    ("absl", "abseil"),
    ("gtest", "googletest"),
    ("gmock", "googletest"),
    ("gmock", "gtest"),
    ("benchmark", "googlebenchmark"),
    ("gl", "opengl"),
    ("cl", "opencl"),
    ("grpcpp", "grpc"),
    ("zlib", "z"),
    ("zconf", "zlib"),
    ("bzlib", "bzip"),
    ("openssl", "ssl"),
    ("openssl", "crypto"),
    ("gio", "glib"),
];

/// A command whose first argument names a package.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let commands = "find_package|find_dependency|FetchContent_Declare|ExternalProject_Add|CPMAddPackage|CPMFindPackage\
        |check_library_exists|dependency|subproject|AC_CHECK_LIB|bazel_dep";
    let pattern =
        format!(r#"\b(?i-u:{commands})\s*\(\s*(?:NAME\s+|name\s*=\s*)?["'\[]?(?:g[hl]:[^/\s]+/)?([A-Za-z0-9_+.-]+)"#);
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A command whose later arguments name packages.
static LIST: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\b(?i-u:pkg_check_modules|pkg_search_module|find_library)\s*\(([^)]*)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A folder of other people's code, which is often a submodule and so not in the tree.
static VENDORED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"add_subdirectory\s*\([^)]*?(?:third_?party|3rdparty|extern(?:al)?|vendor|deps)/([A-Za-z0-9_+.-]+)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Conan writes a package as `name/version`, in quotes or at the start of a line.
static CONAN_REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(?:^\s*|["'])([a-z0-9_+.-]+)/(?:[0-9\[]|cci|system)"#).expect("the pattern is valid")
});

pub fn is_project_file(file_name: &str) -> bool {
    matches!(file_name, COMPILE_COMMANDS | VCPKG) || SCRIPTS.contains(&file_name) || file_name.ends_with(".cmake")
}

/// Only the JSON files have a syntax that is checked. The scripts are searched, and never run or parsed.
pub fn check(file_name: &str, text: &str) -> Result<(), String> {
    match file_name {
        COMPILE_COMMANDS => super::compile_commands::check(without_bom(text)),
        VCPKG => vcpkg_packages(text).map(drop).map_err(|error| error.to_string()),
        _ => Ok(()),
    }
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The packages that any manifest of the repository declares.
pub struct Dependencies(FxHashSet<String>);

impl Dependencies {
    pub fn new(layout: &Layout) -> Self {
        let mut spellings = FxHashSet::default();
        for (path, text) in &layout.project_files {
            for package in packages_in(paths::file_name(path), text) {
                // The headers of `boost-asio` are in `boost/`.
                let first_word = package.split(['-', '_']).next().unwrap_or_default();
                spellings.extend([spelling(&package), spelling(first_word)]);
            }
        }
        spellings.remove("");
        Self(spellings)
    }

    /// `header` is the path without its quotes or angle brackets.
    pub fn have(&self, header: &str) -> bool {
        let is_of_qt = header.starts_with("Qt") || (header.starts_with('Q') && !header.contains('.'));
        if is_of_qt && self.0.contains("qt") {
            return true;
        }
        // The folder in `google/protobuf/message.h` names a vendor, and not a package.
        let path = header.strip_prefix("google/").unwrap_or(header);
        let start = path.split(['/', '.']).next().unwrap_or_default();
        let first_word = start.split(['-', '_']).next().unwrap_or_default();
        [spelling(start), spelling(first_word)].iter().any(|name| {
            self.0.contains(name)
                || OTHER_NAMES.iter().any(|(start, package)| start == name && self.0.contains(*package))
        })
    }
}

/// A name without what differs between a package and its headers, so that `LibXml2` and `libxml` both give `xml`.
fn spelling(name: &str) -> String {
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase();
    let without_version = letters.trim_end_matches(|letter: char| letter.is_ascii_digit());
    without_version.strip_prefix("lib").unwrap_or(without_version).to_owned()
}

fn packages_in(file_name: &str, text: &str) -> Vec<String> {
    match file_name {
        COMPILE_COMMANDS => return Vec::new(),
        VCPKG => return vcpkg_packages(text).unwrap_or_default(),
        _ => {}
    }
    let lines: Vec<&str> = without_bom(text).lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let code = lines.join("\n");
    let pattern = if file_name.starts_with("conanfile") { &CONAN_REFERENCE } else { &DECLARATION };
    let mut packages: Vec<String> = pattern.captures_iter(&code).map(|found| found[1].to_owned()).collect();
    packages.extend(VENDORED.captures_iter(&code).map(|found| found[1].to_owned()));
    for list in LIST.captures_iter(&code) {
        let words = list[1].split(|letter: char| letter.is_whitespace() || ",[]\"<>=".contains(letter));
        // The words in capitals are variables and options.
        packages
            .extend(words.filter(|word| word.starts_with(|first: char| first.is_ascii_lowercase())).map(str::to_owned));
    }
    packages
}

fn vcpkg_packages(text: &str) -> Result<Vec<String>, serde_json::Error> {
    let manifest: Value = serde_json::from_str(without_bom(text))?;
    let features = manifest["features"].as_object().into_iter().flat_map(|features| features.values());
    let mut packages = Vec::new();
    for part in features.chain([&manifest]) {
        for dependency in part["dependencies"].as_array().into_iter().flatten() {
            packages.extend(dependency.as_str().or(dependency["name"].as_str()).map(str::to_owned));
        }
    }
    Ok(packages)
}
