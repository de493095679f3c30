//! Presents an index as a property graph, whose nodes and relationships Cypher and `search_graph` match.

mod loaded;
mod nodes;
mod property_graph;
pub mod search;
pub mod value;

pub use nodes::{Node, PROPERTIES};
pub use property_graph::{Graph, Link, once};
pub use value::Value;
