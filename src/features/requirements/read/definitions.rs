//! Chooses, among all the places that could define an ID, the one that does.
//!
//! Invariant: each ID gets exactly one definition. Of places that are equally good, the first by path and line wins,
//! and the others are reported as duplicates.

use super::facts::{Candidate, Field, FileFacts};
use super::problems::{self, Place};
use crate::base::config::requirements::Form;
use crate::base::kinds::ItemType;
use crate::base::paths;
use crate::store::tables::{ItemRow, ProblemRow};

/// A file with one of these in its name mostly repeats items that are defined elsewhere.
const LISTING_WORDS: [&str; 3] = ["traceab", "matrix", "index"];

/// A candidate and the file that holds it.
#[derive(Clone, Copy)]
pub struct Definition<'f> {
    pub path: &'f str,
    pub candidate: &'f Candidate,
}

/// How good a definition is. The lowest is the best, and an earlier field outweighs a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_in_listing: bool,
    form: Form,
    is_away_from_home: bool,
}

struct Rival<'f> {
    definition: Definition<'f>,
    rank: Rank,
}

impl<'f> Definition<'f> {
    pub fn id(&self) -> &'f str {
        &self.candidate.id
    }

    pub fn place(&self) -> Place<'f> {
        Place { path: self.path, line: self.candidate.line }
    }

    /// The item's row, without what depends on its links: the domain, the layer and the waived levels.
    pub fn to_row(self) -> ItemRow {
        let Self { path, candidate } = self;
        ItemRow {
            id: candidate.id.clone(),
            kind: candidate.kind,
            title: candidate.title.clone(),
            path: path.into(),
            line: candidate.line,
            priority: candidate.field(Field::Priority).map(str::to_owned),
            domain: None,
            layer: None,
            waived: Vec::new(),
            text_hash: candidate.text_hash,
        }
    }
}

/// Gives the best definition of each ID, sorted by type and then by ID, and adds the duplicates to `problems`.
pub fn choose<'f>(files: &'f [(&str, FileFacts)], problems: &mut Vec<ProblemRow>) -> Vec<Definition<'f>> {
    let mut all = rivals(files);
    all.sort_by_key(|rival| (rival.definition.id(), rival.rank, rival.definition.place()));
    let mut winners = Vec::new();
    for of_one_id in all.chunk_by(|left, right| left.definition.id() == right.definition.id()) {
        let winner = &of_one_id[0];
        for loser in &of_one_id[1..] {
            if loser.rank == winner.rank {
                let duplicate = loser.definition;
                problems.push(problems::duplicate(duplicate.id(), duplicate.place(), winner.definition.place()));
            }
        }
        winners.push(winner.definition);
    }
    winners.sort_by_key(|winner| winner.candidate.kind);
    winners
}

/// Ranks every candidate that can define an item.
fn rivals<'f>(files: &'f [(&str, FileFacts)]) -> Vec<Rival<'f>> {
    let mut rivals = Vec::new();
    for (path, facts) in files {
        let lower_path = path.to_lowercase();
        let is_in_listing = LISTING_WORDS.iter().any(|word| paths::file_name(&lower_path).contains(word));
        for candidate in &facts.candidates {
            let Some(form) = candidate.form else { continue };
            let is_away_from_home = !lower_path.contains(home_word(candidate.kind));
            let rank = Rank { is_in_listing, form, is_away_from_home };
            rivals.push(Rival { definition: Definition { path, candidate }, rank });
        }
    }
    rivals
}

/// The word in a path that makes it the home of a type, as `case` does for `docs/use-cases/login.md`.
fn home_word(kind: ItemType) -> &'static str {
    match kind {
        ItemType::Req => "requirement",
        ItemType::Nfr => "nfr",
        ItemType::Rn => "rule",
        ItemType::Uc => "case",
        ItemType::Wf => "workflow",
        ItemType::Api => "contract",
        ItemType::Bdd => "test",
        ItemType::Inv => "invariant",
        ItemType::Adr => "adr",
        ItemType::Fase => "plan",
        ItemType::Task => "task",
    }
}
