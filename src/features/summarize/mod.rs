//! One-sentence summaries of undocumented symbols, written by a language model.
//!
//! Invariant: summaries are a layer that is made only on request, and one is shown only while its symbol is unchanged.

#[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "only `sdl summarize` appends"))]
pub mod journal;
#[cfg(feature = "remote")]
pub mod run;
pub mod summaries;
