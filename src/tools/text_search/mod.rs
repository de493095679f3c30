//! `search_code` finds lines by their text.
//!
//! Invariant: while the ladder is enforced, it gives the numbers of lines but not their code, which a client gets
//! only by climbing.

mod entries;
mod notes;

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{self, MAX_PATH_BYTES, MAX_QUERY_CHARS, within};
use super::lines::line;
use super::page::{List, Page};
use super::reply::{MAX_REPLY_LINES, Part};
use super::{Gateway, JsonObject, Reply, Session, Tool};
use crate::base::error::{Error, Result};
use crate::base::text::count;
use crate::query::code::policy::LadderMode;
use crate::query::search::code::{self, Pattern, Reach, Scan, Scope, Sought};
use crate::query::search::regex as compile_regex;
use crate::store::index::Index;
use entries::Entries;

pub const TOOL: Tool = Tool {
    action: "search_code",
    gateway: Gateway::Code,
    description: "Search the text of every indexed file. Matching lines are grouped by symbol, definitions first.",
    example: r#"{"pattern": "retry"}"#,
    schema: arguments::schema::<Arguments>,
    run,
};

const MAX_CONTEXT_LINES: usize = 10;
/// A hit shows at most this many lines, with those around them, so that any hit fits in a reply.
const MAX_LINES_OF_A_HIT: usize = 2 * MAX_CONTEXT_LINES + 1;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Compact,
    Files,
    Count,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    pattern: String,
    /// Whether pattern is a regular expression.
    #[serde(default)]
    regex: bool,
    #[serde(default)]
    ignore_case: bool,
    /// A file's name, a folder or a glob. Commas join several, and ! leaves one out.
    #[serde(default)]
    file_pattern: String,
    /// The same, for a second filter.
    #[serde(default)]
    path: String,
    /// A regular expression for part of the path.
    path_filter: Option<String>,
    /// Lines before and after each match, at most 10.
    #[serde(default)]
    context_lines: usize,
    /// List the lines of generated, lock and translation files too.
    #[serde(default)]
    include_generated: bool,
    /// files lists the files; count does too, and never stops early.
    mode: Option<Mode>,
    #[serde(flatten)]
    page: Page,
}

impl Arguments {
    fn sought(&self) -> Sought<'_> {
        Sought { text: &self.pattern, is_regex: self.regex, ignores_case: self.ignore_case }
    }

    fn compiled(&self) -> Result<Pattern> {
        within("the length of pattern", self.pattern.chars().count(), 1..=MAX_QUERY_CHARS)?;
        Pattern::new(self.sought()).map_err(|error: Error| {
            let hint = format!("{}; without `regex`, it is plain text", error.hint.as_deref().unwrap_or_default());
            error.hint(hint)
        })
    }

    fn scope(&self, index: &Index) -> Result<Scope> {
        within("the length of filePattern", self.file_pattern.len(), 0..=MAX_PATH_BYTES)?;
        within("the length of path", self.path.len(), 0..=MAX_PATH_BYTES)?;
        let mut filters = vec![self.path.as_str(), self.file_pattern.as_str()];
        filters.retain(|filter| !matches!(*filter, "" | "." | "./"));
        let path_regex = self.path_filter.as_deref().map(compile_regex).transpose()?;
        Scope::new(index, &filters, path_regex.as_ref())
    }
}

fn run(session: &Session, index: &Index, arguments: JsonObject) -> Result<Reply> {
    let asked: Arguments = arguments::parse(arguments)?;
    let pattern = asked.compiled()?;
    let context_lines = within("contextLines", asked.context_lines, 0..=MAX_CONTEXT_LINES)?;
    let range = asked.page.range(index, MAX_REPLY_LINES)?;
    code::require_sources(index)?;
    let scope = asked.scope(index)?;
    let mode = asked.mode.unwrap_or_default();
    let scan =
        code::scan(index, &pattern, &scope, if mode == Mode::Count { Reach::Everything } else { Reach::Listing })?;

    let mut notes = Vec::new();
    if scan.files.is_empty() {
        notes.extend(notes::why_nothing(index, &asked, &pattern, &scope)?);
    }
    notes.extend(notes::of_unsearched(index, &scope, &scan)?);
    if mode != Mode::Compact {
        notes.extend(notes::of_early_stop(&scan));
        return list_files(index, &scan, &notes, range);
    }

    let lines_per_hit = MAX_LINES_OF_A_HIT / (2 * context_lines + 1);
    let found = scan.found(index, &pattern, asked.include_generated, lines_per_hit)?;
    notes.extend(notes::of_unlisted(&scan, &found));
    let shows_code = session.policy.ladder != LadderMode::Enforce;
    let mut entries = Entries::new(index, &pattern, shows_code, context_lines);
    let page = found.hits.iter().skip(range.start).map(|hit| entries.next(hit));
    let list = List::new(heading(&scan, &notes), "results", found.hits.len());
    list.with_fields(totals(&scan, &notes)).reply(index, range, page)
}

/// Lists each file that has a match, with its number of matching lines.
fn list_files(index: &Index, scan: &Scan, notes: &[String], range: Range<usize>) -> Result<Reply> {
    let entries = scan.ranked_files().into_iter().skip(range.start).map(|file| {
        let (path, lines) = (&file.path, file.lines.len());
        Ok(Part { text: line(format!("{path} {lines}")), json: json!({"file": path, "count": lines}) })
    });
    let list = List::new(heading(scan, notes), "results", scan.files.len());
    list.with_fields(totals(scan, notes)).reply(index, range, entries)
}

fn heading(scan: &Scan, notes: &[String]) -> String {
    let bound = if scan.stopped_at.is_some() { "at least " } else { "" };
    let mut heading =
        format!("{bound}{} in {}", count(scan.line_count(), "matching line"), count(scan.files.len(), "file"));
    for note in notes {
        heading += &format!("\n{note}");
    }
    heading
}

fn totals(scan: &Scan, notes: &[String]) -> Value {
    json!({
        "matchingLines": scan.line_count(),
        "matchingFiles": scan.files.len(),
        "stoppedAt": scan.stopped_at,
        "notes": notes,
    })
}
