//! `search_graph` finds nodes of the property graph by their shape, and `search_code` finds lines by their text.
//!
//! Invariant: while the ladder is enforced, `search_code` gives the numbers of lines but not their code, which a
//! client gets only by climbing.

use std::ops::{Range, RangeInclusive};

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, MAX_PATH_BYTES, MAX_QUERY_CHARS, within};
use super::lines::line;
use super::page::{List, Page};
use super::reply::{MAX_REPLY_LINES, Part};
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::Result;
use crate::base::text::{clip, count};
use crate::features::embed::nearest;
use crate::query::code::policy::LadderMode;
use crate::query::graph::search::{Shape, search};
use crate::query::relations::{Label, LinkKind};
use crate::query::search::code::{self, Hit, Hits};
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

pub const CODE: Tool = Tool {
    action: "search_code",
    gateway: Gateway::Code,
    description: "Search the text of every indexed file. Matching lines are grouped by symbol, definitions first.",
    example: r#"{"pattern": "retry"}"#,
    schema: arguments::schema::<CodeArguments>,
    run: search_code,
};

const DEFAULT_NODES: usize = 50;
const DEFAULT_HITS: usize = 10;
/// Of a symbol's matching lines, this many come with their code. The others come as numbers.
const SHOWN_LINES: usize = 3;
const LINE_NUMBERS_CHARS: usize = 60;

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

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    #[serde(alias = "full")]
    Compact,
    Files,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CodeArguments {
    pattern: String,
    /// Whether pattern is a regular expression.
    #[serde(default)]
    regex: bool,
    /// A folder, a file, or a pattern with * and ?.
    #[serde(default)]
    file_pattern: String,
    /// A regular expression for part of the path.
    path_filter: Option<String>,
    mode: Option<Mode>,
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

fn search_code(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: CodeArguments = arguments::parse(arguments)?;
    within("the length of pattern", asked.pattern.chars().count(), 1..=MAX_QUERY_CHARS)?;
    let pattern = if asked.regex { asked.pattern } else { regex::escape(&asked.pattern) };
    let pattern = compile_regex(&pattern)?;
    let files = file_filter(&asked.file_pattern)?;
    let path_regex = parse_if_given(&asked.path_filter, compile_regex)?;
    let range = asked.page.range(index, DEFAULT_HITS)?;
    let found = code::search(index, &pattern, |path| {
        files.takes_path(path) && path_regex.as_ref().is_none_or(|path_regex| path_regex.is_match(path))
    })?;
    if asked.mode == Some(Mode::Files) {
        return list_files(index, &found, range);
    }

    let mut heading = count_matches(&found);
    if found.is_cut {
        heading += "; not all are listed, so narrow it with filePattern";
    }
    let shown_lines = if session.policy.ladder == LadderMode::Enforce { 0 } else { SHOWN_LINES };
    let entries = found.hits.iter().skip(range.start).map(|hit| hit_entry(index, &pattern, hit, shown_lines));
    List::new(heading, "results", found.hits.len()).with_fields(match_totals(&found)).reply(index, range, entries)
}

/// Lists each file that has a match, with its number of matching lines.
fn list_files(index: &Index, found: &Hits, range: Range<usize>) -> Result<Reply> {
    let entries = found.files.iter().skip(range.start).map(|(file, lines)| {
        Ok(Part { text: line(format!("{file} {lines}")), json: json!({"file": file, "count": lines}) })
    });
    let list = List::new(count_matches(found), "results", found.files.len());
    list.with_fields(match_totals(found)).reply(index, range, entries)
}

fn count_matches(found: &Hits) -> String {
    format!("{} in {}", count(found.total_lines, "matching line"), count(found.files.len(), "file"))
}

fn match_totals(found: &Hits) -> Value {
    json!({"matchingLines": found.total_lines, "matchingFiles": found.files.len()})
}

/// A symbol with the code of its first `shown_lines` matching lines, and the numbers of the others.
fn hit_entry(index: &Index, pattern: &Regex, hit: &Hit, shown_lines: usize) -> Result<Part> {
    let shown_numbers = &hit.lines[..hit.lines.len().min(shown_lines)];
    let mut shown = code::lines_of(index, pattern, &hit.file)?;
    shown.retain(|(number, _)| shown_numbers.contains(number));

    let mut heading = hit.symbol_id.to_string();
    let other_numbers: Vec<String> = hit.lines.iter().skip(shown.len()).map(u32::to_string).collect();
    if !other_numbers.is_empty() {
        heading += &clip(format!(" +L{}", other_numbers.join(",")), LINE_NUMBERS_CHARS);
    }
    let mut text = line(heading);
    for (number, code) in &shown {
        text += &line(format!("  {number} {code}"));
    }
    let mut json = json!(hit);
    json["code"] = shown.into_iter().map(|(_, code)| code).collect();
    Ok(Part { text, json })
}
