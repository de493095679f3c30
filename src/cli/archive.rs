//! Runs `sdl export` and `sdl import`.
//!
//! Invariant: an export replaces no file that is plainly something else, and an import adds nothing to the store until
//! the whole archive has been checked.

use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::HumanBytes;
use serde_json::json;

use super::{Context, Which, print_outcome};
use crate::base::error::{Error, Result};
use crate::store::Store;
use crate::store::index::verify::Verifier;

#[derive(Args)]
pub struct Export {
    /// Such as index.sdl
    file: PathBuf,
    #[command(flatten)]
    which: Which,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Import {
    /// A file that `sdl export` wrote
    file: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn export(context: &Context, Export { file, which, json }: &Export) -> Result<()> {
    check_destination(context, file)?;
    let _held = context.store().hold();
    let (store, at) = context.find(which.name())?;
    let bytes = store.export(&store.bundle(at.clone())?, file)?;
    let line = format!("Exported {} to {} ({})", at.label(), file.display(), HumanBytes(bytes));
    print_outcome(*json, &at, json!({"file": file.to_string_lossy(), "bytes": bytes}), line)
}

/// Refuses a destination that the user cannot have meant.
fn check_destination(context: &Context, file: &Path) -> Result<()> {
    let existing = file.metadata().ok();
    // A rename would put the archive in the place of a device or a pipe.
    if file.as_os_str() == "-" || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(Error::file("write", file, "it is not a plain file").hint("name a file, such as index.sdl"));
    }
    if file.extension().is_some_and(|extension| extension == "sdl") {
        return Ok(());
    }
    let name = file.to_string_lossy();
    match existing {
        Some(existing) if existing.len() > 0 && Store::archive(file).is_err() => {
            Err(Error::file("write", file, "it exists, and is no exported index")
                .hint("name another file, such as index.sdl"))
        }
        None if context.commit(&name).is_ok() => Err(Error::usage(format!("`{name}` is a revision, not a file"))
            .hint(format!("run `sdl export index.sdl --index {name}`"))),
        _ => Ok(()),
    }
}

pub fn import(context: &Context, Import { file, json }: &Import) -> Result<()> {
    let (archive, at) = Store::archive(file)?;
    let mut verifier = Verifier::new(&archive);
    verifier.check(&at);
    if let Some(damage) = verifier.finish().damaged.into_iter().next() {
        return Err(damage.error);
    }

    let store = context.store();
    let bundle = archive.bundle(at.clone())?;
    let written = bundle.copy(&archive, &store)?;
    let total = bundle.bytes();
    let line = format!(
        "Imported {}: {}, {} new in {}",
        at.label(),
        HumanBytes(total),
        HumanBytes(written),
        store.root.display()
    );
    print_outcome(*json, &at, json!({"bytesTotal": total, "bytesWritten": written}), line)
}
