//! `search_graph` and `search_code`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::page::{self, List, Page, line};
use super::{Gateway, Reply, Session, Tool};
use crate::base::error::Result;
use crate::base::text::count;
use crate::features::embed::nearest;
use crate::query::code::policy::LadderMode;
use crate::query::graph::search::{Shape, search};
use crate::query::relations::{Label, LinkKind};
use crate::query::search::names::Filter;
use crate::query::search::{code, regex};
use crate::store::index::Index;

pub const GRAPH: Tool = Tool {
    action: "search_graph",
    gateway: Gateway::Query,
    description: "Find symbols, routes, environment variables and resources by name pattern, label, file or degree.",
    example: r#"{"namePattern": ".*Handler"}"#,
    schema: arguments::schema::<GraphArguments>,
    run: graph,
};

pub const CODE: Tool = Tool {
    action: "search_code",
    gateway: Gateway::Code,
    description: "Search the text of every indexed file. Matching lines are grouped by symbol, definitions first.",
    example: r#"{"pattern": "retry"}"#,
    schema: arguments::schema::<CodeArguments>,
    run: code,
};

const SHOWN_LINES: usize = 3;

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
    /// Such as Function, Class, Route or EnvVar.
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

fn files(pattern: String) -> Result<Filter> {
    within("the length of filePattern", pattern.len(), 0..=500)?;
    Ok(Filter { path: pattern.replace("**/", "*"), ..Filter::default() })
}

fn graph(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let asked: GraphArguments = arguments::parse(arguments)?;
    asked
        .query
        .iter()
        .try_for_each(|query| within("the length of query", query.trim().chars().count(), 1..=1000).map(drop))?;
    let shape = Shape {
        query: asked.query,
        name: asked.name_pattern.as_deref().map(regex).transpose()?,
        id: asked.qn_pattern.as_deref().map(regex).transpose()?,
        files: files(asked.file_pattern)?,
        label: asked.label.as_deref().map(Label::named).transpose()?,
        relationship: asked.relationship.as_deref().map(LinkKind::named).transpose()?,
        degree: asked
            .min_degree
            .or(asked.max_degree)
            .map(|_| asked.min_degree.unwrap_or(0)..=asked.max_degree.unwrap_or(usize::MAX)),
        exclude_entry_points: asked.exclude_entry_points,
    };
    let range = asked.page.range(index, 50)?;
    let (found, total) =
        search(index, &shape, nearest::ranked, range.start..range.end.min(range.start + super::MAX_REPLY_LINES))?;
    let entries = found.iter().map(|each| {
        let place = if each.line == 0 { String::new() } else { format!(" L{}", each.line) };
        Ok((
            line(format!("{} {}{place} in {} out {}", each.symbol_id, each.label, each.in_degree, each.out_degree)),
            each,
        ))
    });
    page::reply(index, List::new(count(total, "node"), "results", total), range, entries)
}

fn code(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let asked: CodeArguments = arguments::parse(arguments)?;
    within("the length of pattern", asked.pattern.chars().count(), 1..=1000)?;
    let pattern = regex(&if asked.regex { asked.pattern } else { ::regex::escape(&asked.pattern) })?;
    let (files, paths) = (files(asked.file_pattern)?, asked.path_filter.as_deref().map(regex).transpose()?);
    let range = asked.page.range(index, 10)?;
    let found = code::search(index, &pattern, |path| {
        files.takes_path(path) && paths.as_ref().is_none_or(|paths| paths.is_match(path))
    })?;
    let mut heading = format!("{} in {}", count(found.total_lines, "matching line"), count(found.files.len(), "file"));
    let result = json!({"matchingLines": found.total_lines, "matchingFiles": found.files.len()});
    if asked.mode == Some(Mode::Files) {
        let entries = found
            .files
            .iter()
            .skip(range.start)
            .map(|(file, lines)| Ok((line(format!("{file} {lines}")), json!({"file": file, "count": lines}))));
        return page::reply(index, List { result, ..List::new(heading, "results", found.files.len()) }, range, entries);
    }
    heading.extend(found.is_cut.then_some("; not all are listed, so narrow it with filePattern"));
    // With the ladder enforced, code comes only by climbing it.
    let shown_lines = if session.policy.ladder == LadderMode::Enforce { 0 } else { SHOWN_LINES };
    let entries = found.hits.iter().skip(range.start).map(|hit| {
        let mut code = code::lines_of(index, &pattern, &hit.file)?;
        code.retain(|(number, _)| hit.lines.iter().take(shown_lines).any(|shown| shown == number));
        let rest: Vec<String> = hit.lines.iter().skip(code.len()).map(u32::to_string).collect();
        let also =
            if rest.is_empty() { String::new() } else { crate::base::text::clip(format!(" +L{}", rest.join(",")), 60) };
        let lines: String = code.iter().map(|(number, text)| line(format!("  {number} {text}"))).collect();
        let mut json = json!(hit);
        json["code"] = code.into_iter().map(|(_, text)| text).collect();
        Ok((line(format!("{}{also}", hit.symbol_id)) + &lines, json))
    });
    page::reply(index, List { result, ..List::new(heading, "results", found.hits.len()) }, range, entries)
}
