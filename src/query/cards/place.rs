//! A symbol's place in the whole: its cluster, and the processes that run it.
//!
//! That takes a pass over every edge, so a card has it only on request.

use serde::Serialize;

use crate::base::error::Result;
use crate::query::analyze::processes::{Process, through};
use crate::query::analyze::{Cluster, FileGraph, clusters};
use crate::store::index::Index;
use crate::store::tables::SymbolRow;

pub struct Clustered {
    graph: FileGraph,
    clusters: Vec<Cluster>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub cluster: Option<String>,
    /// The nearest first.
    pub processes: Vec<Process>,
    pub processes_total: usize,
}

impl Clustered {
    pub fn of(index: &Index) -> Result<Self> {
        let graph = FileGraph::of(index, "")?;
        Ok(Self { clusters: clusters(&graph), graph })
    }

    pub fn place(&self, index: &Index, symbol: &SymbolRow, max_processes: usize) -> Result<Place> {
        let file = self.graph.files.binary_search(&symbol.path).ok();
        let cluster = file.and_then(|file| self.clusters.iter().find(|cluster| cluster.files.contains(&(file as u32))));
        let mut processes = through(index, &symbol.id)?;
        let processes_total = processes.len();
        processes.truncate(max_processes);
        Ok(Place { cluster: cluster.map(|cluster| cluster.name.clone()), processes, processes_total })
    }
}
