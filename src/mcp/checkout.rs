//! Notices when the checkout has moved on from the index that is being served.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::base::text::{printable, short_id};
use crate::source::Project;
use crate::store::DEFAULT_FOLDER;
use crate::store::index::Index;
use crate::store::tables::FileRow;

/// Asking git takes longer than most calls do.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(2);
const FILES_COMPARED: usize = 4;

pub struct Checkout {
    project: Project,
    /// When git was asked, for which indexed commit, and its `HEAD`.
    seen: Mutex<Option<(Instant, String, Option<String>)>>,
}

impl Checkout {
    /// The work tree or plain folder that holds the store, if one does.
    pub fn of(index: &Index) -> Option<Self> {
        let project = Project::discover(index.store.root.parent()?).ok()?;
        let has_files = match &project.repository {
            Some(repository) => repository.has_work_tree,
            None => index.store.root.ends_with(DEFAULT_FOLDER),
        };
        has_files.then(|| Self { project, seen: Mutex::default() })
    }

    /// Only the `files` that a reply describes are compared, which costs the same in any tree.
    pub fn warning(&self, index: &Index, files: BTreeSet<&str>) -> Option<String> {
        let news = match self.newer_head(index) {
            Some(head) => format!("The checkout is at {} now", short_id(&head)),
            None => format!("{} has changed", printable(self.edited(index, files)?)),
        };
        Some(format!("{news}; `sdl build` updates the index."))
    }

    fn newer_head(&self, index: &Index) -> Option<String> {
        let (commit, repository) = (index.at.commit.as_ref()?, self.project.repository.as_ref()?);
        let mut seen = self.seen.lock().expect("no holder panics");
        seen.take_if(|(when, asked_for, _)| when.elapsed() > ASK_AGAIN_AFTER || asked_for != commit);
        let ask = || (Instant::now(), commit.clone(), repository.find_commit("HEAD").ok().flatten());
        seen.get_or_insert_with(ask).2.clone().filter(|head| head != commit)
    }

    fn edited<'f>(&self, index: &Index, files: BTreeSet<&'f str>) -> Option<&'f str> {
        let differs = |file: FileRow| self.project.has_edited(&file.path, &file.blob);
        files.into_iter().take(FILES_COMPARED).find(|path| index.row(path).ok().flatten().is_some_and(differs))
    }
}
