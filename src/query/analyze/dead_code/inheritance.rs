//! Drops the symbols that a type from outside the repository may call or look for, because they inherit from it.
//!
//! Invariant: the members of an outside base are not known, so any public method of its heirs may override one. That
//! also holds for a mixin, which only meets such a base in a subclass.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unused;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::base::text::last_word;
use crate::semantics::frameworks::{Declared, every_framework};
use crate::semantics::lang;
use crate::store::Keys;
use crate::store::index::{Index, find, run_of};
use crate::store::tables::{CardRow, EdgeRow, ReverseEdgeRow};

/// A hierarchy is followed this many steps up and down.
const MAX_STEPS: usize = 8;

pub(super) fn drop_inherited_duties(index: &Index, unused: &mut Vec<Unused>) -> Result<()> {
    let own_edges = edges_from(index, unused.iter().map(|unused| &unused.symbol.id))?;
    let has_edge = |id: &SymbolId, kind: EdgeKind| run_of(&own_edges, id).iter().any(|edge| edge.kind == kind);
    // A container can find a class by the interface that it implements.
    unused.retain(|unused| {
        let id = &unused.symbol.id;
        !has_edge(id, EdgeKind::Overrides) && !has_edge(id, EdgeKind::Implements)
    });

    drop_discovered_subclasses(&own_edges, unused);
    drop_structural_duties(unused);

    let classes: Vec<SymbolId> = unused.iter().flat_map(classes_that_matter).collect();
    let open = with_outside_relatives(index, classes)?;
    unused.retain(|unused| !classes_that_matter(unused).any(|class| open.contains(&class)));
    Ok(())
}

/// If nothing names several subclasses of one base, code most likely finds them by that base.
fn drop_discovered_subclasses(own_edges: &[EdgeRow], unused: &mut Vec<Unused>) {
    let mut counts: FxHashMap<&SymbolId, usize> = FxHashMap::default();
    for edge in own_edges.iter().filter(|edge| edge.kind == EdgeKind::Extends) {
        *counts.entry(&edge.dst).or_default() += 1;
    }
    let has_sibling = |edge: &EdgeRow| edge.kind == EdgeKind::Extends && counts[&edge.dst] > 1;
    unused.retain(|unused| !run_of(own_edges, &unused.symbol.id).iter().any(has_sibling));
}

/// Where a type has every interface whose methods it has, as in Go, nothing declares an outside one. Two signs give it
/// away: a public method of a private type, and several public methods that nothing calls.
fn drop_structural_duties(unused: &mut Vec<Unused>) {
    let may_be_duty = |unused: &Unused| {
        let is_structural =
            lang::of_path(&unused.symbol.path).is_some_and(|language| language.rules.structural_interfaces);
        is_structural && unused.symbol.kind == Kind::Method && unused.card.visibility == Visibility::Public
    };
    let mut counts: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    for method in unused.iter().filter(|unused| may_be_duty(unused)) {
        *counts.entry((method.declared.path, method.declared.owner)).or_default() += 1;
    }
    unused.retain(|unused| {
        let Declared { path, owner, .. } = unused.declared;
        !may_be_duty(unused) || (owner.starts_with(char::is_uppercase) && counts[&(path, owner)] == 1)
    });
}

/// The symbol itself if it is a class, and the class that it is a visible member of.
fn classes_that_matter<'u>(unused: &'u Unused) -> impl Iterator<Item = SymbolId> + 'u {
    let mut classes = Vec::new();
    if unused.symbol.kind == Kind::Class {
        classes.push(unused.symbol.id.clone());
    }
    let can_override = unused.card.visibility != Visibility::Private || lang::overrides_privately(&unused.symbol.path);
    if let Some(owner) = unused.owner.filter(|owner| owner.kind.is_class_like())
        && can_override
    {
        classes.push(owner.id.clone());
    }
    classes.into_iter()
}

/// Those of `classes` that inherit from outside, or have a subclass that does.
fn with_outside_relatives(index: &Index, classes: Vec<SymbolId>) -> Result<FxHashSet<SymbolId>> {
    let subclasses = reach(&classes, |level| {
        let edges = index.rows::<ReverseEdgeRow>(Keys::AnyOf(&sorted(level.iter())))?;
        Ok(edges.into_iter().filter(|edge| is_inheritance(edge.kind)).map(|edge| (edge.dst, edge.src)).collect())
    })?;
    let heirs: Vec<SymbolId> = subclasses.keys().cloned().collect();
    let bases = reach(&heirs, |level| {
        let edges = edges_from(index, level.iter())?;
        Ok(edges.into_iter().filter(|edge| is_inheritance(edge.kind)).map(|edge| (edge.src, edge.dst)).collect())
    })?;

    let cards = index.rows::<CardRow>(Keys::AnyOf(&sorted(bases.keys())))?;
    let has_outside_base = |class: &SymbolId| {
        let Some(card) = find(&cards, class) else { return false };
        let is_known = |name: &str| {
            let mut known_bases = every_framework().flat_map(|framework| framework.known_bases.split_whitespace());
            lang::is_inert_base(name)
                || known_bases.any(|known| last_word(known) == name && card.signature.contains(known))
        };
        let is_ours = |name: &str| bases[class].iter().any(|base| base.name() == name);
        lang::written_bases(&card.signature).into_iter().any(|name| !is_ours(name) && !is_known(name))
    };
    let directly: FxHashSet<SymbolId> = bases.keys().filter(|class| has_outside_base(class)).cloned().collect();
    Ok(leading_to(&subclasses, leading_to(&bases, directly)))
}

/// The neighbours of each class.
type Neighbours = FxHashMap<SymbolId, Vec<SymbolId>>;

/// Follows `step` from `start`. Every class that is reached has an entry.
fn reach(start: &[SymbolId], step: impl Fn(&[SymbolId]) -> Result<Vec<(SymbolId, SymbolId)>>) -> Result<Neighbours> {
    let mut neighbours: Neighbours = start.iter().map(|class| (class.clone(), Vec::new())).collect();
    let mut level = start.to_vec();
    for _ in 0..MAX_STEPS {
        let pairs = step(&level)?;
        level.clear();
        for (from, to) in pairs {
            if !neighbours.contains_key(&to) {
                neighbours.insert(to.clone(), Vec::new());
                level.push(to.clone());
            }
            neighbours.entry(from).or_default().push(to);
        }
    }
    Ok(neighbours)
}

/// Adds to `goals` the classes from which `neighbours` lead to one of them.
fn leading_to(neighbours: &Neighbours, mut goals: FxHashSet<SymbolId>) -> FxHashSet<SymbolId> {
    for _ in 0..MAX_STEPS {
        let nearer = neighbours.iter().filter(|(_, next)| next.iter().any(|class| goals.contains(class)));
        let nearer: Vec<SymbolId> = nearer.map(|(class, _)| class.clone()).collect();
        goals.extend(nearer);
    }
    goals
}

fn is_inheritance(kind: EdgeKind) -> bool {
    matches!(kind, EdgeKind::Extends | EdgeKind::Implements)
}

fn edges_from<'i>(index: &Index, ids: impl Iterator<Item = &'i SymbolId>) -> Result<Vec<EdgeRow>> {
    index.rows(Keys::AnyOf(&sorted(ids)))
}

fn sorted<'i>(ids: impl Iterator<Item = &'i SymbolId>) -> Vec<&'i str> {
    let mut ids: Vec<&str> = ids.map(SymbolId::as_str).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
