//! Runs the `sdl` binary as its users do.

mod api_policy;
mod archives;
mod cards;
mod cypher;
mod damage;
mod delta;
mod errors;
mod frozen;
mod graph;
mod impact;
mod inputs;
mod ladder;
mod languages;
mod layers;
mod listing;
mod logging;
mod memories;
mod naming;
mod references;
#[cfg(feature = "remote")]
mod remotes;
mod reports;
mod reproducible;
mod requirements_asked;
mod requirements_read;
mod routes;
mod sandbox;
mod saved_forms;
mod scip;
mod server;
mod services;
mod setup;
mod slices;
mod upkeep;
mod view;
