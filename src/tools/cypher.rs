//! `query_graph` and `get_graph_schema`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::page::{self, List, Page, line};
use super::{Gateway, Reply, Session, Tool};
use crate::base::error::Result;
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::base::text::count;
use crate::query::cypher;
use crate::query::graph::{Graph, PROPERTIES};
use crate::query::relations::{Label, LinkKind};
use crate::query::services::Services;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{ReverseEdgeRow, SymbolRow};

pub const QUERY: Tool = Tool {
    action: "query_graph",
    gateway: Gateway::Query,
    description: "Run a read-only Cypher query. get_graph_schema lists the labels, relationships and properties.",
    example: r#"{"query": "MATCH (a)-[:CALLS]->(b {name: 'save'}) RETURN a"}"#,
    schema: arguments::schema::<Arguments>,
    run: query,
};

pub const SCHEMA: Tool = Tool {
    action: "get_graph_schema",
    gateway: Gateway::Repo,
    description: "The labels and relationship types with their counts, and what a Cypher query can use.",
    example: "{}",
    schema: arguments::schema::<super::status::Arguments>,
    run: schema,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    query: String,
    #[serde(flatten)]
    page: Page,
}

const SYNTAX: &str = "DEFINES and DEFINES_METHOD lead from a file or type to what is in it. SIMILAR_TO and FILE_CHANGES_WITH match only when named.
Clauses: MATCH, OPTIONAL MATCH, WHERE, UNWIND, WITH, RETURN, DISTINCT, ORDER BY, SKIP, LIMIT, UNION. A variable length needs a bound, as in *1..3.
Expressions: comparisons, arithmetic, IN, CONTAINS, STARTS WITH, ENDS WITH, =~, IS NULL, CASE, lists, patterns, EXISTS { }, COUNT { }, aggregates, and the usual functions of strings and lists.";

fn query(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { query, page } = arguments::parse(arguments)?;
    within("the length of query", query.trim().chars().count(), 1..=cypher::MAX_QUERY_CHARS)?;
    let (range, graph) = (page.range(index, 100)?, Graph::new(index));
    let table = cypher::query(&graph, query.trim())?;
    let entries = table.rows.iter().skip(range.start).map(|row| {
        let cells: Vec<Value> = row.iter().map(crate::query::graph::Value::to_json).collect();
        let shown = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), str::to_owned);
        Ok((line(cells.iter().map(shown).collect::<Vec<_>>().join(" | ")), cells))
    });
    let heading = line(format!("{}: {}", count(table.rows.len(), "row"), table.columns.join(" | "))).trim_end().into();
    page::reply(
        index,
        List { result: json!({"columns": table.columns}), ..List::new(heading, "rows", table.rows.len()) },
        range,
        entries,
    )
}

fn tally<K: Into<&'static str>>(keys: impl Iterator<Item = K>) -> Vec<(&'static str, usize)> {
    sum(keys.map(|key| (key.into(), 1))).into_iter().collect()
}

fn sum(counts: impl Iterator<Item = (&'static str, usize)>) -> BTreeMap<&'static str, usize> {
    counts.fold(BTreeMap::new(), |mut all, (key, count)| {
        *all.entry(key).or_default() += count;
        all
    })
}

fn schema(_: &Session, index: &Index, _: Map<String, Value>) -> Result<Reply> {
    let services = Services::of(index)?;
    let mut labels =
        index.map_shards(Keys::All, |rows: Vec<SymbolRow>| tally(rows.iter().map(|row| Label::of(row.kind))))?;
    labels.push(tally(services.things().iter().map(|thing| thing.label)));
    let mut kinds = index.map_shards(Keys::All, |edges: Vec<ReverseEdgeRow>| {
        tally(edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE).map(|edge| LinkKind::of(edge.kind)))
    })?;
    kinds.push(tally(services.ties.all().iter().map(|tie| tie.kind)));
    let [labels, kinds] = [labels, kinds].map(|counts| sum(counts.into_iter().flatten()));
    let list = |counts: &BTreeMap<&str, usize>| {
        counts.iter().map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
    };
    let mut text = format!("labels: {}\nrelationships: {}\n", list(&labels), list(&kinds));
    let properties: BTreeMap<_, Vec<_>> =
        PROPERTIES.map(|(owner, names)| (owner, names.split_whitespace().collect())).into();
    text.extend(PROPERTIES.map(|(owner, _)| format!("properties of {owner}: {}\n", properties[owner].join(", "))));
    let result = json!({"labels": labels, "relationships": kinds, "properties": properties});
    Ok(Reply::new(index, format!("{text}{SYNTAX}\nExample: {}", cypher::EXAMPLE), result))
}
