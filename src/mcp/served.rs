//! Finds the index that answers a call, and what the client must know about that index.
//!
//! Invariant: each reply comes from one index. A server that follows the latest build takes up a new one only before
//! it runs a tool, never while the tool runs.

use std::sync::{Arc, Mutex};

use super::checkout::Checkout;
use crate::base::error::Result;
use crate::store::index::Index;
use crate::tools::Reply;

/// What a server answers from. All of its clients share it.
pub struct Served {
    /// A call clones the `Arc`, and so holds no lock while its tool runs.
    index: Mutex<Arc<Index>>,
    /// Whether each call is answered from the store's latest build.
    follows_latest: bool,
    /// It is absent if one index was asked for by name, or if no checkout holds the store.
    checkout: Option<Checkout>,
}

/// What came of calling a tool.
pub struct Outcome {
    pub reply: Result<Reply>,
    /// Says that the checkout has moved on from the index.
    pub warning: Option<String>,
}

impl Served {
    pub fn new(index: Index, follows_latest: bool) -> Self {
        let checkout = if follows_latest { Checkout::of(&index) } else { None };
        Self { index: Mutex::new(Arc::new(index)), follows_latest, checkout }
    }

    pub fn current_index(&self) -> Result<Arc<Index>> {
        let mut index = self.index.lock().expect("no holder panics");
        if !self.follows_latest {
            return Ok(index.clone());
        }
        while let Some(latest) = index.store.latest()?
            && latest != index.at
        {
            match Index::open(&index.store, latest.clone()) {
                Ok(opened) => *index = Arc::new(opened),
                Err(error) => {
                    // If yet another build has ended meanwhile, that one is tried instead.
                    let is_still_latest = index.store.latest()? == Some(latest);
                    if is_still_latest {
                        return Err(error);
                    }
                }
            }
        }
        Ok(index.clone())
    }

    /// Runs `tool` on the current index, and blocks until it ends.
    pub fn answer(&self, tool: impl Fn(&Index) -> Result<Reply>) -> Outcome {
        let mut index = match self.current_index() {
            Ok(index) => index,
            Err(no_index) => return Outcome { reply: Err(no_index), warning: None },
        };
        let mut reply = tool(&index);
        // A build and then `gc` can take an index away in the middle of a call. The newer index then gets the call.
        while reply.is_err()
            && let Ok(current) = self.current_index()
            && current.at != index.at
        {
            index = current;
            reply = tool(&index);
        }
        let files = reply.as_ref().map(Reply::files).unwrap_or_default();
        let warning = self.checkout.as_ref().and_then(|checkout| checkout.warning(&index, files));
        Outcome { reply, warning }
    }
}
