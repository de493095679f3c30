//! Finds entry points, and processes: the chains of calls that start at them.
//!
//! Invariant: a chain follows only sure calls and overrides. It never passes through a test, and has at most
//! [`MAX_DEPTH`] steps.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::Kind;
use crate::base::paths::{self, is_secondary};
use crate::query::relations::{Direction, LinkKind};
use crate::query::services::Services;
use crate::query::walk::hops::{Reached, Walk};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{FileRow, NameRow};

const MAX_DEPTH: usize = 8;
const MAX_REACHED: usize = 1000;
/// The file that Python runs for `python -m package`.
const PYTHON_MAIN: &str = "__main__.py";

/// A symbol at which the outside world starts the code.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub symbol_id: SymbolId,
    /// It is `main`, or a route's method and path.
    pub trigger: String,
}

#[derive(Serialize)]
pub struct Process {
    #[serde(flatten)]
    pub entry: Entry,
    /// The symbols that follow the entry. Each calls the next.
    pub chain: Vec<SymbolId>,
}

/// Whether a program starts at this symbol.
pub fn is_main(id: &SymbolId, kind: Kind) -> bool {
    let is_main_function = kind.is_callable() && matches!(id.name(), "main" | "Main");
    let is_main_script = id.key().is_empty() && paths::file_name(id.path()) == PYTHON_MAIN;
    is_main_function || is_main_script
}

/// The entry points under `prefix`, outside tests and vendored code. Programs come first, then the handlers of routes.
pub fn entries(index: &Index, services: &Services, prefix: &str) -> Result<Vec<Entry>> {
    let mut entries = programs(index)?;
    entries.extend(route_handlers(services));
    entries.retain(|entry| {
        let path = entry.symbol_id.path();
        path.starts_with(prefix) && !is_secondary(path)
    });
    Ok(entries)
}

/// The main functions and scripts, those nearest to the root first.
pub fn programs(index: &Index) -> Result<Vec<Entry>> {
    let named_main = index.rows::<NameRow>(Keys::Exact("main"))?;
    let scripts = index.rows::<FileRow>(Keys::Where(&|path| path.ends_with(PYTHON_MAIN)))?;

    let mut ids: Vec<SymbolId> =
        named_main.into_iter().filter(|row| is_main(&row.id, row.kind)).map(|row| row.id).collect();
    ids.extend(scripts.iter().map(|file| file.path.top_level()));
    ids.sort_by_key(|id| id.matches('/').count());
    Ok(ids.into_iter().map(|symbol_id| Entry { symbol_id, trigger: "main".to_owned() }).collect())
}

/// Each handler once, with the first of its routes that the product declares.
fn route_handlers(services: &Services) -> Vec<Entry> {
    let mut triggers = BTreeMap::new();
    for tie in services.ties.all().iter().filter(|tie| tie.kind == LinkKind::Handles) {
        if let Some(route) = services.thing(&tie.to)
            && !is_secondary(&route.file)
        {
            triggers.entry(tie.from.clone()).or_insert_with(|| format!("{} {}", route.verb, route.name));
        }
    }
    triggers.into_iter().map(|(symbol_id, trigger)| Entry { symbol_id, trigger }).collect()
}

/// The main line from an entry. At each step it takes the callee through which the most is reached.
pub fn from_entry(index: &Index, entry: Entry) -> Result<Process> {
    let reached = walk_calls(index, &entry.symbol_id, Direction::Outbound)?;
    let mut reached_through = BTreeMap::<&SymbolId, usize>::new();
    for id in reached.hops.keys() {
        for hop in reached.path_to(id) {
            *reached_through.entry(&hop.symbol_id).or_default() += 1;
        }
    }

    let mut chain = Vec::new();
    let mut caller = &entry.symbol_id;
    loop {
        let callees = reached.hops.values().filter(|hop| hop.via == *caller).map(|hop| &hop.symbol_id);
        // `max_by_key` takes the last of equals, and the lowest id should win.
        let Some(busiest) = callees.rev().max_by_key(|callee| reached_through[callee]) else { break };
        chain.push(busiest.clone());
        caller = busiest;
    }
    Ok(Process { entry, chain })
}

/// The shortest chain to `id` from each entry that reaches it, the nearest entry first.
pub fn through(index: &Index, id: &SymbolId) -> Result<Vec<Process>> {
    let callers = walk_calls(index, id, Direction::Inbound)?;
    let mut processes = Vec::new();
    let services = Services::of(index)?;
    for entry in entries(index, &services, "")? {
        if entry.symbol_id == *id || callers.hops.contains_key(&entry.symbol_id) {
            // The walk went from `id` out to the entry, and a chain runs the other way.
            let chain = callers.path_to(&entry.symbol_id).iter().rev().map(|hop| hop.via.clone()).collect();
            processes.push(Process { entry, chain });
        }
    }
    processes.sort_by_key(|process| process.chain.len());
    Ok(processes)
}

fn walk_calls(index: &Index, start: &SymbolId, direction: Direction) -> Result<Reached> {
    let walk = Walk {
        index,
        direction,
        kinds: &[LinkKind::Calls],
        depth: MAX_DEPTH,
        include_tests: false,
        services: None,
        max_reached: MAX_REACHED,
    };
    walk.from(start, None)
}
