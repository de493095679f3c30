//! Entry points, and the call chains that start at them.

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

const DEPTH: usize = 8;
const MAX_REACHED: usize = 1000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub symbol_id: SymbolId,
    /// `main`, or a route's method and path.
    pub trigger: String,
}

#[derive(Serialize)]
pub struct Process {
    #[serde(flatten)]
    pub entry: Entry,
    /// Ids, after the entry's own. Each calls the next.
    pub chain: Vec<SymbolId>,
}

pub fn is_main(id: &SymbolId, kind: Kind) -> bool {
    let path = id.path();
    let key = id.key();
    let name = id.name();
    kind.is_callable() && matches!(name, "main" | "Main") || key.is_empty() && paths::file_name(path) == "__main__.py"
}

/// Outside tests and vendored code: programs first, then the handlers of routes.
pub fn entries(index: &Index, services: &Services, prefix: &str) -> Result<Vec<Entry>> {
    let named = index.rows::<NameRow>(Keys::Exact("main"))?.into_iter().filter(|row| is_main(&row.id, row.kind));
    let scripts = index.rows::<FileRow>(Keys::Where(&|path| path.ends_with("__main__.py")))?.into_iter();
    let mut programs: Vec<SymbolId> =
        named.map(|row| row.id).chain(scripts.map(|file| file.path.top_level())).collect();
    programs.sort_by_key(|id| id.matches('/').count());
    let mut handlers = BTreeMap::new();
    for tie in services.ties.all().iter().filter(|tie| tie.kind == LinkKind::Handles) {
        if let Some(route) = services.thing(&tie.to).filter(|route| !is_secondary(&route.file)) {
            handlers.entry(tie.from.clone()).or_insert_with(|| format!("{} {}", route.verb, route.name));
        }
    }
    let all = programs.into_iter().map(|id| (id, "main".to_owned())).chain(handlers);
    let wanted = all.filter(|(id, _)| id.starts_with(prefix) && !is_secondary(id.path()));
    Ok(wanted.map(|(symbol_id, trigger)| Entry { symbol_id, trigger }).collect())
}

fn walk(index: &Index, start: &SymbolId, direction: Direction) -> Result<Reached> {
    let kinds = &[LinkKind::Calls];
    Walk { index, direction, kinds, depth: DEPTH, include_tests: false, services: None, max_reached: MAX_REACHED }
        .from(start, None)
}

/// The main line from an entry: at each step, the callee through which the most is reached.
pub fn from_entry(index: &Index, entry: Entry) -> Result<Process> {
    let reached = walk(index, &entry.symbol_id, Direction::Outbound)?;
    let mut behind = BTreeMap::<&str, usize>::new();
    for step in reached.hops.keys().flat_map(|id| reached.path_to(id)) {
        *behind.entry(&step.symbol_id).or_default() += 1;
    }
    let busiest = |from: &str| {
        let callees = reached.hops.values().rev().filter(|hop| hop.via == from);
        callees.max_by_key(|hop| behind[&*hop.symbol_id]).map(|hop| hop.symbol_id.clone())
    };
    Ok(Process { chain: std::iter::successors(busiest(&entry.symbol_id), |id| busiest(id)).collect(), entry })
}

/// From each entry that reaches `id`, the shortest chain to it, nearest first.
pub fn through(index: &Index, id: &SymbolId) -> Result<Vec<Process>> {
    let reached = walk(index, id, Direction::Inbound)?;
    let entries = entries(index, &Services::of(index)?, "")?.into_iter();
    let process = |entry: Entry| {
        let inwards = reached.path_to(&entry.symbol_id).into_iter().rev();
        Process { chain: inwards.map(|hop| hop.via.clone()).collect(), entry }
    };
    let mut found: Vec<_> = entries
        .filter(|entry| entry.symbol_id == *id || reached.hops.contains_key(&entry.symbol_id))
        .map(process)
        .collect();
    found.sort_by_key(|process| process.chain.len());
    Ok(found)
}
