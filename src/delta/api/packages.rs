//! Suggests the next version of each published package that a change touches.
//!
//! Invariant: a package is known by its ecosystem and name, so one whose manifest moves is still the same.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::codebase::{Side, declared, owner_name};
use super::names::Address;
use super::{Finding, Judge};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::Ecosystem;
use crate::base::paths;
use crate::base::versions::{self, Bump};
use crate::delta::changes::{Aspect, Change, ChangeKind};
use crate::semantics::lang::Api;
use crate::store::index::find;
use crate::store::tables::PackageRow;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PackageChange {
    pub name: String,
    pub ecosystem: Ecosystem,
    /// At head; for a package that is gone, at base.
    pub manifest: FilePath,
    /// Null if the manifest does not spell it out.
    pub version_before: Option<String>,
    pub version_after: Option<String>,
    /// `major` if users can break, even by a finding that is accepted; `minor` if the public surface has grown.
    pub bump: Bump,
    /// The lowest version that allows for the bump. Below 1.0 that is a smaller step, as the ecosystem has it.
    pub next_version: Option<String>,
    /// Whether the version at head is that high already. Null if a version is not known.
    pub covered: Option<bool>,
}

/// The bump that each package needs so far.
#[derive(Default)]
struct Bumps<'p>(BTreeMap<(&'p str, Ecosystem), (Bump, &'p PackageRow)>);

impl<'p> Bumps<'p> {
    fn raise(&mut self, package: Option<&'p PackageRow>, bump: Bump) {
        if let Some(package) = package.filter(|package| package.published) {
            let (needed, _) = self.0.entry((&package.name, package.ecosystem)).or_insert((bump, package));
            *needed = bump.max(*needed);
        }
    }
}

impl Judge<'_> {
    pub fn package_changes(&self, findings: &[Finding]) -> Result<Vec<PackageChange>> {
        let (before, after) = (&self.base.names.packages, &self.head.names.packages);
        let mut bumps = Bumps::default();
        for file in &self.comparison.files {
            bumps.raise(touched_package(&self.head, &file.path), Bump::Patch);
        }
        for finding in findings {
            for manifest in &finding.packages {
                // The base may be from before the project had a manifest.
                let package = find(before, manifest).or_else(|| touched_package(&self.head, finding.about.path()));
                bumps.raise(package, Bump::Major);
            }
        }
        if before.iter().chain(after).all(|package| !package.published) {
            return Ok(Vec::new());
        }
        for row in self.head.names.not_in(&self.base.names)? {
            if self.base.names.at(&Address::of(&row))?.is_empty() {
                bumps.raise(find(after, &row.package), Bump::Minor);
            }
        }
        for change in self.comparison.diff.changes.iter().filter(|change| may_extend_surface(change)) {
            let Some(new) = change.after.as_ref().map(declared) else { continue };
            // A top-level symbol that is new to the diff may only have come from elsewhere.
            let is_told_by_names = change.before.is_none() && owner_name(&new).is_empty();
            if !is_told_by_names && self.head.can_be_named(&new)? {
                for manifest in self.head.exposure(&new)?.unwrap_or_default().iter() {
                    bumps.raise(find(after, manifest), Bump::Minor);
                }
            }
        }
        Ok(bumps.0.into_values().map(|(bump, package)| self.package_change(package, bump)).collect())
    }

    fn package_change(&self, package: &PackageRow, bump: Bump) -> PackageChange {
        let before = same_package(&self.base.names.packages, package);
        let after = same_package(&self.head.names.packages, package);
        let version_before = before.and_then(|package| package.version.clone());
        let version_after = after.and_then(|package| package.version.clone());
        let next_version = versions::next(version_before.as_deref(), bump, package.ecosystem);
        let covered = match (&version_after, &next_version) {
            (Some(version), Some(next)) => versions::reaches(version, next),
            _ => None,
        };
        PackageChange {
            name: package.name.clone(),
            ecosystem: package.ecosystem,
            manifest: after.unwrap_or(package).manifest.clone(),
            version_before,
            version_after,
            bump,
            next_version,
            covered,
        }
    }
}

fn same_package<'p>(packages: &'p [PackageRow], wanted: &PackageRow) -> Option<&'p PackageRow> {
    let is_namesake = |package: &&PackageRow| package.name == wanted.name && package.ecosystem == wanted.ecosystem;
    let in_place = find(packages, &wanted.manifest);
    in_place.filter(is_namesake).or_else(|| packages.iter().find(is_namesake)).or(in_place)
}

/// The package that would ship a changed file.
fn touched_package<'s>(side: &'s Side, path: &str) -> Option<&'s PackageRow> {
    if side.overrides.closes(path) {
        return None;
    }
    if let Some(package) = find(&side.names.packages, path) {
        return Some(package);
    }
    let package = side.names.package_around(path, Api::of_path(path).surface.ecosystem?)?;
    let inside = path[paths::parent(&package.manifest).len()..].trim_start_matches('/');
    if paths::is_auxiliary(inside) { None } else { Some(package) }
}

fn may_extend_surface(change: &Change) -> bool {
    let is_wider = change.has(Aspect::Visibility) || (change.has(Aspect::Signature) && change.kind.is_callable());
    is_wider || (change.change == ChangeKind::Added && !change.goes_with_its_type)
}
