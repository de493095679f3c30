//! Lets long work report how far it is, without knowing whether or how that is shown.

use super::error::{Error, Result};

pub trait Progress: Sync {
    /// Begins a stage, such as "parsing", that has `total` pieces of work. It ends the stage before.
    fn start(&self, stage: &str, total: usize);
    /// Reports that `done` more pieces are finished. Any thread may call it.
    fn advance(&self, done: usize);

    /// Whether nobody wants the result any more.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Long work calls it between its pieces.
    fn stop_if_cancelled(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::usage("the work was cancelled")) } else { Ok(()) }
    }
}

/// Shows nothing.
pub struct Silent;

impl Progress for Silent {
    fn start(&self, _stage: &str, _total: usize) {}
    fn advance(&self, _done: usize) {}
}
