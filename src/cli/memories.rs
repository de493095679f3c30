//! `sdl memory`.

use std::io::{self, IsTerminal, Read};

use clap::Subcommand;
use serde_json::json;
use strum::VariantNames;

use super::progress::Meter;
use super::serve::one_of;
use super::{Context, note, print, print_json};
use crate::base::error::{Error, Result};
use crate::base::kinds::MemoryType;
use crate::base::redact::redact;
use crate::base::text::{self, printable};
use crate::build::{Publish, Request, build};
use crate::features::memories::edit::{Draft, Shelf};
use crate::features::memories::{self, Memory, find};
use crate::store::index::Index;
use crate::store::tables::MemoryLinkRow;
use crate::tools::memories::brief;

/// More than the longest content takes.
const MAX_INPUT_BYTES: u64 = 1 << 20;

#[derive(Subcommand)]
pub enum Command {
    /// Write a memory into .sdl-memory
    Add {
        title: String,
        /// Markdown, or - for standard input [default: the title]
        #[arg(allow_hyphen_values = true)]
        content: Option<String>,
        #[arg(long = "type", default_value = "decision", ignore_case = true, value_parser = one_of::<MemoryType>(MemoryType::VARIANTS))]
        kind: MemoryType,
        /// A symbol that it is about; can be repeated
        #[arg(long)]
        symbol: Vec<String>,
        /// A file or folder that it is about, from the repository's root; can be repeated
        #[arg(long)]
        file: Vec<String>,
        /// Can be repeated
        #[arg(long)]
        tag: Vec<String>,
        /// From 0 to 1 [default: 0.8]
        #[arg(long)]
        confidence: Option<f64>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the memories, and what has become of their symbols
    List {
        /// Only those whose symbols have changed or are gone
        #[arg(long)]
        stale: bool,
        /// A revision, an index id or an exported file [default: the work tree]
        #[arg(long, value_name = "X")]
        index: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Say that a memory holds for its symbols as they are now
    Confirm { id: String },
    /// Delete a memory's file
    Remove { id: String },
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    if let Command::List { stale, index: Some(name), json } = &command {
        return list(memories::all(&context.open(Some(name))?)?, *stale, *json);
    }
    let (project, store) = context.project()?;
    let shelf = Shelf::open(&project)?;
    // Memories are compared with the code as it is on disk.
    let work_tree = || {
        let cache = store.latest().ok().flatten();
        let with_sources = cache.as_ref().and_then(|at| store.manifest(&at.index).ok()).is_none_or(|m| m.has_sources);
        let request = Request { commit: None, cache, with_sources, scip: &[], publish: Publish::Nothing };
        Index::open(&store, build(&project, &store, request, &Meter::quiet())?.at)
    };
    let after = "commit it to share it; `sdl build` indexes the change";
    match command {
        Command::Add { title, content, kind, symbol, file, tag, confidence, json } => {
            let content = if content.as_deref() == Some("-") { input()? } else { content.unwrap_or(title.clone()) };
            let draft = Draft {
                kind,
                title,
                content,
                tags: Some(tag),
                confidence,
                symbol_ids: Some(symbol),
                file_rel_paths: Some(file),
                memory_id: None,
            };
            draft.check()?;
            let saved = shelf.store(&work_tree()?, &draft)?;
            let verb = if saved.deduplicated { "Already in" } else { "Wrote" };
            if json { print_json(&saved) } else { print(&format!("{verb} {}; {after}\n", printable(&saved.path))) }
        }
        // Outside a repository, the index may have been imported.
        Command::List { stale, json, .. } if shelf.is_empty() => {
            let imported =
                context.open(None).ok().filter(|index| project.repository.is_none() && index.at.commit.is_some());
            list(imported.as_ref().map(memories::all).transpose()?.unwrap_or_default(), stale, json)
        }
        Command::List { stale, json, .. } => list(shelf.memories(&work_tree()?)?, stale, json),
        Command::Confirm { id } => {
            print(&format!("Updated {}; {after}\n", printable(shelf.confirm(&work_tree()?, &id)?)))
        }
        Command::Remove { id } => print(&format!("Deleted {}\n", printable(shelf.remove(&id)?))),
    }
}

fn input() -> Result<String> {
    if io::stdin().is_terminal() {
        note("Type the memory's content, and end it with Ctrl-D.");
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes);
    read.map(|_| text::decode(&bytes)).map_err(|cause| Error::new(format!("cannot read standard input: {cause}")))
}

fn list(mut memories: Vec<Memory>, only_stale: bool, as_json: bool) -> Result<()> {
    memories.retain(|memory| !only_stale || memory.is_stale());
    memories.sort_by(find::by_recency);
    if as_json {
        return print_json(&json!({"memories": memories.iter().map(Memory::whole).collect::<Vec<_>>()}));
    }
    for Memory { row, .. } in &memories {
        row.problem.iter().for_each(|problem| note(&printable(&format!("warning: {}: {problem}", row.path))));
    }
    print(&redact(&memories.iter().map(brief).collect::<String>()))?;
    match (memories.is_empty(), only_stale) {
        (true, true) => note("No memory is stale."),
        (true, false) => note("No memories; `sdl memory add` writes one."),
        _ if memories.iter().any(Memory::is_stale) => note("If a stale one still holds, run `sdl memory confirm ID`."),
        _ if memories.iter().flat_map(|memory| &memory.links).any(MemoryLinkRow::has_moved) => {
            note("`sdl memory confirm ID` records where a target is now, so that the link survives further changes.")
        }
        _ => {}
    }
    Ok(())
}
