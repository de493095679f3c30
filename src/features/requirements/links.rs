//! Holds the links between items, and works out from them which item supports which.
//!
//! Invariant: a link's source depends on its target, as a use case depends on its requirement. An item is known by
//! its position in the list of all items, and every list of positions here is sorted.

use crate::base::kinds::ItemType;

/// Says that the item `source` depends on the item `target`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub source: usize,
    pub target: usize,
}

pub struct Links {
    kinds: Vec<ItemType>,
    /// For each item, the items that depend on it.
    pub sources: Vec<Vec<usize>>,
    /// For each item, the items that it depends on.
    pub targets: Vec<Vec<usize>>,
}

impl Links {
    /// `kinds` holds the type of each item.
    pub fn new(kinds: Vec<ItemType>, links: impl Iterator<Item = Link>) -> Self {
        let mut sources = vec![Vec::new(); kinds.len()];
        let mut targets = vec![Vec::new(); kinds.len()];
        for Link { source, target } in links {
            sources[target].push(source);
            targets[source].push(target);
        }
        for list in sources.iter_mut().chain(&mut targets) {
            list.sort_unstable();
        }
        Self { kinds, sources, targets }
    }

    /// The items of other types that depend on `item`, directly or through a use case.
    pub fn supporters(&self, item: usize) -> Vec<usize> {
        self.through_use_cases(item, &self.sources)
    }

    /// The items of which `item` is a supporter.
    pub fn supported(&self, item: usize) -> Vec<usize> {
        self.through_use_cases(item, &self.targets)
    }

    /// Whether what names `supporter` also counts for the items that it supports. A workflow, a decision and a phase
    /// each span too much for that.
    pub fn lends_evidence(&self, supporter: usize) -> bool {
        !matches!(self.kinds[supporter], ItemType::Wf | ItemType::Adr | ItemType::Fase)
    }

    /// Takes one step from `start`, and a second from each use case that it meets. Every step must change the type.
    fn through_use_cases(&self, start: usize, neighbours: &[Vec<usize>]) -> Vec<usize> {
        let step = |from: usize| neighbours[from].iter().copied().filter(move |&to| self.kinds[to] != self.kinds[from]);
        let mut reached = Vec::new();
        for neighbour in step(start) {
            reached.push(neighbour);
            if self.kinds[neighbour] == ItemType::Uc {
                reached.extend(step(neighbour));
            }
        }
        reached.sort_unstable();
        reached.dedup();
        reached
    }
}

/// The name that tables and replies give to a link between items of these types.
pub fn relationship(source: ItemType, target: ItemType) -> &'static str {
    use ItemType::*;
    match (source, target) {
        (Uc, Req) => "implements",
        (Api, Wf) => "orchestrated-by",
        (Bdd, Req | Uc) => "verifies",
        (Inv, Req) => "guarantees",
        (Adr, Req | Nfr) => "decides",
        (Fase, Uc | Api) => "reads-from",
        (Task, Fase) => "decomposes",
        (Task, Uc | Api | Inv) => "implemented-by",
        _ => "traces-to",
    }
}
