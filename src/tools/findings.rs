//! `find_dead_code`, `find_duplicates` and `find_co_changes` each list what one analysis of the repository finds.
//!
//! Invariant: each page is cut from the result of the whole analysis, so its total is the true one.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{self, MAX_PATH_BYTES, within};
use super::page::{List, Page};
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::Result;
use crate::base::text::count;
use crate::query::analyze::dead_code::{self, DeadCode};
use crate::query::analyze::{co_change, duplicates};
use crate::query::search::names::Filter;
use crate::store::index::Index;

pub const DEAD_CODE: Tool = Tool {
    action: "find_dead_code",
    gateway: Gateway::Repo,
    description: "Functions and types that nothing in the repository calls, registers or even mentions.",
    example: "{}",
    schema: arguments::schema::<Arguments>,
    run: find_dead_code,
};

pub const DUPLICATES: Tool = Tool {
    action: "find_duplicates",
    description: "Groups of functions that are nearly the same, the most repeated code first.",
    schema: arguments::schema::<DuplicateArguments>,
    run: find_duplicates,
    ..DEAD_CODE
};

pub const CO_CHANGES: Tool = Tool {
    action: "find_co_changes",
    description: "Pairs of files that the last 500 commits often changed together. `path` may be a file.",
    run: find_co_changes,
    ..DEAD_CODE
};

const DEFAULT_CANDIDATES: usize = 50;
const DEFAULT_GROUPS: usize = 20;
const DEFAULT_PAIRS: usize = 30;
const LOWEST_SIMILARITY: f64 = 0.6;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Only in this folder.
    #[serde(default)]
    path: String,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DuplicateArguments {
    /// 0.6 to 1. Default 0.8.
    min_similarity: Option<f64>,
    #[serde(default)]
    include_tests: bool,
    #[serde(flatten)]
    common: Arguments,
}

fn find_dead_code(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let Arguments { path, page } = arguments::parse(arguments)?;
    let range = page.range(index, DEFAULT_CANDIDATES)?;
    let found = dead_code::find_all(index, &arguments::folder(index, &path)?)?;
    let DeadCode { candidates, published } = &*found;

    let total = count(candidates.len(), "candidate");
    let mut heading = format!("{total}; other repositories, and names built at run time, may still use them");
    if *published > 0 {
        heading += &format!("; without {published} that a published library offers");
    }
    if !index.manifest.has_sources {
        heading += "; built with --no-source, so mentions in strings and settings were not looked for";
    }
    let list = List::new(heading, "results", candidates.len()).with_fields(json!({"published": published}));
    list.reply_from_all(index, range, candidates, |candidate| {
        let exported = if candidate.exported { "exported " } else { "" };
        let length = count(candidate.lines as usize, "line");
        format!("{} {exported}{} L{}, {length}", candidate.symbol_id, candidate.kind, candidate.line)
    })
}

fn find_duplicates(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let DuplicateArguments { min_similarity, include_tests, common } = arguments::parse(arguments)?;
    let min_similarity = min_similarity.unwrap_or(duplicates::USUAL_SIMILARITY);
    within("minSimilarity", min_similarity, LOWEST_SIMILARITY..=1.0)?;
    let range = common.page.range(index, DEFAULT_GROUPS)?;
    let folder = arguments::folder(index, &common.path)?;
    let groups = duplicates::groups(index, &folder, min_similarity, include_tests)?;

    List::new(count(groups.len(), "group"), "results", groups.len()).reply_from_all(index, range, &groups, |group| {
        let percent = group.similarity * 100.0;
        format!("{} of {} lines, {percent:.0}% alike: {}", group.symbols.len(), group.lines, group.symbols.join(", "))
    })
}

fn find_co_changes(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let Arguments { path, page } = arguments::parse(arguments)?;
    within("the length of path", path.len(), 0..=MAX_PATH_BYTES)?;
    let filter = Filter { path, ..Filter::default() };
    let all_pairs = co_change::pairs(index)?;
    let pairs: Vec<_> = all_pairs.iter().filter(|pair| pair.files.iter().any(|file| filter.takes_path(file))).collect();

    let range = page.range(index, DEFAULT_PAIRS)?;
    List::new(count(pairs.len(), "pair"), "results", pairs.len()).reply_from_all(index, range, &pairs, |pair| {
        format!("{} in {} commits ({:.0}%)", pair.files.join(" and "), pair.commits, pair.coupling * 100.0)
    })
}
