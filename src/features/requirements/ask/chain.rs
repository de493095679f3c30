//! Gathers an item's chain: the items around it, and the code, tests and commits that are evidence for it.
//!
//! Invariant: every answer about what an item has or lacks comes from its [`Chain`], so the tools, the matrix and a
//! delta cannot disagree.

use std::collections::{BTreeMap, BTreeSet};

use super::Requirements;
use crate::base::ids::SymbolId;
use crate::base::kinds::Level;
use crate::features::requirements::read::is_test_path;
use crate::store::tables::{ItemCommitRow, ItemRefRow};

/// The levels that a requirement must have to be covered, each with its name in replies.
pub const CRITERIA: [(Level, &str); 4] =
    [(Level::Uc, "UC"), (Level::Bdd, "BDD"), (Level::Code, "Code"), (Level::Test, "Tests")];

pub struct Chain<'s> {
    pub requirements: &'s Requirements<'s>,
    pub item: usize,
    /// The item itself, its supporters and what it supports, sorted.
    pub members: Vec<usize>,
    /// The item itself and the supporters whose evidence counts for it, sorted.
    evidenced: Vec<usize>,
    /// The symbols that name one of `evidenced`, sorted by file and then by line.
    pub direct: Vec<&'s ItemRefRow>,
    /// The commits that name one of `evidenced`, the newest first.
    pub commits: Vec<&'s ItemCommitRow>,
    /// Each file of code that `commits` changed and that has none of `direct`, with the newest commit to change it.
    pub inferred: BTreeMap<&'s str, &'s ItemCommitRow>,
}

impl<'s> Requirements<'s> {
    pub fn chain(&'s self, item: usize) -> Chain<'s> {
        let supporters = self.links.supporters(item);
        let lenders = supporters.iter().copied().filter(|&supporter| self.links.lends_evidence(supporter));
        let evidenced = sorted_distinct(lenders.chain([item]));
        let members = sorted_distinct(supporters.into_iter().chain(self.links.supported(item)).chain([item]));

        let named_by = evidenced.iter().map(|&member| &self.named_by[member]);
        let ref_positions = sorted_distinct(named_by.clone().flat_map(|named_by| &named_by.refs).copied());
        let commit_positions = sorted_distinct(named_by.flat_map(|named_by| &named_by.commits).copied());
        let direct: Vec<&ItemRefRow> = ref_positions.into_iter().map(|at| &self.refs[at]).collect();
        let commits: Vec<&ItemCommitRow> = commit_positions.into_iter().map(|at| &self.commits[at]).collect();
        let inferred = inferred_files(&direct, &commits);
        Chain { requirements: self, item, members, evidenced, direct, commits, inferred }
    }
}

fn sorted_distinct(positions: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut positions: Vec<usize> = positions.collect();
    positions.sort_unstable();
    positions.dedup();
    positions
}

/// `commits` has the newest first, so the first to claim a file keeps it.
fn inferred_files<'s>(direct: &[&ItemRefRow], commits: &[&'s ItemCommitRow]) -> BTreeMap<&'s str, &'s ItemCommitRow> {
    let annotated: BTreeSet<&str> = direct.iter().map(|row| row.path.as_str()).collect();
    let mut inferred = BTreeMap::new();
    for &commit in commits {
        for path in &commit.code_paths {
            if !annotated.contains(path.as_str()) {
                inferred.entry(path.as_str()).or_insert(commit);
            }
        }
    }
    inferred
}

impl<'s> Chain<'s> {
    /// The members at a level. With `None`, it gives those whose type is no level, such as business rules.
    pub fn members_at(&self, level: Option<Level>) -> impl Iterator<Item = usize> {
        self.members.iter().copied().filter(move |&member| self.requirements.artifacts[member].kind.level() == level)
    }

    /// How much the chain has at a level. For code and tests, each inferred file counts as one.
    pub fn count(&self, level: Level) -> usize {
        match level {
            Level::Commit => self.commits.len(),
            Level::Code | Level::Test => self.count_direct(level) + self.inferred_at(level).count(),
            _ => self.members_at(Some(level)).count(),
        }
    }

    /// How many symbols name the item or a supporter. `level` is that of code or of tests.
    pub fn count_direct(&self, level: Level) -> usize {
        self.direct_at(level).count()
    }

    pub fn has(&self, level: Level) -> bool {
        self.count(level) > 0
    }

    pub fn is_waived(&self, level: Level) -> bool {
        self.requirements.artifacts[self.item].waived.contains(&level)
    }

    /// Whether the chain has nothing at a level where it should have something.
    pub fn lacks(&self, level: Level) -> bool {
        !self.is_waived(level) && !self.has(level)
    }

    /// The symbols outside tests that name the item or a supporter.
    pub fn symbols(&self) -> impl Iterator<Item = &SymbolId> {
        self.direct_at(Level::Code).map(|row| &row.symbol)
    }

    /// Whether what names the item `named` is evidence for this chain.
    pub(super) fn takes_evidence_from(&self, named: usize) -> bool {
        self.evidenced.binary_search(&named).is_ok()
    }

    /// The direct references from code, or those from tests.
    pub(super) fn direct_at(&self, level: Level) -> impl Iterator<Item = &ItemRefRow> {
        let wants_tests = level == Level::Test;
        self.direct.iter().copied().filter(move |row| row.is_test == wants_tests)
    }

    /// The inferred files of code, or those of tests, each with its commit.
    pub(super) fn inferred_at(&self, level: Level) -> impl Iterator<Item = (&&'s str, &&'s ItemCommitRow)> {
        let wants_tests = level == Level::Test;
        self.inferred.iter().filter(move |(path, _)| is_test_path(path) == wants_tests)
    }
}
