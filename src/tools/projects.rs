//! `list_projects` lists the indexes in the store, and `check_index_coverage` says which files an index lacks.
//!
//! Invariant: the served index is the first of the list, even if no ref in the store names it.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, within};
use super::page::{List, Page};
use super::{Gateway, JsonObject, Reply, Session, Tool, lines};
use crate::base::error::Result;
use crate::base::kinds::Reason;
use crate::base::text::{count, short_id};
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

const DEFAULT_LIMIT: usize = 50;
const MAX_PATHS: usize = 128;
const MAX_SCOPES: usize = 32;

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

fn list(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let range = arguments::parse::<Page>(arguments)?.range(index, DEFAULT_LIMIT)?;
    let readable = index.store.distinct_refs().into_iter().filter_map(|listed| listed.at.ok());
    let mut builds = vec![index.at.clone()];
    builds.extend(readable.filter(|build| *build != index.at));

    // A project is named after the folder that holds its store.
    let project = index.store.root.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let total = count(builds.len(), "build");
    let heading = lines::heading(&format!("project {project}, with {total} in its store; the first is served"));
    let list = List::new(heading, "indexes", builds.len()).with_fields(json!({"project": project}));
    list.reply_from_all(index, range, &builds, |build| format!("{} {}", short_id(&build.index), build.label()))
}

fn coverage(_: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let CoverageArguments { paths, mut scopes, page } = arguments::parse(arguments)?;
    within("the number of paths", paths.len(), 0..=MAX_PATHS)?;
    within("the number of scopes", scopes.len(), 0..=MAX_SCOPES)?;
    if paths.is_empty() && scopes.is_empty() {
        let whole_repository = String::new();
        scopes.push(whole_repository);
    }

    let mut files = Vec::new();
    for path in &paths {
        files.push(match index.row::<FileRow>(path.trim_start_matches("./"))? {
            Some(file) => status_json(&file),
            None => json!({"file": path, "status": "absent", "reason": "ignored, or not in this commit"}),
        });
    }
    for scope in &scopes {
        files.extend(incomplete_files(index, scope)?.iter().map(status_json));
    }

    let mut heading = count(files.len(), "file");
    if paths.is_empty() {
        heading += " not fully indexed";
    }
    let range = page.range(index, DEFAULT_LIMIT)?;
    List::new(heading, "results", files.len()).reply_from_all(index, range, &files, status_line)
}

/// The skipped, partly parsed and flawed files in a folder. Broken manifests come first, since each can cost many
/// files their imports, and then the files of a known language.
fn incomplete_files(index: &Index, folder: &str) -> Result<Vec<FileRow>> {
    let mut files = index.rows::<FileRow>(Keys::Prefix(&arguments::folder(index, folder)?))?;
    files.retain(|file| file.reason.is_some());
    files.sort_by_key(|file| (file.reason != Some(Reason::BrokenManifest), file.language.is_none()));
    Ok(files)
}

fn status_json(file: &FileRow) -> Value {
    let mut status = json!({"file": file.path, "status": file.status, "reason": file.reason});
    if let Some(detail) = &file.detail {
        status["detail"] = detail.as_str().into();
    }
    status
}

/// The fields of [`status_json`] that are not null, on one line.
fn status_line(status: &Value) -> String {
    let words: Vec<&str> =
        ["file", "status", "reason"].into_iter().filter_map(|field| status[field].as_str()).collect();
    match status["detail"].as_str() {
        Some(detail) => format!("{} ({detail})", words.join(" ")),
        None => words.join(" "),
    }
}
