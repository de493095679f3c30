//! Judges a request for a window of raw code, the fourth rung of the ladder, and chooses the lines that answer it.
//!
//! Invariant: a window never leaves its symbol, and never has more lines than the request expects.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::hot_path::Uses;
use super::policy::Policy;
use super::source::Source;
use crate::base::words::stems;

/// A request with a lower utility is refused.
pub const MIN_UTILITY: f64 = 0.3;
const LINES_BEFORE_A_USE: u32 = 3;

// The parts of a request's utility, which add up to 1.
const PRESENCE_WEIGHT: f64 = 0.5;
const RELEVANCE_WEIGHT: f64 = 0.35;
const BREVITY_WEIGHT: f64 = 0.15;

pub struct Request<'a> {
    pub reason: &'a str,
    /// It must be at least 1.
    pub expected_lines: usize,
    pub start_line: Option<u32>,
}

pub struct Verdict {
    pub lines: RangeInclusive<u32>,
    pub utility: f64,
    /// The window is approved if there are none.
    pub objections: Vec<String>,
}

/// Judges a request for a part of the symbol whose lines are `span`.
pub fn judge(policy: &Policy, source: &Source, span: &RangeInclusive<u32>, uses: &Uses, request: &Request) -> Verdict {
    let lines = window_lines(span, uses, request);
    let utility = utility(policy, source, &lines, uses, request.reason);

    let mut objections = Vec::new();
    if request.expected_lines > policy.max_window_lines {
        objections.push(format!("{} lines is over the limit of {}", request.expected_lines, policy.max_window_lines));
    }
    if uses.matched.is_empty() && uses.missed.is_empty() {
        objections.push("no identifiers are named".into());
    } else if uses.matched.is_empty() {
        objections.push("none of the identifiers is in this symbol".into());
    } else if utility < MIN_UTILITY {
        objections.push(format!("its utility is {utility:.2}, under {MIN_UTILITY}"));
    }
    Verdict { lines, utility, objections }
}

/// Unless the request gives a start, this is the whole symbol if it fits, or else the stretch with the most uses.
fn window_lines(span: &RangeInclusive<u32>, uses: &Uses, request: &Request) -> RangeInclusive<u32> {
    let first_line = *span.start();
    let last_line = *span.end();
    let lines_after_start = request.expected_lines as u32 - 1;
    let wanted_start = request.start_line.unwrap_or_else(|| {
        let last_full_start = last_line.saturating_sub(lines_after_start);
        busiest_start(uses, lines_after_start).unwrap_or(first_line).min(last_full_start)
    });
    let start = wanted_start.min(last_line).max(first_line);
    start..=last_line.min(start + lines_after_start)
}

/// Of the windows that start a little before a use, the start of the one with the most uses.
fn busiest_start(uses: &Uses, lines_after_start: u32) -> Option<u32> {
    let lead = LINES_BEFORE_A_USE.min(lines_after_start / 2);
    let starts = uses.lines.iter().map(|line| line.saturating_sub(lead));
    // `max_by_key` takes the last of equals, and the earliest should win.
    starts.rev().max_by_key(|&start| uses.lines.range(start..=start + lines_after_start).count())
}

/// A score from 0 to 1. It is high if the identifiers are there, the reason speaks of this code, and the window is
/// small.
fn utility(policy: &Policy, source: &Source, lines: &RangeInclusive<u32>, uses: &Uses, reason: &str) -> f64 {
    let code_stems: BTreeSet<String> = lines.clone().flat_map(|line| stems(source.line(line))).collect();
    let reason_stems: BTreeSet<String> = stems(reason).into_iter().collect();

    let presence = share(uses.matched.len(), uses.matched.len() + uses.missed.len());
    let relevance = share(reason_stems.intersection(&code_stems).count(), reason_stems.len());
    let brevity = 1.0 - share(lines.clone().count(), policy.max_window_lines).min(1.0);
    let utility = PRESENCE_WEIGHT * presence + RELEVANCE_WEIGHT * relevance + BREVITY_WEIGHT * brevity;
    (utility * 100.0).round() / 100.0
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
