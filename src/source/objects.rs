//! Reads trees and blobs from git's object database.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::database::{Database, Reader};
use super::{Entry, Repository};
use crate::base::error::{Error, Result};
use crate::base::kinds::Reason;

/// Below this many objects, another git process costs more than it saves.
const OBJECTS_PER_PROCESS: usize = 1000;

/// The entry for a file that git lists with this mode.
pub(super) fn entry(mode: &[u8], blob: String, path: String) -> Entry {
    match mode {
        b"120000" => Entry::skipped(path, Reason::Symlink),
        b"160000" => Entry { blob, ..Entry::skipped(path, Reason::Submodule) },
        _ => Entry { path: path.into(), blob, size: 0, skip: None, on_disk: None },
    }
}

impl Repository {
    pub(super) fn database(&self) -> Option<&Database> {
        self.database.get_or_init(|| Database::open(self.objects_folder.clone(), self.sha256)).as_ref()
    }

    /// Sizes are left out: in a partial clone, asking for them here fetches blobs one by one.
    pub(super) fn list(&self, commit: &str) -> Result<Vec<Entry>> {
        if let Some(entries) = self.database().and_then(|database| database.list(commit)) {
            return Ok(entries);
        }
        let listing = self.bytes(&["ls-tree", "-r", "-z", "--full-tree", commit], &[])?;
        let parse = |record: &str| {
            let (fields, path) = record.split_once('\t')?;
            let mut fields = fields.split(' ');
            Some(entry(fields.next()?.as_bytes(), fields.nth(1)?.into(), path.into()))
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(parse).collect())
    }

    pub(super) fn measure(&self, mut entries: Vec<&mut Entry>, commit: Option<&str>) -> Result<()> {
        let database = self.database();
        let is_unknown = |reader: &mut Option<Reader>, entry: &mut &mut Entry| {
            reader.as_mut().and_then(|reader| reader.size(&entry.blob)).map(|size| entry.size = size).is_none()
        };
        let unknown: Vec<bool> =
            entries.par_iter_mut().map_init(|| database.map(Database::reader), is_unknown).collect();
        let mut unknown = unknown.into_iter();
        entries.retain(|_| unknown.next() == Some(true));
        if let Some(commit) = commit.filter(|_| !entries.is_empty()) {
            self.fetch_missing(commit, &entries)?;
        }
        let share = entries.len().div_ceil(rayon::current_num_threads()).max(OBJECTS_PER_PROCESS);
        entries.par_chunks_mut(share).try_for_each(|entries| {
            let request = lines(entries.iter().map(|entry| entry.blob.as_str()));
            let reply = self.bytes(&["cat-file", "--batch-check", "--buffer"], &request)?;
            for (entry, header) in entries.iter_mut().zip(reply.split(|&byte| byte == b'\n')) {
                entry.size = blob_size(header)? as u64;
            }
            Ok(())
        })
    }

    /// Gets the blobs that a partial clone lacks in one request, the way `git checkout` does.
    fn fetch_missing(&self, commit: &str, entries: &[&mut Entry]) -> Result<()> {
        let pattern = r"^(remote\..*\.promisor|extensions\.partialclone)$";
        let settings = self.answer(&["config", "--get-regexp", pattern])?.unwrap_or_default();
        let promisor = settings.lines().find_map(|line| {
            line.strip_prefix("extensions.partialclone ")
                .or_else(|| line.strip_prefix("remote.")?.strip_suffix(".promisor true"))
        });
        let Some(remote) = promisor else { return Ok(()) };
        let objects = self.text(&["rev-list", "--objects", "--no-walk", "--missing=print", commit])?;
        let missing: FxHashSet<&str> = objects.lines().filter_map(|l| l.strip_prefix('?')).collect();
        let blobs = entries.iter().map(|entry| entry.blob.as_str());
        let request = lines(blobs.filter(|blob| missing.contains(blob)));
        if request.is_empty() {
            return Ok(());
        }
        let fetch = "-c fetch.negotiationAlgorithm=noop fetch --no-tags --no-write-fetch-head \
                     --recurse-submodules=no --filter=blob:none --stdin --";
        let args: Vec<&str> = fetch.split(' ').chain([remote]).collect();
        self.bytes(&args, &request).map(drop).map_err(|error| {
            error.hint(format!("this partial clone lacks some files; check that `git fetch {remote}` works"))
        })
    }

    pub fn read_blobs(&self, blobs: &[&str]) -> Result<Vec<Vec<u8>>> {
        let read = |database: &Database| {
            blobs.par_iter().with_min_len(8).map_init(|| database.reader(), |reader, blob| reader.blob(blob)).collect()
        };
        if let Some(contents) = if blobs.is_empty() { Some(Vec::new()) } else { self.database().and_then(read) } {
            return Ok(contents);
        }
        let reply = self.bytes(&["cat-file", "--batch", "--buffer"], &lines(blobs.iter().copied()))?;
        let mut rest = reply.as_slice();
        let mut next = || {
            let cut_short = || Error::new("`git cat-file` stopped in the middle of an object");
            let start = memchr::memchr(b'\n', rest).ok_or_else(cut_short)? + 1;
            let end = start + blob_size(&rest[..start - 1])?;
            let content = rest.get(start..end).ok_or_else(cut_short)?.to_vec();
            rest = rest.get(end + 1..).unwrap_or_default();
            Ok(content)
        };
        blobs.iter().map(|_| next()).collect()
    }
}

fn lines<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<u8> {
    ids.flat_map(|id| [id, "\n"]).collect::<String>().into_bytes()
}

/// `cat-file` heads each object with `ID blob SIZE`, or says `ID missing`.
fn blob_size(header: &[u8]) -> Result<usize> {
    let header = String::from_utf8_lossy(header);
    header.split_once(" blob ").and_then(|(_, size)| size.parse().ok()).ok_or_else(|| {
        Error::new(format!("git cannot read an object: {header}"))
            .hint("run `git fsck` to check the repository, or clone it again")
    })
}
