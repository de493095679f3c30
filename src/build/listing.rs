//! The first phase of a build finds out which files there are, and reads the settings and the earlier index.
//!
//! Invariant: it writes nothing, so a bad configuration or SCIP file is refused before the store is touched.

use super::Request;
use super::cache::Cache;
use super::layers::PendingHistory;
use crate::base::config;
use crate::base::error::{Error, Result};
use crate::features::requirements::read::Conventions;
use crate::features::scip;
use crate::semantics::lang;
use crate::source::{Project, Snapshot};
use crate::store::Store;

pub struct Listing {
    pub snapshot: Snapshot,
    pub conventions: Conventions,
    pub cache: Cache,
    /// A plain folder, or a repository without commits, has no history.
    pub history: Option<PendingHistory>,
    pub scip_documents: Vec<scip::Document>,
}

pub fn list(project: &Project, store: &Store, request: &Request) -> Result<Listing> {
    let _phase = tracing::info_span!("list").entered();
    let (cache, snapshot) = rayon::join(
        || Cache::open(store, request.cache.clone()),
        || Snapshot::list(project, request.commit, &store.root),
    );
    let mut snapshot = snapshot?;
    lang::check_configured(&snapshot.config)?;
    let conventions = Conventions::new(snapshot.config.trace.clone()).map_err(|cause| config::invalid(&cause))?;
    let history = PendingHistory::start(project, &snapshot, store, request.cache.clone());

    snapshot.measure(&|blob| cache.size(blob))?;
    if snapshot.entries.is_empty() && snapshot.commit.is_none() && snapshot.ignored == 0 {
        return Err(nothing_to_index(project));
    }
    let mut scip_documents = Vec::new();
    for file in request.scip {
        scip_documents.extend(scip::load(file, |path| snapshot.find(path).is_some())?);
    }
    Ok(Listing { snapshot, conventions, cache, history, scip_documents })
}

fn nothing_to_index(project: &Project) -> Error {
    let what = if project.repository.is_some() { "an empty repository, with no commits or files" } else { "empty" };
    Error::usage(format!("nothing to index: {} is {what}", project.root.display()))
        .hint("add source files and run `sdl build` again, or name another folder with `sdl -C DIR build`")
}
