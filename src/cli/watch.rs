//! Repeats a build whenever the work tree changes.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use ignore::gitignore::Gitignore;
use notify::{Event, RecursiveMode, Watcher};

use super::note;
use crate::base::error::{Error, Result};

/// A save or a checkout is many events; a build waits for a pause in them, but not for ever.
const PAUSE: Duration = Duration::from_millis(100);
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
        let (ignored, _) = Gitignore::new(root.join(".gitignore"));
        let affects_index = |path: &Path| match path.strip_prefix(root) {
            _ if path.starts_with(store) => false,
            Ok(inside) if inside.starts_with(".git") => inside.ends_with("HEAD"),
            Ok(inside) => !ignored.matched_path_or_any_parents(inside, path.is_dir()).is_ignore(),
            Err(_) => true,
        };
        // After an error, or an event without a path, anything may have changed.
        let matters = |event: &notify::Result<Event>| {
            event.as_ref().map_or(true, |event| {
                !event.kind.is_access()
                    && (event.paths.is_empty() || event.paths.iter().any(|path| affects_index(path)))
            })
        };
        if !events.iter().any(|event| matters(&event)) {
            return Err(Error::file("watch", root, "the system stopped reporting changes").hint("start it again"));
        }
        let started = Instant::now();
        while started.elapsed() < LONGEST_WAIT && events.recv_timeout(PAUSE).is_ok() {}
        match build() {
            Err(error) if !error.is_closed_pipe() => note(&format!("error: {error}")),
            done => done?,
        }
    }
}
