//! Notices when the checkout has moved on from the index that is being served.
//!
//! Invariant: the check never fails a call, and costs the same in any tree. It asks git for `HEAD` now and then, and
//! compares only a few of the files that a reply describes.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::base::text::{printable, short_id};
use crate::source::Project;
use crate::store::DEFAULT_FOLDER;
use crate::store::index::Index;
use crate::store::tables::FileRow;

/// Asking git takes longer than most calls do, so its answer is used for this long.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(2);
const MAX_FILES_COMPARED: usize = 4;

pub struct Checkout {
    project: Project,
    last_answer: Mutex<Option<GitAnswer>>,
}

/// What git said when it was asked for `HEAD`.
struct GitAnswer {
    asked_at: Instant,
    /// The commit that was being served then. After a new build, git is asked again at once.
    indexed_commit: String,
    head: Option<String>,
}

impl GitAnswer {
    fn is_fresh_for(&self, indexed_commit: &str) -> bool {
        self.asked_at.elapsed() <= ASK_AGAIN_AFTER && self.indexed_commit == indexed_commit
    }
}

impl Checkout {
    /// The work tree or plain folder that holds the store, if one does.
    pub fn of(index: &Index) -> Option<Self> {
        let project = Project::discover(index.store.root.parent()?).ok()?;
        let has_files = match &project.repository {
            Some(repository) => repository.has_work_tree,
            None => index.store.root.ends_with(DEFAULT_FOLDER),
        };
        if !has_files {
            return None;
        }
        Some(Self { project, last_answer: Mutex::default() })
    }

    /// What to tell the client if the index is out of date. `files` are those that the reply describes.
    pub fn warning(&self, index: &Index, files: BTreeSet<&str>) -> Option<String> {
        let news = if let Some(head) = self.moved_head(index) {
            format!("The checkout is at {} now", short_id(&head))
        } else {
            let path = files.into_iter().take(MAX_FILES_COMPARED).find(|path| self.is_edited(index, path))?;
            format!("{} has changed", printable(path))
        };
        Some(format!("{news}; `sdl build` updates the index."))
    }

    /// The commit of `HEAD`, if it is not the indexed one.
    fn moved_head(&self, index: &Index) -> Option<String> {
        let indexed_commit = index.at.commit.as_ref()?;
        let repository = self.project.repository.as_ref()?;
        let mut last_answer = self.last_answer.lock().expect("no holder panics");
        let answer = match last_answer.take() {
            Some(answer) if answer.is_fresh_for(indexed_commit) => answer,
            _ => GitAnswer {
                asked_at: Instant::now(),
                indexed_commit: indexed_commit.clone(),
                head: repository.find_commit("HEAD").ok().flatten(),
            },
        };
        let head = answer.head.clone();
        *last_answer = Some(answer);
        head.filter(|head| head != indexed_commit)
    }

    fn is_edited(&self, index: &Index, path: &str) -> bool {
        let Ok(Some(file)) = index.row::<FileRow>(path) else { return false };
        self.project.has_edited(&file.path, &file.blob)
    }
}
