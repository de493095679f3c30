//! Finds the requirements that a change touches, in their code, their text or their coverage.
//!
//! Invariant: both indexes are asked which requirements a changed symbol serves, so a change that removes the symbol,
//! or its mention of a requirement, still touches that requirement.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{Change, Version};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{ItemType, Level};
use crate::features::requirements::ask::context::INFERRED_CALLS;
use crate::features::requirements::ask::{CRITERIA, Calls, Item, Requirements};
use crate::features::requirements::read::is_test_path;
use crate::query::relations::Direction;
use crate::store::index::Index;
use crate::store::tables::ItemRefRow;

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
    pub item: Item,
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
    pub item: Item,
    /// Of `UC`, `BDD`, `Code` and `Tests`, those that it had at base and lacks at head.
    pub lost: Vec<&'static str>,
    /// Those that named it at base, and at head are only inferred from commits.
    pub now_inferred: Vec<&'static str>,
}

/// The changes that serve one requirement.
#[derive(Default)]
struct Reach {
    direct: BTreeSet<SymbolId>,
    inferred: BTreeSet<SymbolId>,
    has_tests: bool,
}

/// How a changed symbol serves a requirement.
#[derive(Clone, Copy)]
enum Tie {
    /// It names the requirement, or lies in something that does.
    Direct,
    /// Only a commit or a caller ties it to the requirement.
    Inferred,
    /// It is test code, and is tied in either way.
    Test,
}

/// Items are given by their positions in [`Requirements`].
type Items = BTreeSet<usize>;

/// For each symbol, the changed symbols that it is or that it calls, by their ids in the delta pack.
type Frontier<'c> = BTreeMap<SymbolId, BTreeSet<&'c SymbolId>>;

pub fn compare(base: &Index, head: &Index, changes: &[Change]) -> Result<RequirementChanges> {
    let mut found = RequirementChanges::default();
    if !base.has_requirements() && !head.has_requirements() {
        return Ok(found);
    }
    let _phase = tracing::info_span!("requirements").entered();
    let old = Requirements::of(base)?;
    let new = Requirements::of(head)?;
    let mut reached = BTreeMap::new();
    Search::new(&old, &mut reached).follow(changes, |change| change.before.as_ref())?;
    Search::new(&new, &mut reached).follow(changes, |change| change.after.as_ref())?;

    for (at_head, row) in new.artifacts.iter().enumerate().filter(|(_, row)| is_requirement(row.kind)) {
        let at_base = old.exact(&row.id);
        let text_changed = at_base.is_some_and(|at_base| old.artifacts[at_base].text_hash != row.text_hash);
        let Reach { direct, inferred, has_tests } = reached.remove(&row.id).unwrap_or_default();
        if !direct.is_empty() || !inferred.is_empty() {
            found.code_changed.push(Touched {
                item: new.artifact(at_head),
                inferred_symbols: inferred.difference(&direct).cloned().collect(),
                symbols: direct.into_iter().collect(),
                text_changed,
                tests_changed: has_tests,
            });
        } else if text_changed && !has_tests {
            found.text_changed_only.push(new.artifact(at_head));
        }
        let Some(at_base) = at_base else {
            found.added.push(new.artifact(at_head));
            continue;
        };
        if let Some(loss) = lost_coverage(&old, at_base, &new, at_head) {
            found.coverage_lost.push(loss);
        }
    }
    for (at_base, row) in old.artifacts.iter().enumerate() {
        if is_requirement(row.kind) && new.exact(&row.id).is_none() {
            found.removed.push(old.artifact(at_base));
        }
    }
    Ok(found)
}

fn is_requirement(kind: ItemType) -> bool {
    matches!(kind, ItemType::Req | ItemType::Nfr | ItemType::Rn)
}

/// The coverage that one requirement has lost, given its position on each side.
fn lost_coverage(old: &Requirements, at_base: usize, new: &Requirements, at_head: usize) -> Option<Loss> {
    let before = old.chain(at_base);
    let after = new.chain(at_head);
    let mut lost = Vec::new();
    let mut now_inferred = Vec::new();
    for (level, name) in CRITERIA {
        if before.has(level) && after.lacks(level) {
            lost.push(name);
        }
        let can_be_inferred = level > Level::Commit;
        if can_be_inferred && after.has(level) && before.count_direct(level) > 0 && after.count_direct(level) == 0 {
            now_inferred.push(name);
        }
    }
    if lost.is_empty() && now_inferred.is_empty() {
        return None;
    }
    Some(Loss { item: new.artifact(at_head), lost, now_inferred })
}

/// Finds, in one of the two indexes, the requirements that each change serves.
struct Search<'a> {
    requirements: &'a Requirements<'a>,
    /// The items that each symbol names, by its id.
    mentions: BTreeMap<&'a str, &'a ItemRefRow>,
    /// For each file, the items that are named by the commits that changed it.
    named_by_commits: BTreeMap<&'a str, Items>,
    /// The result, by the id of the requirement.
    reached: &'a mut BTreeMap<String, Reach>,
}

impl<'a> Search<'a> {
    fn new(requirements: &'a Requirements<'a>, reached: &'a mut BTreeMap<String, Reach>) -> Self {
        let mentions = requirements.refs.iter().map(|row| (row.symbol.as_str(), row)).collect();
        let mut named_by_commits = BTreeMap::<&str, Items>::new();
        for commit in &requirements.commits {
            for path in &commit.code_paths {
                let named = requirements.all_of(commit.artifacts.iter().chain(&commit.tasks));
                named_by_commits.entry(path).or_default().extend(named);
            }
        }
        Self { requirements, mentions, named_by_commits, reached }
    }

    /// Records the ties of every change. `version_of` picks the version of a change that this index has.
    fn follow(&mut self, changes: &[Change], version_of: fn(&Change) -> Option<&Version>) -> Result<()> {
        let calls = Calls::of(self.requirements.index)?;
        let mut inferred_by_file = BTreeMap::<&FilePath, Items>::new();
        let mut frontier = Frontier::new();
        for change in changes.iter().filter(|change| change.affects_users()) {
            let Some(Version { symbol, .. }) = version_of(change) else { continue };
            let is_test = calls.is_test(symbol);
            let mentions = self.mentions_around(&symbol.id);
            for mention in &mentions {
                let served = self.served_by(self.requirements.all_of(&mention.artifacts));
                let tie = if is_test || mention.is_test { Tie::Test } else { Tie::Direct };
                self.record(&served, &change.symbol, tie);
            }
            if !mentions.is_empty() {
                continue;
            }
            let served =
                inferred_by_file.entry(&symbol.path).or_insert_with(|| self.inferred_from_commits(&symbol.path));
            let tie = if is_test || is_test_path(&symbol.path) { Tie::Test } else { Tie::Inferred };
            self.record(served, &change.symbol, tie);
            if !is_test {
                // Nothing calls a field, but whatever makes an instance of its type depends on it.
                let called = change.lasting_type.as_ref().unwrap_or(&symbol.id);
                frontier.entry(called.clone()).or_default().insert(&change.symbol);
            }
        }
        for _ in 0..INFERRED_CALLS {
            frontier = self.step_to_callers(&calls, &frontier)?;
        }
        Ok(())
    }

    /// Lends the changes in `frontier` the requirements that their callers name, and gives the callers that name none.
    fn step_to_callers<'c>(&mut self, calls: &Calls, frontier: &Frontier<'c>) -> Result<Frontier<'c>> {
        let mut callers = Frontier::new();
        for (callee, caller) in calls.steps(frontier.keys().map(SymbolId::as_str), Direction::Inbound)? {
            if let Some(changed) = frontier.get(&callee) {
                callers.entry(caller).or_default().extend(changed);
            }
        }
        let mut next = Frontier::new();
        for (caller, changed) in callers {
            let mentions = self.mentions_around(&caller);
            let outside_tests = mentions.iter().filter(|mention| !mention.is_test);
            let served = self.served_by(outside_tests.flat_map(|mention| self.requirements.all_of(&mention.artifacts)));
            for symbol in &changed {
                self.record(&served, symbol, Tie::Inferred);
            }
            if mentions.is_empty() && !is_test_path(caller.path()) {
                next.insert(caller, changed);
            }
        }
        Ok(next)
    }

    /// The mentions of items by a symbol, by its file's top level, and by the symbols around it.
    fn mentions_around(&self, id: &SymbolId) -> Vec<&'a ItemRefRow> {
        // The id of each of those is a start of the symbol's own.
        let key_start = id.len() - id.key().len();
        let enclosing = id.key().match_indices('.').map(|(dot, _)| &id[..key_start + dot]);
        let holders = [id.as_str(), &id[..key_start]].into_iter().chain(enclosing);
        holders.filter_map(|holder| self.mentions.get(holder).copied()).collect()
    }

    /// The requirements that are among the `named` items or are supported by them.
    fn served_by(&self, named: impl Iterator<Item = usize>) -> Items {
        let Requirements { artifacts: items, links, .. } = self.requirements;
        let mut served = Items::new();
        for item in named {
            served.insert(item);
            if links.lends_evidence(item) {
                served.extend(links.supported(item));
            }
        }
        served.retain(|&item| is_requirement(items[item].kind));
        served
    }

    /// The requirements that count a file as theirs only because their commits changed it.
    fn inferred_from_commits(&self, path: &str) -> Items {
        let Some(named) = self.named_by_commits.get(path) else { return Items::new() };
        let mut served = self.served_by(named.iter().copied());
        served.retain(|&requirement| self.requirements.chain(requirement).inferred.contains_key(path));
        served
    }

    fn record(&mut self, served: &Items, changed: &SymbolId, tie: Tie) {
        for &requirement in served {
            let reach = self.reached.entry(self.requirements.artifacts[requirement].id.clone()).or_default();
            match tie {
                Tie::Direct => _ = reach.direct.insert(changed.clone()),
                Tie::Inferred => _ = reach.inferred.insert(changed.clone()),
                Tie::Test => reach.has_tests = true,
            }
        }
    }
}
