//! One level for a delta, with the reasons for it.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::Pack;
use super::changes::ChangeKind;
use super::files::Role;
use crate::base::kinds::FileStatus;
use crate::base::paths;
use crate::base::text::count;

const MEDIUM_FROM: u32 = 40;
const HIGH_FROM: u32 = 70;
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

pub fn assess(pack: &Pack) -> Risk {
    let product = || pack.changes.iter().filter(|change| change.affects_users() && !paths::is_test(&change.file));
    let existing = || product().filter(|change| change.change != ChangeKind::Added);
    let files = |test: &dyn Fn(&super::files::FileChange) -> bool| pack.files.iter().filter(|file| test(file)).count();
    let exposed = pack.blast_radius.iter().filter(|dependent| !paths::is_test(dependent.symbol.path())).count();
    let exposed = if exposed + pack.governor.omitted >= MANY_DEPENDENTS && exposed > 0 {
        exposed + pack.governor.omitted
    } else {
        0
    };
    let untested = existing().filter(|change| pack.selection.untested.contains(&change.symbol)).count();
    let loosened = existing().filter(|change| !change.invariants.removed.is_empty()).count();
    let effects = existing()
        .filter(|change| change.side_effects.added.iter().any(|effect| !effect.starts_with("output")))
        .count();
    let factors = [
        (90, pack.broken_references.len(), "broken reference", ""),
        (55, pack.changes.iter().filter(|change| change.breaking).count(), "breaking change", " to public symbols"),
        (
            55,
            pack.services.routes.iter().filter(|route| route.change == ChangeKind::Removed).count(),
            "removed route",
            "",
        ),
        (
            40,
            files(&|file| matches!(file.role, Role::Manifest | Role::Lockfile)),
            "changed manifest or lockfile",
            ", whose effect is not analysed",
        ),
        (
            40,
            files(&|file| file.role == Role::Code && file.status == FileStatus::Skipped),
            "changed source file",
            " that could not be parsed",
        ),
        (35, pack.requirements.coverage_lost.len(), "requirement", " with coverage lost"),
        (35, exposed, "dependent", if pack.governor.truncated { " or more" } else { "" }),
        (30, untested, "changed function", " that no test reaches"),
        (30, loosened, "function", " with a check removed or changed"),
        (30, effects, "function", " with a new side effect"),
        (20, pack.requirements.text_changed_only.len(), "requirement", " reworded with no change to code or tests"),
        (20, files(&|file| file.role == Role::Other), "other changed file", ", whose effect is not analysed"),
        (15, existing().count(), "existing symbol", " changed"),
        (5, product().count() - existing().count(), "new symbol", ""),
    ];
    let present: Vec<_> = factors.into_iter().filter(|(_, number, ..)| *number > 0).collect();
    let points = present.iter().enumerate().map(|(rank, (points, ..))| if rank == 0 { *points } else { points / 4 });
    let score = points.sum::<u32>().min(100);
    let level = match score {
        HIGH_FROM.. => Level::High,
        MEDIUM_FROM.. => Level::Medium,
        _ => Level::Low,
    };
    Risk {
        level,
        score,
        reasons: present.into_iter().map(|(_, number, noun, rest)| count(number, noun) + rest).collect(),
    }
}
