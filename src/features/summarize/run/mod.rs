//! Writes the `summaries` layer with the help of a language model.
//!
//! `subjects` finds the undocumented symbols, `plan` picks those to ask about, and `prompt` words the questions.
//! `dispatch` sends them to the `endpoint` within the `budget`, and `reply` cuts each answer down to a summary.
//!
//! Invariant: the model is asked only for what no earlier run has paid for.

pub mod budget;
mod dialect;
mod dispatch;
pub mod endpoint;
mod plan;
mod prompt;
mod reply;
mod subjects;

use std::sync::Mutex;
use std::time::Duration;

use serde::Serialize;

use super::journal::{self, Entry, Journal};
use super::summaries;
use crate::base::error::{Error, Result};
use crate::base::ids::SymbolId;
use crate::base::progress::Progress;
use crate::store::index::{Index, layers};
use crate::store::manifest::SUMMARIES_LAYER;
use crate::store::{Ref, Writer};
use budget::{Budget, Tokens};
use dispatch::Dispatch;
use endpoint::Endpoint;
use plan::{Lacking, Plan};

pub struct Request<'a> {
    /// Only a dry run may have none.
    pub model: Option<&'a str>,
    /// Whether a summary by another model or prompt is made again.
    pub replace: bool,
    /// A folder, a file or a pattern. If it is empty, the whole tree is meant.
    pub path: &'a str,
    pub max_symbols: usize,
    pub budget: Budget,
    pub concurrency: usize,
    /// The least time between two requests.
    pub spacing: Duration,
    pub follows_latest: bool,
}

/// What a run did, or what a dry run would do.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub dry_run: bool,
    pub undocumented: usize,
    /// How many of the undocumented symbols already had a summary that holds.
    pub reused: usize,
    pub summarized: usize,
    pub remaining: usize,
    /// How many of the remaining symbols were not tried, because the same request failed before.
    pub failed_before: usize,
    pub requests: usize,
    pub tokens: Tokens,
    /// It is null if no prices were given.
    pub cost: Option<f64>,
    pub stopped_by_budget: bool,
    /// The start of the list of summarized symbols, which has the most used first.
    pub symbols: Vec<SymbolId>,
    pub failures: Vec<Failure>,
    /// What ended the run early. The summaries that had arrived by then are kept.
    #[serde(skip)]
    pub error: Option<Error>,
}

#[derive(Serialize)]
pub struct Failure {
    pub symbol: SymbolId,
    pub reason: String,
}

/// A summary that this run has received.
struct Arrival {
    /// The position of its prompt in the plan.
    position: usize,
    entry: Entry,
}

pub fn dry_run(index: &Index, request: &Request) -> Result<Report> {
    let plan = Plan::make(index, request, journal::peek(&index.store))?;
    let budget = request.budget;
    let mut tokens = Tokens::default();
    let mut requests = 0;
    for prompt in &plan.prompts {
        if !budget.allows(tokens + budget.at_most(prompt)) {
            break;
        }
        tokens += budget.estimate(prompt);
        requests += 1;
    }
    let stopped_by_budget = requests < plan.prompts.len();
    Ok(Report { dry_run: true, requests, stopped_by_budget, ..plan.report(request, 0..requests, tokens) })
}

pub fn run(index: &Index, request: &Request, endpoint: &Endpoint, progress: &dyn Progress) -> Result<(Ref, Report)> {
    layers::check_attachable(index)?;
    let journal = Journal::open(&index.store)?;
    let plan = Plan::make(index, request, journal.entries()?)?;
    // The later of two entries is taken, so appending these again keeps them in force in later builds too.
    for entry in &plan.restored {
        journal.append(entry)?;
    }

    let model = request.model.unwrap_or_default();
    let arrivals = Mutex::new(Vec::new());
    let keep = |position: usize, summary: String| {
        let entry = Entry { summary, ..blank_entry(&plan.due[position], model) };
        journal.append(&entry)?;
        arrivals.lock().expect("no holder panics").push(Arrival { position, entry });
        Ok(())
    };
    progress.start("summarizing", plan.prompts.len());
    let Request { budget, concurrency, spacing, .. } = *request;
    let prompts = &plan.prompts;
    let tally = Dispatch { endpoint, model, prompts, budget, concurrency, spacing, progress, keep: &keep }.run();
    let arrivals = arrivals.into_inner().expect("no holder panics");

    let mut failures = Vec::new();
    for refusal in tally.refusals {
        let subject = &plan.due[refusal.position];
        journal.append(&Entry { failed_within: Some(budget.max_output_tokens), ..blank_entry(subject, model) })?;
        failures.push(Failure { symbol: subject.id.clone(), reason: refusal.reason });
    }
    let report = Report {
        requests: tally.requests,
        stopped_by_budget: tally.is_over_budget,
        failures,
        error: tally.error,
        ..plan.report(request, arrivals.iter().map(|arrival| arrival.position), tally.spent)
    };

    let mut entries = plan.known;
    entries.extend(plan.restored);
    entries.extend(arrivals.into_iter().map(|arrival| arrival.entry));
    let at = attach_layer(index, &entries, request.follows_latest)?;
    Ok((at, report))
}

/// An entry that says what was asked, and has no result yet.
fn blank_entry(subject: &Lacking, model: &str) -> Entry {
    Entry {
        name: subject.id.key().into(),
        basis: subject.basis,
        model: model.into(),
        prompt_version: prompt::VERSION,
        summary: String::new(),
        failed_within: None,
    }
}

/// Leaves the index as it is if none of the entries holds for it.
fn attach_layer(index: &Index, entries: &[Entry], follows_latest: bool) -> Result<Ref> {
    let writer = Writer::open(&index.store, index.manifest.zstd_level)?;
    match summaries::layer(index, entries, &writer)? {
        Some(layer) => layers::attach(index, &writer, SUMMARIES_LAYER, layer, follows_latest),
        None => Ok(index.at.clone()),
    }
}
