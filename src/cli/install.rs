//! `sdl install`.

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::{Context, note, print};
use crate::base::error::Result;
use crate::install::{CLIENTS, plan};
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
    let unusual_store = Some(&*store.root).filter(|root| *root != project.root.join(DEFAULT_FOLDER));
    let chosen =
        CLIENTS.iter().filter(|client| arguments.clients.iter().any(|name| name.eq_ignore_ascii_case(client.name)));
    // All files are read first, so that one that cannot be edited stops everything.
    let edits = chosen.map(|client| Ok((client.name, plan(client, &project.root, unusual_store, arguments.remove)?)));
    for (client, edit) in edits.collect::<Result<Vec<_>>>()? {
        if !arguments.dry_run {
            edit.apply()?;
        }
        let (name, entry) = &edit.entry;
        let outcome = match (edit.changes_the_file(), arguments.remove, arguments.dry_run) {
            (false, true, _) => format!("{name} is not in"),
            (false, false, _) => format!("{name} is already in"),
            (true, true, true) => format!("would remove {name} from"),
            (true, true, false) => format!("removed {name} from"),
            (true, false, true) => format!("would set {name} to {entry} in"),
            (true, false, false) => format!("set {name} in"),
        };
        print(&format!("{client}: {outcome} {}\n", edit.file.display()))?;
    }
    if !arguments.remove && store.latest().is_ok_and(|latest| latest.is_none()) {
        note("There is no index yet; run `sdl build` before you start the client.");
    }
    Ok(())
}
