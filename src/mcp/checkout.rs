//! Notices when the checkout has moved on from the commit that is being served.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::index::Index;
use crate::source::{Project, Repository};
use crate::text::short_id;

/// Asking git takes longer than most calls do.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(2);

pub struct Checkout {
    repository: std::sync::Arc<Repository>,
    /// When git was asked, for which indexed commit, and its `HEAD`.
    seen: Mutex<Option<(Instant, String, Option<String>)>>,
}

impl Checkout {
    /// The work tree that holds the store, if one does.
    pub fn of(index: &Index) -> Option<Self> {
        let repository = Project::discover(index.store.root.parent()?).ok()?.repository?;
        repository.has_work_tree.then(|| Self { repository, seen: Mutex::default() })
    }

    pub fn warning(&self, index: &Index) -> Option<String> {
        let commit = index.at.commit.as_ref()?;
        let mut seen = self.seen.lock().expect("no holder panics");
        seen.take_if(|(when, asked_for, _)| when.elapsed() > ASK_AGAIN_AFTER || asked_for != commit);
        let ask = || (Instant::now(), commit.clone(), self.repository.find_commit("HEAD").ok().flatten());
        let head = seen.get_or_insert_with(ask).2.as_ref().filter(|head| *head != commit)?;
        Some(format!("The checkout is at {} now; `sdl build` updates the index.", short_id(head)))
    }
}
