//! Reads trees and blobs from git's object database: in this process where that works, and otherwise through `git`.
//!
//! Invariant: both ways give the same answers. The blobs that a partial clone lacks are fetched in one request when
//! they are measured, and not one by one.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::database::Database;
use super::{Entry, Repository, names};
use crate::base::error::{Error, Result};
use crate::base::kinds::Reason;

/// Below this many objects, another git process costs more than it saves.
const OBJECTS_PER_PROCESS: usize = 1000;
/// Each task sets up a reader, which should serve at least this many blobs.
const BLOBS_PER_READER: usize = 8;
const SYMLINK_MODE: &[u8] = b"120000";
const SUBMODULE_MODE: &[u8] = b"160000";

/// The entry for a file that git lists with this mode.
pub(super) fn entry(mode: &[u8], blob: String, path: String) -> Entry {
    match mode {
        SYMLINK_MODE => Entry::skipped(path, Reason::Symlink),
        SUBMODULE_MODE => Entry { blob, ..Entry::skipped(path, Reason::Submodule) },
        _ => Entry { path: path.into(), blob, size: 0, skip: None, on_disk: None },
    }
}

impl Repository {
    pub(super) fn database(&self) -> Option<&Database> {
        self.database.get_or_init(|| Database::open(self.objects_folder.clone(), self.object_format)).as_ref()
    }

    /// The files of a commit. Sizes are left out: in a partial clone, asking for them here fetches blobs one by one.
    pub(super) fn list(&self, commit: &str) -> Result<Vec<Entry>> {
        if let Some(entries) = self.database().and_then(|database| database.list(commit)) {
            return Ok(entries);
        }
        let listing = self.bytes(&["ls-tree", "-r", "-z", "--full-tree", commit], &[])?;
        Ok(names::decode(&listing).split('\0').filter_map(parse_tree_record).collect())
    }

    /// Fills in the size of each entry. They are files of `commit`, or of a work tree that is based on it.
    pub(super) fn measure(&self, entries: Vec<&mut Entry>, commit: Option<&str>) -> Result<()> {
        let mut unmeasured = self.measure_in_process(entries);
        if unmeasured.is_empty() {
            return Ok(());
        }
        if let Some(commit) = commit {
            self.fetch_missing(commit, &unmeasured)?;
        }
        let share = unmeasured.len().div_ceil(rayon::current_num_threads()).max(OBJECTS_PER_PROCESS);
        unmeasured.par_chunks_mut(share).try_for_each(|entries| self.measure_with_git(entries))
    }

    /// Gives back the entries whose size it did not find.
    fn measure_in_process<'e>(&self, entries: Vec<&'e mut Entry>) -> Vec<&'e mut Entry> {
        let Some(database) = self.database() else { return entries };
        let sizes: Vec<Option<u64>> =
            entries.par_iter().map_init(|| database.reader(), |reader, entry| reader.size(&entry.blob)).collect();
        let mut unmeasured = Vec::new();
        for (entry, size) in entries.into_iter().zip(sizes) {
            match size {
                Some(size) => entry.size = size,
                None => unmeasured.push(entry),
            }
        }
        unmeasured
    }

    fn measure_with_git(&self, entries: &mut [&mut Entry]) -> Result<()> {
        let request = one_per_line(entries.iter().map(|entry| entry.blob.as_str()));
        let reply = self.bytes(&["cat-file", "--batch-check", "--buffer"], &request)?;
        for (entry, header) in entries.iter_mut().zip(reply.split(|&byte| byte == b'\n')) {
            entry.size = blob_size(header)? as u64;
        }
        Ok(())
    }

    /// Gets the blobs that a partial clone lacks in one request, the way `git checkout` does.
    fn fetch_missing(&self, commit: &str, entries: &[&mut Entry]) -> Result<()> {
        let Some(remote) = self.promisor_remote()? else { return Ok(()) };
        let objects = self.text(&["rev-list", "--objects", "--no-walk", "--missing=print", commit])?;
        let missing: FxHashSet<&str> = objects.lines().filter_map(|line| line.strip_prefix('?')).collect();
        let blobs = entries.iter().map(|entry| entry.blob.as_str());
        let request = one_per_line(blobs.filter(|blob| missing.contains(blob)));
        if request.is_empty() {
            return Ok(());
        }
        let fetch = [
            "-c",
            "fetch.negotiationAlgorithm=noop",
            "fetch",
            "--no-tags",
            "--no-write-fetch-head",
            "--recurse-submodules=no",
            "--filter=blob:none",
            "--stdin",
            "--",
            &remote,
        ];
        self.bytes(&fetch, &request).map_err(|error| {
            error.hint(format!("this partial clone lacks some files; check that `git fetch {remote}` works"))
        })?;
        Ok(())
    }

    /// The remote from which a partial clone gets what it lacks. Other clones have none.
    fn promisor_remote(&self) -> Result<Option<String>> {
        let pattern = r"^(remote\..*\.promisor|extensions\.partialclone)$";
        let settings = self.answer(&["config", "--get-regexp", pattern])?.unwrap_or_default();
        let remote = settings.lines().find_map(|line| match line.strip_prefix("remote.") {
            Some(setting) => setting.strip_suffix(".promisor true"),
            None => line.strip_prefix("extensions.partialclone "),
        });
        Ok(remote.map(str::to_owned))
    }

    /// Whether git can give all of these blobs.
    pub fn has_blobs(&self, blobs: &[&str]) -> bool {
        let request = one_per_line(blobs.iter().copied());
        let Ok(reply) = self.bytes(&["cat-file", "--batch-check", "--buffer"], &request) else { return false };
        reply.split(|&byte| byte == b'\n').take(blobs.len()).all(|header| blob_size(header).is_ok())
    }

    /// The content of each blob, in order.
    pub fn read_blobs(&self, blobs: &[&str]) -> Result<Vec<Vec<u8>>> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        match self.read_in_process(blobs) {
            Some(contents) => Ok(contents),
            None => self.read_with_git(blobs),
        }
    }

    fn read_in_process(&self, blobs: &[&str]) -> Option<Vec<Vec<u8>>> {
        let database = self.database()?;
        let blobs = blobs.par_iter().with_min_len(BLOBS_PER_READER);
        blobs.map_init(|| database.reader(), |reader, blob| reader.blob(blob)).collect()
    }

    /// For each blob, git prints a header on a line of its own, the content, and a line end.
    fn read_with_git(&self, blobs: &[&str]) -> Result<Vec<Vec<u8>>> {
        let reply = self.bytes(&["cat-file", "--batch", "--buffer"], &one_per_line(blobs.iter().copied()))?;
        let cut_short = || Error::system("`git cat-file` stopped in the middle of an object");
        let mut contents = Vec::with_capacity(blobs.len());
        let mut rest = reply.as_slice();
        for _ in blobs {
            let header_end = memchr::memchr(b'\n', rest).ok_or_else(cut_short)?;
            let start = header_end + 1;
            let end = start + blob_size(&rest[..header_end])?;
            contents.push(rest.get(start..end).ok_or_else(cut_short)?.to_vec());
            rest = rest.get(end + 1..).unwrap_or_default();
        }
        Ok(contents)
    }
}

/// `ls-tree` prints a file as `MODE TYPE ID`, a tab, and the path.
fn parse_tree_record(record: &str) -> Option<Entry> {
    let (fields, path) = record.split_once('\t')?;
    let mut fields = fields.split(' ');
    let mode = fields.next()?;
    let blob = fields.nth(1)?;
    Some(entry(mode.as_bytes(), blob.into(), path.into()))
}

fn one_per_line<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<u8> {
    ids.flat_map(|id| [id, "\n"]).collect::<String>().into_bytes()
}

/// `cat-file` heads each object with `ID blob SIZE`, or says `ID missing`.
fn blob_size(header: &[u8]) -> Result<usize> {
    let header = String::from_utf8_lossy(header);
    let size = header.split_once(" blob ").and_then(|(_, size)| size.parse().ok());
    size.ok_or_else(|| {
        Error::input(format!("git cannot read an object: {header}"))
            .hint("run `git fsck` to check the repository, or clone it again")
    })
}
