//! `count`, `sum` and their kin.

use std::collections::BTreeSet;

use open_cypher::ast::BinaryOperator;
use strum::{EnumString, VariantNames};

use super::evaluate::arithmetic;
use super::functions::wrong_kind;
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

/// One aggregate of one group, so far.
#[derive(Default)]
pub struct Gathered<'g> {
    seen: BTreeSet<Value<'g>>,
    count: usize,
    /// The sum, the least or the greatest.
    value: Option<Value<'g>>,
    items: Vec<Value<'g>>,
}

impl<'g> Gathered<'g> {
    pub fn add(&mut self, aggregate: &Aggregate, value: Value<'g>) -> Result<()> {
        if value.is_null() || aggregate.is_distinct && !self.seen.insert(value.clone()) {
            return Ok(());
        }
        self.count += 1;
        let earlier = self.value.take();
        self.value = match aggregate.aggregator {
            Aggregator::Count => None,
            Aggregator::Collect => {
                self.items.push(value);
                None
            }
            Aggregator::Min => earlier.into_iter().chain([value]).min(),
            Aggregator::Max => earlier.into_iter().chain([value]).max(),
            _ if value.number().is_none() => return Err(wrong_kind("a sum or average", &[value])),
            _ => Some(arithmetic(BinaryOperator::Add, earlier.unwrap_or(Value::Integer(0)), value)?),
        };
        Ok(())
    }

    pub fn finish(self, aggregator: Aggregator) -> Value<'g> {
        match aggregator {
            Aggregator::Count => self.count.into(),
            Aggregator::Collect => Value::list(self.items),
            Aggregator::Sum => self.value.unwrap_or(Value::Integer(0)),
            Aggregator::Avg => self.value.and_then(|sum| Some(sum.number()? / self.count as f64)).into(),
            Aggregator::Min | Aggregator::Max => self.value.into(),
        }
    }
}
