//! Ties the items that a repository's documents define to each other, and to the code, tests and commits that name
//! them. `docs/traceability.md` has the rules.
//!
//! An item is anything with an ID of its own, such as the use case `UC-003`. A requirement is an item of type REQ.
//! [`read`] finds the items when an index is built, and [`ask`] answers questions from the tables that result.
//!
//! Invariant: `ask` never opens a document. Both sides take the meaning of a link from [`links`], so they agree on
//! what supports what.

pub mod ask;
pub mod links;
pub mod read;
