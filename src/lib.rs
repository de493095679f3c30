//! `sdl` is a code index that is a build artifact. `docs/architecture.md` maps these modules and orders them in layers.
//!
//! Invariant: this library is only the body of the `sdl` command, and has no public API. It stands apart from the
//! command so that fuzz targets can link to it.

mod base;
mod build;
#[cfg(test)]
mod checks;
mod cli;
mod delta;
mod features;
#[cfg(fuzzing)]
pub mod fuzzing;
mod html;
mod install;
mod mcp;
mod query;
#[cfg(test)]
mod schemas;
mod semantics;
mod source;
mod store;
mod tools;

#[cfg(not(fuzzing))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command that the process's arguments name.
///
/// # Safety
/// Call it once, before any other thread has started and before tree-sitter has been used.
#[doc(hidden)]
pub unsafe fn run() -> std::process::ExitCode {
    // SAFETY: the caller vouches for the timing.
    unsafe { semantics::extract::install_allocator() };
    cli::run()
}
