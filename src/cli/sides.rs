//! Opens the two indexes that `sdl delta` and `sdl view` compare, and builds those that are missing.
//!
//! Invariant: a comparison leaves the latest build as it was, because `serve` and `call` answer from it. Only in a
//! store that has no latest build does the head become it.

use super::progress::Meter;
use super::start::Start;
use super::{Context, note};
use crate::base::error::{Error, Result};
use crate::base::text::short_id;
use crate::build::{Publish, Request, build, keeps_sources};
use crate::source::Project;
use crate::store::index::Index;
use crate::store::manifest::GENERATOR;
use crate::store::{Ref, Store};

pub struct Sides<T = Index> {
    pub base: T,
    pub head: T,
}

/// What an argument names, before it is opened.
enum Side {
    Commit(String),
    Index(Store, Ref),
    /// The work tree, or the staged files if the project reads those.
    WorkTree,
}

struct Opener<'a> {
    context: &'a Context,
    start: &'a Start,
    project: Project,
    store: Store,
}

/// Opens the base and the head that one or two arguments name.
pub fn open(context: &Context, start: &Start, first: &str, second: Option<&str>) -> Result<Sides> {
    let (project, store) = context.project()?;
    let opener = Opener { context, start, project, store };
    let named = match second {
        Some(second) => opener.two_arguments(first, second)?,
        None => opener.one_argument(first)?,
    };

    let base = opener.open(named.base, None, Publish::ForItsCommit)?;
    // The base is the best cache for the head, but a build can only reuse what is in its own store.
    let cache = if base.store.is_archive() { None } else { Some(&base.at) };
    let publish = if opener.latest().is_some() { Publish::ForItsCommit } else { Publish::AsLatest };
    let head = opener.open(named.head, cache, publish)?;
    Ok(Sides { base, head })
}

/// Opens the staged files as the head. The base is their merge base with `revision`, or else `HEAD`.
pub fn open_staged(context: &Context, start: &Start, revision: Option<&str>) -> Result<Sides> {
    let (mut project, store) = context.project()?;
    project.reads_stage = true;
    let repository = project.repository_for("--staged")?;
    let base = match revision {
        Some(range) if split_range(range).is_some() => {
            return Err(Error::usage(format!("--staged takes the place of the end of `{range}`"))
                .hint("give one revision, as in `sdl delta main --staged`, or none"));
        }
        _ if !repository.has_work_tree => {
            return Err(
                Error::usage("a bare repository has no staged files").hint("run this in a clone with a work tree")
            );
        }
        Some(revision) => Side::Commit(repository.merge_base(revision, "HEAD")?.0),
        None => match repository.find_commit("HEAD")? {
            Some(commit) => Side::Commit(commit),
            None => {
                note("this is the first commit, so there is nothing that it can break");
                Side::WorkTree
            }
        },
    };
    let opener = Opener { context, start, project, store };
    let base = opener.open(base, None, Publish::ForItsCommit)?;
    let head = opener.open(Side::WorkTree, Some(&base.at), Publish::ForItsCommit)?;
    Ok(Sides { base, head })
}

/// Splits `A..B` or `A...B`. As in git, an end that is left out means `HEAD`.
fn split_range(argument: &str) -> Option<Sides<&str>> {
    let (base, head) = argument.split_once("...").or(argument.split_once(".."))?;
    let [base, head] = [base, head].map(|end| if end.is_empty() { "HEAD" } else { end });
    Some(Sides { base, head })
}

impl Opener<'_> {
    /// Compares a merge base with the end of a range, or with the work tree if the argument is a single revision.
    fn one_argument(&self, argument: &str) -> Result<Sides<Side>> {
        if let Some(range) = split_range(argument) {
            let (base, head) = self.project.repository_for(range.base)?.merge_base(range.base, range.head)?;
            return Ok(Sides { base: Side::Commit(base), head: Side::Commit(head) });
        }
        let (base, _) = self.project.repository_for(argument)?.merge_base(argument, "HEAD")?;
        Ok(Sides { base: Side::Commit(base), head: Side::WorkTree })
    }

    fn two_arguments(&self, first: &str, second: &str) -> Result<Sides<Side>> {
        // The path of an archive, such as `../base.sdl`, only looks like a range.
        if split_range(first).is_some() && !self.context.names_archive(first) {
            return Err(Error::usage(format!("`{first}` is a range already")).hint("give either `A..B` or `A B`"));
        }
        Ok(Sides { base: self.exactly(first)?, head: self.exactly(second)? })
    }

    /// Takes `name` as a revision, or else as an archive, or else as the id of an index.
    fn exactly(&self, name: &str) -> Result<Side> {
        let unknown_revision = match self.project.commit(name) {
            Ok(commit) => return Ok(Side::Commit(commit)),
            Err(error) => error,
        };
        if self.context.names_archive(name) {
            let (archive, at) = Store::archive(name.as_ref())?;
            return Ok(Side::Index(archive, at));
        }
        match self.store.find(name)? {
            Some(at) => Ok(Side::Index(self.store.clone(), at)),
            None => Err(unknown_revision),
        }
    }

    /// Opens a side, building it first if need be. `other` is the side that is already open.
    fn open(&self, side: Side, other: Option<&Ref>, publish: Publish) -> Result<Index> {
        let commit = match &side {
            Side::Index(store, at) => return Index::open(store, at.clone()),
            Side::Commit(commit) => Some(commit.as_str()),
            Side::WorkTree => None,
        };
        // This comes first, because it may fetch the index of this very commit.
        let ancestor = self.start.nearest(&self.project, &self.store, commit);
        if let Some(commit) = commit
            && let Some(index) = self.already_built(commit)
        {
            return Ok(index);
        }

        let uncommitted = if self.project.reads_stage { "the staged files" } else { "the work tree" };
        note(&format!("indexing {}", commit.map_or(uncommitted, short_id)));
        let nearest = ancestor.or(other.cloned());
        // The latest build is most likely one of the work tree, and so the best cache for it.
        let cache = if commit.is_none() && !self.project.reads_stage {
            self.latest().or(nearest)
        } else {
            nearest.or(self.latest())
        };
        let with_sources = keeps_sources(&self.store, cache.as_ref());
        let request = Request { commit, cache, with_sources, scip: &[], publish };
        let report = build(&self.project, &self.store, request, &Meter::new())?;
        Index::open(&self.store, report.at)
    }

    /// Gives the index of a commit, unless it is missing, damaged or from another generator.
    fn already_built(&self, commit: &str) -> Option<Index> {
        let Ok(Some(at)) = self.store.commit_ref(commit) else { return None };
        let index = Index::open(&self.store, at).ok()?;
        if index.manifest.generator == GENERATOR { Some(index) } else { None }
    }

    fn latest(&self) -> Option<Ref> {
        self.store.latest().ok().flatten()
    }
}
