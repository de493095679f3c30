//! Moves indexes to and from object storage, which has the layout of a store.
//!
//! Invariant: in either direction, manifests follow their shards and refs go last.

mod connect;
mod find;

use std::fs::File;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::{ObjectStore, ObjectStoreExt};
use rayon::prelude::*;
use serde::Serialize;

use super::inherit::COSTLY_LAYERS;
use super::manifest::{MAX_MANIFEST_BYTES, Manifest, ShardEntry};
use super::{Bundle, Ref, Store, Writer, layout};
use crate::base::error::{Error, Result};
use crate::base::ids::IndexId;
use crate::base::progress::Progress;
use crate::base::text;

const AT_ONCE: usize = 16;

pub struct Remote {
    objects: Arc<dyn ObjectStore>,
    /// Without credentials.
    pub shown: String,
    /// The parts of the URL that no message may hold.
    hidden: Vec<String>,
    is_http: bool,
    runtime: tokio::runtime::Runtime,
    /// A folder is a store, which `gc` may be run on.
    _lock: Option<File>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Moved {
    pub shards: usize,
    pub shards_moved: usize,
    pub bytes_moved: u64,
}

impl Moved {
    fn of(bundle: &Bundle, moved: &[(&str, &ShardEntry)]) -> Self {
        let bytes_moved = moved.iter().map(|(_, shard)| shard.bytes).sum();
        Self { shards: bundle.shards().len(), shards_moved: moved.len(), bytes_moved }
    }
}

impl Remote {
    /// Without `force`, a shard that is there with the right size is taken to be whole.
    pub fn push(
        &self,
        store: &Store,
        bundle: &Bundle,
        as_latest: bool,
        force: bool,
        progress: &dyn Progress,
    ) -> Result<Moved> {
        let is_missing = async |(table, shard): (&str, &ShardEntry)| {
            Ok(force || self.size(&layout::shard(table, &shard.hash)).await? != Some(shard.bytes))
        };
        let upload = async |&(table, shard): &(&str, &ShardEntry)| {
            self.put(&layout::shard(table, &shard.hash), store.load(table, shard)?).await.map(|()| progress.advance(1))
        };
        self.runtime.block_on(async {
            let shards = bundle.shards();
            let lacks: Vec<bool> = stream::iter(shards.clone()).map(is_missing).buffered(AT_ONCE).try_collect().await?;
            let missing: Vec<_> =
                shards.into_iter().zip(lacks).filter_map(|(shard, lacks)| lacks.then_some(shard)).collect();
            progress.start("uploading", missing.len());
            stream::iter(&missing).map(upload).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
            for (name, bytes) in bundle.manifest_files() {
                if force || self.size(&name).await? != Some(bytes.len() as u64) {
                    self.put(&name, bytes.clone()).await?;
                }
            }
            for name in bundle.at.names(as_latest) {
                // A plain build of the same index must not take away what someone has paid for.
                let (mut at, there) = (bundle.at.clone(), self.read_ref(name.clone()).await.ok().flatten());
                let layers =
                    there.filter(|there| there.index == at.index && !force).into_iter().flat_map(|there| there.layers);
                layers
                    .filter(|(layer, _)| COSTLY_LAYERS.contains(&&**layer))
                    .for_each(|(layer, id)| _ = at.layers.entry(layer).or_insert(id));
                self.put(&name, at.to_bytes().into()).await?;
            }
            Ok(Moved::of(bundle, &missing))
        })
    }

    pub fn bundle(&self, at: Ref) -> Result<Bundle> {
        let read = |id: &IndexId| {
            let name = layout::manifest(id);
            let bytes = self.runtime.block_on(self.needed(&name, MAX_MANIFEST_BYTES))?;
            Ok((Manifest::parse(&bytes, id, |cause| self.damaged(&name, cause))?, bytes))
        };
        let manifests = at.manifest_ids().map(read).collect::<Result<_>>()?;
        Bundle::new(at, manifests)
    }

    /// What arrived before a failure stays, so another try goes on from there.
    pub fn pull(&self, store: &Store, bundle: &Bundle, make_latest: bool, progress: &dyn Progress) -> Result<Moved> {
        let writer = Writer::open(store, 0)?;
        let missing: Vec<_> =
            bundle.shards().into_par_iter().filter(|(table, shard)| !writer.has_shard(table, shard)).collect();
        progress.start("downloading", missing.len());
        let download = async |&(table, shard): &(&str, &ShardEntry)| {
            let name = layout::shard(table, &shard.hash);
            let bytes = self.needed(&name, shard.bytes).await?;
            shard.check(&bytes).map_err(|cause| self.damaged(&name, cause))?;
            writer.put_shard_bytes(table, &shard.hash, &bytes).map(|()| progress.advance(1))
        };
        self.runtime.block_on(stream::iter(&missing).map(download).buffer_unordered(AT_ONCE).try_collect::<()>())?;
        bundle.publish(&writer, make_latest)?;
        Ok(Moved::of(bundle, &missing))
    }

    async fn size(&self, name: &str) -> Result<Option<u64>> {
        Ok(self.found("look for", name, self.objects.head(&name.into()).await)?.map(|object| object.size))
    }

    async fn put(&self, name: &str, bytes: Bytes) -> Result<()> {
        self.objects.put(&name.into(), bytes.into()).await.map(drop).map_err(|cause| self.failed("write", name, &cause))
    }

    /// It stops at `limit`, whatever size the server claims.
    async fn get(&self, name: &str, limit: u64) -> Result<Option<Bytes>> {
        let Some(object) = self.found("read", name, self.objects.get(&name.into()).await)? else { return Ok(None) };
        let (mut bytes, claimed, mut parts) = (Vec::new(), object.meta.size, object.into_stream());
        while let Some(part) = parts.try_next().await.map_err(|cause| self.failed("read", name, &cause))? {
            bytes.extend_from_slice(&part);
            if claimed.max(bytes.len() as u64) > limit {
                return Err(self.damaged(name, super::too_large(limit)));
            }
        }
        Ok(Some(bytes.into()))
    }

    async fn needed(&self, name: &str, limit: u64) -> Result<Bytes> {
        self.get(name, limit).await?.ok_or_else(|| self.damaged(name, "it is missing"))
    }

    fn found<T>(&self, action: &str, name: &str, answer: object_store::Result<T>) -> Result<Option<T>> {
        match answer {
            Ok(found) => Ok(Some(found)),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(cause) => Err(self.failed(action, name, &cause)),
        }
    }

    fn failed(&self, action: &str, name: &str, cause: &object_store::Error) -> Error {
        use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
        let hint = match cause {
            PermissionDenied { .. } | Unauthenticated { .. } => {
                "check the credentials (AWS_*, GOOGLE_* or AZURE_* in the environment), and that they may list and read"
            }
            NotFound { .. } => "check that the bucket exists",
            _ => "check the URL, the network and the credentials, then try again; nothing is moved twice",
        };
        let first_cause = std::iter::successors(Some(cause as &dyn std::error::Error), |cause| cause.source()).last();
        let mut cause = cause.to_string();
        if let Some(first) = first_cause.map(ToString::to_string).filter(|first| !cause.contains(first)) {
            cause += &format!(": {first}");
        }
        let cause = self.hidden.iter().fold(cause, |cause, secret| cause.replace(secret, "…"));
        let cause = text::clip(text::collapse(&cause), 600);
        Error::new(format!("cannot {action} {name} at {}: {}", self.shown, text::printable(&cause))).hint(hint)
    }

    fn damaged(&self, name: &str, cause: impl std::fmt::Display) -> Error {
        Error::new(format!("cannot use {name} from {}: {cause}", self.shown))
            .hint("from a store that has this index, send it again with `sdl push --force`")
    }
}
