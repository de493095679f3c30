//! The tests that reach a change. A missed test costs more than a spare one, so this search also
//! follows candidate edges, and goes from a method that only a framework calls to its class.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{ChangeKind, Diff};
use super::files::FileChange;
use super::services::{Seed, Side};
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::paths;
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{CardRow, EdgeRow, FileRow, ReverseEdgeRow, SymbolRow};

#[derive(Clone, Copy)]
pub struct Limits {
    symbols: usize,
    /// Once the list of tests is full, searching on only raises their count.
    symbols_once_full: usize,
    tests: usize,
}

impl Limits {
    fn symbols_left(self, visited: usize, tests: usize) -> usize {
        (if tests < self.tests { self.symbols } else { self.symbols_once_full }).saturating_sub(visited)
    }
}

pub const REPORTED: Limits = Limits { symbols: 3000, symbols_once_full: 1000, tests: 200 };
pub const UNCUT: Limits = Limits { symbols: usize::MAX, symbols_once_full: usize::MAX, tests: usize::MAX };

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    /// Up to 200 tests that reach a change, nearest first.
    pub tests: Vec<Test>,
    /// How many were found.
    pub tests_total: usize,
    /// The files of all that were found, nearest first.
    pub test_files: Vec<FilePath>,
    /// Whether the search stopped before its end. `--tests-only` never does.
    pub tests_truncated: bool,
    /// The ids of changed functions that no test reaches. A search that stopped lists only those it had finished.
    pub untested: Vec<SymbolId>,
}

#[derive(Serialize, JsonSchema)]
pub struct Test {
    pub symbol: SymbolId,
    /// 0 for a test that itself changed.
    pub distance: usize,
}

fn is_test(symbol: &SymbolRow) -> bool {
    let is_named_so =
        symbol.kind.is_callable() && symbol.name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("test"));
    symbol.kind == Kind::Test || is_named_so && paths::is_runnable_test(&symbol.path)
}

/// One step outwards from each of `frontier`, as pairs of a symbol and one that reaches it.
fn step(side: &Side, frontier: &[SymbolRow]) -> Result<Vec<(SymbolId, SymbolId)>> {
    let head = side.index;
    let ids: Vec<&str> = frontier.iter().map(|symbol| symbol.id.as_str()).collect();
    let methods: Vec<&str> =
        frontier.iter().filter(|symbol| symbol.kind == Kind::Method).map(|symbol| symbol.id.as_str()).collect();
    // Top-level code runs for whoever imports anything from its file.
    let top_levels: Vec<&str> = ids.iter().copied().filter(|id| id.ends_with(':')).collect();
    let (incoming, outgoing) =
        rayon::join(|| head.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids)), || head.rows::<EdgeRow>(Keys::AnyOf(&methods)));
    let (incoming, outgoing) = (incoming?, outgoing?);
    let imports = head
        .rows::<ReverseEdgeRow>(Keys::InFiles(&top_levels))?
        .into_iter()
        .filter(|edge| edge.kind == EdgeKind::Import);
    let mut steps: Vec<(SymbolId, SymbolId)> =
        imports.map(|edge| (SymbolId::new(edge.dst.path(), ""), edge.src)).collect();
    for symbol in frontier {
        let users = run_of(&incoming, &symbol.id)
            .iter()
            .filter(|edge| !matches!(edge.kind, EdgeKind::Import | EdgeKind::Overrides));
        let declarations = run_of(&outgoing, &symbol.id).iter().filter(|edge| edge.kind == EdgeKind::Overrides);
        let mut next: Vec<SymbolId> =
            users.map(|edge| edge.src.clone()).chain(declarations.map(|edge| edge.dst.clone())).collect();
        let is_implicit =
            symbol.name.starts_with("__") || symbol.id.implements_trait() || next.iter().all(|user| *user == symbol.id);
        if let Some((outer, _)) =
            symbol.qualified.rsplit_once('.').filter(|_| is_implicit && symbol.kind != Kind::Constructor)
        {
            next.push(SymbolId::new(&symbol.path, outer));
        }
        next.extend(side.dependents(&symbol.id, run_of(&incoming, &symbol.id))?.into_iter().map(|edge| edge.src));
        steps.extend(next.into_iter().map(|user| (symbol.id.clone(), user)));
    }
    Ok(steps)
}

pub fn select(
    base: &Index,
    side: &Side,
    diff: &Diff,
    services: &[Seed],
    files: &[FileChange],
    limits: Limits,
) -> Result<Selection> {
    let head = side.index;
    let changes = || diff.changes.iter().filter(|change| change.affects_users());
    let mut ids: Vec<SymbolId> = changes().map(|change| change.symbol.clone()).collect();
    let mut gone: Vec<&str> =
        changes().filter_map(|c| c.from.as_deref().or(c.after.is_none().then_some(&c.symbol))).collect();
    gone.sort_unstable();
    let stale = base.rows::<ReverseEdgeRow>(Keys::AnyOf(&gone))?.into_iter();
    let mut steps: Vec<(SymbolId, SymbolId)> =
        stale.map(|edge| (diff.new_ids.get(&edge.dst).cloned().unwrap_or(edge.dst), edge.src)).collect();
    steps.extend(services.iter().flat_map(|(id, users)| users.iter().map(|user| (id.clone(), user.src.clone()))));
    ids.extend(services.iter().map(|(id, _)| id.clone()).filter(|id| !id.ends_with(':')));

    let mut seen: FxHashSet<SymbolId> = ids.iter().cloned().collect();
    let (mut tests, mut test_files, mut reached) =
        (Vec::new(), Vec::new(), FxHashMap::<SymbolId, Vec<SymbolId>>::default());
    let (mut in_tests, mut distance, mut visited) = (Vec::new(), 0, 0);
    while !ids.is_empty() && limits.symbols_left(visited, tests.len()) > 0 {
        ids.sort_unstable();
        let later = ids.split_off(if distance == 0 {
            ids.len()
        } else {
            ids.len().min(limits.symbols_left(visited, tests.len()))
        });
        let mut frontier =
            head.rows::<SymbolRow>(Keys::AnyOf(&ids.iter().map(SymbolId::as_str).collect::<Vec<_>>()))?;
        visited += ids.len();
        for symbol in frontier.iter().filter(|symbol| is_test(symbol) || paths::is_test(&symbol.path)) {
            tests.extend(is_test(symbol).then(|| Test { symbol: symbol.id.clone(), distance }));
            let files = files_run_with(head, symbol)?;
            in_tests.extend((!files.is_empty()).then(|| symbol.id.clone()));
            test_files.extend(files);
        }
        frontier.retain(|symbol| !is_test(symbol));
        ids = later;
        // With symbols left over the search is cut anyway, and the users of the last ones would not be visited.
        match ids.is_empty() || limits.symbols_left(visited, tests.len()) > 0 {
            true => steps.extend(step(side, &frontier)?),
            false => ids.extend(frontier.into_iter().map(|symbol| symbol.id)),
        }
        for (used, user) in steps.drain(..) {
            ids.extend(seen.insert(user.clone()).then(|| user.clone()));
            reached.entry(user).or_default().push(used);
        }
        distance += 1;
    }

    // Whatever a test, or the unsearched rest, leads back to may be tested.
    let tests_truncated = !ids.is_empty();
    let mut pending = [in_tests, ids].concat();
    let mut tested: FxHashSet<SymbolId> = pending.iter().cloned().collect();
    while let Some(user) = pending.pop() {
        pending.extend(reached.remove(&user).into_iter().flatten().filter(|used| tested.insert(used.clone())));
    }
    let is_untested = |change: &&super::changes::Change| {
        change.kind.is_callable()
            && change.after.is_some()
            && !paths::is_test(&change.file)
            && !tested.contains(&change.symbol)
    };
    let is_new_test = |file: &&FileChange| {
        file.change == ChangeKind::Added && paths::is_runnable_test(&file.path) && file.role == super::files::Role::Code
    };
    test_files.extend(files.iter().filter(is_new_test).map(|file| file.path.clone()));
    let mut listed = FxHashSet::default();
    test_files.retain(|path| listed.insert(path.clone()));
    let tests_total = tests.len();
    tests.truncate(limits.tests);
    let untested = changes().filter(is_untested).map(|change| change.symbol.clone()).collect();
    Ok(Selection { tests, tests_total, test_files, tests_truncated, untested })
}

/// The test files that run a symbol of test code even if nothing is seen to call it.
fn files_run_with(head: &Index, symbol: &SymbolRow) -> Result<Vec<FilePath>> {
    if symbol.kind == Kind::Test || paths::is_runnable_test(&symbol.path) {
        return Ok(vec![symbol.path.clone()]);
    }
    let is_automatic =
        |card: CardRow| symbol.qualified.is_empty() || card.decorators.iter().any(|d| d.contains("autouse"));
    if paths::file_name(&symbol.path) != "conftest.py" || !head.row::<CardRow>(&symbol.id)?.is_some_and(is_automatic) {
        return Ok(Vec::new());
    }
    let below = head.rows::<FileRow>(Keys::Prefix(symbol.path.trim_end_matches("conftest.py")))?.into_iter();
    Ok(below.map(|file| file.path).filter(|path| path.ends_with(".py") && paths::is_runnable_test(path)).collect())
}
