//! Turns the matches of a stage into the rows of its `WITH` or `RETURN`. It groups, drops duplicates, sorts and pages.
//!
//! Invariant: every row and every group that is kept is paid for in the budget.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat_n;
use std::ops::ControlFlow::{Break, Continue};

use super::aggregate::{Accumulator, Aggregator};
use super::plan::{Projection, Sort, Stage};
use super::run::{Row, Runner};
use crate::base::error::Result;
use crate::query::graph::Value;

/// An accumulator is charged to the budget as this many values.
const VALUES_PER_ACCUMULATOR: usize = 2;

/// For the keys of each group, one accumulator for each aggregate of the projection.
type Groups<'g> = BTreeMap<Row<'g>, Vec<Accumulator<'g>>>;

/// The rows of a stage so far, before they are sorted and paged.
#[derive(Default)]
struct Output<'g> {
    rows: Vec<OutputRow<'g>>,
    /// It is filled only for `DISTINCT`.
    seen: BTreeSet<Row<'g>>,
}

struct OutputRow<'g> {
    columns: Row<'g>,
    /// One value for each item of `ORDER BY`.
    sort_values: Row<'g>,
}

impl<'g> Runner<'g> {
    pub(super) fn run_stage(&self, stage: &Stage, input: Vec<Row<'g>>) -> Result<Vec<Row<'g>>> {
        let projection = &stage.projection;
        let mut output = if projection.aggregates.is_empty() {
            self.project_matches(stage, input)?
        } else {
            self.project_groups(stage, input)?
        };
        output.rows.sort_by(|a, b| order_rows(&projection.order, a, b));
        let page = output.rows.into_iter().skip(projection.skip).take(projection.limit);
        Ok(page.map(|row| row.columns).collect())
    }

    fn project_matches(&self, stage: &Stage, input: Vec<Row<'g>>) -> Result<Output<'g>> {
        let projection = &stage.projection;
        // A sort must see every row before it knows the first.
        let rows_needed =
            if projection.order.is_empty() { projection.skip.saturating_add(projection.limit) } else { usize::MAX };
        let mut output = Output::default();
        self.for_each_match(stage, input, &mut |row| {
            for key in &projection.keys {
                row[key.into] = self.evaluate(&key.value, row)?;
            }
            self.add_row(projection, row, &mut output)?;
            if output.rows.len() < rows_needed { Ok(Continue(())) } else { Ok(Break(())) }
        })?;
        Ok(output)
    }

    fn project_groups(&self, stage: &Stage, input: Vec<Row<'g>>) -> Result<Output<'g>> {
        let projection = &stage.projection;
        let mut groups = Groups::new();
        if projection.keys.is_empty() {
            // Without keys there is one group, even if nothing matches.
            groups.insert(Row::new(), new_accumulators(projection));
        }
        self.for_each_match(stage, input, &mut |row| {
            self.add_to_group(projection, row, &mut groups)?;
            Ok(Continue(()))
        })?;

        let mut output = Output::default();
        for (keys, accumulators) in groups {
            let mut row = self.row_of_group(stage, keys, accumulators)?;
            self.add_row(projection, &mut row, &mut output)?;
        }
        Ok(output)
    }

    fn add_row(&self, projection: &Projection, row: &mut [Value<'g>], output: &mut Output<'g>) -> Result<()> {
        let columns: Row = projection.columns.iter().map(|&slot| row[slot].clone()).collect();
        if projection.is_distinct {
            if !output.seen.insert(columns.clone()) {
                return Ok(());
            }
            self.budget.hold(&columns)?;
        }
        let sort_values = self.evaluate_all(projection.order.iter().map(|sort| &sort.by), row)?;
        self.budget.hold(columns.iter().chain(&sort_values))?;
        output.rows.push(OutputRow { columns, sort_values });
        Ok(())
    }

    fn add_to_group(&self, projection: &Projection, row: &mut [Value<'g>], groups: &mut Groups<'g>) -> Result<()> {
        let keys = self.evaluate_all(projection.keys.iter().map(|key| &key.value), row)?;
        if !groups.contains_key(&keys) {
            let stand_ins = repeat_n(&Value::Null, VALUES_PER_ACCUMULATOR * projection.aggregates.len());
            self.budget.hold(keys.iter().chain(stand_ins))?;
        }
        let accumulators = groups.entry(keys).or_insert_with(|| new_accumulators(projection));
        for (aggregate, accumulator) in projection.aggregates.iter().zip(accumulators) {
            let value = self.evaluate(&aggregate.argument, row)?;
            let keeps_values = aggregate.is_distinct || aggregate.aggregator == Aggregator::Collect;
            if keeps_values {
                self.budget.hold([&value])?;
            }
            accumulator.add(aggregate, value)?;
        }
        Ok(())
    }

    fn row_of_group(&self, stage: &Stage, keys: Row<'g>, accumulators: Vec<Accumulator<'g>>) -> Result<Row<'g>> {
        let projection = &stage.projection;
        let mut row = vec![Value::Null; stage.width];
        for (key, value) in projection.keys.iter().zip(keys) {
            row[key.into] = value;
        }
        for (aggregate, accumulator) in projection.aggregates.iter().zip(accumulators) {
            row[aggregate.into] = accumulator.finish(aggregate.aggregator);
        }
        for column in &projection.group_columns {
            row[column.into] = self.evaluate(&column.value, &mut row)?;
        }
        Ok(row)
    }
}

fn new_accumulators<'g>(projection: &Projection) -> Vec<Accumulator<'g>> {
    projection.aggregates.iter().map(|_| Accumulator::default()).collect()
}

fn order_rows<'g>(sorts: &[Sort], a: &OutputRow<'g>, b: &OutputRow<'g>) -> Ordering {
    for (position, sort) in sorts.iter().enumerate() {
        let order = order_values(sort, &a.sort_values[position], &b.sort_values[position]);
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

fn order_values<'g>(sort: &Sort, a: &Value<'g>, b: &Value<'g>) -> Ordering {
    // Null is the greatest of all values, so it comes first when the order is reversed.
    let is_reversed = if a.is_null() || b.is_null() { sort.nulls_first } else { sort.is_descending };
    if is_reversed { b.cmp(a) } else { a.cmp(b) }
}
