//! `trace_call_path` walks the callers and callees of a symbol, or finds the shortest chain of calls to another.
//!
//! Invariant: a walk that was cut short never passes for a whole one. Its counts say "at least", and a search that
//! gave up does not say that there is no chain.

mod tables;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, within};
use super::lines::{self, line};
use super::page::{List, Page};
use super::reply::Part;
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::text::{clip, count};
use crate::query::references::Tally;
use crate::query::relations::{Direction, LinkKind};
use crate::query::services::Services;
use crate::query::walk::hops::{Hop, Reached, Walk};
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

pub const TOOL: Tool = Tool {
    action: "trace_call_path",
    gateway: Gateway::Query,
    description: "Callers and callees over several hops, or with `to` the shortest chain to a symbol or `table:NAME`.",
    example: r#"{"functionName": "Type.method"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const DEFAULT_LIMIT: usize = 100;
const DEFAULT_DEPTH: usize = 3;
const MAX_DEPTH: usize = 15;
/// A walk for a list goes no deeper once it has reached this many symbols.
const MAX_LISTED: usize = 5000;
/// A search for a chain goes no deeper once it has reached this many symbols.
const MAX_SEARCHED: usize = 50_000;
/// A chain is not paged, so its lines are kept short enough for the longest one to fit in a reply.
const CHAIN_LINE_CHARS: usize = 480;

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Calls,
    CrossService,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// An id or an unambiguous name.
    function_name: String,
    /// Another symbol, to find a chain to.
    to: Option<String>,
    direction: Option<Direction>,
    /// Default 3, or 15 with `to`.
    depth: Option<usize>,
    /// Default CALLS.
    edge_types: Option<Vec<String>>,
    #[serde(default)]
    include_tests: bool,
    /// cross_service also follows HTTP calls to their handlers, and ends at tables.
    mode: Option<Mode>,
    #[serde(flatten)]
    page: Page,
}

/// What a reached symbol is to the start. Among those at one distance, callers are listed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Caller,
    Callee,
}

impl Role {
    fn direction(self) -> Direction {
        match self {
            Self::Caller => Direction::Inbound,
            Self::Callee => Direction::Outbound,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Caller => "caller",
            Self::Callee => "callee",
        }
    }

    fn arrow(self) -> char {
        match self {
            Self::Caller => '<',
            Self::Callee => '>',
        }
    }
}

/// A symbol that a walk reached.
struct Neighbour {
    role: Role,
    hop: Hop,
}

impl Neighbour {
    /// Its line reads like `<2 shop.py:main via checkout`.
    fn entry(&self) -> Part {
        let Self { role, hop } = self;
        let via = if hop.hop > 1 { format!(" via {}", lines::short_name(&hop.via)) } else { String::new() };
        let mut json = json!(hop);
        json["role"] = role.noun().into();
        Part { text: line(format!("{}{} {}{via}{}", role.arrow(), hop.hop, hop.symbol_id, kind_remark(hop))), json }
    }
}

fn run(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let kinds = kinds_to_follow(asked.edge_types.as_deref().unwrap_or_default())?;
    let names_table = asked.to.iter().chain([&asked.function_name]).any(|name| name.starts_with(tables::PREFIX));
    let crosses_services = asked.mode == Some(Mode::CrossService) || kinds.contains(&LinkKind::HttpCalls);
    let services = if crosses_services || names_table { Some(Services::of(index)?) } else { None };
    let node = |name: &str| match (name.strip_prefix(tables::PREFIX), &services) {
        (Some(table), Some(services)) => tables::named(services, table),
        _ => Ok(arguments::symbol(index, name)?.id),
    };
    let start = node(&asked.function_name)?;
    let goal = asked.to.as_deref().map(node).transpose()?;
    let default_depth = if asked.to.is_some() { MAX_DEPTH } else { DEFAULT_DEPTH };
    let walk = Walk {
        index,
        direction: Direction::Outbound,
        kinds: &kinds,
        depth: within("depth", asked.depth.unwrap_or(default_depth), 1..=MAX_DEPTH)?,
        include_tests: asked.include_tests,
        services: services.as_deref(),
        max_reached: MAX_LISTED,
    };
    match &goal {
        Some(goal) => shortest_chain(walk, &start, goal),
        None => list_neighbours(walk, &start, &asked),
    }
}

/// The kinds that `edgeTypes` names, or else calls.
fn kinds_to_follow(names: &[String]) -> Result<Vec<LinkKind>> {
    if names.is_empty() {
        return Ok(vec![LinkKind::Calls]);
    }
    let kinds: Vec<LinkKind> = names.iter().map(|name| LinkKind::named(name)).collect::<Result<_>>()?;
    if let Some(kind) = kinds.iter().find(|kind| !kind.is_edge() && **kind != LinkKind::HttpCalls) {
        return Err(Error::usage(format!("a trace does not follow {kind}")).hint("query_graph does"));
    }
    Ok(kinds)
}

/// Walks in each direction that is asked for, and lists what is reached, the nearest first.
fn list_neighbours(walk: Walk, start: &SymbolId, asked: &Arguments) -> Result<Reply> {
    let index = walk.index;
    let mut neighbours = Vec::new();
    let mut counts = Vec::new();
    let mut result = json!({"symbolId": start, "truncated": false});
    for role in [Role::Caller, Role::Callee] {
        let direction = role.direction();
        if asked.direction == Some(direction.reversed()) {
            continue;
        }
        let reached = Walk { direction, ..walk }.from(start, None)?;
        counts.push(count_reached(role, &reached));
        result[format!("{}sTotal", role.noun())] = reached.hops.len().into();
        result[format!("{}sInTests", role.noun())] = reached.tests_left_out.into();
        if reached.is_cut {
            result["truncated"] = true.into();
        }
        neighbours.extend(reached.hops.into_values().map(|hop| Neighbour { role, hop }));
    }
    neighbours.sort_by_key(|neighbour| (neighbour.hop.hop, neighbour.role));

    let by_name = match index.row::<SymbolRow>(start)? {
        Some(symbol) => Tally::of(index, &symbol)?,
        None => Tally::default(),
    };
    if by_name.lines > 0 {
        counts.push(format!("{} more by name", by_name.lines));
    }
    result["unresolvedCalls"] = by_name.calls.into();
    result["moreByName"] = by_name.lines.into();

    let mut heading = lines::heading(&format!("{start} within {}: {}", count(walk.depth, "hop"), counts.join(", ")));
    let mut ways_suffice = false;
    if walk.services.is_none() {
        let callees = neighbours.iter().filter(|neighbour| neighbour.role == Role::Callee);
        let callees = callees.map(|callee| &callee.hop.symbol_id).chain([start]);
        if asked.direction != Some(Direction::Inbound) && tables::any_leaves_the_program(index, callees)? {
            heading += "\nsome send requests or SQL, which mode cross_service follows";
        }
    } else if asked.direction != Some(Direction::Inbound) {
        // Tables lie deep, and the list would only come to them after many pages.
        let ways = tables::ways_from(Walk { depth: asked.depth.unwrap_or(MAX_DEPTH), ..walk }, start)?;
        heading += &tables::describe(&ways);
        result["tables"] = json!(ways);
        ways_suffice = !ways.is_empty() && asked.depth.is_none() && !asked.page.is_given();
    }
    let range = asked.page.range(index, DEFAULT_LIMIT)?;
    let entries = neighbours.iter().skip(range.start).map(|neighbour| Ok(neighbour.entry()));
    let reply =
        List::new(heading.clone(), "results", neighbours.len()).with_fields(result).reply(index, range, entries)?;
    if ways_suffice {
        // The callees are mostly widgets and helpers, so the text has only the ways and the nearest callers.
        let callers = neighbours.iter().filter(|it| it.role == Role::Caller && it.hop.hop == 1);
        let callers: Vec<&str> = callers.map(|caller| caller.hop.symbol_id.as_str()).collect();
        let callers = lines::labelled_names("callers", callers.into_iter());
        return Ok(Reply::new(index, format!("{heading}\n{callers}pass depth to list every hop"), reply.result));
    }
    Ok(reply)
}

/// A part of the heading, such as `< 4 callers (and 2 in tests; see includeTests)`.
fn count_reached(role: Role, reached: &Reached) -> String {
    let at_least = if reached.is_cut { "at least " } else { "" };
    let mut text = format!("{} {at_least}{}", role.arrow(), count(reached.hops.len(), role.noun()));
    if reached.tests_left_out > 0 {
        text += &format!(" (and {} in tests; see includeTests)", reached.tests_left_out);
    }
    text
}

fn shortest_chain(walk: Walk, start: &SymbolId, goal: &SymbolId) -> Result<Reply> {
    // The search runs back from the goal, since far fewer symbols lead to a symbol than it leads to.
    let backwards = Walk { direction: Direction::Inbound, include_tests: true, max_reached: MAX_SEARCHED, ..walk };
    let reached = backwards.from(goal, Some(start))?;
    let hops = reached.path_to(start);

    let mut chain = Vec::new();
    let mut text;
    if !hops.is_empty() {
        chain.push(start);
        text = line(start);
        // Read from the start's end, each hop's `via` is the next symbol on the way to the goal.
        for hop in hops.iter().rev() {
            chain.push(&hop.via);
            text += &clip(line(format!("> {}{}", hop.via, kind_remark(hop))), CHAIN_LINE_CHARS);
        }
    } else if reached.is_cut {
        text = line(format!("no chain was found among the {} symbols nearest to {goal}", reached.hops.len()));
    } else {
        let depth = count(walk.depth, "hop");
        let hint = if walk.services.is_none() { "; mode cross_service also follows requests" } else { "" };
        text = line(format!("no chain of resolved calls leads from {start} to {goal} within {depth}{hint}"));
    }
    Ok(Reply::new(walk.index, text, json!({"found": !chain.is_empty(), "path": chain, "truncated": reached.is_cut})))
}

/// Names the kind of a hop that is not a plain call.
fn kind_remark(hop: &Hop) -> String {
    match &hop.route {
        _ if hop.kind == LinkKind::Calls => String::new(),
        Some(route) => format!(" ({}) {route}", hop.kind),
        None => format!(" ({})", hop.kind),
    }
}
