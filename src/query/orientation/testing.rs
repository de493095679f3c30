//! Says how a project is tested: by which runners, with which commands, and where the tests are.
//!
//! Invariant: a runner is named only if a test imports it, or the tree has its settings.

use std::collections::BTreeMap;

use serde::Serialize;

use super::manifests::Manifest;
use super::test_commands::commands;
use super::{Declared, Tree, add_new, is_in_test_project};
use crate::base::error::Result;
use crate::base::paths;
use crate::query::cards::overview::highest_first;
use crate::semantics::lang::{self, Tier};
use crate::store::tables::FileRow;

/// Each runner, with the modules that its tests import and the starts of the names of its own files.
const RUNNERS: [(&str, &str, &str); 31] = [
    ("pytest", "pytest", "pytest.ini conftest.py"),
    ("unittest", "unittest", ""),
    ("django.test", "django.test", ""),
    ("vitest", "vitest", "vitest.config."),
    ("jest", "@jest/globals", "jest.config."),
    ("mocha", "", ".mocharc"),
    ("ava", "ava", "ava.config."),
    ("tap", "tap", ".taprc"),
    ("node:test", "node:test", ""),
    ("bun:test", "bun:test", ""),
    ("karma", "", "karma.conf."),
    ("playwright", "@playwright/test", "playwright.config."),
    ("cypress", "cypress", "cypress.config. cypress.json"),
    ("go test", "testing", ""),
    ("ginkgo", "github.com/onsi/ginkgo", ""),
    ("junit", "org.junit junit.framework", ""),
    ("testng", "org.testng", ""),
    ("kotlin.test", "kotlin.test", ""),
    ("kotest", "io.kotest", ""),
    ("scalatest", "org.scalatest", ""),
    ("munit", "munit", ""),
    ("xunit", "Xunit", "xunit.runner.json"),
    ("nunit", "NUnit", ""),
    ("mstest", "Microsoft.VisualStudio.TestTools", ""),
    ("phpunit", "PHPUnit", "phpunit.xml phpunit.dist.xml"),
    ("pest", "Pest", "Pest.php"),
    ("rspec", "rspec", ".rspec"),
    ("minitest", "minitest rails/test_help", ""),
    ("xctest", "XCTest", ""),
    ("dart test", "package:test package:flutter_test", "dart_test.yaml"),
    ("googletest", "gtest gmock", ""),
];
/// A manifest shows that it uses one of these runners by having its name in quotes, or as a table of settings.
const RUNNERS_IN_MANIFESTS: [&str; 8] = ["pytest", "vitest", "jest", "mocha", "ava", "tap", "jasmine", "xunit"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Testing {
    pub runners: Vec<String>,
    /// One for each program that runs tests.
    pub commands: Vec<Declared>,
    pub file_count: usize,
    /// The folders or patterns of the test files, the fullest first.
    pub places: Vec<String>,
}

pub(super) fn is_test(path: &str) -> bool {
    (paths::is_test(path) || is_in_test_project(path)) && !paths::is_vendored(path)
}

pub(super) fn runner_of_module(module: &str) -> Option<&'static str> {
    let is_inside =
        |outer: &str| module.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']));
    RUNNERS.iter().find(|(_, modules, _)| modules.split_whitespace().any(is_inside)).map(|(name, ..)| *name)
}

/// `runners` are those that the tests import.
pub(super) fn of(tree: &Tree, manifests: &[Manifest], mut runners: Vec<String>) -> Result<Testing> {
    for (runner, _, files) in RUNNERS {
        let is_its_file = |path: &str| {
            files.split_whitespace().any(|start| paths::file_name(path).starts_with(start)) && !paths::is_vendored(path)
        };
        if !files.is_empty() && tree.files.iter().any(|file| is_its_file(&file.path)) {
            add_new(&mut runners, runner.to_owned());
        }
    }
    for runner in RUNNERS_IN_MANIFESTS {
        let spellings =
            [format!("\"{runner}\""), format!("\"{runner}>"), format!("\"{runner}="), format!("[tool.{runner}")];
        // Ruby has a library of mocks called `mocha`.
        let mut others = manifests
            .iter()
            .filter(|manifest| !manifest.path.ends_with("Gemfile") && !manifest.path.ends_with(".gemspec"));
        if others.any(|manifest| spellings.iter().any(|spelling| manifest.text.contains(spelling))) {
            add_new(&mut runners, runner.to_owned());
        }
    }
    // Suites of other runners import `unittest` for its mocks.
    if runners.iter().any(|runner| matches!(runner.as_str(), "pytest" | "django.test")) {
        runners.retain(|runner| runner != "unittest");
    }

    let tests = tree.files.iter().filter(|file| is_code(file) && is_test(tree.within(&file.path)));
    let tests: Vec<&str> = tests.map(|file| file.path.as_str()).collect();
    if tests.iter().any(|path| paths::extension(path) == "rs") || has_inline_tests(tree)? {
        add_new(&mut runners, "cargo test".to_owned());
    }
    Ok(Testing {
        runners,
        commands: commands(tree, manifests, &tests)?,
        file_count: tests.len(),
        places: places(&tests),
    })
}

/// Whether a file can hold tests, as data and styles cannot.
fn is_code(file: &FileRow) -> bool {
    let tier = file.language.as_deref().and_then(lang::named).map(|language| language.tier());
    let is_script =
        matches!(paths::extension(&file.path), "sh" | "bats" | "lua" | "exs" | "hs" | "zig" | "jl" | "R" | "t");
    tier == Some(Tier::Deep) || is_script
}

/// Whether some Rust file near the top has its tests inside it.
fn has_inline_tests(tree: &Tree) -> Result<bool> {
    for path in tree.nearest(|path| paths::extension(path) == "rs") {
        if tree.text(path)?.contains("#[cfg(test)]") {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where the tests are. Folders of one name in many places become a pattern, as in `shop/**/tests/`.
fn places(tests: &[&str]) -> Vec<String> {
    let mut by_kind = BTreeMap::<String, Vec<&str>>::new();
    for path in tests {
        let (outer, kind) = place_of(path);
        by_kind.entry(kind).or_default().push(outer);
    }
    let mut counts = BTreeMap::<String, usize>::new();
    for (kind, outers) in by_kind {
        let mut distinct = outers.clone();
        distinct.sort_unstable();
        distinct.dedup();
        for outer in outers {
            let place = if kind.starts_with('*') {
                kind.clone()
            } else if distinct.len() <= 2 {
                format!("{outer}{kind}")
            } else {
                format!("{}**/{kind}", shared_folder(distinct[0], distinct[distinct.len() - 1]))
            };
            *counts.entry(place).or_default() += 1;
        }
    }
    let ranked = highest_first(counts.iter().map(|(place, count)| (place.as_str(), *count)));
    // A stray file is no place of tests.
    ranked.into_iter().take_while(|place| place.count * 25 >= tests.len()).map(|place| place.name).collect()
}

/// A test's outermost folder of tests, with the path to it. A test that lies beside the code gives a pattern.
fn place_of(path: &str) -> (&str, String) {
    let mut start = 0;
    for folder in paths::parent(path).split_inclusive('/') {
        let name = folder.trim_end_matches('/');
        let is_named = matches!(name, "test" | "tests" | "__tests__" | "spec" | "e2e" | "cypress" | "testdata");
        if is_named || (name.ends_with("Test") && name != "Test") || name.ends_with("Tests") {
            return (&path[..start], format!("{name}/"));
        }
        start += folder.len();
    }
    let name = paths::file_name(path);
    let mark =
        ["_test", ".test.", ".spec.", "_spec", "_unittest", "Test", "Spec"].iter().find_map(|mark| name.rfind(mark));
    match mark {
        Some(at) => ("", format!("*{}", &name[at..])),
        None if name.starts_with("test_") => ("", format!("**/test_*.{}", paths::extension(name))),
        None => (&path[..start], name.to_owned()),
    }
}

/// The folders that two paths start with, with the last `/`.
fn shared_folder<'p>(first: &'p str, last: &str) -> &'p str {
    let shared = first.split_inclusive('/').zip(last.split_inclusive('/')).take_while(|(left, right)| left == right);
    &first[..shared.map(|(folder, _)| folder.len()).sum()]
}
