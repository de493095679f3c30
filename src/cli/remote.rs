//! Runs `sdl push` and `sdl pull`.
//!
//! Invariant: a URL is only ever printed as `Remote::shown`, which leaves out its credentials.

use std::path::Path;

use clap::Args;
use indicatif::HumanBytes;

use super::progress::Meter;
use super::{Context, print_outcome};
use crate::base::error::{Error, Result};
use crate::base::text::{count, short_id};
use crate::store::remote::{Moved, Remote};
use crate::store::{Ref, Store};

#[derive(Args)]
struct Target {
    /// A folder, s3://BUCKET/PATH, gs://BUCKET/PATH, az://CONTAINER/PATH, or (to pull) an http(s) URL
    #[arg(env = "SDL_REMOTE", hide_env_values = true)]
    url: String,
    /// A revision, or the id of a commit or index [default: the latest]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// The same as REV
    #[arg(long, value_name = "X", conflicts_with = "revision")]
    index: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Push {
    #[command(flatten)]
    target: Target,
    /// Also send the index of every other commit in the store
    #[arg(long)]
    all: bool,
    /// Also send the shards that the remote has, which mends damage there
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
pub struct Pull {
    #[command(flatten)]
    target: Target,
}

/// Where to move an index to or from, and which index.
struct Transfer<'a> {
    url: String,
    /// Without a name, the latest index is meant.
    name: Option<&'a str>,
}

impl Target {
    fn transfer(&self, context: &Context) -> Transfer<'_> {
        let name = self.revision.as_deref().or(self.index.as_deref());
        // With `SDL_REMOTE` set, `sdl push main` names a revision, though clap has taken `main` for the URL.
        if name.is_none()
            && let Ok(url) = std::env::var("SDL_REMOTE")
            && !url.is_empty()
            && url != self.url
            && !Path::new(&self.url).exists()
            && context.commit(&self.url).is_ok()
        {
            return Transfer { url, name: Some(&self.url) };
        }
        Transfer { url: self.url.clone(), name }
    }
}

pub fn push(context: &Context, Push { target, all, force }: &Push) -> Result<()> {
    let _held = context.store().hold();
    let Transfer { url, name } = target.transfer(context);
    let (store, at) = context.find(name)?;
    let remote = Remote::connect(&url, true)?;
    let others = if *all { other_commits(&store, &at)? } else { Vec::new() };

    // The oldest goes first, and the one that was asked for goes last and becomes the remote's latest.
    let mut total = Moved::default();
    for sent in others.iter().rev().chain([&at]) {
        let as_latest = *sent == at;
        let moved = remote.push(&store, &store.bundle(sent.clone())?, as_latest, *force, &Meter::new())?;
        total.shards += moved.shards;
        total.shards_moved += moved.shards_moved;
        total.bytes_moved += moved.bytes_moved;
    }
    let more = if others.is_empty() { String::new() } else { format!(" and {}", count(others.len(), "other")) };
    report(target, &at, total, format!("Pushed {}{more} to {}", at.label(), remote.shown))
}

/// Lists each ref of the store once, except `at` and those with uncommitted edits.
fn other_commits(store: &Store, at: &Ref) -> Result<Vec<Ref>> {
    let mut others = Vec::new();
    for listed in store.refs() {
        let other = listed.at?;
        if other != *at && !other.dirty && !others.contains(&other) {
            others.push(other);
        }
    }
    Ok(others)
}

pub fn pull(context: &Context, Pull { target }: &Pull) -> Result<()> {
    let Transfer { url, name } = target.transfer(context);
    let remote = Remote::connect(&url, false)?;
    let at = match name {
        Some(name) => find_named(context, &remote, name)?,
        None => find_latest(&remote)?,
    };
    let moved = remote.pull(&context.store(), &remote.bundle(at.clone())?, true, &Meter::new())?;
    report(target, &at, moved, format!("Pulled {} from {}", at.label(), remote.shown))
}

fn find_latest(remote: &Remote) -> Result<Ref> {
    remote.latest()?.ok_or_else(|| {
        Error::usage(format!("no index at {}", remote.shown)).hint("check the URL, or `sdl push` an index to it first")
    })
}

/// Finds the index of a revision. A name that git does not know is taken as the whole id of a commit or an index.
fn find_named(context: &Context, remote: &Remote, name: &str) -> Result<Ref> {
    let commit = context.commit(name);
    if let Some(at) = remote.find(commit.as_deref().unwrap_or(name))? {
        return Ok(at);
    }
    let shown = &remote.shown;
    Err(match commit {
        Ok(commit) => Error::usage(format!("no index for `{name}` (commit {}) at {shown}", short_id(&commit)))
            .hint(format!("`sdl build {name} --remote URL` builds it from the nearest ancestor that has one")),
        Err(unknown) => Error::usage(format!("no index for `{name}` at {shown}, and {}", unknown.message))
            .hint("give the whole id of a commit or index that was pushed, or none for the latest")
            .caused_by(unknown),
    })
}

fn report(target: &Target, at: &Ref, moved: Moved, what: String) -> Result<()> {
    let line = format!(
        "{what}: {} of {}, {}",
        moved.shards_moved,
        count(moved.shards, "shard"),
        HumanBytes(moved.bytes_moved)
    );
    print_outcome(target.json, at, moved, line)
}
