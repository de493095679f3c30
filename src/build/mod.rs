//! Runs the pipeline: source → extract → link → store.

mod cache;
mod edges;
mod files;
pub mod layers;
mod memories;
mod names;
mod ranges;
mod relink;
mod requirement_history;
mod requirements;
mod shards;
mod words;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use crate::base::config;
use crate::base::error::{Error, Result};
use crate::base::ids::FilePath;
use crate::base::kinds::{FileStatus, Reason};
use crate::base::progress::Progress;
use crate::base::{paths, text};
use crate::features::requirements::read::Conventions;
use crate::features::scip;
use crate::semantics::lang;
use crate::semantics::link::{Program, Unit};
use crate::source::{Entry, Project, Repository, Snapshot};
use crate::store::index::Index;
use crate::store::manifest::{FORMAT, GENERATOR, HISTORY_LAYER, Manifest, Totals};
use crate::store::tables::FileRow;
use crate::store::{Ref, Store, Writer};
use cache::Cache;
use edges::Graph;
use relink::Plan;
use shards::Shards;

pub struct Request<'a> {
    /// Without one, the work tree or plain folder.
    pub commit: Option<&'a str>,
    /// An index to take unchanged files from.
    pub cache: Option<Ref>,
    pub with_sources: bool,
    pub scip: &'a [PathBuf],
    pub publish: Publish,
}

/// Which refs name the new index.
#[derive(Clone, Copy, PartialEq)]
pub enum Publish {
    Nothing,
    ForItsCommit,
    /// Commands that read also use it by default from now on.
    AsLatest,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub at: Ref,
    pub files: usize,
    pub files_parsed: usize,
    pub files_linked: usize,
    pub files_ignored: usize,
    pub symbols: usize,
    pub edges: usize,
    /// Those that specifications define.
    pub artifacts: usize,
    pub memories: memories::Tally,
    pub bytes_total: u64,
    pub bytes_written: u64,
    pub skipped: Vec<Shortfall>,
    pub partial: Vec<Shortfall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scip: Option<scip::Report>,
    #[serde(skip)]
    pub totals: Totals,
    /// Millions of small values. A command that is about to end saves time by not dropping them.
    #[serde(skip)]
    _workings: Box<dyn Send>,
}

#[derive(Serialize)]
pub struct Shortfall {
    pub path: FilePath,
    pub reason: Reason,
}

pub fn build(project: &Project, store: &Store, request: Request, progress: &dyn Progress) -> Result<Report> {
    let (cache, snapshot) = rayon::join(
        || Cache::open(store, request.cache.clone()),
        || Snapshot::list(project, request.commit, &store.root),
    );
    let mut snapshot = snapshot?;
    lang::check_configured(&snapshot.config)?;
    let conventions = Conventions::new(snapshot.config.trace.clone()).map_err(|cause| config::invalid(&cause))?;
    let history = project.repository.clone().zip(snapshot.commit.clone());
    let (earlier, earlier_store) = (request.cache.clone(), store.clone());
    let read_history = move |(repository, commit): (Arc<Repository>, String)| {
        repository.history(&commit, earlier.and_then(|at| layers::read_history(&earlier_store, at)))
    };
    let history = history.map(|history| std::thread::spawn(move || read_history(history)));
    snapshot.measure(&|blob| cache.size(blob))?;
    if snapshot.entries.is_empty() && snapshot.commit.is_none() && snapshot.ignored == 0 {
        return Err(nothing_to_index(project));
    }
    let documents = layers::load_scip(request.scip, &snapshot)?;
    let (ranges, scale) = ranges::of_files(&snapshot.entries, &snapshot.config);
    let writer = Writer::open(store, scale.zstd_level)?;
    let cache = cache.for_level(scale.zstd_level);
    let shards = Shards::new(&writer, &cache);

    progress.start("parsing", snapshot.entries.len());
    let stage = files::Stage {
        snapshot: &snapshot,
        cache: &cache,
        shards: &shards,
        with_sources: request.with_sources,
        progress,
    };
    let ranges: Vec<files::Indexed> = ranges
        .into_par_iter()
        .with_max_len(1)
        .map(|range| stage.index(&snapshot.entries[range]))
        .collect::<Result<_>>()?;

    let units: Vec<Unit> = ranges.iter().flat_map(|range| range.units()).collect();
    let project_files = project_files(&snapshot)?;
    let program = Program::new(&units, &project_files);
    let graph = Graph::new(&program, ranges.iter().map(|range| range.facts.len()), &shards);
    let plan = Plan::make(&graph, &ranges, &cache);
    let files_linked = plan.as_ref().map_or(units.len(), Plan::files_linked);
    progress.start("linking", files_linked);
    let mut totals = plan.map_or_else(|| graph.write_all(progress), |plan| plan.write(&graph))?;

    let rows = || ranges.iter().flat_map(|range| &range.files);
    rows().for_each(|file| count(&mut totals, file));
    let files: Vec<&FileRow> = rows().collect();
    let artifacts = requirements::write(&snapshot, &conventions, &files, &cache, &shards)?;
    let manifest = Manifest {
        format: FORMAT,
        generator: GENERATOR.into(),
        zstd_level: scale.zstd_level,
        base: None,
        has_sources: request.with_sources,
        config: snapshot.config.digest.clone(),
        model: None,
        totals: totals.clone(),
        tables: shards.finish()?,
    };
    let (manifest, memories) = memories::add(manifest, &snapshot, &files, store, &writer)?;
    let (index, manifest_bytes) = writer.put_manifest(&manifest);
    let commit_time = project.repository.as_ref().zip(snapshot.commit.as_ref()).and_then(|(git, id)| git.date(id));
    let mut at = Ref { commit: snapshot.commit.clone(), commit_time, dirty: snapshot.dirty, ..Ref::to(index) };
    let mut scip = None;
    if !documents.is_empty() {
        writer.sync()?;
        let (layer, report) =
            layers::write_scip(&Index::open(store, at.clone())?, &snapshot, &writer, request.scip, &documents)?;
        at.layers.insert(scip::LAYER.into(), layer);
        scip = Some(report);
    }
    if let Some(history) = history.and_then(|asking| asking.join().expect("reading history does not panic")) {
        at.layers.insert(HISTORY_LAYER.into(), layers::write_history(&at.index, &totals, &writer, history)?);
    }
    if let Some(repository) = &project.repository {
        let tree = requirement_history::Tree {
            snapshot: &snapshot,
            conventions: &conventions,
            files: &files,
            artifacts: &artifacts,
        };
        let layer = requirement_history::write(repository, tree, &at.index, &totals, &writer)?;
        at.layers.extend(layer.map(|layer| (requirement_history::LAYER.into(), layer)));
    }
    layers::carry_over(store, &writer, &mut at, request.cache)?;
    match request.publish {
        Publish::Nothing => writer.sync()?,
        publish => writer.put_ref(&at, publish == Publish::AsLatest)?,
    }

    let with_status = |status| {
        let files = rows().filter(|file| file.status == status);
        files.filter_map(|file| Some(Shortfall { path: file.path.clone(), reason: file.reason? })).collect()
    };
    drop(program);
    Ok(Report {
        at,
        files: totals.files,
        files_parsed: ranges.iter().map(|range| range.parsed_now).sum(),
        files_linked,
        files_ignored: snapshot.ignored,
        symbols: totals.symbols,
        edges: totals.edges,
        artifacts: artifacts.len(),
        memories,
        bytes_total: manifest.shard_bytes() + manifest_bytes,
        bytes_written: writer.bytes_written(),
        skipped: with_status(FileStatus::Skipped),
        partial: with_status(FileStatus::Partial),
        scip,
        totals,
        _workings: Box::new((ranges, snapshot, cache)),
    })
}

fn nothing_to_index(project: &Project) -> Error {
    let what = if project.repository.is_some() { "an empty repository, with no commits or files" } else { "empty" };
    Error::new(format!("nothing to index: {} is {what}", project.root.display()))
        .hint("add source files and run `sdl build` again, or name another folder with `sdl -C DIR build`")
}

/// Whether it says where modules are.
fn is_project_file(path: &str) -> bool {
    lang::ALL.iter().any(|language| (language.rules.is_project_file)(paths::file_name(path)))
}

/// The path and text of each.
fn project_files(snapshot: &Snapshot) -> Result<Vec<(String, String)>> {
    let is_wanted = |entry: &&Entry| entry.skip.is_none() && is_project_file(&entry.path);
    let entries: Vec<&Entry> = snapshot.entries.iter().filter(is_wanted).collect();
    let contents = snapshot.read(&entries)?;
    Ok(entries.iter().zip(contents).map(|(entry, bytes)| (entry.path.to_string(), text::decode(&bytes))).collect())
}

fn count(totals: &mut Totals, file: &FileRow) {
    let is_skipped = file.status == FileStatus::Skipped;
    totals.files += usize::from(!is_skipped);
    if let Some(reason) = file.reason {
        let reasons = if is_skipped { &mut totals.skipped } else { &mut totals.partial };
        *reasons.entry(reason.to_string()).or_default() += 1;
    }
    if let Some(language) = file.language.as_ref().filter(|_| !is_skipped) {
        *totals.languages.entry(language.clone()).or_default() += 1;
    }
}
