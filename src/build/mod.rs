//! Builds an index: lists a tree's files, parses and links them, and writes the result to a store.
//!
//! Invariant: an index depends only on the tree and on the version of sdl. An earlier index serves as a cache, and a
//! build that uses one gives the same bytes as a build that does not.

mod cache;
mod edges;
mod exports;
mod files;
mod flaws;
mod last_stage;
mod layers;
mod link;
mod listing;
mod live;
mod memories;
mod names;
mod parsed;
mod public_names;
mod ranges;
mod relink;
mod requirement_history;
mod requirements;
pub mod reread;
mod shards;
mod terms;
#[cfg(test)]
mod tests;
mod text_filters;
mod unlinked;
mod words;

use std::path::PathBuf;

use serde::Serialize;

pub use last_stage::is_draft;
pub use live::LiveBuilder;

use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::kinds::{FileStatus, Reason};
use crate::base::progress::Progress;
use crate::features::scip;
use crate::query::resolution::Resolution;
use crate::source::Project;
use crate::store::manifest::Totals;
use crate::store::tables::FileRow;
use crate::store::{Latest, Ref, Store, Writer};
use files::ParseStage;
use last_stage::{Completed, LastStage, ref_to};
use layers::LayerStage;
use link::Linked;
use listing::Listing;
use ranges::Scale;
use requirements::Tree;
use shards::Shards;

pub struct Request<'a> {
    /// The commit to index. Without one, the work tree or plain folder is indexed.
    pub commit: Option<&'a str>,
    /// An index to take unchanged files from.
    pub cache: Option<Ref>,
    pub with_sources: bool,
    pub scip: &'a [PathBuf],
    pub publish: Publish,
}

/// Takes the ref of a draft, which can be read by then.
type OnDraft<'a> = &'a mut dyn FnMut(Ref) -> Result<()>;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<Resolution>,
    /// How many items the requirements define.
    pub artifacts: usize,
    pub memories: memories::Tally,
    pub bytes_total: u64,
    pub bytes_written: u64,
    pub skipped: Vec<Shortfall>,
    pub partial: Vec<Shortfall>,
    /// The manifests that do not parse, and the files that are not valid UTF-8.
    pub flawed: Vec<flaws::Flawed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scip: Option<scip::Report>,
    #[serde(skip)]
    pub totals: Totals,
    /// The build's millions of small values. A command that is about to end saves time by not dropping them.
    #[serde(skip)]
    _workings: Box<dyn Send>,
}

/// A file that is skipped or only partly indexed, and why.
#[derive(Serialize)]
pub struct Shortfall {
    pub path: FilePath,
    pub reason: Reason,
}

pub fn build(project: &Project, store: &Store, request: Request, progress: &dyn Progress) -> Result<Report> {
    let listing = listing::list(project, store, &request)?;
    run_phases(listing, project, store, request, &ranges::SCALES, None, progress)
}

/// Whether a build that is only a step of another command stores source text. It follows its cache, because someone
/// who keeps source text out of the store has not asked for it now.
pub fn keeps_sources(store: &Store, cache: Option<&Ref>) -> bool {
    let Some(cache) = cache else { return true };
    match store.manifest(&cache.index) {
        Ok(manifest) => manifest.has_sources,
        Err(_) => true,
    }
}

/// Runs the phases that follow the listing, in order. Each opens its own span. Only tests pass other `scales` than
/// the usual ones. `on_draft` gets a draft of the index, if linking will take long.
fn run_phases(
    listing: Listing,
    project: &Project,
    store: &Store,
    request: Request,
    scales: &[Scale],
    on_draft: Option<OnDraft>,
    progress: &dyn Progress,
) -> Result<Report> {
    // Cut the files into ranges.
    let Listing { snapshot, conventions, cache, history, scip_documents } = listing;
    let division = ranges::divide(&snapshot.entries, &snapshot.config, scales);
    let writer = Writer::open(store, division.zstd_level)?;
    let cache = cache.for_level(division.zstd_level);
    let shards = Shards::new(&writer, &cache);

    // Parse each range, and write the tables that depend on its files alone.
    let with_sources = request.with_sources;
    let with_text_filters = with_sources && division.has_text_filters;
    let parse_stage =
        ParseStage { snapshot: &snapshot, cache: &cache, shards: &shards, with_sources, with_text_filters, progress };
    let ranges = parse_stage.parse(division.ranges)?;
    let files: Vec<&FileRow> = ranges.iter().flat_map(|range| &range.files).collect();

    // Link the files to each other. The requirements and the memories then complete the index.
    let tree = Tree { snapshot: &snapshot, conventions: &conventions, files: &files };
    let last_stage = LastStage { project, store, writer: &writer, cache: &cache, request: &request, tree: &tree };
    let drafts = on_draft.map(|on_draft| link::Drafts { last_stage: &last_stage, on_draft });
    let Linked { totals, files_linked } = link::link(&snapshot, &ranges, &cache, &shards, drafts, progress)?;
    let Completed { manifest, items, tally } = last_stage.complete(shards, totals)?;
    let totals = manifest.totals.clone();
    let stored = writer.put_manifest(&manifest);

    // Lay what needs more than the tree over the index.
    let mut at = ref_to(stored.id, project, &snapshot);
    let layer_stage =
        LayerStage { project, store, writer: &writer, request: &request, tree: &tree, items: &items, totals: &totals };
    let scip = layer_stage.add_layers(&mut at, &scip_documents, history)?;

    publish(&writer, &at, request.publish)?;

    Ok(Report {
        at,
        files: totals.files,
        files_parsed: ranges.iter().map(|range| range.files_parsed).sum(),
        files_linked,
        files_ignored: snapshot.ignored,
        symbols: totals.symbols,
        edges: totals.edges,
        resolution: Resolution::of(&totals),
        artifacts: items.len(),
        memories: tally,
        bytes_total: manifest.shard_bytes() + stored.bytes,
        bytes_written: writer.bytes_written(),
        skipped: shortfalls(&files, FileStatus::Skipped),
        partial: shortfalls(&files, FileStatus::Partial),
        flawed: flaws::list(&files),
        scip,
        totals,
        _workings: Box::new((ranges, snapshot, cache)),
    })
}

/// Waits until the index is durable, and then writes the refs that were asked for.
fn publish(writer: &Writer, at: &Ref, publish: Publish) -> Result<()> {
    let _phase = tracing::info_span!("publish").entered();
    match publish {
        Publish::Nothing => writer.sync(),
        Publish::ForItsCommit => writer.put_ref(at, Latest::Leave),
        Publish::AsLatest => writer.put_ref(at, Latest::Replace),
    }
}

fn shortfalls(files: &[&FileRow], status: FileStatus) -> Vec<Shortfall> {
    let with_status = files.iter().filter(|file| file.status == status);
    with_status.filter_map(|file| Some(Shortfall { path: file.path.clone(), reason: file.reason? })).collect()
}
