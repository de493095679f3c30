//! Finds a symbol's place in the whole: its cluster, and the processes that run it.
//!
//! Invariant: this takes a pass over every edge, so a card has its place only on request.

use std::sync::Arc;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::query::analyze::processes::{self, Process};
use crate::query::analyze::{Cluster, FileGraph, clusters_under};
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

/// The clusters of a whole index, which are worked out once for any number of cards.
pub struct Clustered {
    file_graph: Arc<FileGraph>,
    clusters: Arc<Vec<Cluster>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub cluster: Option<String>,
    /// Those with the shortest chain to the symbol come first.
    pub processes: Vec<Process>,
    pub processes_total: usize,
}

impl Clustered {
    pub fn of(index: &Index) -> Result<Self> {
        Ok(Self { file_graph: FileGraph::of(index, "")?, clusters: clusters_under(index, "")? })
    }

    pub fn place(&self, index: &Index, symbol: &SymbolRow, max_processes: usize) -> Result<Place> {
        let cluster = self.cluster_of(&symbol.path).map(|cluster| cluster.name.clone());
        let mut processes = processes::through(index, &symbol.id)?;
        let processes_total = processes.len();
        processes.truncate(max_processes);
        Ok(Place { cluster, processes, processes_total })
    }

    fn cluster_of(&self, path: &FilePath) -> Option<&Cluster> {
        let position = self.file_graph.files.binary_search(path).ok()? as u32;
        self.clusters.iter().find(|cluster| cluster.files.contains(&position))
    }
}
