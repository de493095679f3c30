//! Presents an index as a property graph, whose nodes and relationships Cypher and `search_graph` match. In the code a
//! relationship is called a link.
//!
//! Invariant: the graph holds no candidates. An edge is a relationship only if it has the default confidence or more.

mod lazy_table;
mod links;
mod nodes;
mod properties;
mod property_graph;
pub mod search;
pub mod value;

pub use links::Link;
pub use nodes::Node;
pub use properties::PROPERTIES;
pub use property_graph::{Graph, once};
pub use value::Value;
