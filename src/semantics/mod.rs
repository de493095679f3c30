//! Works out what source code means: the symbols that each file declares, and the edges between them.
//!
//! The work has two stages. [`extract`] parses one file and sums it up as [`facts`], which are the same for every
//! language. [`link`] then resolves the facts of all files into edges. [`lang`] supplies what differs between languages
//! to both stages, and [`frameworks`] finds the routes, variables and resources in a file.
//!
//! Invariant: everything here computes over values. Nothing reads a disk, git or a store.

pub mod extract;
pub mod facts;
pub mod frameworks;
pub mod lang;
pub mod link;
