//! The optional parts of an index. Each folder holds one feature: the code that writes its tables, and the code that
//! reads them.
//!
//! Invariant: a repository that does not use a feature pays nothing for it.

pub mod embed;
pub mod memories;
pub mod requirements;
pub mod scip;
pub mod summarize;
