//! Puts files in place so that a crash leaves each whole or absent: write, sync, rename, sync the folder.
//!
//! Syncing waits for the disk, so it runs on threads of its own and not on those that compute.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::layout::DRAFT_PREFIX;
use crate::base::error::{Error, Result};

const THREADS: usize = 8;
/// Each holds a file open.
const WAITING_FILES: usize = 64;

type Draft = (NamedTempFile, PathBuf);

/// Files that become durable together, in no order.
pub struct Batch {
    drafts: SyncSender<Draft>,
    /// Each gives the folders that it renamed files into.
    threads: Vec<JoinHandle<Result<BTreeSet<PathBuf>>>>,
}

impl Batch {
    pub fn start() -> Self {
        let (drafts, waiting) = sync_channel(WAITING_FILES);
        let waiting = Arc::new(Mutex::new(waiting));
        let threads =
            std::iter::repeat_n(waiting, THREADS).map(|waiting| std::thread::spawn(move || settle_all(&waiting)));
        Self { drafts, threads: threads.collect() }
    }

    pub fn add(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.drafts.send((draft(path, bytes)?, path.to_owned())).expect("the threads run until the batch ends");
        Ok(())
    }

    /// Gives the folders that are still to be synced.
    pub fn finish(self) -> Result<BTreeSet<PathBuf>> {
        drop(self.drafts);
        let results: Vec<_> =
            self.threads.into_iter().map(|thread| thread.join().expect("syncing does not panic")).collect();
        Ok(results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

/// The files are durable when this returns.
pub fn write_all(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let write =
        |(path, bytes): &(PathBuf, Vec<u8>)| settle(draft(path, bytes)?, path).map_err(|cause| unwritable(path, cause));
    files.par_iter().try_for_each(write)?;
    sync_folders(&files.iter().map(|(path, _)| folder_of(path).to_owned()).collect())
}

/// For a file outside the store. Its folder is made if need be.
pub fn write_anywhere(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(folder_of(path))?;
    let mut draft = empty_draft(path)?;
    draft.write_all(bytes).and_then(|()| put_in_place(draft, path))
}

pub fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    settle(draft, path).and_then(|()| sync_folder(folder_of(path)))
}

pub fn empty_draft(path: &Path) -> io::Result<NamedTempFile> {
    // `File::create` follows the umask, so that other users can read a shared store.
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(path), |path| File::create_new(path))
}

fn draft(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let written = empty_draft(path).and_then(|mut file| file.as_file_mut().write_all(bytes).map(|()| file));
    written.map_err(|cause| unwritable(path, cause))
}

/// It goes on after a failure, so that no sender waits for ever.
fn settle_all(waiting: &Mutex<Receiver<Draft>>) -> Result<BTreeSet<PathBuf>> {
    let next = || waiting.lock().expect("no holder panics").recv().ok();
    let settle = |(file, path): Draft| {
        settle(file, &path).map(|()| folder_of(&path).to_owned()).map_err(|cause| unwritable(&path, cause))
    };
    std::iter::from_fn(next).map(settle).collect::<Vec<_>>().into_iter().collect()
}

fn settle(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_data()?;
    Ok(draft.persist(path).map(drop)?)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub fn sync_folders(folders: &BTreeSet<PathBuf>) -> Result<()> {
    folders.par_iter().try_for_each(|folder| sync_folder(folder).map_err(|cause| unwritable(folder, cause)))
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

pub fn unwritable(path: &Path, cause: io::Error) -> Error {
    let hint = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space, as with `sdl gc --keep 1`,",
        _ => "check its permissions and the free space,",
    };
    Error::file("write", path, cause).hint(format!("{hint} or choose another folder with `--store DIR`"))
}
