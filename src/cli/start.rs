//! Finds the index that a build starts from under `--remote`: that of the nearest ancestor, here or at the remote.
//!
//! Invariant: the index is only a cache, so a remote that fails costs time and never fails the build.

use clap::Args;

use super::note;
use crate::base::error::Result;
use crate::source::Project;
use crate::store::{Ref, Store};

#[derive(Args)]
pub struct Start {
    /// Start from the nearest ancestor that is indexed here or at URL (see `sdl pull`)
    #[arg(long, value_name = "URL", env = "SDL_REMOTE", hide_env_values = true)]
    remote: Option<String>,
}

impl Start {
    /// Gives the index of the nearest ancestor of `commit`, or of `HEAD`. It is in the store when this returns.
    pub fn nearest(&self, project: &Project, store: &Store, commit: Option<&str>) -> Option<Ref> {
        let url = self.remote.as_deref().filter(|url| !url.is_empty())?;
        match fetch_nearest(url, project, store, commit) {
            Ok(nearest) => nearest,
            Err(error) => {
                note(&format!("warning: building without the remote: {}", error.message));
                None
            }
        }
    }
}

#[cfg(feature = "remote")]
fn fetch_nearest(url: &str, project: &Project, store: &Store, commit: Option<&str>) -> Result<Option<Ref>> {
    use super::progress::Meter;
    use crate::store::manifest::GENERATOR;
    use crate::store::remote::Remote;

    const MAX_ANCESTORS: usize = 200;

    let Some(repository) = &project.repository else { return Ok(None) };
    let ancestors = repository.ancestors(commit.unwrap_or("HEAD"), MAX_ANCESTORS);

    // The remote is asked only about the ancestors that are nearer than any in the store.
    let mut local = None;
    let mut nearer = &ancestors[..];
    for (distance, ancestor) in ancestors.iter().enumerate() {
        if let Ok(Some(at)) = store.commit_ref(ancestor)
            && store.manifest(&at.index).is_ok_and(|manifest| manifest.generator == GENERATOR)
        {
            local = Some(at);
            nearer = &ancestors[..distance];
            break;
        }
    }
    if nearer.is_empty() {
        return Ok(local);
    }

    let remote = Remote::connect(url, false)?;
    if let Some(at) = remote.first_indexed(nearer)? {
        let bundle = remote.bundle(at)?;
        if bundle.manifests().all(|manifest| manifest.generator == GENERATOR) {
            note(&format!("starting from {} at {}", bundle.at.label(), remote.shown));
            remote.pull(store, &bundle, false, &Meter::new())?;
            return Ok(Some(bundle.at));
        }
    }
    if local.is_none() {
        note(&format!("no recent ancestor has an index from this version of sdl at {}", remote.shown));
    }
    Ok(local)
}

#[cfg(not(feature = "remote"))]
fn fetch_nearest(_: &str, _: &Project, _: &Store, _: Option<&str>) -> Result<Option<Ref>> {
    Err(crate::base::error::Error::usage("this sdl was built without the `remote` feature"))
}
