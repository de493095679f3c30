//! Spreads weight from some symbols to what they use, since a report names the function that was called, and the fault
//! often lies a call or two below.
//!
//! Invariant: only the [`MAX_SOURCES`] heaviest symbols pass their weight on at each hop.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::EdgeKind;
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::EdgeRow;

const MAX_SOURCES: usize = 30;
/// The share of the weight that counts after each hop.
const HOP_WEIGHTS: [f64; 2] = [1.0, 0.5];

pub type Weights = BTreeMap<SymbolId, f64>;

/// The weight that arrives at each symbol. A guessed edge counts too, by its confidence.
pub fn from(index: &Index, mut sources: Weights) -> Result<Weights> {
    let mut reached = Weights::new();
    for hop_weight in HOP_WEIGHTS {
        sources = one_hop(index, &sources)?;
        for (id, weight) in &sources {
            *reached.entry(id.clone()).or_default() += weight * hop_weight;
        }
    }
    Ok(reached)
}

fn one_hop(index: &Index, sources: &Weights) -> Result<Weights> {
    let mut heaviest: Vec<&SymbolId> = sources.keys().collect();
    heaviest.sort_by(|left, right| sources[*right].total_cmp(&sources[*left]));
    let mut ids: Vec<&str> = heaviest.into_iter().take(MAX_SOURCES).map(SymbolId::as_str).collect();
    ids.sort_unstable();
    let mut edges = index.rows::<EdgeRow>(Keys::AnyOf(&ids))?;
    edges.retain(|edge| edge.kind != EdgeKind::Import && edge.dst != edge.src);

    let mut arrived = Weights::new();
    for of_source in edges.chunk_by(|left, right| left.src == right.src) {
        let targets: BTreeMap<&SymbolId, f64> = of_source.iter().map(|edge| (&edge.dst, edge.confidence)).collect();
        let for_each = sources[&of_source[0].src] / (targets.len() as f64).sqrt();
        for (target, confidence) in targets {
            *arrived.entry(target.clone()).or_default() += for_each * confidence;
        }
    }
    Ok(arrived)
}
