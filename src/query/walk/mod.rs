//! Follows edges from a symbol: its callers, the symbols some hops away, and the slice that a task needs.

pub mod callers;
pub mod frames;
pub mod hops;
pub mod slice;
