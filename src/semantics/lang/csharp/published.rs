//! Reads what MSBuild's files say of the NuGet package that a C# project builds.
//!
//! Invariant: a setting under a condition is passed over, since a shared file often has one for tests alone.

use super::msbuild::Element;
use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::semantics::link::Package;

/// The SDKs that build programs.
const PROGRAM_SDKS: [&str; 5] = [".Web", ".Worker", ".BlazorWebAssembly", "MSTest.Sdk", "Aspire.AppHost.Sdk"];
/// A project that refers to one of these packages is run as tests or as benchmarks.
const RUNNERS: [&str; 5] = ["Microsoft.NET.Test.Sdk", "xunit", "xunit.v3", "NUnit3TestAdapter", "BenchmarkDotNet"];
const ENDINGS_OF_TESTS: [&str; 3] = ["Tests", ".Test", "Benchmarks"];

#[derive(Default)]
pub struct Packaging {
    id: Option<String>,
    version: Option<String>,
    is_packable: Option<bool>,
    is_program: bool,
    is_test: bool,
}

impl Packaging {
    /// Takes in one element. A later one overrules an earlier one.
    pub fn add(&mut self, element: &Element) {
        if element.is_conditional {
            return;
        }
        let text = element.text.as_str();
        let literal = if text.is_empty() || text.contains('$') { None } else { Some(text.to_owned()) };
        match element.name.as_str() {
            "Project" => {
                let sdk = element.get("Sdk").unwrap_or_default();
                self.is_program |= PROGRAM_SDKS.iter().any(|name| sdk.contains(name));
            }
            "PackageId" => self.id = literal,
            "Version" | "VersionPrefix" | "PackageVersion" if element.is_property => self.version = literal,
            "IsPackable" => self.is_packable = text.to_ascii_lowercase().parse().ok(),
            "OutputType" => self.is_program = text.to_ascii_lowercase().ends_with("exe"),
            "IsTestProject" => self.is_test = text.eq_ignore_ascii_case("true"),
            "PackageReference" => self.is_test |= element.list("Include").any(|name| RUNNERS.contains(&name)),
            _ => {}
        }
    }

    /// The package of the project file at `path`.
    pub fn package(&self, path: &str) -> Package {
        let project = paths::without_extension(paths::file_name(path));
        let is_test = self.is_test || ENDINGS_OF_TESTS.iter().any(|ending| project.ends_with(ending));
        Package {
            manifest: path.to_owned(),
            ecosystem: Ecosystem::Nuget,
            name: self.id.clone().unwrap_or_else(|| project.to_owned()),
            version: self.version.clone(),
            is_published: !self.is_program && self.is_packable.unwrap_or(!is_test),
        }
    }
}
