//! The tools for memories, and the memories that slices bring along.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::page::{self, List, Page};
use super::{Gateway, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::kinds::{LinkState, MemoryType};
use crate::base::{text, words};
use crate::features::memories::edit::{Draft, Shelf};
use crate::features::memories::{self, Memory, find};
use crate::query::walk::slice::Member;
use crate::source::Project;
use crate::store::index::Index;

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

const USUAL_LIMIT: usize = 10;
pub const USUAL_IN_SLICE: usize = 5;
const LISTED_CHARS: usize = 400;
const LINKS_SHOWN: usize = 4;
/// Of a slice's tokens, memories take at most one part in this many.
const SLICE_PARTS: usize = 4;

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

/// A server that writes memories reads their files, so that it shows a new one before the next build.
fn memories(session: &Session, index: &Index) -> Result<Vec<Memory>> {
    match &session.policy.memory_root {
        Some(root) => Shelf::open(&Project::at(root))?.memories(index),
        None => memories::all(index),
    }
}

/// A memory's title, links and the start of its content, on lines that the content cannot imitate.
pub fn brief(memory: &Memory) -> String {
    let content = text::clip(text::collapse(&memory.row.content), LISTED_CHARS);
    page::line(format!("memory {}", memory.mention())) + &links(memory) + &page::line(format!("  {content}"))
}

fn links(memory: &Memory) -> String {
    let mut links: Vec<_> = memory.links.iter().collect();
    links.sort_by_key(|link| !link.state.is_stale());
    let shown = links.iter().take(LINKS_SHOWN).map(|link| match link.state {
        LinkState::Changed | LinkState::Gone => format!("{} ({})", link.target, link.state),
        _ if link.has_moved() => format!("{} (was {})", link.target, link.written),
        _ => link.target.clone(),
    });
    let more = (links.len() > LINKS_SHOWN).then(|| format!("+{}", links.len() - LINKS_SHOWN));
    let shown: Vec<String> = shown.chain(more).collect();
    if shown.is_empty() { String::new() } else { page::line(format!("  about {}", shown.join(", "))) }
}

fn ids_of(index: &Index, names: &[String]) -> Result<Vec<SymbolId>> {
    within("the number of symbolIds", names.len(), 0..=500)?;
    names.iter().map(|name| Ok(arguments::symbol(index, name)?.id)).collect()
}

fn list(index: &Index, found: &[Memory], page: &Page) -> Result<Reply> {
    let range = page.range(index, USUAL_LIMIT)?;
    let heading = format!("{} {}", found.len(), if found.len() == 1 { "memory" } else { "memories" });
    let is_cut = found.iter().skip(range.start).take(range.len()).any(|m| m.row.content.chars().count() > LISTED_CHARS);
    let heading = heading + if is_cut { "; memory.query with memoryId gives one whole" } else { "" };
    let entries = found.iter().skip(range.start).map(|memory| Ok((brief(memory), memory.whole())));
    let mut reply = page::reply(index, List::new(heading, "memories", found.len()), range.clone(), entries)?;
    let end = range.start + reply.result["memories"].as_array().map_or(0, Vec::len);
    reply.result["nextOffset"] = (end < found.len()).then_some(end).into();
    Ok(reply)
}

fn query(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let QueryArguments { query, memory_id, types, tags, symbol_ids, stale_only, sort_by, page } =
        arguments::parse(arguments)?;
    within("the length of query", query.chars().count(), 0..=1000)?;
    let mut found = memories(session, index)?;
    if let Some(id) = memory_id {
        let unknown = || Error::new("no memory has that id").hint("memory.query without memoryId lists them");
        return whole(
            index,
            found.iter().find(|memory| memory.row.id.eq_ignore_ascii_case(&id)).ok_or_else(unknown)?,
            &page,
        );
    }
    let (ids, stems) = (ids_of(index, &symbol_ids)?, words::stems(&query));
    let has_tag =
        |memory: &Memory| memory.row.tags.iter().any(|own| tags.iter().any(|tag| own.eq_ignore_ascii_case(tag)));
    found.retain(|memory| {
        (types.is_empty() || types.contains(&memory.row.kind))
            && (tags.is_empty() || has_tag(memory))
            && (ids.is_empty() || ids.iter().any(|id| find::nearness(memory, id) > 0.0))
            && (stems.is_empty() || find::share_of_words(memory, &stems) > 0.0)
            && (!stale_only || memory.is_stale())
    });
    found.sort_by(if matches!(sort_by, Some(Order::Confidence)) { find::by_confidence } else { find::by_recency });
    if sort_by.is_none() && !stems.is_empty() {
        found.sort_by_cached_key(|memory| -(find::share_of_words(memory, &stems) * 1000.0) as i32);
    }
    list(index, &found, &page)
}

/// Paged by lines, and a long line counts as several.
fn whole(index: &Index, memory: &Memory, page: &Page) -> Result<Reply> {
    let pieces = |line: &str| -> Vec<String> {
        let letters: Vec<char> = format!("{} ", line.replace('\t', "    ")).chars().collect();
        letters.chunks(LISTED_CHARS).map(|piece| format!("  {}", String::from_iter(piece)).trim_end().into()).collect()
    };
    let lines: Vec<String> = memory.row.content.lines().flat_map(pieces).collect();
    let heading = (page::line(format!("memory {}", memory.mention())) + &links(memory)).trim_end().to_owned();
    let list = List { result: json!({"memories": [memory.whole()]}), ..List::new(heading, "lines", lines.len()) };
    page::of_all(index, list, page.range(index, 1000)?, &lines, String::clone)
}

fn surface(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let SurfaceArguments { symbol_ids, task_type, page } = arguments::parse(arguments)?;
    let (ids, mut found) = (ids_of(index, &symbol_ids)?, memories(session, index)?);
    found.retain(|memory| task_type.is_none_or(|kind| kind == memory.row.kind));
    found.sort_by(find::by_confidence);
    if !ids.is_empty() {
        found = find::relevant(found, &ids.iter().map(SymbolId::as_str).collect::<Vec<_>>(), "");
    }
    list(index, &found, &page)
}

/// The text and JSON of the memories that go with a slice of `tokens`.
pub fn for_slice(
    index: &Index,
    members: &[Member],
    task: &str,
    limit: usize,
    tokens: usize,
) -> Result<(String, Vec<Value>)> {
    let ids: Vec<&str> = members.iter().map(|member| member.symbol_id.as_str()).collect();
    let found = find::relevant(if limit > 0 { memories::all(index)? } else { Vec::new() }, &ids, task);
    let tokens = tokens.min(super::MAX_REPLY_BYTES / text::BYTES_PER_TOKEN) / SLICE_PARTS;
    let (mut text, mut shown) = (String::new(), Vec::new());
    for memory in &found {
        let with_it = text.clone() + &brief(memory);
        if shown.len() < limit && text::tokens(&with_it) + 10 <= tokens {
            text = with_it;
            shown.push(json!(memory.whole()));
        }
    }
    if !shown.is_empty() && shown.len() < found.len() {
        text += &format!("+{} in memory.surface\n", found.len() - shown.len());
    }
    Ok((text, shown))
}

fn writable(session: &Session) -> Result<Project> {
    session.policy.memory_root.as_deref().map(Project::at).ok_or_else(|| {
        Error::new("that tool writes, and this server only reads")
            .hint("run `sdl memory add` or `sdl memory remove`; the operator can allow it with `--write-memories`")
    })
}

fn store(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let project = writable(session)?;
    let saved = Shelf::open(&project)?.store(index, &arguments::parse(arguments)?)?;
    let verb = if saved.deduplicated { "already in" } else { "written to" };
    let text = page::line(format!("memory {} {verb} {}; cards show it after `sdl build`", saved.memory_id, saved.path));
    let mut reply = Reply::new(index, text, saved);
    reply.result["ok"] = true.into();
    Ok(reply)
}

fn remove(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let project = writable(session)?;
    let RemoveArguments { memory_id } = arguments::parse(arguments)?;
    let path = Shelf::open(&project)?.remove(&memory_id)?.to_owned();
    Ok(Reply::new(
        index,
        page::line(format!("deleted {path}")),
        json!({"ok": true, "memoryId": memory_id, "path": path}),
    ))
}
