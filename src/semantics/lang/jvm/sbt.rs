//! Finds the libraries that a build of sbt or Mill names.
//!
//! Invariant: a build is a program and is not run, so only the coordinates that it spells out are found.

use std::sync::LazyLock;

use regex::Regex;

use super::build::Artifact;

/// This matches sbt's `"org.typelevel" %% "cats-core"` and Mill's `ivy"org.typelevel::cats-core:2.12.0"`.
static COORDINATES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""([A-Za-z][\w.-]*)(?:"\s*%{1,3}\s*"|:{1,3})([A-Za-z][\w.-]*)[":]"#).expect("the pattern is valid")
});

pub fn is_build_file(name: &str) -> bool {
    name.ends_with(".sbt") || matches!(name, "Dependencies.scala" | "build.sc" | "build.mill")
}

pub fn libraries(text: &str) -> Vec<Artifact> {
    let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let artifact = |group: &str, name: &str| Artifact { group: group.to_owned(), name: name.to_owned() };
    // The build itself is written against sbt's own library.
    let mut libraries = vec![artifact("sbt", "sbt")];
    libraries.extend(COORDINATES.captures_iter(&code.join("\n")).map(|found| artifact(&found[1], &found[2])));
    libraries
}
