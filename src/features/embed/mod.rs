//! Search by meaning: embeds each card with a local model, and ranks cards by their vectors.
//!
//! `weights` finds a model's files, `model` runs them through `encoder`, `vectors` writes the layer from the texts
//! that `card_text` makes, and `nearest` searches it. Only `encoder` depends on the Cargo feature `embed`.
//!
//! Invariant: vectors are a layer that is made only on request, so the index beneath never depends on a model.

mod card_text;
#[cfg_attr(not(feature = "embed"), path = "no_encoder.rs")]
mod encoder;
mod files;
#[cfg(feature = "remote")]
mod hub;
pub mod model;
pub mod nearest;
pub mod vectors;
pub mod weights;
