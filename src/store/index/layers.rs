//! Writes the tables and the manifest of a layer, and attaches it to the refs of an index.

use std::collections::BTreeMap;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::Index;
use crate::base::error::{Error, Result};
use crate::base::ids::IndexId;
use crate::store::manifest::{FORMAT, GENERATOR, Manifest, ShardEntry, Totals};
use crate::store::tables::Row;
use crate::store::{Ref, Writer, boundaries};

type Tables = BTreeMap<String, Vec<ShardEntry>>;

pub fn put_layer(index: &IndexId, totals: Totals, writer: &Writer, tables: Tables) -> IndexId {
    writer.put_manifest(&layer(index, totals, writer, tables)).0
}

pub fn layer(index: &IndexId, totals: Totals, writer: &Writer, tables: Tables) -> Manifest {
    Manifest {
        format: FORMAT,
        generator: GENERATOR.into(),
        zstd_level: writer.zstd_level,
        base: Some(index.clone()),
        has_sources: false,
        config: None,
        model: None,
        totals,
        tables,
    }
}

/// Fails unless a ref names the index, to which [`attach`] can add a layer.
pub fn check_attachable(index: &Index) -> Result<()> {
    if index.store.is_archive() {
        return Err(Error::new("an exported file cannot be added to").hint("run `sdl import FILE` first"));
    }
    if index.at.commit.is_none() && index.store.latest()?.is_none_or(|latest| latest.index != index.at.index) {
        return Err(Error::new(format!("{} is neither a commit's nor the latest build", index.at.label()))
            .hint("build it again"));
    }
    Ok(())
}

/// Adds a layer to the refs of an index as they are now, since builds may have run meanwhile. With `follows_latest`,
/// a newer latest build gets it too. Gives the ref of the index.
pub fn attach(index: &Index, writer: &Writer, name: &str, layer: Manifest, follows_latest: bool) -> Result<Ref> {
    let (store, own) = (&index.store, &index.at);
    let put = |mut at: Ref, as_latest| {
        let layer = Manifest { base: Some(at.index.clone()), ..layer.clone() };
        at.layers.insert(name.into(), writer.put_manifest(&layer).0);
        writer.put_ref(&at, as_latest).map(|()| at)
    };
    let of_commit = own.commit.as_ref().map(|commit| store.commit_ref(commit)).transpose()?.flatten();
    let latest = store.latest()?.filter(|latest| follows_latest || latest.index == own.index);
    let of_commit = of_commit.filter(|at| at.index == own.index).map(|at| put(at, false)).transpose()?;
    let latest = latest.map(|at| put(at, true)).transpose()?.filter(|at| at.index == own.index);
    Ok(of_commit.or(latest).unwrap_or_else(|| own.clone()))
}

pub fn table<R: Row + Clone + Sync>(writer: &Writer, rows: Vec<R>) -> Result<(String, Vec<ShardEntry>)> {
    heavy_table(writer, rows, 1)
}

/// Each row counts as `weight` of the usual ones, so that a change to one writes no more bytes than usual.
pub fn heavy_table<R: Row + Clone + Sync>(
    writer: &Writer,
    mut rows: Vec<R>,
    weight: usize,
) -> Result<(String, Vec<ShardEntry>)> {
    rows.sort_by(|a, b| a.key().cmp(b.key()));
    let ranges =
        boundaries::of_rows_by_file(rows.iter().map(|row| (xxh3_64(row.key().as_bytes()), weight))).into_par_iter();
    Ok((R::TABLE.into(), ranges.map(|range| writer.put_shard(rows[range].to_vec(), "")).collect::<Result<_>>()?))
}
