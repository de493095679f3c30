//! `list_projects` and `check_index_coverage`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{self, within};
use super::page::{self, List, Page, line};
use super::{Gateway, Reply, Session, Tool};
use crate::base::error::Result;
use crate::base::kinds::FileStatus;
use crate::base::text::count;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::FileRow;

pub const LIST: Tool = Tool {
    action: "list_projects",
    gateway: Gateway::Repo,
    description: "The indexes in this server's store, newest first. Any can be a version for sdl_delta_get.",
    example: "{}",
    schema: arguments::schema::<Page>,
    run: list,
};

pub const COVERAGE: Tool = Tool {
    action: "check_index_coverage",
    description: "Whether given files are fully indexed, or else which files are skipped or only partly parsed, and why.",
    schema: arguments::schema::<CoverageArguments>,
    run: coverage,
    ..LIST
};

#[derive(Deserialize, JsonSchema)]
struct CoverageArguments {
    /// Files.
    #[serde(default)]
    paths: Vec<String>,
    /// Folders. Default: all.
    #[serde(default)]
    scopes: Vec<String>,
    #[serde(flatten)]
    page: Page,
}

fn list(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let range = arguments::parse::<Page>(arguments)?.range(index, 50)?;
    let mut all: Vec<_> = index.store.distinct_refs().into_iter().filter_map(|listed| listed.at.ok()).collect();
    all.retain(|at| *at != index.at);
    all.insert(0, index.at.clone());
    let name = index.store.root.parent().and_then(std::path::Path::file_name).unwrap_or_default().to_string_lossy();
    let heading = line(format!("project {name}, with {} in its store; the first is served", count(all.len(), "build")));
    let list = List { result: json!({"project": name}), ..List::new(heading.trim_end().into(), "indexes", all.len()) };
    page::of_all(index, list, range, &all, |at| format!("{} {}", crate::base::text::short_id(&at.index), at.label()))
}

fn coverage(_: &Session, index: &Index, arguments: Map<String, Value>) -> Result<Reply> {
    let CoverageArguments { paths, mut scopes, page } = arguments::parse(arguments)?;
    within("the number of paths", paths.len(), 0..=128)?;
    within("the number of scopes", scopes.len(), 0..=32)?;
    scopes.extend((paths.is_empty() && scopes.is_empty()).then(String::new));
    let describe = |file: FileRow| json!({"file": file.path, "status": file.status, "reason": file.reason});
    let mut found = Vec::new();
    for path in &paths {
        let file = index.row::<FileRow>(path.trim_start_matches("./"))?;
        found.push(file.map_or_else(
            || json!({"file": path, "status": "absent", "reason": "ignored, or not in this commit"}),
            describe,
        ));
    }
    for scope in &scopes {
        let mut files = index.rows::<FileRow>(Keys::Prefix(&page::folder(index, scope)?))?;
        files.retain(|file| matches!(file.status, FileStatus::Partial | FileStatus::Skipped));
        files.sort_by_key(|file| file.language.is_none());
        found.extend(files.into_iter().map(describe));
    }
    let heading = count(found.len(), "file") + if paths.is_empty() { " not fully indexed" } else { "" };
    page::of_all(index, List::new(heading, "results", found.len()), page.range(index, 50)?, &found, |file| {
        ["file", "status", "reason"].into_iter().filter_map(|key| file[key].as_str()).collect::<Vec<_>>().join(" ")
    })
}
