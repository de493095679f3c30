//! Relationships that are worked out when they are asked for, and are in no table.

use super::LinkKind;
use crate::base::ids::SymbolId;

pub struct Tie {
    pub from: SymbolId,
    pub to: SymbolId,
    pub kind: LinkKind,
    pub confidence: f64,
    /// In the file of `from`; 0 if it has none.
    pub line: u32,
    /// How one resource needs another.
    pub how: String,
}

impl Tie {
    pub fn new(from: SymbolId, kind: LinkKind, to: SymbolId) -> Self {
        Self { from, to, kind, confidence: 1.0, line: 0, how: String::new() }
    }
}

#[derive(Default)]
pub struct Ties {
    by_source: Vec<Tie>,
    /// Positions in `by_source`.
    by_target: Vec<usize>,
}

impl Ties {
    /// Of several with the same ends and kind, the first is kept.
    pub fn new(mut ties: Vec<Tie>) -> Self {
        ties.sort_by(|a, b| (&a.from, &a.to, a.kind).cmp(&(&b.from, &b.to, b.kind)));
        ties.dedup_by(|a, b| (&a.from, &a.to, a.kind) == (&b.from, &b.to, b.kind));
        let mut by_target: Vec<usize> = (0..ties.len()).collect();
        by_target.sort_by_key(|&at| &ties[at].to);
        Self { by_source: ties, by_target }
    }

    pub fn all(&self) -> &[Tie] {
        &self.by_source
    }

    pub fn from(&self, id: &str) -> impl Iterator<Item = &Tie> + use<'_> {
        let rest = &self.by_source[self.by_source.partition_point(|tie| *tie.from < *id)..];
        rest[..rest.partition_point(|tie| tie.from == id)].iter()
    }

    pub fn to(&self, id: &str) -> impl Iterator<Item = &Tie> + use<'_> {
        let rest = &self.by_target[self.by_target.partition_point(|&at| *self.by_source[at].to < *id)..];
        rest[..rest.partition_point(|&at| self.by_source[at].to == id)].iter().map(|&at| &self.by_source[at])
    }
}
