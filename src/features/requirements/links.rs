//! The links between artifacts, and which artifact supports which.

use crate::base::kinds::ItemType;

pub struct Links {
    kinds: Vec<ItemType>,
    /// For each artifact, in order, those that depend on it.
    pub sources: Vec<Vec<usize>>,
    /// For each artifact, in order, those that it depends on.
    pub targets: Vec<Vec<usize>>,
}

impl Links {
    /// `pairs` gives each source and target.
    pub fn new(kinds: Vec<ItemType>, pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        let (mut sources, mut targets) = (vec![Vec::new(); kinds.len()], vec![Vec::new(); kinds.len()]);
        for (source, target) in pairs {
            sources[target].push(source);
            targets[source].push(target);
        }
        sources.iter_mut().chain(&mut targets).for_each(|list| list.sort_unstable());
        Self { kinds, sources, targets }
    }

    pub fn supporters(&self, artifact: usize) -> Vec<usize> {
        self.through_use_cases(artifact, &self.sources)
    }

    pub fn supported(&self, artifact: usize) -> Vec<usize> {
        self.through_use_cases(artifact, &self.targets)
    }

    /// Whether what names `supporter` counts for what it supports. These three span too much.
    pub fn lends_evidence(&self, supporter: usize) -> bool {
        !matches!(self.kinds[supporter], ItemType::Wf | ItemType::Adr | ItemType::Fase)
    }

    fn through_use_cases(&self, start: usize, next: &[Vec<usize>]) -> Vec<usize> {
        let step = |from: usize| next[from].iter().copied().filter(move |&to| self.kinds[to] != self.kinds[from]);
        let further = step(start).filter(|&near| self.kinds[near] == ItemType::Uc).flat_map(step);
        let mut found: Vec<usize> = step(start).chain(further).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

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
