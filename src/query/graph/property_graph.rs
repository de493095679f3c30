//! Holds what a query has read of an index so far, and finds nodes by their ids.
//!
//! Invariant: making a graph reads nothing. Each shard of its tables is read, and each family of ties is worked out, at
//! most once, when a query first reaches it.

use std::cell::OnceCell;
use std::sync::Arc;

use super::Node;
use super::lazy_table::LazyTable;
use crate::base::error::Result;
use crate::query::analyze::{co_change, duplicates};
use crate::query::relations::{LinkKind, Ties};
use crate::query::services::Services;
use crate::store::index::Index;
use crate::store::tables::{CardRow, EdgeRow, FileRow, ReverseEdgeRow, SymbolRow};

pub struct Graph<'i> {
    pub index: &'i Index,
    pub symbols: LazyTable<'i, SymbolRow>,
    pub(super) cards: LazyTable<'i, CardRow>,
    pub(super) files: LazyTable<'i, FileRow>,
    pub(super) edges: LazyTable<'i, EdgeRow>,
    pub(super) reverse_edges: LazyTable<'i, ReverseEdgeRow>,
    services: OnceCell<Arc<Services>>,
    duplicate_ties: OnceCell<Arc<Ties>>,
    co_change_ties: OnceCell<Arc<Ties>>,
}

impl<'i> Graph<'i> {
    pub fn new(index: &'i Index) -> Self {
        Self {
            index,
            symbols: LazyTable::new(index),
            cards: LazyTable::new(index),
            files: LazyTable::new(index),
            edges: LazyTable::new(index),
            reverse_edges: LazyTable::new(index),
            services: OnceCell::new(),
            duplicate_ties: OnceCell::new(),
            co_change_ties: OnceCell::new(),
        }
    }

    pub fn services(&self) -> Result<&Services> {
        Ok(once(&self.services, || Services::of(self.index))?)
    }

    pub fn node(&self, id: &str) -> Result<Option<Node<'_>>> {
        if let Some(symbol) = self.symbols.with_key(id)?.first() {
            return Ok(Some(Node::Symbol(symbol)));
        }
        Ok(self.services()?.thing(id).map(Node::Thing))
    }

    /// The families of ties that can hold a relationship of one of these kinds.
    pub(super) fn tie_families(&self, kinds: &[LinkKind]) -> Result<Vec<&Ties>> {
        let mut families: Vec<&Ties> = Vec::new();
        if kinds.iter().any(|kind| kind.is_of_services()) {
            families.push(&self.services()?.ties);
        }
        if kinds.contains(&LinkKind::SimilarTo) {
            let similar = || self.index.kept("duplicates", || duplicates::ties(self.index));
            families.push(once(&self.duplicate_ties, similar)?);
        }
        if kinds.contains(&LinkKind::FileChangesWith) {
            let coupled = || self.index.kept("co-changes", || co_change::ties(self.index));
            families.push(once(&self.co_change_ties, coupled)?);
        }
        Ok(families)
    }
}

/// The value in `cell`, which is made if it is not there yet. If `make` fails, the cell stays empty.
pub fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
