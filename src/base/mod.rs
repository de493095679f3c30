//! The types and small functions that every other folder shares.
//!
//! Invariant: nothing here knows of any stage of a build or of any question asked of an index.

pub mod casing;
pub mod config;
pub mod error;
pub mod generated;
pub mod grams;
pub mod ids;
pub mod kinds;
pub mod paths;
pub mod progress;
pub mod ranking;
pub mod redact;
pub mod rules;
pub mod stop;
pub mod terms;
pub mod text;
pub mod versions;
pub mod words;
