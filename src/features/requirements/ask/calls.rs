//! The call graph without its tests.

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

/// Each start, with a symbol that it is joined to.
type Pairs = Vec<(SymbolId, SymbolId)>;

fn keys<'a>(ids: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    ids.into_iter().collect::<BTreeSet<_>>().into_iter().collect()
}

impl<'i> Calls<'i> {
    pub fn of(index: &'i Index) -> Result<Self> {
        Ok(Self { index, test_lines: index.rows(Keys::All)? })
    }

    pub fn is_test(&self, symbol: &SymbolRow) -> bool {
        let holds = |lines: &TestLinesRow| (lines.start_line..=lines.end_line).contains(&symbol.start_line);
        symbol.kind == Kind::Test
            || is_test_path(&symbol.path)
            || run_of(&self.test_lines, &symbol.path).iter().any(holds)
    }

    /// Those that are neither tests nor top levels, by file and line.
    pub fn symbols<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<SymbolRow>> {
        let mut rows = self.index.rows::<SymbolRow>(Keys::AnyOf(&keys(ids)))?;
        rows.retain(|symbol| !symbol.name.is_empty() && !self.is_test(symbol));
        rows.sort_by(|a, b| (&a.path, a.start_line).cmp(&(&b.path, b.start_line)));
        Ok(rows)
    }

    fn edges(&self, ids: &[&str], direction: Direction, kind: EdgeKind) -> Result<Pairs> {
        let counts = |own, confidence| own == kind && confidence >= DEFAULT_MIN_CONFIDENCE;
        Ok(if direction == Direction::Inbound {
            let rows = self.index.rows::<ReverseEdgeRow>(Keys::AnyOf(ids))?.into_iter();
            rows.filter(|edge| counts(edge.kind, edge.confidence)).map(|edge| (edge.dst, edge.src)).collect()
        } else {
            let rows = self.index.rows::<EdgeRow>(Keys::AnyOf(ids))?.into_iter();
            rows.filter(|edge| counts(edge.kind, edge.confidence)).map(|edge| (edge.src, edge.dst)).collect()
        })
    }

    /// Each of `ids` with each of its callers or callees. A call of a method is also one of its overrides.
    pub fn steps<'a>(&self, ids: impl IntoIterator<Item = &'a str>, direction: Direction) -> Result<Pairs> {
        let ids = keys(ids);
        let mut pairs = self.edges(&ids, direction, EdgeKind::Call)?;
        let (first, then) = match direction {
            Direction::Inbound => (self.edges(&ids, Direction::Outbound, EdgeKind::Overrides)?, EdgeKind::Call),
            _ => (pairs.clone(), EdgeKind::Overrides),
        };
        let second = self.edges(&keys(first.iter().map(|(_, middle)| middle.as_str())), Direction::Inbound, then)?;
        for (start, middle) in &first {
            let rest = second[second.partition_point(|(key, _)| key < middle)..].iter();
            pairs.extend(rest.take_while(|(key, _)| key == middle).map(|(_, end)| (start.clone(), end.clone())));
        }
        Ok(pairs)
    }

    /// For each of `symbols`, the sorted names of its callers or callees.
    pub fn neighbours(&self, symbols: &[&str], direction: Direction) -> Result<BTreeMap<SymbolId, BTreeSet<String>>> {
        let pairs = self.steps(symbols.iter().copied(), direction)?;
        let mut others = self.symbols(pairs.iter().map(|(_, other)| other.as_str()))?;
        others.sort_by(|a, b| a.id.cmp(&b.id));
        let mut names = BTreeMap::<_, BTreeSet<_>>::new();
        for (own, other) in pairs {
            names.entry(own).or_default().extend(find(&others, &other).map(|other| other.name.clone()));
        }
        Ok(names)
    }

    /// The other symbols within `depth` calls of `starts`, each with its distance, the nearest first.
    pub fn reach(&self, starts: &[SymbolRow], direction: Direction, depth: usize) -> Result<Vec<(SymbolRow, usize)>> {
        let mut seen: BTreeSet<SymbolId> = starts.iter().map(|symbol| symbol.id.clone()).collect();
        let (mut frontier, mut reached) = (starts.to_vec(), Vec::new());
        for distance in 1..=depth {
            let pairs = self.steps(frontier.iter().map(|symbol| symbol.id.as_str()), direction)?;
            frontier =
                self.symbols(pairs.iter().filter(|(_, id)| seen.insert(id.clone())).map(|(_, id)| id.as_str()))?;
            if frontier.is_empty() {
                break;
            }
            reached.extend(frontier.iter().map(|symbol| (symbol.clone(), distance)));
        }
        Ok(reached)
    }
}
