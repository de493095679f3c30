//! Repeats a build whenever the work tree changes.
//!
//! Invariant: watching starts before the first build, so an edit that is made during a build always leads to another.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use ignore::gitignore::Gitignore;
use notify::{Event, RecursiveMode, Watcher};

use super::note;
use crate::base::error::{Error, Result};

/// A save or a checkout is many events, so a build waits for a pause of this length in them.
const PAUSE: Duration = Duration::from_millis(100);
/// A build starts after this time even if the events have not paused.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Runs until the process is stopped. Only a failure of the first build ends it.
pub fn watch(root: &Path, store: &Path, mut build: impl FnMut() -> Result<()>) -> Result<()> {
    let failed = |cause: notify::Error| {
        Error::file("watch", root, cause).hint("on Linux, a large tree needs a higher fs.inotify.max_user_watches")
    };
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(failed)?;
    watcher.watch(root, RecursiveMode::Recursive).map_err(failed)?;
    build()?;
    note("Watching for changes; Ctrl-C stops.");

    loop {
        // The rules are read again each time, because the last change may have been to them.
        let (ignored, _) = Gitignore::new(root.join(".gitignore"));
        let watched = Watched { root, store, ignored };
        let has_changed = events.iter().any(|event| watched.is_affected_by(&event));
        if !has_changed {
            return Err(Error::file("watch", root, "the system stopped reporting changes").hint("start it again"));
        }
        let started = Instant::now();
        while started.elapsed() < LONGEST_WAIT && events.recv_timeout(PAUSE).is_ok() {}

        if let Err(error) = build() {
            if error.is_closed_pipe() {
                return Err(error);
            }
            note(&format!("error: {error}"));
        }
    }
}

/// Tells the changes that can affect the index from those that cannot.
struct Watched<'a> {
    root: &'a Path,
    store: &'a Path,
    ignored: Gitignore,
}

impl Watched<'_> {
    fn is_affected_by(&self, event: &notify::Result<Event>) -> bool {
        // After an error, or an event without a path, anything may have changed.
        let Ok(event) = event else { return true };
        if event.kind.is_access() {
            return false;
        }
        event.paths.is_empty() || event.paths.iter().any(|path| self.includes(path))
    }

    fn includes(&self, path: &Path) -> bool {
        if path.starts_with(self.store) {
            return false;
        }
        let Ok(inside) = path.strip_prefix(self.root) else { return true };
        if inside.starts_with(".git") {
            // A commit changes no file of the work tree, but the index then belongs to another commit.
            return inside.ends_with("HEAD");
        }
        !self.ignored.matched_path_or_any_parents(inside, path.is_dir()).is_ignore()
    }
}
