//! Runs `sdl memory`, which adds, lists, confirms and removes memories.
//!
//! Invariant: memories are compared with the code as it is on disk. The build that this needs is named by no ref, so
//! the latest build stays as it was.

use std::io::{self, IsTerminal, Read};

use clap::Subcommand;
use serde_json::json;
use strum::VariantNames;

use super::progress::Meter;
use super::serve::one_of;
use super::{Context, note, print, print_json, warn};
use crate::base::error::{Error, Result};
use crate::base::kinds::MemoryType;
use crate::base::redact::redact;
use crate::base::text::{self, printable};
use crate::build::{Publish, Request, build, keeps_sources};
use crate::features::memories::edit::{Draft, Shelf};
use crate::features::memories::{self, Memory, find};
use crate::source::Project;
use crate::store::Store;
use crate::store::index::Index;
use crate::store::tables::MemoryLinkRow;
use crate::tools::memories::brief;

/// Reading stops here. It is more than a memory may hold, so longer input is refused, and never cut short.
const MAX_INPUT_BYTES: u64 = 1 << 20;
const NEXT_STEPS: &str = "commit it to share it; `sdl build` indexes the change";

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
        let index = context.open(Some(name))?;
        return print_list(memories::all(&index)?, *stale, *json);
    }
    let (project, store) = context.project()?;
    let shelf = Shelf::open(&project)?;
    match command {
        Command::Add { title, content, kind, symbol, file, tag, confidence, json } => {
            let content = match content {
                Some(dash) if dash == "-" => read_standard_input()?,
                Some(content) => content,
                None => title.clone(),
            };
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
            let saved = shelf.store(&index_work_tree(&project, &store)?, &draft)?;
            if json {
                return print_json(&saved);
            }
            let verb = if saved.deduplicated { "Already in" } else { "Wrote" };
            print(&format!("{verb} {}; {NEXT_STEPS}\n", printable(&saved.path)))
        }
        Command::List { stale, json, .. } => {
            let memories = if shelf.is_empty() {
                imported_memories(context, &project)?
            } else {
                shelf.memories(&index_work_tree(&project, &store)?)?
            };
            print_list(memories, stale, json)
        }
        Command::Confirm { id } => {
            let path = shelf.confirm(&index_work_tree(&project, &store)?, &id)?;
            print(&format!("Updated {}; {NEXT_STEPS}\n", printable(path)))
        }
        Command::Remove { id } => print(&format!("Deleted {}\n", printable(shelf.remove(&id)?))),
    }
}

fn index_work_tree(project: &Project, store: &Store) -> Result<Index> {
    let cache = store.latest().ok().flatten();
    let with_sources = keeps_sources(store, cache.as_ref());
    let request = Request { commit: None, cache, with_sources, scip: &[], publish: Publish::Nothing };
    let report = build(project, store, request, &Meter::quiet())?;
    Index::open(store, report.at)
}

/// Gives the memories of an index that was imported or pulled into a folder with no repository.
fn imported_memories(context: &Context, project: &Project) -> Result<Vec<Memory>> {
    if project.repository.is_none()
        && let Ok(index) = context.open(None)
        && index.at.commit.is_some()
    {
        return memories::all(&index);
    }
    Ok(Vec::new())
}

fn read_standard_input() -> Result<String> {
    if io::stdin().is_terminal() {
        note("Type the memory's content, and end it with Ctrl-D.");
    }
    let mut bytes = Vec::new();
    if let Err(cause) = io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes) {
        return Err(Error::system(format!("cannot read standard input: {cause}")).caused_by(cause));
    }
    Ok(text::decode(&bytes))
}

fn print_list(mut memories: Vec<Memory>, only_stale: bool, as_json: bool) -> Result<()> {
    if only_stale {
        memories.retain(Memory::is_stale);
    }
    memories.sort_by(find::by_recency);
    if as_json {
        let entries: Vec<_> = memories.iter().map(Memory::whole).collect();
        return print_json(&json!({"memories": entries}));
    }

    for Memory { row, .. } in &memories {
        if let Some(problem) = &row.problem {
            warn(&format!("{}: {problem}", row.path));
        }
    }
    let text: String = memories.iter().map(brief).collect();
    print(&redact(&text))?;

    if memories.is_empty() {
        note(if only_stale { "No memory is stale." } else { "No memories; `sdl memory add` writes one." });
    } else if memories.iter().any(Memory::is_stale) {
        note("If a stale one still holds, run `sdl memory confirm ID`.");
    } else if memories.iter().flat_map(|memory| &memory.links).any(MemoryLinkRow::has_moved) {
        note("`sdl memory confirm ID` records where a target is now, so that the link survives further changes.");
    }
    Ok(())
}
