//! Gives a delta one level of risk, with the reasons for it.
//!
//! Invariant: the risk follows from the delta pack alone, and every point of its score has a reason that is shown.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::Pack;
use super::changes::{Change, ChangeKind};
use super::files::Role;
use super::report::findings;
use crate::base::kinds::FileStatus;
use crate::base::paths;
use crate::base::text::count;

const MEDIUM_FROM: u32 = 40;
const HIGH_FROM: u32 = 70;
const MAX_SCORE: u32 = 100;
/// The points of each reason but the gravest are divided by this.
const LESSER_REASON_DIVISOR: u32 = 4;
/// Fewer dependents than this are no reason.
const MANY_DEPENDENTS: usize = 10;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    #[default]
    Low,
    Medium,
    High,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Risk {
    /// `medium` from a score of 40, and `high` from 70.
    pub level: Level,
    /// 0 to 100: the points of the gravest reason, and a quarter of those of each other.
    pub score: u32,
    /// The gravest first.
    pub reasons: Vec<String>,
}

impl Risk {
    /// Adds a reason such as "2 functions with a new side effect", unless there are none of the thing. Reasons must
    /// be added from the gravest down.
    fn add(&mut self, points: u32, how_many: usize, noun: &str, rest: &str) {
        if how_many == 0 {
            return;
        }
        let points = if self.reasons.is_empty() { points } else { points / LESSER_REASON_DIVISOR };
        self.score = (self.score + points).min(MAX_SCORE);
        self.level = match self.score {
            HIGH_FROM.. => Level::High,
            MEDIUM_FROM.. => Level::Medium,
            _ => Level::Low,
        };
        self.reasons.push(count(how_many, noun) + rest);
    }
}

pub fn assess(pack: &Pack) -> Risk {
    let outside_tests = pack.counted_changes().filter(|change| change.affects_users() && !paths::is_test(&change.file));
    let outside_tests = outside_tests.filter(|change| pack.folder_carrying(change).is_none());
    let (new, existing): (Vec<&Change>, Vec<&Change>) =
        outside_tests.partition(|change| change.change == ChangeKind::Added);
    let untested = existing.iter().filter(|change| pack.selection.untested.contains(&change.symbol)).count();
    let loosened = existing.iter().filter(|change| !change.invariants.removed.is_empty()).count();
    let with_new_effects = existing.iter().filter(|change| has_new_effect_beside_output(change)).count();
    let breaking = findings::distinct_breaking_changes(pack);
    let removed_routes = pack.services.routes.iter().filter(|route| route.change == ChangeKind::Removed).count();
    let manifests = pack.files.iter().filter(|file| matches!(file.role, Role::Manifest | Role::Lockfile)).count();
    let unparsed =
        pack.files.iter().filter(|file| file.role == Role::Code && file.status == FileStatus::Skipped).count();
    let read_differently = pack.files.iter().filter(|file| file.is_read_differently()).count();
    let other_files = pack.files.iter().filter(|file| file.role == Role::Other && file.moved_folder.is_none()).count();
    let reworded = pack.requirements.text_changed_only.len();

    let mut risk = Risk::default();
    risk.add(90, pack.broken_references.len(), "broken reference", "");
    risk.add(55, breaking, "breaking change", " to public symbols");
    risk.add(55, removed_routes, "removed route", "");
    risk.add(40, pack.possible_breaks.len(), "possible break", "");
    risk.add(40, manifests, "changed manifest or lockfile", ", whose effect is not analysed");
    risk.add(40, unparsed, "changed source file", " that could not be parsed");
    risk.add(40, read_differently, "changed source file", " that could be compared only in part");
    risk.add(35, pack.requirements.coverage_lost.len(), "requirement", " with coverage lost");
    risk.add(35, dependents_if_many(pack), "dependent", if pack.governor.truncated { " or more" } else { "" });
    risk.add(30, untested, "changed function", " that no test reaches");
    risk.add(30, loosened, "function", " with a check removed or changed");
    risk.add(30, with_new_effects, "function", " with a new side effect");
    risk.add(20, reworded, "requirement", " reworded with no change to code or tests");
    risk.add(20, other_files, "other changed file", ", whose effect is not analysed");
    risk.add(20, pack.moved_folders.len(), "moved folder", "");
    risk.add(15, existing.len(), "existing symbol", " changed");
    risk.add(5, new.len(), "new symbol", "");
    risk
}

fn has_new_effect_beside_output(change: &Change) -> bool {
    change.side_effects.added.iter().any(|effect| !effect.starts_with("output"))
}

/// The number of dependents outside tests, with all that a budget left out. It is 0 if they are few, or if only
/// tests are listed.
fn dependents_if_many(pack: &Pack) -> usize {
    let listed = pack.blast_radius.iter().filter(|dependent| !paths::is_test(dependent.symbol.path())).count();
    let total = listed + pack.governor.omitted;
    if listed > 0 && total >= MANY_DEPENDENTS { total } else { 0 }
}
