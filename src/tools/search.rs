//! `sdl_symbol_search`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::{Gateway, Reply, Session, Tool, fits};
use crate::base::error::{Error, Result};
use crate::base::kinds::Kind;
use crate::base::text;
use crate::features::embed::nearest;
use crate::query::search::names::{Filter, search};
use crate::semantics::lang;
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "symbol.search",
    description: "Find functions, methods, types and constants by name or by words about them. Returns ids for sdl_symbol_getCard.",
    gateway: Gateway::Query,
    example: r#"{"query": "parse"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const DEFAULT_LIMIT: usize = 20;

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

fn run(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { query, kinds, language, path, semantic, limit, cursor } = arguments::parse(arguments)?;
    within("the length of query", query.trim().chars().count(), 1..=1000)?;
    let limit = within("limit", limit.unwrap_or(DEFAULT_LIMIT), 1..=1000)?;
    let start = arguments::offset(index, cursor.as_deref())?;
    let language = language.map(|name| language_named(&name)).transpose()?;
    let is_filtered = !kinds.is_empty() || language.is_some() || !path.is_empty();
    let mut found =
        search(index, &query, &Filter { kinds, language, path }, semantic, nearest::ranked, start..start + limit)?;

    let mut lines = String::new();
    for (position, hit) in found.hits.iter().enumerate() {
        let field = if hit.has_field { " has this field" } else { "" };
        let line = format!("{} {} L{}{field}\n", text::printable(&hit.symbol_id), hit.kind, hit.line);
        if position > 0 && !fits(&lines, &line) {
            found.hits.truncate(position);
            break;
        }
        lines += &line;
    }
    let end = start + found.hits.len();
    let next = (end < found.total).then(|| arguments::cursor(index, end));
    match &next {
        Some(cursor) => lines += &format!("{}-{end} of {}; for more, cursor \"{cursor}\"\n", start + 1, found.total),
        None if found.total == 0 && is_filtered => {
            lines += "Nothing matches both the query and the filters. Try without them.\n"
        }
        None if found.total == 0 => lines += "No symbol has such a name. Try a shorter part of it.\n",
        None => {}
    }
    if found.by_start_only && !query.contains('*') {
        lines += "For names that hold it further in, put * on both sides.\n";
    }
    if found.hits.first().is_some_and(|hit| !hit.has_field)
        && !found.has_exact
        && !query.trim().contains(['*', '?', ' '])
    {
        lines += "No name matches exactly.\n";
    }
    if found.is_hybrid.is_some() && semantic != Some(false) {
        let no_vectors = "Matched by words only: the index has no vectors; `sdl embed` adds them.\n";
        lines.extend(nearest::notice(index));
        lines.extend((semantic == Some(true) && index.manifest.model.is_none()).then_some(no_vectors));
    }
    let result = json!({"semantic": found.is_hybrid == Some(true), "results": found.hits, "total": found.total, "exactMatchFound": found.has_exact, "byStartOnly": found.by_start_only, "cursor": next});
    Ok(Reply::new(index, lines, result))
}

fn language_named(name: &str) -> Result<&'static str> {
    let name = name.to_lowercase();
    lang::named(&name).or_else(|| lang::with_extension(&name)).map(|language| language.name).ok_or_else(|| {
        let names: Vec<&str> = lang::ALL.iter().map(|language| language.name).collect();
        Error::new("no language has that name").hint(format!("the languages are {}", names.join(", ")))
    })
}
