//! Asks the languages that compare whole packages, and ties what they find to symbols.
//!
//! Invariant: a finding counts only if its declaration was on the public surface at base, and it does not repeat one
//! that has the same symbol and rule.

use rustc_hash::FxHashSet;

use super::codebase::Side;
use super::surface::Exposure;
use super::{Finding, Judge};
use crate::base::error::Result;
use crate::semantics::lang::ALL;
use crate::semantics::lang::compat::Declared;
use crate::semantics::lang::compat::packages::{self, ChangedFiles, Findings, Place};

impl Judge<'_> {
    /// `known` is what the symbols have shown one by one.
    pub fn judge_whole_packages(&self, known: &[Finding]) -> Result<Vec<Finding>> {
        if !self.has_sources() {
            return Ok(Vec::new());
        }
        let paths: Vec<&str> = self.comparison.files.iter().map(|file| file.path.as_str()).collect();
        let files = ChangedFiles { paths: &paths, base: &self.base, head: &self.head };
        let mut found = Findings::default();
        for compare in ALL.iter().filter_map(|language| language.api.compare_packages) {
            compare(&files, &mut found)?;
        }
        let said: FxHashSet<_> = known.iter().map(|finding| (&finding.about, finding.found.rule)).collect();
        let mut findings = Vec::new();
        for finding in found.0 {
            findings.extend(self.tied_to_symbols(finding)?);
        }
        findings.retain(|finding| !said.contains(&(&finding.about, finding.found.rule)));
        Ok(findings)
    }

    pub fn has_sources(&self) -> bool {
        self.base.index.manifest.has_sources && self.head.index.manifest.has_sources
    }

    fn tied_to_symbols(&self, finding: packages::Finding) -> Result<Option<Finding>> {
        let Some(old) = self.base.declared_at(&finding.old)? else { return Ok(None) };
        let Some(packages) = self.base.exposure_of_place(&old)? else { return Ok(None) };
        // A member that macros hide from the index is answered for by its type.
        let new = self.head.declared_at(&finding.new)?;
        let about = new.as_ref().map_or(&old.id, |new| self.comparison.diff.id_at_base(&new.id));
        let mut tied = Finding::new(about, finding.found, packages.iter());
        if *about != old.id && !old.id.is_top_level() {
            tied.also_marks.push(old.id.clone());
        }
        for place in &finding.also_about {
            tied.also_marks.extend(self.base.declared_at(place)?.map(|symbol| symbol.id));
        }
        Ok(Some(tied))
    }
}

impl Side<'_> {
    fn declared_at(&self, place: &Place) -> Result<Option<Declared>> {
        Ok(self.file(&place.path)?.named_on_line(&place.name, place.line).cloned())
    }

    /// A whole file stands for its package, which may be published without having any public name.
    fn exposure_of_place(&self, symbol: &Declared) -> Result<Option<Exposure>> {
        let path = symbol.id.path();
        if symbol.id.is_top_level()
            && !self.overrides.closes(path)
            && let Some(ecosystem) = symbol.api.surface.ecosystem
            && let Some(package) = self.names.package_around(path, ecosystem)
            && package.published
        {
            return Ok(Some([package.manifest.to_string()].into()));
        }
        self.exposure(symbol)
    }
}
