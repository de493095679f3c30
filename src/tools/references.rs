//! `sdl_symbol_getReferences` lists every use of a symbol, and then the uses of its name that may mean it.
//!
//! ```text
//! shop.py:Cart.total has 3 uses, and 1 more by name
//! shop.py:Cart.__init__ write L3, checkout read L12,19
//! by name:
//! views.py:show unknown-receiver L8
//! ```
//!
//! Invariant: the references and the candidates are paged as one list, in that order. A page is `complete` only if it
//! is the whole list and nothing is in doubt.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, within};
use super::reply::fits;
use super::{Gateway, JsonObject, Reply, Session, Tool, cursor};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::text::{count, printable};
use crate::query::references::{Tally, Uses};
use crate::store::index::Index;

pub(super) const TOOL: Tool = Tool {
    action: "symbol.getReferences",
    gateway: Gateway::Query,
    description: "Every use of a symbol or field with its line, then the uses of its name that may mean it.",
    example: r#"{"symbolId": "Type.member"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const DEFAULT_LIMIT: usize = 200;
const MAX_LIMIT: usize = 5000;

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

    let mut text = format!("{} has {}", printable(&symbol.id), count(known, "use"));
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
    }

    let result = json!({
        "symbolId": symbol.id,
        "references": uses.references[shown.start.min(known)..shown.end.min(known)],
        "candidates": uses.candidates[shown.start.saturating_sub(known)..shown.end.saturating_sub(known)],
        "complete": uses.is_complete() && shown.len() == total,
        "referencesTotal": known,
        "candidatesTotal": uses.candidates.len(),
        "caveats": uses.caveats,
        "cursor": next,
    });
    Ok(Reply::new(index, text, result))
}

/// A reference or a candidate, as the text shows it.
#[derive(Clone, Copy)]
struct Entry<'u> {
    holder: &'u SymbolId,
    /// The kind of the use, or why it is in doubt.
    label: &'static str,
    line: u32,
}

impl<'u> Entry<'u> {
    fn at(uses: &'u Uses, position: usize) -> Self {
        if let Some(reference) = uses.references.get(position) {
            return Self { holder: &reference.symbol, label: reference.kind.into(), line: reference.line };
        }
        let candidate = &uses.candidates[position - uses.references.len()];
        Self { holder: &candidate.symbol, label: candidate.why.into(), line: candidate.line }
    }

    /// Its text, without what it shares with the entry before it.
    fn after(self, previous: Option<Self>) -> String {
        let Self { holder, label, line } = self;
        match previous {
            Some(previous) if previous.holder == holder && previous.label == label => format!(",{line}"),
            Some(previous) if previous.holder == holder => format!(" {label} L{line}"),
            Some(previous) if previous.holder.path() == holder.path() && !holder.is_top_level() => {
                format!(", {} {label} L{line}", printable(holder.key()))
            }
            _ => format!("\n{} {label} L{line}", printable(holder)),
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
