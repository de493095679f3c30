//! Hears of changes on macOS and Windows, where one watch covers a whole tree and costs the same for any tree.
//!
//! Invariant: events from ignored folders are dropped as they arrive. These systems deliver an event a moment after the
//! write that caused it.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ignore::gitignore::Gitignore;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashSet;

use super::{News, holds_git_state, holds_ignore_rules};
use crate::base::error::{Error, Result};
use crate::source::Project;

pub(super) struct Notifier {
    news: Arc<Mutex<News>>,
    _watcher: RecommendedWatcher,
}

/// Tells the changes that can affect the index from those that cannot.
struct Filter {
    root: PathBuf,
    store: PathBuf,
    git_folders: Vec<PathBuf>,
    ignored: Gitignore,
    /// Git follows these files even where a rule ignores them.
    tracked: FxHashSet<PathBuf>,
}

impl Notifier {
    pub fn start(project: &Project, store: &Path) -> Result<Self> {
        let filter = Filter::new(project, store)?;
        let mut folders = vec![project.root.clone()];
        folders.extend(filter.git_folders.iter().filter(|folder| !folder.starts_with(&project.root)).cloned());

        let news = Arc::new(Mutex::new(News::Nothing));
        let reported = Arc::clone(&news);
        let report = move |event: notify::Result<Event>| {
            let mut news = reported.lock().expect("no holder panics");
            *news = filter.news_of(event).max(*news);
        };
        let cannot_watch = |cause: notify::Error| Error::file("watch", &project.root, cause);
        let mut watcher = notify::recommended_watcher(report).map_err(cannot_watch)?;
        for folder in folders {
            watcher.watch(&folder, RecursiveMode::Recursive).map_err(cannot_watch)?;
        }
        Ok(Self { news, _watcher: watcher })
    }

    pub fn news(&mut self) -> News {
        mem::replace(&mut *self.news.lock().expect("no holder panics"), News::Nothing)
    }
}

impl Filter {
    fn new(project: &Project, store: &Path) -> Result<Self> {
        let root = &project.root;
        let (ignored, _) = Gitignore::new(root.join(".gitignore"));
        let mut git_folders = Vec::new();
        let mut tracked = FxHashSet::default();
        if let Some(repository) = &project.repository {
            git_folders = repository.git_folders()?;
            tracked = repository.text(&["ls-files", "-z"])?.split('\0').map(|name| root.join(name)).collect();
        }
        Ok(Self { root: root.clone(), store: store.to_owned(), git_folders, ignored, tracked })
    }

    fn news_of(&self, event: notify::Result<Event>) -> News {
        // After an error, or an event without a path, anything may have changed.
        let Ok(event) = event else { return News::Layout };
        if event.kind.is_access() {
            return News::Nothing;
        }
        event.paths.iter().map(|path| self.news_at(path)).max().unwrap_or(News::Layout)
    }

    fn news_at(&self, path: &Path) -> News {
        if path.starts_with(&self.store) {
            return News::Nothing;
        }
        if self.git_folders.iter().any(|folder| path.starts_with(folder)) {
            return if holds_git_state(path) { News::Layout } else { News::Nothing };
        }
        let Ok(inside) = path.strip_prefix(&self.root) else { return News::Files };
        let is_ignored = self.ignored.matched_path_or_any_parents(inside, path.is_dir()).is_ignore();
        if is_ignored && !self.tracked.contains(path) {
            News::Nothing
        } else if holds_ignore_rules(path) {
            News::Layout
        } else {
            News::Files
        }
    }
}
