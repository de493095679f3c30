//! A bundle is what travels together: a ref, the manifests of its index and layers, and their shards.
//!
//! Invariant: the first manifest of a bundle is that of an index, and every other is that of a layer over that index.

use std::collections::BTreeMap;

use bytes::Bytes;
use rayon::prelude::*;

use super::inherit::COSTLY_LAYERS;
use super::manifest::{Manifest, ShardEntry};
use super::{Latest, Ref, Store, Writer, layout};
use crate::base::error::{Error, Result};
use crate::base::text;

pub struct Bundle {
    pub at: Ref,
    /// They are in the order of [`Ref::manifest_ids`].
    manifests: Vec<ManifestFile>,
}

/// A manifest with the bytes that it was read from, which are copied as they are so that its id stays the same.
pub(super) struct ManifestFile {
    pub manifest: Manifest,
    pub bytes: Bytes,
}

/// One shard of a bundle.
#[derive(Clone, Copy)]
pub(super) struct BundledShard<'a> {
    pub table: &'a str,
    pub entry: &'a ShardEntry,
}

impl BundledShard<'_> {
    /// The name of its file in a store.
    pub fn file_name(&self) -> String {
        layout::shard(self.table, &self.entry.hash)
    }
}

impl Store {
    /// Reads and checks the manifests that `at` names.
    pub fn bundle(&self, at: Ref) -> Result<Bundle> {
        let manifests = at.manifest_ids().map(|id| self.manifest_file(id)).collect::<Result<_>>()?;
        Bundle::new(at, manifests)
    }
}

impl Bundle {
    /// `manifests` has one for each of [`Ref::manifest_ids`].
    pub(super) fn new(at: Ref, manifests: Vec<ManifestFile>) -> Result<Self> {
        let (index, layers) = manifests.split_first().expect("a ref names an index");
        if let Some(base) = &index.manifest.base {
            return Err(Error::usage(format!("{} is a layer, not an index", at.index))
                .hint(format!("it lies over the index {}", text::printable(base))));
        }
        for (name, layer) in at.layers.keys().zip(layers) {
            if layer.manifest.base.as_ref() != Some(&at.index) {
                return Err(Error::damaged_store(format!("the {name} layer of {} is for another index", at.label()))
                    .hint("run `sdl build` again"));
            }
        }
        Ok(Self { at, manifests })
    }

    /// The manifest of the index, and then those of its layers.
    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.manifests.iter().map(|file| &file.manifest)
    }

    pub fn into_manifests(self) -> impl Iterator<Item = Manifest> {
        self.manifests.into_iter().map(|file| file.manifest)
    }

    /// Each shard once, in the order of their files' names.
    pub(super) fn shards(&self) -> Vec<BundledShard<'_>> {
        let mut distinct = BTreeMap::new();
        for (table, entries) in self.manifests().flat_map(|manifest| &manifest.tables) {
            for entry in entries {
                distinct.insert((table, &entry.hash), BundledShard { table, entry });
            }
        }
        distinct.into_values().collect()
    }

    /// The size of its manifests and shards together.
    pub fn bytes(&self) -> u64 {
        let manifest_bytes: u64 = self.manifests.iter().map(|file| file.bytes.len() as u64).sum();
        let shard_bytes: u64 = self.shards().iter().map(|shard| shard.entry.bytes).sum();
        manifest_bytes + shard_bytes
    }

    /// The name in a store, and the bytes, of each manifest.
    pub(super) fn manifest_files(&self) -> impl Iterator<Item = (String, &Bytes)> {
        self.at.manifest_ids().zip(&self.manifests).map(|(id, file)| (layout::manifest(id), &file.bytes))
    }

    /// Copies it from one store into another, as that one's latest. Gives the number of bytes written.
    pub fn copy(&self, from: &Store, to: &Store) -> Result<u64> {
        let _phase = tracing::info_span!("copy").entered();
        let writer = Writer::open_for_copies(to)?;
        self.shards().into_par_iter().try_for_each(|BundledShard { table, entry }| {
            writer.put_shard_bytes(table, &entry.hash, &from.load(table, entry)?)
        })?;
        self.publish(&writer, Latest::Replace)?;
        Ok(writer.bytes_written())
    }

    /// Writes the manifests and the ref, once `writer` has been given the shards. The store's costly layers stay.
    pub(super) fn publish(&self, writer: &Writer, latest: Latest) -> Result<()> {
        for file in &self.manifests {
            writer.put_manifest_bytes(&file.bytes);
        }
        let forerunners = writer.store.forerunners(&self.at, None);
        let mut at = self.at.clone();
        for layer in COSTLY_LAYERS {
            writer.inherit(&mut at, &forerunners, layer);
        }
        writer.put_ref(&at, latest)
    }
}
