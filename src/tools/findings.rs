//! `find_dead_code`, `find_duplicates` and `find_co_changes`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{self, within};
use super::page::{self, List, Page};
use super::{Gateway, Reply, Session, Tool};
use crate::base::error::Result;
use crate::base::text::count;
use crate::query::analyze::{co_change, dead_code, duplicates};
use crate::query::search::names::Filter;
use crate::store::index::Index;

pub const DEAD_CODE: Tool = Tool {
    action: "find_dead_code",
    gateway: Gateway::Repo,
    description: "Functions and types that nothing in the repository calls, registers or even mentions.",
    example: "{}",
    schema: arguments::schema::<Arguments>,
    run: dead,
};

pub const DUPLICATES: Tool = Tool {
    action: "find_duplicates",
    description: "Groups of functions that are nearly the same, the most repeated code first.",
    schema: arguments::schema::<DuplicateArguments>,
    run: alike,
    ..DEAD_CODE
};

pub const CO_CHANGES: Tool = Tool {
    action: "find_co_changes",
    description: "Pairs of files that the last 500 commits often changed together. `path` may be a file.",
    run: together,
    ..DEAD_CODE
};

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
    usual: Arguments,
}

fn dead(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { path, page } = arguments::parse(arguments)?;
    let (range, found) = (page.range(index, 50)?, dead_code::candidates(index, &page::folder(index, &path)?)?);
    let heading = format!(
        "{}; other repositories, and names built at run time, may still use them",
        count(found.len(), "candidate")
    );
    page::of_all(index, List::new(heading, "results", found.len()), range, &found, |each| {
        let reach = if each.exported { "exported " } else { "" };
        format!("{} {reach}{} L{}, {}", each.symbol_id, each.kind, each.line, count(each.lines as usize, "line"))
    })
}

fn alike(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let DuplicateArguments { min_similarity, include_tests, usual } = arguments::parse(arguments)?;
    let least = within("minSimilarity", min_similarity.unwrap_or(duplicates::USUAL_SIMILARITY), 0.6..=1.0)?;
    let range = usual.page.range(index, 20)?;
    let found = duplicates::groups(index, &page::folder(index, &usual.path)?, least, include_tests)?;
    page::of_all(index, List::new(count(found.len(), "group"), "results", found.len()), range, &found, |group| {
        format!(
            "{} of {} lines, {:.0}% alike: {}",
            group.symbols.len(),
            group.lines,
            group.similarity * 100.0,
            group.symbols.join(", ")
        )
    })
}

fn together(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let Arguments { path, page } = arguments::parse(arguments)?;
    within("the length of path", path.len(), 0..=500)?;
    let (filter, mut found) = (Filter { path, ..Filter::default() }, co_change::pairs(index)?);
    found.retain(|pair| pair.files.iter().any(|file| filter.takes_path(file)));
    let list = List::new(count(found.len(), "pair"), "results", found.len());
    page::of_all(index, list, page.range(index, 30)?, &found, |pair| {
        format!("{} in {} commits ({:.0}%)", pair.files.join(" and "), pair.commits, pair.coupling * 100.0)
    })
}
