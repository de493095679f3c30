//! `sdl`: a code index that is a build artifact. `docs/architecture.md` maps the modules.
//!
//! This library is only the body of the `sdl` command, apart from it so that fuzz targets can link to it.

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
