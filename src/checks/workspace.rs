//! Builds indexes of files that a test holds in strings.

use std::fs;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tempfile::TempDir;

use super::case::Files;
use crate::base::progress::Silent;
use crate::build::{Publish, Request, build};
use crate::delta::{Budget, Pack, compare};
use crate::semantics::extract::STACK_BYTES;
use crate::source::Project;
use crate::store::Store;
use crate::store::index::Index;

/// Threads with the large stacks that the command gives its own.
static THREADS: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().unwrap());

/// A temporary store. An index of it can be read only until it is dropped.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn index(&self, files: &Files) -> Index {
        let tree = TempDir::new().unwrap();
        for (path, text) in files {
            let file = tree.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        let store = Store::at(self.0.path().to_owned());
        let request = Request { commit: None, cache: None, with_sources: true, scip: &[], publish: Publish::Nothing };
        let report = THREADS.install(|| build(&Project::at(tree.path()), &store, request, &Silent)).unwrap();
        Index::open(&store, report.at).unwrap()
    }

    pub fn delta(&self, before: &Files, after: &Files) -> Pack {
        let base = self.index(before);
        let head = self.index(after);
        THREADS.install(|| compare(&base, &head, Budget::DEFAULT)).unwrap()
    }
}
