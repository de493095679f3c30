//! Keeps the index of a live server up to date, on a thread and a pool of its own.
//!
//! Invariant: the status says how many of the watch's changes its index covers. A call that finds more changes waits
//! for them, and if it cannot wait any longer, its reply says so. No failure ends the thread.

mod calls;
mod gauge;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::allocator;
use crate::base::error::{Error, Result};
use crate::build::{LiveBuilder, is_draft};
use crate::semantics::extract::STACK_BYTES;
use crate::source::{Project, Snapshot, Watch};
use crate::store::index::Index;
use crate::store::{Ref, Store};
use gauge::Gauge;

/// A save or a checkout is many events, so a build that no call waits for starts after a pause of this length in them.
const PAUSE: Duration = Duration::from_millis(100);
/// A build starts after this time even if the events have not paused.
const LONGEST_DELAY: Duration = Duration::from_secs(2);
/// The store is tidied when there is nothing to build, or else after this many builds.
const MAX_UNTIDIED_BUILDS: usize = 8;
/// How long a server that is ending waits for its build to stop and clear up.
const LONGEST_SHUTDOWN: Duration = Duration::from_secs(2);
/// A repository at the top of a home folder is taken for a project only if it lacks no more of the files than this.
const MAX_UNCOMMITTED_AT_HOME: usize = 1000;

pub struct Live {
    /// The folder that the server was started in.
    folder: PathBuf,
    store: Store,
    watch: Watch,
    builder: Mutex<LiveBuilder>,
    /// A build on the threads that tools use would make every call wait for it.
    pool: ThreadPool,
    status: tokio::sync::watch::Sender<Status>,
    gauge: Gauge,
    /// The user's latest build, as the last call saw it.
    users_latest: Mutex<Option<Ref>>,
    /// Whether a call is waiting, so that a build should start at once.
    is_wanted: AtomicBool,
    thread: OnceLock<JoinHandle<()>>,
    /// Writes a line to the server's log.
    note: fn(&str),
}

#[derive(Clone, Default)]
struct Status {
    /// The count of the watch that the last build went by. It is 0 until the first build has ended.
    changes: u64,
    /// That of the last build that succeeded, or the draft of a later one.
    index: Option<Arc<Index>>,
    failure: Option<Failure>,
}

impl Status {
    fn awaits_linking(&self) -> bool {
        self.failure.is_none() && self.index.as_deref().is_some_and(is_draft)
    }
}

/// Why the last build failed.
#[derive(Clone)]
struct Failure {
    error: Error,
    time: Instant,
}

impl Live {
    pub fn new(folder: PathBuf, store: Store, note: fn(&str)) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).stack_size(STACK_BYTES);
        Ok(Self {
            folder,
            watch: Watch::new(&store.root),
            builder: Mutex::new(LiveBuilder::new(store.clone())),
            pool: pool
                .build()
                .map_err(|cause| Error::system(format!("cannot start threads: {cause}")).caused_by(cause))?,
            status: tokio::sync::watch::Sender::new(Status::default()),
            gauge: Gauge::default(),
            users_latest: Mutex::new(store.users_latest()),
            is_wanted: AtomicBool::new(true),
            thread: OnceLock::new(),
            store,
            note,
        })
    }

    /// Starts the first build, and returns at once.
    pub fn start(self: &Arc<Self>) {
        let live = Arc::clone(self);
        self.thread.get_or_init(|| thread::spawn(move || live.follow()));
    }

    /// Stops any build, and prunes. If that takes too long, the next live server clears up.
    pub fn stop(&self) {
        self.gauge.stop();
        self.wake();
        let started = Instant::now();
        while started.elapsed() < LONGEST_SHUTDOWN && self.thread.get().is_some_and(|thread| !thread.is_finished()) {
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn wake(&self) {
        self.is_wanted.store(true, Ordering::Relaxed);
        if let Some(handle) = self.thread.get() {
            handle.thread().unpark();
        }
    }

    /// The work of the server's own thread.
    fn follow(&self) {
        while !self.gauge.is_stopping() {
            let is_behind = self.is_behind();
            let untidied_builds = self.builder().untidied_builds();
            if untidied_builds >= MAX_UNTIDIED_BUILDS || (untidied_builds > 0 && !is_behind) {
                self.tidy();
            }
            if is_behind {
                self.wait_for_pause();
                self.update(&mut self.builder());
            } else {
                thread::park_timeout(PAUSE);
            }
        }
        if let Err(error) = self.builder().close() {
            (self.note)(&format!("warning: {}", error.message));
        }
    }

    fn is_behind(&self) -> bool {
        self.watch.changes() > self.status.borrow().changes
    }

    fn wait_for_pause(&self) {
        let started = Instant::now();
        while !self.is_wanted.swap(false, Ordering::Relaxed) && started.elapsed() < LONGEST_DELAY {
            let changes = self.watch.changes();
            thread::park_timeout(PAUSE);
            if self.watch.changes() == changes {
                return;
            }
        }
    }

    /// Builds the work tree, and tells the waiting calls.
    fn update(&self, builder: &mut LiveBuilder) {
        let started = Instant::now();
        let changes = self.watch.changes();
        let built = self.run_build(|project| {
            self.watch.prepare(project);
            builder.update(project, &|draft| self.offer_draft(draft, changes), &self.gauge)
        });
        let mut status = self.status.borrow().clone();
        match built {
            Ok(index) => {
                if status.changes == 0 || status.failure.is_some() {
                    (self.note)(&format!("indexed {} in {:.2} s", index.at.label(), started.elapsed().as_secs_f64()));
                }
                status.index = Some(index);
                status.failure = None;
            }
            // A build fails if it is superseded, or if a file changes while it is read. The next one decides.
            Err(_) if self.watch.changes() > changes || self.gauge.is_stopping() => return,
            Err(error) => {
                if status.failure.is_none_or(|earlier| earlier.error.message != error.message) {
                    (self.note)(&format!("warning: {error}"));
                }
                status.failure = Some(Failure { error, time: Instant::now() });
            }
        }
        status.changes = changes;
        self.status.send_replace(status);
    }

    fn offer_draft(&self, draft: Arc<Index>, changes: u64) {
        self.gauge.note_draft(changes);
        self.status.send_replace(Status { changes, index: Some(draft), failure: None });
    }

    /// Runs a build on the pool. The project is looked for each time, since a folder can become a repository.
    fn run_build<T: Send>(&self, build: impl FnOnce(&Project) -> Result<T> + Send) -> Result<T> {
        self.gauge.reset();
        let checked_build = || build(&self.project()?);
        match panic::catch_unwind(AssertUnwindSafe(|| self.pool.install(checked_build))) {
            Ok(result) => result,
            Err(_) => Err(Error::internal("the build hit a fault in sdl").hint("please report it, with the log")),
        }
    }

    /// A client may start its servers anywhere, and nobody wants all that they own indexed for that.
    fn project(&self) -> Result<Project> {
        let project = Project::discover(&self.folder)?;
        if project.root.starts_with(&self.store.root) {
            return Err(Error::usage("the store holds the work tree").hint("name another with `--store DIR`"));
        }
        let home = dirs::home_dir().and_then(|home| home.canonicalize().ok());
        let holds_home = project.root.parent().is_none() || home.is_some_and(|home| home.starts_with(&project.root));
        if holds_home && !self.is_known_project(&project)? {
            return Err(Error::usage(format!(
                "{} holds a whole home folder, and is no project",
                project.root.display()
            ))
            .hint("start the server as `sdl -C PROJECT serve --live`, or run `sdl build` there to index it anyway"));
        }
        Ok(project)
    }

    fn is_known_project(&self, project: &Project) -> Result<bool> {
        let is_indexed = self.store.root.starts_with(&project.root) && matches!(self.store.latest(), Ok(Some(_)));
        if is_indexed {
            return Ok(true);
        }
        if project.repository.is_none() {
            return Ok(false);
        }
        Ok(Snapshot::list(project, None, &self.store.root)?.files_on_disk() <= MAX_UNCOMMITTED_AT_HOME)
    }

    fn tidy(&self) {
        let mut builder = self.builder();
        if let Err(error) = builder.tidy() {
            (self.note)(&format!("warning: old indexes are not pruned: {}", error.message));
        }
        if builder.untidied_builds() == 0 {
            self.pool.install(allocator::release_freed_memory_of_all_threads);
        }
    }

    fn builder(&self) -> MutexGuard<'_, LiveBuilder> {
        self.builder.lock().expect("a build's panic is caught while the lock is held")
    }
}
