//! How far each requirement is covered, and how much of the code names an artifact.

use std::collections::BTreeMap;

use serde::Serialize;

use super::context::INFERRED_CALLS;
use super::{CRITERIA, Calls, Item, Requirements, passes};
use crate::base::error::Result;
use crate::base::kinds::{ItemType, Kind, Level};
use crate::query::relations::Direction;
use crate::store::Keys;
use crate::store::tables::SymbolRow;

const PRIORITIES: [[&str; 3]; 3] = [["must", "critical", "p0"], ["should", "high", "p1"], ["could", "medium", "p2"]];

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
pub enum Status {
    Covered,
    Partial,
    Uncovered,
}

/// One row of the matrix.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirement {
    #[serde(flatten)]
    pub artifact: Item,
    pub priority: Option<String>,
    pub domain: String,
    pub layer: String,
    pub status: Status,
    pub missing_links: Vec<&'static str>,
    /// For each criterion, how many its chain has; null if it is waived and there are none.
    pub counts: BTreeMap<&'static str, Option<usize>>,
    /// The criteria that only commits give evidence of.
    pub inferred: Vec<&'static str>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Totals {
    pub covered: usize,
    pub partial: usize,
    pub uncovered: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotation {
    pub total_symbols: usize,
    pub annotated: usize,
    pub inferred: usize,
    uncovered_symbols: usize,
    pub annotated_percentage: usize,
    pub total_covered_percentage: usize,
}

/// Halves round up.
pub fn percent(part: usize, whole: usize) -> usize {
    (200 * part + whole).checked_div(2 * whole).unwrap_or(0)
}

impl Totals {
    pub fn of<'r>(requirements: impl IntoIterator<Item = &'r Requirement>) -> Self {
        let mut totals = Self::default();
        for requirement in requirements {
            *match requirement.status {
                Status::Covered => &mut totals.covered,
                Status::Partial => &mut totals.partial,
                Status::Uncovered => &mut totals.uncovered,
            } += 1;
        }
        totals
    }

    pub fn all(self) -> usize {
        self.covered + self.partial + self.uncovered
    }

    pub fn percent(self) -> usize {
        percent(self.covered, self.all())
    }
}

impl std::fmt::Display for Totals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { covered, partial, uncovered } = self;
        write!(f, "{covered} of {} covered ({}%), {partial} partial, {uncovered} uncovered", self.all(), self.percent())
    }
}

/// By ID.
pub fn requirements(specs: &Requirements, domain: Option<&str>, layer: Option<&str>) -> Vec<Requirement> {
    let rows = specs.artifacts.iter().enumerate().filter(|(_, row)| {
        row.kind == ItemType::Req && passes(row.domain.as_deref(), domain) && passes(row.layer.as_deref(), layer)
    });
    let describe = rows.map(|(at, row)| {
        let chain = specs.chain(at);
        let named = |holds: &dyn Fn(Level) -> bool| {
            CRITERIA.iter().filter(|(level, _)| holds(*level)).map(|(_, name)| *name).collect::<Vec<_>>()
        };
        let missing_links = named(&|level| chain.lacks(level));
        let count = |level| Some(chain.count(level)).filter(|&count| count > 0 || !chain.is_waived(level));
        Requirement {
            artifact: specs.artifact(at),
            priority: row.priority.clone(),
            domain: row.domain.clone().unwrap_or_default(),
            layer: row.layer.clone().unwrap_or_default(),
            status: match missing_links.len() {
                0 => Status::Covered,
                missing if missing == named(&|level| !chain.is_waived(level)).len() => Status::Uncovered,
                _ => Status::Partial,
            },
            missing_links,
            counts: CRITERIA.into_iter().map(|(level, name)| (name, count(level))).collect(),
            inferred: named(&|level| level > Level::Commit && chain.has(level) && chain.count_direct(level) == 0),
        }
    });
    describe.collect()
}

pub fn grouped(requirements: &[Requirement], by: fn(&Requirement) -> &str) -> BTreeMap<&str, Totals> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    requirements.iter().for_each(|requirement| groups.entry(by(requirement)).or_default().push(requirement));
    groups.into_iter().map(|(name, members)| (name, Totals::of(members))).collect()
}

/// Those with a status, the most pressing first.
pub fn pressing(requirements: &[Requirement], status: Status) -> Vec<&Requirement> {
    let mut found: Vec<&Requirement> = requirements.iter().filter(|each| each.status == status).collect();
    found.sort_by_cached_key(|each| {
        let priority = each.priority.as_deref().unwrap_or("").to_lowercase();
        let rank_of = |word| PRIORITIES.iter().position(|words| words.contains(&word));
        (
            priority.split(|c: char| !c.is_alphanumeric()).find_map(rank_of).unwrap_or(PRIORITIES.len()),
            each.missing_links.len(),
        )
    });
    found
}

pub fn annotation(specs: &Requirements) -> Result<Annotation> {
    let calls = Calls::of(specs.index)?;
    let counts = |row: &SymbolRow| {
        (row.kind.is_class_like() || matches!(row.kind, Kind::Function | Kind::Method | Kind::Constructor | Kind::Type))
            && !calls.is_test(row)
    };
    let per_shard =
        specs.index.map_shards(Keys::All, |rows: Vec<SymbolRow>| rows.iter().filter(|row| counts(row)).count())?;
    let direct = calls.symbols(specs.refs.iter().filter(|row| !row.is_test).map(|row| row.symbol.as_str()))?;
    let inferred =
        calls.reach(&direct, Direction::Inbound, INFERRED_CALLS)?.iter().filter(|(row, _)| counts(row)).count();
    let (total_symbols, annotated) =
        (per_shard.into_iter().sum::<usize>(), direct.iter().filter(|row| counts(row)).count());
    Ok(Annotation {
        total_symbols,
        annotated,
        inferred,
        uncovered_symbols: total_symbols.saturating_sub(annotated + inferred),
        annotated_percentage: percent(annotated, total_symbols),
        total_covered_percentage: percent(annotated + inferred, total_symbols),
    })
}
