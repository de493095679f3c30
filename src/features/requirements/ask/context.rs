//! All that bears on one artifact.

use std::collections::BTreeSet;

use serde::Serialize;

use super::impact::{Stream, Symbol};
use super::{CRITERIA, Calls, Chain, CodeRef, CommitRef, Dangling, Item, TestRef};
use crate::base::error::Result;
use crate::base::kinds::{ItemType, Level};
use crate::features::requirements::read::category;
use crate::query::relations::Direction;
use crate::store::tables::SymbolRow;

/// A caller this near to an annotated symbol is taken to serve the same artifacts.
pub const INFERRED_CALLS: usize = 2;
const PROCESS_CALLS: usize = 20;

const GAPS: [(Level, &str, &str); 6] = [
    (Level::Uc, "MISSING_UC", "no use case implements it"),
    (Level::Bdd, "MISSING_BDD", "no scenario verifies it"),
    (Level::Task, "MISSING_TASK", "no task plans it"),
    (Level::Code, "MISSING_CODE", "no code names it or a supporter"),
    (Level::Test, "MISSING_TESTS", "no test names it or a supporter"),
    (Level::Commit, "MISSING_COMMITS", "no commit names it or a supporter"),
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

#[derive(Serialize)]
pub struct Described {
    #[serde(flatten)]
    pub artifact: Item,
    category: Option<String>,
    pub priority: Option<String>,
    pub classification: Option<Classification>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Classification {
    pub business_domain: String,
    pub technical_layer: String,
    pub functional_category: &'static str,
}

#[derive(Serialize)]
pub struct Gap {
    code: &'static str,
    pub message: &'static str,
}

#[derive(Serialize)]
pub struct Linked {
    #[serde(flatten)]
    pub artifact: Item,
    pub relationship: &'static str,
}

#[derive(Serialize)]
pub struct CodeIntelligence {
    pub symbols: Vec<Connected>,
    pub processes: Vec<Process>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Connected {
    #[serde(flatten)]
    pub symbol: Symbol,
    pub lines: String,
    pub is_inferred: bool,
    pub callers: Vec<String>,
    pub callers_total: usize,
    pub callees: Vec<String>,
    pub callees_total: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Process {
    pub workflow: String,
    entry_point: Option<String>,
    pub steps: Vec<String>,
    pub steps_total: usize,
}

pub fn context(chain: &Chain, limit: usize) -> Result<Context> {
    let (specs, at) = (chain.specs, chain.artifact);
    let (row, calls) = (&specs.artifacts[at], Calls::of(specs.index)?);
    let category = category(&row.id);
    let classification = row.domain.clone().zip(row.layer.clone()).map(|(business_domain, technical_layer)| {
        let functional_category = match category.as_deref() {
            Some("NF") => "Non-Functional",
            Some("C") => "Constraint",
            _ => "Functional",
        };
        Classification { business_domain, technical_layer, functional_category }
    });
    let linked = |stream| {
        let describe = |(at, relationship)| Linked { artifact: specs.artifact(at), relationship };
        specs.linked(at, stream).take(limit).map(describe).collect()
    };
    let mut broken_references = specs.dangling(|problem| problem.owner.as_ref() == Some(&row.id));
    let direct = calls.symbols(chain.symbols())?;
    let callers = calls.reach(&direct, Direction::Inbound, INFERRED_CALLS)?;
    let mut symbols: Vec<_> = direct.into_iter().map(|row| (row, 0)).chain(callers).collect();
    let totals = Totals {
        upstream: specs.links.targets[at].len(),
        downstream: specs.links.sources[at].len(),
        code_refs: chain.count_direct(Level::Code),
        inferred_code_refs: chain.count(Level::Code) - chain.count_direct(Level::Code),
        test_refs: chain.count(Level::Test),
        commit_refs: chain.commits.len(),
        broken_references: broken_references.len(),
        symbols: symbols.len(),
        processes: chain.count(Level::Wf),
    };
    broken_references.truncate(limit);
    symbols.truncate(limit);
    Ok(Context {
        artifact: Described { artifact: specs.artifact(at), category, priority: row.priority.clone(), classification },
        coverage_status: status(chain),
        gaps: if row.kind == ItemType::Req { gaps(chain) } else { Vec::new() },
        upstream: linked(Stream::Upstream),
        downstream: linked(Stream::Downstream),
        code_refs: chain.code_refs(true, false, limit)?,
        inferred_code_refs: chain.code_refs(false, true, limit)?,
        test_refs: chain.test_refs(limit)?,
        commit_refs: chain.commit_refs(limit),
        broken_references,
        code_intelligence: CodeIntelligence {
            symbols: connected(&calls, symbols, limit)?,
            processes: processes(chain, &calls, limit)?,
        },
        totals,
    })
}

fn status(chain: &Chain) -> &'static str {
    match () {
        _ if !CRITERIA.iter().any(|&(level, _)| chain.lacks(level)) => "Complete",
        _ if chain.lacks(Level::Uc) => "Not Started",
        _ if chain.has(Level::Code) || chain.has(Level::Test) => "In Progress",
        _ => "Specified",
    }
}

fn gaps(chain: &Chain) -> Vec<Gap> {
    let (links, at) = (&chain.specs.links, chain.artifact);
    let is_orphan = links.sources[at].is_empty()
        && links.targets[at].is_empty()
        && chain.direct.is_empty()
        && chain.commits.is_empty();
    let missing =
        GAPS.into_iter().filter(|&(level, ..)| chain.lacks(level)).map(|(_, code, message)| Gap { code, message });
    is_orphan.then_some(Gap { code: "ORPHAN", message: "nothing links to it" }).into_iter().chain(missing).collect()
}

fn connected(calls: &Calls, symbols: Vec<(SymbolRow, usize)>, limit: usize) -> Result<Vec<Connected>> {
    let ids: Vec<&str> = symbols.iter().map(|(row, _)| row.id.as_str()).collect();
    let mut sides = [calls.neighbours(&ids, Direction::Inbound)?, calls.neighbours(&ids, Direction::Outbound)?];
    let describe = |(row, depth): (SymbolRow, usize)| {
        let [callers, callees] = sides.each_mut().map(|side| side.remove(&row.id).unwrap_or_default());
        Connected {
            lines: format!("{}-{}", row.start_line, row.end_line),
            symbol: Symbol::new((row, depth)),
            is_inferred: depth > 0,
            callers_total: callers.len(),
            callers: callers.into_iter().take(limit).collect(),
            callees_total: callees.len(),
            callees: callees.into_iter().take(limit).collect(),
        }
    };
    Ok(symbols.into_iter().map(describe).collect())
}

fn processes(chain: &Chain, calls: &Calls, limit: usize) -> Result<Vec<Process>> {
    let specs = chain.specs;
    let annotated: BTreeSet<&str> = specs.refs.iter().map(|row| row.symbol.as_str()).collect();
    let process = |workflow: usize| {
        let naming = specs.naming[workflow].0.iter().map(|&row| &specs.refs[row]).filter(|row| !row.is_test);
        let mut entry = calls.symbols(naming.map(|row| row.symbol.as_str()))?;
        entry.truncate(1);
        let reached = calls.reach(&entry, Direction::Outbound, PROCESS_CALLS)?.into_iter().map(|(row, _)| row);
        let steps: Vec<String> =
            entry.into_iter().chain(reached).filter(|row| annotated.contains(&*row.id)).map(|row| row.name).collect();
        Ok(Process {
            workflow: specs.artifacts[workflow].id.clone(),
            entry_point: steps.first().cloned(),
            steps_total: steps.len(),
            steps: steps.into_iter().take(limit).collect(),
        })
    };
    chain.at(Some(Level::Wf)).take(limit).map(process).collect()
}
