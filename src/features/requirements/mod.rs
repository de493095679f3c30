//! Traces requirements to the code, tests and commits that name them. `docs/traceability.md` has the rules.
//!
//! `read` finds the items that documents define when an index is built, and `ask` answers questions from its tables.

pub mod ask;
pub mod links;
pub mod read;
