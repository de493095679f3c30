//! `query_graph` runs a Cypher query on the property graph, and `get_graph_schema` says what one can ask about.
//!
//! Invariant: the schema counts only the edges of default confidence, which are those that a query sees.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, NoArguments, within};
use super::lines::{self, line};
use super::page::{List, Page};
use super::reply::Part;
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::base::text::count;
use crate::query::cypher;
use crate::query::graph::{self, Graph, PROPERTIES};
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
    schema: arguments::schema::<NoArguments>,
    run: schema,
};

const DEFAULT_LIMIT: usize = 100;
/// About 100,000 values. As JSON they take several times the memory that the query paid for.
const MAX_PAGE_WEIGHT: usize = 400_000;

const SYNTAX: &str = "DEFINES and DEFINES_METHOD lead from a file or type to what is in it. SIMILAR_TO and FILE_CHANGES_WITH match only when named.
Clauses: MATCH, OPTIONAL MATCH, WHERE, UNWIND, WITH, RETURN, DISTINCT, ORDER BY, SKIP, LIMIT, UNION. A variable length needs a bound, as in *1..3.
Expressions: comparisons, arithmetic, IN, CONTAINS, STARTS WITH, ENDS WITH, =~, IS NULL, CASE, lists, patterns, EXISTS { }, COUNT { }, aggregates, and the usual functions of strings and lists.";

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    query: String,
    #[serde(flatten)]
    page: Page,
}

/// How often each label, or each type of relationship, occurs.
type Counts = BTreeMap<&'static str, usize>;

fn query(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let Arguments { query, page } = arguments::parse(arguments)?;
    let query = query.trim();
    within("the length of query", query.chars().count(), 1..=cypher::MAX_QUERY_CHARS)?;
    let range = page.range(index, DEFAULT_LIMIT)?;
    let graph = Graph::new(index);
    let table = cypher::query(&graph, query)?;

    let heading = lines::heading(&format!("{}: {}", count(table.rows.len(), "row"), table.columns.join(" | ")));
    let list = List::new(heading, "rows", table.rows.len()).with_fields(json!({"columns": table.columns}));
    let mut weight = 0;
    let entries = table.rows.iter().skip(range.start).map(|row| {
        weight += row.iter().map(graph::Value::weight).sum::<usize>();
        if weight > MAX_PAGE_WEIGHT {
            return Err(Error::usage("the rows hold too many values for a reply")
                .hint("return the size() of a list or a part of it, or UNWIND it into rows"));
        }
        Ok(row_entry(row))
    });
    list.reply(index, range, entries)
}

fn row_entry(row: &[graph::Value]) -> Part<Vec<Value>> {
    let cells: Vec<Value> = row.iter().map(graph::Value::to_json).collect();
    let shown: Vec<String> = cells.iter().map(lines::unquoted).collect();
    Part { text: line(shown.join(" | ")), json: cells }
}

fn schema(_: &Session, index: &Index, _: JsonObject) -> Result<Reply> {
    let services = Services::of(index)?;
    let labels = count_labels(index, &services)?;
    let relationships = count_relationships(index, &services)?;

    let mut text = format!("labels: {}\nrelationships: {}\n", join_counts(&labels), join_counts(&relationships));
    let mut properties = BTreeMap::new();
    for (owner, names) in PROPERTIES {
        let names: Vec<&str> = names.split_whitespace().collect();
        text += &format!("properties of {owner}: {}\n", names.join(", "));
        properties.insert(owner, names);
    }
    text += &format!("{SYNTAX}\nExample: {}", cypher::EXAMPLE);
    Ok(Reply::new(index, text, json!({"labels": labels, "relationships": relationships, "properties": properties})))
}

fn count_labels(index: &Index, services: &Services) -> Result<Counts> {
    let count_shard = |symbols: Vec<SymbolRow>| tally(symbols.iter().map(|symbol| Label::of(symbol.kind)));
    let mut counts = index.map_shards(Keys::All, count_shard)?;
    counts.push(tally(services.things().iter().map(|thing| thing.label)));
    Ok(sum(counts))
}

fn count_relationships(index: &Index, services: &Services) -> Result<Counts> {
    let mut counts = index.map_shards(Keys::All, |edges: Vec<ReverseEdgeRow>| {
        let sure_edges = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
        // A field that one symbol both reads and writes has two edges, which are one relationship.
        let mut links: Vec<_> = sure_edges.map(|edge| (&edge.dst, &edge.src, LinkKind::of(edge.kind))).collect();
        links.dedup();
        tally(links.into_iter().map(|(_, _, kind)| kind))
    })?;
    counts.push(tally(services.ties.all().iter().map(|tie| tie.kind)));
    Ok(sum(counts))
}

fn tally(names: impl Iterator<Item = impl Into<&'static str>>) -> Counts {
    let mut counts = Counts::new();
    for name in names {
        *counts.entry(name.into()).or_default() += 1;
    }
    counts
}

fn sum(parts: Vec<Counts>) -> Counts {
    let mut total = Counts::new();
    for part in parts {
        for (name, count) in part {
            *total.entry(name).or_default() += count;
        }
    }
    total
}

/// `Class 12, Function 80`.
fn join_counts(counts: &Counts) -> String {
    let entries: Vec<String> = counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
    entries.join(", ")
}
