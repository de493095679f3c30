//! Notices when the work tree differs from the index of a server that does not build.
//!
//! Invariant: the check never fails a call. The files are compared again only after the system has reported a change
//! or the index has been replaced, so most calls pay one system call for it in any tree.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::base::error::Result;
use crate::query::drift::{self, Drift};
use crate::source::{Project, Watch};
use crate::store::Ref;
use crate::store::index::Index;

pub struct Checkout {
    /// The folder that the server was started in.
    folder: PathBuf,
    /// Calls that come during a comparison wait for it, and share its result.
    last: Mutex<Option<Comparison>>,
}

struct Comparison {
    at: Ref,
    /// It is absent if the index has no checkout here.
    project: Option<Project>,
    watch: Watch,
    /// The count of the watch that `warning` goes by.
    changes: u64,
    warning: Option<String>,
}

impl Checkout {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, last: Mutex::default() }
    }

    /// What to tell the client if `index` is out of date.
    pub fn warning(&self, index: &Index) -> Option<String> {
        // The comparison is taken out while it is worked on, so a panic leaves none behind.
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let mut comparison = match last.take() {
            Some(comparison) if comparison.at == index.at => comparison,
            _ => match Comparison::new(index, &self.folder) {
                Ok(comparison) => comparison,
                Err(error) => return drift::warning(&Err(error)),
            },
        };
        comparison.update(index);
        last.insert(comparison).warning.clone()
    }
}

impl Comparison {
    fn new(index: &Index, folder: &Path) -> Result<Self> {
        let project = drift::checkout_of(index, folder)?;
        Ok(Self { at: index.at.clone(), project, watch: Watch::new(&index.store.root), changes: 0, warning: None })
    }

    fn update(&mut self, index: &Index) {
        let Some(project) = &self.project else { return };
        let changes = self.watch.changes();
        if changes == self.changes && self.watch.failure().is_none() {
            return;
        }
        self.watch.prepare(project);
        let found = Drift::find(index, project);
        if found.is_ok() {
            self.changes = changes;
        }
        self.warning = drift::warning(&found);
    }
}
