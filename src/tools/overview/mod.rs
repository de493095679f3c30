//! `sdl_repo_overview` orients a newcomer to the repository, or to one folder, in one reply.
//!
//! Invariant: the text keeps to its budget, while the JSON has every list whole. `stats` is of the whole index,
//! whichever folder is looked into.

mod sheet;
mod wording;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, MAX_TOKENS, within};
use super::lines::labelled_names;
use super::reply::fits_budget;
use super::{Gateway, JsonObject, Reply, Session, Tool, cursor};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::text::{self, count, printable};
use crate::query::cards::overview::{Directory, overview};
use crate::query::orientation::Orientation;
use crate::store::index::Index;

pub const TOOL: Tool = Tool {
    action: "repo.overview",
    gateway: Gateway::Repo,
    description: "What the project is: its frameworks, packages, layout, entry points, tests and central signatures.",
    example: "{}",
    schema: arguments::schema::<Arguments>,
    run,
};

const DEFAULT_TOKENS: usize = 450;
/// Unless a budget is named, details are added only to an overview that is shorter than this.
const DEFAULT_LATE_TOKENS: usize = 270;
const MIN_TOKENS: usize = 30;
const DEFAULT_FOLDERS: usize = 15;
const MAX_FOLDERS: usize = 200;
/// The room for the line that offers the next page of folders.
const OFFER_TOKENS: usize = 30;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// Look inside this folder.
    #[serde(default)]
    path: String,
    budget: Option<Budget>,
    /// The same as in `budget`.
    max_tokens: Option<usize>,
    /// List this many folders with their most used symbols instead.
    max_directories: Option<usize>,
    /// From the previous page of folders.
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Budget {
    /// Default 450.
    max_tokens: Option<usize>,
}

fn run(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let limit = within("maxDirectories", asked.max_directories.unwrap_or(DEFAULT_FOLDERS), 1..=MAX_FOLDERS)?;
    let start = cursor::position(index, asked.cursor.as_deref())?;
    let lists_folders = asked.max_directories.is_some() || start > 0;
    let budget = asked.budget.and_then(|budget| budget.max_tokens).or(asked.max_tokens);
    let late_tokens = budget.unwrap_or(DEFAULT_LATE_TOKENS);
    let budget = budget.unwrap_or(if lists_folders { MAX_TOKENS } else { DEFAULT_TOKENS });
    // The line that names the commit is a part of what the client pays for.
    let last_line = text::tokens(&format!("\n({})", index.at.label()));
    let budget = within("maxTokens", budget, MIN_TOKENS..=MAX_TOKENS)?.saturating_sub(last_line);

    let prefix = arguments::folder(index, &asked.path)?;
    let (found, orientation) = rayon::join(|| overview(index, &prefix), || Orientation::of(index, &prefix));
    let (found, orientation) = (found?, orientation?);
    let total = found.directories.len();
    let mut page = &found.directories[start.min(total)..start.saturating_add(limit).min(total)];
    let mut text = String::new();
    if lists_folders {
        page = &page[..add_folders(&mut text, page, budget.saturating_sub(OFFER_TOKENS))];
    } else {
        text = sheet::fill(&wording::sections(&orientation, &found.most_changed), budget, late_tokens.min(budget));
    }
    let end = start + page.len();
    let next = cursor::next(index, end, total);
    if lists_folders && let Some(next) = &next {
        text += &format!("{end} of {total} folders; pass one as path, or cursor \"{next}\"");
    }

    let totals = &index.manifest.totals;
    let mut result = json!(orientation);
    result["stats"] = json!({"fileCount": totals.files, "symbolCount": totals.symbols, "edgeCount": totals.edges});
    result["directories"] = json!(page);
    result["total"] = total.into();
    result["mostChanged"] = json!(found.most_changed);
    result["entryPoints"] = json!(found.entry_points);
    result["cursor"] = next.into();
    Ok(Reply::new(index, text, result))
}

/// Adds as many of the folders as fit, but at least one, and says how many.
fn add_folders(text: &mut String, folders: &[Directory], max_tokens: usize) -> usize {
    for (position, folder) in folders.iter().enumerate() {
        let lines = describe(folder);
        if position > 0 && !fits_budget(text, &lines, max_tokens) {
            return position;
        }
        *text += &lines;
    }
    folders.len()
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
