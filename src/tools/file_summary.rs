//! `sdl_file_summary` says what a file offers to other files, which files it uses, and which use it.
//!
//! Invariant: the JSON lists the same exports as the text, and `exportCount` counts those that did not fit as well.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::lines::labelled_names;
use super::reply::{Part, fits};
use super::{Gateway, JsonObject, Reply, Session, Tool, arguments};
use crate::base::error::Result;
use crate::base::text::{clip, count, printable};
use crate::query::cards::overview::neighbouring_files;
use crate::query::code::announced::announced;
use crate::query::code::excerpt::LINE_CHARS;
use crate::query::code::source::Source;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, SymbolRow};

pub const TOOL: Tool = Tool {
    action: "file.summary",
    gateway: Gateway::Query,
    description: "A file's exported top-level symbols with their summaries, the files that it uses and those that use it.",
    example: r#"{"symbolId": "src/app.py"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// The file's path, or a symbol in it.
    symbol_id: String,
}

fn run(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let Arguments { symbol_id } = arguments::parse(arguments)?;
    let path = arguments::symbol(index, &symbol_id)?.path;
    let top_level = path.top_level();
    let cards = index.rows::<CardRow>(Keys::Prefix(&top_level))?;
    let mut symbols = index.rows::<SymbolRow>(Keys::Prefix(&top_level))?;
    // The ids of a file such as `a.py:old/b.py` start with `a.py:` too.
    symbols.retain(|symbol| symbol.path == path);
    symbols.sort_by_key(|symbol| symbol.start_line);
    // The top level is a symbol too, but not one that the file defines.
    let symbol_count = symbols.len().saturating_sub(1);
    let summary = find(&cards, &top_level).and_then(|card| card.summary.as_deref());
    let [uses, users] = neighbouring_files(index, &path)?;

    let mut text = format!("{} has {}\n", printable(&path), count(symbol_count, "symbol"));
    if let Some(summary) = summary {
        text += &format!("{}\n", printable(summary));
    }
    text += &labelled_names("uses", uses.iter().map(|file| file.name.as_str()));
    text += &labelled_names("used by", users.iter().map(|file| file.name.as_str()));

    let exports = exported_symbols(&symbols, &cards);
    let export_count = exports.len();
    let shown_exports = add_exports(&mut text, exports);
    let has_room = shown_exports.len() == export_count;
    let declared = if has_room { add_exports(&mut text, export_statements(index, &path)) } else { Vec::new() };

    let result = json!({
        "declared": declared,
        "file": path,
        "summary": summary,
        "symbolCount": symbol_count,
        "exportCount": export_count,
        "exports": shown_exports,
        "uses": uses,
        "usedBy": users,
    });
    Ok(Reply::new(index, text, result))
}

/// The exported symbols that are not inside another.
fn exported_symbols(symbols: &[SymbolRow], cards: &[CardRow]) -> Vec<Part> {
    let mut exports = Vec::new();
    for symbol in symbols {
        let is_outermost = !symbol.name.is_empty() && symbol.name == symbol.qualified;
        if is_outermost
            && let Some(card) = find(cards, &symbol.id)
            && card.exported
        {
            let summary = card.summary.as_deref().unwrap_or("");
            let line = format!("{} {} L{} {summary}", symbol.kind, symbol.name, symbol.start_line);
            exports.push(Part {
                text: format!("{}\n", printable(line.trim_end())),
                json: json!({"symbolId": symbol.id, "kind": symbol.kind, "summary": card.summary}),
            });
        }
    }
    exports
}

/// The lines with which the file offers names that it need not define, such as `export * from "./cart"`. There are
/// none if its text cannot be had.
fn export_statements(index: &Index, path: &str) -> Vec<Part> {
    let Ok(source) = Source::load(index, path) else { return Vec::new() };
    let Some(tree) = source.tree() else { return Vec::new() };
    let mut statements = Vec::new();
    for (line, code) in announced(tree.root(), path) {
        let json = json!({"line": line, "text": code});
        statements.push(Part { text: format!("L{line} {}\n", printable(&clip(code, LINE_CHARS))), json });
    }
    statements
}

/// Adds as many of `exports` to `text` as fit, and returns their JSON.
fn add_exports(text: &mut String, exports: Vec<Part>) -> Vec<Value> {
    let total = exports.len();
    let mut shown = Vec::new();
    for export in exports {
        if !fits(text, &export.text) {
            *text += &format!("{} more exports; code.getSkeleton pages them", total - shown.len());
            break;
        }
        *text += &export.text;
        shown.push(export.json);
    }
    shown
}
