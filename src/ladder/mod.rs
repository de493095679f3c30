//! What agents ask of an index, cheapest first: search, cards, skeletons, hot paths and windows.

pub mod callers;
pub mod card;
pub mod excerpt;
pub mod hot_path;
pub mod policy;
pub mod redact;
pub mod search;
pub mod skeleton;
pub mod source;
pub mod window;
