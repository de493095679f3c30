//! Runs `sdl delta`: compares two sides, prints the report in the format asked for, and applies the gate.
//!
//! Invariant: the exit status follows from the delta pack alone, whatever the format and whether or not it is read.

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::output::despite_closed_pipe;
use super::sides::{self, Sides};
use super::start::Start;
use super::{Context, GATE_FAILED, note, print, print_json, warn};
use crate::base::config::accepted;
use crate::base::error::Result;
use crate::base::text::{count, printable};
use crate::delta::{Budget, Level, Pack, compare, report, test_files};

#[derive(Args)]
pub struct Arguments {
    /// A..B or A...B compares their merge base with B, as a pull request does. A alone compares
    /// its merge base with the work tree
    #[arg(value_name = "RANGE", required_unless_present = "staged")]
    base: Option<String>,
    /// With two arguments, exactly those are compared: revisions, index ids or exported files
    head: Option<String>,
    /// Compare HEAD, or the merge base with a revision, with what is staged for the next commit
    #[arg(long, conflicts_with = "head")]
    staged: bool,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    limits: Limits,
    /// Exit with status 1 on a breaking change or broken reference, or at this risk or above
    #[arg(long, value_name = "GATE")]
    fail_on: Option<Gate>,
    /// Print only the test files that reach the changes, one a line, with no budget
    #[arg(long, conflicts_with = "format")]
    tests_only: bool,
    #[command(flatten)]
    start: Start,
}

#[derive(Args)]
pub struct Limits {
    /// The most dependents to list
    #[arg(long, value_name = "N", default_value_t = Budget::DEFAULT.max_cards)]
    max_cards: usize,
    /// The most tokens to spend on dependents
    #[arg(long, value_name = "N", default_value_t = Budget::DEFAULT.max_tokens)]
    max_tokens: usize,
    /// The most edges between a change and a dependent
    #[arg(long, value_name = "N", default_value_t = Budget::DEFAULT.max_depth)]
    max_depth: usize,
}

impl Limits {
    pub fn budget(&self) -> Budget {
        Budget { max_cards: self.max_cards, max_tokens: self.max_tokens, max_depth: self.max_depth }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
enum Gate {
    Breaking,
    High,
    Medium,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<ExitCode> {
    let sides = match arguments.base.as_deref() {
        Some(base) if !arguments.staged => sides::open(context, &arguments.start, base, arguments.head.as_deref())?,
        revision => sides::open_staged(context, &arguments.start, revision)?,
    };
    if arguments.tests_only {
        let printed = print_test_files(&sides);
        if arguments.fail_on.is_none() {
            return printed.map(|()| ExitCode::SUCCESS);
        }
        despite_closed_pipe(printed)?;
    }

    let pack = compare(&sides.base, &sides.head, arguments.limits.budget())?;
    // Unmapping each shard takes longer than ending the process does.
    std::mem::forget(sides);
    if !arguments.tests_only {
        despite_closed_pipe(print_report(&pack, arguments.format))?;
    }

    if let Some(gate) = arguments.fail_on
        && let Some(failure) = gate.failure(&pack)
    {
        note(&format!("--fail-on: {failure}"));
        return Ok(ExitCode::from(GATE_FAILED));
    }
    Ok(ExitCode::SUCCESS)
}

fn print_test_files(sides: &Sides) -> Result<()> {
    let (tests, unanalysed) = test_files(&sides.base, &sides.head)?;
    if let Some(first) = unanalysed.first() {
        let files = count(unanalysed.len(), "changed file");
        warn(&format!("{files} not analysed, such as {first}; any test may depend on that"));
    }
    let lines: String = tests.iter().map(|path| format!("{}\n", printable(path))).collect();
    print(&lines)
}

fn print_report(pack: &Pack, format: Format) -> Result<()> {
    match format {
        Format::Text => print(&report::terminal::render(pack, false)),
        Format::Json => print_json(pack),
        Format::Markdown => print(&report::markdown::render(pack)),
        Format::Sarif => print_json(&report::sarif::render(pack)),
        Format::Github => print(&report::github::render(pack)),
    }
}

impl Gate {
    /// Says why the change may not pass this gate, or gives `None` if it may.
    fn failure(self, pack: &Pack) -> Option<String> {
        let level = pack.risk.level;
        match self {
            Self::Breaking if pack.has_breakage() => Some(format!(
                "there are breaking changes or broken references; mend them, or accept them in {} or an `{}` trailer",
                accepted::FILE_NAME,
                accepted::TRAILER
            )),
            Self::High if level >= Level::High => Some("the risk is high".into()),
            Self::Medium if level >= Level::Medium => Some(format!("the risk is {level}")),
            _ => None,
        }
    }
}
