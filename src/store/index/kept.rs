//! Keeps what was worked out from a whole index, for as long as that index is open.
//!
//! Invariant: only a whole result is kept, never one of work that failed or was stopped. Calls that want the same
//! result at the same time wait for the first of them to work it out.

use std::any::{Any, TypeId};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use crate::base::error::Result;
use crate::base::stop::{self, Signal};

/// Keys can come from clients, so of each type only this many results stay: those that were used last.
const MAX_OF_ONE_TYPE: usize = 32;
/// How often a call that waits for another looks whether it was stopped itself.
const LOOK_EVERY: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Kept {
    state: Mutex<State>,
    work_ended: Condvar,
}

#[derive(Default)]
struct State {
    /// The one that was used last is at the end.
    results: Vec<(Name, Arc<dyn Any + Send + Sync>)>,
    /// What is being worked out, and by which call of a server.
    under_way: Vec<(Name, Option<Signal>)>,
}

#[derive(Clone, PartialEq)]
struct Name {
    of_type: TypeId,
    key: String,
}

/// An entry of [`State::under_way`]. It is taken out however the work ends, even by a panic.
struct Claim<'k> {
    kept: &'k Kept,
    entry: (Name, Option<Signal>),
}

impl Kept {
    pub fn get<T: Any + Send + Sync>(&self, key: &str, work_out: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let name = Name { of_type: TypeId::of::<T>(), key: key.to_owned() };
        let this_call = Signal::of_this_thread();
        let mut state = self.lock();
        loop {
            if let Some(result) = state.use_result(&name) {
                return Ok(result.downcast().expect("the name holds the type"));
            }
            // A thread must not wait for its own call, whose parallel loop may need that very thread to go on.
            let is_awaited = |(wanted, call): &(Name, Option<Signal>)| *wanted == name && *call != this_call;
            if this_call.is_none() || !state.under_way.iter().any(is_awaited) {
                break;
            }
            stop::check()?;
            (state, _) = self.work_ended.wait_timeout(state, LOOK_EVERY).expect("no holder panics");
        }
        let entry = (name.clone(), this_call);
        state.under_way.push(entry.clone());
        drop(state);
        let _claim = Claim { kept: self, entry };

        let result = Arc::new(work_out()?);
        // Work that passes over a failed read may have left something out when it was stopped.
        stop::check()?;
        self.lock().add_result(name, result.clone());
        Ok(result)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}

impl State {
    fn use_result(&mut self, name: &Name) -> Option<Arc<dyn Any + Send + Sync>> {
        let position = self.results.iter().position(|(other, _)| other == name)?;
        let result = self.results[position].1.clone();
        self.results[position..].rotate_left(1);
        Some(result)
    }

    fn add_result(&mut self, name: Name, result: Arc<dyn Any + Send + Sync>) {
        self.results.retain(|(other, _)| *other != name);
        let of_same_type: Vec<usize> =
            (0..self.results.len()).filter(|&position| self.results[position].0.of_type == name.of_type).collect();
        if of_same_type.len() >= MAX_OF_ONE_TYPE {
            self.results.remove(of_same_type[0]);
        }
        self.results.push((name, result));
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut state = self.kept.lock();
        if let Some(position) = state.under_way.iter().position(|entry| *entry == self.entry) {
            state.under_way.swap_remove(position);
        }
        self.kept.work_ended.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;

    use super::*;
    use crate::base::error::Error;

    #[test]
    fn calls_at_the_same_time_work_a_result_out_once() {
        let kept = Kept::default();
        let runs = AtomicUsize::new(0);
        let work_out = || {
            thread::sleep(Duration::from_millis(50));
            Ok(runs.fetch_add(1, Ordering::Relaxed))
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    Signal::default().obey_on_this_thread();
                    assert_eq!(*kept.get("", work_out).unwrap(), 0);
                });
            }
        });
        assert_eq!(runs.into_inner(), 1);
    }

    #[test]
    fn work_that_failed_or_was_stopped_is_not_kept() {
        let kept = Kept::default();
        assert!(kept.get::<&str>("", || Err(Error::usage("no"))).is_err());
        thread::scope(|scope| {
            scope.spawn(|| {
                let signal = Signal::default();
                signal.obey_on_this_thread();
                signal.raise();
                assert!(kept.get("", || Ok("a part")).is_err());
            });
        });
        assert_eq!(*kept.get("", || Ok("the whole")).unwrap(), "the whole");
    }

    #[test]
    fn the_result_that_was_used_longest_ago_goes_first() {
        let kept = Kept::default();
        kept.get("0", || Ok("of another type")).unwrap();
        for number in 0..=MAX_OF_ONE_TYPE {
            kept.get(&number.to_string(), || Ok(number)).unwrap();
            kept.get("0", || Ok(usize::MAX)).unwrap();
        }
        assert_eq!(*kept.get("0", || Ok(usize::MAX)).unwrap(), 0);
        assert_eq!(*kept.get("1", || Ok(usize::MAX)).unwrap(), usize::MAX);
        assert_eq!(*kept.get("0", || Ok("")).unwrap(), "of another type");
    }
}
