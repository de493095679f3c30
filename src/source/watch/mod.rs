//! Counts the changes to a work tree, so that a server lists its files only when one of them may have changed.
//!
//! Invariant: if the count is the same as it was before [`Watch::prepare`] and a listing, that listing still holds.
//! The count may rise for a change that does not matter.

#[cfg(target_os = "linux")]
mod by_folder;
#[cfg(not(target_os = "linux"))]
mod whole_tree;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::{mem, thread};

#[cfg(target_os = "linux")]
use by_folder::Notifier;
#[cfg(not(target_os = "linux"))]
use whole_tree::Notifier;

use super::Project;
use crate::base::error::Error;

pub struct Watch {
    /// Changes in this folder are not the work tree's.
    store: PathBuf,
    state: Mutex<State>,
}

struct State {
    /// It is absent until the first [`Watch::prepare`], and after a failure.
    notifier: Option<Notifier>,
    failure: Option<Error>,
    changes: u64,
    needs_new_notifier: bool,
}

/// What the system has reported since it was last asked. Each variant includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum News {
    Nothing,
    Files,
    /// Other folders or files may have to be watched from now on.
    Layout,
}

impl Watch {
    /// It counts one change at first, since nothing has been listed yet.
    pub fn new(store: &Path) -> Self {
        let state = State { notifier: None, failure: None, changes: 1, needs_new_notifier: true };
        Self { store: store.to_owned(), state: Mutex::new(state) }
    }

    /// The number of changes so far. Asking takes one system call.
    pub fn changes(&self) -> u64 {
        let mut state = self.state();
        let news = state.notifier.as_mut().map_or(News::Nothing, Notifier::news);
        if news != News::Nothing {
            state.changes += 1;
        }
        if news == News::Layout {
            state.needs_new_notifier = true;
        }
        state.changes
    }

    /// Counts a change that the system has not reported.
    pub fn assume_change(&self) {
        self.state().changes += 1;
    }

    /// Why the system does not report changes, if it does not. Anything may then have changed at any time.
    pub fn failure(&self) -> Option<Error> {
        self.state().failure.clone()
    }

    /// Watches whatever is not watched yet. It comes before each listing, so that no edit falls between the two.
    pub fn prepare(&self, project: &Project) {
        if !mem::take(&mut self.state().needs_new_notifier) {
            return;
        }
        let _phase = tracing::info_span!("watch").entered();
        // This walks the tree, so the lock is not held meanwhile.
        let started = Notifier::start(project, &self.store);
        let mut state = self.state();
        // The system takes a while to take many watches down, and nobody should wait for that.
        if let Some(replaced) = state.notifier.take() {
            thread::spawn(move || drop(replaced));
        }
        match started {
            Ok(notifier) => state.notifier = Some(notifier),
            Err(error) => {
                state.failure = Some(error);
                state.needs_new_notifier = false;
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}

/// Whether a file of this name decides which other files are listed.
fn holds_ignore_rules(file: &Path) -> bool {
    file.ends_with(".gitignore")
}

/// Whether a file in one of git's own folders says what is checked out, staged or ignored.
fn holds_git_state(file: &Path) -> bool {
    // Git writes `NAME.lock`, and then renames that to `NAME`.
    if file.extension().is_some_and(|extension| extension == "lock") {
        return false;
    }
    let is_branch = file.ancestors().any(|folder| folder.ends_with("refs/heads"));
    let names = ["HEAD", "index", "config", "packed-refs", "reftable/tables.list", "info/exclude"];
    is_branch || names.iter().any(|name| file.ends_with(name))
}
