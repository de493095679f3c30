//! The requirements that a change touches, in their code, their text or their coverage.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{Change, Version};
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{ItemType, Level};
use crate::features::requirements::ask::context::INFERRED_CALLS;
use crate::features::requirements::ask::{CRITERIA, Calls, Item, Requirements};
use crate::features::requirements::read::is_test_path;
use crate::query::relations::Direction;
use crate::store::index::Index;

/// Requirements here are the artifacts of type REQ, NFR and RN. All lists are empty without specifications.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequirementChanges {
    pub code_changed: Vec<Touched>,
    /// Their text changed, while their code and tests did not.
    pub text_changed_only: Vec<Item>,
    pub coverage_lost: Vec<Loss>,
    pub added: Vec<Item>,
    /// As they were at base.
    pub removed: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Touched {
    #[serde(flatten)]
    pub artifact: Item,
    /// Changed symbols that name it or a supporter, or lie in a type or file that does.
    pub symbols: Vec<SymbolId>,
    /// Changed symbols that name nothing, but are called by such a symbol or lie in a file that its commits changed.
    pub inferred_symbols: Vec<SymbolId>,
    pub text_changed: bool,
    pub tests_changed: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Loss {
    #[serde(flatten)]
    pub artifact: Item,
    /// Of `UC`, `BDD`, `Code` and `Tests`, those that it had at base and lacks at head.
    pub lost: Vec<&'static str>,
    /// Those that named it at base, and at head are only inferred from commits.
    pub now_inferred: Vec<&'static str>,
}

#[derive(Default)]
struct Reach {
    direct: BTreeSet<SymbolId>,
    inferred: BTreeSet<SymbolId>,
    has_tests: bool,
}

fn is_requirement(kind: ItemType) -> bool {
    kind <= ItemType::Rn
}

pub fn compare(base: &Index, head: &Index, changes: &[Change]) -> Result<RequirementChanges> {
    let mut found = RequirementChanges::default();
    if !base.has_requirements() && !head.has_requirements() {
        return Ok(found);
    }
    let (old, new) = (Requirements::of(base)?, Requirements::of(head)?);
    let mut reached = BTreeMap::new();
    follow(&old, changes, |change| change.before.as_ref(), &mut reached)?;
    follow(&new, changes, |change| change.after.as_ref(), &mut reached)?;
    for (at, row) in new.artifacts.iter().enumerate().filter(|(_, row)| is_requirement(row.kind)) {
        let (before, artifact) = (old.exact(&row.id), || new.artifact(at));
        let Reach { direct, inferred, has_tests } = reached.remove(&row.id).unwrap_or_default();
        let text_changed = before.is_some_and(|before| old.artifacts[before].text_hash != row.text_hash);
        if !direct.is_empty() || !inferred.is_empty() {
            let (inferred_symbols, symbols) =
                (inferred.difference(&direct).cloned().collect(), direct.into_iter().collect());
            found.code_changed.push(Touched {
                artifact: artifact(),
                symbols,
                inferred_symbols,
                text_changed,
                tests_changed: has_tests,
            });
        } else if text_changed && !has_tests {
            found.text_changed_only.push(artifact());
        }
        let Some(before) = before else {
            found.added.push(artifact());
            continue;
        };
        let (was, is) = (old.chain(before), new.chain(at));
        let named = |holds: &dyn Fn(Level) -> bool| {
            CRITERIA.iter().filter(|(level, _)| holds(*level)).map(|(_, name)| *name).collect::<Vec<_>>()
        };
        let lost = named(&|level| was.has(level) && is.lacks(level));
        let now_inferred = named(&|level| {
            level > Level::Commit && is.has(level) && was.count_direct(level) > 0 && is.count_direct(level) == 0
        });
        if !lost.is_empty() || !now_inferred.is_empty() {
            found.coverage_lost.push(Loss { artifact: artifact(), lost, now_inferred });
        }
    }
    let gone =
        old.artifacts.iter().enumerate().filter(|(_, row)| is_requirement(row.kind) && new.exact(&row.id).is_none());
    found.removed = gone.map(|(at, _)| old.artifact(at)).collect();
    Ok(found)
}

/// A symbol, the symbols around it, and its file.
fn holders(id: &SymbolId) -> impl Iterator<Item = &str> {
    let start = id.len() - id.key().len();
    [id, &id[..start]].into_iter().chain(id[start..].match_indices('.').map(move |(dot, _)| &id[..start + dot]))
}

/// Adds, by requirement, the changes that are its evidence on one side.
fn follow(
    specs: &Requirements,
    changes: &[Change],
    side: fn(&Change) -> Option<&Version>,
    reached: &mut BTreeMap<String, Reach>,
) -> Result<()> {
    let (calls, refs): (_, BTreeMap<&str, _>) =
        (Calls::of(specs.index)?, specs.refs.iter().map(|row| (&*row.symbol, row)).collect());
    let mut by_file = BTreeMap::<&str, BTreeSet<usize>>::new();
    for commit in &specs.commits {
        for path in &commit.code_paths {
            by_file.entry(path).or_default().extend(specs.all_of(commit.artifacts.iter().chain(&commit.tasks)));
        }
    }
    let requirements = |named: &mut dyn Iterator<Item = usize>| -> BTreeSet<usize> {
        let with_supported = |at| {
            [at].into_iter().chain(if specs.links.lends_evidence(at) { specs.links.supported(at) } else { Vec::new() })
        };
        named.flat_map(with_supported).filter(|&at| is_requirement(specs.artifacts[at].kind)).collect()
    };
    let citing = |id: &SymbolId| holders(id).filter_map(|holder| refs.get(holder).copied()).collect::<Vec<_>>();
    let mut note = |served: BTreeSet<usize>, change: &Change, is_test: bool, is_direct: bool| {
        for at in served {
            let reach = reached.entry(specs.artifacts[at].id.clone()).or_default();
            reach.has_tests |= is_test;
            if is_direct { &mut reach.direct } else { &mut reach.inferred }
                .extend((!is_test).then(|| change.symbol.clone()));
        }
    };
    // By symbol, the changes without a reference that it calls.
    let mut frontier = BTreeMap::<SymbolId, BTreeSet<usize>>::new();
    let mut files = BTreeMap::new();
    for (at, change) in changes.iter().enumerate().filter(|(_, change)| change.affects_users()) {
        let Some(Version { symbol, .. }) = side(change) else { continue };
        let (rows, is_test) = (citing(&symbol.id), calls.is_test(symbol));
        for row in &rows {
            note(requirements(&mut specs.all_of(&row.artifacts)), change, is_test || row.is_test, true);
        }
        if rows.is_empty() {
            let of_file = files.entry(&symbol.path).or_insert_with(|| {
                let mut served = requirements(&mut by_file.get(&*symbol.path).into_iter().flatten().copied());
                served.retain(|&at| specs.chain(at).inferred.contains_key(&*symbol.path));
                served
            });
            note(of_file.clone(), change, is_test || is_test_path(&symbol.path), false);
            frontier.extend((!is_test).then(|| (symbol.id.clone(), [at].into())));
        }
    }
    for _ in 0..INFERRED_CALLS {
        let mut next = BTreeMap::<SymbolId, BTreeSet<usize>>::new();
        for (callee, caller) in calls.steps(frontier.keys().map(SymbolId::as_str), Direction::Inbound)? {
            next.entry(caller).or_default().extend(frontier.get(&callee).into_iter().flatten());
        }
        next.retain(|caller, called| {
            let rows = citing(caller);
            let served =
                requirements(&mut rows.iter().filter(|row| !row.is_test).flat_map(|row| specs.all_of(&row.artifacts)));
            called.iter().for_each(|&at| note(served.clone(), &changes[at], false, false));
            rows.is_empty() && !is_test_path(caller.path())
        });
        frontier = next;
    }
    Ok(())
}
