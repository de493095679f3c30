//! The journal: a file with every summary that this store has paid for. It stays on this machine, and `gc` leaves it.
//!
//! Invariant: a summary is appended and synced as soon as it arrives, and is never removed. So neither an interrupted
//! run nor a switch of branches pays twice.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::summaries::Basis;
use crate::base::error::{Error, Result};
use crate::store::Store;
use crate::store::durable::unwritable;
use crate::store::tables::SummaryRow;

const FILE_NAME: &str = "summaries.jsonl";

/// The result of one request: a summary, or a failure.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// The symbol's key. The path is left out, so that a summary outlives a move.
    pub name: String,
    #[serde(flatten)]
    pub basis: Basis,
    pub model: String,
    pub prompt_version: u32,
    /// It is empty if the request failed.
    pub summary: String,
    /// For a request that failed, the tokens that its reply was allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_within: Option<u64>,
}

impl Entry {
    pub fn is_failure(&self) -> bool {
        self.failed_within.is_some()
    }
}

impl From<SummaryRow> for Entry {
    fn from(row: SummaryRow) -> Self {
        Self {
            name: row.id.key().into(),
            basis: Basis::of(&row),
            model: row.model,
            prompt_version: row.prompt_version,
            summary: row.summary,
            failed_within: None,
        }
    }
}

pub struct Journal {
    file: File,
    path: PathBuf,
}

/// Gives the oldest first. A line that a crash cut short is passed over.
fn read_entries(mut file: &File) -> io::Result<Vec<Entry>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
}

/// Reads the journal without its lock. One that is missing or cannot be read has no entries.
pub fn peek(store: &Store) -> Vec<Entry> {
    File::open(store.root.join(FILE_NAME)).and_then(|file| read_entries(&file)).unwrap_or_default()
}

impl Journal {
    /// Locks the journal, which keeps other runs out until it is dropped.
    pub fn open(store: &Store) -> Result<Self> {
        let path = store.root.join(FILE_NAME);
        let file = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(&path)
            .map_err(|cause| unwritable(&path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { file, path }),
            Err(TryLockError::Error(cause)) => Err(unwritable(&path, cause)),
            Err(TryLockError::WouldBlock) => {
                Err(Error::usage("another `sdl summarize` is running on this store").hint("wait for it to end"))
            }
        }
    }

    pub fn entries(&self) -> Result<Vec<Entry>> {
        read_entries(&self.file).map_err(|cause| Error::file("read", &self.path, cause).hint("check its permissions"))
    }

    pub fn append(&self, entry: &Entry) -> Result<()> {
        // The line break comes first, to end a line that was cut short.
        let line = format!("\n{}", serde_json::to_string(entry).expect("an entry is plain data"));
        (&self.file).write_all(line.as_bytes()).map_err(|cause| unwritable(&self.path, cause))?;
        self.file.sync_data().map_err(|cause| unwritable(&self.path, cause))
    }
}
