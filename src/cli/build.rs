//! `sdl build`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use indicatif::HumanBytes;

use super::progress::Meter;
use super::start::Start;
use super::{Context, note, print, print_json};
use crate::base::error::Result;
use crate::base::text::{count, printable, tally};
use crate::build::{Publish, Report, Request, build};
use crate::source::Project;
use crate::store::Store;
use crate::store::index::Index;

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
    let once = || build_once(&project, &store, arguments);
    match arguments.watch {
        true => super::watch::watch(&project.root, &store.root, || once().map(drop)),
        false => once().map(std::mem::forget),
    }
}

fn build_once(project: &Project, store: &Store, arguments: &Arguments) -> Result<Report> {
    let started = Instant::now();
    let commit = arguments.revision.as_deref().map(|revision| project.commit(revision)).transpose()?;
    // A ref that cannot be read is replaced by this build.
    let of_commit = commit.as_ref().and_then(|commit| store.commit_ref(commit).ok().flatten());
    let latest = store.latest().ok().flatten();
    let nearest = || {
        let ancestor = arguments.start.nearest(project, store, commit.as_deref());
        // Edits on top of that same commit are nearer to the work tree.
        ancestor.filter(|at| commit.is_some() || latest.as_ref().is_none_or(|latest| latest.commit != at.commit))
    };
    let cache = (!arguments.no_reuse).then(|| nearest().or(of_commit).or(latest.clone())).flatten();
    let request = Request {
        commit: commit.as_deref(),
        cache,
        with_sources: !arguments.no_source,
        scip: &arguments.scip,
        publish: Publish::AsLatest,
    };
    let mut report = build(project, store, request, &Meter::new())?;
    let embed = || super::embed::update(&Index::open(store, report.at.clone())?, None, true);
    let (at, vectors) = arguments.embed.then(embed).transpose()?.unzip();
    report.at = at.unwrap_or(report.at);
    for refusal in report.scip.iter().flat_map(|scip| &scip.refused) {
        note(&printable(&format!("warning: SCIP is not used for {}: {}", refusal.path, refusal.reason)));
    }
    report.memories.problems.iter().for_each(|problem| note(&printable(&format!("warning: {problem}"))));
    if arguments.json {
        return print_json(&report).map(|()| report);
    }
    let Report { at, totals, .. } = &report;
    let subject = if at.commit.is_some() { at.label() } else { project.root.display().to_string() };
    let mut lines = vec![
        format!("Indexed {subject} in {:.2} s", started.elapsed().as_secs_f64()),
        format!("  index    {}", at.index),
        format!("  files    {} ({} parsed now)", report.files, report.files_parsed),
        match totals.languages.is_empty() {
            true => "  code     none in a language that sdl parses; see `sdl languages`".into(),
            false => format!("  code     {}", tally(&totals.languages)),
        },
        format!("  graph    {}, {}", count(report.symbols, "symbol"), count(report.edges, "edge")),
        format!(
            "  size     {}, {} new in {}",
            HumanBytes(report.bytes_total),
            HumanBytes(report.bytes_written),
            store.root.display()
        ),
    ];
    for (label, reasons) in [("skipped", &totals.skipped), ("partial", &totals.partial)] {
        lines.extend(
            (!reasons.is_empty()).then(|| format!("  {label}  {}; `sdl dump files` names them", tally(reasons))),
        );
    }
    if report.artifacts > 0 {
        lines.push(format!("  specs    {}; `sdl trace` shows their coverage", count(report.artifacts, "artifact")));
    }
    if report.memories.total > 0 {
        let (total, stale) = (report.memories.total, report.memories.stale);
        lines.push(format!("  memories {total} ({stale} stale); `sdl memory list` shows them"));
    }
    lines.extend(vectors.map(|vectors| format!("  vectors  {} ({} embedded now)", vectors.cards, vectors.embedded)));
    if let Some(scip) = &report.scip {
        lines.push(format!(
            "  scip     {} of {} used; edges: {} confirmed, {} added, {} removed",
            scip.applied,
            count(scip.documents, "document"),
            scip.edges_confirmed,
            scip.edges_added,
            scip.edges_removed
        ));
    }
    if report.files_ignored > 0 {
        lines.push(format!("  ignored  {} by .sdlignore or sdl.toml", count(report.files_ignored, "file")));
    }
    print(&(lines.join("\n") + "\n")).map(|()| report)
}
