//! `sdl_symbol_getReferences` lists every use of a symbol, and then the uses of its name that may mean it.
//!
//! ```text
//! shop.py:Cart.total L2 has 4 uses, and 1 more by name
//! shop.py:Cart.__init__ write L3, checkout read L12,19
//! tests/test_shop.py: read L7
//! by name:
//! views.py:show unknown-receiver L8
//! mentioned: README.md L14
//! ```
//!
//! Invariant: the references and the candidates are paged as one list, in that order. A page is `complete` only if it
//! is the whole list and nothing is in doubt.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, within};
use super::lines::join_first;
use super::reply::fits;
use super::{Gateway, JsonObject, Reply, Session, Tool, cursor};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::base::paths;
use crate::base::text::{count, printable};
use crate::query::references::{Mention, Tally, UseKind, Uses};
use crate::store::index::Index;

pub(super) const TOOL: Tool = Tool {
    action: "symbol.getReferences",
    gateway: Gateway::Query,
    description: "The lines to edit for a rename: every use of a symbol or field, those that may be, and mentions in text.",
    example: r#"{"symbolId": "Type.member"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const DEFAULT_LIMIT: usize = 200;
const MAX_LIMIT: usize = 5000;
/// The text names this many files with mentions, and this many lines of each.
const SHOWN_MENTIONS: usize = 12;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// An id (path:Type.name) or an unambiguous name.
    symbol_id: String,
    /// Default 200.
    limit: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

/// What is asked for, by a model or from the shell.
pub struct Request<'a> {
    pub symbol: &'a str,
    pub limit: usize,
    pub cursor: Option<&'a str>,
    /// Whether the page ends early so that its text fits in one reply to a model.
    pub must_fit: bool,
}

fn run(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let limit = within("limit", asked.limit.unwrap_or(DEFAULT_LIMIT), 1..=MAX_LIMIT)?;
    answer(index, &Request { symbol: &asked.symbol_id, limit, cursor: asked.cursor.as_deref(), must_fit: true })
}

pub fn answer(index: &Index, request: &Request) -> Result<Reply> {
    let start = cursor::position(index, request.cursor)?;
    let symbol = arguments::symbol(index, request.symbol)?;
    let uses = Uses::of(index, &symbol)?;
    let known = uses.references.len();
    let total = known + uses.candidates.len();

    let mut text = format!("{} L{} has {}", printable(&symbol.id), uses.line, count(known, "use"));
    if !uses.candidates.is_empty() {
        text += &format!(", and {} more by name", uses.candidates.len());
    }
    for caveat in &uses.caveats {
        text += &format!("\nThere may be more: {}", printable(caveat));
    }
    let wanted = start.min(total)..start.saturating_add(request.limit).min(total);
    let shown = add_entries(&mut text, &uses, wanted, request.must_fit);
    let next = cursor::next(index, shown.end, total);
    if let Some(next) = &next {
        text += &format!("\n{}", cursor::offer(shown.clone(), total, next));
    } else if !uses.mentions.is_empty() {
        add_mentions(&mut text, &uses.mentions, request.must_fit);
    }

    let result = json!({
        "symbolId": symbol.id,
        "line": uses.line,
        "references": uses.references[shown.start.min(known)..shown.end.min(known)],
        "candidates": uses.candidates[shown.start.saturating_sub(known)..shown.end.saturating_sub(known)],
        "complete": uses.is_complete() && shown.len() == total,
        "referencesTotal": known,
        "candidatesTotal": uses.candidates.len(),
        "mentions": uses.mentions[..uses.mentions.len().min(request.limit)],
        "mentionsTotal": uses.mentions.len(),
        "caveats": uses.caveats,
        "cursor": next,
    });
    Ok(Reply::new(index, text, result))
}

/// Adds a line such as `mentioned: README.md L3,9, shop.py L12`.
fn add_mentions(text: &mut String, mentions: &[Mention], must_fit: bool) {
    let mut lead = "\nmentioned: ";
    let mut shown = 0;
    for in_file in mentions.chunk_by(|left, right| left.file == right.file).take(SHOWN_MENTIONS) {
        let lines = join_first(in_file.iter().map(|mention| mention.line.to_string()), SHOWN_MENTIONS, ",");
        let more = format!("{lead}{} L{lines}", printable(&in_file[0].file));
        if must_fit && !fits(text, &more) {
            break;
        }
        *text += &more;
        lead = ", ";
        shown += in_file.len();
    }
    if shown < mentions.len() {
        *text += &format!("{lead}+{}; see search_code", count(mentions.len() - shown, "line"));
    }
}

/// A reference or a candidate, as the text shows it.
#[derive(Clone, Copy)]
struct Entry<'u> {
    path: &'u str,
    /// The symbol whose code holds the use. It is empty at a file's top level, and in tests, whose names are long.
    holder: &'u str,
    /// The kind of the use, or why it is in doubt. It is empty for a call, which is the usual kind.
    label: &'static str,
    line: u32,
}

impl<'u> Entry<'u> {
    fn at(uses: &'u Uses, position: usize) -> Self {
        if let Some(reference) = uses.references.get(position) {
            let label = if reference.kind == UseKind::Edge(EdgeKind::Call) { "" } else { reference.kind.into() };
            return Self::new(&reference.symbol, label, reference.line);
        }
        let candidate = &uses.candidates[position - uses.references.len()];
        Self::new(&candidate.symbol, candidate.why.into(), candidate.line)
    }

    fn new(id: &'u SymbolId, label: &'static str, line: u32) -> Self {
        let holder = if paths::is_test(id.path()) { "" } else { id.qualified() };
        Self { path: id.path(), holder, label, line }
    }

    /// Its text, without what it shares with the entry before it.
    fn after(self, previous: Option<Self>) -> String {
        let Self { path, holder, label, line } = self;
        let place = if label.is_empty() { format!("L{line}") } else { format!("{label} L{line}") };
        match previous {
            Some(previous) if previous.path == path && previous.holder == holder => {
                if previous.label == label {
                    format!(",{line}")
                } else {
                    format!(", {place}")
                }
            }
            Some(previous) if previous.path == path && !holder.is_empty() => format!(", {} {place}", printable(holder)),
            _ => format!("\n{}:{} {place}", printable(path), printable(holder)),
        }
    }
}

/// Adds the entries at the positions `wanted`, and gives the positions of those that were added.
fn add_entries(text: &mut String, uses: &Uses, wanted: Range<usize>, must_fit: bool) -> Range<usize> {
    let first_candidate = uses.references.len().max(wanted.start);
    let mut previous = None;
    for position in wanted.clone() {
        let entry = Entry::at(uses, position);
        let more = if position == first_candidate {
            format!("\nby name:{}", entry.after(None))
        } else {
            entry.after(previous)
        };
        if must_fit && position > wanted.start && !fits(text, &more) {
            return wanted.start..position;
        }
        *text += &more;
        previous = Some(entry);
    }
    wanted
}

/// Says how many more uses a symbol may have, and where: `3 more by name, in views.py and 1 other file`.
pub fn more_by_name(by_name: &Tally) -> Option<String> {
    let first = by_name.files.first()?;
    let other_files = by_name.files.len() - 1;
    let mut text = format!("{} more by name, in {}", by_name.lines, printable(first));
    if other_files > 0 {
        text += &format!(" and {}", count(other_files, "other file"));
    }
    Some(text)
}
