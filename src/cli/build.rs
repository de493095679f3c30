//! Runs `sdl build`: chooses the index to reuse, builds, and prints the report.
//!
//! Invariant: the choice of a cache changes how long a build takes, and never what it gives.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::HumanBytes;

use super::progress::Meter;
use super::start::Start;
use super::watch::watch;
use super::{Context, embed, print, print_json, warn};
use crate::base::error::Result;
use crate::base::kinds::Reason;
use crate::base::text::{count, tally};
use crate::build::{Publish, Report, Request, build};
use crate::features::embed::vectors;
use crate::source::Project;
use crate::store::index::Index;
use crate::store::{Ref, Store};

const MAX_FLAW_WARNINGS: usize = 10;

#[derive(Args)]
pub struct Arguments {
    /// A revision to read from git [default: the work tree with its uncommitted edits]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// Parse every file, even those that an earlier index has
    #[arg(long)]
    no_reuse: bool,
    /// Leave the files' text out of the index
    #[arg(long)]
    no_source: bool,
    /// Correct the edges from a compiler's SCIP index of the same files; can be repeated
    #[arg(long, value_name = "FILE")]
    scip: Vec<PathBuf>,
    /// Then run `sdl embed`
    #[arg(long)]
    embed: bool,
    /// Build again whenever the work tree changes
    #[arg(long, conflicts_with_all = ["revision", "no_reuse", "scip"])]
    watch: bool,
    #[command(flatten)]
    start: Start,
    /// Print the result as JSON, with every skipped file
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let (project, store) = context.project()?;
    if arguments.watch {
        return watch(&project, &store.root, || build_once(&project, &store, arguments).map(drop));
    }
    let report = build_once(&project, &store, arguments)?;
    // The report owns the build's many small values. Ending the process frees them faster than dropping them does.
    std::mem::forget(report);
    Ok(())
}

fn build_once(project: &Project, store: &Store, arguments: &Arguments) -> Result<Report> {
    let started = Instant::now();
    let commit = match &arguments.revision {
        Some(revision) => Some(project.commit(revision)?),
        None => None,
    };
    let request = Request {
        commit: commit.as_deref(),
        cache: choose_cache(project, store, arguments, commit.as_deref()),
        with_sources: !arguments.no_source,
        scip: &arguments.scip,
        publish: Publish::AsLatest,
    };
    let mut report = build(project, store, request, &Meter::new())?;

    let mut vectors = None;
    if arguments.embed {
        let (at, embedded) = embed::update(&Index::open(store, report.at.clone())?, None, true)?;
        report.at = at;
        vectors = Some(embedded);
    }

    print_warnings(&report);
    if arguments.json {
        print_json(&report)?;
    } else {
        print(&describe(&report, vectors.as_ref(), project, store, started.elapsed()))?;
    }
    Ok(report)
}

/// Chooses the earlier index that is likely to have the most in common with the new one.
fn choose_cache(project: &Project, store: &Store, arguments: &Arguments, commit: Option<&str>) -> Option<Ref> {
    if arguments.no_reuse {
        return None;
    }
    // A ref that cannot be read is passed over, because this build replaces it.
    let latest = store.latest().ok().flatten();
    if let Some(ancestor) = arguments.start.nearest(project, store, commit) {
        // A build of edits on top of that same commit is nearer to the work tree than the commit itself.
        let latest_is_nearer = commit.is_none() && latest.as_ref().is_some_and(|at| at.commit == ancestor.commit);
        if !latest_is_nearer {
            return Some(ancestor);
        }
    }
    if let Some(commit) = commit
        && let Ok(Some(of_commit)) = store.commit_ref(commit)
    {
        return Some(of_commit);
    }
    latest
}

fn print_warnings(report: &Report) {
    if let Some(scip) = &report.scip {
        for refusal in &scip.refused {
            warn(&format!("SCIP is not used for {}: {}", refusal.path, refusal.reason));
        }
    }
    for problem in &report.memories.problems {
        warn(problem);
    }
    // A broken manifest loses imports, whereas a stray byte seldom loses anything, so the manifests come first.
    let mut flawed: Vec<_> = report.flawed.iter().collect();
    flawed.sort_by_key(|file| file.reason != Reason::BrokenManifest);
    for file in flawed.iter().take(MAX_FLAW_WARNINGS) {
        warn(&format!("{}: {}", file.path, file.detail));
    }
    if flawed.len() > MAX_FLAW_WARNINGS {
        warn(&format!("{} more such files; `--json` lists them all", flawed.len() - MAX_FLAW_WARNINGS));
    }
}

fn describe(
    report: &Report,
    vectors: Option<&vectors::Report>,
    project: &Project,
    store: &Store,
    took: Duration,
) -> String {
    let Report { at, totals, memories, .. } = report;
    let subject = if at.commit.is_some() { at.label() } else { project.root.display().to_string() };
    let mut text = format!("Indexed {subject} in {:.2} s\n", took.as_secs_f64());
    let mut row = |label: &str, value: String| text += &format!("  {label:8} {value}\n");

    row("index", at.index.to_string());
    row("files", format!("{} ({} parsed now)", report.files, report.files_parsed));
    if totals.languages.is_empty() {
        row("code", "none in a language that sdl parses; see `sdl languages`".into());
    } else {
        row("code", tally(&totals.languages));
    }
    row("graph", format!("{}, {}", count(report.symbols, "symbol"), count(report.edges, "edge")));
    if let Some(resolution) = &report.resolution {
        row("resolved", resolution.shares());
        if let Some(advice) = resolution.advice() {
            row("missing", format!("{advice}; `sdl dump imports` lists all"));
        }
    }
    let total = HumanBytes(report.bytes_total);
    row("size", format!("{total}, {} new in {}", HumanBytes(report.bytes_written), store.root.display()));

    for (label, reasons) in [("skipped", &totals.skipped), ("partial", &totals.partial)] {
        if !reasons.is_empty() {
            row(label, format!("{}; `sdl dump files` names them", tally(reasons)));
        }
    }
    if report.artifacts > 0 {
        row("specs", format!("{}; `sdl trace` shows their coverage", count(report.artifacts, "artifact")));
    }
    if memories.total > 0 {
        row("memories", format!("{} ({} stale); `sdl memory list` shows them", memories.total, memories.stale));
    }
    if let Some(vectors) = vectors {
        row("vectors", format!("{} ({} embedded now)", vectors.cards, vectors.embedded));
    }
    if let Some(scip) = &report.scip {
        let used = format!("{} of {} used", scip.applied, count(scip.documents, "document"));
        let edges =
            format!("{} confirmed, {} added, {} removed", scip.edges_confirmed, scip.edges_added, scip.edges_removed);
        row("scip", format!("{used}; edges: {edges}"));
    }
    if report.files_ignored > 0 {
        row("ignored", format!("{} by .sdlignore or sdl.toml", count(report.files_ignored, "file")));
    }
    text
}
