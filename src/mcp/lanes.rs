//! Runs each call in the lane for its [`Effort`]. A lane has a few workers and a queue, and each worker has threads of
//! its own, so a parallel scan in one call never takes the threads of another.
//!
//! Invariant: a worker is taken until its work has really ended, however early the call was given up. So the number of
//! workers bounds the memory in use.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot, watch};

use super::allocator;
use crate::base::error::{Error, Result};
use crate::base::stop::Signal;
use crate::semantics::extract::STACK_BYTES;
use crate::tools::Effort;

const QUICK_WORKERS: usize = 8;
const SEARCH_WORKERS: usize = 3;
/// How many calls may wait in each lane. A script sends quick calls by the hundred without waiting for replies.
const QUICK_QUEUE: usize = 1024;
const SEARCH_QUEUE: usize = 256;
const HEAVY_QUEUE: usize = 64;

#[derive(Clone, Copy)]
pub struct Limits {
    /// How many heavy calls run at once.
    pub heavy_calls: usize,
    /// How long a call may take, its time in the queue included.
    pub timeout: Duration,
    /// Whether slow calls give way to quick ones for the processor. They then give way to other programs too, which
    /// suits only a server that has many clients.
    pub favours_quick_calls: bool,
}

pub struct Lanes {
    quick: Arc<Lane>,
    search: Arc<Lane>,
    heavy: Arc<Lane>,
    timeout: Duration,
    is_ending: watch::Sender<bool>,
}

struct Lane {
    effort: Effort,
    gives_way: bool,
    /// One permit for each call that may run or wait.
    places: Semaphore,
    capacity: usize,
    /// One permit for each call that may run. They are given out in the order of arrival.
    turns: Arc<Semaphore>,
    /// Workers are made when they are first needed, so a server with one client has few threads.
    idle: Mutex<Vec<Arc<Worker>>>,
}

struct Worker {
    threads: ThreadPool,
    stop: Signal,
}

/// One call's use of a worker. The waiting caller and the running work share it, and the last to let go ends it.
struct Turn {
    lane: Arc<Lane>,
    worker: Arc<Worker>,
    _permit: OwnedSemaphorePermit,
}

/// Stops the work when the caller stops waiting, for whatever reason.
struct StopOnDrop(Arc<Turn>);

impl Lanes {
    pub fn new(limits: Limits) -> Self {
        let lane = |effort, workers: usize, queue: usize| {
            Arc::new(Lane {
                effort,
                gives_way: limits.favours_quick_calls && effort != Effort::Quick,
                places: Semaphore::new(workers + queue),
                capacity: workers + queue,
                turns: Arc::new(Semaphore::new(workers)),
                idle: Mutex::default(),
            })
        };
        Self {
            quick: lane(Effort::Quick, QUICK_WORKERS, QUICK_QUEUE),
            search: lane(Effort::Search, SEARCH_WORKERS, SEARCH_QUEUE),
            heavy: lane(Effort::Heavy, limits.heavy_calls, HEAVY_QUEUE),
            timeout: limits.timeout,
            is_ending: watch::Sender::new(false),
        }
    }

    /// Runs `work` when its turn comes. Dropping the future takes it out of the queue, or stops it.
    pub async fn run<T: Send + 'static>(&self, effort: Effort, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let lane = match effort {
            Effort::Quick => &self.quick,
            Effort::Search => &self.search,
            Effort::Heavy => &self.heavy,
        };
        let Ok(_place) = lane.places.try_acquire() else { return Err(lane.full()) };
        let mut is_ending = self.is_ending.subscribe();
        let mut has_started = false;
        let waited_and_ran = async {
            let turn = lane.wait_for_turn().await?;
            has_started = true;
            turn.run(work).await
        };
        let in_time = tokio::select! {
            in_time = tokio::time::timeout(self.timeout, waited_and_ran) => in_time,
            _ = is_ending.wait_for(|is_ending| *is_ending), if effort == Effort::Heavy => return Err(input_closed()),
        };
        in_time.unwrap_or_else(|_| Err(self.too_late(has_started)))
    }

    /// Stops the heavy calls, because the only client has gone.
    pub fn end_heavy_calls(&self) {
        self.is_ending.send_replace(true);
    }

    fn too_late(&self, has_started: bool) -> Error {
        let limit = humantime::format_duration(self.timeout);
        if has_started {
            Error::usage(format!("the call was stopped at its deadline of {limit}"))
                .hint("ask for less at a time; the operator can raise `--call-timeout`")
        } else {
            Error::system(format!("the server is busy: the call reached its deadline of {limit} in the queue"))
                .hint("try again later; cards and code are still answered")
        }
    }
}

fn input_closed() -> Error {
    Error::usage("the call was stopped, because the server's input was closed")
        .hint("keep it open until the reply has come, or use `sdl call`")
}

impl Lane {
    fn full(&self) -> Error {
        Error::system(format!("the server is busy: {} {} calls are running or waiting", self.capacity, self.effort))
            .hint("try again in a few seconds")
    }

    async fn wait_for_turn(self: &Arc<Self>) -> Result<Turn> {
        let permit = self.turns.clone().acquire_owned().await.expect("the semaphore is never closed");
        let idle_worker = self.idle.lock().expect("no holder panics").pop();
        let worker = match idle_worker {
            Some(worker) => worker,
            None => Arc::new(self.new_worker()?),
        };
        Ok(Turn { lane: self.clone(), worker, _permit: permit })
    }

    fn new_worker(&self) -> Result<Worker> {
        let stop = Signal::default();
        let (signal, gives_way) = (stop.clone(), self.gives_way);
        let threads = ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            // Some tools parse a file, so they need the stack that extraction needs.
            .stack_size(STACK_BYTES)
            .start_handler(move |_| {
                signal.obey_on_this_thread();
                if gives_way {
                    lower_priority_of_this_thread();
                }
            })
            // Without a handler a panic would end the process. The caller learns of it from the missing result.
            .panic_handler(drop)
            .build()
            .map_err(|cause| Error::system(format!("cannot start threads for the call: {cause}")).caused_by(cause))?;
        Ok(Worker { threads, stop })
    }
}

impl Turn {
    async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let caller = StopOnDrop(Arc::new(self));
        let turn = caller.0.clone();
        let (sender, result) = oneshot::channel();
        caller.0.worker.threads.spawn(move || {
            let started = Instant::now();
            // It fails only if the caller has gone.
            _ = sender.send(work());
            allocator::after_call(started.elapsed());
            drop(turn);
        });
        result.await.map_err(|_| Error::internal("the tool panicked").hint("the server's standard error says where"))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.worker.stop.lower();
        self.lane.idle.lock().expect("no holder panics").push(self.worker.clone());
    }
}

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.worker.stop.raise();
    }
}

/// Only Linux gives each thread a niceness of its own.
fn lower_priority_of_this_thread() {
    // SAFETY: it changes how this thread is scheduled, and takes no pointer.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::nice(10)
    };
}
