//! Lists the places in the code that a reviewer should look at.
//!
//! Invariant: the findings come in the order of their classes, so [`groups`] gives each class at most once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::wording::{self, short_name};
use crate::base::ids::{FilePath, SymbolId};
use crate::base::rules::ApiRule;
use crate::base::text::count;
use crate::delta::Pack;
use crate::delta::accept::Accepted;
use crate::delta::api::BreakingChange;
use crate::delta::broken::BrokenReference;
use crate::delta::changes::ChangeKind;
use crate::delta::files;

/// No more uses of a moved folder are listed one by one.
const MAX_USES_OF_MOVED_FOLDER: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    BrokenReference,
    BreakingChange,
    PossibleBreak,
    Accepted,
}

impl Class {
    /// The heading over a list of its findings.
    pub fn heading(self) -> &'static str {
        match self {
            Self::BrokenReference => "Broken references",
            Self::BreakingChange => "Breaking changes",
            Self::PossibleBreak => "Possible breaks",
            Self::Accepted => "Accepted",
        }
    }
}

pub struct Finding<'p> {
    pub class: Class,
    /// The code of the rule.
    pub rule: &'p str,
    pub file: &'p FilePath,
    /// A symbol that is not at head has no line.
    pub line: Option<u32>,
    pub symbol: &'p SymbolId,
    pub message: String,
    pub accepted: Option<&'p Accepted>,
}

impl<'p> Finding<'p> {
    fn of_use(class: Class, reference: &'p BrokenReference) -> Self {
        let BrokenReference { file, line, symbol, rule, reason, .. } = reference;
        Self { class, rule: rule.into(), file, line: Some(*line), symbol, message: reason.clone(), accepted: None }
    }

    fn of_change(change: &'p BreakingChange) -> Self {
        let BreakingChange { file, line, symbol, rule, reason, old_id, .. } = change;
        let message = format!("{}: {reason}", short_name(old_id));
        Self { class: Class::BreakingChange, rule: rule.into(), file, line: *line, symbol, message, accepted: None }
    }

    fn of_accepted(accepted: &'p Accepted) -> Self {
        let Accepted { target, rule, reason, file, line, .. } = accepted;
        let message = if accepted.is_of_a_use { reason.clone() } else { format!("{}: {reason}", short_name(target)) };
        Self { class: Class::Accepted, rule, file, line: *line, symbol: target, message, accepted: Some(accepted) }
    }

    /// `path:line`, or the path alone.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.file),
            None => self.file.to_string(),
        }
    }

    /// The message with the rule, and with the team's reason if it is accepted.
    pub fn full_message(&self) -> String {
        let message = format!("{} [{}]", self.message, self.rule);
        match self.accepted {
            Some(accepted) => format!("{message}; accepted in {}: {}", accepted.accepted_in, accepted.justification),
            None => message,
        }
    }
}

pub fn all(pack: &Pack) -> Vec<Finding<'_>> {
    let mut findings = Vec::new();
    findings.extend(broken_references(pack));
    findings.extend(breaking_changes(pack));
    findings.extend(pack.possible_breaks.iter().map(|found| Finding::of_use(Class::PossibleBreak, found)));
    findings.extend(pack.accepted.iter().map(Finding::of_accepted));
    findings
}

/// How many symbols or moved folders have a breaking change.
pub fn distinct_breaking_changes(pack: &Pack) -> usize {
    breaking_changes(pack).iter().map(|finding| finding.symbol).collect::<FxHashSet<_>>().len()
}

/// Where many uses still name the old place of a moved folder, they are one finding, at the first of them.
fn broken_references(pack: &Pack) -> Vec<Finding<'_>> {
    let folder_of = |reference: &BrokenReference| {
        let old_file = files::find(&pack.files, reference.target.path())?;
        if old_file.change == ChangeKind::Removed { old_file.moved_folder } else { None }
    };
    let mut by_folder = FxHashMap::<usize, Vec<&FilePath>>::default();
    for reference in &pack.broken_references {
        if let Some(folder) = folder_of(reference) {
            by_folder.entry(folder).or_default().push(&reference.file);
        }
    }
    by_folder.retain(|_, uses| uses.len() > MAX_USES_OF_MOVED_FOLDER);

    let mut findings = Vec::new();
    let mut reported = FxHashSet::default();
    for reference in &pack.broken_references {
        let finding = Finding::of_use(Class::BrokenReference, reference);
        match folder_of(reference).and_then(|folder| by_folder.get_key_value(&folder)) {
            None => findings.push(finding),
            Some((&folder, uses)) if reported.insert(folder) => {
                let moved = wording::folder_move(&pack.moved_folders[folder]);
                let files = count(uses.chunk_by(|left, right| left == right).count(), "file");
                let message = format!(
                    "{moved}, but {} uses in {files} still name the old place; the JSON lists them",
                    uses.len()
                );
                findings.push(Finding { message, ..finding });
            }
            Some(_) => {}
        }
    }
    findings
}

/// All the symbols that moved along with one folder are one finding, at the first of them.
fn breaking_changes(pack: &Pack) -> Vec<Finding<'_>> {
    let folder_of = |change: &BreakingChange| {
        if change.rule == ApiRule::Moved { pack.folder_of_move(&change.old_id, &change.file) } else { None }
    };
    let mut reported = FxHashSet::default();
    let mut findings = Vec::new();
    for change in &pack.breaking_changes {
        let Some(folder) = folder_of(change) else {
            findings.push(Finding::of_change(change));
            continue;
        };
        if reported.insert(folder) {
            let message = wording::folder_move(&pack.moved_folders[folder]);
            findings.push(Finding { message, ..Finding::of_change(change) });
        }
    }
    findings
}

/// The findings of each class that has any.
pub fn groups<'f, 'p>(findings: &'f [Finding<'p>]) -> impl Iterator<Item = &'f [Finding<'p>]> {
    findings.chunk_by(|left, right| left.class == right.class)
}
