//! Adds the server to an MCP client's settings, or takes it out, and leaves the rest of them as they are.
//!
//! Invariant: [`plan`] writes nothing, and [`Edit::apply`] replaces the file in one step. So a failure cannot leave
//! half of a file.

mod clients;
mod settings;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use clients::{CLIENTS, Client};

use crate::base::error::{Error, ErrorKind, Result};
use settings::Format;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A change to one client's settings, which is not yet written.
pub struct Edit {
    pub file: PathBuf,
    /// The server's name and entry.
    pub entry: (String, serde_json::Value),
    /// It is `None` if the file is right already.
    new_text: Option<String>,
}

/// Works out the edit for the project at `root`. `store` is given if it is not the usual one.
pub fn plan(client: &Client, root: &Path, store: Option<&Path>, remove: bool) -> Result<Edit> {
    let file = client.file(root)?;
    // Settings are often links into a folder of dotfiles, and must stay so.
    let file = file.canonicalize().unwrap_or(file);
    let old_text = read_or_empty(&file)?;
    let mark = if old_text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let old_body = &old_text[mark.len()..];

    let (name, entry) = client.entry(root, store)?;
    let format = Format::of(&file);
    let edited = if remove {
        format.remove_server(old_body, client.section, &name)
    } else {
        format.set_server(old_body, client.section, &name, &entry)
    };
    let new_body = edited.map_err(|cause| {
        Error { kind: ErrorKind::Input, ..Error::file("edit", &file, cause) }
            .hint("correct the file and try again; nothing was changed")
    })?;
    let new_text = if new_body == old_body { None } else { Some(format!("{mark}{new_body}")) };
    Ok(Edit { file, entry: (name, entry), new_text })
}

impl Edit {
    pub fn changes_the_file(&self) -> bool {
        self.new_text.is_some()
    }

    pub fn apply(&self) -> Result<()> {
        let Some(text) = &self.new_text else { return Ok(()) };
        replace_file(&self.file, text).map_err(|cause| {
            Error::file("write", &self.file, cause).hint("`--dry-run` prints the entry to add by hand")
        })
    }
}

fn read_or_empty(file: &Path) -> Result<String> {
    match fs::read_to_string(file) {
        Ok(text) => Ok(text),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Err(cause) => Err(Error::file("read", file, cause).hint("it must be readable UTF-8 text")),
    }
}

fn replace_file(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().expect("settings are in a folder");
    fs::create_dir_all(folder)?;
    // Opening the file shows that it may be written. If it is new, it also gets the user's usual permissions, where a
    // temporary file would be private.
    let existing = fs::OpenOptions::new().create(true).append(true).open(file)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.as_file().set_permissions(existing.metadata()?.permissions())?;
    drop(existing);

    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(file).map_err(|failure| failure.error)?;
    Ok(())
}
