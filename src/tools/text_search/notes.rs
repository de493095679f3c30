//! Says what a text search left out, and what to ask instead when it found nothing.
//!
//! Invariant: another way to ask is offered only after it has been tried and has matched.

use super::Arguments;
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::text::{self, count};
use crate::query::search::code::{Bulk, Found, Pattern, Reach, Scan, Scope, Sought, scan};
use crate::store::index::Index;
use crate::tools::lines::{ECHO_CHARS, clipped, join_first, join_with_rest};

const SHOWN_PATHS: usize = 3;

/// The likeliest reason why a search has no match, unless there simply is none.
pub fn why_nothing(index: &Index, asked: &Arguments, pattern: &Pattern, scope: &Scope) -> Result<Option<String>> {
    if scope.is_empty() {
        return Ok(Some(no_file_matches(asked)));
    }
    if pattern.has_line_end {
        return Ok(Some("a match cannot span lines; search for one line of it".into()));
    }
    let sought = asked.sought();
    // In grep's basic syntax, the bar between alternatives has a backslash before it.
    let with_bare_bars = sought.text.replace(r"\|", "|");
    let mut other_ways = Vec::new();
    if regex::escape(sought.text) != sought.text.replace('-', r"\-") {
        let advice =
            if sought.is_regex { "as plain text; repeat without regex" } else { "as a regex; repeat with regex true" };
        other_ways.push((Sought { is_regex: !sought.is_regex, ..sought }, advice));
    }
    if with_bare_bars != sought.text {
        let advice = r"as a regex with | in place of \|; repeat so, with regex true";
        other_ways.push((Sought { text: &with_bare_bars, is_regex: true, ..sought }, advice));
    }
    if !sought.ignores_case && sought.text.contains(char::is_alphabetic) {
        other_ways
            .push((Sought { ignores_case: true, ..sought }, "in another letter case; repeat with ignoreCase true"));
    }
    for (other_way, advice) in other_ways {
        if let Ok(pattern) = Pattern::new(other_way)
            && let Some(path) = first_match(index, &pattern, scope)?
        {
            return Ok(Some(format!("it would match in {} {advice}", clipped(&path, ECHO_CHARS))));
        }
    }
    if !scope.is_whole_tree()
        && let Some(path) = first_match(index, pattern, &Scope::default())?
    {
        return Ok(Some(format!("it matches outside the filter, as in {}", clipped(&path, ECHO_CHARS))));
    }
    Ok(None)
}

fn first_match(index: &Index, pattern: &Pattern, scope: &Scope) -> Result<Option<FilePath>> {
    let glance = scan(index, pattern, scope, Reach::Glance)?;
    Ok(glance.ranked_files().first().map(|file| file.path.clone()))
}

fn no_file_matches(asked: &Arguments) -> String {
    let path_filter = asked.path_filter.as_deref().unwrap_or_default();
    let mut given = Vec::new();
    for (name, filter) in [("filePattern", &*asked.file_pattern), ("path", &*asked.path), ("pathFilter", path_filter)] {
        if !filter.is_empty() {
            given.push(format!("{name} `{}`", clipped(filter, ECHO_CHARS)));
        }
    }
    format!("no indexed file matches {}", given.join(" and "))
}

/// Counts the skipped files that may hold text. If nothing was found, they are where to look next, so it names some.
pub fn of_unsearched(index: &Index, scope: &Scope, scan: &Scan) -> Result<Option<String>> {
    let by_reason = scope.unsearched(index);
    let total: usize = by_reason.values().sum();
    if total == 0 {
        return Ok(None);
    }
    let mut note = format!("not searched: {}", text::tally(&by_reason));
    if scan.files.is_empty() {
        let paths = scope.first_unsearched(index, SHOWN_PATHS.min(total))?;
        let shown: Vec<String> = paths.iter().map(|path| clipped(path, ECHO_CHARS)).collect();
        note += &format!(" ({})", join_with_rest(&shown, total.saturating_sub(shown.len()), ", "));
    }
    Ok(Some(note))
}

pub fn of_early_stop(scan: &Scan) -> Option<String> {
    let path = clipped(scan.stopped_at.as_ref()?, ECHO_CHARS);
    Some(format!("stopped before {path}; narrow it with filePattern, or count all with mode count"))
}

/// Accounts for the matching lines that are in no hit.
pub fn of_unlisted(scan: &Scan, found: &Found) -> Vec<String> {
    let mut notes = Vec::from_iter(of_early_stop(scan));
    if found.is_cut && notes.is_empty() {
        notes.push("not all are listed, so narrow it with filePattern".into());
    }
    for (&bulk, files) in &found.summed {
        let lines = count(files.iter().map(|file| file.lines.len()).sum(), "line");
        // One translation shows where the others are.
        let shown = if bulk == Bulk::Translation { 1 } else { SHOWN_PATHS };
        let paths = join_first(files.iter().map(|file| clipped(&file.path, ECHO_CHARS)), shown, ", ");
        notes.push(format!("listed only with includeGenerated true: {lines} in {bulk} files ({paths})"));
    }
    notes
}
