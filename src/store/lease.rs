//! What a live server records in a store: that it runs, which indexes it serves, and what it has made.
//!
//! Invariant: a live server marks every ref that it writes, and never replaces a ref without that mark. It writes its
//! other records under the store's shared lock, so whoever holds that lock alone reads them whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::durable::{self, unwritable};
use super::writer::touch;
use super::{Ref, Store, Writer, layout, names_in, prune};
use crate::base::error::Result;

const LOCK_EXTENSION: &str = "lock";

/// A running server's claim on its indexes. The system releases the lock however the server ends.
pub struct Lease {
    store: Store,
    lock: NamedTempFile,
}

/// Keeps pruning and `gc` out from the start of a build until its index is claimed.
pub struct Building<'a> {
    lease: &'a Lease,
    /// The ids of the manifests that were there before the build.
    earlier_manifests: Vec<String>,
    _writer: Writer<'a>,
}

impl Lease {
    /// Makes the store if there is none.
    pub fn take(store: &Store) -> Result<Self> {
        let _writer = Writer::open_for_copies(store)?;
        let lock = lock_new_file(&store.root).map_err(|cause| unwritable(&store.root, cause))?;
        Ok(Self { store: store.clone(), lock })
    }

    /// A lease is lost when someone deletes the store.
    pub fn is_lost(&self) -> bool {
        !self.lock.path().exists()
    }

    pub fn start_build(&self) -> Result<Building<'_>> {
        let writer = Writer::open_for_copies(&self.store)?;
        Ok(Building { lease: self, earlier_manifests: self.store.ids_in(layout::MANIFESTS), _writer: writer })
    }

    /// Makes `at` the latest build, unless the user has built or pulled one. Gives `false` if the store is in use.
    pub fn offer_as_latest(&self, at: &Ref) -> Result<bool> {
        if self.store.users_latest().is_some() {
            return Ok(true);
        }
        let Some(_alone) = self.store.try_hold_alone()? else { return Ok(false) };
        // A build of the user's may have ended just before the lock was taken.
        if self.store.users_latest().is_none() {
            let file = self.store.root.join(layout::LATEST);
            durable::write_anywhere(&file, &at.to_live_bytes()).map_err(|cause| unwritable(&file, cause))?;
        }
        Ok(true)
    }

    /// Gives up every claim, and prunes if the store is not in use. Otherwise the next server prunes.
    pub fn release(self) -> Result<()> {
        let Self { store, lock } = self;
        drop(lock);
        prune::prune(&store).map(drop)
    }
}

impl Building<'_> {
    /// Records that the server made `built`, and that it serves these indexes and no others.
    pub fn claim(&self, built: &Ref, served: &[&Ref]) -> Result<()> {
        self.write_records(built, served).map_err(|cause| unwritable(&self.lease.store.root, cause))
    }

    /// Ends the build, and makes `built` the index of its commit if that has none.
    pub fn finish(self, built: &Ref) -> Result<()> {
        let Some(commit) = built.exact_commit() else { return Ok(()) };
        let store = &self.lease.store;
        offer_commit_ref(store, &layout::commit_ref(commit), built).map_err(|cause| unwritable(&store.root, cause))
    }

    fn write_records(&self, built: &Ref, served: &[&Ref]) -> io::Result<()> {
        let store = &self.lease.store;
        for id in built.manifest_ids() {
            if !self.earlier_manifests.iter().any(|earlier| earlier == id.as_str()) {
                File::create(store.root.join(layout::LIVE_MADE).join(id.as_str()))?;
            }
        }
        fs::write(claims_beside(self.lease.lock.path()), serde_json::to_vec(served)?)
    }
}

fn lock_new_file(store: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(store.join(layout::LIVE_MADE))?;
    let servers = store.join(layout::LIVE_SERVERS);
    fs::create_dir_all(&servers)?;
    let suffix = format!(".{LOCK_EXTENSION}");
    let lock = tempfile::Builder::new().prefix("").suffix(&suffix).make_in(servers, |path| File::create_new(path))?;
    lock.as_file().lock()?;
    Ok(lock)
}

/// The file that lists the indexes of the server that holds `lock`. Windows lets nobody else read a locked file.
fn claims_beside(lock: &Path) -> PathBuf {
    lock.with_extension("json")
}

/// Writes the ref of a commit that has none. A build of the user's wins even if it ends at this very moment.
fn offer_commit_ref(store: &Store, name: &str, at: &Ref) -> io::Result<()> {
    let file = store.root.join(name);
    if file.exists() {
        // Pruning goes by the dates of the refs.
        return if store.is_live_ref(name) { touch(&file) } else { Ok(()) };
    }
    let mut draft = durable::empty_draft(&file)?;
    draft.write_all(&at.to_live_bytes())?;
    draft.as_file().sync_data()?;
    match draft.persist_noclobber(&file) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

/// What the live servers of a store have recorded.
#[derive(Default)]
pub(super) struct Leases {
    /// The indexes that running servers claim.
    pub claimed: Vec<Ref>,
    /// The names of the files that ended servers have left.
    pub abandoned: Vec<String>,
}

impl Leases {
    pub fn read(store: &Store) -> Self {
        let mut leases = Self::default();
        for name in names_in(&store.root.join(layout::LIVE_SERVERS)) {
            let name = format!("{}/{name}", layout::LIVE_SERVERS);
            let file = store.root.join(&name);
            if !is_locked(&file.with_extension(LOCK_EXTENSION)) {
                leases.abandoned.push(name);
            } else if name.ends_with(layout::JSON_SUFFIX) {
                let claims = fs::read(file).unwrap_or_default();
                leases.claimed.extend(serde_json::from_slice::<Vec<Ref>>(&claims).unwrap_or_default());
            }
        }
        leases
    }
}

/// In doubt a file counts as locked, since its server's indexes are then kept.
fn is_locked(file: &Path) -> bool {
    match File::open(file) {
        Ok(file) => file.try_lock_shared().is_err(),
        Err(cause) => cause.kind() != ErrorKind::NotFound,
    }
}
