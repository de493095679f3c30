//! Writes an index, and perhaps a delta, as one HTML page.
//!
//! A [`Scope`] chooses the part of the index to show, [`Content`] gathers what the page knows of that part, and
//! [`render`] joins it with the scripts in `page/`.
//!
//! Invariant: a page needs no other file and no network, and the same commit gives the same bytes on any machine.

mod content;
mod document;
mod scope;

pub use content::Content;
pub use document::render;
pub use scope::Scope;
