//! Every summary that this store has paid for, appended as it arrives. So neither an interrupted run nor a switch of
//! branches pays twice. It stays on this machine, and `gc` leaves it.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::features::summarize::summaries::Basis;
use crate::store::Store;
use crate::store::durable::unwritable;
use crate::store::tables::SummaryRow;

const FILE_NAME: &str = "summaries.jsonl";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// The id without its path.
    pub name: String,
    #[serde(flatten)]
    pub basis: Basis,
    pub model: String,
    pub prompt_version: u32,
    /// Empty if the request failed.
    pub summary: String,
    /// For a request that failed, the tokens that its reply was allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_within: Option<u64>,
}

impl From<SummaryRow> for Entry {
    fn from(row: SummaryRow) -> Self {
        let (name, basis) = (row.id.key().into(), Basis::of(&row));
        Self {
            name,
            basis,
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

/// Oldest first. A line that a crash cut short is passed over.
fn entries(mut file: &File) -> io::Result<Vec<Entry>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
}

/// For those who only read it.
pub fn peek(store: &Store) -> Vec<Entry> {
    File::open(store.root.join(FILE_NAME)).and_then(|file| entries(&file)).unwrap_or_default()
}

impl Journal {
    /// It keeps other runs out until it is dropped.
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
                Err(Error::new("another `sdl summarize` is running on this store").hint("wait for it to end"))
            }
        }
    }

    pub fn entries(&self) -> Result<Vec<Entry>> {
        entries(&self.file).map_err(|cause| Error::file("read", &self.path, cause).hint("check its permissions"))
    }

    pub fn append(&self, entry: &Entry) -> Result<()> {
        // The line break comes first, to end a line that was cut short.
        let line = format!("\n{}", serde_json::to_string(entry).expect("an entry is plain data"));
        let written = (&self.file).write_all(line.as_bytes()).and_then(|()| self.file.sync_data());
        written.map_err(|cause| unwritable(&self.path, cause))
    }
}
