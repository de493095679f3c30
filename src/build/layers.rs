//! The phase that writes what needs more than the tree: SCIP files, history, and the summaries and vectors of earlier
//! builds.
//!
//! Invariant: each of these is a layer with a manifest of its own, so none of them changes the index id.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::requirements::Tree;
use super::{Request, requirement_history};
use crate::base::error::Result;
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::features::scip;
use crate::features::summarize::{journal, summaries};
use crate::source::{EarlierHistory, Entry, History, Project, Snapshot};
use crate::store::index::Index;
use crate::store::index::layers::{put_layer, table};
use crate::store::manifest::{GENERATOR, HISTORY_LAYER, SUMMARIES_LAYER, Totals, VECTORS_LAYER};
use crate::store::tables::{ChurnRow, CommitRow, EdgeRow, FileRow, ItemRow, ReverseEdgeRow, Row};
use crate::store::{Keys, Ref, Store, Writer};

pub struct LayerStage<'a> {
    pub project: &'a Project,
    pub store: &'a Store,
    pub writer: &'a Writer<'a>,
    pub request: &'a Request<'a>,
    pub tree: &'a Tree<'a>,
    pub items: &'a [ItemRow],
    /// The totals of the index beneath.
    pub totals: &'a Totals,
}

impl LayerStage<'_> {
    /// Writes each layer that has anything to hold, and names it in `at`. Gives the report on the SCIP files.
    pub fn add_layers(
        &self,
        at: &mut Ref,
        scip_documents: &[scip::Document],
        history: Option<PendingHistory>,
    ) -> Result<Option<scip::Report>> {
        let _phase = tracing::info_span!("layers").entered();
        let scip_report = if scip_documents.is_empty() { None } else { Some(self.add_scip(at, scip_documents)?) };
        if let Some(history) = history.and_then(PendingHistory::wait) {
            self.add_history(at, history)?;
        }
        self.add_requirement_history(at)?;

        // These two layers are carried over from earlier builds, which needs no model.
        let forerunners = self.store.forerunners(at, self.request.cache.clone());
        self.writer.inherit(at, &forerunners, VECTORS_LAYER);
        self.add_summaries(at, forerunners)?;
        Ok(scip_report)
    }

    /// Replaces the edges and the unresolved calls with those that the SCIP documents have corrected.
    fn add_scip(&self, at: &mut Ref, documents: &[scip::Document]) -> Result<scip::Report> {
        let index = self.open_index(at)?;
        let entries = self.parsed_entries(&index, documents)?;
        let texts = self.tree.snapshot.read_texts(&entries)?.into_iter().collect();
        let scip::Corrected { edges, unresolved, report } =
            scip::correct(&index, self.request.scip, documents, &texts)?;

        let sure_edges = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE).count();
        let totals = Totals {
            edges: sure_edges,
            candidate_edges: edges.len() - sure_edges,
            unresolved_calls: unresolved.iter().map(|row| row.calls as usize).sum(),
            ..index.manifest.totals.clone()
        };
        let writer = self.writer;
        let reverse_edges = edges.iter().map(reversed).collect();
        let tables = [table(writer, reverse_edges)?, table(writer, edges)?, table(writer, unresolved)?];
        at.layers.insert(scip::LAYER.into(), put_layer(&at.index, totals, writer, tables.into()));
        Ok(report)
    }

    /// The files that `documents` describe and that the index has parsed.
    fn parsed_entries(&self, index: &Index, documents: &[scip::Document]) -> Result<Vec<&Entry>> {
        let mut paths: Vec<&str> = documents.iter().map(|document| document.path.as_str()).collect();
        paths.sort_unstable();
        let files = index.rows::<FileRow>(Keys::AnyOf(&paths))?;
        let parsed = files.iter().filter(|file| file.has_facts());
        Ok(parsed.filter_map(|file| self.tree.snapshot.find(&file.path)).collect())
    }

    fn add_history(&self, at: &mut Ref, mut history: History) -> Result<()> {
        let churn = history.churn.into_iter().map(|(path, commits)| ChurnRow { path: path.into(), commits }).collect();
        let mut commits = Vec::new();
        for (commit, paths) in history.commits {
            commits.push(CommitRow { subject: history.subjects.remove(&commit).unwrap_or_default(), commit, paths });
        }
        let tables = [table(self.writer, churn)?, table(self.writer, commits)?];
        let layer = put_layer(&at.index, self.totals.clone(), self.writer, tables.into());
        at.layers.insert(HISTORY_LAYER.into(), layer);
        Ok(())
    }

    fn add_requirement_history(&self, at: &mut Ref) -> Result<()> {
        let Some(repository) = &self.project.repository else { return Ok(()) };
        let rows = requirement_history::rows(repository, self.tree, self.items);
        if rows.is_empty() {
            return Ok(());
        }
        let tables = [table(self.writer, rows)?];
        let layer = put_layer(&at.index, self.totals.clone(), self.writer, tables.into());
        at.layers.insert(requirement_history::LAYER.into(), layer);
        Ok(())
    }

    /// Gives the index those summaries of its forerunners, and of the journal, that still hold for it.
    fn add_summaries(&self, at: &mut Ref, mut forerunners: Vec<Ref>) -> Result<()> {
        forerunners.dedup_by(|a, b| a.layers.get(SUMMARIES_LAYER) == b.layers.get(SUMMARIES_LAYER));
        let mut entries = Vec::new();
        for forerunner in forerunners.iter().rev() {
            if let Some(layer) = self.store.layer_of(forerunner, SUMMARIES_LAYER) {
                entries.extend(summaries::entries_in(self.store, &layer));
            }
        }
        entries.extend(journal::peek(self.store));
        if entries.is_empty() {
            return Ok(());
        }
        if let Some(layer) = summaries::layer(&self.open_index(at)?, &entries, self.writer)? {
            at.layers.insert(SUMMARIES_LAYER.into(), self.writer.put_manifest(&layer).id);
        }
        Ok(())
    }

    /// Opens the new index with its layers so far, which can be read only once they are in place.
    fn open_index(&self, at: &Ref) -> Result<Index> {
        self.writer.sync()?;
        Index::open(self.store, at.clone())
    }
}

fn reversed(edge: &EdgeRow) -> ReverseEdgeRow {
    ReverseEdgeRow { dst: edge.dst.clone(), src: edge.src.clone(), kind: edge.kind, confidence: edge.confidence }
}

/// The history of the commit being indexed. It mostly waits for git, so it is read beside the other phases.
pub struct PendingHistory(JoinHandle<Option<History>>);

impl PendingHistory {
    /// Gives `None` if there is no commit. What the build `cache` knew of the history is not read again.
    pub fn start(project: &Project, snapshot: &Snapshot, store: &Store, cache: Option<Ref>) -> Option<Self> {
        let repository = Arc::clone(project.repository.as_ref()?);
        let commit = snapshot.commit.clone()?;
        let store = store.clone();
        Some(Self(thread::spawn(move || {
            let earlier = cache.and_then(|at| stored_history(&store, at));
            repository.history(&commit, earlier)
        })))
    }

    /// Gives `None` if the clone lacks the history.
    fn wait(self) -> Option<History> {
        self.0.join().expect("reading history does not panic")
    }
}

/// Reads back the history layer of an earlier build.
fn stored_history(store: &Store, at: Ref) -> Option<EarlierHistory> {
    let layer = store.layer_of(&at, HISTORY_LAYER)?;
    if layer.generator != GENERATOR {
        return None;
    }
    let mut history = History::default();
    for shard in layer.shards(ChurnRow::TABLE) {
        for row in store.read::<ChurnRow>(shard).ok()? {
            history.churn.insert(row.path.into(), row.commits);
        }
    }
    for shard in layer.shards(CommitRow::TABLE) {
        for row in store.read::<CommitRow>(shard).ok()? {
            history.commits.insert(row.commit, row.paths);
        }
    }
    Some(EarlierHistory { commit: at.commit?, history })
}
