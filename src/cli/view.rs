//! Runs `sdl view`, which writes an index, and perhaps a delta, as one page.
//!
//! Invariant: the page is complete before its file is opened, so a failure to make it leaves an earlier page as it was.

use std::path::PathBuf;

use clap::Args;
use indicatif::HumanBytes;

use super::delta::Limits;
use super::sides::{self, Sides};
use super::start::Start;
use super::{Context, Which, print};
use crate::base::error::{Error, Result};
use crate::base::text::count;
use crate::delta::compare;
use crate::html::{Content, Scope, render};

#[derive(Args)]
pub struct Arguments {
    /// Also show this change and its blast radius: A..B, A or A B, as in `sdl delta`
    #[arg(value_name = "RANGE", conflicts_with = "index")]
    base: Option<String>,
    /// With two arguments, exactly those are compared: revisions, index ids or exported files
    head: Option<String>,
    #[command(flatten)]
    which: Which,
    /// Show only this folder, given from the root of the tree
    #[arg(long, value_name = "FOLDER")]
    path: Option<String>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "sdl-view.html")]
    output: PathBuf,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    start: Start,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let (base, head) = match &arguments.base {
        Some(first) => {
            let Sides { base, head } = sides::open(context, &arguments.start, first, arguments.head.as_deref())?;
            (Some(base), head)
        }
        None => (None, context.open(arguments.which.name())?),
    };
    let scope = Scope::new(&head, arguments.path.as_deref().unwrap_or(""))?;

    let mut delta = None;
    let mut changes = String::new();
    if let Some(base) = base {
        let pack = compare(&base, &head, arguments.limits.budget())?;
        changes = format!("{}, ", count(pack.changes.len(), "change"));
        delta = Some(pack);
    }
    let content = Content::gather(scope, delta)?;
    let page = render(&content);

    let file = arguments.output.as_path();
    if file == "-" {
        return print(&page);
    }
    // The comparison with the work tree must be over, or it could find the page there as a new file.
    _ = context.drift();
    std::fs::write(file, &page)
        .map_err(|cause| Error::file("write", file, cause).hint("name another file with `-o FILE`"))?;
    print(&format!(
        "Wrote {} ({}): {changes}{} in {} of {}\n",
        file.display(),
        HumanBytes(page.len() as u64),
        count(content.files.len(), "file"),
        count(content.clusters.len(), "cluster"),
        head.at.label()
    ))
}
