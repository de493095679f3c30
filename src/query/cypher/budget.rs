//! Bounds the work and the memory of one query.
//!
//! Invariant: work is counted in steps and never in time, so a query gets the same answer on every machine. Nothing is
//! given back to the budget, not even when a stage drops its rows.

use std::cell::Cell;

use crate::base::error::{Error, Result};
use crate::base::stop;
use crate::query::graph::Value;

/// This many steps take a few seconds.
const MAX_STEPS: usize = 20_000_000;
/// It is in units of [`Value::weight`], and comes to about 250 MB.
const MAX_HELD: usize = 16_000_000;
/// What keeping a row costs on top of its values.
const ROW_WEIGHT: usize = 4;

#[derive(Default)]
pub struct Budget {
    steps: Cell<usize>,
    held: Cell<usize>,
}

impl Budget {
    pub fn spend(&self, steps: usize) -> Result<()> {
        stop::check()?;
        charge(&self.steps, steps, MAX_STEPS, "steps")
    }

    /// Pays for keeping these values in memory.
    pub fn hold<'v, 'g: 'v>(&self, values: impl IntoIterator<Item = &'v Value<'g>>) -> Result<()> {
        let weight: usize = values.into_iter().map(Value::weight).sum();
        charge(&self.held, ROW_WEIGHT + weight, MAX_HELD, "memory")
    }
}

fn charge(account: &Cell<usize>, amount: usize, limit: usize, resource: &str) -> Result<()> {
    account.set(account.get().saturating_add(amount));
    if account.get() > limit {
        return Err(over_budget(resource));
    }
    Ok(())
}

#[cold]
fn over_budget(resource: &str) -> Error {
    Error::usage(format!("the query takes more {resource} than its budget")).hint(
        "give a node a name or file_path, shorten variable lengths, join all patterns, or use LIMIT without ORDER BY",
    )
}
