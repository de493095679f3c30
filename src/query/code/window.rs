//! Rung 4: decides whether a request for raw code is justified, and which lines answer it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::hot_path::Uses;
use super::policy::Policy;
use super::source::Source;
use crate::base::words::stems;

pub const MIN_UTILITY: f64 = 0.3;
const LINES_BEFORE_A_USE: u32 = 3;

pub struct Request<'a> {
    pub reason: &'a str,
    pub expected_lines: usize,
    pub start_line: Option<u32>,
}

pub struct Verdict {
    pub lines: RangeInclusive<u32>,
    pub utility: f64,
    /// Empty if the window is approved.
    pub objections: Vec<String>,
}

pub fn judge(policy: &Policy, source: &Source, span: &RangeInclusive<u32>, uses: &Uses, request: &Request) -> Verdict {
    let lines = place(span, uses, request);
    let utility = utility(policy, source, &lines, uses, request.reason);
    let mut objections = Vec::new();
    if request.expected_lines > policy.max_window_lines {
        objections.push(format!("{} lines is over the limit of {}", request.expected_lines, policy.max_window_lines));
    }
    if uses.matched.is_empty() {
        objections.push(match uses.missed.is_empty() {
            true => "no identifiers are named".into(),
            false => "none of the identifiers is in this symbol".into(),
        });
    } else if utility < MIN_UTILITY {
        objections.push(format!("its utility is {utility:.2}, under {MIN_UTILITY}"));
    }
    Verdict { lines, utility, objections }
}

/// The whole symbol if it fits, or else the stretch of it with the most uses.
fn place(span: &RangeInclusive<u32>, uses: &Uses, request: &Request) -> RangeInclusive<u32> {
    let (first, last, reach) = (*span.start(), *span.end(), request.expected_lines as u32 - 1);
    let starts = uses.lines.iter().map(|line| line.saturating_sub(LINES_BEFORE_A_USE.min(reach / 2)));
    let busiest = starts.rev().max_by_key(|&start| uses.lines.range(start..=start + reach).count());
    let chosen = busiest.unwrap_or(first).min(last.saturating_sub(reach));
    let start = request.start_line.unwrap_or(chosen).min(last).max(first);
    start..=last.min(start + reach)
}

/// From 0 to 1: the identifiers are there, the reason speaks of this code, and the window is small.
fn utility(policy: &Policy, source: &Source, lines: &RangeInclusive<u32>, uses: &Uses, reason: &str) -> f64 {
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    let in_code: BTreeSet<String> = lines.clone().flat_map(|line| stems(source.line(line))).collect();
    let in_reason: BTreeSet<String> = stems(reason).into_iter().collect();
    let presence = share(uses.matched.len(), uses.matched.len() + uses.missed.len());
    let relevance = share(in_reason.intersection(&in_code).count(), in_reason.len());
    let brevity = 1.0 - share(lines.clone().count(), policy.max_window_lines).min(1.0);
    ((0.5 * presence + 0.35 * relevance + 0.15 * brevity) * 100.0).round() / 100.0
}
