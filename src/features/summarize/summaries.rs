//! Decides which of a language model's summaries still describe a symbol, and makes a layer of them.
//!
//! Invariant: a summary holds only for a symbol with the same key and the same [`Basis`] as the one that it was written
//! for. The symbol may be in any file.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::journal::Entry;
use crate::base::error::Result;
use crate::query::cards::card::members;
use crate::store::index::{Index, layers};
use crate::store::manifest::Manifest;
use crate::store::tables::{CardHashRow, Row, SummaryRow, SymbolRow};
use crate::store::{Keys, Store, Writer};

/// A summary has as many bytes as this many rows of other tables.
const ROW_WEIGHT: usize = 4;

/// The hashes of all that a model is shown of a symbol, apart from its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Basis {
    pub interface: u32,
    pub body: u32,
    /// The sum of the hashes of the members' names. It is 0 if there are none but fields and variants, which `body`
    /// covers.
    pub members: u32,
}

impl Basis {
    pub fn new(hashes: Option<&CardHashRow>, members: &[SymbolRow]) -> Self {
        let name_hashes = members.iter().map(|member| xxh3_64(member.name.as_bytes()) as u32);
        Self {
            interface: hashes.map_or(0, |row| row.interface),
            body: hashes.map_or(0, CardHashRow::whole_body),
            members: name_hashes.fold(0, u32::wrapping_add),
        }
    }

    pub fn of(row: &SummaryRow) -> Self {
        Self { interface: row.interface, body: row.body, members: row.members }
    }
}

/// The written summary of the symbol `id`, if it has one that still holds. `members` are the symbol's own.
pub fn holding(index: &Index, id: &str, members: &[SymbolRow]) -> Result<Option<SummaryRow>> {
    let Some(row) = index.row::<SummaryRow>(id)? else { return Ok(None) };
    let hashes = index.row::<CardHashRow>(id)?;
    if Basis::of(&row) != Basis::new(hashes.as_ref(), members) {
        return Ok(None);
    }
    Ok(Some(row))
}

/// The summaries of a layer. A damaged shard is passed over, since its summaries are most likely in the journal too.
pub fn entries_in(store: &Store, layer: &Manifest) -> Vec<Entry> {
    let mut entries = Vec::new();
    for shard in layer.shards(SummaryRow::TABLE) {
        if let Ok(rows) = store.read::<SummaryRow>(shard) {
            entries.extend(rows.into_iter().map(Entry::from));
        }
    }
    entries
}

/// Makes a layer of those `entries` that hold for a symbol of `index`, if any does. Of two, the later one is taken.
pub fn layer(index: &Index, entries: &[Entry], writer: &Writer) -> Result<Option<Manifest>> {
    let mut newest_first_by_key = FxHashMap::<&str, Vec<&Entry>>::default();
    for entry in entries.iter().rev().filter(|entry| !entry.is_failure()) {
        newest_first_by_key.entry(&entry.name).or_default().push(entry);
    }
    // The filter sees an id as plain text, in which the key could start after any colon.
    let may_have_entry =
        |id: &str| id.match_indices(':').any(|(colon, _)| newest_first_by_key.contains_key(&id[colon + 1..]));
    let symbols = index.rows::<CardHashRow>(Keys::Where(&may_have_entry))?;

    let summarize = |hashes: CardHashRow| match newest_first_by_key.get(hashes.id.key()) {
        Some(entries) => first_that_holds(index, entries, hashes),
        // The filter let this id through for a colon inside its key, as in the title of a test.
        None => Ok(None),
    };
    let rows: Vec<SummaryRow> =
        symbols.into_par_iter().map(summarize).filter_map(Result::transpose).collect::<Result<_>>()?;
    if rows.is_empty() {
        return Ok(None);
    }
    let table = layers::heavy_table(writer, rows, ROW_WEIGHT)?;
    Ok(Some(layers::layer(&index.at.index, index.manifest.totals.clone(), writer, [table].into())))
}

/// The row for the first of `entries` that holds for the symbol with these hashes.
fn first_that_holds(index: &Index, entries: &[&Entry], hashes: CardHashRow) -> Result<Option<SummaryRow>> {
    // Members take further reads, so they are looked up only if an entry for this very code had some.
    let is_same_code = |basis: Basis| basis.interface == hashes.interface && basis.body == hashes.whole_body();
    let needs_members = entries.iter().any(|entry| is_same_code(entry.basis) && entry.basis.members != 0);
    let mut own_members = Vec::new();
    if needs_members && let Some(symbol) = index.row::<SymbolRow>(&hashes.id)? {
        own_members = members(index, &symbol)?;
    }

    let basis = Basis::new(Some(&hashes), &own_members);
    let Some(entry) = entries.iter().find(|entry| entry.basis == basis) else { return Ok(None) };
    Ok(Some(SummaryRow {
        id: hashes.id,
        summary: entry.summary.clone(),
        model: entry.model.clone(),
        prompt_version: entry.prompt_version,
        interface: basis.interface,
        body: basis.body,
        members: basis.members,
    }))
}
