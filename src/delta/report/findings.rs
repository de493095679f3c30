//! Lists the places in the code that a reviewer should look at.
//!
//! Invariant: all broken references come before all breaking changes, so [`groups`] gives each rule at most once.

use super::lists::outermost_changes;
use super::wording::short_name;
use crate::base::ids::{FilePath, SymbolId};
use crate::delta::Pack;

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    BrokenReference,
    BreakingChange,
}

impl Rule {
    /// How grave it is, in the word that both SARIF and GitHub use.
    pub fn level(self) -> &'static str {
        match self {
            Self::BrokenReference => "error",
            Self::BreakingChange => "warning",
        }
    }

    /// The heading over a list of its findings.
    pub fn heading(self) -> &'static str {
        match self {
            Self::BrokenReference => "Broken references",
            Self::BreakingChange => "Breaking changes",
        }
    }
}

pub struct Finding<'p> {
    pub rule: Rule,
    pub file: &'p FilePath,
    /// A symbol that is not at head has no line.
    pub line: Option<u32>,
    pub symbol: &'p SymbolId,
    pub message: String,
}

impl Finding<'_> {
    /// `path:line`, or the path alone.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.file),
            None => self.file.to_string(),
        }
    }
}

pub fn all(pack: &Pack) -> Vec<Finding<'_>> {
    let broken = pack.broken_references.iter().map(|broken| Finding {
        rule: Rule::BrokenReference,
        file: &broken.file,
        line: Some(broken.line),
        symbol: &broken.symbol,
        message: broken.reason.clone(),
    });
    let breaking = outermost_changes(pack).into_iter().filter(|change| change.breaking).map(|change| Finding {
        rule: Rule::BreakingChange,
        file: &change.file,
        line: if change.after.is_some() { Some(change.line) } else { None },
        symbol: &change.symbol,
        message: format!("{}: {}", short_name(change.old_id()), change.breaking_reasons.join(", ")),
    });
    broken.chain(breaking).collect()
}

/// The findings of each rule that has any.
pub fn groups<'f, 'p>(findings: &'f [Finding<'p>]) -> impl Iterator<Item = &'f [Finding<'p>]> {
    findings.chunk_by(|left, right| left.rule == right.rule)
}
