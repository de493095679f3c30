//! Words a delta pack in the forms that people and other programs read.
//!
//! Each public module is one format. The private ones choose and word what the formats share.
//!
//! Invariant: a report shows only what the pack holds, and reads no index.

pub(super) mod findings;
pub mod github;
mod lists;
pub mod markdown;
mod notes;
pub mod sarif;
pub mod terminal;
mod wording;
