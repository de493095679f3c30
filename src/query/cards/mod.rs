//! Short descriptions of a symbol, a file or a whole repository, which an agent reads in place of the code.

pub mod card;
pub mod overview;
pub mod place;
mod roles;
