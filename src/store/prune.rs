//! Deletes what live servers have made and no longer need, whether those servers still run or were killed.
//!
//! Invariant: only refs and manifests that a live server made are deleted, and only shards that no manifest lists. So
//! an index that the user built or pulled stays, even if no ref names it.

use rustc_hash::FxHashSet;

use super::gc::{self, Swept};
use super::lease::Leases;
use super::{Store, layout, names_in};
use crate::base::error::{ErrorKind, Result};
use crate::base::ids::IndexId;

/// The commits whose indexes stay, as the cache for a switch back to a branch and as the base of a delta.
const COMMITS_KEPT: usize = 2;

/// Gives `false`, and deletes nothing, if the store is in use. It never waits.
pub fn prune(store: &Store) -> Result<bool> {
    let Some(_alone) = store.try_hold_alone()? else { return Ok(false) };
    let _phase = tracing::info_span!("prune").entered();
    let Leases { claimed, abandoned } = Leases::read(store);
    let mut needs = Needs::of_refs(store);
    needs.by_servers.extend(claimed.iter().flat_map(|at| at.manifest_ids()).cloned());

    let mut unneeded = FxHashSet::default();
    let mut records = abandoned;
    for id in names_in(&store.root.join(layout::LIVE_MADE)).iter().filter_map(|name| name.parse::<IndexId>().ok()) {
        let record = format!("{}/{id}", layout::LIVE_MADE);
        if needs.by_user.contains(&id) {
            // The user has built the same index, which is theirs from now on.
            records.push(record);
        } else if !needs.by_servers.contains(&id) {
            records.push(record);
            unneeded.insert(id);
        }
    }

    let reached = files_of_other_manifests(store, &unneeded)?;
    let mut swept = Swept::default();
    gc::sweep(store, needs.expired_refs, &reached, &mut swept)?;
    gc::remove(store, &records, &mut swept)?;
    Ok(true)
}

/// The manifests that the refs of a store name.
#[derive(Default)]
struct Needs {
    by_user: FxHashSet<IndexId>,
    by_servers: FxHashSet<IndexId>,
    /// The names of the refs that live servers wrote for older commits.
    expired_refs: Vec<String>,
}

impl Needs {
    fn of_refs(store: &Store) -> Self {
        let mut needs = Self::default();
        let mut live_commits = 0;
        for listed in store.refs() {
            let Ok(at) = &listed.at else { continue };
            if !store.is_live_ref(&listed.name) {
                needs.by_user.extend(at.manifest_ids().cloned());
            } else if listed.is_latest() || live_commits < COMMITS_KEPT {
                live_commits += usize::from(!listed.is_latest());
                needs.by_servers.extend(at.manifest_ids().cloned());
            } else {
                needs.expired_refs.push(listed.name);
            }
        }
        needs
    }
}

/// The names of all the manifests but `unneeded`, and of their shards.
fn files_of_other_manifests(store: &Store, unneeded: &FxHashSet<IndexId>) -> Result<FxHashSet<String>> {
    let mut files = FxHashSet::default();
    for id in store.ids_in(layout::MANIFESTS).iter().filter_map(|id| id.parse::<IndexId>().ok()) {
        if unneeded.contains(&id) {
            continue;
        }
        files.insert(layout::manifest(&id));
        match store.manifest(&id) {
            Ok(manifest) => {
                for (table, shards) in &manifest.tables {
                    files.extend(shards.iter().map(|shard| layout::shard(table, &shard.hash)));
                }
            }
            // The build that mends a damaged manifest writes its shards too. One that is merely closed to this user
            // may be sound.
            Err(error) if error.kind == ErrorKind::DamagedStore && is_readable(store, &id) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(files)
}

fn is_readable(store: &Store, manifest: &IndexId) -> bool {
    std::fs::read(store.root.join(layout::manifest(manifest))).is_ok()
}
