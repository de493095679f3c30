//! `sdl_slice_build` gives the cards that matter most for a task, `sdl_slice_spillover_get` gives the next ones, and
//! `sdl_slice_refresh` says what a newer index changes in them.
//!
//! Invariant: no slice is stored. Each call grows it again from the request in its handle.

mod card_page;
mod handle;
mod pins;
mod start;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

pub use card_page::best_line;
pub use start::{Prepared, Start};

use super::arguments::{self, MAX_TOKENS, within};
use super::lines::line;
use super::{Gateway, JsonObject, Reply, Session, Tool, cursor, memories};
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::text;
use crate::query::locate::title_of;
use crate::query::walk::slice::{MAX_SYMBOLS, Member};
use crate::store::index::Index;
use crate::store::tables::{CardHashRow, CardRow};
use card_page::{CardPage, ENDING_TOKENS, FULL_PAGE_TOKENS};
use handle::Handle;

pub const BUILD: Tool = Tool {
    action: "slice.build",
    gateway: Gateway::Query,
    description: "Finds the code for a task, from its whole text, entry symbols, a stack trace, a failing test or edited files.",
    example: r#"{"taskText": "why does the session expire early"}"#,
    schema: arguments::schema::<Arguments>,
    run: build,
};

pub const SPILLOVER: Tool = Tool {
    action: "slice.spillover.get",
    description: "The next cards of a slice.",
    example: r#"{"sliceHandle": "from slice.build"}"#,
    schema: arguments::schema::<SpilloverArguments>,
    run: spillover,
    ..BUILD
};

pub const REFRESH: Tool = Tool {
    action: "slice.refresh",
    description: "What a newer index changes in a slice.",
    schema: arguments::schema::<RefreshArguments>,
    run: refresh,
    ..SPILLOVER
};

const DEFAULT_CARDS: usize = 12;
/// A client may ask for this many cards, but the first reply holds at most [`MAX_FIRST_CARDS`].
const MAX_ASKED_CARDS: usize = 500;
const MAX_FIRST_CARDS: usize = 60;
const DEFAULT_TOKENS: usize = 12_000;
/// What the full cards may cost where a text alone starts the slice, and no budget is given.
const GUESSED_CARD_TOKENS: usize = 200;
const MAX_MEMORIES: usize = 20;
const DEFAULT_PAGE_SIZE: usize = 20;
const MAX_PAGE_SIZE: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    #[serde(flatten)]
    start: Start,
    budget: Option<Budget>,
    /// Id to etag. These cards are named but not sent.
    #[serde(default)]
    known_etags: BTreeMap<String, String>,
    /// Default true.
    include_memories: Option<bool>,
    /// Default 5.
    memory_limit: Option<usize>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Budget {
    /// Default 12.
    max_cards: Option<usize>,
    max_estimated_tokens: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SpilloverArguments {
    slice_handle: String,
    /// Default 20.
    page_size: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RefreshArguments {
    slice_handle: String,
}

fn build(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let budget = asked.budget.unwrap_or_default();
    let asked_cards = within("maxCards", budget.max_cards.unwrap_or(DEFAULT_CARDS), 1..=MAX_ASKED_CARDS)?;
    let max_cards = asked_cards.min(MAX_FIRST_CARDS);
    let max_tokens = budget.max_estimated_tokens.unwrap_or(DEFAULT_TOKENS);
    within("maxEstimatedTokens", max_tokens, 1..=MAX_TOKENS)?;
    let Prepared { request, notes } = asked.start.prepare(index)?;

    let title = title_of(&request.task_text).to_owned();
    let is_by_text_alone = request.entries.is_empty() && request.files.is_empty();

    // One member more than can be shown tells whether the slice goes on.
    let (mut handle, members) = Handle::start(index, request, max_cards + 1)?;
    let leading = &members[..members.len().min(max_cards)];
    let handle_tokens = handle.tokens();

    // The memories get their room before the cards do.
    let max_memories = asked.memory_limit.unwrap_or(memories::DEFAULT_IN_SLICE);
    within("memoryLimit", max_memories, 0..=MAX_MEMORIES)?;
    let max_memories = if asked.include_memories == Some(false) { 0 } else { max_memories };
    let free_tokens = max_tokens.saturating_sub(handle_tokens + ENDING_TOKENS + text::tokens(&notes));
    let memories = memories::for_slice(index, leading, &title, max_memories, free_tokens)?;
    let notes = memories.text + &notes;

    let mut page = CardPage::new(max_tokens, handle_tokens + text::tokens(&notes))?.with_known_etags(asked.known_etags);
    if is_by_text_alone {
        // These members are guesses, of which the reader wants to see many and will study one or two.
        page.name_the_rest_after(budget.max_estimated_tokens.unwrap_or(GUESSED_CARD_TOKENS));
    }
    let shown = page.fill(session, index, leading)?;
    handle.shown = shown as u8;
    let handle = handle.encode();

    let has_more = shown < members.len();
    let mut text = page.text + &notes;
    if members.is_empty() {
        text += "No code has these words. Try others, or entrySymbols.\n";
    } else if has_more {
        text += "cut by the budget; slice.spillover.get gives more\n";
    }
    text += &format!("sliceHandle {handle}");
    let result = json!({
        "sliceHandle": handle,
        "spilloverHandle": if has_more { Some(&handle) } else { None },
        "slice": {
            "symbols": members[..shown],
            "cards": page.cards,
            "cardRefs": page.known_cards,
            "memories": memories.json,
            "truncated": has_more,
        },
    });
    Ok(Reply::new(index, text, result))
}

fn spillover(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: SpilloverArguments = arguments::parse(arguments)?;
    let handle = Handle::decode(&asked.slice_handle)?;
    if !index.at.index.starts_with(&handle.index) {
        return Err(Error::usage("the slice is from another index").hint("slice.refresh gives a handle for this one"));
    }
    let page_size = within("pageSize", asked.page_size.unwrap_or(DEFAULT_PAGE_SIZE), 1..=MAX_PAGE_SIZE)?;
    let start = cursor::position(index, asked.cursor.as_deref())?.min(MAX_SYMBOLS).max(handle.shown.into());
    let members = handle.members(index, start + page_size + 1)?;

    let mut page = CardPage::new(FULL_PAGE_TOKENS, 0)?;
    let shown = page.fill(session, index, &members[start.min(members.len())..members.len().min(start + page_size)])?;
    // A card too large for any page is passed over, so that paging ends.
    let next = cursor::next(index, start + shown.max(1), members.len());
    let ending = match &next {
        Some(next) => format!("for more, cursor \"{next}\""),
        None => "end of the slice".into(),
    };
    let result = json!({"symbols": page.cards, "hasMore": next.is_some(), "cursor": next});
    Ok(Reply::new(index, page.text + &ending, result))
}

/// Grows the part of the slice that the client was first shown in both indexes, and sends the cards that differ.
fn refresh(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let RefreshArguments { slice_handle } = arguments::parse(arguments)?;
    let mut handle = Handle::decode(&slice_handle)?;
    let old_index = open_index_of(&handle, index)?;
    let before = handle.members(&old_index, handle.shown.into())?;
    let after = handle.members(index, handle.shown.into())?;

    let mut changed = Vec::new();
    for member in &after {
        if !has_member(&before, &member.symbol_id) || card_differs(&old_index, index, &member.symbol_id)? {
            changed.push(member.clone());
        }
    }
    let changed_ids: Vec<&SymbolId> = changed.iter().map(|member| &member.symbol_id).collect();
    let removed_ids: Vec<&SymbolId> =
        before.iter().map(|member| &member.symbol_id).filter(|id| !has_member(&after, id)).collect();
    let is_same = changed_ids.is_empty() && removed_ids.is_empty();
    let mut text = if is_same { "not modified\n".into() } else { list_changes(index, &changed_ids, &removed_ids) };

    handle.index = text::short_id(&index.at.index).into();
    let mut page = CardPage::new(FULL_PAGE_TOKENS, handle.tokens() + text::tokens(&text))?;
    let left_out = changed.len() - page.fill(session, index, &changed)?;
    text += &page.text;
    if left_out > 0 {
        text += &format!("symbol.getCards gives the other {left_out}\n");
    }
    let handle = handle.encode();
    text += &format!("sliceHandle {handle}");
    let result = json!({
        "sliceHandle": handle,
        "notModified": is_same,
        "changed": changed_ids,
        "removed": removed_ids,
        "cards": page.cards,
    });
    Ok(Reply::new(index, text, result))
}

/// The index that the slice of `handle` was grown in, from the store of the served one.
fn open_index_of(handle: &Handle, served: &Index) -> Result<Index> {
    let Some(found) = served.store.find(&handle.index)? else {
        return Err(Error::usage("the slice's index is no longer in the store").hint("call slice.build again"));
    };
    Index::open(&served.store, found)
}

fn has_member(members: &[Member], id: &SymbolId) -> bool {
    members.iter().any(|member| member.symbol_id == *id)
}

/// Whether the symbol's own code or card differs. A mere shift of its lines, or a new caller, does not count.
fn card_differs(old: &Index, new: &Index, id: &SymbolId) -> Result<bool> {
    let hashes_differ = old.row::<CardHashRow>(id)? != new.row::<CardHashRow>(id)?;
    let cards_differ = old.row::<CardRow>(id)? != new.row::<CardRow>(id)?;
    Ok(hashes_differ || cards_differ)
}

/// One line for each kind of change that there is.
fn list_changes(index: &Index, changed: &[&SymbolId], removed: &[&SymbolId]) -> String {
    let (deleted, still_defined): (Vec<&SymbolId>, Vec<&SymbolId>) =
        removed.iter().partition(|id| matches!(index.row::<CardRow>(id), Ok(None)));
    list_ids("no longer defined", &deleted)
        + &list_ids("left the slice", &still_defined)
        + &list_ids("new or changed", changed)
}

fn list_ids(label: &str, ids: &[&SymbolId]) -> String {
    if ids.is_empty() {
        return String::new();
    }
    let ids: Vec<&str> = ids.iter().map(|id| id.as_str()).collect();
    line(format!("{label} ({}): {}", ids.len(), ids.join(", ")))
}
