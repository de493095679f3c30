//! Lists the frameworks of all languages, by the registry that they come from.

use super::{Framework, Frameworks, dotnet, go, jvm, php, python, ruby, rust, script, swift};

/// The frameworks that the manifests of one registry can name.
pub(super) type Ecosystem = &'static [&'static Frameworks];

pub(super) static CARGO: Ecosystem = &[&rust::ALL];
pub(super) static COMPOSER: Ecosystem = &[&php::ALL];
pub(super) static GEMS: Ecosystem = &[&ruby::ALL];
pub(super) static GO: Ecosystem = &[&go::ALL];
pub(super) static MAVEN: Ecosystem = &[&jvm::ALL];
pub(super) static NPM: Ecosystem = &[&script::ALL];
pub(super) static NUGET: Ecosystem = &[&dotnet::ALL];
pub(super) static PYPI: Ecosystem = &[&python::ALL];
pub(super) static SWIFT: Ecosystem = &[&swift::ALL];

pub fn every_framework() -> impl Iterator<Item = &'static Framework> {
    let ecosystems = [CARGO, COMPOSER, GEMS, GO, MAVEN, NPM, NUGET, PYPI, SWIFT];
    ecosystems.into_iter().flatten().flat_map(|frameworks| frameworks.all).copied()
}
