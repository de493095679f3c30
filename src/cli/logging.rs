//! Turns on the log that `-v` and `SDL_LOG` ask for.
//!
//! Each phase of a command opens a `tracing` span, and the log has a line with its time when the span closes.
//!
//! Invariant: the log goes to standard error and is off by default, so it never changes a result.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

use crate::base::error::{Error, Result, with_causes};

/// Starts the log, if it is wanted.
pub fn start(verbose: bool) -> Result<()> {
    let Some(filter) = filter(verbose)? else { return Ok(()) };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_timer(uptime())
        .with_span_events(FmtSpan::CLOSE)
        // A closed standard error must not end the command.
        .log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(filter).init();
    Ok(())
}

/// Decides what is logged. `SDL_LOG` is the more exact of the two, and so comes ahead of `-v`.
fn filter(verbose: bool) -> Result<Option<Targets>> {
    let setting = std::env::var("SDL_LOG").unwrap_or_default();
    if !setting.trim().is_empty() {
        return parse_setting(setting.trim()).map(Some);
    }
    // The libraries stay out of the log unless `SDL_LOG` lets them in, because some log whole requests.
    Ok(if verbose { Some(Targets::new().with_target("sdl", Level::INFO)) } else { None })
}

fn parse_setting(setting: &str) -> Result<Targets> {
    setting.parse().map_err(|cause| {
        Error::usage(format!("SDL_LOG is not valid: {cause}"))
            .hint("give a level such as `info`, or levels by module such as `sdl::build=debug,sdl=info`")
            .caused_by(cause)
    })
}

/// Logs what the message of an error leaves out: its kind, and the whole chain of its causes.
pub fn log_failure(error: &Error) {
    let cause = error.cause.as_deref().map(|cause| with_causes(cause));
    tracing::error!(kind = %error.kind, cause, "failed");
}
