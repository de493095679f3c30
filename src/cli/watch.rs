//! Repeats a build whenever the work tree changes.
//!
//! Invariant: watching starts before each build, so an edit that is made during a build always leads to another.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use super::note;
use crate::base::error::Result;
use crate::source::{Project, Watch};

/// A save or a checkout is many events, so a build waits for a pause of this length in them.
const PAUSE: Duration = Duration::from_millis(100);
/// A build starts after this time even if the events have not paused.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Runs until the process is stopped. Only a failure of the first build, or of watching, ends it.
pub fn watch(project: &Project, store: &Path, mut build: impl FnMut() -> Result<()>) -> Result<()> {
    let watch = Watch::new(store);
    let mut built = prepare(&watch, project)?;
    build()?;
    note("Watching for changes; Ctrl-C stops.");

    loop {
        while watch.changes() == built {
            thread::sleep(PAUSE);
        }
        let started = Instant::now();
        while started.elapsed() < LONGEST_WAIT && watch.changes() != built {
            built = watch.changes();
            thread::sleep(PAUSE);
        }

        built = prepare(&watch, project)?;
        if let Err(error) = build() {
            if error.is_closed_pipe() {
                return Err(error);
            }
            note(&format!("error: {error}"));
        }
    }
}

/// Gives the count of changes that the next build covers.
fn prepare(watch: &Watch, project: &Project) -> Result<u64> {
    let changes = watch.changes();
    watch.prepare(project);
    watch.failure().map_or(Ok(changes), Err)
}
