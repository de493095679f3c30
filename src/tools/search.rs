//! `sdl_symbol_search` finds symbols by their names, or by words about them. It is the lowest rung of the ladder.
//!
//! Invariant: a search that finds nothing, or that did not look everywhere, says so and says what to try next.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, MAX_QUERY_CHARS, within};
use super::reply::fits;
use super::{Gateway, JsonObject, Reply, Session, Tool, cursor};
use crate::base::error::{Error, Result};
use crate::base::kinds::Kind;
use crate::base::text;
use crate::features::embed::nearest;
use crate::query::search::names::{Filter, Hit, Matches, search};
use crate::semantics::lang;
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "symbol.search",
    description: "Find functions, methods, types, fields and constants by name or by words about them. Returns ids for sdl_symbol_getCard.",
    gateway: Gateway::Query,
    example: r#"{"query": "parse"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 1000;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A name, part of one, Type.method, or words about it. * and ? are wildcards.
    query: String,
    #[serde(default)]
    kinds: Vec<Kind>,
    language: Option<String>,
    /// A folder, a file, or a pattern.
    #[serde(default)]
    path: String,
    /// Also go by meaning, if the index has vectors. Default: when the query is no name.
    semantic: Option<bool>,
    /// Default 20.
    limit: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

fn run(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let Arguments { query, kinds, language, path, semantic, limit, cursor } = arguments::parse(arguments)?;
    within("the length of query", query.trim().chars().count(), 1..=MAX_QUERY_CHARS)?;
    let limit = within("limit", limit.unwrap_or(DEFAULT_LIMIT), 1..=MAX_LIMIT)?;
    let start = cursor::position(index, cursor.as_deref())?;
    let language = language.as_deref().map(language_named).transpose()?;
    let filter = Filter { kinds, language, path };
    let mut found = search(index, &query, &filter, semantic, nearest::ranked, start..start + limit)?;

    let mut text = list_those_that_fit(&mut found.hits);
    let end = start + found.hits.len();
    let next = cursor::next(index, end, found.total);
    if let Some(next) = &next {
        text += &format!("{}\n", cursor::offer(start..end, found.total, next));
    }
    text += &notes_on_names(&found, &query, &filter);
    let went_beyond_names = found.is_hybrid.is_some();
    if went_beyond_names && semantic != Some(false) {
        text += &nearest::notice(index).unwrap_or_default();
        if semantic == Some(true) && index.manifest.model.is_none() {
            text += "Matched by words only: the index has no vectors; `sdl embed` adds them.\n";
        }
    }

    let result = json!({
        "semantic": found.is_hybrid == Some(true),
        "results": found.hits,
        "total": found.total,
        "exactMatchFound": found.has_exact,
        "byStartOnly": found.by_start_only,
        "cursor": next,
    });
    Ok(Reply::new(index, text, result))
}

/// Writes a line for each hit, and drops the hits whose lines do not fit in a reply.
fn list_those_that_fit(hits: &mut Vec<Hit>) -> String {
    let mut text = String::new();
    for (position, hit) in hits.iter().enumerate() {
        let remark = if hit.has_field { " has this field" } else { "" };
        let line = format!("{} {} L{}{remark}\n", text::printable(&hit.symbol_id), hit.kind, hit.line);
        if position > 0 && !fits(&text, &line) {
            hits.truncate(position);
            break;
        }
        text += &line;
    }
    text
}

/// The lines that say how well the names matched, and what else to try.
fn notes_on_names(found: &Matches, query: &str, filter: &Filter) -> String {
    let mut notes = String::new();
    let is_filtered = !filter.kinds.is_empty() || filter.language.is_some() || !filter.path.is_empty();
    if found.total == 0 && is_filtered {
        notes += "Nothing matches both the query and the filters. Try without them.\n";
    } else if found.total == 0 {
        notes += "No symbol has such a name. Try a shorter part of it.\n";
    }
    if found.by_start_only && !query.contains('*') {
        notes += "For names that hold it further in, put * on both sides.\n";
    }
    let is_plain_name = !query.trim().contains(['*', '?', ' ']);
    let leads_with_a_name = found.hits.first().is_some_and(|hit| !hit.has_field);
    if is_plain_name && leads_with_a_name && !found.has_exact {
        notes += "No name matches exactly.\n";
    }
    notes
}

/// The language that has `name` as its name or as one of its extensions.
fn language_named(name: &str) -> Result<&'static str> {
    let name = name.to_lowercase();
    if let Some(language) = lang::named(&name).or_else(|| lang::with_extension(&name)) {
        return Ok(language.name);
    }
    let names: Vec<&str> = lang::ALL.iter().map(|language| language.name).collect();
    Err(Error::usage("no language has that name").hint(format!("the languages are {}", names.join(", "))))
}
