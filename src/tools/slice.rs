//! `sdl_slice_build`, `sdl_slice_spillover_get` and `sdl_slice_refresh`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, SHOW_EXAMPLE, within};
use super::served_card::served_card;
use super::slice_handle::Handle;
use super::{Gateway, MAX_REPLY_BYTES, Reply, Session, Tool, card_text, cards, fits, memories};
use crate::base::error::{Error, Result};
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::base::text;
use crate::features::embed::nearest;
use crate::query::cards::card::Card;
use crate::query::code::policy::Rung;
use crate::query::lookup::Wanted;
use crate::query::walk::frames;
use crate::query::walk::slice::{MAX_SYMBOLS, Member, Request, grow};
use crate::store::index::Index;
use crate::store::tables::{CardHashRow, CardRow};

pub const BUILD: Tool = Tool {
    action: "slice.build",
    gateway: Gateway::Query,
    description: "The cards that matter most for a task, from its text, entry symbols, a stack trace, a failing test or edited files.",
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

const MAX_FRAMES: usize = 10;
/// For the lines after the cards, apart from the handle.
const ENDING_TOKENS: usize = 45;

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
#[serde(rename_all = "camelCase", default)]
pub struct Start {
    pub task_text: String,
    pub entry_symbols: Vec<String>,
    pub stack_trace: String,
    pub failing_test_path: Option<String>,
    pub edited_files: Vec<String>,
    /// Of the edges to follow. Default 0.5.
    pub min_confidence: Option<f64>,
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

impl Start {
    /// With lines about edited files that hold no indexed code, and about a model that is missing.
    pub fn request(self, index: &Index) -> Result<(Request, String)> {
        within("the length of taskText", self.task_text.chars().count(), 0..=2000)?;
        within("the length of stackTrace", self.stack_trace.chars().count(), 0..=50_000)?;
        within("the number of entrySymbols", self.entry_symbols.len(), 0..=100)?;
        within("the number of editedFiles", self.edited_files.len(), 0..=100)?;
        let symbol = |name: &String| index.symbol(&Wanted::named(name));
        let mut entries = self.entry_symbols.iter().map(|name| Ok(symbol(name)?.id)).collect::<Result<Vec<_>>>()?;
        entries.extend(frames::symbols(index, &self.stack_trace)?.into_iter().take(MAX_FRAMES));
        let (mut files, mut folder, mut unknown) = (Vec::new(), String::new(), Vec::new());
        for path in &self.edited_files {
            match symbol(path) {
                Ok(found) => files.push(found.path),
                Err(_) if folder.is_empty() && index.has_folder(path)? => folder.clone_from(path),
                Err(_) => unknown.push(path.as_str()),
            }
        }
        let names = text::clip(text::printable(&unknown.join(", ")).into_owned(), 80);
        let mut note = if unknown.is_empty() { String::new() } else { format!("no indexed code: {names}\n") };
        note.extend((!self.task_text.trim().is_empty()).then(|| nearest::notice(index)).flatten());
        match self.failing_test_path.as_ref().map(symbol).transpose()? {
            Some(file) if file.name.is_empty() => files.push(file.path),
            test => entries.extend(test.map(|test| test.id)),
        }
        if entries.is_empty() && files.is_empty() && self.task_text.trim().is_empty() {
            return Err(Error::new("nothing that is given names indexed code").hint(format!(
                "pass taskText, entrySymbols, stackTrace, failingTestPath or editedFiles; {SHOW_EXAMPLE}"
            )));
        }
        let min_confidence = within("minConfidence", self.min_confidence.unwrap_or(DEFAULT_MIN_CONFIDENCE), 0.0..=1.0)?;
        Ok((Request { entries, task_text: self.task_text, files, folder, min_confidence }, note))
    }
}

/// Cards, until one does not fit.
struct Page<'a> {
    session: &'a Session,
    index: &'a Index,
    tokens: usize,
    text: String,
    cards: Vec<Card>,
    known: Vec<Value>,
}

impl<'a> Page<'a> {
    fn new(session: &'a Session, index: &'a Index, tokens: usize, reserved: usize) -> Result<Self> {
        let (tokens, least) = (tokens.min(MAX_REPLY_BYTES / text::BYTES_PER_TOKEN - 100), reserved + ENDING_TOKENS);
        let tokens = tokens.checked_sub(least).ok_or_else(|| {
            Error::new(format!("the slice's handle and ending alone take {least} tokens"))
                .hint("raise the budget, or start from less")
        })?;
        Ok(Self { session, index, tokens, text: String::new(), cards: Vec::new(), known: Vec::new() })
    }

    /// How many of `members` are now in the page.
    fn fill<'m>(
        &mut self,
        members: impl IntoIterator<Item = &'m Member>,
        known: &BTreeMap<String, String>,
    ) -> Result<usize> {
        for member in members {
            let symbol = self.index.symbol(&Wanted::named(&member.symbol_id))?;
            let card = served_card(self.index, symbol, cards::USUAL)?;
            let is_known = known.get(card.symbol_id.as_str()) == Some(&card.etag);
            let part = if is_known {
                format!("{} not modified\n", text::printable(&card.symbol_id))
            } else {
                card_text::render(&card)
            } + "\n";
            if !fits(&self.text, &part) || text::tokens(&self.text) + text::tokens(&part) > self.tokens {
                break;
            }
            self.session.climb(self.index, &card.symbol_id, Rung::Card)?;
            self.text += &part;
            match is_known {
                true => self.known.push(json!({"symbolId": card.symbol_id, "etag": card.etag})),
                false => self.cards.push(card),
            }
        }
        Ok(self.cards.len() + self.known.len())
    }
}

/// Base64 takes about three tokens for four characters, and the count of cards can lengthen it.
fn cost(handle: &Handle) -> usize {
    handle.encode().len() * 4 / 5 + 4
}

fn build(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { start, budget, known_etags, include_memories, memory_limit } = arguments::parse(arguments)?;
    let budget = budget.unwrap_or_default();
    let max_cards = within("maxCards", budget.max_cards.unwrap_or(12), 1..=500)?.min(60);
    let tokens = within("maxEstimatedTokens", budget.max_estimated_tokens.unwrap_or(12_000), 1..=200_000)?;
    let (request, note) = start.request(index)?;
    let mut handle = Handle { index: text::short_id(&index.at.index).into(), request, shown: 0 };
    let members = grow(index, &handle.request, nearest::ranked, max_cards + 1)?;
    let limit = within("memoryLimit", memory_limit.unwrap_or(memories::USUAL_IN_SLICE), 0..=20)?;
    let limit = if include_memories == Some(false) { 0 } else { limit };
    let (leading, room) = (
        &members[..max_cards.min(members.len())],
        tokens.saturating_sub(cost(&handle) + ENDING_TOKENS + text::tokens(&note)),
    );
    let (remembered, memories) = memories::for_slice(index, leading, &handle.request.task_text, limit, room)?;
    let note = remembered + &note;
    let mut page = Page::new(session, index, tokens, cost(&handle) + text::tokens(&note))?;
    let shown = page.fill(members.iter().take(max_cards), &known_etags)?;
    handle.shown = shown as u8;
    let (handle, has_more) = (handle.encode(), shown < members.len());
    let ending = match (members.is_empty(), has_more) {
        (true, _) => "No name or summary has these words. Try others, or entrySymbols.\n",
        (_, true) => "cut by the budget; slice.spillover.get gives more\n",
        _ => "",
    };
    let slice = json!({"symbols": members[..shown], "cards": page.cards, "cardRefs": page.known, "memories": memories, "truncated": has_more});
    let result = json!({"sliceHandle": handle, "spilloverHandle": has_more.then_some(&handle), "slice": slice});
    Ok(Reply::new(index, format!("{}{note}{ending}sliceHandle {handle}", page.text), result))
}

fn spillover(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let SpilloverArguments { slice_handle, page_size, cursor } = arguments::parse(arguments)?;
    let handle = Handle::decode(&slice_handle)?;
    if !index.at.index.starts_with(&handle.index) {
        return Err(Error::new("the slice is from another index").hint("slice.refresh gives a handle for this one"));
    }
    let size = within("pageSize", page_size.unwrap_or(20), 1..=100)?;
    let start =
        arguments::offset(index, cursor.as_deref())?.clamp(handle.shown.into(), MAX_SYMBOLS.max(handle.shown.into()));
    let members = grow(index, &handle.request, nearest::ranked, start + size + 1)?;
    let mut page = Page::new(session, index, usize::MAX, 0)?;
    // A card too large for any page is passed over, so that paging ends.
    let end = start + page.fill(members.iter().skip(start).take(size), &BTreeMap::new())?.max(1);
    let next = (end < members.len()).then(|| arguments::cursor(index, end));
    let ending = next.as_ref().map_or("end of the slice".into(), |cursor| format!("for more, cursor \"{cursor}\""));
    Ok(Reply::new(
        index,
        page.text + &ending,
        json!({"symbols": page.cards, "hasMore": next.is_some(), "cursor": next}),
    ))
}

fn refresh(session: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let RefreshArguments { slice_handle } = arguments::parse(arguments)?;
    let mut handle = Handle::decode(&slice_handle)?;
    let gone = || {
        Error::new("the slice's index is no longer in the store").hint("call slice.build again, with knownCardEtags")
    };
    let old = Index::open(&index.store, index.store.find(&handle.index)?.ok_or_else(gone)?)?;
    let [before, after] = [&old, index].map(|index| grow(index, &handle.request, nearest::ranked, handle.shown.into()));
    let (before, after) = (before?, after?);
    let holds = |members: &[Member], id: &str| members.iter().any(|member| member.symbol_id == id);
    let version = |index: &Index, id: &str| Ok::<_, Error>((index.row::<CardHashRow>(id)?, index.row::<CardRow>(id)?));
    let mut changed = Vec::new();
    for member in &after {
        let id = &member.symbol_id;
        changed.extend((!holds(&before, id) || version(&old, id)? != version(index, id)?).then_some(member));
    }
    let removed: Vec<&str> =
        before.iter().map(|member| member.symbol_id.as_str()).filter(|id| !holds(&after, id)).collect();

    handle.index = text::short_id(&index.at.index).into();
    let list = |label: &str, ids: &[&str]| {
        let line =
            text::clip(text::printable(&format!("{label} ({}): {}", ids.len(), ids.join(", "))).into_owned(), 1000);
        if ids.is_empty() { String::new() } else { line + "\n" }
    };
    let changed_ids: Vec<&str> = changed.iter().map(|member| member.symbol_id.as_str()).collect();
    let is_same = changed.is_empty() && removed.is_empty();
    let is_gone = |id: &&str| index.row::<CardRow>(id).is_ok_and(|card| card.is_none());
    let (gone, left): (Vec<&str>, Vec<&str>) = removed.iter().copied().partition(is_gone);
    let heading = if is_same {
        "not modified\n".into()
    } else {
        list("no longer defined", &gone) + &list("left the slice", &left) + &list("new or changed", &changed_ids)
    };
    let mut page = Page::new(session, index, usize::MAX, cost(&handle) + text::tokens(&heading))?;
    let left = changed.len() - page.fill(changed.iter().copied(), &BTreeMap::new())?;
    let ending = if left > 0 { format!("symbol.getCards gives the other {left}\n") } else { String::new() };
    let handle = handle.encode();
    let result = json!({"sliceHandle": handle, "notModified": is_same, "changed": changed_ids, "removed": removed, "cards": page.cards});
    Ok(Reply::new(index, format!("{heading}{}{ending}sliceHandle {handle}", page.text), result))
}
