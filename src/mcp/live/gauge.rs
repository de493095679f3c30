//! Holds how far the running build is, for the calls that wait for it, and lets the server stop it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::base::progress::Progress;
use crate::base::text::count;

#[derive(Default)]
pub struct Gauge {
    /// It is absent while the files are being listed.
    stage: Mutex<Option<Stage>>,
    done: AtomicUsize,
    is_cancelled: AtomicBool,
}

struct Stage {
    name: String,
    files: usize,
}

impl Gauge {
    pub fn reset(&self) {
        *self.stage.lock().expect("no holder panics") = None;
    }

    /// Stops the running build, and every later one.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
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
        self.is_cancelled.load(Ordering::Relaxed)
    }
}
