//! Which of a model's summaries still describe a symbol.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::journal::Entry;
use crate::base::error::Result;
use crate::query::cards::card::members;
use crate::store::index::Index;
use crate::store::index::layers;
use crate::store::manifest::Manifest;
use crate::store::tables::{CardHashRow, Row, SummaryRow, SymbolRow};
use crate::store::{Keys, Store, Writer};

/// A summary has as many bytes as this many rows of other tables.
const ROW_WEIGHT: usize = 4;

/// Hashes of all that a model is shown of a symbol, apart from its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Basis {
    pub interface: u32,
    pub body: u32,
    pub members: u32,
}

impl Basis {
    pub fn new(hashes: Option<&CardHashRow>, members: &[SymbolRow]) -> Self {
        let (interface, body) = hashes.map_or((0, 0), |row| (row.interface, row.body));
        let names = members.iter().map(|member| xxh3_64(member.name.as_bytes()) as u32);
        Self { interface, body, members: names.fold(0, u32::wrapping_add) }
    }

    pub fn of(row: &SummaryRow) -> Self {
        Self { interface: row.interface, body: row.body, members: row.members }
    }
}

/// `members` are those of the symbol `id`.
pub fn holding(index: &Index, id: &str, members: &[SymbolRow]) -> Result<Option<SummaryRow>> {
    let Some(row) = index.row::<SummaryRow>(id)? else { return Ok(None) };
    Ok((Basis::of(&row) == Basis::new(index.row(id)?.as_ref(), members)).then_some(row))
}

/// A damaged shard is passed over: its summaries are most likely in the journal.
pub fn entries_in(store: &Store, layer: &Manifest) -> Vec<Entry> {
    let shards = layer.shards(SummaryRow::TABLE).iter();
    shards.filter_map(|shard| store.read::<SummaryRow>(shard).ok()).flatten().map(Entry::from).collect()
}

/// The layer of those `entries` that hold for a symbol of `index`, in whatever file it is now. The later of two wins.
pub fn layer(index: &Index, entries: &[Entry], writer: &Writer) -> Result<Option<Manifest>> {
    let mut by_name = FxHashMap::<&str, Vec<&Entry>>::default();
    entries
        .iter()
        .rev()
        .filter(|entry| entry.failed_within.is_none())
        .for_each(|entry| by_name.entry(&entry.name).or_default().push(entry));
    let row = |hashes: CardHashRow| {
        let named = &by_name[hashes.id.key()];
        let is_same_code =
            |entry: &&&Entry| (entry.basis.interface, entry.basis.body) == (hashes.interface, hashes.body);
        let members = match named.iter().filter(is_same_code).any(|entry| entry.basis.members != 0) {
            true => index.row(&hashes.id)?.map(|symbol| members(index, &symbol)).transpose()?.unwrap_or_default(),
            false => Vec::new(),
        };
        let basis @ Basis { interface, body, members } = Basis::new(Some(&hashes), &members);
        Ok(named.iter().find(|entry| entry.basis == basis).map(|&entry| {
            let Entry { summary, model, prompt_version, .. } = entry.clone();
            SummaryRow { id: hashes.id, summary, model, prompt_version, interface, body, members }
        }))
    };
    let named = index.rows::<CardHashRow>(Keys::Where(&|id| {
        id.match_indices(':').any(|(colon, _)| by_name.contains_key(&id[colon + 1..]))
    }))?;
    let rows: Vec<SummaryRow> = named.into_par_iter().map(row).filter_map(Result::transpose).collect::<Result<_>>()?;
    let table = (!rows.is_empty()).then(|| layers::heavy_table(writer, rows, ROW_WEIGHT)).transpose()?;
    Ok(table.map(|table| layers::layer(&index.at.index, index.manifest.totals.clone(), writer, [table].into())))
}
