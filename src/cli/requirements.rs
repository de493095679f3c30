//! `sdl trace`.

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use strum::VariantNames;

use super::{Context, GATE_FAILED, Which, note, print, print_outcome};
use crate::base::error::{Error, Result};
use crate::base::kinds::Problem;
use crate::base::redact::redact;
use crate::base::text::count;
use crate::features::requirements::ask::Requirements;
use crate::features::requirements::ask::matrix::Matrix;
use crate::query::code::policy::Policy;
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
    let number = given.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("it must be a number from 0 to 100")
}

fn problem(given: &str) -> Result<Problem, String> {
    given.to_lowercase().trim_end_matches('s').parse().map_err(|_| format!("use {}", Problem::VARIANTS.join(", ")))
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<ExitCode> {
    let index = context.open(arguments.which.index.as_deref())?;
    let (specs, format) = (Requirements::of(&index)?, if arguments.json { Format::Json } else { arguments.format });
    let show = |fields, text: String| {
        print_outcome(format == Format::Json, &index.at, fields, format!("{}\n({})", redact(&text), index.at.label()))
    };
    if let Some(id) = &arguments.id {
        let in_shell_words = |error: Error| Error {
            hint: error.hint.map(|hint| {
                hint.split(" Next: ")
                    .next()
                    .unwrap_or("")
                    .replace("search for it", "`sdl trace` lists the requirements")
            }),
            ..error
        };
        let (text, chain) = requirements::chain_text(&specs, &Session::new(Policy::default(), Listing::Flat), id)
            .map_err(in_shell_words)?;
        let indented = || text.lines().map(|line| format!("    {line}\n")).collect();
        return show(serde_json::json!(chain), if format == Format::Markdown { indented() } else { text })
            .map(|()| ExitCode::SUCCESS);
    }
    let matrix = Matrix::of(&specs, arguments.domain.as_deref(), arguments.layer.as_deref());
    if matrix.totals.all() == 0 && (arguments.domain.is_some() || arguments.layer.is_some()) {
        return Err(Error::new("no requirement is in that domain or layer").hint("`sdl trace` lists them all"));
    }
    match format {
        Format::Text if specs.artifacts.is_empty() => print(&format!("{}\n", requirements::NO_SPECS)),
        Format::Markdown => show(serde_json::Value::Null, matrix.markdown()),
        _ => show(serde_json::json!(matrix), matrix.text()),
    }
    // A gate holds even if its reader goes away.
    .or_else(|error| if error.is_closed_pipe() { Ok(()) } else { Err(error) })?;

    let failing = matrix.problems.iter().filter(|problem| arguments.check || arguments.fail_on.contains(&problem.kind));
    let mut failures: Vec<String> = failing.map(ToString::to_string).collect();
    let (covered, all) = (matrix.totals.covered, matrix.totals.all());
    if let Some(least) = arguments
        .min_coverage
        .filter(|&least| least > 0.0 && (all == 0 || 100.0 * covered as f64 / (all as f64) < least))
    {
        failures.push(format!("coverage is {covered} of {}, under {least}%", count(all, "requirement")));
    }
    failures.iter().for_each(|failure| note(&format!("failed: {failure}")));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(GATE_FAILED) })
}
