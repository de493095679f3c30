//! `sdl_repo_overview` and `sdl_file_summary`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::{Gateway, Reply, Session, Tool, fits};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::text::{self, count, printable};
use crate::query::cards::overview::{Counted, neighbouring_files, overview};
use crate::query::code::announced::announced;
use crate::query::code::excerpt::LINE_CHARS;
use crate::query::code::source::Source;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{CardRow, SymbolRow};

pub const REPOSITORY: Tool = Tool {
    action: "repo.overview",
    gateway: Gateway::Repo,
    description: "The folders of the repository with their most used symbols, its entry points and most changed files.",
    example: "{}",
    schema: arguments::schema::<RepositoryArguments>,
    run: repository,
};

pub const FILE: Tool = Tool {
    action: "file.summary",
    gateway: Gateway::Query,
    description: "A file's exported top-level symbols with their summaries, the files that it uses and those that use it.",
    example: r#"{"symbolId": "src/app.py"}"#,
    schema: arguments::schema::<FileArguments>,
    run: file,
};

const LISTED: usize = 8;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RepositoryArguments {
    /// Look inside this folder.
    #[serde(default)]
    path: String,
    /// Default 15.
    max_directories: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FileArguments {
    /// The file's path, or a symbol in it.
    symbol_id: String,
}

fn list<'a>(label: &str, names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().checked_sub(LISTED).filter(|more| *more > 0).map(|more| format!("+{more}"));
    let shown: Vec<String> =
        names.take(LISTED).map(|name| text::clip(printable(name).into(), 150)).chain(more).collect();
    if shown.is_empty() { String::new() } else { format!("{label}: {}\n", shown.join(", ")) }
}

fn names(counted: &[Counted]) -> impl ExactSizeIterator<Item = &str> {
    counted.iter().map(|entry| entry.name.as_str())
}

fn repository(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let RepositoryArguments { path, max_directories, cursor } = arguments::parse(arguments)?;
    let limit = within("maxDirectories", max_directories.unwrap_or(15), 1..=200)?;
    let start = arguments::offset(index, cursor.as_deref())?;
    let found = overview(index, &super::page::folder(index, &path)?)?;
    let totals = &index.manifest.totals;
    let mut text = format!(
        "{}, {}; {}\n",
        count(totals.files, "file"),
        count(totals.symbols, "symbol"),
        text::tally(&totals.languages)
    );
    text += &list("entry points", found.entry_points.iter().map(SymbolId::as_str));
    text += &list("most changed", names(&found.most_changed));
    let mut shown = Vec::new();
    for directory in found.directories.iter().skip(start).take(limit) {
        let path = printable(if directory.path.is_empty() { "./" } else { &directory.path });
        let top = || directory.top_by_fan_in.iter().map(|used| &used.name);
        let is_unique = |id: &SymbolId| top().filter(|other| other.key() == id.key()).count() == 1;
        let shortened = top().map(|id| if is_unique(id) { id.key() } else { &id[directory.path.len()..] });
        let line =
            format!("{path} {}, {}\n", count(directory.file_count, "file"), count(directory.symbol_count, "symbol"))
                + &list("  most used", shortened);
        if !shown.is_empty() && !fits(&text, &line) {
            break;
        }
        text += &line;
        shown.push(directory);
    }
    let (end, total) = (start + shown.len(), found.directories.len());
    let next = (end < total).then(|| arguments::cursor(index, end));
    text.extend(
        next.iter().map(|cursor| format!("{end} of {total} folders; pass one as path, or cursor \"{cursor}\"")),
    );
    let result = json!({
        "stats": {"fileCount": totals.files, "symbolCount": totals.symbols, "edgeCount": totals.edges},
        "directories": shown,
        "total": total,
        "mostChanged": found.most_changed,
        "entryPoints": found.entry_points,
        "cursor": next,
    });
    Ok(Reply::new(index, text, result))
}

fn file(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let FileArguments { symbol_id } = arguments::parse(arguments)?;
    let path = arguments::symbol(index, &symbol_id)?.path;
    let top = format!("{path}:");
    let cards = index.rows::<CardRow>(Keys::Prefix(&top))?;
    let mut symbols = index.rows::<SymbolRow>(Keys::Prefix(&top))?;
    symbols.sort_by_key(|symbol| symbol.start_line);
    let outermost = symbols.iter().filter(|symbol| !symbol.name.is_empty() && symbol.name == symbol.qualified);
    let exports: Vec<_> =
        outermost.filter_map(|symbol| Some((symbol, find(&cards, &symbol.id).filter(|card| card.exported)?))).collect();

    let summary = find(&cards, &top).and_then(|card| card.summary.as_deref());
    let total = symbols.len().saturating_sub(1);
    let [uses, users] = neighbouring_files(index, &path)?;
    let mut text = format!("{} has {}\n", printable(&path), count(total, "symbol"));
    text.extend(summary.map(|summary| format!("{}\n", printable(summary))));
    text += &(list("uses", names(&uses)) + &list("used by", names(&users)));
    let mut shown = Vec::new();
    for (symbol, card) in &exports {
        let about = card.summary.as_deref().unwrap_or("");
        let line = format!("{} {} L{} {about}", symbol.kind, symbol.name, symbol.start_line);
        let line = format!("{}\n", printable(line.trim_end()));
        if !fits(&text, &line) {
            text += &format!("{} more exports; code.getSkeleton pages them", exports.len() - shown.len());
            break;
        }
        text += &line;
        shown.push(json!({"symbolId": symbol.id, "kind": symbol.kind, "summary": card.summary}));
    }
    let source = Source::load(index, &path).ok();
    let tree = source.as_ref().and_then(Source::tree);
    let mut offered = tree.map(|tree| announced(tree.root(), &path)).unwrap_or_default();
    let (offered_count, has_room) = (offered.len(), shown.len() == exports.len());
    offered.retain(|_| has_room);
    for (position, (number, code)) in offered.iter().enumerate() {
        let line = format!("L{number} {}\n", printable(&text::clip(code.clone(), LINE_CHARS)));
        if !fits(&text, &line) {
            text += &format!("{} more exports; code.getSkeleton pages them", offered_count - position);
            offered.truncate(position);
            break;
        }
        text += &line;
    }
    let result = json!({
        "declared": offered.iter().map(|(line, text)| json!({"line": line, "text": text})).collect::<Vec<_>>(),
        "file": path,
        "summary": summary,
        "symbolCount": total,
        "exportCount": exports.len(),
        "exports": shown,
        "uses": uses,
        "usedBy": users,
    });
    Ok(Reply::new(index, text, result))
}
