//! An artifact's chain. Every answer about what it has or lacks comes from here.

use std::collections::{BTreeMap, BTreeSet};

use super::Requirements;
use crate::base::kinds::Level;
use crate::features::requirements::read::is_test_path;
use crate::store::tables::{ItemCommitRow, ItemRefRow};

/// What covers a requirement, each with its name in replies.
pub const CRITERIA: [(Level, &str); 4] =
    [(Level::Uc, "UC"), (Level::Bdd, "BDD"), (Level::Code, "Code"), (Level::Test, "Tests")];

pub struct Chain<'s> {
    pub specs: &'s Requirements<'s>,
    pub artifact: usize,
    /// Itself, its supporters and what it supports, in order.
    pub members: Vec<usize>,
    /// Itself and the supporters whose evidence counts, in order.
    pub(super) evidenced: Vec<usize>,
    pub direct: Vec<&'s ItemRefRow>,
    pub commits: Vec<&'s ItemCommitRow>,
    /// For each file without a direct reference, the newest of `commits` that changed it.
    pub inferred: BTreeMap<&'s str, &'s ItemCommitRow>,
}

impl<'s> Requirements<'s> {
    pub fn chain(&'s self, artifact: usize) -> Chain<'s> {
        let supporters = self.links.supporters(artifact);
        let lending = supporters.iter().copied().filter(|&supporter| self.links.lends_evidence(supporter));
        let evidenced = sorted(lending.chain([artifact]));
        let direct = sorted(evidenced.iter().flat_map(|&at| self.naming[at].0.iter().copied()));
        let commits = sorted(evidenced.iter().flat_map(|&at| self.naming[at].1.iter().copied()));
        let direct: Vec<_> = direct.into_iter().map(|at| &self.refs[at]).collect();
        let commits: Vec<_> = commits.into_iter().map(|at| &self.commits[at]).collect();
        let annotated: BTreeSet<&str> = direct.iter().map(|row| row.path.as_str()).collect();
        let mut inferred = BTreeMap::new();
        for &commit in commits.iter().rev() {
            let files = commit.code_paths.iter().map(String::as_str).filter(|path| !annotated.contains(path));
            inferred.extend(files.map(|path| (path, commit)));
        }
        let members = sorted(supporters.into_iter().chain(self.links.supported(artifact)).chain([artifact]));
        Chain { specs: self, artifact, members, evidenced, direct, commits, inferred }
    }
}

fn sorted(items: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut items: Vec<usize> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

impl Chain<'_> {
    /// The artifacts at a level, or with `None` those that are at none.
    pub fn at(&self, level: Option<Level>) -> impl Iterator<Item = usize> {
        self.members.iter().copied().filter(move |&at| self.specs.artifacts[at].kind.level() == level)
    }

    pub fn count(&self, level: Level) -> usize {
        let files = |are_tests| self.inferred.keys().filter(|path| is_test_path(path) == are_tests).count();
        match level {
            Level::Commit => self.commits.len(),
            Level::Code | Level::Test => self.count_direct(level) + files(level == Level::Test),
            _ => self.at(Some(level)).count(),
        }
    }

    /// For code or tests.
    pub fn count_direct(&self, level: Level) -> usize {
        self.direct.iter().filter(|row| row.is_test == (level == Level::Test)).count()
    }

    pub fn has(&self, level: Level) -> bool {
        self.count(level) > 0
    }

    pub fn is_waived(&self, level: Level) -> bool {
        self.specs.artifacts[self.artifact].waived.contains(&level)
    }

    pub fn lacks(&self, level: Level) -> bool {
        !self.is_waived(level) && !self.has(level)
    }

    /// The symbols of its direct references from code.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.direct.iter().filter(|row| !row.is_test).map(|row| row.symbol.as_str())
    }
}
