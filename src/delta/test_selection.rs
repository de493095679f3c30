//! Finds the tests that reach a change, by walking from the changes to their users, breadth first.
//!
//! A missed test costs more than a spare one. So the walk also follows candidate edges, and goes from a method that
//! only a framework calls to its class.
//!
//! Invariant: a function is called untested only if all that leads to it was walked, even when a limit cuts the walk.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::Comparison;
use super::changes::{Change, ChangeKind};
use super::files::{FileChange, Role};
use super::wiring::Wiring;
use crate::base::error::Result;
use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{EdgeKind, Kind};
use crate::base::paths;
use crate::semantics::lang::{Api, TestSetup};
use crate::store::Keys;
use crate::store::index::{Index, run_of};
use crate::store::tables::{CardRow, EdgeRow, FileRow, ReverseEdgeRow, SymbolRow};

#[derive(Clone, Copy)]
pub struct Limits {
    /// How many symbols may be visited.
    symbols: usize,
    /// How many may be visited once the list of tests is full, when walking on only raises their count.
    symbols_once_full: usize,
    /// How many tests are listed.
    tests: usize,
}

impl Limits {
    pub const REPORTED: Self = Self { symbols: 3000, symbols_once_full: 1000, tests: 200 };
    pub const UNCUT: Self = Self { symbols: usize::MAX, symbols_once_full: usize::MAX, tests: usize::MAX };
}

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

/// Whatever runs `user` may run `used`.
struct Step {
    used: SymbolId,
    user: SymbolId,
}

struct Walk<'a> {
    comparison: &'a Comparison<'a>,
    limits: Limits,
    /// The symbols that are yet to be visited.
    waiting: Vec<SymbolId>,
    /// Every symbol that was ever put in `waiting`.
    seen: FxHashSet<SymbolId>,
    visited: usize,
    /// For each user, the symbols from which the walk came to it.
    came_from: FxHashMap<SymbolId, Vec<SymbolId>>,
    /// The visited symbols that some test file runs.
    run_by_tests: Vec<SymbolId>,
    tests: Vec<Test>,
    /// The files that run those symbols, with repeats.
    test_files: Vec<FilePath>,
}

pub fn select(comparison: &Comparison, limits: Limits) -> Result<Selection> {
    let _phase = tracing::info_span!("tests").entered();
    let mut walk = Walk::new(comparison, limits);
    let mut steps = steps_without_edges_at_head(comparison)?;
    let mut distance = 0;
    while !walk.waiting.is_empty() && walk.symbols_left() > 0 {
        let frontier = walk.visit_waiting(distance)?;
        let is_cut = !walk.waiting.is_empty() && walk.symbols_left() == 0;
        if is_cut {
            // Their users would not be visited, so they count among the symbols that were left.
            walk.waiting.extend(frontier.into_iter().map(|symbol| symbol.id));
        } else {
            steps.extend(steps_from(&comparison.head_wiring, &frontier)?);
        }
        for step in steps.drain(..) {
            walk.take(step);
        }
        distance += 1;
    }
    Ok(walk.into_selection())
}

impl<'a> Walk<'a> {
    fn new(comparison: &'a Comparison<'a>, limits: Limits) -> Self {
        let symbols = comparison.diff.affecting_users().map(|change| &change.symbol);
        let services = comparison.services.seeds.iter().map(|seed| &seed.id).filter(|id| !id.is_top_level());
        let types = comparison.diff.affecting_users().filter_map(|change| change.lasting_type.as_ref());
        let mut waiting: Vec<SymbolId> = symbols.chain(services).chain(types).cloned().collect();
        waiting.sort_unstable();
        waiting.dedup();
        Self {
            comparison,
            limits,
            seen: waiting.iter().cloned().collect(),
            waiting,
            visited: 0,
            came_from: FxHashMap::default(),
            run_by_tests: Vec::new(),
            tests: Vec::new(),
            test_files: Vec::new(),
        }
    }

    fn symbols_left(&self) -> usize {
        let is_full = self.tests.len() >= self.limits.tests;
        let allowed = if is_full { self.limits.symbols_once_full } else { self.limits.symbols };
        allowed.saturating_sub(self.visited)
    }

    /// Visits as many waiting symbols as the limits allow, notes the tests among them, and gives the others.
    fn visit_waiting(&mut self, distance: usize) -> Result<Vec<SymbolRow>> {
        let head = self.comparison.head;
        let mut batch = mem::take(&mut self.waiting);
        batch.sort_unstable();
        // The changes themselves are all visited, however many they are.
        if distance > 0 && batch.len() > self.symbols_left() {
            self.waiting = batch.split_off(self.symbols_left());
        }
        self.visited += batch.len();

        let ids: Vec<&str> = batch.iter().map(SymbolId::as_str).collect();
        let mut frontier = Vec::new();
        for symbol in head.rows::<SymbolRow>(Keys::AnyOf(&ids))? {
            let is_test = is_test(&symbol);
            if is_test || paths::is_test(&symbol.path) {
                let files = files_that_run(head, &symbol)?;
                if !files.is_empty() {
                    self.run_by_tests.push(symbol.id.clone());
                }
                self.test_files.extend(files);
            }
            if is_test {
                self.tests.push(Test { symbol: symbol.id, distance });
            } else {
                frontier.push(symbol);
            }
        }
        Ok(frontier)
    }

    fn take(&mut self, Step { used, user }: Step) {
        if self.seen.insert(user.clone()) {
            self.waiting.push(user.clone());
        }
        self.came_from.entry(user).or_default().push(used);
    }

    /// Every symbol that the walk leads back to from a test, or from a symbol that it had no room to visit.
    fn possibly_tested(&self) -> FxHashSet<&SymbolId> {
        let mut pending: Vec<&SymbolId> = self.run_by_tests.iter().chain(&self.waiting).collect();
        let mut tested: FxHashSet<&SymbolId> = pending.iter().copied().collect();
        while let Some(user) = pending.pop() {
            let Some(all_used) = self.came_from.get(user) else { continue };
            for used in all_used {
                if tested.insert(used) {
                    pending.push(used);
                }
            }
        }
        tested
    }

    fn into_selection(self) -> Selection {
        let Comparison { diff, files, .. } = self.comparison;
        let tested = self.possibly_tested();
        let untested = diff.affecting_users().filter(|change| needs_test(change) && !tested.contains(&change.symbol));
        let untested = untested.map(|change| change.symbol.clone()).collect();

        let mut test_files = self.test_files;
        test_files.extend(files.iter().filter(|file| is_new_test_file(file)).map(|file| file.path.clone()));
        let mut listed = FxHashSet::default();
        test_files.retain(|path| listed.insert(path.clone()));

        let mut tests = self.tests;
        let tests_total = tests.len();
        tests.truncate(self.limits.tests);
        Selection { tests, tests_total, test_files, tests_truncated: !self.waiting.is_empty(), untested }
    }
}

fn is_test(symbol: &SymbolRow) -> bool {
    if symbol.kind == Kind::Test {
        return true;
    }
    symbol.kind.is_callable()
        && paths::is_runnable_test(&symbol.path)
        && Api::of_path(&symbol.path).is_test_name(&symbol.name)
}

/// Whether it is the change of a function outside tests that is still there.
fn needs_test(change: &Change) -> bool {
    change.kind.is_callable() && change.after.is_some() && !paths::is_test(&change.file)
}

fn is_new_test_file(file: &FileChange) -> bool {
    file.change == ChangeKind::Added && file.role == Role::Code && paths::is_runnable_test(&file.path)
}

/// The first steps that the head's edges do not show: to the users of ids that are gone, and to those of services.
fn steps_without_edges_at_head(comparison: &Comparison) -> Result<Vec<Step>> {
    let Comparison { base, diff, services, .. } = comparison;
    let lost_their_id = diff.affecting_users().filter(|change| change.from.is_some() || change.after.is_none());
    let mut old_ids: Vec<&str> = lost_their_id.map(|change| change.old_id().as_str()).collect();
    old_ids.sort_unstable();

    let mut steps = Vec::new();
    for edge in base.rows::<ReverseEdgeRow>(Keys::AnyOf(&old_ids))? {
        steps.push(Step { used: diff.id_at_head(&edge.dst).clone(), user: edge.src });
    }
    for seed in &services.seeds {
        steps.extend(seed.users.iter().map(|edge| Step { used: seed.id.clone(), user: edge.src.clone() }));
    }
    Ok(steps)
}

/// The steps from each symbol of `frontier`, which is sorted by id, to whatever may run it.
fn steps_from(wiring: &Wiring, frontier: &[SymbolRow]) -> Result<Vec<Step>> {
    let head = wiring.index;
    let ids = ids_where(frontier, |_| true);
    let methods = ids_where(frontier, |symbol| symbol.kind == Kind::Method);
    let (incoming, outgoing) =
        rayon::join(|| head.rows::<ReverseEdgeRow>(Keys::AnyOf(&ids)), || head.rows::<EdgeRow>(Keys::AnyOf(&methods)));
    let incoming = incoming?;
    let outgoing = outgoing?;

    let mut steps = Vec::new();
    // Top-level code runs for whoever imports anything from its file.
    let top_levels = ids_where(frontier, |symbol| symbol.id.is_top_level());
    for edge in head.rows::<ReverseEdgeRow>(Keys::InFiles(&top_levels))? {
        if edge.kind == EdgeKind::Import {
            steps.push(Step { used: edge.dst.top_level(), user: edge.src });
        }
    }
    for symbol in frontier {
        let users = users_of(wiring, symbol, run_of(&incoming, &symbol.id), run_of(&outgoing, &symbol.id))?;
        steps.extend(users.into_iter().map(|user| Step { used: symbol.id.clone(), user }));
    }
    Ok(steps)
}

fn ids_where(symbols: &[SymbolRow], is_wanted: impl Fn(&SymbolRow) -> bool) -> Vec<&str> {
    symbols.iter().filter(|symbol| is_wanted(symbol)).map(|symbol| symbol.id.as_str()).collect()
}

/// Whatever may run one symbol, given the edges to it and from it.
fn users_of(
    wiring: &Wiring,
    symbol: &SymbolRow,
    incoming: &[ReverseEdgeRow],
    outgoing: &[EdgeRow],
) -> Result<Vec<SymbolId>> {
    let uses = incoming.iter().filter(|edge| !matches!(edge.kind, EdgeKind::Import | EdgeKind::Overrides));
    let mut users: Vec<SymbolId> = uses.map(|edge| edge.src.clone()).collect();
    // A call of the declaration that a method overrides can run the method.
    users.extend(outgoing.iter().filter(|edge| edge.kind == EdgeKind::Overrides).map(|edge| edge.dst.clone()));
    if symbol.kind.is_field_or_variant() {
        // A field is part of every instance of its type, whoever names it.
        users.extend(wiring.index.owner_of(symbol)?.map(|owner| owner.id));
    } else if let Some((owner, _)) = symbol.qualified.rsplit_once('.')
        && may_run_unseen(symbol, &users)
    {
        users.push(SymbolId::new(&symbol.path, owner));
    }
    users.extend(wiring.dependents(&symbol.id, incoming)?.into_iter().map(|edge| edge.src));
    Ok(users)
}

/// Whether the language or a framework may call a member for anyone who uses its owner.
fn may_run_unseen(member: &SymbolRow, users: &[SymbolId]) -> bool {
    if member.kind == Kind::Constructor {
        return false;
    }
    let has_no_other_user = users.iter().all(|user| *user == member.id);
    has_no_other_user
        || member.id.implements_trait()
        || member.name.starts_with(Api::of_path(&member.path).implicit_method_prefix)
}

/// The test files that run a symbol of test code even if nothing is seen to call it.
fn files_that_run(head: &Index, symbol: &SymbolRow) -> Result<Vec<FilePath>> {
    if symbol.kind == Kind::Test || paths::is_runnable_test(&symbol.path) {
        return Ok(vec![symbol.path.clone()]);
    }
    let Some(setup) = &Api::of_path(&symbol.path).test_setup else { return Ok(Vec::new()) };
    if !is_automatic_setup(head, symbol, setup)? {
        return Ok(Vec::new());
    }
    let folder_prefix = symbol.path.trim_end_matches(setup.file_name);
    let below = head.rows::<FileRow>(Keys::Prefix(folder_prefix))?.into_iter().map(|file| file.path);
    Ok(below.filter(|path| paths::extension(path) == setup.test_extension && paths::is_runnable_test(path)).collect())
}

/// Whether a symbol is the top level of a setup file, or one of its functions that run for every test.
fn is_automatic_setup(head: &Index, symbol: &SymbolRow, setup: &TestSetup) -> Result<bool> {
    if paths::file_name(&symbol.path) != setup.file_name {
        return Ok(false);
    }
    let Some(card) = head.row::<CardRow>(&symbol.id)? else { return Ok(false) };
    Ok(symbol.id.is_top_level() || card.decorators.iter().any(|decorator| decorator.contains(setup.automatic_marker)))
}
