//! Adds the server to an MCP client's settings, or takes it out, leaving the rest as it is.

mod clients;
mod settings;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use clients::{CLIENTS, Client};

use crate::base::error::{Error, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Edit {
    pub file: PathBuf,
    /// The server's name and entry.
    pub entry: (String, serde_json::Value),
    /// `None` if the file is right already.
    new_text: Option<String>,
}

/// `store` is given if it is not the usual one.
pub fn plan(client: &Client, root: &Path, store: Option<&Path>, remove: bool) -> Result<Edit> {
    let file = client.file(root)?;
    // Settings are often links into a folder of dotfiles, and must stay so.
    let file = file.canonicalize().unwrap_or(file);
    let old = match fs::read_to_string(&file) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.map_err(|cause| Error::file("read", &file, cause).hint("it must be readable UTF-8 text"))?,
    };
    let (mark, body) = old.strip_prefix(BYTE_ORDER_MARK).map_or(("", old.as_str()), |body| (BYTE_ORDER_MARK, body));
    let (name, entry) = client.entry(root, store)?;
    let edit =
        if file.extension().is_some_and(|extension| extension == "toml") { settings::toml } else { settings::json };
    let new = edit(body, client.section, &name, (!remove).then_some(&entry)).map_err(|cause| {
        Error::file("edit", &file, cause).hint("correct the file and try again; nothing was changed")
    })?;
    Ok(Edit { file, entry: (name, entry), new_text: (new != body).then(|| format!("{mark}{new}")) })
}

impl Edit {
    pub fn changes_the_file(&self) -> bool {
        self.new_text.is_some()
    }

    /// Replaces the file in one step, so that a failure cannot leave half of it.
    pub fn apply(&self) -> Result<()> {
        let Some(text) = &self.new_text else { return Ok(()) };
        let write = || -> io::Result<()> {
            let folder = self.file.parent().expect("settings are in a folder");
            fs::create_dir_all(folder)?;
            let existing = fs::OpenOptions::new().create(true).append(true).open(&self.file)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.as_file().set_permissions(existing.metadata()?.permissions())?;
            drop(existing);
            draft.write_all(text.as_bytes())?;
            draft.as_file().sync_all()?;
            draft.persist(&self.file).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|cause| {
            Error::file("write", &self.file, cause).hint("`--dry-run` prints the entry to add by hand")
        })
    }
}
