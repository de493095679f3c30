//! Runs a plan, stage by stage. The runner's other methods are in `matching`, `evaluate` and `projecting`.
//!
//! Invariant: within a stage, rows are made depth first and handed on one at a time, so a `LIMIT` ends the work early.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::plan::{Plan, Stage};
use crate::base::error::Result;
use crate::query::graph::{Graph, Value};

/// Making a row costs one step for this many slots.
const SLOTS_PER_STEP: usize = 8;

pub type Row<'g> = Vec<Value<'g>>;
/// `Break` means that no more rows are wanted.
pub type Flow = Result<ControlFlow<()>>;
/// Takes each matching row, and says whether it wants more.
pub type Sink<'s, 'g> = &'s mut dyn FnMut(&mut [Value<'g>]) -> Flow;

pub struct Runner<'g> {
    pub(super) graph: &'g Graph<'g>,
    pub(super) budget: Budget,
    /// The regular expressions that are compiled so far, by their text.
    pub(super) regexes: RefCell<FxHashMap<String, Regex>>,
}

impl<'g> Runner<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Self {
        Self { graph, budget: Budget::default(), regexes: RefCell::default() }
    }

    pub fn run(&self, plan: &Plan) -> Result<Vec<Row<'g>>> {
        let mut rows = Vec::new();
        for stages in &plan.branches {
            rows.extend(self.run_branch(stages)?);
        }
        if plan.is_distinct {
            let mut seen = BTreeSet::new();
            rows.retain(|row| seen.insert(row.clone()));
        }
        Ok(rows)
    }

    fn run_branch(&self, stages: &[Stage]) -> Result<Vec<Row<'g>>> {
        // The first stage runs once, on a row that has no columns.
        let mut rows = vec![Row::new()];
        for stage in stages {
            rows = self.run_stage(stage, rows)?;
        }
        Ok(rows)
    }

    /// Runs the steps of a stage on each row of the stage before, until `sink` wants no more.
    pub(super) fn for_each_match(&self, stage: &Stage, input: Vec<Row<'g>>, sink: Sink<'_, 'g>) -> Result<()> {
        for mut row in input {
            row.resize(stage.width, Value::Null);
            self.budget.spend(stage.width / SLOTS_PER_STEP)?;
            if self.run_steps(&stage.steps, &mut row, sink)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
