//! Puts files in place: it writes a draft, syncs it, renames it, and syncs the folder.
//!
//! Invariant: a file gets its name only after its bytes are on the disk, so a crash leaves it whole or absent.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::layout::DRAFT_PREFIX;
use crate::base::error::{Error, Result};

const SYNC_THREADS: usize = 8;
/// Each draft that waits holds a file open.
const MAX_WAITING_DRAFTS: usize = 64;

pub(super) type Folders = BTreeSet<PathBuf>;

/// A file that is still to be written.
pub(super) struct NewFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// A file that is written under a temporary name, and not yet synced.
struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    fn write(destination: &Path, bytes: &[u8]) -> Result<Self> {
        let mut file = empty_draft(destination).map_err(|cause| unwritable(destination, cause))?;
        file.as_file_mut().write_all(bytes).map_err(|cause| unwritable(destination, cause))?;
        Ok(Self { file, destination: destination.to_owned() })
    }

    /// Gives the folder that it now lies in, which is still to be synced.
    fn finish(self) -> Result<PathBuf> {
        sync_and_rename(self.file, &self.destination).map_err(|cause| unwritable(&self.destination, cause))?;
        Ok(folder_of(&self.destination).to_owned())
    }
}

/// Files that become durable together, in no order. Syncing waits for the disk, so it runs on threads of its own and
/// not on those that compute.
pub(super) struct Batch {
    drafts: SyncSender<Draft>,
    /// Each gives the folders that it renamed files into.
    threads: Vec<JoinHandle<Result<Folders>>>,
}

impl Batch {
    pub fn start() -> Self {
        let (drafts, waiting) = sync_channel(MAX_WAITING_DRAFTS);
        let waiting = Arc::new(Mutex::new(waiting));
        let mut threads = Vec::new();
        for _ in 0..SYNC_THREADS {
            let waiting = Arc::clone(&waiting);
            threads.push(thread::spawn(move || finish_drafts(&waiting)));
        }
        Self { drafts, threads }
    }

    pub fn add(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.drafts.send(Draft::write(path, bytes)?).expect("the threads run until the batch ends");
        Ok(())
    }

    /// Waits until every file is in place, and gives the folders that are still to be synced.
    pub fn finish(self) -> Result<Folders> {
        drop(self.drafts);
        // All threads end before a failure is reported, so that none is left with a draft.
        let results: Vec<_> =
            self.threads.into_iter().map(|thread| thread.join().expect("syncing does not panic")).collect();
        let mut folders = Folders::new();
        for result in results {
            folders.extend(result?);
        }
        Ok(folders)
    }
}

/// The work of one thread of a batch. It goes on after a failure, so that no sender waits for ever.
fn finish_drafts(waiting: &Mutex<Receiver<Draft>>) -> Result<Folders> {
    let mut results = Vec::new();
    while let Some(draft) = next_draft(waiting) {
        results.push(draft.finish());
    }
    results.into_iter().collect()
}

/// It is a function of its own so that the lock is free again while the draft is synced.
fn next_draft(waiting: &Mutex<Receiver<Draft>>) -> Option<Draft> {
    waiting.lock().expect("no holder panics").recv().ok()
}

/// Writes files side by side. They are durable when this returns.
pub(super) fn write_all(files: &[NewFile]) -> Result<()> {
    let folders = files.par_iter().map(|file| Draft::write(&file.path, &file.bytes)?.finish());
    sync_folders(&folders.collect::<Result<_>>()?)
}

/// Durably writes a file outside the store. Its folder is made if need be.
pub fn write_anywhere(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    let mut draft = empty_draft(path)?;
    draft.write_all(bytes)?;
    put_in_place(draft, path)
}

/// Makes a temporary file beside `path`. It is deleted when dropped, unless it is put in place.
pub fn empty_draft(path: &Path) -> io::Result<NamedTempFile> {
    // `File::create_new` follows the umask, so that other users can read a shared store.
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(path), |path| File::create_new(path))
}

/// Gives a draft its name. It is durable when this returns.
pub fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    sync_and_rename(draft, path)?;
    sync_folder(folder_of(path))
}

fn sync_and_rename(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Makes the names that were added to these folders, or removed from them, durable.
pub(super) fn sync_folders(folders: &Folders) -> Result<()> {
    folders.par_iter().try_for_each(|folder| sync_folder(folder).map_err(|cause| unwritable(folder, cause)))
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// The error for a file or folder of a store that cannot be written.
pub fn unwritable(path: &Path, cause: io::Error) -> Error {
    let hint = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space, as with `sdl gc --keep 1`,",
        _ => "check its permissions and the free space,",
    };
    Error::file("write", path, cause).hint(format!("{hint} or choose another folder with `--store DIR`"))
}
