//! Follows edges from a symbol: its callers, the symbols some hops away, and the slice that a task needs.
//!
//! Invariant: a walk reads the edges of only the symbols that it reaches, and never scans a table of edges whole.

pub mod callers;
pub mod hops;
pub mod services;
pub mod slice;
