//! Search by meaning: embeds each card with a local model, and ranks by the vectors.
//!
//! Invariant: vectors are a layer that is made only on request, so the index beneath never depends on a model.

mod bert;
#[cfg(feature = "remote")]
mod hub;
mod linear;
pub mod model;
pub mod nearest;
pub mod vectors;
pub mod weights;
