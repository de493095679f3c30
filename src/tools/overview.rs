//! `sdl_repo_overview` gives the folders of the repository, or of one folder, with their most used symbols.
//!
//! Invariant: the counts of the first line are those of the whole index, whichever folder is looked into.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, within};
use super::lines::labelled_names;
use super::reply::fits;
use super::{Gateway, JsonObject, Reply, Session, Tool, cursor};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::text::{count, printable, tally};
use crate::query::cards::overview::{Directory, overview};
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "repo.overview",
    gateway: Gateway::Repo,
    description: "The folders of the repository with their most used symbols, its entry points and most changed files.",
    example: "{}",
    schema: arguments::schema::<Arguments>,
    run,
};

const DEFAULT_FOLDERS: usize = 15;
const MAX_FOLDERS: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// Look inside this folder.
    #[serde(default)]
    path: String,
    /// Default 15.
    max_directories: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

fn run(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let limit = within("maxDirectories", asked.max_directories.unwrap_or(DEFAULT_FOLDERS), 1..=MAX_FOLDERS)?;
    let start = cursor::position(index, asked.cursor.as_deref())?;
    let found = overview(index, &arguments::folder(index, &asked.path)?)?;

    let totals = &index.manifest.totals;
    let mut text =
        format!("{}, {}; {}\n", count(totals.files, "file"), count(totals.symbols, "symbol"), tally(&totals.languages));
    text += &labelled_names("entry points", found.entry_points.iter().map(SymbolId::as_str));
    text += &labelled_names("most changed", found.most_changed.iter().map(|file| file.name.as_str()));
    let mut shown = Vec::new();
    for folder in found.directories.iter().skip(start).take(limit) {
        let lines = describe(folder);
        if !shown.is_empty() && !fits(&text, &lines) {
            break;
        }
        text += &lines;
        shown.push(folder);
    }
    let end = start + shown.len();
    let total = found.directories.len();
    let next = cursor::next(index, end, total);
    if let Some(next) = &next {
        text += &format!("{end} of {total} folders; pass one as path, or cursor \"{next}\"");
    }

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

/// A line with the folder's size, and one with its most used symbols.
fn describe(folder: &Directory) -> String {
    let path = if folder.path.is_empty() { "./" } else { &folder.path };
    let size = format!("{}, {}", count(folder.file_count, "file"), count(folder.symbol_count, "symbol"));
    let most_used = folder.top_by_fan_in.iter().map(|used| name_within(folder, &used.name));
    format!("{} {size}\n{}", printable(path), labelled_names("  most used", most_used))
}

/// The key of `id`. If another of the most used symbols has that key too, it is the id from `folder` down.
fn name_within<'i>(folder: &Directory, id: &'i SymbolId) -> &'i str {
    let is_unique = folder.top_by_fan_in.iter().filter(|used| used.name.key() == id.key()).count() == 1;
    if is_unique { id.key() } else { id.strip_prefix(&folder.path).unwrap_or(id) }
}
