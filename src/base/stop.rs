//! Lets a server stop a call that nobody waits for any more.
//!
//! Invariant: a signal belongs to the threads that run one call at a time, so work needs no argument to find it, even
//! inside a parallel loop. Other threads have no signal, and their work is never stopped.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::error::{Error, Result};

thread_local! {
    static OF_THIS_THREAD: RefCell<Option<Signal>> = const { RefCell::new(None) };
}

/// Its clones are the same signal.
#[derive(Clone, Default)]
pub struct Signal(Arc<AtomicBool>);

impl Signal {
    pub fn of_this_thread() -> Option<Self> {
        OF_THIS_THREAD.with_borrow(Clone::clone)
    }

    /// From now on, [`check`] fails on this thread whenever the signal is raised.
    pub fn obey_on_this_thread(&self) {
        OF_THIS_THREAD.set(Some(self.clone()));
    }

    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn lower(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl PartialEq for Signal {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Fails if the call that this thread works for is to stop. Every read of a shard asks, and so must a long loop that
/// reads none.
pub fn check() -> Result<()> {
    if OF_THIS_THREAD.with_borrow(|signal| signal.as_ref().is_some_and(Signal::is_raised)) {
        return Err(Error::usage("the call was stopped"));
    }
    Ok(())
}
