//! Writes what needs more than the tree, as layers over an index.

use std::path::PathBuf;

use crate::base::error::Result;
use crate::base::ids::IndexId;
use crate::base::kinds::DEFAULT_MIN_CONFIDENCE;
use crate::base::text;
use crate::features::scip;
use crate::features::summarize::{journal, summaries};
use crate::source::{Entry, History, Snapshot};
use crate::store::index::Index;
use crate::store::index::layers::{put_layer, table};
use crate::store::manifest::{GENERATOR, HISTORY_LAYER, SUMMARIES_LAYER, Totals, VECTORS_LAYER};
use crate::store::tables::{ChurnRow, CommitRow, FileRow, ReverseEdgeRow, Row};
use crate::store::{Keys, Ref, Store, Writer};

/// Reads the SCIP files, so that a bad one is refused before the work of a build.
pub fn load_scip(files: &[PathBuf], snapshot: &Snapshot) -> Result<Vec<scip::Document>> {
    let loaded = files.iter().map(|file| scip::load(file, |path| snapshot.find(path).is_some()));
    Ok(loaded.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Gives the layer's id.
pub fn write_scip(
    index: &Index,
    snapshot: &Snapshot,
    writer: &Writer,
    files: &[PathBuf],
    documents: &[scip::Document],
) -> Result<(IndexId, scip::Report)> {
    let mut paths: Vec<&str> = documents.iter().map(|document| document.path.as_str()).collect();
    paths.sort_unstable();
    let rows = index.rows::<FileRow>(Keys::AnyOf(&paths))?;
    let parsed = rows.iter().filter(|file| file.has_facts());
    let entries: Vec<&Entry> = parsed.filter_map(|file| snapshot.find(&file.path)).collect();
    let texts = entries
        .iter()
        .zip(snapshot.read(&entries)?)
        .map(|(entry, bytes)| (entry.path.to_string(), text::decode(&bytes)));
    let scip::Corrected { edges, unresolved, report } = scip::correct(index, files, documents, &texts.collect())?;

    let default_edges = edges.iter().filter(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE).count();
    let totals = Totals {
        edges: default_edges,
        candidate_edges: edges.len() - default_edges,
        unresolved_calls: unresolved.iter().map(|row| row.calls as usize).sum(),
        ..index.manifest.totals.clone()
    };
    let reverse = edges.iter().map(|e| ReverseEdgeRow {
        dst: e.dst.clone(),
        src: e.src.clone(),
        kind: e.kind,
        confidence: e.confidence,
    });
    let tables = [table(writer, reverse.collect())?, table(writer, edges)?, table(writer, unresolved)?];
    Ok((put_layer(&index.at.index, totals, writer, tables.into()), report))
}

/// Gives the layer's id.
pub fn write_history(index: &IndexId, totals: &Totals, writer: &Writer, history: History) -> Result<IndexId> {
    let churn = history.churn.into_iter().map(|(path, commits)| ChurnRow { path: path.into(), commits }).collect();
    let commits = history.commits.into_iter().map(|(commit, paths)| CommitRow { commit, paths }).collect();
    Ok(put_layer(index, totals.clone(), writer, [table(writer, churn)?, table(writer, commits)?].into()))
}

/// The commit of an earlier build, with its history.
pub fn read_history(store: &Store, at: Ref) -> Option<(String, History)> {
    let layer = store.manifest(at.layers.get(HISTORY_LAYER)?).ok().filter(|layer| layer.generator == GENERATOR)?;
    let mut history = History::default();
    for shard in layer.shards(ChurnRow::TABLE) {
        history.churn.extend(store.read::<ChurnRow>(shard).ok()?.into_iter().map(|row| (row.path.into(), row.commits)));
    }
    for shard in layer.shards(CommitRow::TABLE) {
        history.commits.extend(store.read::<CommitRow>(shard).ok()?.into_iter().map(|row| (row.commit, row.paths)));
    }
    Some((at.commit?, history))
}

/// Gives a new index the summaries that hold for it, and the vectors of an earlier build. It needs no model.
pub(super) fn carry_over(store: &Store, writer: &Writer, at: &mut Ref, cache: Option<Ref>) -> Result<()> {
    let mut earlier = store.forerunners(at, cache);
    writer.inherit(at, &earlier, VECTORS_LAYER);
    earlier.dedup_by(|a, b| a.layers.get(SUMMARIES_LAYER) == b.layers.get(SUMMARIES_LAYER));
    let layers = earlier.iter().rev().filter_map(|other| store.manifest(other.layers.get(SUMMARIES_LAYER)?).ok());
    let entries: Vec<_> =
        layers.flat_map(|layer| summaries::entries_in(store, &layer)).chain(journal::peek(store)).collect();
    if !entries.is_empty() {
        writer.sync()?;
        let layer = summaries::layer(&Index::open(store, at.clone())?, &entries, writer)?;
        at.layers.extend(layer.map(|layer| (SUMMARIES_LAYER.into(), writer.put_manifest(&layer).0)));
    }
    Ok(())
}
