//! What travels together: a ref, the manifests of its index and layers, and their shards.

use std::collections::BTreeMap;

use bytes::Bytes;
use rayon::prelude::*;

use super::inherit::COSTLY_LAYERS;
use super::manifest::{Manifest, ShardEntry};
use super::{Ref, Store, Writer, layout};
use crate::base::error::{Error, Result};
use crate::base::ids::IndexId;

pub struct Bundle {
    pub at: Ref,
    /// In the order of [`Ref::manifest_ids`], each with its bytes.
    pub(super) manifests: Vec<(Manifest, Bytes)>,
}

impl Bundle {
    pub(super) fn new(at: Ref, manifests: Vec<(Manifest, Bytes)>) -> Result<Self> {
        let mut bases = manifests.iter().map(|(manifest, _)| manifest.base.as_ref());
        if let Some(base) = bases.next().flatten() {
            return Err(Error::new(format!("{} is a layer, not an index", at.index))
                .hint(format!("it lies over the index {}", crate::base::text::printable(base))));
        }
        if let Some((name, _)) = at.layers.keys().zip(bases).find(|(_, base)| *base != Some(&at.index)) {
            return Err(Error::new(format!("the {name} layer of {} is for another index", at.label()))
                .hint("run `sdl build` again"));
        }
        Ok(Self { at, manifests })
    }

    /// The index's, then its layers'.
    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.manifests.iter().map(|(manifest, _)| manifest)
    }

    pub fn into_manifests(self) -> impl Iterator<Item = Manifest> {
        self.manifests.into_iter().map(|(manifest, _)| manifest)
    }

    /// Each shard once, with its table, in the order of their names.
    pub fn shards(&self) -> Vec<(&str, &ShardEntry)> {
        let tables = self.manifests().flat_map(|manifest| &manifest.tables);
        let all = tables.flat_map(|(table, shards)| shards.iter().map(move |shard| ((&**table, &shard.hash), shard)));
        all.collect::<BTreeMap<_, _>>().into_iter().map(|((table, _), shard)| (table, shard)).collect()
    }

    pub fn bytes(&self) -> u64 {
        let manifests: usize = self.manifests.iter().map(|(_, bytes)| bytes.len()).sum();
        manifests as u64 + self.shards().iter().map(|(_, shard)| shard.bytes).sum::<u64>()
    }

    /// By name.
    pub(super) fn manifest_files(&self) -> impl Iterator<Item = (String, &Bytes)> {
        self.at.manifest_ids().zip(&self.manifests).map(|(id, (_, bytes))| (layout::manifest(id), bytes))
    }

    /// Copies it from one store into another, as that one's latest. Gives the bytes written.
    pub fn copy(&self, from: &Store, to: &Store) -> Result<u64> {
        let writer = Writer::open(to, 0)?;
        let copy =
            |(table, shard): (&str, &ShardEntry)| writer.put_shard_bytes(table, &shard.hash, &from.load(table, shard)?);
        self.shards().into_par_iter().try_for_each(copy)?;
        self.publish(&writer, true)?;
        Ok(writer.bytes_written())
    }

    /// Once `writer` has been given the shards.
    pub(super) fn publish(&self, writer: &Writer, make_latest: bool) -> Result<()> {
        self.manifests.iter().for_each(|(_, bytes)| _ = writer.put_manifest_bytes(bytes));
        let (mut at, earlier) = (self.at.clone(), writer.store.forerunners(&self.at, None));
        COSTLY_LAYERS.iter().for_each(|name| writer.inherit(&mut at, &earlier, name));
        writer.put_ref(&at, make_latest)
    }
}

impl Store {
    pub fn bundle(&self, at: Ref) -> Result<Bundle> {
        let read = |id: &IndexId| {
            let bytes = self.manifest_bytes(id)?;
            Ok((Manifest::parse(&bytes, id, |cause| self.damaged(&layout::manifest(id), cause))?, bytes))
        };
        let manifests = at.manifest_ids().map(read).collect::<Result<_>>()?;
        Bundle::new(at, manifests)
    }
}
