//! Tells which tables a trace ends at, and by which way.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::query::relations::{Label, LinkKind};
use crate::query::services::Services;
use crate::query::walk::hops::Walk;
use crate::query::walk::services::is_use_of_table;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::WiringRow;
use crate::tools::lines;
use crate::tools::lines::short_name;

pub const PREFIX: &str = "table:";
/// The way is spelled out for this many tables.
const WAYS_SHOWN: usize = 4;
const MAX_TABLES: usize = 30;
const LINE_CHARS: usize = 400;

#[derive(Serialize)]
pub struct Way {
    table: SymbolId,
    /// `READS` or `WRITES`.
    kind: LinkKind,
    /// From the start to the code that uses the table, with each route that lies between two of the symbols.
    path: Vec<String>,
    #[serde(skip)]
    names: Vec<String>,
}

/// The table of this name, in any case.
pub fn named(services: &Services, name: &str) -> Result<SymbolId> {
    match services.labelled(Label::Table).find(|table| table.name.eq_ignore_ascii_case(name)) {
        Some(table) => Ok(table.id.clone()),
        None => Err(Error::usage(format!("no table is called `{}`", lines::clipped(name, LINE_CHARS)))
            .hint("get_architecture lists them, as the aspect `tables`")),
    }
}

/// The shortest way to each table: first to those that are written, and then to those that are only read.
pub fn ways_from(walk: Walk, start: &SymbolId) -> Result<Vec<Way>> {
    let Some(services) = walk.services else { return Ok(Vec::new()) };
    let reached = walk.from(start, None)?;
    let users = reached.hops.values().map(|hop| (hop.hop, &hop.symbol_id)).chain([(0, start)]);
    let mut best = BTreeMap::new();
    for (distance, user) in users {
        for tie in services.ties.from(user).filter(|tie| is_use_of_table(services, tie)) {
            let rank = (tie.kind != LinkKind::Writes, distance, user, tie.kind);
            best.entry(&tie.to).and_modify(|known| *known = rank.min(*known)).or_insert(rank);
        }
    }
    let mut ranked = Vec::from_iter(best);
    ranked.sort_by_key(|&(table, rank)| (rank, table));

    let mut ways = Vec::new();
    for (table, (_, _, user, kind)) in ranked.into_iter().take(MAX_TABLES) {
        let mut way = Way { table: table.clone(), kind, path: vec![start.to_string()], names: Vec::new() };
        for hop in reached.path_to(user) {
            way.path.extend(hop.route.iter().cloned().chain([hop.symbol_id.to_string()]));
            // A handler is in another program, so its file is worth naming.
            let id = &hop.symbol_id;
            let name = if hop.route.is_some() { id.as_str() } else { short_name(id) };
            way.names.extend(hop.route.iter().cloned().chain([name.to_owned()]));
        }
        ways.push(way);
    }
    Ok(ways)
}

/// Lines such as `WRITES table:carts by POST /carts > api.py:create > save`, each after a line break.
pub fn describe(ways: &[Way]) -> String {
    let (shown, others) = ways.split_at(ways.len().min(WAYS_SHOWN));
    let mut text = String::new();
    for way in shown {
        let steps = if way.names.is_empty() { String::new() } else { format!(" by {}", way.names.join(" > ")) };
        text += &format!("\n{}", lines::clipped(&format!("{} {}{steps}", way.kind, way.table), LINE_CHARS));
    }
    if !others.is_empty() {
        let names: Vec<&str> = others.iter().map(|way| way.table.as_str()).collect();
        text += &format!("\n{}", lines::clipped(&format!("also {}", names.join(", ")), LINE_CHARS));
    }
    text
}

/// Whether any of the symbols sends a request or a query, to judge by its own file.
pub fn any_leaves_the_program<'s>(index: &Index, symbols: impl Iterator<Item = &'s SymbolId>) -> Result<bool> {
    let symbols: BTreeSet<(&str, &str)> = symbols.map(|id| (id.path(), id.key())).collect();
    let mut files: Vec<&str> = symbols.iter().map(|(path, _)| *path).collect();
    files.dedup();
    let leaves = |row: &WiringRow| matches!(row.kind, Wire::Request | Wire::Wrapper | Wire::Query);
    let rows = index.rows::<WiringRow>(Keys::AnyOf(&files))?;
    Ok(rows.iter().any(|row| leaves(row) && symbols.contains(&(row.path.as_str(), row.symbol.as_str()))))
}
