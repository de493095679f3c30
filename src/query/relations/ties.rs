//! Holds ties: relationships that are in no table, and are worked out when they are asked for.
//!
//! Invariant: [`Ties`] has at most one tie of a kind from one node to another, and is sorted by each end, so that
//! both directions are found by binary search.

use super::LinkKind;
use crate::base::ids::SymbolId;

pub struct Tie {
    pub from: SymbolId,
    pub to: SymbolId,
    pub kind: LinkKind,
    pub confidence: f64,
    /// The line that states the tie, in the file of `from`. It is 0 if there is none.
    pub line: u32,
    /// How one resource needs another, or what sort of request it is. It is empty for other ties.
    pub how: String,
}

impl Tie {
    /// A tie that is certain and has no line.
    pub fn new(from: SymbolId, kind: LinkKind, to: SymbolId) -> Self {
        Self { from, to, kind, confidence: 1.0, line: 0, how: String::new() }
    }

    fn identity(&self) -> (&SymbolId, &SymbolId, LinkKind) {
        (&self.from, &self.to, self.kind)
    }
}

#[derive(Default)]
pub struct Ties {
    by_source: Vec<Tie>,
    /// The positions in `by_source`, sorted by the ties' targets.
    by_target: Vec<usize>,
}

impl Ties {
    /// Of several ties with the same ends and kind, the first is kept.
    pub fn new(mut ties: Vec<Tie>) -> Self {
        ties.sort_by(|left, right| left.identity().cmp(&right.identity()));
        ties.dedup_by(|later, earlier| later.identity() == earlier.identity());
        let mut by_target: Vec<usize> = (0..ties.len()).collect();
        by_target.sort_by_key(|&position| &ties[position].to);
        Self { by_source: ties, by_target }
    }

    pub fn all(&self) -> &[Tie] {
        &self.by_source
    }

    /// The ties that start at a node.
    pub fn from(&self, id: &str) -> impl Iterator<Item = &Tie> + use<'_> {
        let start = self.by_source.partition_point(|tie| tie.from.as_str() < id);
        let end = self.by_source.partition_point(|tie| tie.from.as_str() <= id);
        self.by_source[start..end].iter()
    }

    /// The ties that end at a node.
    pub fn to(&self, id: &str) -> impl Iterator<Item = &Tie> + use<'_> {
        let start = self.by_target.partition_point(|&position| self.by_source[position].to.as_str() < id);
        let end = self.by_target.partition_point(|&position| self.by_source[position].to.as_str() <= id);
        self.by_target[start..end].iter().map(|&position| &self.by_source[position])
    }
}
