//! `--remote`: a build starts from the index of the nearest ancestor, wherever that is.

use clap::Args;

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
    /// An index that is in the store when this returns. A remote that fails costs only time.
    pub fn nearest(&self, project: &Project, store: &Store, commit: Option<&str>) -> Option<Ref> {
        let url = self.remote.as_deref().filter(|url| !url.is_empty())?;
        let warn = |error: crate::base::error::Error| {
            super::note(&format!("warning: building without the remote: {}", error.message))
        };
        fetch_nearest(url, project, store, commit).map_err(warn).ok()?
    }
}

#[cfg(feature = "remote")]
fn fetch_nearest(url: &str, project: &Project, store: &Store, commit: Option<&str>) -> Result<Option<Ref>> {
    use crate::store::manifest::GENERATOR;
    use crate::store::remote::Remote;

    const ANCESTORS: usize = 200;

    let Some(repository) = &project.repository else { return Ok(None) };
    let ancestors = repository.ancestors(commit.unwrap_or("HEAD"), ANCESTORS);
    let is_usable = |at: &Ref| store.manifest(&at.index).is_ok_and(|manifest| manifest.generator == GENERATOR);
    let here =
        |(distance, commit): (usize, &String)| Some((distance, store.commit_ref(commit).ok()?.filter(is_usable)?));
    let (distance, local) = ancestors.iter().enumerate().find_map(here).unzip();
    let nearer = &ancestors[..distance.unwrap_or(ancestors.len())];
    if nearer.is_empty() {
        return Ok(local);
    }
    let remote = Remote::connect(url, false)?;
    let bundle = remote.first_indexed(nearer)?.map(|at| remote.bundle(at)).transpose()?;
    let Some(bundle) = bundle.filter(|bundle| bundle.manifests().all(|manifest| manifest.generator == GENERATOR))
    else {
        if local.is_none() {
            super::note(&format!("no recent ancestor has an index from this version of sdl at {}", remote.shown));
        }
        return Ok(local);
    };
    super::note(&format!("starting from {} at {}", bundle.at.label(), remote.shown));
    remote.pull(store, &bundle, false, &super::progress::Meter::new())?;
    Ok(Some(bundle.at))
}

#[cfg(not(feature = "remote"))]
fn fetch_nearest(_: &str, _: &Project, _: &Store, _: Option<&str>) -> Result<Option<Ref>> {
    Err(crate::base::error::Error::new("this sdl was built without the `remote` feature"))
}
