//! The questions that can be asked of any index.
//!
//! Invariant: a query only reads, and knows of no feature and no transport. Where a feature adds to an answer,
//! `tools` joins the two.

pub mod analyze;
pub mod cards;
pub mod code;
pub mod cypher;
pub mod drift;
pub mod graph;
pub mod locate;
pub mod lookup;
pub mod orientation;
pub mod references;
pub mod relations;
pub mod resolution;
pub mod search;
pub mod services;
pub mod walk;
