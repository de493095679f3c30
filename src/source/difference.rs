//! Compares the files of a work tree with those that an index recorded.
//!
//! Invariant: a file is read only if git does not vouch for it, and one that differs only in its line ends is the same.

use std::fs;

use rayon::prelude::*;
use serde::Serialize;

use super::{Entry, Project, Snapshot, folder, screen};
use crate::base::ids::FilePath;

/// Each list is sorted.
#[derive(Default, Serialize)]
pub struct Difference {
    pub changed: Vec<FilePath>,
    pub added: Vec<FilePath>,
    pub deleted: Vec<FilePath>,
}

impl Difference {
    /// `recorded` is sorted by path. `now` is a listing of `project`, and need not be measured.
    pub fn between(recorded: &[Entry], now: &Snapshot, project: &Project) -> Self {
        let mut difference = Self::default();
        let mut pairs = Vec::new();
        for old in recorded {
            match now.find(&old.path) {
                Some(new) => pairs.push((old, new)),
                None => difference.deleted.push(old.path.clone()),
            }
        }
        for new in &now.entries {
            if recorded.binary_search_by(|old| old.path.cmp(&new.path)).is_err() {
                difference.added.push(new.path.clone());
            }
        }
        let max_file_bytes = now.config.max_file_bytes;
        let changed = pairs.into_par_iter().filter(|(old, new)| has_changed(old, new, project, max_file_bytes));
        difference.changed = changed.map(|(old, _)| old.path.clone()).collect();
        difference
    }

    pub fn files(&self) -> usize {
        self.changed.len() + self.added.len() + self.deleted.len()
    }
}

fn has_changed(old: &Entry, new: &Entry, project: &Project, max_file_bytes: u64) -> bool {
    if new.skip.is_some() {
        return new.skip != old.skip || new.blob != old.blob;
    }
    // An index keeps nothing of a secret but its name.
    if screen::is_secret(&new.path) {
        return false;
    }
    match &new.on_disk {
        None => new.blob != old.blob && project.has_edited(&old.path, &old.blob),
        // An index holds nothing of so large a file, which is not worth reading.
        Some(_) if new.size > max_file_bytes => new.size != old.size,
        Some(file) => !fs::read(file).is_ok_and(|bytes| folder::has_id_but_for_line_ends(&bytes, &old.blob)),
    }
}
