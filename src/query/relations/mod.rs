//! Names the kinds of nodes and relationships by which queries describe an index.
//!
//! Invariant: nothing here reads an index, so walks, services and the property graph can all share it.

mod ties;
mod vocabulary;

pub use ties::{Tie, Ties};
pub use vocabulary::{Direction, Label, LinkKind};
