//! The kinds of nodes and relationships by which queries describe an index.

mod ties;
mod vocabulary;

pub use ties::{Tie, Ties};
pub use vocabulary::{Direction, Label, LinkKind};
