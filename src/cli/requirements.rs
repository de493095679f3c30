//! Runs `sdl trace`, which shows the coverage of all requirements or the chain of one item, and applies their gates.
//!
//! Invariant: the exit status follows from the matrix alone, whatever the format and whether or not it is read.

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use serde::Serialize;
use strum::VariantNames;

use super::output::despite_closed_pipe;
use super::{Context, GATE_FAILED, Which, note, print, print_outcome};
use crate::base::error::{Error, Result};
use crate::base::kinds::Problem;
use crate::base::redact::redact;
use crate::base::text::count;
use crate::features::requirements::ask::Requirements;
use crate::features::requirements::ask::matrix::Matrix;
use crate::query::code::policy::Policy;
use crate::store::index::Index;
use crate::tools::{Listing, Session, requirements};

#[derive(Args)]
pub struct Arguments {
    /// An artifact whose chain to show, such as REQ-AUTH-001 [default: the coverage of all requirements]
    #[arg(conflicts_with_all = ["domain", "layer", "min_coverage", "fail_on", "check"])]
    id: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Only requirements whose domain's name has this in it
    #[arg(long, value_name = "NAME")]
    domain: Option<String>,
    /// Only requirements whose layer's name has this in it
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// Exit with 1 if a smaller share of the requirements is covered
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_coverage: Option<f64>,
    /// Exit with 1 on these problems: dangling, duplicate, outdated, unmet, unreadable
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = problem)]
    fail_on: Vec<Problem>,
    /// Exit with 1 on any problem
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    which: Which,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

fn percentage(given: &str) -> Result<f64, &'static str> {
    match given.trim_end_matches('%').parse() {
        Ok(number) if (0.0..=100.0).contains(&number) => Ok(number),
        _ => Err("it must be a number from 0 to 100"),
    }
}

/// Reads a kind of problem, in any letter case and also in the plural.
fn problem(given: &str) -> Result<Problem, String> {
    given.to_lowercase().trim_end_matches('s').parse().map_err(|_| format!("use {}", Problem::VARIANTS.join(", ")))
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<ExitCode> {
    let index = context.open(arguments.which.name())?;
    let found = Requirements::of(&index)?;
    let format = if arguments.json { Format::Json } else { arguments.format };
    if let Some(id) = &arguments.id {
        print_chain(&found, id, format)?;
        return Ok(ExitCode::SUCCESS);
    }

    let matrix = Matrix::of(&found, arguments.domain.as_deref(), arguments.layer.as_deref());
    let is_filtered = arguments.domain.is_some() || arguments.layer.is_some();
    if is_filtered && matrix.totals.all() == 0 {
        return Err(Error::usage("no requirement is in that domain or layer").hint("`sdl trace` lists them all"));
    }
    despite_closed_pipe(match format {
        Format::Text if found.artifacts.is_empty() => print(&format!("{}\n", requirements::NO_SPECS)),
        Format::Markdown => show(&index, format, &matrix, &matrix.markdown()),
        Format::Text | Format::Json => show(&index, format, &matrix, &matrix.text()),
    })?;

    let failures = gate_failures(&matrix, arguments);
    for failure in &failures {
        note(&format!("failed: {failure}"));
    }
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(GATE_FAILED) })
}

fn print_chain(found: &Requirements, id: &str, format: Format) -> Result<()> {
    let session = Session::new(Policy::default(), Listing::Flat);
    let (mut text, chain) = requirements::chain_text(found, &session, id)
        .map_err(|error| Error { hint: error.hint.as_deref().map(in_shell_words), ..error })?;
    if format == Format::Markdown {
        // Indented lines are a code block, which keeps the chain's own indentation.
        text = text.lines().map(|line| format!("    {line}\n")).collect();
    }
    show(found.index, format, &chain, &text)
}

/// Rewords a hint that was written for a model, and drops the tool call that it suggests.
fn in_shell_words(hint: &str) -> String {
    let advice = hint.split_once(" Next: ").map_or(hint, |(advice, _call)| advice);
    advice.replace("search for it", "`sdl trace` lists the requirements")
}

fn show(index: &Index, format: Format, fields: &impl Serialize, text: &str) -> Result<()> {
    let labelled = format!("{}\n({})", redact(text), index.at.label());
    print_outcome(format == Format::Json, &index.at, serde_json::json!(fields), labelled)
}

/// Lists what fails `--check`, `--fail-on` or `--min-coverage`.
fn gate_failures(matrix: &Matrix, arguments: &Arguments) -> Vec<String> {
    let mut failures = Vec::new();
    for problem in &matrix.problems {
        if arguments.check || arguments.fail_on.contains(&problem.kind) {
            failures.push(problem.to_string());
        }
    }
    if let Some(least) = arguments.min_coverage {
        let covered = matrix.totals.covered;
        let all = matrix.totals.all();
        // With no requirements nothing is covered, so that a gate cannot pass because the documents were not found.
        let coverage = if all == 0 { 0.0 } else { 100.0 * covered as f64 / all as f64 };
        if coverage < least {
            failures.push(format!("coverage is {covered} of {}, under {least}%", count(all, "requirement")));
        }
    }
    failures
}
