//! `sdl push` and `sdl pull`.

use std::path::Path;

use clap::Args;
use indicatif::HumanBytes;

use super::progress::Meter;
use super::{Context, print_outcome};
use crate::base::error::{Error, Result};
use crate::base::text::{count, short_id};
use crate::store::Ref;
use crate::store::remote::{Moved, Remote};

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

impl Target {
    /// The URL, and what to move. With `SDL_REMOTE`, a lone argument may be a revision.
    fn parts(&self, context: &Context) -> (String, Option<&str>) {
        let name = self.revision.as_deref().or(self.index.as_deref());
        let is_revision = || {
            !Path::new(&self.url).exists()
                && context.project().is_ok_and(|(project, _)| project.commit(&self.url).is_ok())
        };
        match std::env::var("SDL_REMOTE") {
            Ok(url) if name.is_none() && !url.is_empty() && url != self.url && is_revision() => (url, Some(&self.url)),
            _ => (self.url.clone(), name),
        }
    }
}

pub fn push(context: &Context, Push { target, all, force }: &Push) -> Result<()> {
    let _held = context.store().hold();
    let (url, name) = target.parts(context);
    let (store, at) = context.find(name)?;
    let remote = Remote::connect(&url, true)?;
    let mut others = Vec::new();
    for listed in if *all { store.refs() } else { Vec::new() } {
        others.extend(Some(listed.at?).filter(|other| *other != at && !other.dirty && !others.contains(other)));
    }
    let mut total = Moved::default();
    for sent in others.iter().rev().chain([&at]) {
        let moved = remote.push(&store, &store.bundle(sent.clone())?, *sent == at, *force, &Meter::new())?;
        total.shards += moved.shards;
        total.shards_moved += moved.shards_moved;
        total.bytes_moved += moved.bytes_moved;
    }
    let more = if others.is_empty() { String::new() } else { format!(" and {}", count(others.len(), "other")) };
    report(target, &at, total, format!("Pushed {}{more} to {}", at.label(), remote.shown))
}

pub fn pull(context: &Context, Pull { target }: &Pull) -> Result<()> {
    let (url, name) = target.parts(context);
    let remote = Remote::connect(&url, false)?;
    let at = find(context, &remote, name)?;
    let moved = remote.pull(&context.store(), &remote.bundle(at.clone())?, true, &Meter::new())?;
    report(target, &at, moved, format!("Pulled {} from {}", at.label(), remote.shown))
}

fn find(context: &Context, remote: &Remote, name: Option<&str>) -> Result<Ref> {
    let shown = &remote.shown;
    let Some(name) = name else {
        let hint = "check the URL, or `sdl push` an index to it first";
        return remote.latest()?.ok_or_else(|| Error::new(format!("no index at {shown}")).hint(hint));
    };
    let commit = context.project().and_then(|(project, _)| project.commit(name));
    remote.find(commit.as_deref().unwrap_or(name))?.ok_or_else(|| match commit {
        Ok(commit) => Error::new(format!("no index for `{name}` (commit {}) at {shown}", short_id(&commit)))
            .hint(format!("`sdl build {name} --remote URL` builds it from the nearest ancestor that has one")),
        Err(unknown) => Error::new(format!("no index for `{name}` at {shown}, and {}", unknown.message))
            .hint("give the whole id of a commit or index that was pushed, or none for the latest"),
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
