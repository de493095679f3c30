//! Reads git's objects in this process, which is several times faster than asking `git`.
//!
//! Invariant: every answer is optional. Whatever this reader cannot give, such as the blobs that a partial clone
//! lacks, is left to the `git` program.

use std::path::PathBuf;
use std::sync::Arc;

use gix_hash::ObjectId;
use gix_object::{CommitRefIter, Find, FindHeader, Kind, TreeRefIter};
use gix_odb::{Cache, Store, store::Handle};
use gix_pack::cache::lru::MemoryCappedHashmap;
use rayon::prelude::*;

use super::git::ObjectFormat;
use super::loose::Loose;
use super::{Entry, names, objects};

/// How much each reader keeps of the unpacked objects that others are stored as differences from.
const BASE_CACHE_BYTES: usize = 16 << 20;
/// Git's own default for `core.maxTreeDepth`.
const MAX_TREE_DEPTH: usize = 2048;

pub(super) struct Database {
    store: Arc<Store>,
    /// The folder of the repository's own objects, and those that it borrows from.
    folders: Arc<[PathBuf]>,
}

/// One thread's way into the database.
pub(super) struct Reader {
    loose: Loose,
    /// It finds any object, and is asked for those that are not loose.
    packed: Cache<Handle<Arc<Store>>>,
}

/// A folder of a commit that is still to be read.
struct Folder {
    /// It is empty or ends with `/`.
    path: String,
    tree: ObjectId,
}

/// What lies directly in one folder.
#[derive(Default)]
struct Children {
    files: Vec<Entry>,
    folders: Vec<Folder>,
}

impl Database {
    pub fn open(folder: PathBuf, format: ObjectFormat) -> Option<Self> {
        let hash = match format {
            ObjectFormat::Sha1 => gix_hash::Kind::Sha1,
            ObjectFormat::Sha256 => gix_hash::Kind::Sha256,
        };
        let store = Store::at_opts(folder.clone(), hash, &mut std::iter::empty(), Default::default()).ok()?;
        let mut folders = vec![folder];
        folders.extend(store.alternate_db_paths().ok()?);
        Some(Self { store: Arc::new(store), folders: folders.into() })
    }

    pub fn reader(&self) -> Reader {
        let packed = self.store.to_cache_arc().with_pack_cache(|| Box::new(MemoryCappedHashmap::new(BASE_CACHE_BYTES)));
        Reader { loose: Loose::new(self.folders.clone()), packed }
    }

    /// The committer's date, in seconds since 1970.
    pub fn date(&self, commit: &str) -> Option<u64> {
        let commit = parse_id(commit)?;
        let bytes = self.reader().find(commit, Kind::Commit)?;
        let committer = CommitRefIter::from_bytes(&bytes, commit.kind()).committer().ok()?;
        committer.seconds().try_into().ok()
    }

    /// The files of a commit, in no order. The folders of each depth are read side by side.
    pub fn list(&self, commit: &str) -> Option<Vec<Entry>> {
        let commit = parse_id(commit)?;
        let bytes = self.reader().find(commit, Kind::Commit)?;
        let root = CommitRefIter::from_bytes(&bytes, commit.kind()).tree_id().ok()?;

        let mut files = Vec::new();
        let mut level = vec![Folder { path: String::new(), tree: root }];
        for _ in 0..MAX_TREE_DEPTH {
            let read = level.par_iter().map_init(|| self.reader(), Reader::children);
            let read: Vec<Children> = read.collect::<Option<_>>()?;
            level.clear();
            for children in read {
                files.extend(children.files);
                level.extend(children.folders);
            }
            if level.is_empty() {
                return Some(files);
            }
        }
        None
    }
}

impl Reader {
    pub fn size(&mut self, blob: &str) -> Option<u64> {
        let id = parse_id(blob)?;
        if let Some(size) = self.loose.size(blob, "blob") {
            return Some(size);
        }
        match self.packed.try_header(&id) {
            Ok(Some(header)) if header.kind == Kind::Blob => Some(header.size),
            _ => None,
        }
    }

    pub fn blob(&mut self, blob: &str) -> Option<Vec<u8>> {
        self.find(parse_id(blob)?, Kind::Blob)
    }

    fn find(&mut self, id: ObjectId, kind: Kind) -> Option<Vec<u8>> {
        if let Some(content) = self.loose.content(&id.to_string(), &kind.to_string()) {
            return Some(content);
        }
        match self.packed.try_find(&id, &mut Vec::new()) {
            Ok(Some(object)) if object.kind == kind => Some(object.data.to_vec()),
            _ => None,
        }
    }

    fn children(&mut self, folder: &Folder) -> Option<Children> {
        let tree = self.find(folder.tree, Kind::Tree)?;
        let mut children = Children::default();
        for child in TreeRefIter::from_bytes(&tree, folder.tree.kind()) {
            let child = child.ok()?;
            let path = [folder.path.as_str(), &names::decode(child.filename)].concat();
            if child.mode.is_tree() {
                children.folders.push(Folder { path: path + "/", tree: child.oid.to_owned() });
            } else {
                children.files.push(objects::entry(child.mode.kind().as_octal_str(), child.oid.to_string(), path));
            }
        }
        Some(children)
    }
}

fn parse_id(id: &str) -> Option<ObjectId> {
    ObjectId::from_hex(id.as_bytes()).ok()
}
