//! `sdl export` and `sdl import`.

use std::path::PathBuf;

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
    // A rename would put the archive in the place of a device or a pipe.
    if file.as_os_str() == "-" || file.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(Error::file("write", file, "it is not a plain file").hint("name a file, such as index.sdl"));
    }
    let is_named_so = file.extension().is_some_and(|extension| extension == "sdl");
    if !is_named_so && file.metadata().is_ok_and(|existing| existing.len() > 0) && Store::archive(file).is_err() {
        return Err(Error::file("write", file, "it exists, and is no exported index")
            .hint("name another file, such as index.sdl"));
    }
    let name = file.to_string_lossy();
    if !is_named_so && !file.exists() && context.project().is_ok_and(|(project, _)| project.commit(&name).is_ok()) {
        return Err(Error::new(format!("`{name}` is a revision, not a file"))
            .hint(format!("run `sdl export index.sdl --index {name}`")));
    }
    let _held = context.store().hold();
    let (store, at) = context.find(which.index.as_deref())?;
    let bytes = store.export(&store.bundle(at.clone())?, file)?;
    let line = format!("Exported {} to {} ({})", at.label(), file.display(), HumanBytes(bytes));
    print_outcome(*json, &at, json!({"file": file.to_string_lossy(), "bytes": bytes}), line)
}

pub fn import(context: &Context, Import { file, json }: &Import) -> Result<()> {
    let (archive, at) = Store::archive(file)?;
    let mut verifier = Verifier::new(&archive);
    verifier.check(&at);
    if let Some(damage) = verifier.finish().damaged.into_iter().next() {
        return Err(damage.error);
    }
    let (bundle, store) = (archive.bundle(at.clone())?, context.store());
    let written = bundle.copy(&archive, &store)?;
    let (total, folder) = (bundle.bytes(), store.root.display());
    let line = format!("Imported {}: {}, {} new in {folder}", at.label(), HumanBytes(total), HumanBytes(written));
    print_outcome(*json, &at, json!({"bytesTotal": total, "bytesWritten": written}), line)
}
