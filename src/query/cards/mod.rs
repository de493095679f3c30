//! Describes a symbol, a file or a whole repository in a few lines, which an agent reads in place of the code.
//!
//! Invariant: what depends on the whole repository, such as fan-in, churn or a cluster, is counted here when it is
//! asked for. No stored card holds it.

pub mod card;
mod layout;
pub mod overview;
pub mod place;
mod roles;
