//! Hears of changes on Linux, where inotify watches one folder at a time. Ignored folders are not watched.
//!
//! Invariant: the kernel queues an event before the write that caused it returns, and the queue is read by the thread
//! that asks. So a file that was saved before the question is always in the answer.

use std::ffi::CString;
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{News, holds_git_state, holds_ignore_rules};
use crate::base::error::{Error, Result};
use crate::source::work_tree::os_path;
use crate::source::{Project, Repository};

const EVENT_BUFFER_BYTES: usize = 16 << 10;
/// The types of NFS, SMB, CIFS, 9P and FUSE, whose files can change on another machine without an event on this one.
const REMOTE_FILE_SYSTEMS: [u32; 5] = [0x6969, 0xFE53_4D42, 0xFF53_4D42, 0x0102_1997, 0x6573_5546];

pub(super) struct Notifier {
    inotify: Inotify,
    folders: FxHashMap<WatchDescriptor, Folder>,
    /// The hashes of the paths of the files that are not ignored. A write to any other, such as a log, is no news.
    files: FxHashSet<u64>,
    store: PathBuf,
}

struct Folder {
    path: PathBuf,
    owner: Owner,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    WorkTree,
    Git,
}

impl Notifier {
    pub fn start(project: &Project, store: &Path) -> Result<Self> {
        if is_remote(&project.root) {
            return Err(Error::file("watch", &project.root, "its file system does not report every change"));
        }
        let inotify = Inotify::init().map_err(|cause| {
            Error::file("watch", &project.root, cause).hint("raise fs.inotify.max_user_instances with `sysctl`")
        })?;
        let mut notifier =
            Self { inotify, folders: FxHashMap::default(), files: FxHashSet::default(), store: store.to_owned() };
        match &project.repository {
            Some(repository) => notifier.watch_repository(project, repository)?,
            None => notifier.watch_unignored(project)?,
        }
        Ok(notifier)
    }

    fn watch_repository(&mut self, project: &Project, repository: &Repository) -> Result<()> {
        for git_folder in repository.git_folders()? {
            for folder in [git_folder.join("info"), git_folder.join("reftable"), git_folder.clone()] {
                self.watch(&folder, Owner::Git)?;
            }
            let branches = WalkBuilder::new(git_folder.join("refs/heads")).standard_filters(false).build();
            for found in branches.flatten().filter(is_folder) {
                self.watch(found.path(), Owner::Git)?;
            }
        }
        if repository.has_work_tree {
            self.watch_unignored(project)?;
            self.watch_tracked(repository)?;
        }
        Ok(())
    }

    /// Watches each folder before it is read, so that a folder that is made meanwhile is either found or reported.
    fn watch_unignored(&mut self, project: &Project) -> Result<()> {
        let store = self.store.clone();
        let is_repository = project.repository.is_some();
        let is_in_tree = move |found: &ignore::DirEntry| {
            let is_other_repository = is_repository && is_folder(found) && found.path().join(".git").exists();
            found.file_name() != ".git" && found.path() != store && !is_other_repository
        };
        let walk = WalkBuilder::new(&project.root)
            .standard_filters(false)
            .git_ignore(true)
            .git_exclude(is_repository)
            .git_global(is_repository)
            .require_git(is_repository)
            .filter_entry(is_in_tree)
            .build();
        for found in walk.flatten() {
            if is_folder(&found) {
                self.watch(found.path(), Owner::WorkTree)?;
            } else {
                self.files.insert(hash(found.path()));
            }
        }
        Ok(())
    }

    /// Git follows a tracked file even where a rule ignores it.
    fn watch_tracked(&mut self, repository: &Repository) -> Result<()> {
        let tracked = repository.bytes(&["ls-files", "-z"], &[])?;
        let mut folders = FxHashSet::default();
        for name in tracked.split(|&byte| byte == 0).map(os_path) {
            if self.files.insert(hash(&repository.root.join(name))) {
                folders.extend(name.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()));
            }
        }
        folders.into_iter().try_for_each(|folder| self.watch(&repository.root.join(folder), Owner::WorkTree))
    }

    fn watch(&mut self, folder: &Path, owner: Owner) -> Result<()> {
        let of_files = WatchMask::CREATE | WatchMask::DELETE | WatchMask::MOVE | WatchMask::MODIFY | WatchMask::ATTRIB;
        match self.inotify.watches().add(folder, of_files | WatchMask::MOVE_SELF | WatchMask::ONLYDIR) {
            Ok(descriptor) => _ = self.folders.insert(descriptor, Folder { path: folder.to_owned(), owner }),
            // The folder above reports it when such a folder comes, or can be read.
            Err(cause) if is_out_of_reach(&cause) => {}
            Err(cause) => {
                return Err(Error::file("watch", folder, cause).hint("raise fs.inotify.max_user_watches with `sysctl`"));
            }
        }
        Ok(())
    }

    pub fn news(&mut self) -> News {
        let mut buffer = [0; EVENT_BUFFER_BYTES];
        let mut news = News::Nothing;
        loop {
            match self.inotify.read_events(&mut buffer) {
                Ok(events) => {
                    for event in events {
                        news = news.max(self.news_of(&event.wd, event.name.map(Path::new), event.mask));
                    }
                }
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => return news,
                Err(_) => return News::Layout,
            }
        }
    }

    fn news_of(&mut self, descriptor: &WatchDescriptor, name: Option<&Path>, kind: EventMask) -> News {
        // An event without a file is about a watched folder itself, or says that the queue has overflowed.
        let (Some(folder), Some(name)) = (self.folders.get(descriptor), name) else { return News::Layout };
        let path = folder.path.join(name);
        if folder.owner == Owner::Git {
            return if holds_git_state(&path) { News::Layout } else { News::Nothing };
        }
        if path == self.store {
            return News::Nothing;
        }
        if kind.contains(EventMask::ISDIR) || holds_ignore_rules(&path) {
            return News::Layout;
        }
        if kind.intersects(EventMask::CREATE | EventMask::MOVED_TO) {
            self.files.insert(hash(&path));
        }
        if self.files.contains(&hash(&path)) { News::Files } else { News::Nothing }
    }
}

fn is_folder(found: &ignore::DirEntry) -> bool {
    found.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_out_of_reach(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied)
}

fn hash(path: &Path) -> u64 {
    xxh3_64(path.as_os_str().as_bytes())
}

fn is_remote(folder: &Path) -> bool {
    let Ok(folder) = CString::new(folder.as_os_str().as_bytes()) else { return false };
    let mut file_system = MaybeUninit::<libc::statfs>::uninit();
    // SAFETY: both pointers are valid for the call, and `file_system` is read only if the call has filled it in.
    unsafe {
        libc::statfs(folder.as_ptr(), file_system.as_mut_ptr()) == 0
            && REMOTE_FILE_SYSTEMS.contains(&(file_system.assume_init().f_type as u32))
    }
}
