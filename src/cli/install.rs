//! Runs `sdl install`, which adds the server to the settings of MCP clients, or takes it out.
//!
//! Invariant: every file is read before any is written, so one that cannot be edited leaves all of them as they were.

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::{Context, print};
use crate::base::error::Result;
use crate::install::{CLIENTS, Edit, plan};
use crate::store::DEFAULT_FOLDER;

#[derive(Args)]
pub struct Arguments {
    #[arg(value_name = "CLIENT", required = true, ignore_case = true, value_parser = PossibleValuesParser::new(CLIENTS.iter().map(|client| client.name)))]
    clients: Vec<String>,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the server out again
    #[arg(long)]
    remove: bool,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let (project, store) = context.project()?;
    // The server finds the usual store by itself, so only another one goes into the settings.
    let unusual_store = if store.root == project.root.join(DEFAULT_FOLDER) { None } else { Some(&*store.root) };

    let mut edits = Vec::new();
    for client in CLIENTS.iter() {
        if arguments.clients.iter().any(|name| name.eq_ignore_ascii_case(client.name)) {
            edits.push((client.name, plan(client, &project.root, unusual_store, arguments.remove)?));
        }
    }
    for (client, edit) in edits {
        if !arguments.dry_run {
            edit.apply()?;
        }
        print(&format!("{client}: {} {}\n", outcome(&edit, arguments), edit.file.display()))?;
    }
    Ok(())
}

/// Says what happened to a client's settings, in words that the name of its file completes.
fn outcome(edit: &Edit, arguments: &Arguments) -> String {
    let (name, entry) = &edit.entry;
    if !edit.changes_the_file() {
        return if arguments.remove { format!("{name} is not in") } else { format!("{name} is already in") };
    }
    match (arguments.remove, arguments.dry_run) {
        (true, true) => format!("would remove {name} from"),
        (true, false) => format!("removed {name} from"),
        (false, true) => format!("would set {name} to {entry} in"),
        (false, false) => format!("set {name} in"),
    }
}
