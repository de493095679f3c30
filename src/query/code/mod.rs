//! Shows the code of a symbol at three levels of detail: its skeleton, its hot path, and a window of raw lines.
//! It also gives any indexed text verbatim.
//!
//! Invariant: the code is that of the indexed version, never that of the work tree, and is shown with its secrets
//! hidden.

pub mod announced;
pub mod excerpt;
pub mod hot_path;
pub mod policy;
pub mod skeleton;
pub mod source;
pub mod verbatim;
pub mod window;
