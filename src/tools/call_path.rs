//! `trace_call_path`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::page::{self, List, Page, line};
use super::{Gateway, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::text::count;
use crate::query::relations::{Direction, LinkKind};
use crate::query::services::Services;
use crate::query::walk::callers::unresolved_calls;
use crate::query::walk::hops::{Hop, Reached, Walk};
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "trace_call_path",
    gateway: Gateway::Query,
    description: "Callers and callees over several hops, or with `to` the shortest chain of calls between two symbols.",
    example: r#"{"functionName": "Type.method"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const MAX_DEPTH: usize = 15;
const MAX_LISTED: usize = 5000;
const MAX_SEARCHED: usize = 50_000;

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
    /// cross_service also follows HTTP calls to their handlers.
    mode: Option<Mode>,
    #[serde(flatten)]
    page: Page,
}

fn remark(hop: &Hop) -> String {
    if hop.kind == LinkKind::Calls { String::new() } else { format!(" ({})", hop.kind) }
}

fn run(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let start = arguments::symbol(index, &asked.function_name)?;
    let names = asked.edge_types.filter(|names| !names.is_empty()).unwrap_or(vec!["CALLS".into()]);
    let kinds = names.iter().map(|name| LinkKind::named(name)).collect::<Result<Vec<_>>>()?;
    if let Some(kind) = kinds.iter().find(|kind| !kind.is_edge() && **kind != LinkKind::HttpCalls) {
        return Err(Error::new(format!("a trace does not follow {kind}")).hint("query_graph does"));
    }
    let crosses = asked.mode == Some(Mode::CrossService) || kinds.contains(&LinkKind::HttpCalls);
    let services = crosses.then(|| Services::of(index)).transpose()?;
    let walk = Walk {
        index,
        direction: Direction::Outbound,
        kinds: &kinds,
        depth: within("depth", asked.depth.unwrap_or(if asked.to.is_some() { MAX_DEPTH } else { 3 }), 1..=MAX_DEPTH)?,
        include_tests: asked.include_tests,
        services: services.as_ref(),
        max_reached: MAX_LISTED,
    };
    if let Some(goal) = &asked.to {
        return between(Walk { max_reached: MAX_SEARCHED, ..walk }, &start.id, &arguments::symbol(index, goal)?.id);
    }

    let (mut all, mut result, mut summary) =
        (Vec::new(), json!({"symbolId": start.id, "truncated": false}), Vec::new());
    for (direction, noun, arrow) in [(Direction::Inbound, "caller", "<"), (Direction::Outbound, "callee", ">")] {
        if asked.direction == Some(direction.reversed()) {
            continue;
        }
        let Reached { hops, is_cut, tests_left_out } = Walk { direction, ..walk }.from(&start.id, None)?;
        let tests = if tests_left_out > 0 {
            format!(" (and {tests_left_out} in tests; see includeTests)")
        } else {
            String::new()
        };
        summary.push(format!("{arrow} {}{}{tests}", if is_cut { "at least " } else { "" }, count(hops.len(), noun)));
        result[format!("{noun}sTotal")] = hops.len().into();
        result[format!("{noun}sInTests")] = tests_left_out.into();
        result["truncated"] = (is_cut || result["truncated"] == true).into();
        all.extend(hops.into_values().map(|hop| (noun, arrow, hop)));
    }
    all.sort_by_key(|(_, arrow, hop)| (hop.hop, *arrow));
    let unresolved = unresolved_calls(index, &start.name)?;
    summary.extend((unresolved > 0).then(|| format!("{} of this name", count(unresolved, "unresolved call"))));
    result["unresolvedCalls"] = unresolved.into();
    let heading = line(format!("{} within {}: {}", start.id, count(walk.depth, "hop"), summary.join(", ")));
    let range = asked.page.range(index, 100)?;
    let entries = all.iter().skip(range.start).map(|(noun, arrow, hop)| {
        let via = if hop.hop > 1 { format!(" via {}", hop.via.key()) } else { String::new() };
        let mut json = json!(hop);
        json["role"] = (*noun).into();
        Ok((line(format!("{arrow}{} {}{via}{}", hop.hop, hop.symbol_id, remark(hop))), json))
    });
    page::reply(index, List { result, ..List::new(heading.trim_end().into(), "results", all.len()) }, range, entries)
}

fn between(walk: Walk, start: &SymbolId, goal: &SymbolId) -> Result<Reply> {
    // Few symbols lead to one, compared with how many one leads to.
    let reached = Walk { direction: Direction::Inbound, include_tests: true, ..walk }.from(goal, Some(start))?;
    let steps: Vec<&Hop> = reached.path_to(start).into_iter().rev().collect();
    let path: Vec<&str> =
        steps.first().map(|_| start.as_str()).into_iter().chain(steps.iter().map(|hop| &*hop.via)).collect();
    let text = match (steps.is_empty(), reached.is_cut) {
        (true, true) => line(format!("no chain was found among the {} symbols nearest to {goal}", reached.hops.len())),
        (true, false) => {
            line(format!("no chain of resolved calls leads from {start} to {goal} within {}", count(walk.depth, "hop")))
        }
        _ => steps.iter().fold(line(start), |text, hop| {
            text + &crate::base::text::clip(line(format!("> {}{}", hop.via, remark(hop))), 480)
        }),
    };
    Ok(Reply::new(walk.index, text, json!({"found": !path.is_empty(), "path": path, "truncated": reached.is_cut})))
}
