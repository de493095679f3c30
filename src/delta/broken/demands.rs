//! Reports the complaints about a file that are new at head, and that a change explains.
//!
//! Invariant: what the linker also holds against the same code at base is its own mistake, or an older one, and is not
//! reported.

use rustc_hash::FxHashSet;

use super::{Breaks, BrokenReference, Search};
use crate::base::ids::SymbolId;
use crate::base::rules::UseRule;
use crate::semantics::lang::Api;
use crate::semantics::link::{Complaint, FileId, complaints};

/// What stays the same of a complaint when lines shift and files move.
#[derive(PartialEq, Eq, Hash)]
struct Gist<'c> {
    within: &'c str,
    rule: UseRule,
    subject: &'c str,
}

impl<'c> Gist<'c> {
    fn new(within: &'c SymbolId, complaint: &'c Complaint) -> Self {
        Self { within: within.qualified(), rule: complaint.rule, subject: &complaint.subject }
    }
}

impl Search<'_> {
    pub(super) fn unmet_demands(&self, file: FileId) -> Breaks {
        let mut blamed = Vec::new();
        for complaint in complaints(self.programs.head, file) {
            let changed = complaint.rests_on.iter().find_map(|id| self.suspects.change_of_interface(id));
            let lost = complaint.lacks.iter().find_map(|name| self.suspects.loss_of_member(name));
            if let Some(change) = lost.or(changed) {
                blamed.push((complaint, change));
            }
        }
        // Code that was edited along with a function was written for its exceptions, so a mere doubt says nothing.
        blamed.retain(|(complaint, _)| {
            complaint.is_certain || complaint.rule != UseRule::UnhandledException || self.is_unedited(&complaint.within)
        });
        if blamed.is_empty() {
            return Breaks::default();
        }

        let path = self.programs.head.path(file);
        let earlier = self.file_at_base(path).map(|file| complaints(self.programs.base, file)).unwrap_or_default();
        let diff = &self.comparison.diff;
        let earlier: FxHashSet<Gist> =
            earlier.iter().map(|complaint| Gist::new(diff.id_at_head(&complaint.within), complaint)).collect();
        blamed.retain(|(complaint, _)| !earlier.contains(&Gist::new(&complaint.within, complaint)));

        let mut breaks = Breaks::default();
        for (Complaint { within, line, rule, reason, is_certain, .. }, change) in blamed {
            let target = change.symbol.clone();
            // Where types are only hints, code that was edited along with them may well run as its author means it to.
            let is_only_a_hint = rule == UseRule::WrongType && !Api::of_path(path).checks_parameter_types;
            let is_certain = is_certain && (!is_only_a_hint || self.is_unedited(&within));
            let list = if is_certain { &mut breaks.certain } else { &mut breaks.possible };
            list.push(BrokenReference { file: path.into(), line, symbol: within, target, rule, reason });
        }
        breaks
    }
}
