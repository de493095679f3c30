//! Works out what source code means: the symbols that each file declares, and the edges between them.
//!
//! Invariant: everything here computes over values. Nothing reads a disk, git or a store.

pub mod extract;
pub mod facts;
pub mod frameworks;
pub mod lang;
pub mod link;
