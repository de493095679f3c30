//! Builds a work tree again and again for a live server, and keeps the store from growing meanwhile.
//!
//! Invariant: each index but a draft is the one that `sdl build` would give. An index is claimed in the store before
//! anything can prune it. It stays claimed for as long as a call reads it.

use std::sync::{Arc, Weak};

use super::shards::Inputs;
use super::{OnDraft, Publish, Report, Request, keeps_sources, listing, ranges, run_phases};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::source::{Project, Snapshot};
use crate::store::index::Index;
use crate::store::manifest::VECTORS_LAYER;
use crate::store::{Building, Lease, Ref, Store, prune};

/// The newest indexes stay claimed even if no call reads them, since a slice's handle names its index.
const INDEXES_KEPT: usize = 3;

pub struct LiveBuilder {
    store: Store,
    /// It is taken by the first build that has anything to index, so that a failed start leaves nothing behind.
    lease: Option<Lease>,
    current: Option<Current>,
    claims: Claims,
    /// The builds since the store was last tidied, with those that failed.
    untidied_builds: usize,
    /// Freeing a build's many small values takes a while, so it waits until the call has its answer.
    last_report: Option<Report>,
}

/// The newest index of the work tree, with what it was made from.
struct Current {
    index: Arc<Index>,
    tree_digest: String,
    /// A new one may bring layers, which the index should take over.
    users_latest: Option<Ref>,
    is_offered_as_latest: bool,
}

/// The newest is last.
#[derive(Default)]
struct Claims(Vec<Claim>);

struct Claim {
    at: Ref,
    index: Weak<Index>,
}

impl LiveBuilder {
    pub fn new(store: Store) -> Self {
        Self { store, lease: None, current: None, claims: Claims::default(), untidied_builds: 0, last_report: None }
    }

    /// Gives the index of the work tree as it is now. It builds only if the files are not those of the last build.
    /// If it has to link every file, `on_draft` first gets an index in which only the edited ones are linked again.
    pub fn update(
        &mut self,
        project: &Project,
        on_draft: &dyn Fn(Arc<Index>),
        progress: &dyn Progress,
    ) -> Result<Arc<Index>> {
        let users_latest = self.store.users_latest();
        let request = self.request(None, self.cache_for_work_tree(project));
        let listing = listing::list(project, &self.store, &request)?;
        let tree_digest = digest(&listing.snapshot);
        if let Some(current) = &self.current
            && current.tree_digest == tree_digest
            && current.users_latest == users_latest
        {
            return Ok(Arc::clone(&current.index));
        }
        let index = self.build(listing, project, request, on_draft, progress)?;
        self.current =
            Some(Current { index: Arc::clone(&index), tree_digest, users_latest, is_offered_as_latest: false });
        self.offer_as_latest()?;
        Ok(index)
    }

    /// Indexes a commit that a call compares the work tree with.
    pub fn build_commit(&mut self, project: &Project, commit: &str, progress: &dyn Progress) -> Result<()> {
        let request = self.request(Some(commit), self.current.as_ref().map(|current| current.index.at.clone()));
        let listing = listing::list(project, &self.store, &request)?;
        self.build(listing, project, request, &drop, progress).map(drop)
    }

    /// Makes the next update build even if no file has changed, which mends a damaged or deleted store.
    pub fn distrust_store(&mut self) {
        if let Some(current) = &mut self.current {
            current.tree_digest.clear();
        }
    }

    pub fn untidied_builds(&self) -> usize {
        self.untidied_builds
    }

    /// Does what can wait after a build. What the store is too busy for is left for the next time.
    pub fn tidy(&mut self) -> Result<()> {
        self.last_report = None;
        // After an error nothing is tried again until there has been another build.
        let builds = std::mem::take(&mut self.untidied_builds);
        if !(self.offer_as_latest()? && prune(&self.store)?) {
            self.untidied_builds = builds;
        }
        Ok(())
    }

    /// Gives up all claims, and prunes.
    pub fn close(&mut self) -> Result<()> {
        self.offer_as_latest()?;
        self.lease.take().map_or(Ok(()), Lease::release)
    }

    /// Gives `false` if that is still to be done.
    fn offer_as_latest(&mut self) -> Result<bool> {
        let (Some(lease), Some(current)) = (&self.lease, &mut self.current) else { return Ok(true) };
        if !current.is_offered_as_latest {
            current.is_offered_as_latest = lease.offer_as_latest(&current.index.at)?;
        }
        Ok(current.is_offered_as_latest)
    }

    /// The last index, unless `HEAD` has moved to a commit that has one.
    fn cache_for_work_tree(&self, project: &Project) -> Option<Ref> {
        let last = match &self.current {
            Some(current) => Some(current.index.at.clone()),
            None => self.store.latest().ok().flatten(),
        };
        let head = project.repository.as_ref().and_then(|repository| repository.find_commit("HEAD").ok().flatten());
        if let Some(head) = head
            && last.as_ref().is_none_or(|last| last.commit.as_ref() != Some(&head))
            && let Ok(Some(of_head)) = self.store.commit_ref(&head)
        {
            return Some(of_head);
        }
        last
    }

    fn request<'a>(&self, commit: Option<&'a str>, mut cache: Option<Ref>) -> Request<'a> {
        // A build takes the vectors of its cache first, but `sdl embed` puts newer ones on the user's latest build.
        if let Some(cache) = &mut cache
            && self.store.users_latest().is_some_and(|latest| latest.layers.contains_key(VECTORS_LAYER))
        {
            cache.layers.remove(VECTORS_LAYER);
        }
        let with_sources = keeps_sources(&self.store, cache.as_ref());
        Request { commit, cache, with_sources, scip: &[], publish: Publish::Nothing }
    }

    fn build(
        &mut self,
        listing: listing::Listing,
        project: &Project,
        request: Request,
        on_draft: &dyn Fn(Arc<Index>),
        progress: &dyn Progress,
    ) -> Result<Arc<Index>> {
        let lease = match self.lease.take() {
            Some(lease) if !lease.is_lost() => self.lease.insert(lease),
            _ => self.lease.insert(Lease::take(&self.store)?),
        };
        let building = lease.start_build()?;
        self.untidied_builds += 1;
        let (store, claims) = (&self.store, &mut self.claims);
        let mut take_draft = |at: Ref| claims.open(store, &building, at).map(on_draft);
        // Nobody reads the draft of a commit.
        let take_draft: Option<OnDraft> = if request.commit.is_none() { Some(&mut take_draft) } else { None };
        let report = run_phases(listing, project, store, request, &ranges::SCALES, take_draft, progress)?;
        let index = claims.open(store, &building, with_other_layers(store, report.at.clone()))?;
        building.finish(&index.at)?;
        self.last_report = Some(report);
        Ok(index)
    }
}

impl Claims {
    /// Claims a new index, and gives up the older ones that no call reads.
    fn open(&mut self, store: &Store, building: &Building, at: Ref) -> Result<Arc<Index>> {
        let index = Arc::new(Index::open(store, at.clone())?);
        self.0.push(Claim { at, index: Arc::downgrade(&index) });
        let newest = self.0.split_off(self.0.len().saturating_sub(INDEXES_KEPT));
        self.0.retain(|claim| claim.index.strong_count() > 0);
        self.0.extend(newest);
        let served: Vec<&Ref> = self.0.iter().map(|claim| &claim.at).collect();
        building.claim(&index.at, &served)?;
        Ok(index)
    }
}

/// Adds the layers that the user has laid over this very index and that a build does not carry on, such as SCIP's.
fn with_other_layers(store: &Store, mut at: Ref) -> Ref {
    for other in store.forerunners(&at, None) {
        if other.index == at.index && other.commit == at.commit && store.bundle(other.clone()).is_ok() {
            for (name, layer) in other.layers {
                at.layers.entry(name).or_insert(layer);
            }
        }
    }
    at
}

/// The digest of all that an index and its ref take from a listing.
fn digest(snapshot: &Snapshot) -> String {
    let mut inputs = Inputs::default();
    inputs.text(snapshot.commit.as_deref().unwrap_or(""));
    inputs.number(snapshot.dirty.into());
    inputs.text(snapshot.config.digest.as_deref().unwrap_or(""));
    for entry in &snapshot.entries {
        inputs.text(&entry.path);
        inputs.text(&entry.blob);
    }
    inputs.finish()
}
