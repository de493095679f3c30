//! `sdl_symbol_getCallers` lists the direct callers of a symbol, with one line for each file.
//!
//! Invariant: the reply also counts the calls that may reach the symbol without an edge to it: those of the methods
//! that it overrides, its uses as a value, and the unresolved uses of its name.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, within};
use super::lines::join_first;
use super::references::more_by_name;
use super::reply::fits;
use super::{Gateway, JsonObject, Reply, Session, Tool, cursor};
use crate::base::error::Result;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Kind};
use crate::base::text::{count, printable};
use crate::query::references::Tally;
use crate::query::walk::callers::{Caller, called_through, callers, other_users};
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "symbol.getCallers",
    gateway: Gateway::Query,
    description: "Every caller of a symbol with the lines of its calls, grouped by file. Tests come last.",
    example: r#"{"symbolId": "Type.method"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 1000;
/// The lines of one caller's calls past this many are in the JSON only.
const SHOWN_LINES: usize = 10;
/// The overridden methods past this many are in the JSON only.
const SHOWN_BASES: usize = 3;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// An id (path:Type.name) or an unambiguous name.
    symbol_id: String,
    /// Default 0.5. Lower it to see guesses by name.
    min_call_confidence: Option<f64>,
    /// Default 50.
    limit: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

fn run(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let min_confidence = asked.min_call_confidence.unwrap_or(DEFAULT_MIN_CONFIDENCE);
    within("minCallConfidence", min_confidence, 0.0..=1.0)?;
    let limit = within("limit", asked.limit.unwrap_or(DEFAULT_LIMIT), 1..=MAX_LIMIT)?;
    let start = cursor::position(index, asked.cursor.as_deref())?;
    let symbol = arguments::symbol(index, &asked.symbol_id)?;
    let (found, total) = callers(index, &symbol.id, min_confidence, start..start + limit)?;
    let bases = if symbol.kind == Kind::Method { called_through(index, &symbol.id)? } else { Vec::new() };

    let mut text = format!("{} has {}", printable(&symbol.id), count(total, "caller"));
    for (base, callers) in bases.iter().take(SHOWN_BASES) {
        text += &format!(", and {callers} through {}", printable(base));
    }
    let shown = add_callers(&mut text, &found);
    let next = cursor::next(index, start + shown, total);
    if let Some(next) = &next {
        text += &format!("\n{}", cursor::offer(start..start + shown, total, next));
    }
    let other_users = other_users(index, &symbol.id)?;
    let by_name = Tally::of(index, &symbol)?;
    let mut others = Vec::new();
    if other_users > 0 {
        others.push(format!("used without a call by {}", count(other_users, "symbol")));
    }
    others.extend(more_by_name(&by_name));
    if !others.is_empty() {
        text += &format!("\n{}; see symbol.getReferences", others.join("; "));
    }

    let bases: Vec<Value> = bases.iter().map(|(base, callers)| json!({"symbolId": base, "total": callers})).collect();
    let result = json!({
        "symbolId": symbol.id,
        "callers": found[..shown],
        "total": total,
        "calledThrough": bases,
        "unresolvedCalls": by_name.calls,
        "moreByName": by_name.lines,
        "otherUsers": other_users,
        "cursor": next,
    });
    Ok(Reply::new(index, text, result))
}

/// Adds lines such as `shop.py:checkout L12,19, refund L40`, and returns how many of `callers` fit.
fn add_callers(text: &mut String, callers: &[Caller]) -> usize {
    let mut previous_path = "";
    for (position, caller) in callers.iter().enumerate() {
        let path = caller.symbol_id.path();
        let lead = if path == previous_path { ", ".into() } else { format!("\n{}:", printable(path)) };
        let lines = join_first(caller.lines.iter().map(u32::to_string), SHOWN_LINES, ",");
        let doubt = if caller.confidence < DEFAULT_MIN_CONFIDENCE { " (a guess)" } else { "" };
        let entry = format!("{lead}{} L{lines}{doubt}", printable(caller.symbol_id.key()));
        if position > 0 && !fits(text, &entry) {
            return position;
        }
        *text += &entry;
        previous_path = path;
    }
    callers.len()
}
