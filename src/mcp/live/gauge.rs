//! Holds how far the running build is, for the calls that wait for it, and lets the server stop it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use crate::base::progress::Progress;
use crate::base::text::count;

#[derive(Default)]
pub struct Gauge {
    /// It is absent while the files are being listed.
    stage: Mutex<Option<Stage>>,
    done: AtomicUsize,
    is_stopping: AtomicBool,
    /// The count of changes that the running build has made a draft of, or 0.
    drafted: AtomicU64,
    /// The highest count of changes that a call has waited for.
    wanted: AtomicU64,
}

struct Stage {
    name: String,
    files: usize,
}

impl Gauge {
    pub fn reset(&self) {
        *self.stage.lock().expect("no holder panics") = None;
        self.drafted.store(0, Ordering::Relaxed);
    }

    /// Stops the running build, and every later one.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    pub fn note_draft(&self, changes: u64) {
        self.drafted.store(changes, Ordering::Relaxed);
    }

    pub fn note_wanted(&self, changes: u64) {
        self.wanted.fetch_max(changes, Ordering::Relaxed);
    }

    /// Such as "parsing, 120 of 6809 files".
    pub fn describe(&self) -> String {
        match &*self.stage.lock().expect("no holder panics") {
            Some(Stage { name, files }) => {
                format!("{name}, {} of {}", self.done.load(Ordering::Relaxed), count(*files, "file"))
            }
            None => "listing the files".into(),
        }
    }
}

impl Progress for Gauge {
    fn start(&self, stage: &str, total: usize) {
        self.done.store(0, Ordering::Relaxed);
        *self.stage.lock().expect("no holder panics") = Some(Stage { name: stage.into(), files: total });
    }

    fn advance(&self, done: usize) {
        self.done.fetch_add(done, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        // Once a call waits for newer edits, their draft is more urgent than linking all files for the older ones.
        let drafted = self.drafted.load(Ordering::Relaxed);
        let is_superseded = drafted > 0 && self.wanted.load(Ordering::Relaxed) > drafted;
        self.is_stopping() || is_superseded
    }
}
