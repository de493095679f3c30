//! Runs a plan, depth first, so that a `LIMIT` ends the work early. Steps and memory are budgeted.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::FxHashMap;

use super::aggregate::{Aggregator, Gathered};
use super::plan::{Plan, Projection, Sort, Stage};
use crate::base::error::{Error, Result};
use crate::query::graph::{Graph, Value};

/// A limit in steps, unlike one in time, gives the same answer on every machine. These take a few seconds.
const MAX_STEPS: usize = 20_000_000;
/// In units of [`Value::weight`]: about 250 MB.
const MAX_HELD: usize = 16_000_000;

pub type Row<'g> = Vec<Value<'g>>;
/// Takes each matching row, and says whether it wants more.
pub type Sink<'s, 'g> = &'s mut dyn FnMut(&mut [Value<'g>]) -> Result<ControlFlow<()>>;

pub struct Runner<'g> {
    pub(super) graph: &'g Graph<'g>,
    pub(super) patterns: RefCell<FxHashMap<String, regex::Regex>>,
    steps: Cell<usize>,
    held: Cell<usize>,
}

fn charge(account: &Cell<usize>, amount: usize, limit: usize, what: &str) -> Result<()> {
    account.set(account.get().saturating_add(amount));
    (account.get() <= limit).then_some(()).ok_or_else(|| {
        Error::new(format!("the query takes more {what} than its budget"))
            .hint("give a node a name or file_path, shorten variable lengths, join all patterns, or use LIMIT without ORDER BY")
    })
}

impl<'g> Runner<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Self {
        Self { graph, patterns: RefCell::default(), steps: Cell::new(0), held: Cell::new(0) }
    }

    pub(super) fn spend(&self, steps: usize) -> Result<()> {
        charge(&self.steps, steps, MAX_STEPS, "steps")
    }

    pub(super) fn hold<'v>(&self, values: impl Iterator<Item = &'v Value<'g>>) -> Result<()>
    where
        'g: 'v,
    {
        charge(&self.held, 4 + values.map(Value::weight).sum::<usize>(), MAX_HELD, "memory")
    }

    pub fn query(&self, plan: &Plan) -> Result<Vec<Row<'g>>> {
        let mut rows = Vec::new();
        for stages in &plan.branches {
            rows.extend(stages.iter().try_fold(vec![Vec::new()], |rows, stage| self.stage(stage, rows))?);
        }
        let mut seen = BTreeSet::new();
        rows.retain(|row| !plan.is_distinct || seen.insert(row.clone()));
        Ok(rows)
    }

    fn each_match(&self, stage: &Stage, rows: Vec<Row<'g>>, sink: Sink<'_, 'g>) -> Result<()> {
        for mut row in rows {
            row.resize(stage.width, Value::Null);
            self.spend(stage.width / 8)?;
            if self.steps(&stage.steps, &mut row, sink)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn stage(&self, stage: &Stage, rows: Vec<Row<'g>>) -> Result<Vec<Row<'g>>> {
        let projection = &stage.projection;
        let wanted =
            if projection.order.is_empty() { projection.skip.saturating_add(projection.limit) } else { usize::MAX };
        let (mut found, mut seen) = (Vec::<(Row, Row)>::new(), BTreeSet::new());
        let mut keep = |row: &mut [Value<'g>]| {
            let columns: Row = projection.columns.iter().map(|slot| row[*slot].clone()).collect();
            if !projection.is_distinct || seen.insert(columns.clone()) {
                let order: Row =
                    projection.order.iter().map(|sort| self.value(&sort.by, row)).collect::<Result<_>>()?;
                self.hold(columns.iter().chain(&order))?;
                found.push((columns, order));
            }
            Ok(if found.len() < wanted { Continue(()) } else { Break(()) })
        };
        if projection.aggregates.is_empty() {
            self.each_match(stage, rows, &mut |row| {
                projection
                    .keys
                    .iter()
                    .try_for_each(|(slot, key)| self.value(key, row).map(|value| row[*slot] = value))?;
                keep(row)
            })?;
        } else {
            for (keys, gathered) in self.groups(stage, rows)? {
                _ = keep(&mut self.group_row(projection, stage.width, keys, gathered)?)?;
            }
        }
        found.sort_by(|(_, a), (_, b)| {
            let mut orders = projection.order.iter().zip(a.iter().zip(b)).map(|(sort, (a, b))| order(sort, a, b));
            orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        Ok(found.into_iter().skip(projection.skip).take(projection.limit).map(|(columns, _)| columns).collect())
    }

    fn groups(&self, stage: &Stage, rows: Vec<Row<'g>>) -> Result<BTreeMap<Row<'g>, Vec<Gathered<'g>>>> {
        let Projection { keys, aggregates, .. } = &stage.projection;
        let empty = || aggregates.iter().map(|_| Gathered::default()).collect::<Vec<_>>();
        // Without keys there is one group, even of no rows.
        let mut groups = BTreeMap::from_iter(keys.is_empty().then(|| (Vec::new(), empty())));
        self.each_match(stage, rows, &mut |row| {
            let key: Row = keys.iter().map(|(_, key)| self.value(key, row)).collect::<Result<_>>()?;
            if !groups.contains_key(&key) {
                self.hold(key.iter().chain(std::iter::repeat_n(&Value::Null, 2 * aggregates.len())))?;
            }
            for ((_, aggregate), gathered) in aggregates.iter().zip(groups.entry(key).or_insert_with(empty)) {
                let value = self.value(&aggregate.of, row)?;
                if aggregate.is_distinct || aggregate.aggregator == Aggregator::Collect {
                    self.hold([&value].into_iter())?;
                }
                gathered.add(aggregate, value)?;
            }
            Ok(Continue(()))
        })?;
        Ok(groups)
    }

    fn group_row(
        &self,
        projection: &Projection,
        width: usize,
        keys: Row<'g>,
        gathered: Vec<Gathered<'g>>,
    ) -> Result<Row<'g>> {
        let mut row = vec![Value::Null; width];
        projection.keys.iter().zip(keys).for_each(|((slot, _), key)| row[*slot] = key);
        for ((slot, aggregate), gathered) in projection.aggregates.iter().zip(gathered) {
            row[*slot] = gathered.finish(aggregate.aggregator);
        }
        for (slot, result) in &projection.results {
            row[*slot] = self.value(result, &mut row)?;
        }
        Ok(row)
    }
}

fn order(sort: &Sort, a: &Value, b: &Value) -> std::cmp::Ordering {
    let is_reversed = if a.is_null() || b.is_null() { sort.nulls_first } else { sort.is_descending };
    if is_reversed { b.cmp(a) } else { a.cmp(b) }
}
