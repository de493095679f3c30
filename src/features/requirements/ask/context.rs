//! Gathers all that bears on one item: its gaps, links, evidence and code. This is the reply of `sdd_context`.
//!
//! Invariant: every list that a limit can cut comes with its full length, so a reader can see what was left out.

use std::collections::BTreeSet;

use serde::Serialize;

use super::calls::Reached;
use super::evidence::Origins;
use super::impact::{Stream, Symbol};
use super::{CRITERIA, Calls, Chain, CodeRef, CommitRef, Dangling, Item, TestRef};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{ItemType, Level};
use crate::features::requirements::read::category;
use crate::query::relations::Direction;
use crate::store::tables::ItemRow;

/// A caller within this many calls of a symbol that names items is taken to serve the same items.
pub const INFERRED_CALLS: usize = 2;
/// How many calls deep a workflow is followed from its entry point.
const PROCESS_CALLS: usize = 20;

const ORPHAN: Gap = Gap { code: "ORPHAN", message: "nothing links to it" };
/// The gap that a requirement has if it lacks each level.
const GAPS: [(Level, Gap); 6] = [
    (Level::Uc, Gap { code: "MISSING_UC", message: "no use case implements it" }),
    (Level::Bdd, Gap { code: "MISSING_BDD", message: "no scenario verifies it" }),
    (Level::Task, Gap { code: "MISSING_TASK", message: "no task plans it" }),
    (Level::Code, Gap { code: "MISSING_CODE", message: "no code names it or a supporter" }),
    (Level::Test, Gap { code: "MISSING_TESTS", message: "no test names it or a supporter" }),
    (Level::Commit, Gap { code: "MISSING_COMMITS", message: "no commit names it or a supporter" }),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub artifact: Described,
    pub coverage_status: &'static str,
    pub gaps: Vec<Gap>,
    pub upstream: Vec<Linked>,
    pub downstream: Vec<Linked>,
    pub code_refs: Vec<CodeRef>,
    pub inferred_code_refs: Vec<CodeRef>,
    pub test_refs: Vec<TestRef>,
    pub commit_refs: Vec<CommitRef>,
    pub broken_references: Vec<Dangling>,
    pub code_intelligence: CodeIntelligence,
    pub totals: Totals,
}

/// The length of each list before it was cut.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub upstream: usize,
    pub downstream: usize,
    pub code_refs: usize,
    pub inferred_code_refs: usize,
    pub test_refs: usize,
    pub commit_refs: usize,
    pub broken_references: usize,
    pub symbols: usize,
    pub processes: usize,
}

/// The item itself, with what its ID and its fields say about it.
#[derive(Serialize)]
pub struct Described {
    #[serde(flatten)]
    pub artifact: Item,
    category: Option<String>,
    pub priority: Option<String>,
    pub classification: Option<Classification>,
}

/// Only a requirement has one.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Classification {
    pub business_domain: String,
    pub technical_layer: String,
    pub functional_category: &'static str,
}

/// Something that a requirement should have, and does not.
#[derive(Serialize)]
pub struct Gap {
    code: &'static str,
    pub message: &'static str,
}

/// An item that is one link away.
#[derive(Serialize)]
pub struct Linked {
    #[serde(flatten)]
    pub artifact: Item,
    pub relationship: &'static str,
}

/// What the calls between symbols add to the evidence.
#[derive(Serialize)]
pub struct CodeIntelligence {
    pub symbols: Vec<Connected>,
    pub processes: Vec<Process>,
}

/// A symbol that serves the item, with the names of its callers and callees.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Connected {
    #[serde(flatten)]
    pub symbol: Symbol,
    pub lines: String,
    /// It does not name the item or a supporter, but is a near caller of a symbol that does.
    pub is_inferred: bool,
    pub callers: Vec<String>,
    pub callers_total: usize,
    pub callees: Vec<String>,
    pub callees_total: usize,
}

/// The code of one workflow in the chain.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Process {
    pub workflow: String,
    /// The first symbol that names the workflow.
    entry_point: Option<String>,
    /// The entry point and, nearest first, the symbols below it that name any item.
    pub steps: Vec<String>,
    pub steps_total: usize,
}

/// `limit` is the most entries that any one list may have.
pub fn context(chain: &Chain, limit: usize) -> Result<Context> {
    let requirements = chain.requirements;
    let row = &requirements.artifacts[chain.item];
    let calls = Calls::of(requirements.index)?;
    let mut broken_references = requirements.dangling(|problem| problem.owner.as_ref() == Some(&row.id));
    let mut symbols = serving_symbols(chain, &calls)?;
    let totals = Totals {
        upstream: requirements.links.targets[chain.item].len(),
        downstream: requirements.links.sources[chain.item].len(),
        code_refs: chain.count_direct(Level::Code),
        inferred_code_refs: chain.inferred_at(Level::Code).count(),
        test_refs: chain.count(Level::Test),
        commit_refs: chain.commits.len(),
        broken_references: broken_references.len(),
        symbols: symbols.len(),
        processes: chain.count(Level::Wf),
    };
    broken_references.truncate(limit);
    symbols.truncate(limit);
    Ok(Context {
        artifact: described(chain),
        coverage_status: coverage_status(chain),
        gaps: if row.kind == ItemType::Req { gaps(chain) } else { Vec::new() },
        upstream: linked(chain, Stream::Upstream, limit),
        downstream: linked(chain, Stream::Downstream, limit),
        code_refs: chain.code_refs(Origins::Direct, limit)?,
        inferred_code_refs: chain.code_refs(Origins::Inferred, limit)?,
        test_refs: chain.test_refs(limit)?,
        commit_refs: chain.commit_refs(limit),
        broken_references,
        code_intelligence: CodeIntelligence {
            symbols: with_neighbours(&calls, symbols, limit)?,
            processes: processes(chain, &calls, limit)?,
        },
        totals,
    })
}

fn described(chain: &Chain) -> Described {
    let row = &chain.requirements.artifacts[chain.item];
    let category = category(&row.id);
    Described {
        artifact: chain.requirements.artifact(chain.item),
        classification: classification(row, category.as_deref()),
        category,
        priority: row.priority.clone(),
    }
}

fn classification(row: &ItemRow, category: Option<&str>) -> Option<Classification> {
    Some(Classification {
        business_domain: row.domain.clone()?,
        technical_layer: row.layer.clone()?,
        functional_category: match category {
            Some("NF") => "Non-Functional",
            Some("C") => "Constraint",
            _ => "Functional",
        },
    })
}

fn coverage_status(chain: &Chain) -> &'static str {
    if !CRITERIA.iter().any(|&(level, _)| chain.lacks(level)) {
        "Complete"
    } else if chain.lacks(Level::Uc) {
        "Not Started"
    } else if chain.has(Level::Code) || chain.has(Level::Test) {
        "In Progress"
    } else {
        "Specified"
    }
}

fn gaps(chain: &Chain) -> Vec<Gap> {
    let links = &chain.requirements.links;
    let has_links = !links.sources[chain.item].is_empty() || !links.targets[chain.item].is_empty();
    let has_evidence = !chain.direct.is_empty() || !chain.commits.is_empty();
    let mut gaps = Vec::new();
    if !has_links && !has_evidence {
        gaps.push(ORPHAN);
    }
    for (level, gap) in GAPS {
        if chain.lacks(level) {
            gaps.push(gap);
        }
    }
    gaps
}

fn linked(chain: &Chain, stream: Stream, limit: usize) -> Vec<Linked> {
    let requirements = chain.requirements;
    let describe = |&neighbour: &usize| Linked {
        artifact: requirements.artifact(neighbour),
        relationship: requirements.relationship_between(chain.item, neighbour),
    };
    requirements.neighbours(chain.item, stream).iter().take(limit).map(describe).collect()
}

/// The symbols that name the item or a supporter, followed by their near callers.
fn serving_symbols(chain: &Chain, calls: &Calls) -> Result<Vec<Reached>> {
    let direct = calls.symbols(chain.symbols())?;
    let callers = calls.reach(&direct, Direction::Inbound, INFERRED_CALLS)?;
    Ok(direct.into_iter().map(|symbol| Reached { symbol, distance: 0 }).chain(callers).collect())
}

fn with_neighbours(calls: &Calls, symbols: Vec<Reached>, limit: usize) -> Result<Vec<Connected>> {
    let ids: Vec<&SymbolId> = symbols.iter().map(|reached| &reached.symbol.id).collect();
    let mut callers_by_id = calls.neighbour_names(&ids, Direction::Inbound)?;
    let mut callees_by_id = calls.neighbour_names(&ids, Direction::Outbound)?;
    let mut connected = Vec::new();
    for Reached { symbol, distance } in symbols {
        let callers = callers_by_id.remove(&symbol.id).unwrap_or_default();
        let callees = callees_by_id.remove(&symbol.id).unwrap_or_default();
        connected.push(Connected {
            lines: format!("{}-{}", symbol.start_line, symbol.end_line),
            symbol: Symbol::new(symbol, distance),
            is_inferred: distance > 0,
            callers_total: callers.len(),
            callers: callers.into_iter().take(limit).collect(),
            callees_total: callees.len(),
            callees: callees.into_iter().take(limit).collect(),
        });
    }
    Ok(connected)
}

fn processes(chain: &Chain, calls: &Calls, limit: usize) -> Result<Vec<Process>> {
    let requirements = chain.requirements;
    let annotated: BTreeSet<&SymbolId> = requirements.refs.iter().map(|row| &row.symbol).collect();
    let mut processes = Vec::new();
    for workflow in chain.members_at(Some(Level::Wf)).take(limit) {
        let naming = requirements.refs_naming(workflow).filter(|row| !row.is_test);
        let mut entry_point = calls.symbols(naming.map(|row| &row.symbol))?;
        entry_point.truncate(1);
        let callees = calls.reach(&entry_point, Direction::Outbound, PROCESS_CALLS)?;
        let symbols = entry_point.into_iter().chain(callees.into_iter().map(|reached| reached.symbol));
        let steps: Vec<String> = symbols.filter(|row| annotated.contains(&row.id)).map(|row| row.name).collect();
        processes.push(Process {
            workflow: requirements.artifacts[workflow].id.clone(),
            entry_point: steps.first().cloned(),
            steps_total: steps.len(),
            steps: steps.into_iter().take(limit).collect(),
        });
    }
    Ok(processes)
}
