//! What a server keeps between calls: the rungs of the ladder that its client has climbed, and its usage.
//!
//! Invariant: the rungs belong to one client, whereas the usage is shared by all the clients of a server.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use super::Listing;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::text;
use crate::query::code::policy::{Policy, Rung};
use crate::store::index::Index;
use crate::store::tables::FileRow;

pub struct Session {
    pub policy: Policy,
    pub listing: Listing,
    /// The highest rung served for each symbol.
    rungs: Mutex<FxHashMap<SymbolId, Rung>>,
    usage: Arc<Mutex<Usage>>,
}

/// What the replies have cost, and what reading the files would have cost instead.
#[derive(Default)]
pub struct Usage {
    pub by_action: BTreeMap<&'static str, Cost>,
    /// The size of each file that a reply stood in for. It counts once, however often it is asked about.
    pub file_bytes: FxHashMap<FilePath, u64>,
}

#[derive(Default)]
pub struct Cost {
    pub calls: usize,
    /// An estimate for the text of the replies.
    pub tokens: usize,
}

impl Session {
    pub fn new(policy: Policy, listing: Listing) -> Self {
        Self { policy, listing, rungs: Mutex::default(), usage: Arc::default() }
    }

    /// A session of the same server, for a client that must not gain from the rungs that others climbed.
    pub fn for_another_client(&self) -> Self {
        Self { usage: self.usage.clone(), ..Self::new(self.policy.clone(), self.listing) }
    }

    /// A copy in which to run a step whose reply may not be sent. What it climbs counts only once it is accepted.
    pub(super) fn trial(&self) -> Self {
        let rungs = self.rungs().clone();
        Self { rungs: Mutex::new(rungs), ..Self::new(self.policy.clone(), self.listing) }
    }

    /// Takes over the rungs and files of a [`Self::trial`] whose reply is sent.
    pub(super) fn accept(&self, trial: Self) {
        self.usage().file_bytes.extend(trial.usage().file_bytes.drain());
        let mut rungs = self.rungs();
        for (symbol, rung) in trial.rungs().drain() {
            let highest = rungs.entry(symbol).or_insert(rung);
            *highest = rung.max(*highest);
        }
    }

    /// The highest rung that the client has been served for `symbol`.
    pub(super) fn reached(&self, symbol: &SymbolId) -> Rung {
        self.rungs().get(symbol).copied().unwrap_or(Rung::Search)
    }

    /// Notes that `rung` was served for `symbol`, and so stood in for reading its file.
    pub(super) fn climb(&self, index: &Index, symbol: &SymbolId, rung: Rung) -> Result<()> {
        if rung > self.reached(symbol) {
            self.rungs().insert(symbol.clone(), rung);
        }
        let path = symbol.path();
        if !self.usage().file_bytes.contains_key(path) {
            let size = index.row::<FileRow>(path)?.map_or(0, |file| file.size);
            self.usage().file_bytes.insert(path.into(), size);
        }
        Ok(())
    }

    pub(super) fn count_reply(&self, action: &'static str, reply: &str) {
        let mut usage = self.usage();
        let cost = usage.by_action.entry(action).or_default();
        cost.calls += 1;
        cost.tokens += text::tokens(reply);
    }

    pub(super) fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().expect("no holder panics")
    }

    fn rungs(&self) -> MutexGuard<'_, FxHashMap<SymbolId, Rung>> {
        self.rungs.lock().expect("no holder panics")
    }
}
