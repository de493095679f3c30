//! Works out the structure of a repository: its clusters, cycles and processes, its dead and its duplicated code.
//!
//! Invariant: nothing here is in the store. A result is computed when it is first asked for, and one index always
//! gives the same, so the open index keeps it.

mod cluster_groups;
mod cluster_names;
mod clusters;
pub mod co_change;
pub mod cycles;
pub mod dead_code;
pub mod duplicates;
mod file_graph;
mod louvain;
pub mod processes;
mod scope;

pub use clusters::{Cluster, clusters, clusters_under};
pub use file_graph::FileGraph;
