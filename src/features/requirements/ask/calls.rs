//! Walks the calls between symbols, to find the code that serves an item without naming it.
//!
//! Invariant: a test is never among the symbols that are reached, and no walk goes on through one. Only
//! [`Calls::steps`], which gives bare ids, leaves that to its caller.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, Kind};
use crate::features::requirements::read::is_test_path;
use crate::query::relations::Direction;
use crate::store::Keys;
use crate::store::index::{Index, find, run_of};
use crate::store::tables::{EdgeRow, ReverseEdgeRow, SymbolRow, TestLinesRow};

pub struct Calls<'i> {
    index: &'i Index,
    test_lines: Vec<TestLinesRow>,
}

/// A symbol that a walk came to.
pub struct Reached {
    pub symbol: SymbolRow,
    /// How many calls lie between it and the nearest start.
    pub distance: usize,
}

/// Each pair holds the symbol where a step starts and the one where it ends, whichever way the edge points.
type Steps = Vec<(SymbolId, SymbolId)>;

impl<'i> Calls<'i> {
    pub fn of(index: &'i Index) -> Result<Self> {
        Ok(Self { index, test_lines: index.rows(Keys::All)? })
    }

    /// Whether the symbol is a test, lies in a file of tests, or is compiled only for tests.
    pub fn is_test(&self, symbol: &SymbolRow) -> bool {
        let holds_symbol = |lines: &TestLinesRow| (lines.start_line..=lines.end_line).contains(&symbol.start_line);
        symbol.kind == Kind::Test
            || is_test_path(&symbol.path)
            || run_of(&self.test_lines, &symbol.path).iter().any(holds_symbol)
    }

    /// The rows of those symbols that are neither tests nor top levels, sorted by file and then by line.
    pub fn symbols<'a>(&self, ids: impl IntoIterator<Item = &'a SymbolId>) -> Result<Vec<SymbolRow>> {
        let ids = sorted_distinct(ids.into_iter().map(SymbolId::as_str));
        let mut rows = self.index.rows::<SymbolRow>(Keys::AnyOf(&ids))?;
        rows.retain(|symbol| !symbol.name.is_empty() && !self.is_test(symbol));
        rows.sort_by(|a, b| (&a.path, a.start_line).cmp(&(&b.path, b.start_line)));
        Ok(rows)
    }

    /// Pairs each of `ids` with each of its callers or callees. A call of a method is also one of its overrides.
    pub fn steps<'a>(&self, ids: impl IntoIterator<Item = &'a str>, direction: Direction) -> Result<Steps> {
        let ids = sorted_distinct(ids);
        let mut steps = self.edges(&ids, direction, EdgeKind::Call)?;
        let through_overrides = if direction == Direction::Inbound {
            // These are the callers of the methods that `ids` override.
            let to_overridden = self.edges(&ids, Direction::Outbound, EdgeKind::Overrides)?;
            self.continue_inbound(&to_overridden, EdgeKind::Call)?
        } else {
            // These are the overrides of the methods that `ids` call.
            self.continue_inbound(&steps, EdgeKind::Overrides)?
        };
        steps.extend(through_overrides);
        Ok(steps)
    }

    /// For each of `symbols`, the sorted names of its callers or callees.
    pub fn neighbour_names(
        &self,
        symbols: &[&SymbolId],
        direction: Direction,
    ) -> Result<BTreeMap<SymbolId, BTreeSet<String>>> {
        let steps = self.steps(symbols.iter().map(|id| id.as_str()), direction)?;
        let mut neighbours = self.symbols(steps.iter().map(|(_, end)| end))?;
        neighbours.sort_by(|a, b| a.id.cmp(&b.id));
        let mut names = BTreeMap::<SymbolId, BTreeSet<String>>::new();
        for (start, end) in steps {
            if let Some(neighbour) = find(&neighbours, &end) {
                names.entry(start).or_default().insert(neighbour.name.clone());
            }
        }
        Ok(names)
    }

    /// The other symbols within `max_distance` calls of `starts`, the nearest first.
    pub fn reach(&self, starts: &[SymbolRow], direction: Direction, max_distance: usize) -> Result<Vec<Reached>> {
        let mut seen: BTreeSet<SymbolId> = starts.iter().map(|symbol| symbol.id.clone()).collect();
        let mut frontier = starts.to_vec();
        let mut reached = Vec::new();
        for distance in 1..=max_distance {
            let steps = self.steps(frontier.iter().map(|symbol| symbol.id.as_str()), direction)?;
            let mut unseen = Vec::new();
            for (_, end) in &steps {
                if seen.insert(end.clone()) {
                    unseen.push(end);
                }
            }
            frontier = self.symbols(unseen)?;
            if frontier.is_empty() {
                break;
            }
            reached.extend(frontier.iter().map(|symbol| Reached { symbol: symbol.clone(), distance }));
        }
        Ok(reached)
    }

    /// The steps along the edges of one kind that default answers use, sorted by their starts. `ids` must be sorted.
    fn edges(&self, ids: &[&str], direction: Direction, wanted: EdgeKind) -> Result<Steps> {
        let is_wanted = |kind, confidence| kind == wanted && confidence >= DEFAULT_MIN_CONFIDENCE;
        if direction == Direction::Inbound {
            let edges = self.index.rows::<ReverseEdgeRow>(Keys::AnyOf(ids))?.into_iter();
            Ok(edges.filter(|edge| is_wanted(edge.kind, edge.confidence)).map(|edge| (edge.dst, edge.src)).collect())
        } else {
            let edges = self.index.rows::<EdgeRow>(Keys::AnyOf(ids))?.into_iter();
            Ok(edges.filter(|edge| is_wanted(edge.kind, edge.confidence)).map(|edge| (edge.src, edge.dst)).collect())
        }
    }

    /// Goes on from the end of each step, against the edges of one kind. Each longer step keeps its first start.
    fn continue_inbound(&self, first_steps: &Steps, kind: EdgeKind) -> Result<Steps> {
        let middles = sorted_distinct(first_steps.iter().map(|(_, middle)| middle.as_str()));
        let second_steps = self.edges(&middles, Direction::Inbound, kind)?;
        let mut joined = Vec::new();
        for (start, middle) in first_steps {
            let run_start = second_steps.partition_point(|(from, _)| from < middle);
            for (_, end) in second_steps[run_start..].iter().take_while(|(from, _)| from == middle) {
                joined.push((start.clone(), end.clone()));
            }
        }
        Ok(joined)
    }
}

fn sorted_distinct<'a>(ids: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    ids.into_iter().collect::<BTreeSet<_>>().into_iter().collect()
}
