//! `sdl delta`: works out the two sides, and builds those that are missing.

use clap::{Args, ValueEnum};

use super::progress::Meter;
use super::{Context, note, print, print_json};
use crate::build::{Request, build};
use crate::delta::{Budget, compare, report};
use crate::error::{Error, Result};
use crate::index::Index;
use crate::source::Project;
use crate::store::manifest::GENERATOR;
use crate::store::{Ref, Store};
use crate::text::short_id;

#[derive(Args)]
pub struct Arguments {
    /// A..B or A...B compares their merge base with B, as a pull request does. A alone compares
    /// its merge base with the work tree
    #[arg(value_name = "RANGE")]
    base: String,
    /// With two arguments, exactly those are compared: revisions or index ids
    head: Option<String>,
    #[arg(long, default_value = "text")]
    format: Format,
    /// The most dependents to list
    #[arg(long, value_name = "N", default_value_t = 30)]
    max_cards: usize,
    /// The most tokens to spend on dependents
    #[arg(long, value_name = "N", default_value_t = 4000)]
    max_tokens: usize,
    /// The most edges between a change and a dependent
    #[arg(long, value_name = "N", default_value_t = 3)]
    max_depth: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

enum Side {
    Commit(String),
    Index(Ref),
    WorkTree,
}

struct Sides {
    project: Project,
    store: Store,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let (project, store) = context.project()?;
    let sides = Sides { project, store };
    let (base, head) = sides.named(&arguments.base, arguments.head.as_deref())?;
    let base = sides.open(base, None, false)?;
    let head = sides.open(head, Some(&base.at), true)?;
    if base.manifest.generator != head.manifest.generator {
        let (old, new) = (&base.manifest.generator, &head.manifest.generator);
        note(&format!("warning: the indexes are from {old} and {new}, so unchanged symbols may show as modified"));
    }
    let budget =
        Budget { max_cards: arguments.max_cards, max_tokens: arguments.max_tokens, max_depth: arguments.max_depth };
    let pack = compare(&base, &head, budget)?;
    match arguments.format {
        Format::Text => print(&report::text(&pack)),
        Format::Json => print_json(&pack),
    }
}

impl Sides {
    fn named(&self, first: &str, second: Option<&str>) -> Result<(Side, Side)> {
        let range = first.split_once("...").or(first.split_once(".."));
        match (range, second) {
            (Some(_), Some(_)) => {
                Err(Error::new(format!("`{first}` is a range already")).hint("give either `A..B` or `A B`"))
            }
            (None, Some(second)) => Ok((self.exactly(first)?, self.exactly(second)?)),
            (Some((base, head)), None) => {
                // As in git, an empty end of a range is HEAD.
                let [base, head] = [base, head].map(|end| if end.is_empty() { "HEAD" } else { end });
                let repository = self.project.repository_for(base)?;
                Ok((Side::Commit(repository.merge_base(base, head)?), Side::Commit(repository.commit(head)?)))
            }
            (None, None) => {
                Ok((Side::Commit(self.project.repository_for(first)?.merge_base(first, "HEAD")?), Side::WorkTree))
            }
        }
    }

    fn exactly(&self, name: &str) -> Result<Side> {
        match self.project.commit(name) {
            Ok(commit) => Ok(Side::Commit(commit)),
            Err(unknown) => self.store.find(name)?.map(Side::Index).ok_or(unknown),
        }
    }

    /// `other` is the side that is already open, and so the best cache.
    fn open(&self, side: Side, other: Option<&Ref>, is_head: bool) -> Result<Index> {
        let commit = match side {
            Side::Index(at) => return Index::open(&self.store, at),
            Side::Commit(commit) => Some(commit),
            Side::WorkTree => None,
        };
        let built =
            commit.as_ref().and_then(|commit| Index::open(&self.store, self.store.commit_ref(commit).ok()??).ok());
        let latest = self.store.latest().ok().flatten();
        // A comparison leaves what `serve` and `call` answer from as it was.
        let make_latest = is_head && latest.is_none();
        if let Some(index) = built.filter(|index| index.manifest.generator == GENERATOR) {
            return Ok(index);
        }
        note(&format!("indexing {}", commit.as_deref().map_or("the work tree", short_id)));
        let cache = if commit.is_none() { latest.or(other.cloned()) } else { other.cloned().or(latest) };
        // Someone who keeps source text out of the store has not asked for it now.
        let with_sources =
            cache.as_ref().and_then(|at| self.store.manifest(&at.index).ok()).is_none_or(|m| m.has_sources);
        let request = Request { commit: commit.as_deref(), cache, with_sources, scip: &[], make_latest };
        Index::open(&self.store, build(&self.project, &self.store, request, &Meter::new())?.at)
    }
}
