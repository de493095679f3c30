//! Works out `count`, `sum` and the other aggregates, one value at a time.
//!
//! Invariant: every aggregate ignores null.

use std::collections::BTreeSet;

use open_cypher::ast::BinaryOperator;
use strum::{EnumString, VariantNames};

use super::functions::wrong_kind;
use super::operators::arithmetic;
use super::plan::Aggregate;
use crate::base::error::Result;
use crate::query::graph::Value;

#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Aggregator {
    Count,
    Sum,
    Avg,
    Min,
    Max,
    Collect,
}

/// The state of one aggregate for one group.
#[derive(Default)]
pub struct Accumulator<'g> {
    /// It is filled only for `DISTINCT`.
    seen: BTreeSet<Value<'g>>,
    count: usize,
    /// The sum, the least or the greatest value so far.
    running: Option<Value<'g>>,
    collected: Vec<Value<'g>>,
}

impl<'g> Accumulator<'g> {
    pub fn add(&mut self, aggregate: &Aggregate, value: Value<'g>) -> Result<()> {
        if value.is_null() {
            return Ok(());
        }
        if aggregate.is_distinct && !self.seen.insert(value.clone()) {
            return Ok(());
        }
        self.count += 1;
        match aggregate.aggregator {
            Aggregator::Count => {}
            Aggregator::Collect => self.collected.push(value),
            Aggregator::Min => self.keep_chosen(value, Value::min),
            Aggregator::Max => self.keep_chosen(value, Value::max),
            Aggregator::Sum | Aggregator::Avg => self.add_to_sum(value)?,
        }
        Ok(())
    }

    fn keep_chosen(&mut self, value: Value<'g>, choose: impl Fn(Value<'g>, Value<'g>) -> Value<'g>) {
        self.running = match self.running.take() {
            Some(earlier) => Some(choose(earlier, value)),
            None => Some(value),
        };
    }

    fn add_to_sum(&mut self, value: Value<'g>) -> Result<()> {
        if value.number().is_none() {
            return Err(wrong_kind("a sum or average", &[value]));
        }
        let sum = self.running.take().unwrap_or(Value::Integer(0));
        self.running = Some(arithmetic(BinaryOperator::Add, sum, value)?);
        Ok(())
    }

    pub fn finish(self, aggregator: Aggregator) -> Value<'g> {
        match aggregator {
            Aggregator::Count => self.count.into(),
            Aggregator::Collect => Value::list(self.collected),
            Aggregator::Sum => self.running.unwrap_or(Value::Integer(0)),
            Aggregator::Avg => match self.running.as_ref().and_then(Value::number) {
                Some(sum) => Value::Float(sum / self.count as f64),
                None => Value::Null,
            },
            Aggregator::Min | Aggregator::Max => self.running.unwrap_or(Value::Null),
        }
    }
}
