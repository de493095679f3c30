//! Tells whether a namespace that the repository lacks belongs to .NET, to a package that a project declares, or to
//! neither.
//!
//! Invariant: the answer comes from names alone. NuGet does not record a package's namespaces, but by convention they
//! start as the package's name does.

use std::collections::BTreeSet;

use super::msbuild::Element;
use crate::base::kinds::Provenance;

/// The namespaces that every project has.
const RUNTIME: [&str; 4] = ["system", "microsoft.csharp", "microsoft.visualbasic", "microsoft.win32"];
/// The namespaces that come with an SDK or a shared framework, by a part of its name.
const FRAMEWORKS: [(&str, &str); 7] = [
    ("sdk.web", WEB),
    ("sdk.razor", WEB),
    ("sdk.blazor", WEB),
    ("aspnetcore.app", WEB),
    ("sdk.worker", "microsoft.extensions"),
    ("usemaui", "microsoft.maui microsoft.extensions microsoft.ui android foundation objcruntime uikit windows"),
    ("usewinui", "microsoft.ui windows"),
];
const WEB: &str = "microsoft.aspnetcore microsoft.extensions microsoft.jsinterop microsoft.net.http";
/// The namespaces of well-known packages that are named otherwise, by the start of the package's name.
const RENAMED: [(&str, &str); 6] = [
    ("mstest", "microsoft.visualstudio.testtools"),
    ("awssdk", "amazon"),
    ("swashbuckle", "microsoft.openapi"),
    ("microsoft.aspnetcore.openapi", "microsoft.openapi"),
    ("microsoft.aspnetcore.authentication", "microsoft.identitymodel"),
    ("grpc", "google.protobuf"),
];

/// Whether a namespace or project has a first name that very many unrelated libraries share.
pub fn is_platform_name(name: &str) -> bool {
    let root = name.split('.').next().unwrap_or(name);
    root.eq_ignore_ascii_case("system") || root.eq_ignore_ascii_case("microsoft")
}

/// What a project uses from outside the repository. All names are in lower case, as NuGet compares them.
#[derive(Default)]
pub struct Outsiders {
    packages: BTreeSet<String>,
    /// The namespaces of its SDKs and shared frameworks.
    frameworks: BTreeSet<&'static str>,
}

impl Outsiders {
    pub fn add_all(&mut self, other: &Self) {
        self.packages.extend(other.packages.iter().cloned());
        self.frameworks.extend(&other.frameworks);
    }

    /// Takes in an element of a project file, if it names a package, an SDK or a framework.
    pub fn add_element(&mut self, element: &Element) {
        match element.name.as_str() {
            "PackageReference" | "GlobalPackageReference" => {
                self.packages.extend(element.list("Include").map(str::to_lowercase));
            }
            "package" => self.packages.extend(element.list("id").map(str::to_lowercase)),
            "Project" => element.list("Sdk").for_each(|sdk| self.add_framework(sdk)),
            "Sdk" => element.list("Name").for_each(|sdk| self.add_framework(sdk)),
            "FrameworkReference" => element.list("Include").for_each(|framework| self.add_framework(framework)),
            "UseMaui" | "UseWinUI" => self.add_framework(&element.name),
            _ => {}
        }
    }

    /// Takes in a `<Reference>`, by which old projects also name the parts of .NET itself.
    pub fn add_assembly(&mut self, name: &str) {
        let name = name.to_lowercase();
        if !RUNTIME.iter().any(|runtime| is_within(&name, runtime)) {
            self.packages.insert(name);
        }
    }

    fn add_framework(&mut self, name: &str) {
        let name = name.to_lowercase();
        for (_, namespaces) in FRAMEWORKS.iter().filter(|(part, _)| name.contains(part)) {
            self.frameworks.extend(namespaces.split(' '));
        }
        // An SDK such as `MSTest.Sdk/3.6.0` is a package.
        if name.contains(".sdk") && !name.starts_with("microsoft.") {
            self.packages.extend(name.split('/').next().map(str::to_owned));
        }
    }

    /// `shares_root` says whether the repository has a namespace with the same first name.
    pub fn provenance(&self, namespace: &str, shares_root: bool) -> Provenance {
        let namespace = namespace.to_lowercase();
        if self.packages.iter().any(|package| is_within(&namespace, package)) {
            return Provenance::Dependency;
        }
        if RUNTIME.iter().chain(&self.frameworks).any(|outer| is_within(&namespace, outer)) {
            return Provenance::Standard;
        }
        // A package brings its relatives along, as `Serilog.AspNetCore` does `Serilog`.
        let family = family_of(&namespace);
        let may_go_by_family = !shares_root || is_platform_name(&namespace);
        let provides = |package: &String| {
            is_within(package, &namespace)
                || (may_go_by_family && is_of_family(package, family))
                || RENAMED.iter().any(|(start, outer)| package.starts_with(start) && is_within(&namespace, outer))
        };
        if self.packages.iter().any(provides) { Provenance::Dependency } else { Provenance::Unresolved }
    }
}

/// Whether a dotted name is `outer`, or starts with it.
fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The part of a namespace that tells its product: `serilog` of `serilog.events`, and `maui` of `microsoft.maui.ui`.
fn family_of(namespace: &str) -> &str {
    namespace.split('.').nth(usize::from(is_platform_name(namespace))).unwrap_or(namespace)
}

fn is_of_family(package: &str, family: &str) -> bool {
    // Nearly every package for hosted applications depends on the abstractions in `Microsoft.Extensions`.
    family == "extensions" || package.split('.').any(|part| part == family)
}
