//! `search_graph` finds nodes of the property graph by their shape.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{self, MAX_PATH_BYTES, MAX_QUERY_CHARS, within};
use super::lines::line;
use super::page::{List, Page};
use super::reply::{MAX_REPLY_LINES, Part};
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::Result;
use crate::base::text::count;
use crate::features::embed::nearest;
use crate::query::graph::search::{Shape, search};
use crate::query::relations::{Label, LinkKind};
use crate::query::search::names::Filter;
use crate::query::search::regex as compile_regex;
use crate::store::index::Index;

pub const GRAPH: Tool = Tool {
    action: "search_graph",
    gateway: Gateway::Query,
    description: "Find symbols, routes, environment variables and resources by name pattern, label, file or degree.",
    example: r#"{"namePattern": ".*Handler"}"#,
    schema: arguments::schema::<GraphArguments>,
    run: search_graph,
};

const DEFAULT_NODES: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GraphArguments {
    /// Words to rank by, as in sdl_symbol_search.
    query: Option<String>,
    /// A regular expression for part of the name.
    name_pattern: Option<String>,
    /// The same, for the id.
    qn_pattern: Option<String>,
    /// A folder, a file, or a pattern with * and ?.
    #[serde(default)]
    file_pattern: String,
    /// Such as Function, Class, Route, Table or EnvVar.
    label: Option<String>,
    /// Only nodes with a relationship of this type.
    relationship: Option<String>,
    /// In and out together.
    min_degree: Option<usize>,
    max_degree: Option<usize>,
    #[serde(default)]
    exclude_entry_points: bool,
    #[serde(flatten)]
    page: Page,
}

impl GraphArguments {
    fn shape(&self) -> Result<Shape> {
        if let Some(query) = &self.query {
            within("the length of query", query.trim().chars().count(), 1..=MAX_QUERY_CHARS)?;
        }
        Ok(Shape {
            query: self.query.clone(),
            name: parse_if_given(&self.name_pattern, compile_regex)?,
            id: parse_if_given(&self.qn_pattern, compile_regex)?,
            files: file_filter(&self.file_pattern)?,
            label: parse_if_given(&self.label, Label::named)?,
            relationship: parse_if_given(&self.relationship, LinkKind::named)?,
            degree: self.degree(),
            exclude_entry_points: self.exclude_entry_points,
        })
    }

    fn degree(&self) -> Option<RangeInclusive<usize>> {
        if self.min_degree.is_none() && self.max_degree.is_none() {
            return None;
        }
        Some(self.min_degree.unwrap_or(0)..=self.max_degree.unwrap_or(usize::MAX))
    }
}

fn parse_if_given<T>(argument: &Option<String>, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    argument.as_deref().map(parse).transpose()
}

/// Reads a `filePattern`. A filter's `*` crosses folders, so it also does the job of a glob's `**/`.
fn file_filter(pattern: &str) -> Result<Filter> {
    within("the length of filePattern", pattern.len(), 0..=MAX_PATH_BYTES)?;
    Ok(Filter { path: pattern.replace("**/", "*"), ..Filter::default() })
}

fn search_graph(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: GraphArguments = arguments::parse(arguments)?;
    let shape = asked.shape()?;
    let range = asked.page.range(index, DEFAULT_NODES)?;
    // Each node takes a line, so there is no use in fetching more than a reply has lines.
    let fetched = range.start..range.end.min(range.start + MAX_REPLY_LINES);
    let (nodes, total) = search(index, &shape, nearest::ranked, fetched)?;

    let entries = nodes.iter().map(|node| {
        let place = if node.line == 0 { String::new() } else { format!(" L{}", node.line) };
        let text = format!("{} {}{place} in {} out {}", node.symbol_id, node.label, node.in_degree, node.out_degree);
        Ok(Part { text: line(text), json: node })
    });
    List::new(count(total, "node"), "results", total).reply(index, range, entries)
}
