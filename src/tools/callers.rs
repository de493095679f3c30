//! `sdl_symbol_getCallers`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::{Gateway, Reply, Session, Tool, fits};
use crate::base::error::Result;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, Kind};
use crate::base::text;
use crate::query::walk::callers::{called_through, callers, unresolved_calls};
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "symbol.getCallers",
    gateway: Gateway::Query,
    description: "Every caller of a symbol with the lines of its calls, grouped by file. Tests come last.",
    example: r#"{"symbolId": "Type.method"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const SHOWN_LINES: usize = 10;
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

fn run(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { symbol_id, min_call_confidence, limit, cursor } = arguments::parse(arguments)?;
    let confidence = within("minCallConfidence", min_call_confidence.unwrap_or(DEFAULT_MIN_CONFIDENCE), 0.0..=1.0)?;
    let limit = within("limit", limit.unwrap_or(50), 1..=1000)?;
    let start = arguments::offset(index, cursor.as_deref())?;
    let symbol = arguments::symbol(index, &symbol_id)?;
    let (found, total) = callers(index, &symbol.id, confidence, start..start + limit)?;

    let mut text = format!("{} has {}", text::printable(&symbol.id), text::count(total, "caller"));
    let bases = if symbol.kind == Kind::Method { called_through(index, &symbol.id)? } else { Vec::new() };
    for (base, total) in bases.iter().take(SHOWN_BASES) {
        text += &format!(", and {total} through {}", text::printable(base));
    }
    let (mut file, mut shown) = ("", 0);
    for caller in &found {
        let path = caller.symbol_id.path();
        let name = caller.symbol_id.key();
        let mut lines: Vec<String> = caller.lines.iter().take(SHOWN_LINES).map(u32::to_string).collect();
        lines.extend((caller.lines.len() > SHOWN_LINES).then(|| format!("+{}", caller.lines.len() - SHOWN_LINES)));
        let lead = if path == file { ", ".into() } else { format!("\n{}:", text::printable(path)) };
        let doubt = if caller.confidence < DEFAULT_MIN_CONFIDENCE { " (a guess)" } else { "" };
        let entry = format!("{lead}{} L{}{doubt}", text::printable(name), lines.join(","));
        if shown > 0 && !fits(&text, &entry) {
            break;
        }
        text += &entry;
        (file, shown) = (path, shown + 1);
    }
    let next = (start + shown < total).then(|| arguments::cursor(index, start + shown));
    if let Some(cursor) = &next {
        text += &format!("\n{}-{} of {total}; for more, cursor \"{cursor}\"", start + 1, start + shown);
    }
    let unresolved = unresolved_calls(index, &symbol.name)?;
    if unresolved > 0 {
        text += &format!("\n{} of this name", text::count(unresolved, "unresolved call"));
    }
    let result = json!({
        "symbolId": symbol.id,
        "callers": found[..shown],
        "total": total,
        "calledThrough": bases.iter().map(|(id, total)| json!({"symbolId": id, "total": total})).collect::<Vec<_>>(),
        "unresolvedCalls": unresolved,
        "cursor": next,
    });
    Ok(Reply::new(index, text, result))
}
