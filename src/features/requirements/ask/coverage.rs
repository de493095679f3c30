//! Judges how far each requirement is covered. The reply of `sdd_coverage` and the matrix are made from this.
//!
//! Invariant: a waived criterion never counts against a requirement, and never for it either. The status rests on
//! the other criteria alone.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

pub use super::annotation::{Annotation, annotation};
use super::{CRITERIA, Chain, Item, Requirements, passes_filter};
use crate::base::kinds::{ItemType, Level};

/// The words that can state each priority, from the most urgent down.
const PRIORITIES: [[&str; 3]; 3] = [["must", "critical", "p0"], ["should", "high", "p1"], ["could", "medium", "p2"]];

/// Whether a requirement meets all, some or none of the [`CRITERIA`].
#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
pub enum Status {
    Covered,
    Partial,
    Uncovered,
}

/// One requirement and what covers it, which is one row of the matrix.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirement {
    #[serde(flatten)]
    pub artifact: Item,
    pub priority: Option<String>,
    pub domain: String,
    pub layer: String,
    pub status: Status,
    /// The criteria that it lacks.
    pub missing_links: Vec<&'static str>,
    /// For each criterion, how much its chain has. The count is `None` if that is nothing and the level is waived.
    pub counts: BTreeMap<&'static str, Option<usize>>,
    /// The criteria that only commits give evidence of.
    pub inferred: Vec<&'static str>,
}

/// How many requirements have each status.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Totals {
    pub covered: usize,
    pub partial: usize,
    pub uncovered: usize,
}

/// The nearest whole percentage, with halves rounded up. It is 0 if `whole` is.
pub fn percent(part: usize, whole: usize) -> usize {
    if whole == 0 {
        return 0;
    }
    // This is `100 * part / whole + 1/2`, in integers.
    (200 * part + whole) / (2 * whole)
}

impl Totals {
    pub fn of<'r>(requirements: impl IntoIterator<Item = &'r Requirement>) -> Self {
        let mut totals = Self::default();
        for requirement in requirements {
            totals.add(requirement.status);
        }
        totals
    }

    fn add(&mut self, status: Status) {
        match status {
            Status::Covered => self.covered += 1,
            Status::Partial => self.partial += 1,
            Status::Uncovered => self.uncovered += 1,
        }
    }

    pub fn all(self) -> usize {
        self.covered + self.partial + self.uncovered
    }

    /// The share of the requirements that are fully covered.
    pub fn percent(self) -> usize {
        percent(self.covered, self.all())
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { covered, partial, uncovered } = self;
        write!(f, "{covered} of {} covered ({}%), {partial} partial, {uncovered} uncovered", self.all(), self.percent())
    }
}

/// The coverage of each requirement whose domain and layer pass the filters, sorted by ID.
pub fn requirements(all: &Requirements, domain: Option<&str>, layer: Option<&str>) -> Vec<Requirement> {
    let mut chosen = Vec::new();
    for (item, row) in all.artifacts.iter().enumerate() {
        if row.kind == ItemType::Req
            && passes_filter(row.domain.as_deref(), domain)
            && passes_filter(row.layer.as_deref(), layer)
        {
            chosen.push(Requirement::of(&all.chain(item)));
        }
    }
    chosen
}

impl Requirement {
    fn of(chain: &Chain) -> Self {
        let mut missing_links = Vec::new();
        let mut counts = BTreeMap::new();
        let mut inferred = Vec::new();
        for (level, name) in CRITERIA {
            let count = chain.count(level);
            let is_excused = count == 0 && chain.is_waived(level);
            counts.insert(name, if is_excused { None } else { Some(count) });
            if chain.lacks(level) {
                missing_links.push(name);
            }
            if matches!(level, Level::Code | Level::Test) && count > 0 && chain.count_direct(level) == 0 {
                inferred.push(name);
            }
        }
        let expected = CRITERIA.iter().filter(|&&(level, _)| !chain.is_waived(level)).count();
        let status = if missing_links.is_empty() {
            Status::Covered
        } else if missing_links.len() == expected {
            Status::Uncovered
        } else {
            Status::Partial
        };
        let row = &chain.requirements.artifacts[chain.item];
        Self {
            artifact: chain.requirements.artifact(chain.item),
            priority: row.priority.clone(),
            domain: row.domain.clone().unwrap_or_default(),
            layer: row.layer.clone().unwrap_or_default(),
            status,
            missing_links,
            counts,
            inferred,
        }
    }

    /// The position in [`PRIORITIES`] of the first known word in its priority. Without one, it ranks last.
    fn priority_rank(&self) -> usize {
        let priority = self.priority.as_deref().unwrap_or("").to_lowercase();
        let rank_of = |word| PRIORITIES.iter().position(|words| words.contains(&word));
        priority.split(|c: char| !c.is_alphanumeric()).find_map(rank_of).unwrap_or(PRIORITIES.len())
    }
}

/// The totals of each group. `by` gives the name of a requirement's group, such as its domain.
pub fn grouped(requirements: &[Requirement], by: fn(&Requirement) -> &str) -> BTreeMap<&str, Totals> {
    let mut groups = BTreeMap::<&str, Totals>::new();
    for requirement in requirements {
        groups.entry(by(requirement)).or_default().add(requirement.status);
    }
    groups
}

/// The requirements that have a status, the most urgent first. Among equals, the one that lacks least comes first.
pub fn pressing(requirements: &[Requirement], status: Status) -> Vec<&Requirement> {
    let mut chosen: Vec<&Requirement> = requirements.iter().filter(|row| row.status == status).collect();
    chosen.sort_by_cached_key(|row| (row.priority_rank(), row.missing_links.len()));
    chosen
}
