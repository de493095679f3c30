//! Writes the tables and the manifest of a layer, and attaches it to the refs of an index.
//!
//! Invariant: a layer's manifest names the index beneath it, and adding a layer never changes that index or its id.

use std::collections::BTreeMap;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::Index;
use crate::base::error::{Error, Result};
use crate::base::ids::IndexId;
use crate::store::boundaries::{self, Weighted};
use crate::store::manifest::{FORMAT, GENERATOR, Manifest, ShardEntry, Totals};
use crate::store::tables::Row;
use crate::store::{Latest, Ref, Writer};

type Tables = BTreeMap<String, Vec<ShardEntry>>;
/// One entry of a manifest's `tables`: the name of a table, and its shards.
type Table = (String, Vec<ShardEntry>);

/// Writes rows as the shards of one table.
pub fn table<R: Row + Clone + Sync>(writer: &Writer, rows: Vec<R>) -> Result<Table> {
    heavy_table(writer, rows, 1)
}

/// Like [`table`], for large rows. Each counts as `weight` of the usual ones, so that a change to one writes no more
/// bytes than usual.
pub fn heavy_table<R: Row + Clone + Sync>(writer: &Writer, mut rows: Vec<R>, weight: usize) -> Result<Table> {
    rows.sort_by(|a, b| a.key().cmp(b.key()));
    let weighted = rows.iter().map(|row| Weighted { hash: xxh3_64(row.key().as_bytes()), weight: weight as u64 });
    let parts = boundaries::split(weighted, boundaries::MAX_ROWS);
    let shards = parts.into_par_iter().map(|part| writer.put_shard(rows[part].to_vec(), "")).collect::<Result<_>>()?;
    Ok((R::TABLE.into(), shards))
}

/// The manifest of a layer of `tables` over `index`.
pub fn layer(index: &IndexId, totals: Totals, writer: &Writer, tables: Tables) -> Manifest {
    Manifest {
        format: FORMAT,
        generator: GENERATOR.into(),
        zstd_level: writer.zstd_level,
        base: Some(index.clone()),
        has_sources: false,
        config: None,
        aliases: Default::default(),
        api: Default::default(),
        accepted: Vec::new(),
        model: None,
        totals,
        tables,
    }
}

/// Writes the manifest of a [`layer`], and gives its id.
pub fn put_layer(index: &IndexId, totals: Totals, writer: &Writer, tables: Tables) -> IndexId {
    writer.put_manifest(&layer(index, totals, writer, tables)).id
}

/// Fails unless a ref names the index, to which [`attach`] can add a layer.
pub fn check_attachable(index: &Index) -> Result<()> {
    if index.store.is_archive() {
        return Err(Error::usage("an exported file cannot be added to").hint("run `sdl import FILE` first"));
    }
    if index.at.commit.is_some() {
        return Ok(());
    }
    let is_latest = index.store.latest()?.is_some_and(|latest| latest.index == index.at.index);
    if !is_latest {
        return Err(Error::usage(format!("{} is neither a commit's nor the latest build", index.at.label()))
            .hint("build it again"));
    }
    Ok(())
}

/// Adds a layer to the refs of an index as they are now, since builds may have run meanwhile. With `follows_latest`,
/// a newer latest build gets it too. Gives the ref of the index.
pub fn attach(index: &Index, writer: &Writer, name: &str, layer: Manifest, follows_latest: bool) -> Result<Ref> {
    let names_the_index = |at: &Ref| at.index == index.at.index;
    let of_commit = match &index.at.commit {
        Some(commit) => index.store.commit_ref(commit)?,
        None => None,
    };
    let latest = index.store.latest()?;

    let mut attached = None;
    if let Some(mut at) = of_commit.filter(names_the_index) {
        add_layer(&mut at, writer, name, &layer);
        writer.put_ref(&at, Latest::Leave)?;
        attached = Some(at);
    }
    if let Some(mut at) = latest.filter(|at| follows_latest || names_the_index(at)) {
        add_layer(&mut at, writer, name, &layer);
        writer.put_ref(&at, Latest::Replace)?;
        if attached.is_none() && names_the_index(&at) {
            attached = Some(at);
        }
    }
    Ok(attached.unwrap_or_else(|| index.at.clone()))
}

/// Lays a copy of `layer` over the index of `at`.
fn add_layer(at: &mut Ref, writer: &Writer, name: &str, layer: &Manifest) {
    let layer = Manifest { base: Some(at.index.clone()), ..layer.clone() };
    at.layers.insert(name.into(), writer.put_manifest(&layer).id);
}
