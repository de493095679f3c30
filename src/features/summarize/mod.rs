//! One-sentence summaries of undocumented symbols, written by a language model.
//!
//! `run` asks the model, `journal` keeps its answers, and `summaries` makes the layer from those that still hold.
//!
//! Invariant: summaries are a layer that is made only on request, and one is shown only while its symbol is unchanged.

#[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "only `sdl summarize` appends"))]
pub mod journal;
#[cfg(feature = "remote")]
pub mod run;
pub mod summaries;
