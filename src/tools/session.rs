//! What a server remembers between calls: the rungs that its client has climbed, and its usage.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use super::Listing;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::text;
use crate::query::code::policy::{Policy, Rung};
use crate::store::index::Index;
use crate::store::tables::FileRow;

pub struct Session {
    pub policy: Policy,
    pub listing: Listing,
    /// The highest rung served for each symbol.
    reached: Mutex<FxHashMap<String, Rung>>,
    usage: Arc<Mutex<Usage>>,
}

#[derive(Default)]
pub struct Usage {
    /// Calls and estimated tokens, by action.
    pub replies: BTreeMap<&'static str, (usize, usize)>,
    /// The size of each file that a reply stood in for. It counts once, however often it is asked about.
    pub file_bytes: FxHashMap<String, u64>,
}

impl Session {
    pub fn new(policy: Policy, listing: Listing) -> Self {
        Self { policy, listing, reached: Mutex::default(), usage: Arc::default() }
    }

    /// For a client that must not gain from the rungs that others climbed.
    pub fn for_another_client(&self) -> Self {
        Self { usage: self.usage.clone(), ..Self::new(self.policy.clone(), self.listing) }
    }

    /// For a step whose reply may not be sent. What it climbs counts only once it is accepted.
    pub(super) fn trial(&self) -> Self {
        let reached = self.reached.lock().expect("no holder panics").clone();
        Self { reached: reached.into(), ..Self::new(self.policy.clone(), self.listing) }
    }

    pub(super) fn accept(&self, trial: Self) {
        self.usage().file_bytes.extend(trial.usage().file_bytes.drain());
        let mut reached = self.reached.lock().expect("no holder panics");
        for (symbol, rung) in trial.reached.into_inner().expect("no holder panics") {
            reached.entry(symbol).and_modify(|known| *known = rung.max(*known)).or_insert(rung);
        }
    }

    pub(super) fn reached(&self, symbol: &str) -> Rung {
        self.reached.lock().expect("no holder panics").get(symbol).copied().unwrap_or(Rung::Search)
    }

    pub(super) fn climb(&self, index: &Index, symbol: &SymbolId, rung: Rung) -> Result<()> {
        if rung > self.reached(symbol) {
            self.reached.lock().expect("no holder panics").insert(symbol.to_string(), rung);
        }
        let path = symbol.path();
        if !self.usage().file_bytes.contains_key(path) {
            let size = index.row::<FileRow>(path)?.map_or(0, |file| file.size);
            self.usage().file_bytes.insert(path.to_owned(), size);
        }
        Ok(())
    }

    pub(super) fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().expect("no holder panics")
    }

    pub(super) fn count_reply(&self, action: &'static str, reply: &str) {
        let mut usage = self.usage();
        let (calls, tokens) = usage.replies.entry(action).or_default();
        (*calls, *tokens) = (*calls + 1, *tokens + text::tokens(reply));
    }
}
