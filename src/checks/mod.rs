//! Tests of extraction, linking and the delta that run in this process, so that a new case costs milliseconds.
//!
//! A case is one text: the files of a small project, and what must be true of its index or of its delta.
//! `tests/cases/README.md` describes the format. A case can be a file in that folder, or a string given to [`check`].
//!
//! Invariant: a case goes through the same `build` and `compare` as the commands do. Only git and printing are left out.

mod case;
mod case_files;
mod edits;
mod examples;
mod statements;
mod workspace;

use case::Case;

/// Fails unless every expectation of the case holds. The failure lists all that is true, to copy from.
#[track_caller]
pub fn check(case: &str) {
    if let Err(report) = verdict(&Case::parse(case)) {
        panic!("{report}");
    }
}

/// The error names the expectations that do not hold.
fn verdict(case: &Case) -> Result<(), String> {
    let truths = statements::of_case(case);
    let mut unmet = Vec::new();
    for expectation in &case.expectations {
        let holds = match expectation.strip_prefix("no-") {
            Some(statement) => !truths.contains(statement),
            None => truths.contains(expectation),
        };
        // A misspelled word after `no-` would otherwise hold whatever the code does.
        if !holds || !statements::is_known(expectation.trim_start_matches("no-")) {
            unmet.push(expectation.as_str());
        }
    }
    if unmet.is_empty() {
        return Ok(());
    }
    let truths = Vec::from_iter(truths);
    Err(format!("unmet:\n  {}\ntrue:\n  {}", unmet.join("\n  "), truths.join("\n  ")))
}
