//! Runs the `sdl` binary as its users do.

mod cards;
mod cases;
mod delta;
mod errors;
mod inputs;
mod reproducible;
mod sandbox;
mod scip;
