//! `sdl delta`: works out the two sides, and builds those that are missing.

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::progress::Meter;
use super::start::Start;
use super::{Context, note, print, print_json};
use crate::base::error::{Error, Result};
use crate::base::text::{count, printable, short_id};
use crate::build::{Publish, Request, build};
use crate::delta::{Budget, Level, compare, report, test_files};
use crate::source::Project;
use crate::store::index::Index;
use crate::store::manifest::GENERATOR;
use crate::store::{Ref, Store};

#[derive(Args)]
pub struct Arguments {
    /// A..B or A...B compares their merge base with B, as a pull request does. A alone compares
    /// its merge base with the work tree
    #[arg(value_name = "RANGE")]
    base: String,
    /// With two arguments, exactly those are compared: revisions, index ids or exported files
    head: Option<String>,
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

enum Side {
    Commit(String),
    Index(Store, Ref),
    WorkTree,
}

struct Sides<'a> {
    context: &'a Context,
    start: &'a Start,
    project: Project,
    store: Store,
}

/// The base and the head that one or two arguments name.
pub fn open_sides(context: &Context, start: &Start, first: &str, second: Option<&str>) -> Result<(Index, Index)> {
    let (project, store) = context.project()?;
    let sides = Sides { context, start, project, store };
    let (base, head) = sides.named(first, second)?;
    let base = sides.open(base, None, false)?;
    let head = sides.open(head, Some(&base.at).filter(|_| !base.store.is_archive()), true)?;
    Ok((base, head))
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<ExitCode> {
    let (base, head) = open_sides(context, &arguments.start, &arguments.base, arguments.head.as_deref())?;
    if arguments.tests_only {
        let (tests, unanalysed) = test_files(&base, &head)?;
        if let Some(first) = unanalysed.first() {
            note(&format!(
                "warning: {} not analysed, such as {}; any test may depend on that",
                count(unanalysed.len(), "changed file"),
                printable(first)
            ));
        }
        print(&tests.iter().map(|path| printable(path).into_owned() + "\n").collect::<String>())?;
        if arguments.fail_on.is_none() {
            return Ok(ExitCode::SUCCESS);
        }
    }
    let pack = compare(&base, &head, arguments.limits.budget())?;
    // Unmapping each shard takes longer than ending the process does.
    std::mem::forget((base, head));
    let printed = match arguments.format {
        _ if arguments.tests_only => Ok(()),
        Format::Text => print(&report::terminal::render(&pack, false)),
        Format::Json => print_json(&pack),
        Format::Markdown => print(&report::markdown::render(&pack)),
        Format::Sarif => print_json(&report::sarif::render(&pack)),
        Format::Github => print(&report::github::render(&pack)),
    };
    // A reader that stops early must not open the gate.
    printed.or_else(|error| if error.is_closed_pipe() { Ok(()) } else { Err(error) })?;
    let failure = match arguments.fail_on {
        Some(Gate::Breaking) if pack.has_breakage() => "there are breaking changes or broken references".to_owned(),
        Some(Gate::High) if pack.risk.level >= Level::High => "the risk is high".to_owned(),
        Some(Gate::Medium) if pack.risk.level >= Level::Medium => format!("the risk is {}", pack.risk.level),
        _ => return Ok(ExitCode::SUCCESS),
    };
    note(&format!("--fail-on: {failure}"));
    Ok(ExitCode::from(super::GATE_FAILED))
}

impl Sides<'_> {
    fn named(&self, first: &str, second: Option<&str>) -> Result<(Side, Side)> {
        let range = first.split_once("...").or(first.split_once(".."));
        let range = range.filter(|_| second.is_none() || !self.context.names_archive(first));
        match (range, second) {
            (Some(_), Some(_)) => {
                Err(Error::new(format!("`{first}` is a range already")).hint("give either `A..B` or `A B`"))
            }
            (None, Some(second)) => Ok((self.exactly(first)?, self.exactly(second)?)),
            (Some((base, head)), None) => {
                // As in git, an empty end of a range is HEAD.
                let [base, head] = [base, head].map(|end| if end.is_empty() { "HEAD" } else { end });
                let (base, head) = self.project.repository_for(base)?.merge_base(base, head)?;
                Ok((Side::Commit(base), Side::Commit(head)))
            }
            (None, None) => {
                Ok((Side::Commit(self.project.repository_for(first)?.merge_base(first, "HEAD")?.0), Side::WorkTree))
            }
        }
    }

    fn exactly(&self, name: &str) -> Result<Side> {
        match self.project.commit(name) {
            Ok(commit) => Ok(Side::Commit(commit)),
            Err(_) if self.context.names_archive(name) => {
                Store::archive(name.as_ref()).map(|(archive, at)| Side::Index(archive, at))
            }
            Err(unknown) => self.store.find(name)?.map(|at| Side::Index(self.store.clone(), at)).ok_or(unknown),
        }
    }

    /// `other` is the side that is already open, and so the best cache.
    fn open(&self, side: Side, other: Option<&Ref>, is_head: bool) -> Result<Index> {
        let commit = match side {
            Side::Index(store, at) => return Index::open(&store, at),
            Side::Commit(commit) => Some(commit),
            Side::WorkTree => None,
        };
        let nearest = self.start.nearest(&self.project, &self.store, commit.as_deref());
        let built =
            commit.as_ref().and_then(|commit| Index::open(&self.store, self.store.commit_ref(commit).ok()??).ok());
        let latest = self.store.latest().ok().flatten();
        // A comparison leaves what `serve` and `call` answer from as it was.
        let publish = if is_head && latest.is_none() { Publish::AsLatest } else { Publish::ForItsCommit };
        if let Some(index) = built.filter(|index| index.manifest.generator == GENERATOR) {
            return Ok(index);
        }
        note(&format!("indexing {}", commit.as_deref().map_or("the work tree", short_id)));
        let nearest = nearest.or(other.cloned());
        let cache = if commit.is_none() { latest.or(nearest) } else { nearest.or(latest) };
        // Someone who keeps source text out of the store has not asked for it now.
        let with_sources =
            cache.as_ref().and_then(|at| self.store.manifest(&at.index).ok()).is_none_or(|m| m.has_sources);
        let request = Request { commit: commit.as_deref(), cache, with_sources, scip: &[], publish };
        Index::open(&self.store, build(&self.project, &self.store, request, &Meter::new())?.at)
    }
}
