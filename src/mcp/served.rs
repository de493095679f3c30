//! Finds the index that answers a call, and what the client must know about that index.
//!
//! Invariant: each reply comes from one index. A server takes up a new one only before it runs a tool, never while the
//! tool runs. To have no index is an error of each call, and never one of the server.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

use rmcp::RoleServer;
use rmcp::service::RequestContext;

use super::checkout::Checkout;
use super::live::Live;
use crate::base::error::{Error, Result};
use crate::store::Store;
use crate::store::index::Index;
use crate::tools::Reply;

/// A delta may lack both of its sides, and then find the store damaged.
const MAX_BUILDS_FOR_A_CALL: usize = 3;

/// What a server answers from. All of its clients share it.
pub struct Served(Source);

enum Source {
    /// An index that was asked for by name, and so is not meant to be that of the work tree.
    Named(Arc<Index>),
    Latest(Arc<LatestBuild>, Arc<Checkout>),
    /// The latest build answers until the server has built an index itself.
    Live(Arc<Live>, LatestBuild),
}

/// What came of calling a tool.
pub struct Outcome {
    pub reply: Result<Reply>,
    /// Says that the work tree differs from the index.
    pub warning: Option<String>,
}

impl Served {
    pub fn named(index: Index) -> Self {
        Self(Source::Named(Arc::new(index)))
    }

    /// Follows the store's latest build, and compares it with the checkout around `folder`.
    pub fn latest(store: Store, folder: PathBuf) -> Self {
        Self(Source::Latest(Arc::new(LatestBuild::of(store)), Arc::new(Checkout::new(folder))))
    }

    pub fn live(live: Arc<Live>, store: Store) -> Self {
        Self(Source::Live(live, LatestBuild::of(store)))
    }

    /// Starts the work in the background, once it is certain that the server will run.
    pub fn start(&self) {
        match &self.0 {
            Source::Named(_) => {}
            Source::Latest(latest, checkout) => {
                let (latest, checkout) = (Arc::clone(latest), Arc::clone(checkout));
                // The first comparison has to walk the tree, and is usually over before the first call.
                thread::spawn(move || latest.index().map(|index| checkout.warning(&index)));
            }
            Source::Live(live, _) => live.start(),
        }
    }

    /// Lets a live server take in the edits that were saved before this call. It blocks no thread.
    pub async fn catch_up(&self, context: &RequestContext<RoleServer>) {
        if let Source::Live(live, _) = &self.0 {
            context.ct.run_until_cancelled(live.catch_up(context)).await;
        }
    }

    /// Some tools are listed only if the index has something for them, so a first build gets a moment to end.
    pub async fn index_for_listing(&self) -> Result<Arc<Index>> {
        if let Source::Live(live, _) = &self.0
            && self.current_index().is_err()
        {
            live.wait_briefly_for_first_build().await;
        }
        self.current_index()
    }

    fn current_index(&self) -> Result<Arc<Index>> {
        match &self.0 {
            Source::Named(index) => Ok(Arc::clone(index)),
            Source::Latest(latest, _) => latest.index(),
            Source::Live(live, latest) => live.index().or_else(|not_built| latest.index().map_err(|_| not_built)),
        }
    }

    /// Runs `tool` on the current index, and blocks until it ends.
    pub fn answer(&self, tool: impl Fn(&Index) -> Result<Reply>) -> Outcome {
        let mut index = match self.current_index() {
            Ok(index) => index,
            Err(no_index) => return Outcome { reply: Err(no_index), warning: None },
        };
        let mut reply = tool(&index);
        let mut builds = 0;
        while let Err(error) = &reply {
            let is_supplied = builds < MAX_BUILDS_FOR_A_CALL && self.supply(error);
            builds += usize::from(is_supplied);
            // A build and then `gc` can take an index away in the middle of a call. The newer index then gets the call.
            match self.current_index() {
                Ok(current) if is_supplied || current.at != index.at => index = current,
                _ => break,
            }
            reply = tool(&index);
        }
        let warning = match &self.0 {
            Source::Named(_) => None,
            Source::Latest(_, checkout) => checkout.warning(&index),
            Source::Live(live, _) => live.warning(&index),
        };
        Outcome { reply, warning }
    }

    fn supply(&self, error: &Error) -> bool {
        matches!(&self.0, Source::Live(live, _) if live.supply(error))
    }
}

/// The latest build of a store, which need not have one yet.
struct LatestBuild {
    store: Store,
    /// A call clones the `Arc`, and so holds no lock while its tool runs.
    open: Mutex<Option<Arc<Index>>>,
}

impl LatestBuild {
    fn of(store: Store) -> Self {
        Self { store, open: Mutex::default() }
    }

    fn index(&self) -> Result<Arc<Index>> {
        let mut open = self.open.lock().expect("no holder panics");
        while let Some(latest) = self.store.latest()?
            && open.as_ref().is_none_or(|index| index.at != latest)
        {
            match Index::open(&self.store, latest.clone()) {
                Ok(index) => *open = Some(Arc::new(index)),
                Err(error) => {
                    // If yet another build has ended meanwhile, that one is tried instead.
                    let is_still_latest = self.store.latest()? == Some(latest);
                    if is_still_latest {
                        return Err(error);
                    }
                }
            }
        }
        open.clone().ok_or_else(|| {
            Error::usage(format!("no index in {}", self.store.root.display())).hint(
                "run `sdl build` in the project, and call again; `sdl serve --live` builds and updates the index itself",
            )
        })
    }
}
