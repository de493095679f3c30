//! An index, and perhaps a delta, as one HTML page that needs nothing else.

mod content;
mod document;
mod scope;

pub use content::Content;
pub use document::render;
pub use scope::Scope;
