//! Prints what a command has to say.
//!
//! Invariant: results go to standard output, and everything else goes to standard error. Nothing here panics on a
//! closed pipe, as `println!` would.

use std::io::{self, Write};

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::store::Ref;

/// Prints a result. Its colours are dropped unless standard output is a terminal.
pub fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes()).map_err(Error::output)?;
    out.flush().map_err(Error::output)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).expect("results are plain data");
    print(&(json + "\n"))
}

/// Prints what a command did with an index: `line` for people, or the ref and `fields` as one JSON object.
pub fn print_outcome(as_json: bool, at: &Ref, fields: impl Serialize, line: String) -> Result<()> {
    #[derive(Serialize)]
    struct Outcome<'a, Fields> {
        #[serde(flatten)]
        at: &'a Ref,
        #[serde(flatten)]
        fields: Fields,
    }
    if as_json { print_json(&Outcome { at, fields }) } else { print(&(line + "\n")) }
}

/// Lets a gate go on to its verdict after its reader has gone away. Otherwise `sdl delta | head` would always pass.
pub fn despite_closed_pipe(printed: Result<()>) -> Result<()> {
    match printed {
        Err(error) if error.is_closed_pipe() => Ok(()),
        other => other,
    }
}

/// Prints a line on standard error, where a failure to write has nowhere to be reported.
pub fn note(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Prints a warning. It may quote the repository, so its control characters are escaped.
pub fn warn(problem: &str) {
    note(&format!("warning: {}", printable(problem)));
}
