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
use crate::tools::lines::join_first;

pub const PREFIX: &str = "table:";
/// So many ways are spelled out, and so many other tables are named.
const WAYS_SHOWN: usize = 4;
const OTHERS_SHOWN: usize = 6;
const MAX_TABLES: usize = 30;
const LINE_CHARS: usize = 600;

#[derive(Serialize)]
pub struct Way {
    table: SymbolId,
    /// `READS` or `WRITES`.
    kind: LinkKind,
    /// From the start to the code that uses the table, with each route that lies between two of the symbols.
    path: Vec<String>,
    /// Of the use, in the last symbol's file. It is 0 if that is not known.
    line: u32,
    /// The steps after the start, as the text shows them.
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

/// The shortest way to each table: first to those that are written, and then to those that are only read. A table that
/// several requests write has a way for each, since those are different actions, such as adding and deleting.
pub fn ways_from(walk: Walk, start: &SymbolId) -> Result<Vec<Way>> {
    let Some(services) = walk.services else { return Ok(Vec::new()) };
    let reached = walk.from(start, None)?;
    let users = reached.hops.values().map(|hop| (hop.hop, &hop.symbol_id)).chain([(0, start)]);
    let mut best = BTreeMap::<(&SymbolId, Option<&str>), (bool, usize, &SymbolId, LinkKind, u32)>::new();
    let mut written = BTreeSet::new();
    for (distance, user) in users {
        for tie in services.ties.from(user).filter(|tie| is_use_of_table(services, tie)) {
            let rank = (tie.kind != LinkKind::Writes, distance, user, tie.kind, tie.line);
            let mut request = None;
            if tie.kind == LinkKind::Writes {
                written.insert(&tie.to);
                request = reached.path_to(user).into_iter().find_map(|hop| hop.route.as_deref());
            }
            best.entry((&tie.to, request)).and_modify(|known| *known = rank.min(*known)).or_insert(rank);
        }
    }
    best.retain(|(table, _), (is_read, ..)| !(*is_read && written.contains(table)));
    let mut ranked: Vec<_> = best.into_iter().map(|((table, _), rank)| (table, rank)).collect();
    ranked.sort_by_key(|&(table, rank)| (rank, table));

    let mut ways = Vec::new();
    for (table, (_, _, user, kind, line)) in ranked.into_iter().take(MAX_TABLES) {
        let mut way = Way { table: table.clone(), kind, path: vec![start.to_string()], line, names: Vec::new() };
        let hops = reached.path_to(user);
        // The steps that lead to a request are mostly a client's plumbing, so only those after it name their files.
        let first_request = hops.iter().position(|hop| hop.route.is_some()).unwrap_or(0);
        for (position, hop) in hops.iter().enumerate() {
            let id = &hop.symbol_id;
            way.path.extend(hop.route.iter().cloned().chain([id.to_string()]));
            let enters_file = position >= first_request && (id.path() != hop.via.path() || hop.route.is_some());
            let name = if enters_file || id.is_top_level() {
                format!("{}:{}", id.path(), id.qualified())
            } else {
                id.qualified().to_owned()
            };
            way.names.extend(hop.route.iter().cloned().chain([name]));
        }
        ways.push(way);
    }
    Ok(ways)
}

/// Lines such as `WRITES table:carts by POST /carts > api.py:create > save L5`, each after a line break. If any table
/// is written, those that are only read are just named, since every request reads its user and its settings.
pub fn describe(ways: &[Way]) -> String {
    let mut text = String::new();
    let Some(first) = ways.first() else { return text };
    if first.kind != LinkKind::Writes {
        text += "\nno write to a table was found";
    }
    let spelled = ways.iter().take(WAYS_SHOWN).take_while(|way| way.kind == first.kind).count();
    let mut previous: &[String] = &[];
    for way in &ways[..spelled] {
        let mut line = format!("{} {}", way.kind, way.table);
        if !way.names.is_empty() {
            line += &format!(" by {}", steps_after(previous, &way.names));
        }
        if way.line > 0 {
            line += &format!(" L{}", way.line);
        }
        text += &format!("\n{}", lines::clipped(&line, LINE_CHARS));
        previous = &way.names;
    }
    let mut named: BTreeSet<&SymbolId> = ways[..spelled].iter().map(|way| &way.table).collect();
    let others: Vec<&Way> = ways[spelled..].iter().filter(|way| named.insert(&way.table)).collect();
    for others in others.chunk_by(|left, right| left.kind == right.kind) {
        let names = join_first(others.iter().map(|way| way.table.to_string()), OTHERS_SHOWN, ", ");
        text += &format!("\n{}", lines::clipped(&format!("{} {names}", others[0].kind), LINE_CHARS));
    }
    text
}

/// Joins the steps of a way. Of those that it shares with the way before it, only the last is repeated.
fn steps_after(previous: &[String], names: &[String]) -> String {
    let shared = previous.iter().zip(names).take_while(|(left, right)| left == right).count();
    if shared > 1 { format!("… > {}", names[shared - 1..].join(" > ")) } else { names.join(" > ") }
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
