//! Checks that the tables of an index agree: that what one names, another has.
//!
//! Invariant: only hashes of ids are kept, never rows, so that even the largest index can be checked in RAM.

use std::any::Any;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::store::tables::{
    CardHashRow, CardRow, EdgeRow, ExportRow, FactsRow, FileRow, ImportRow, ItemRefRow, ItemRow, NameRow,
    OutsideUseRow, PackageRow, PublicNameRow, ReverseEdgeRow, Row, SourceRow, SymbolRow, TemplateNameRow, TermsRow,
    TextFilterRow, UnresolvedRow, UnresolvedUseRow, WiringRow, WordRow,
};

/// These are not all the tables, since a later version may add some without a new format.
const ALWAYS_PRESENT: [&str; 5] = [FileRow::TABLE, SymbolRow::TABLE, CardRow::TABLE, EdgeRow::TABLE, NameRow::TABLE];

const KEYED_BY_FILE: &[&str] = &[
    FactsRow::TABLE,
    SourceRow::TABLE,
    TermsRow::TABLE,
    TextFilterRow::TABLE,
    WiringRow::TABLE,
    ImportRow::TABLE,
    OutsideUseRow::TABLE,
    UnresolvedUseRow::TABLE,
    PackageRow::TABLE,
];

/// By the name of a table, the ids in each of its shards.
pub type Tables<'a> = BTreeMap<&'a str, Vec<&'a ShardIds>>;

/// The ids in one shard, as hashes.
#[derive(Default)]
pub struct ShardIds {
    /// The keys of its rows. They are left out for the tables that only refer to others.
    keys: Vec<u64>,
    symbols_named: Vec<u64>,
    files_named: Vec<u64>,
    /// The sum of the hashes of its edges, which does not depend on their order.
    edge_sum: u64,
}

impl ShardIds {
    pub fn of<R: Row + 'static>(rows: &[R]) -> Self {
        let mut ids = Self::default();
        for row in rows {
            ids.add_row(row);
        }
        for named in [&mut ids.symbols_named, &mut ids.files_named] {
            named.sort_unstable();
            named.dedup();
            named.shrink_to_fit();
        }
        ids
    }

    fn add_row<R: Row + 'static>(&mut self, row: &R) {
        let any: &dyn Any = row;
        if let Some(EdgeRow { src, dst, kind, .. }) = any.downcast_ref() {
            self.add_edge(src, dst, *kind);
        } else if let Some(ReverseEdgeRow { src, dst, kind, .. }) = any.downcast_ref() {
            self.add_edge(src, dst, *kind);
        } else if let Some(NameRow { id, .. }) = any.downcast_ref() {
            self.symbols_named.push(hash(id));
        } else if let Some(ItemRefRow { symbol, .. }) = any.downcast_ref() {
            self.symbols_named.push(hash(symbol));
        } else if let Some(ItemRow { path, .. }) = any.downcast_ref() {
            self.files_named.push(hash(path));
        } else if let Some(TemplateNameRow { path, .. }) = any.downcast_ref() {
            self.files_named.push(hash(path));
        } else if let Some(WordRow { path, .. }) = any.downcast_ref() {
            self.files_named.push(hash(path));
        } else if let Some(UnresolvedRow { path, .. }) = any.downcast_ref() {
            self.files_named.push(hash(path));
        } else if let Some(ExportRow { path, symbol, .. }) = any.downcast_ref() {
            self.files_named.push(hash(path));
            self.symbols_named.extend(symbol.as_deref().map(hash));
        } else if let Some(PublicNameRow { symbol, via, .. }) = any.downcast_ref() {
            self.symbols_named.push(hash(symbol));
            self.files_named.extend(via.as_deref().map(hash));
        } else if KEYED_BY_FILE.contains(&R::TABLE) {
            self.files_named.push(hash(row.key()));
        } else if let Some(SymbolRow { id, path, .. }) = any.downcast_ref() {
            self.files_named.push(hash(path));
            self.keys.push(hash(id));
        } else {
            self.keys.push(hash(row.key()));
        }
    }

    fn add_edge(&mut self, src: &SymbolId, dst: &SymbolId, kind: EdgeKind) {
        self.symbols_named.extend([hash(src), hash(dst)]);
        let edge_hash = xxh3_64_with_seed(dst.as_bytes(), hash(src) ^ kind as u64);
        self.edge_sum = self.edge_sum.wrapping_add(edge_hash);
    }
}

/// Says in words how the tables disagree, if they do.
pub fn first_problem(tables: &Tables) -> Option<String> {
    if let Some(table) = ALWAYS_PRESENT.iter().find(|table| shards_of(tables, table).is_empty()) {
        return Some(format!("it has no table `{table}`"));
    }
    let symbols: FxHashSet<u64> = keys_of(tables, SymbolRow::TABLE).collect();
    let files: FxHashSet<u64> = keys_of(tables, FileRow::TABLE).collect();
    for (table, shards) in tables {
        if !shards.par_iter().all(|ids| ids.symbols_named.iter().all(|id| symbols.contains(id))) {
            return Some(format!("`{table}` names a symbol that `symbols` lacks"));
        }
        if !shards.iter().all(|ids| ids.files_named.iter().all(|path| files.contains(path))) {
            return Some(format!("`{table}` names a file that `files` lacks"));
        }
    }
    for table in [CardRow::TABLE, CardHashRow::TABLE] {
        if key_sum(tables, table) != key_sum(tables, SymbolRow::TABLE) {
            return Some(format!("`{table}` and `symbols` have different ids"));
        }
    }
    if edge_sum(tables, EdgeRow::TABLE) != edge_sum(tables, ReverseEdgeRow::TABLE) {
        return Some("`edges` and `reverse_edges` differ".into());
    }
    None
}

fn shards_of<'t>(tables: &'t Tables, table: &str) -> &'t [&'t ShardIds] {
    tables.get(table).map_or(&[], Vec::as_slice)
}

fn keys_of(tables: &Tables, table: &str) -> impl Iterator<Item = u64> {
    shards_of(tables, table).iter().flat_map(|ids| ids.keys.iter().copied())
}

fn key_sum(tables: &Tables, table: &str) -> u64 {
    keys_of(tables, table).fold(0, u64::wrapping_add)
}

fn edge_sum(tables: &Tables, table: &str) -> u64 {
    shards_of(tables, table).iter().map(|ids| ids.edge_sum).fold(0, u64::wrapping_add)
}

fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
