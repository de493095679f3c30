//! The structure of a repository, worked out from its edges when it is asked for.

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

pub use clusters::{Cluster, clusters};
pub use file_graph::FileGraph;
