//! Lists the frameworks of all languages, by the registry that they come from.

use std::ptr;

use super::{Framework, Frameworks, dart, dotnet, go, jvm, php, python, ruby, rust, script, swift, unread};

/// The frameworks that the manifests of one registry can name. The last are those whose routes are not read.
pub(super) type Ecosystem = &'static [&'static Frameworks];

pub(super) static CARGO: Ecosystem = &[&rust::ALL, &unread::CARGO];
pub(super) static COMPOSER: Ecosystem = &[&php::ALL, &unread::COMPOSER];
pub(super) static GEMS: Ecosystem = &[&ruby::ALL, &unread::GEMS];
pub(super) static GO: Ecosystem = &[&go::ALL, &unread::GO];
pub(super) static MAVEN: Ecosystem = &[&jvm::ALL, &unread::MAVEN];
pub(super) static NPM: Ecosystem = &[&script::ALL, &unread::NPM];
pub(super) static NUGET: Ecosystem = &[&dotnet::ALL, &unread::NUGET];
pub(super) static PYPI: Ecosystem = &[&python::ALL, &unread::PYPI];
pub(super) static SWIFT: Ecosystem = &[&swift::ALL, &unread::SWIFT];
pub(super) static HEX: Ecosystem = &[&unread::HEX];
pub(super) static PUB: Ecosystem = &[&dart::ALL, &unread::PUB];

static ECOSYSTEMS: [Ecosystem; 11] = [CARGO, COMPOSER, GEMS, GO, HEX, MAVEN, NPM, NUGET, PUB, PYPI, SWIFT];

pub fn every_framework() -> impl Iterator<Item = &'static Framework> {
    ECOSYSTEMS.into_iter().flatten().flat_map(|frameworks| frameworks.all).copied()
}

/// The frameworks of a language, and the others that its code can import.
pub fn with_unread(frameworks: &Frameworks) -> impl Iterator<Item = &'static Framework> {
    let ecosystem = ECOSYSTEMS.into_iter().find(|ecosystem| ptr::eq(ecosystem[0], frameworks));
    ecosystem.into_iter().flatten().flat_map(|frameworks| frameworks.all).copied()
}

/// Whether it is a web framework whose routes are not read.
pub fn is_unread(framework: &Framework) -> bool {
    let mut unread = ECOSYSTEMS.into_iter().filter_map(<[_]>::last).flat_map(|frameworks| frameworks.all);
    unread.any(|other| ptr::eq(*other, framework))
}
