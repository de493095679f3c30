//! Finds the types whose implementers, matches or bases a change can affect, though those do not name what changed.
//!
//! Invariant: it only adds files to check and changes to blame. Whether anything is broken is for the checks to say.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind};
use crate::delta::Comparison;
use crate::delta::changes::{Aspect, Change, ChangeKind};
use crate::store::Keys;
use crate::store::index::Index;
use crate::store::tables::{CardRow, EdgeRow, SymbolRow};

/// Bases are followed through at most this many steps.
const MAX_BASE_STEPS: usize = 8;

/// The types at base that declare or implement a required method which is among the `changes`.
pub fn of_changed_methods(base: &Index, changes: &[&Change]) -> Result<BTreeSet<SymbolId>> {
    let mut members = BTreeSet::new();
    let mut changed = BTreeSet::new();
    let mut types = BTreeSet::new();
    for change in changes.iter().filter(|change| matches!(change.kind, Kind::Method | Kind::Field)) {
        let Some(old) = &change.before else { continue };
        changed.insert(old.symbol.id.clone());
        let Some(owner) = base.owner_of(&old.symbol)? else { continue };
        let is_abstract = change.after.as_ref().is_some_and(|new| {
            new.hashes.body == 0 || new.card.decorators.iter().any(|decorator| decorator.contains("abstract"))
        });
        if change.kind == Kind::Method && (owner.kind == Kind::Interface || is_abstract) {
            types.insert(owner.id);
        }
    }
    for edge in edges_from(base, &changed)?.into_iter().filter(|edge| edge.kind == EdgeKind::Overrides) {
        members.extend([edge.src, edge.dst]);
    }
    for member in base.rows::<SymbolRow>(Keys::AnyOf(&keys(&members)))? {
        types.extend(base.owner_of(&member)?.map(|owner| owner.id));
    }
    Ok(types)
}

/// Each type that is new or has other bases, with the id at head of a sealed type that it extends.
pub fn new_cases<'a>(comparison: &'a Comparison) -> Result<Vec<(&'a Change, SymbolId)>> {
    let Comparison { head, diff, .. } = comparison;
    let may_be_new = |change: &&Change| change.change == ChangeKind::Added || change.has(Aspect::Signature);
    let mut types: Vec<&Change> =
        diff.changes.iter().filter(|change| change.kind.is_class_like()).filter(may_be_new).collect();
    types.sort_by_key(|change| &change.symbol);
    let mut edges = edges_from(head, &types.iter().map(|change| change.symbol.clone()).collect())?;
    edges.retain(is_to_base);

    let bases = edges.iter().map(|edge| edge.dst.clone()).collect();
    let cards = head.rows::<CardRow>(Keys::AnyOf(&keys(&bases)))?;
    let is_sealed = |card: &&CardRow| card.signature.split_whitespace().any(|word| word == "sealed");
    let sealed: FxHashSet<&SymbolId> = cards.iter().filter(is_sealed).map(|card| &card.id).collect();
    let mut cases = Vec::new();
    for edge in edges.iter().filter(|edge| sealed.contains(&edge.dst)) {
        if let Ok(position) = types.binary_search_by_key(&&edge.src, |change| &change.symbol) {
            cases.push((types[position], edge.dst.clone()));
        }
    }
    Ok(cases)
}

/// The types that some symbols name, and all that those and the symbols themselves extend or implement. A check of the
/// symbols' users needs the details of those too.
pub fn types_behind(index: &Index, symbols: &BTreeSet<SymbolId>) -> Result<BTreeSet<SymbolId>> {
    let named = edges_from(index, symbols)?.into_iter().filter(|edge| edge.kind == EdgeKind::Type);
    let mut ancestors: BTreeSet<SymbolId> = named.map(|edge| edge.dst).collect();
    let mut newest: BTreeSet<SymbolId> = symbols.union(&ancestors).cloned().collect();
    for _ in 0..MAX_BASE_STEPS {
        let bases = edges_from(index, &newest)?.into_iter().filter(is_to_base).map(|edge| edge.dst);
        newest = bases.filter(|base| ancestors.insert(base.clone())).collect();
    }
    Ok(ancestors)
}

fn is_to_base(edge: &EdgeRow) -> bool {
    matches!(edge.kind, EdgeKind::Extends | EdgeKind::Implements)
}

fn edges_from(index: &Index, sources: &BTreeSet<SymbolId>) -> Result<Vec<EdgeRow>> {
    index.rows(Keys::AnyOf(&keys(sources)))
}

fn keys(ids: &BTreeSet<SymbolId>) -> Vec<&str> {
    let mut keys: Vec<&str> = ids.iter().map(SymbolId::as_str).collect();
    keys.sort_unstable();
    keys
}
