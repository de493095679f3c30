//! Moves indexes to and from object storage, which has the layout of a store.
//!
//! Invariant: in either direction, manifests follow their shards and refs go last.

mod connect;
mod find;
mod requests;

use std::fs::File;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStore;
use rayon::prelude::*;
use serde::Serialize;
use tokio::runtime::Runtime;

use super::bundle::{BundledShard, ManifestFile};
use super::inherit::COSTLY_LAYERS;
use super::manifest::{MAX_MANIFEST_BYTES, Manifest};
use super::{Bundle, Latest, Ref, Store, Writer, layout};
use crate::base::error::Result;
use crate::base::ids::IndexId;
use crate::base::progress::Progress;

/// How many requests are under way together.
const AT_ONCE: usize = 16;

pub struct Remote {
    objects: Arc<dyn ObjectStore>,
    /// The folder, or the URL without its credentials.
    pub shown: String,
    /// The parts of the URL that no message may hold.
    secrets: Vec<String>,
    is_http: bool,
    runtime: Runtime,
    /// A remote that is a folder is also a store, and this keeps `gc` out of it.
    _lock: Option<File>,
}

/// What a push or a pull had to transfer.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Moved {
    pub shards: usize,
    pub shards_moved: usize,
    pub bytes_moved: u64,
}

impl Moved {
    fn of(bundle: &Bundle, moved: &[BundledShard]) -> Self {
        let bytes_moved = moved.iter().map(|shard| shard.entry.bytes).sum();
        Self { shards: bundle.shards().len(), shards_moved: moved.len(), bytes_moved }
    }
}

impl Remote {
    /// Sends a bundle. Without `force`, a file that is there with the right size is taken to be whole.
    pub fn push(
        &self,
        store: &Store,
        bundle: &Bundle,
        as_latest: bool,
        force: bool,
        progress: &dyn Progress,
    ) -> Result<Moved> {
        let _phase = tracing::info_span!("push").entered();
        let latest = if as_latest { Latest::Replace } else { Latest::Leave };
        self.runtime.block_on(async {
            let shards = if force { bundle.shards() } else { self.missing_shards(bundle).await? };
            self.upload(store, &shards, progress).await?;
            for (name, bytes) in bundle.manifest_files() {
                if force || self.lacks(&name, bytes.len() as u64).await? {
                    self.put(&name, bytes.clone()).await?;
                }
            }
            for name in bundle.at.file_names(latest) {
                let mut at = bundle.at.clone();
                if let Ok(Some(replaced)) = self.read_ref(name.clone()).await
                    && !force
                {
                    keep_costly_layers(&mut at, replaced);
                }
                self.put(&name, at.to_bytes().into()).await?;
            }
            Ok(Moved::of(bundle, &shards))
        })
    }

    async fn missing_shards<'b>(&self, bundle: &'b Bundle) -> Result<Vec<BundledShard<'b>>> {
        let shards = bundle.shards();
        let ask = async |shard: &BundledShard| self.lacks(&shard.file_name(), shard.entry.bytes).await;
        let answers: Vec<bool> = stream::iter(&shards).map(ask).buffered(AT_ONCE).try_collect().await?;
        let missing = shards.into_iter().zip(answers).filter(|&(_, is_missing)| is_missing);
        Ok(missing.map(|(shard, _)| shard).collect())
    }

    async fn lacks(&self, name: &str, size: u64) -> Result<bool> {
        Ok(self.size(name).await? != Some(size))
    }

    async fn upload(&self, store: &Store, shards: &[BundledShard<'_>], progress: &dyn Progress) -> Result<()> {
        progress.start("uploading", shards.len());
        let upload_one = async |shard: &BundledShard| {
            self.put(&shard.file_name(), store.load(shard.table, shard.entry)?).await?;
            progress.advance(1);
            Ok(())
        };
        stream::iter(shards).map(upload_one).buffer_unordered(AT_ONCE).try_collect().await
    }

    /// Fetches and checks the manifests that `at` names.
    pub fn bundle(&self, at: Ref) -> Result<Bundle> {
        let manifests = at.manifest_ids().map(|id| self.manifest_file(id)).collect::<Result<_>>()?;
        Bundle::new(at, manifests)
    }

    fn manifest_file(&self, id: &IndexId) -> Result<ManifestFile> {
        let name = layout::manifest(id);
        let bytes = self.runtime.block_on(self.get_required(&name, MAX_MANIFEST_BYTES))?;
        let manifest = Manifest::parse(&bytes, id, |cause| self.damaged(&name, cause))?;
        Ok(ManifestFile { manifest, bytes })
    }

    /// Fetches a bundle into `store`. What arrived before a failure stays, so another try goes on from there.
    pub fn pull(&self, store: &Store, bundle: &Bundle, make_latest: bool, progress: &dyn Progress) -> Result<Moved> {
        let _phase = tracing::info_span!("pull").entered();
        let writer = Writer::open_for_copies(store)?;
        let missing: Vec<BundledShard> =
            bundle.shards().into_par_iter().filter(|shard| !writer.has_shard(shard.table, shard.entry)).collect();
        self.runtime.block_on(self.download(&writer, &missing, progress))?;
        bundle.publish(&writer, if make_latest { Latest::Replace } else { Latest::Leave })?;
        Ok(Moved::of(bundle, &missing))
    }

    async fn download(&self, writer: &Writer<'_>, shards: &[BundledShard<'_>], progress: &dyn Progress) -> Result<()> {
        progress.start("downloading", shards.len());
        let download_one = async |shard: &BundledShard| {
            let name = shard.file_name();
            let bytes = self.get_required(&name, shard.entry.bytes).await?;
            shard.entry.check(&bytes).map_err(|cause| self.damaged(&name, cause))?;
            writer.put_shard_bytes(shard.table, &shard.entry.hash, &bytes)?;
            progress.advance(1);
            Ok(())
        };
        stream::iter(shards).map(download_one).buffer_unordered(AT_ONCE).try_collect().await
    }
}

/// A plain build of the same index must not take away the layers that someone has paid for.
fn keep_costly_layers(at: &mut Ref, replaced: Ref) {
    if replaced.index != at.index {
        return;
    }
    for (name, layer) in replaced.layers {
        if COSTLY_LAYERS.contains(&name.as_str()) {
            at.layers.entry(name).or_insert(layer);
        }
    }
}
