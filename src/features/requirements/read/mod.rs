//! Finds the items that documents define, and the places where documents, code and commits name them.
//!
//! The work has two stages. [`read_document`] and [`read_code`] each turn one file into its [`FileFacts`], and then
//! [`resolve()`] turns the facts of all files into rows. Commits are read last, against the finished items.
//!
//! Invariant: the first stage sees one file and the [`Conventions`], and nothing else. So a later build with the same
//! settings can reuse the facts of a file that did not change.

mod classify;
mod code;
mod commits;
mod conventions;
mod definitions;
mod document;
mod facts;
mod front_matter;
mod gherkin;
mod ids;
mod markdown;
mod names;
mod needs;
mod outline;
mod pattern;
mod problems;
mod resolve;

pub use code::{is_test_path, read_code};
pub use commits::read_commit;
pub use conventions::Conventions;
pub use document::{is_document, read_document};
pub use facts::FileFacts;
pub use ids::category;
pub use names::Names;
pub use resolve::resolve;
