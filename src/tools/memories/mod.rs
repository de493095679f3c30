//! The tools that search, write and delete memories, and the memories that a slice brings along.
//!
//! Invariant: a memory's file is written or deleted only through [`writable_project`], which needs the operator's
//! `--write-memories`.

mod wording;

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub use wording::brief;

use super::arguments::{self, MAX_QUERY_CHARS, within};
use super::lines::line;
use super::page::{List, Page};
use super::reply::{MAX_REPLY_TOKENS, Part};
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::kinds::MemoryType;
use crate::base::{text, words};
use crate::features::memories::edit::{Draft, Shelf};
use crate::features::memories::{self, Memory, find};
use crate::query::walk::slice::Member;
use crate::source::Project;
use crate::store::index::Index;
use wording::CONTENT_CHARS;

pub(super) const QUERY: Tool = Tool {
    action: "memory.query",
    gateway: Gateway::Agent,
    description: "Search the team's decisions, bug notes and conventions. With memoryId, read one whole.",
    example: "{}",
    schema: arguments::schema::<QueryArguments>,
    run: query,
};

pub(super) const SURFACE: Tool = Tool {
    action: "memory.surface",
    description: "The memories that matter most for some symbols.",
    example: r#"{"symbolIds": ["Type.method"]}"#,
    schema: arguments::schema::<SurfaceArguments>,
    run: surface,
    ..QUERY
};

pub(super) const STORE: Tool = Tool {
    action: "memory.store",
    description: "Write a memory as a file in the repository, linked to the symbols and files that it is about.",
    example: r#"{"type": "decision", "title": "Prices are in cents", "content": "Floats lost money."}"#,
    schema: arguments::schema::<Draft>,
    run: store,
    ..QUERY
};

pub(super) const REMOVE: Tool = Tool {
    action: "memory.remove",
    description: "Delete a memory's file.",
    example: r#"{"memoryId": "from memory.query"}"#,
    schema: arguments::schema::<RemoveArguments>,
    run: remove,
    ..QUERY
};

/// How many memories a slice brings along, unless the client says otherwise.
pub(super) const DEFAULT_IN_SLICE: usize = 5;
const DEFAULT_LIMIT: usize = 10;
/// The size of a page of a memory that is read whole.
const DEFAULT_LINES: usize = 1000;
const MAX_SYMBOL_IDS: usize = 500;
/// Of a slice's tokens, memories take at most one part in this many.
const SLICE_PARTS: usize = 4;
/// The room kept for the line that counts the memories that a slice leaves out.
const ENDING_TOKENS: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct QueryArguments {
    /// Words of the title, content, tags or linked names.
    #[serde(default)]
    query: String,
    /// Read this one whole.
    memory_id: Option<String>,
    #[serde(default)]
    types: Vec<MemoryType>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    symbol_ids: Vec<String>,
    #[serde(default)]
    stale_only: bool,
    sort_by: Option<Order>,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Order {
    Recency,
    Confidence,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SurfaceArguments {
    #[serde(default)]
    symbol_ids: Vec<String>,
    /// Only memories of this type.
    task_type: Option<MemoryType>,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RemoveArguments {
    memory_id: String,
}

impl QueryArguments {
    /// Whether `memory` passes every filter that is given. `ids` are those of `symbolIds`, and `stems` of `query`.
    fn takes(&self, memory: &Memory, ids: &[SymbolId], stems: &[String]) -> bool {
        let has_tag = |wanted: &String| memory.row.tags.iter().any(|tag| tag.eq_ignore_ascii_case(wanted));
        (self.types.is_empty() || self.types.contains(&memory.row.kind))
            && (self.tags.is_empty() || self.tags.iter().any(has_tag))
            && (ids.is_empty() || ids.iter().any(|id| find::nearness(memory, id) > 0.0))
            && (stems.is_empty() || find::share_of_words(memory, stems) > 0.0)
            && (!self.stale_only || memory.is_stale())
    }
}

fn query(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: QueryArguments = arguments::parse(arguments)?;
    within("the length of query", asked.query.chars().count(), 0..=MAX_QUERY_CHARS)?;
    let mut found = all_memories(session, index)?;
    if let Some(id) = &asked.memory_id {
        let Some(memory) = found.iter().find(|memory| memory.row.id.eq_ignore_ascii_case(id)) else {
            return Err(Error::usage("no memory has that id").hint("memory.query without memoryId lists them"));
        };
        return reply_with_whole(index, memory, &asked.page);
    }

    let ids = symbol_ids(index, &asked.symbol_ids)?;
    let stems = words::stems(&asked.query);
    found.retain(|memory| asked.takes(memory, &ids, &stems));
    match asked.sort_by {
        Some(Order::Confidence) => found.sort_by(find::by_confidence),
        Some(Order::Recency) | None => found.sort_by(find::by_recency),
    }
    if asked.sort_by.is_none() && !stems.is_empty() {
        // The best match comes first, and of equal ones the newest. Shares are compared in thousandths.
        found.sort_by_cached_key(|memory| Reverse((find::share_of_words(memory, &stems) * 1000.0) as i32));
    }
    reply_with_list(index, &found, &asked.page)
}

fn surface(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: SurfaceArguments = arguments::parse(arguments)?;
    let ids = symbol_ids(index, &asked.symbol_ids)?;
    let mut found = all_memories(session, index)?;
    if let Some(kind) = asked.task_type {
        found.retain(|memory| memory.row.kind == kind);
    }
    found.sort_by(find::by_confidence);
    if !ids.is_empty() {
        let ids: Vec<&str> = ids.iter().map(SymbolId::as_str).collect();
        found = find::relevant(found, &ids, "");
    }
    reply_with_list(index, &found, &asked.page)
}

/// A server that writes memories reads their files, so that it shows a new one before the next build.
fn all_memories(session: &Session, index: &Index) -> Result<Vec<Memory>> {
    match &session.policy.memory_root {
        Some(root) => Shelf::open(&Project::at(root))?.memories(index),
        None => memories::all(index),
    }
}

/// The ids of the symbols that a `symbolIds` argument names.
fn symbol_ids(index: &Index, names: &[String]) -> Result<Vec<SymbolId>> {
    within("the number of symbolIds", names.len(), 0..=MAX_SYMBOL_IDS)?;
    names.iter().map(|name| Ok(arguments::symbol(index, name)?.id)).collect()
}

fn reply_with_list(index: &Index, found: &[Memory], page: &Page) -> Result<Reply> {
    let range = page.range(index, DEFAULT_LIMIT)?;
    let start = range.start;
    let mut heading = format!("{} {}", found.len(), if found.len() == 1 { "memory" } else { "memories" });
    let is_long = |memory: &Memory| memory.row.content.chars().count() > CONTENT_CHARS;
    if found.iter().skip(start).take(range.len()).any(is_long) {
        heading += "; memory.query with memoryId gives one whole";
    }
    let entries = found.iter().skip(start).map(|memory| Ok(Part { text: brief(memory), json: memory.whole() }));
    let mut reply = List::new(heading, "memories", found.len()).reply(index, range, entries)?;

    let end = start + reply.result["memories"].as_array().map_or(0, Vec::len);
    reply.result["nextOffset"] = if end < found.len() { end.into() } else { Value::Null };
    Ok(reply)
}

/// One memory with all its content, paged by lines.
fn reply_with_whole(index: &Index, memory: &Memory, page: &Page) -> Result<Reply> {
    let range = page.range(index, DEFAULT_LINES)?;
    let heading = wording::heading(memory).trim_end().to_owned();
    let lines = wording::content_lines(memory);
    let list = List::new(heading, "lines", lines.len()).with_fields(json!({"memories": [memory.whole()]}));
    list.reply_from_all(index, range, &lines, String::clone)
}

/// The memories that go with a slice, the most relevant first. One that is too long gives way to the next.
pub(super) fn for_slice(
    index: &Index,
    members: &[Member],
    task_text: &str,
    max_memories: usize,
    slice_tokens: usize,
) -> Result<Part<Vec<Value>>> {
    let candidates = if max_memories > 0 { memories::all(index)? } else { Vec::new() };
    let ids: Vec<&str> = members.iter().map(|member| member.symbol_id.as_str()).collect();
    let relevant = find::relevant(candidates, &ids, task_text);
    let max_tokens = slice_tokens.min(MAX_REPLY_TOKENS) / SLICE_PARTS;

    let mut text = String::new();
    let mut shown = Vec::new();
    for memory in &relevant {
        if shown.len() == max_memories {
            break;
        }
        let longer_text = text.clone() + &brief(memory);
        if text::tokens(&longer_text) + ENDING_TOKENS <= max_tokens {
            text = longer_text;
            shown.push(json!(memory.whole()));
        }
    }
    if !shown.is_empty() && shown.len() < relevant.len() {
        text += &format!("+{} in memory.surface\n", relevant.len() - shown.len());
    }
    Ok(Part { text, json: shown })
}

fn store(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let project = writable_project(session)?;
    let saved = Shelf::open(&project)?.store(index, &arguments::parse(arguments)?)?;
    let verb = if saved.deduplicated { "already in" } else { "written to" };
    let text = line(format!("memory {} {verb} {}; cards show it after `sdl build`", saved.memory_id, saved.path));
    let mut reply = Reply::new(index, text, saved);
    reply.result["ok"] = true.into();
    Ok(reply)
}

fn remove(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let project = writable_project(session)?;
    let RemoveArguments { memory_id } = arguments::parse(arguments)?;
    let path = Shelf::open(&project)?.remove(&memory_id)?.to_owned();
    let text = line(format!("deleted {path}"));
    Ok(Reply::new(index, text, json!({"ok": true, "memoryId": memory_id, "path": path})))
}

/// The work tree whose memories this server may write.
fn writable_project(session: &Session) -> Result<Project> {
    match &session.policy.memory_root {
        Some(root) => Ok(Project::at(root)),
        None => Err(Error::usage("that tool writes, and this server only reads")
            .hint("run `sdl memory add` or `sdl memory remove`; the operator can allow it with `--write-memories`")),
    }
}
